"""The manual's worked examples: each figure is on the page, and is what the library gives."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

import auditlib
from auditlib.stats.paired import mean_difference

PAGE = " ".join((ROOT / "docs" / "worked-examples.md").read_text("utf-8").split())
PAGE = PAGE.replace("\N{MINUS SIGN}", "-")


def says(text, value, scale=1):
    """The page has this text, which ends in the value, as rounded there."""
    assert text in PAGE
    printed = text.split()[-1]
    assert value * scale == pytest.approx(
        float(printed), abs=0.5 / 10 ** len(printed.partition(".")[2])
    )


def counted(cells, *columns, **settings):
    rows = [(*own, yes, k) for *own, x, n in cells for yes, k in ((1, x), (0, n - x))]
    frame = pd.DataFrame(rows, columns=["group", *columns, "hired", "n"])
    return auditlib.tally_frame(frame, "group", decision="hired", count="n", **settings)


def ratios(*cells):
    return auditlib.impact_ratios(auditlib.selected(counted(cells)), "group")


def of(result, metric, group="B"):
    [found] = [e for e in result.estimates if e.metric == metric and e.group.get("group") == group]
    return found


def test_an_impact_ratio():
    table = ratios(("A", 48, 80), ("B", 12, 40))
    ratio = of(table, "selection_impact_ratio")
    says("ratio is 0.50", ratio.value)
    says("interval is 0.293", ratio.low)
    says("to 0.795", ratio.high)
    assert (ratio.status, ratio.evidence) == ("flag", "below")
    says("doubled to 0.0034", auditlib.judge(table).to_frame().p_value[0])
    other = auditlib.tally_frame(
        pd.DataFrame({"sex": [*"FM"] * 50, "hired": [1, 1, 0, 0] * 25}), "sex", decision="hired"
    )
    both = [table, auditlib.impact_ratios(auditlib.selected(other), "sex")]
    says("again, to 0.0068", auditlib.judge(both).to_frame().p_value[0])


def test_a_scoring_rate():
    frame = pd.DataFrame({"group": [*"AAAAABBBBB"], "score": [4, 6, 7, 8, 9, 2, 3, 5, 6, 10]})
    outcome = auditlib.above_median(auditlib.tally_frame(frame, "group", score="score"))
    says(
        "ratio is 0.33", of(auditlib.impact_ratios(outcome, "group"), "scoring_impact_ratio").value
    )


def test_within_jobs():
    clerks = [("A", "Clerk", 480, 800), ("B", "Clerk", 120, 200)]
    tally = counted([*clerks, ("A", "Driver", 40, 200), ("B", "Driver", 160, 800)], "job", by="job")
    pooled = auditlib.impact_ratios(auditlib.selected(tally), "group")
    says("52% = 0.54", of(pooled, "selection_impact_ratio").value)
    within = auditlib.like_for_like(tally, "group")
    says("0.8) = 1.00", of(within, "selection_mantel_haenszel_ratio").value)
    assert "established" not in {*auditlib.judge([pooled, within]).to_frame().certainty}


def test_people_of_unknown_group():
    table = ratios(("A", 48, 80), ("B", 12, 40), (None, 10, 20))
    bounds = of(auditlib.unknown_bounds(table), "selection_unknown_bounds")
    says("(58/90) = 0.37", bounds.low)
    says("(48/90) = 0.825", bounds.high)


def test_error_rates():
    cells = [("A", 1, 40, 50), ("A", 0, 10, 50), ("B", 1, 30, 50), ("B", 0, 15, 50)]
    errors = auditlib.error_rates(counted(cells, "good", truth="good"), "group")
    says("gap in TPR, 20", of(errors, "equal_opportunity_difference", None).value, 100)
    says("gap in FPR is 10", of(errors, "false_positive_rate_difference", None).value, 100)
    assert of(errors, "equalized_odds_difference", None).value == pytest.approx(0.2)
    says("a gap of 13.3", of(errors, "predictive_parity_difference", None).value, 100)


@pytest.mark.filterwarnings("ignore:averages")
def test_an_adjusted_gap():
    cells = [("A", "Junior", 50, 20), ("A", "Senior", 70, 40)]
    cells += [("B", "Junior", 48, 30), ("B", "Senior", 68, 10)]
    rows = [(*own, pay + off, n // 2) for *own, pay, n in cells for off in (-5, 5)]
    frame = pd.DataFrame(rows, columns=["group", "grade", "pay", "n"])
    tally = auditlib.tally_frame(frame, "group", amount="pay", controls=["grade"], count="n")
    gaps = auditlib.amount_gaps(tally, "group")
    says("raw gap of -10.33", of(gaps, "amount_difference").value)
    says("grade it is -2", of(gaps, "adjusted_amount_difference").value)
    says("2/3) = -8.33", of(gaps, "gap_explained").value)


def test_a_scores_auc():
    rows = [(g, *own, 10) for g in "AB" for own in ((1, 3), (1, 5), (0, 1), (0, 3))]
    frame = pd.DataFrame(rows, columns=["group", "good", "score", "n"])
    tally = auditlib.tally_frame(frame, "group", score="score", truth="good", count="n")
    says("400 = 0.875", of(auditlib.score_validity(tally, "group"), "auc").value)


def test_an_edit_to_a_text():
    edit, control = (np.isin(range(100), own) * 1.0 for own in (range(14), range(12, 16)))
    excess = mean_difference(edit - control)
    says("flip rate is 10", excess.value, 100)
    says("p = 0.013", excess.p)
