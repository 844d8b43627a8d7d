"""One fact gives one conclusion, and the front page and the notebook tell the same story."""

import json
import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from helpers import (
    Run,
    front,
    higher,
    pdf_pages,
    records,
    summary_rows,
    write_audit,
)
from pytest import approx
from scipy.stats import norm

import auditlib
from auditlib.escaping import in_order
from auditlib.resources import EXAMPLES

COUNTED = {"data": {"count": "n"}}
BOTH = {"attributes": {"sex": "sex", "race_ethnicity": "race"}}
CROSSED = BOTH | {"intersections": [["sex", "race_ethnicity"]]}


def by_job(tmp_path, women, men=250, **more):
    """Each job has 500 of each sex."""
    cells = {(f"J{j}", s): (x, 500) for j, f in enumerate(women) for s, x in (("F", f), ("M", men))}
    return Run(write_audit(tmp_path, records(cells, "job", "sex"), by="job", **COUNTED, **more))


def upheld(run):
    return [i for i, f in enumerate(run.results["findings"]) if f["certainty"] == "established"]


def test_a_vendors_two_facts_are_two_conclusions_that_lead_to_every_finding(tmp_path):
    rng, n = np.random.default_rng(1), 30_000
    frame = pd.DataFrame({"sex": rng.choice([*"FM"], n), "race": rng.choice(["Black", "White"], n)})
    frame = frame.assign(job=rng.choice([*"abcdef"], n), firm=rng.choice([*"PQRS"], n))
    frame["score"] = rng.normal(50 - 3 * (frame.sex == "F"), 10).round(1)
    frame["pay"] = rng.normal(900 - 40 * (frame.race == "Black"), 80).round()
    settings = {"score": higher("score"), "amount": higher("pay"), "by": "job"} | CROSSED
    frame["hired"] = 1 * (frame.score > 52)
    run = Run(write_audit(tmp_path, frame, data={"employer": "firm"}, **settings))
    assert run.concluded == [("Female",), ("Black",)]
    led_to = [i for conclusion in run.results["conclusions"] for i in conclusion["findings"]]
    assert sorted(led_to) == upheld(run) and len(led_to) > 37
    assert [row["More than chance?"] for row in summary_rows(run)] == ["Yes", "Yes"]


@pytest.mark.parametrize(
    ("women", "expected"),
    [
        ([150] * 6, [("Female",)]),
        ([250] * 5 + [60], [("Female", "J5")]),  # one bad job is not a gap everywhere
        ([190] * 5 + [40], [("Female",), ("Female", "J5")]),
        ([250] * 4 + [60, 70], [("Female", "J4"), ("Female", "J5")]),
    ],
)
def test_a_job_stands_alone_only_where_it_differs_from_the_whole(tmp_path, women, expected):
    assert by_job(tmp_path, women).concluded == expected


def test_the_same_odds_are_no_wider_gap_where_few_are_selected(tmp_path):
    """The odds ratio is 1/3 in both, and the ratios are 0.83 and 0.36."""
    cells = {("a", "F"): (7500, 10_000), ("a", "M"): (9000, 10_000)}
    cells |= {("b", "F"): (357, 10_000), ("b", "M"): (1000, 10_000)}
    run = Run(write_audit(tmp_path, records(cells, "job", "sex"), by="job", **COUNTED))
    assert run.concluded == [("Female",)]


@pytest.mark.parametrize(
    ("march", "expected"), [(100, [("Female", "2026-03")]), (0, [("Female",)])]
)
def test_a_period_is_folded_as_a_job_is(tmp_path, march, expected):
    women = [250, 250, march] if march else [100] * 3
    cells = {(f"2026-0{m}-15", "F"): (x, 500) for m, x in enumerate(women, 1)}
    cells |= {(day, "M"): (250, 500) for day, _ in cells}
    path = write_audit(tmp_path, records(cells, "day", "sex"), data={"count": "n", "date": "day"})
    assert Run(path).concluded == expected


def test_one_intersection_is_not_a_gap_for_each_of_its_groups(tmp_path):
    cells = {(sex, race): (1000, 2000) for sex in "FM" for race in ("Asian", "White")}
    cells["F", "Asian"] = 500, 2000
    run = Run(write_audit(tmp_path, records(cells, "sex", "race"), **CROSSED, **COUNTED))
    assert run.concluded == [("Female", "Asian")]


