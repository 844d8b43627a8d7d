"""People who apply more than once."""

from math import sqrt

import numpy as np
import pandas as pd
import pytest
from helpers import Run, by_label, write_audit
from pytest import approx
from scipy.stats import fisher_exact
from statsmodels.stats.proportion import proportion_confint

import auditlib
from auditlib.stats.repeats import design_effect, likeness

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
EVERYTHING = {"decision": "hired", "score": "score", "truth": "good", "by": "job"}


def people(n=400, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"who": range(n), "sex": rng.choice(["F", "M"], n)})
    frame["score"] = (rng.normal(size=n) + 0.3 * (frame.sex == "M")).round(3)
    frame["hired"], frame["good"] = frame.score > 0, frame.score + rng.normal(size=n) > 0
    frame["day"] = rng.choice(["2026-02-01", "2026-05-01", "2026-08-01"], n)
    return frame.assign(job=rng.choice(["Clerk", "Driver"], n))


def audited(folder, frame, **data):
    settings = EVERYTHING | {"method": {"drift": "quarter"}}
    return Run(write_audit(folder, frame, data={"date": "day", **data}, **settings))


def test_kishs_design_effect_by_hand():
    # 50 people with one application and 25 with four: m = (50 + 25 * 16) / 150 = 3.
    assert design_effect(np.array([150]), np.array([25 * 4 * 3]), 0.5) == approx([2])
    # Two outcomes of +-0.5 each. They agree for 30 people and differ for 10: (30 - 10) / 40.
    k, sums, squares = np.full(40, 2.0), np.repeat([1.0, -1, 0], [15, 15, 10]), np.full(40, 0.5)
    assert likeness(k, sums, squares) == approx(0.5)
    assert likeness(k[-19:], sums[-19:], squares[-19:]) == 1


def test_a_rates_interval_is_wilsons_on_the_divided_counts():
    pairs = [(1, 1)] * 15 + [(0, 0)] * 15 + [(0, 1)] * 10  # rho is 0.5, so 80 count as 80 / 1.5
    rows = [(who, "F", hired) for who, own in enumerate(pairs) for hired in own]
    rows += [(who, "M", who % 2) for who in range(100, 160)]
    frame = pd.DataFrame(rows, columns=["who", "sex", "hired"])
    tally = auditlib.tally_frame(frame, "sex", decision="hired", person="who")
    found = by_label(auditlib.impact_ratios(auditlib.selected(tally), "sex").rates)
    for label, x, n in (("Female", 40 / 1.5, 80 / 1.5), ("Male", 30, 60)):
        assert (found[label].low, found[label].high) == approx(
            proportion_confint(x, n, method="wilson")
        )
    assert (found["Female"].count, found["Female"].total) == (40, 80)


def test_with_no_repeats_naming_the_person_changes_no_figure(tmp_path):
    plain, named = audited(tmp_path, people()), audited(tmp_path, people(), person="who")
    assert plain.results["estimates"] == named.results["estimates"]
    assert (plain.results["rows"].get("persons"), named.results["rows"]["persons"]) == (None, 400)


def test_copies_of_everyones_row_add_no_certainty_to_any_figure(tmp_path):
    once = audited(tmp_path, people())
    copies = audited(tmp_path, pd.concat([people()] * 9), person="who")
    assert (copies.results["rows"]["analysed"], copies.results["rows"]["persons"]) == (3600, 400)
    checked = set()
    for e in once.results["estimates"]:
        again = copies.figure(e["metric"], e["within"], **e["group"])
        if e.get("low") is not None and e["high"] > e["low"]:
            slack = 0.06 if e["metric"] == "slope_difference" else 0.03  # a sandwich is noisy
            assert again["high"] - again["low"] == approx(e["high"] - e["low"], rel=slack), e
            checked.add((e["metric"], *e["within"]))
        if e.get("p_value") and not e["metric"].startswith(("selection_fisher", "scoring_fisher")):
            assert again["p_value"] > e["p_value"] / 1.5, e
    assert checked >= {
        ("selection_impact_ratio", "stratum"),
        ("selection_impact_ratio", "period"),
        ("scoring_impact_ratio",),
        ("selection_mantel_haenszel_ratio",),
        ("equal_opportunity_difference",),
        ("gap_widening",),
    }
    assert copies.figure("selection_design_effect", sex="Female")["value"] == approx(9)
    assert f"up to {sqrt(9):.2f} times as wide" in copies.text


