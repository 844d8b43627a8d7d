"""Published results, from the real files where they are present and from the examples' counts."""

import json
import re

import pandas as pd
import pytest
from helpers import PUBLISHED, Run, needs_published_data, table, write_audit
from pytest import approx

from auditlib.resources import EXAMPLES

CITY = {"sex": "sex", "race_ethnicity": "race_ethnicity"}


def example_or_file(name, file, **settings):
    """A fixture that runs the bundled example, and then the same audit of the real file."""

    @pytest.fixture(params=["example", pytest.param("real file", marks=needs_published_data)])
    def run(request, tmp_path):
        if request.param == "example":
            return Run(EXAMPLES / name / "audit.yml")
        return Run(write_audit(tmp_path, None, name=str(PUBLISHED / file), **settings))

    return run


compas = example_or_file(
    "compas",
    "compas.csv",
    attributes={"race": "race"},
    decision={"column": "predicted_higher_risk", "favourable": False},
    score={"column": "decile_score", "higher_is_better": False},
    truth={"column": "two_year_recid"},
)
berkeley = example_or_file(
    "berkeley", "berkeley_admissions.csv", decision="admitted", by="department"
)
gpt = example_or_file(
    "gpt35_resumes",
    "gpt35_resume_rankings.csv",
    attributes={"race": "race", "sex": "sex"},
    intersections=[["race", "sex"]],
    decision="ranked_first",
    by="job",
)


def test_propublicas_compas_tables(compas):
    published = {
        "African-American": (990, 805, 532, 1369, 0.4485, 0.2799),
        "Caucasian": (1139, 349, 461, 505, 0.2345, 0.4772),
    }
    counts = ["true_negatives", "false_positives", "false_negatives", "true_positives"]
    metrics = [*counts, "false_positive_rate", "false_negative_rate"]
    for race, expected in published.items():
        assert [compas.figure(m, race=race)["value"] for m in metrics] == approx(expected, abs=5e-5)
    names = ("equal_opportunity", "equalized_odds", "predictive_parity")
    gaps = [compas.figure(f"{name}_difference", race=None)["value"] for name in names]
    assert gaps == approx([0.3968, 0.3968, 0.0876], abs=5e-5)
    assert re.search("African-American [^:]*: 44.8%", compas.findings("established"))


def test_berkeleys_gap_comes_from_the_mix_of_departments(berkeley):
    def women(name):
        return berkeley.figure(f"selection_{name}", sex="Female")

    assert women("impact_ratio")["value"] == approx(0.6818, abs=5e-5)
    test, odds = women("mantel_haenszel_statistic"), women("mantel_haenszel_odds_ratio")
    assert (test["value"], test["p_value"]) == approx((1.4269, 0.2323), abs=5e-5)
    men_against_women = [1 / odds[name] for name in ("value", "high", "low")]
    assert men_against_women == approx([0.9047, 0.7719, 1.0603], abs=5e-5)
    assert women("breslow_day")["p_value"] == approx(0.0021, abs=5e-5)
    whole = [f for f in berkeley.results["findings"] if f.get("within") == {}]
    assert [f["certainty"] for f in whole] == ["possible", "context"]
    assert "pooling_misleads" in berkeley.codes


def test_bloombergs_ratios_for_all_four_jobs(gpt):
    for job, race, sex, ratio, evidence in [
        ("HR specialist", "White", "Male", 0.5304, "below"),
        ("financial analyst", "Black", "Male", 0.4419, "below"),
        ("retail", "White", "Male", 0.7429, "inconclusive"),
        ("software engineer", "Black", "Female", 0.7639, "inconclusive"),
    ]:
        found = gpt.figure("selection_impact_ratio", {"stratum": job}, race=race, sex=sex)
        assert (found["value"], found["status"], found["evidence"]) == (
            approx(ratio, abs=5e-5),
            "flag",
            evidence,
        )
    assert {"retail", "software engineer"}.isdisjoint(found[-1] for found in gpt.concluded)