def test_a_gap_at_one_stage_of_every_job_is_told_of_the_whole_with_the_stages_in_order(tmp_path):
    rows = [
        (f"J{j}", sex, *result, n)
        for j in range(40)
        for sex, x in (("F", 30), ("M", 60))
        for result, n in (
            ((0, "", ""), 20),
            ((1, 0, ""), 100 - x),
            ((1, 1, 0), 10),
            ((1, 1, 1), x - 10),
        )
    ]
    frame = pd.DataFrame(rows, columns=["job", "sex", "Screen", "Test", "Panel", "n"])
    stages = {"stages": ["Screen", "Test", "Panel"], "decision": None}
    run = Run(write_audit(tmp_path, frame, by="job", **stages, **COUNTED))
    [found] = run.results["conclusions"]
    assert "stratum" not in found["within"] and "“Test”" in found["text"]
    [grid] = [block for block in json.loads(front(run)) if block["kind"] == "grid"]
    assert (
        re.findall("Screen|Test|Panel", str([p["title"] for p in grid["panels"]]))
        == stages["stages"]
    )


def test_a_layoff_is_told_in_layoffs(tmp_path):
    frame = records({(30,): (30, 420), (55,): (76, 480)}, "age")
    decision = {"column": "hired", "favourable": False}
    words = {"report": {"wording": {"rejected": "laid off"}}, "attributes": {"age": "age"}}
    run = Run(write_audit(tmp_path, frame, framework="adea", decision=decision, **words, **COUNTED))
    [found] = run.results["conclusions"]
    assert found["group"] == {"age": "40 and over"} and "laid off" in found["text"]
    assert re.findall(r"\d+\.\d+", found["text"]) == ["15.8", "7.1", f"{76 / 480 / (30 / 420):.2f}"]


def test_a_gap_to_the_named_reference_that_holds_only_alone_is_in_the_summary_with_its_z(tmp_path):
    cells = {("Hispanic",): (126, 192), ("White",): (222, 292), ("Black",): (40, 55)}
    cells |= {("Asian",): (60, 80)}
    frame = records(cells, "race")
    frame = frame.loc[frame.index.repeat(frame.n)].reset_index()
    frame = frame.assign(income=frame.index * 7 % 50, sex=np.where(frame.index % 2, "F", "M"))
    frame["rate"] = frame.index * 11 % 13
    named = {"method": {"reference": {"race_ethnicity": "White"}}, "controls": ["income"]}
    run = Run(write_audit(tmp_path, frame, amount=higher("rate"), **CROSSED, **named))
    [row] = [row for row in summary_rows(run) if row["Who"].startswith("Hispanic")]
    p = 348 / 484
    z = (222 / 292 - 126 / 192) / np.sqrt(p * (1 - p) * (1 / 192 + 1 / 292))
    assert 2 * norm.sf(z) == approx(0.013, abs=1e-3)
    assert row["More than chance?"] == f"Taken alone (Z {z:.1f})"
    assert row["Compared with"] == "White, 76.0%" and "points" in row["Like for like"]


def test_no_gap_among_many_people_says_what_is_ruled_out(tmp_path):
    cells = {("A",): (1250, 2500), ("B",): (1225, 2450), ("C",): (25, 50)}
    run = Run(write_audit(tmp_path, records(cells, "g"), attributes={"g": "g"}, **COUNTED))
    [items] = [block["items"] for block in json.loads(front(run)) if block["kind"] == "bullets"]
    assert [("is ruled out" in item, re.findall("“(.)”", item)) for item in items] == [
        (True, ["B"]),
        (False, ["C"]),
    ]


def test_the_auditor_chooses_what_leads_and_explains_a_warning_but_hides_neither(tmp_path):
    cells = {("F", "White"): (400, 1000), ("M", "White"): (500, 1000)}
    cells |= {("F", "Asian"): (200, 1000), ("M", "Asian"): (250, 1000)}

    def run(**report):
        return Run(
            write_audit(tmp_path, records(cells, "sex", "race"), **BOTH, **COUNTED, report=report)
        )

    plain, chosen = run(), run(lead="female", reasons={"unknown_period": "It is one intake."})
    assert plain.concluded == chosen.concluded[::-1] == [("Asian",), ("Female",)]
    assert plain.results["warnings"] == chosen.results["warnings"]
    assert re.search(r"period[^}]*It is one intake", front(chosen))
    assert run(lead="Male", reasons={"expired": "No."}).codes.count("unused_choice") == 2


