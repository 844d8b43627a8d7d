"""The gate passes an unchanged tool, fails a worse one, and says when it cannot tell."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import (
    FIXTURE,
    Run,
    command,
    failed,
    forge,
    gate,
    higher,
    lower_womens_ratio,
    records,
    results_for,
    write_audit,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from statsmodels.stats.contingency_tables import StratifiedTable

from auditlib.compare.gaps import SavedGaps
from auditlib.compare.table import fates
from auditlib.results.figures import Caution
from auditlib.stats.growth import Size, p_grown
from auditlib.stored.results import read_results

pytestmark = pytest.mark.usefixtures("no_kernel")
PAY = {"decision": None, "amount": higher("pay")}
VENDOR = {"data": {"count": "n", "employer": "place"}}
PARTS = [VENDOR, {"by": "place"}]
SECOND = FIXTURE.with_name("format-1-edition-2")


@pytest.fixture
def audit(tmp_path):
    """From cells of (hired, of), by the given columns; or from text or a frame."""

    def run(cells, *columns, **more):
        if isinstance(cells, dict):
            cells = {key if columns[1:] else (key,): counts for key, counts in cells.items()}
            cells, more = records(cells, *columns or ["sex"]), {"data": {"count": "n"}} | more
        return results_for(tmp_path, cells, **more)

    return run


def sexes(women, n=1000):
    return {"F": (women, n), "M": (n // 2, n)}


def places(women, n=400):
    return {(f"P{i}", s): (x, n) for i, f in enumerate(women) for s, x in (("F", f), ("M", 200))}


def test_a_ratio_and_its_variance_are_mantel_and_haenszels():
    cells = [(30, 100, 60, 120), (10, 80, 25, 90)]
    tables = [[[x1, n1 - x1], [x2, n2 - x2]] for x1, n1, x2, n2 in cells]
    assert Size.of_counts(cells).value == approx(StratifiedTable(tables).riskratio_pooled)
    one = Size.of_counts(cells[:1])
    assert one.variance / one.value == approx(1 / 30 - 1 / 100 + 1 / 60 - 1 / 120)  # Katz's
    assert p_grown(Size(0, 9), Size(-9.8, 16)) == approx(0.025, abs=1e-4)


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        (500, 360, "New"),
        (400, 260, "Wider"),
        (400, 385, "Unchanged"),
        (260, 400, "Narrower"),
        (360, 500, "Gone"),
        (650, 520, "Gone"),  # women's ratio fell clearly, but they are not behind
    ],
)
def test_it_fails_only_on_a_gap_that_is_there_now_and_has_grown(audit, before, after, change):
    found = gate(audit(sexes(before) | {"M": (501, 1002)}), audit(sexes(after)))
    assert [fate.change for fate in fates(found.comparison)] == [change]
    assert found.answer == ("failed" if change in ("New", "Wider") else "passed")


def test_a_fixed_test_set_is_gated_on_the_size_of_a_fall(audit):
    old, just, more = (audit(sexes(x)) for x in (410, 400, 399))
    assert [gate(old, new).answer for new in (just, more)] == ["passed", "failed"]
    assert (
        gate(old, more, beyond_chance=True).answer
        == gate(old, more, tolerance=0.03).answer
        == "passed"
    )
    others = audit(sexes(399, 1002))
    assert (gate(old, others).answer, gate(old, others, tolerance=0.02).answer) == (
        "passed",
        "failed",
    )


def test_a_pass_says_how_large_a_fall_could_have_gone_unseen(audit):
    found = gate(audit(sexes(500)), audit(sexes(501, 1002)))
    # Each log ratio has a variance of 2 / 1000, and each of two pairs has 2.5%.
    assert found.comparison.unseen()[0][1] == approx((1.96 + 0.8416) * 0.004**0.5, abs=1e-3)
    assert "0.18" in found.unseen()


def test_the_floor_stops_an_established_gap_that_has_not_changed(audit):
    real, noisy = audit(sexes(375)), audit(sexes(3, 10))
    assert [gate(real, real, floor=x).answer for x in (0.8, 0.75)] == ["failed", "passed"]
    assert gate(noisy, noisy, floor=0.8).answer == "passed"


@pytest.mark.parametrize(("hired", "answer"), [(50, "passed"), (0, "failed")])
def test_a_group_that_crosses_the_smallest_share_is_compared_by_its_counts(audit, hired, answer):
    big, named = {"A": (1250, 2500), "B": (1250, 2500)}, {"attributes": {"g": "sex"}}
    old, new = (audit(big | {"C": c}, **named) for c in ((52, 104), (hired, 100)))
    assert {e.status for e in new.estimates if e.label == "C"} >= {"excluded"}
    assert gate(old, new).answer == gate(old, new, tolerance=0.02).answer == answer


@pytest.mark.parametrize("parts", PARTS)
def test_one_part_that_collapses_fails(audit, parts):
    old, new = (
        audit(places([200] * 39 + [x], n), "place", "sex", **parts)
        for x, n in ((200, 400), (24, 401))
    )
    assert ("selection", "P39", "Female") in failed(old, new) and not failed(new, old)


@pytest.mark.parametrize("parts", PARTS)
def test_who_applies_where_neither_fails_a_tool_nor_hides_its_fall(audit, parts):
    def year(ratio, easy):
        sizes = {
            ("Easy", "F"): easy,
            ("Hard", "F"): 4000 - easy,
            ("Easy", "M"): 2000,
            ("Hard", "M"): 2000,
        }
        rate = {"Easy": 0.8, "Hard": 0.2, "F": ratio, "M": 1}
        cells = {(at, s): (round(n * rate[at] * rate[s]), n) for (at, s), n in sizes.items()}
        return audit(cells, "place", "sex", **parts)

    fair = year(1, 2000)
    assert not failed(fair, year(1, 800))
    assert ("selection", "", "Female") in failed(fair, year(0.75, 3200))


def test_a_new_employer_fails_only_with_a_conclusion_of_its_own(audit):
    def year(*women):
        return audit(places(women), "place", "sex", **VENDOR)

    old = year(150, 150, 150)
    assert gate(old, year(150, 150, 150, 150)).answer == "passed"
    found = gate(old, year(150, 150, 150, 40))
    assert [pair.part for pair in found.comparison.unprecedented] == ["P3"]
    assert gate(year(150, 150, 150, 40), old).answer == "passed"


def test_an_employer_is_the_same_one_in_another_case(audit):
    cells = places([200, 200, 60])
    old = audit(cells, "place", "sex", **VENDOR)
    new = audit({(at.lower(), s): n for (at, s), n in cells.items()}, "place", "sex", **VENDOR)
    assert gate(old, new).answer == "passed"


def test_counts_allow_for_repeat_applicants(audit):
    frame = pd.DataFrame({"who": range(400), "sex": [*"FM"] * 200, "hired": [0, 0, 1, 1] * 100})
    frame = pd.concat([frame.assign(job=job) for job in range(5)])
    once, often = (SavedGaps(audit(f, data={"person": "who"})) for f in (frame[:400], frame))
    [a, _], [b, _] = (gaps.ways.values() for gaps in (once, often))
    assert [s.size.variance for s in b.values()] == approx(
        [s.size.variance for s in a.values()], rel=0.02
    )


def staff(cut=0, everywhere=0, women=0.5, seed=0, rise=1):
    """Pay depends on the place and on years of service. In P3, women also lose `cut`."""
    rng, place = np.random.default_rng(seed), np.repeat(np.arange(20), 200)
    female, years = rng.random(4000) < women + 0 * place, rng.uniform(0, 10, 4000).round(1)
    pay = 50 + place + years + rng.normal(0, 2, 4000) - female * (everywhere + cut * (place == 3))
    columns = {"pay": (rise * pay).round(2), "years": years, "place": [f"P{i}" for i in place]}
    return pd.DataFrame({"sex": np.where(female, "Female", "Male"), **columns})


def test_amounts_follow_the_same_rule(audit):
    def year(**how):
        return audit(staff(**how), **PAY, by="place", controls=["years"])

    fair, biased = year(), year(everywhere=2, seed=1)
    assert ("adjusted_amount", "P3", "Female") in failed(fair, year(cut=5, seed=1))
    assert ("amount", "", "Female") in failed(fair, biased) and not failed(biased, fair)
    assert not failed(fair, year(women=0.8 - 0.03 * np.repeat(np.arange(20), 200), seed=2))
    assert not [f for f in failed(biased, year(everywhere=2, seed=3, rise=1.3)) if not f[1]]


@pytest.mark.parametrize(("cut", "answer"), [(2, "passed"), (8, "failed")])
def test_a_gap_in_pay_is_followed_when_another_group_becomes_the_largest(audit, cut, answer):
    def year(women, cut):
        frame = staff(women=women)
        frame.loc[frame.index % 10 == 0, "sex"] = "Nonbinary"
        return audit(frame.assign(pay=frame.pay - cut * (frame.sex == "Nonbinary")), **PAY)

    assert gate(year(0.55, 2), year(0.45, cut)).answer == answer


def test_a_price_is_worse_when_it_is_higher(audit):
    price = {"decision": None, "amount": {"column": "pay", "higher_is_better": False}}
    old, new = (audit(staff(everywhere=x), **price) for x in (0, 4))
    assert failed(old, new) == [("amount", "", "Male")]


BEFORE = "sex,hired,y,n\nF,1,a,400\nF,0,a,1200\nM,1,a,800\nM,0,a,800\n"


@pytest.mark.parametrize(
    ("rows", "more", "why"),
    [
        (BEFORE.replace("F,0,a,1200", "F,0,a,600\n,0,a,600"), {}, "and now 18.8%"),
        (BEFORE + "F,,a,400\n", {}, "lack a group or a value"),
        (BEFORE, {"what_if": True}, "is a what-if"),
        ("sex,hired,n\nF,0,1\nM,1,1\n", {}, "has only 2 records"),
        ("sex,hired,n\nF,1,1600\nM,1,1600\n", {}, "the same result"),
        ("sex,hired,n\nF,0,1600\nM,0,1600\n", {}, "the same result"),
        ("sex,hired,n\nM,1,1600\nM,0,1600\n", {}, "nobody in the group Female"),
        (BEFORE, {"date": "2025-01-01"}, "is the older one"),
        (BEFORE, {"attributes": {"y": "y"}}, "no longer measures"),
    ],
)
def test_a_later_audit_that_cannot_stand_in_has_its_own_answer(audit, rows, more, why):
    counted = {"data": {"count": "n"}}
    found = gate(audit(BEFORE, **counted), audit(rows, **counted, **more))
    assert found.answer == "cannot be compared" and why in " ".join(found.obstacles)


def test_a_new_filter_is_seen_whatever_its_column_is_called(audit):
    text = BEFORE.replace(",y,", ",Candidate is referral,") + "F,0,b,5\n"
    where = {"Candidate is referral": {"exclude": "b"}}
    old, new = (audit(text, data={"count": "n", "where": w}) for w in ({}, where))
    assert [gate(a, new).answer for a in (old, new)] == ["cannot be compared", "passed"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"amount": higher("pay", unit="dollars")}, {"amount": higher("pay", unit="cents")}),
        ({"controls": ["years"]}, {"controls": ["place"]}),
    ],
)
def test_other_units_or_controls_cannot_be_compared(audit, before, after):
    old, new = (audit(staff(), **PAY | more) for more in (before, after))
    assert gate(old, new).answer == "cannot be compared"


def test_chance_in_who_is_unknown_and_a_new_table_stop_nothing(audit):
    old, new = (audit(f"{BEFORE},0,a,{n}\n", data={"count": "n"}) for n in (300, 325))
    assert gate(old, new).answer == "passed"
    hollow = new.model_copy(update={"warnings": [Caution("constant_answer", "Always no.")]})
    assert gate(old, hollow).obstacles == ["Always no."]
    text = "sex,s,n\nF,9,100\nF,5,500\nF,1,400\nM,9,400\nM,5,200\nM,1,400\n"
    scored = {"score": higher("s", cutoff=5), "decision": None, "data": {"count": "n"}}
    assert (
        gate(*(audit(text, shortlists=top, **scored) for top in (None, [500]))).answer == "passed"
    )


@settings(max_examples=6)
@given(st.lists(st.integers(0, 400), min_size=2, max_size=5), st.sampled_from(PARTS))
def test_an_audit_passes_against_itself(tmp_path_factory, women, parts):
    frame = records(places(women), "place", "sex")
    saved = results_for(tmp_path_factory.mktemp("same"), frame, **{"data": {"count": "n"}} | parts)
    assert gate(saved, saved, tolerance=0).answer == "passed"


@pytest.mark.parametrize("folder", [FIXTURE, SECOND, FIXTURE.with_name("format-1-jobs")])
def test_an_earlier_releases_results_pass_against_their_own_data_run_today(folder):
    old = read_results(folder / "bundle")
    today = type(old).model_validate(Run(folder / "audit.yml", today=str(old.date)).results)
    found = gate(old, today, tolerance=0)
    assert found.answer == "passed" and found.comparison.watched


def test_the_gate_sets_the_exit_status_and_gives_its_answer_first(saved, capsys):
    forge(saved, lower_womens_ratio)
    old = FIXTURE / "bundle"
    assert command(capsys, "compare", old, saved)[0] == 0
    status, out = command(capsys, "compare", old, saved, "--gate")
    assert (status, out.startswith("Gate failed"), "fixed test set" in out) == (1, True, True)
    status, out = command(capsys, "compare", old, saved, "--gate", "--tolerance", "0.2", "--json")
    assert (status, json.loads(out)["answer"]) == (0, "passed")
    assert command(capsys, "compare", old, saved, "--all")[0] == 0
    three = ([saved, saved, option] for option in ("--gate", "--all"))
    for wrong in ([saved.parent], [saved, "--floor", "0.8"], *three):
        assert command(capsys, "compare", old, *wrong)[0] == 2


def test_three_bundles_stand_side_by_side_and_are_listed_in_their_folders(
    tmp_path, example_bundle, capsys
):
    paths = [tmp_path / "client" / year for year in "abc"]
    for path in paths:
        shutil.copytree(example_bundle, path)
    shown = json.loads(command(capsys, "compare", *paths, "--json")[1])
    first = shown["gaps"][0]
    assert first["values"] == approx([284 / 1072 / (516 / 1201)] * 3) and all(first["established"])
    assert command(capsys, "compare", *paths)[1].count("0.62*") == 3
    listed = json.loads(command(capsys, "list", tmp_path, "--json")[1])
    assert {(entry["bundle"], entry["conclusions"]) for entry in listed} == {
        (f"client/{y}", 2) for y in "abc"
    }


def test_side_by_side_a_draft_is_said_to_be_provisional(saved, tmp_path, capsys):
    text = "sex,hired,n\nF,1,450\nF,0,550\nM,1,500\nM,0,500\nQ,1,90\n"
    draft = tmp_path / "draft"
    draft.mkdir()
    command(capsys, "run", write_audit(draft, text, data={"count": "n"}), "--out", draft / "out")
    shown = json.loads(command(capsys, "compare", saved, saved, draft / "out", "--json")[1])
    assert [line[:7] for line in shown["caveats"] if "provisional" in line] == ["1 and 3"]


def test_the_previous_audit_measures_a_new_mitigation(saved, tmp_path):
    risk = {"mitigations": [{"name": "Retrained", "kind": "model"}]}
    text = "sex,hired,n\nF,1,450\nF,0,550\nM,1,500\nM,0,500\n"
    run = Run(write_audit(tmp_path, text, data={"count": "n"}, previous="saved/bundle", risk=risk))
    [mitigation] = run.results["mitigations"]
    assert (mitigation["basis"], "0.60 to 0.90" in mitigation["effect"]) == ("measured", True)
    assert "1. Are groups" in run.text and "3. What has changed since the last audit?" in run.text


def test_data_that_is_wholly_older_cannot_be_gated(audit):
    def of(year):
        rows = (
            f"sex,hired,n,day\nF,0,900,{year}-03-01\nF,1,300,{year}-03-01\nM,1,800,{year}-09-01\n"
        )
        return audit(rows, data={"count": "n", "date": "day"})

    assert gate(of(2024), of(2025)).answer == "passed"
    assert gate(of(2025), of(2024)).answer == "cannot be compared"


def test_a_job_in_which_nobody_of_either_group_was_selected_shows_no_gap(audit):
    old = {("M", "a"): (70, 100), ("F", "a"): (20, 70), ("F", "b"): (4, 12)}
    new = {("M", "a"): (0, 2), ("F", "a"): (0, 1), ("F", "b"): (4, 6)}
    assert failed(*(audit(own, "sex", "job", by="job") for own in (old, new))) == []
    assert Size.of_counts([(0, 2, 0, 1)]).p_behind > 0.25