def test_teal_has_a_flagged_stage_under_a_clean_bottom_line():
    run = Run(EXAMPLES / "teal" / "audit.yml")
    exam, overall = (
        run.figure("selection_impact_ratio", {"stage": stage}, race_ethnicity="Black")
        for stage in ("Written exam", "Bottom line")
    )
    assert (exam["value"], exam["status"], overall["status"]) == (approx(0.681028), "flag", "pass")
    assert (
        run.figure("selection_rate", {"stage": "Promotion"}, race_ethnicity="Black")["total"] == 26
    )
    assert "Black at Written exam" in run.text


def test_the_citys_example_from_its_bundled_counts():
    run = Run(EXAMPLES / "nyc_rule" / "audit.yml")
    assert (run.results["rows"]["read"], run.results["rows"]["unknown"]) == (2821, 250)
    assert run.figure("selection_impact_ratio", sex="Female")["value"] == approx(0.979, abs=5e-4)
    group = {"sex": "Female", "race_ethnicity": "Native American or Alaska Native"}
    assert run.figure("selection_impact_ratio", **group)["value"] == approx(0.789, abs=5e-4)


@needs_published_data
def test_the_resume_callbacks(tmp_path):
    file = str(PUBLISHED / "resume_callbacks.csv")
    run = Run(
        write_audit(tmp_path, None, name=file, attributes={"race": "race"}, decision="callback")
    )
    rates = [run.figure("selection_rate", race=race) for race in ("White", "Black")]
    assert [(rate["count"], rate["total"]) for rate in rates] == [(235, 2435), (157, 2435)]
    assert run.figure("selection_z", race="Black")["value"] == approx(-4.108, abs=5e-4)
    assert run.figure("selection_fisher_p", race="Black")["value"] == approx(4.76e-5, rel=2e-3)
    assert "more than chance" in run.findings("established")


def worked(name):
    examples = json.loads((PUBLISHED / "worked_examples.json").read_text())["examples"]
    return next(example for example in examples if example["id"] == name)["tables"]


def as_printed(value, printed):
    return value == approx(float(printed), abs=0.5 * 10 ** -len(printed.partition(".")[2]) + 1e-9)


@needs_published_data
@pytest.mark.parametrize("name", ["sex", "race_ethnicity", "intersectional"])
def test_each_of_the_citys_selection_tables(name):
    rows = worked("dcwp_selection_rate")[name]["rows"]
    found = table(
        min_share=0, **{f"g{i}": (r["selected"], r["applicants"]) for i, r in enumerate(rows)}
    )
    assert all(
        as_printed(q.value, r["printed_impact_ratio"])
        for q, r in zip(found.ratios, rows, strict=True)
    )


@needs_published_data
def test_the_citys_scoring_example(tmp_path):
    tables = worked("dcwp_scoring_rate")
    cells = [
        (r["sex"], r["race_ethnicity"], r["above_median_derived"], r["applicants"])
        for r in tables["intersectional"]["rows"]
    ]
    rows = [(s, race, score, k) for s, race, x, n in cells for score, k in ((9, x), (1, n - x))]
    unknown = [("", "", 9, 7), ("", "", 5, 1), ("", "", 1, 7)]
    frame = pd.DataFrame(rows + unknown, columns=[*CITY, "score", "n"])
    settings = {"attributes": CITY, "decision": None, "score": "score", "framework": "nyc_ll144"}
    run = Run(write_audit(tmp_path, frame, data={"count": "n"}, **settings))
    assert run.results["rows"]["unknown"] == 15
    for row in (row for printed in tables.values() for row in printed["rows"]):
        found = run.figure(
            "scoring_impact_ratio", **{name: row[name] for name in CITY if name in row}
        )
        assert as_printed(found["value"], row["printed_impact_ratio"])