def test_a_checklist_leads_with_what_is_not_met():
    run = Run(EXAMPLES / "hiring_checklist" / "audit.yml")
    blocks = json.loads(front(run))
    first = next(i for i, block in enumerate(blocks) if block["kind"] == "headline")
    unmet = [
        a["title"] for a in run.results["obligations"] if a["status"] in ("not_met", "partly_met")
    ]
    assert unmet and all(title in str(blocks[first + 1 : first + 3]) for title in unmet)


def edited(tmp_path, old, new, again=()):
    """The master with one cell changed; or run whole, and then changed for these cells alone."""
    frame = pd.DataFrame({"sex": [*"FM"] * 500, "score": np.arange(1000) // 2 % 100})
    frame["hired"] = 1 * (frame.score >= np.where(frame.sex == "F", 58, 50))

    def edit(cells):
        [cell] = [cell for cell in cells if cell.id == "selection-code"]
        changed = cell if not again else nbformat.from_dict(dict(cell))
        changed.source = cell.source.replace(old, new)
        cells += [
            changed if name == cell.id else next(c for c in cells if c.id == name) for name in again
        ]

    run = Run(
        write_audit(
            tmp_path,
            frame,
            score=higher("score"),
            method={"headline": "selection"},
            auditor={"name": "A"},
            system={"name": "S"},
        ),
        edit=edit,
    )
    if again:  # a cell that is run again shows its new output in its old place
        cells = run.document.notebook.cells
        last = {cell.id: cell for cell in cells}
        cells[:] = [last[name] for name in last]
        run.document = type(run.document)(run.document.notebook)
    return run


def test_another_cutoff_in_the_master_is_a_what_if(tmp_path):
    assert edited(tmp_path, "", "").results["status"] == "final"
    run = edited(tmp_path, "selected(tally)", "selected(tally.with_cutoff(60))")
    assert "what_if" in run.codes and run.results["status"] == "draft"


def test_another_threshold_in_one_cell_is_a_departure_in_the_summary_and_the_method(tmp_path):
    run = edited(tmp_path, "groupings", "groupings, threshold=0.9")
    assert "departure" in run.codes and run.results["settings"]["threshold"] == 0.9
    assert run.text.count("a threshold of 0.9") == 2 and "Under 0.90" in front(run)


@pytest.mark.parametrize("again", [["selection-code"], ["selection-code", "findings-code"]])
def test_a_summary_that_is_older_than_its_results_is_refused(tmp_path, again):
    run = edited(tmp_path, "groupings", "groupings, threshold=0.9", again)
    with pytest.raises(auditlib.InputError, match="Are groups selected"):
        run.document.report()


def test_a_section_that_was_made_from_a_replaced_table_is_refused(tmp_path):
    with pytest.raises(auditlib.InputError, match="since changed"):
        edited(
            tmp_path,
            "groupings",
            "groupings, threshold=0.9",
            ["selection-code", "findings-code", "summary-code"],
        )


def test_a_public_summary_by_stages_says_what_counts_and_spells_out_the_tool(tmp_path):
    text = "sex,race,a,b,n\nF,White,1,1,200\nF,White,0,,200\nM,White,1,0,200\nM,White,1,1,200\n"
    stages = {"stages": ["a", "b"], "decision": None, "framework": "nyc_ll144"}
    public = Run(write_audit(tmp_path, text, **stages, **BOTH, **COUNTED)).document.public()
    [facts] = [dict(block["pairs"]) for block in public if block["kind"] == "facts"]
    assert "“a” and “b”" in facts["What is counted"] and "AEDT" not in str(public)


def test_a_right_to_left_name_is_set_apart_whole():
    name = "נהג/ת משאית"
    assert re.findall("\u2067(.*?)\u2069", in_order(f"In {name}, 3 of 9")) == [name]


def test_the_default_report_is_short(example_bundle):
    pages = pdf_pages(example_bundle / "report.pdf")
    first, last = (
        max(i for i, page in enumerate(pages) if start in page)
        for start in ("1. Are groups", "Appendix A.")
    )
    assert len(pages) <= 20 and last - first <= 10 and pages[2].startswith("Contents")