def test_ten_keen_applicants_do_not_establish_a_gap(tmp_path):
    rows = [(f"{race}{i}", race, i < 150) for race in ("White", "Black") for i in range(500)]
    rows += [(f"Black{i}", "Black", False) for i in range(490, 500)] * 39
    frame = pd.DataFrame(rows, columns=["id", "race", "hired"])
    run = Run(write_audit(tmp_path, frame, data={"id": "id"}, attributes={"race": "race"}))
    [black] = [e for e in run.results["estimates"] if e.get("status") == "flag"]
    assert (black["value"], black["evidence"]) == (approx(500 / 890), "inconclusive")
    assert run.figure("selection_ratio_per_person", **black["group"])["value"] == approx(1)
    assert not run.findings("established")
    assert "from 0.56 to 1.00" in run.findings("context")
    assert "1,390 people" not in run.text and "1,000 people" in run.text


def test_a_keen_applicant_with_one_result_counts_as_one_among_others_whose_results_vary():
    varied = [(0, 0), (0, 1), (1, 0), (1, 1)] * 250
    rows = [(who, "FM"[who // 500], hired) for who, own in enumerate(varied) for hired in own]
    rows += [(-1, "F", 0)] * 200 + [(-2, "M", 1)] * 200
    frame = pd.DataFrame(rows, columns=["who", "sex", "hired"])
    tally = auditlib.tally_frame(frame, "sex", decision="hired", person="who")
    table = auditlib.impact_ratios(auditlib.selected(tally), "sex")
    # About the mean of 0.5, 250 people have a total residual of +-1, and the keen one of 100.
    effects = auditlib.each_person_once(table).to_frame().query("metric.str.endswith('effect')")
    assert [*effects["value"]] == approx([(250 + 100**2) / (1200 / 4)] * 2)
    assert "established" not in {*auditlib.judge(table).to_frame()["certainty"]}


def test_an_id_in_two_groups_is_pointed_out():
    frame = pd.DataFrame({"who": [1, 1, 1, 2, 2], "sex": ["F", "M", "F", "M", ""], "hired": 1})
    tally = auditlib.tally_frame(frame, "sex", decision="hired", person="who")
    [warning] = [own.message for own in tally.warnings if own.code == "changed_groups"]
    assert warning.startswith("1 person has")


def test_repeats_with_every_group_unknown_still_give_a_report(tmp_path):
    frame = pd.concat([people(40)] * 2).assign(sex="Declined")
    assert "high_unknown_rate" in audited(tmp_path, frame, person="who").codes


def keen(ordinary, regulars):
    """Each is (sex, hired, people). A regular applies 100 times, always with one result."""
    rows = [(sex, hired, 1) for sex, hired, n in ordinary for _ in range(n)]
    rows += [(sex, hired, 100) for sex, hired, n in regulars for _ in range(n)]
    frame = pd.DataFrame(rows, columns=["sex", "hired", "times"]).reset_index(names="who")
    frame = frame.loc[frame.index.repeat(frame.times)]
    tally = auditlib.tally_frame(frame, "sex", decision="hired", person="who")
    return auditlib.impact_ratios(auditlib.selected(tally), "sex")


@pytest.mark.parametrize(
    ("regulars", "table", "metric"),
    [
        ([("F", 1, 1), ("M", 1, 1)], [[401, 600], [501, 500]], "selection_impact_ratio"),
        ([("F", 1, 5), ("M", 0, 5)], [[405, 600], [500, 505]], "selection_weighted_ratio"),
    ],
)
def test_a_claim_weighs_people_so_that_a_few_keen_ones_hide_nothing(regulars, table, metric):
    """With so few repeaters rho is 1, and each person counts once."""
    found = keen([("F", 1, 400), ("F", 0, 600), ("M", 1, 500), ("M", 0, 500)], regulars)
    [claim] = (c for c in found.claims if c.figure.label == "Female")
    assert claim.p == pytest.approx(2 * fisher_exact(table, "less").pvalue)
    [finding] = (f for f in auditlib.judge(found).items if f.certainty == "established")
    [tested] = (
        e for e in found.estimates if (e.metric, e.label) == ("selection_weighted_ratio", "Female")
    )
    (a, b), (c, d) = table
    assert tested.value == pytest.approx(a / (a + b) / (c / (c + d)))
    assert finding.metric == metric and "weighed" in finding.notes
