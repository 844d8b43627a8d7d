"""The measures on small inputs whose answers can be worked out by hand."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import by_label, counts, table
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import ks_2samp
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import auditlib
from auditlib import (
    above_median,
    court_tests,
    error_rates,
    gap_widening,
    impact_ratios,
    score_distributions,
    selected,
    shortlisted,
    tally_frame,
    unknown_bounds,
)
from auditlib.measures import outcomes
from auditlib.measures.cutoffs import sweep
from auditlib.measures.impact.tables import Why
from auditlib.results import words

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # tiny data earns several


def of(result, metric):
    return [e for e in result.estimates if e.metric == metric]


def scored(groups, scores, **more):
    frame = pd.DataFrame({"g": list(groups), "score": scores, **more})
    return tally_frame(frame, "g", score="score", **{name: name for name in more})


def confusion(**groups):
    """Each group's (TP, FP, TN, FN)."""
    cells = [(1, 1), (1, 0), (0, 0), (0, 1)]
    rows = [(g, *cell, n) for g, ns in groups.items() for cell, n in zip(cells, ns, strict=True)]
    frame = pd.DataFrame(rows, columns=["g", "d", "t", "n"])
    return tally_frame(frame, "g", decision="d", truth="t", count="n")


def test_exactly_four_fifths_is_not_flagged():
    assert (1 / 3) / (5 / 12) < 0.8  # what floating point makes of it
    assert by_label(table(F=(1, 3), M=(5, 12)).ratios)["F"].status == "pass"


def test_a_ratio_just_under_the_threshold_is_flagged_and_never_shown_as_on_it():
    ratio = by_label(table(F=(7996, 20000), M=(1000, 2000)).ratios)["F"]
    assert (ratio.status, words.ratio(ratio.value)) == ("flag", "0.7996")
    assert words.ratio(0.8049, threshold=0.803) == "0.805"
    assert words.ratio(0.125) == "0.13"


def test_a_small_group_keeps_its_rate_and_is_not_the_reference():
    found = table(A=(10, 50), B=(10, 50), C=(1, 1))
    assert [(r.value, r.status) for r in found.ratios] == [
        (1, "pass"),
        (1, "pass"),
        (None, "excluded"),
    ]
    assert (found.rates[2].value, found.reference.label) == (1, "A")


def test_exactly_two_percent_is_not_small():
    assert table(A=(10, 49), C=(1, 1)).reference.label == "C"


def test_a_setting_lets_a_small_group_be_the_reference():
    tally = tally_frame(
        counts(A=(10, 50), B=(10, 50), C=(1, 1)), "group", decision="hired", count="people"
    )
    found = impact_ratios(selected(tally), "group", small_reference=True)
    assert [ratio.value for ratio in found.ratios] == [0.2, 0.2, None]


@pytest.mark.parametrize(
    ("groups", "why"), [({"F": (0, 2), "M": (0, 2)}, Why.NOBODY), ({"F": (1, 2)}, Why.ALONE)]
)
def test_undefined_ratios_say_why(groups, why):
    assert {(r.value, r.status, r.reason) for r in table(**groups).ratios} == {
        (None, "undefined", why)
    }


def test_a_rate_of_zero_has_a_wide_interval():
    found = table(F=(0, 5), M=(20, 40))
    assert (found.rates[0].low, found.rates[0].high) == approx((0, 0.4345), abs=1e-4)
    assert (found.ratios[0].status, found.ratios[0].evidence) == ("flag", "inconclusive")


def test_everyone_selected_leaves_room_for_a_gap():
    assert all(0 < ratio.low < 0.8 for ratio in table(F=(5, 5), M=(6, 6)).ratios)


def test_when_positive_is_bad_the_ratio_is_on_the_other_outcome():
    frame = counts(F=(3, 4), M=(1, 4))
    tally = tally_frame(
        frame, "group", decision={"column": "hired", "favourable": False}, count="people"
    )
    found = impact_ratios(selected(tally), "group").to_frame()
    assert found["rate"].to_dict() == {"F": 0.25, "M": 0.75}
    assert found.loc["F", "ratio"] == 1 / 3


def test_the_median_includes_unknown_groups_and_ties_are_not_above_it():
    outcome = above_median(scored(["F", "F", "M", "M", None], [1, 3, 3, 5, 9]))
    assert (outcome.cut, outcome.ties) == (3, 2)
    assert [rate.count for rate in impact_ratios(outcome, "g").rates] == [0, 1]
    lower = above_median(scored("FFMM", [1, 2, 3, 4]), higher_is_better=False)
    assert (lower.cut, [rate.count for rate in impact_ratios(lower, "g").rates]) == (2.5, [2, 0])


@pytest.mark.parametrize(("higher", "expected"), [(True, [1, 2]), (False, [2, 0])])
def test_a_cutoff_is_inclusive(higher, expected):
    frame = pd.DataFrame({"g": list("FFMMM"), "s": [0.1, 0.7, 0.8, 0.9, None]})
    tally = tally_frame(
        frame, "g", score={"column": "s", "cutoff": 0.7, "higher_is_better": higher}
    )
    rates = impact_ratios(selected(tally), "g").rates
    assert [(rate.count, rate.total) for rate in rates] == [(x, 2) for x in expected]
    [point] = sweep(tally, [0.7], [("g",)], tally.rules)
    assert point.tables[0].x.tolist() == expected


@pytest.mark.parametrize("order", ["FFMM", "MMFF"])
def test_ties_share_a_shortlist(order):
    outcome = shortlisted(scored(order, [1, 1, 1, 1]), 2)
    assert [rate.value for rate in impact_ratios(outcome, "g").rates] == [0.5, 0.5]
    assert outcome.ties == 4


def test_a_share_is_rounded_up_and_the_qualified_have_their_own_rate():
    tally = scored("FFFMMMM", [9, 5, 1, 8, 5, 5, 2], truth=[1, 1, 0, 0, 1, 0, 1])
    everyone, qualified = shortlisted(tally, ["30%"])
    # 3 places: 9, 8, and one shared by three fives.
    assert [rate.count for rate in impact_ratios(everyone, "g").rates] == approx([4 / 3, 5 / 3])
    rates = impact_ratios(qualified, "g").rates
    assert [(r.metric, r.total) for r in rates] == [("qualified_shortlist_rate", 2)] * 2
    assert [rate.count for rate in rates] == approx([4 / 3, 1 / 3])


def test_the_same_distribution_has_no_distance():
    found = score_distributions(scored("F" * 5 + "M" * 10, [1, 2, 3, 4, 5] * 3), "g")
    assert [(ks.value, ks.p_value) for ks in of(found, "ks_statistic")] == [(0, 1), (0, 1)]
    assert [e.count for e in of(found, "score_histogram") if e.label == "M"] == [2] * 5


@pytest.mark.parametrize("n", [300, 12_000])
def test_ks_is_against_everyone_and_its_p_value_against_everyone_else(n):
    rng = np.random.default_rng(n)
    groups = rng.choice(["a", "b", "c"], n)
    scores = (rng.normal(size=n) + 3 / n**0.5 * (groups == "a")).round(2)
    mean, median, deviation, ks = score_distributions(scored(groups, scores), "g").estimates[:4]
    mine = scores[groups == "a"]
    assert ks.value == approx(ks_2samp(mine, scores).statistic)
    method = "exact" if n < 10_000 else "asymp"
    assert ks.p_value == approx(ks_2samp(mine, scores[groups != "a"], method=method).pvalue)
    assert (mean.value, median.value, deviation.value) == approx(
        (mine.mean(), np.median(mine), mine.std(ddof=1))
    )


def test_one_persons_score_is_not_reported_as_a_mean():
    found = score_distributions(scored("FMM", [0.123, 2, 3]), "g")
    assert [e.value for e in found.estimates if e.label == "F"] == [None] * 4


def test_a_group_with_no_positives_stays_out_of_the_gap():
    found = error_rates(confusion(A=(8, 1, 9, 2), B=(6, 3, 7, 4), C=(0, 2, 8, 0)), "g")
    assert [rate.value for rate in found.rates["true_positive_rate"]] == [0.8, 0.6, None]
    assert [gap.value for gap in found.gaps.values()] == approx([0.2, 0.2, 8 / 9])


def test_what_the_average_hides():
    correct = {"A": (1078, 1100), "B": (480, 500), "C": (225, 300), "D": (82, 100)}
    found = error_rates(confusion(**{g: (x, n - x, 0, 0) for g, (x, n) in correct.items()}), "g")
    assert [e.value for e in found.estimates[-2:]] == approx((0.9325, 0.967))


def test_shortfall_and_reversal_in_the_guidelines_examples():
    shortfall, reversal, *_ = court_tests(table(Black=(12, 40), White=(48, 80))).estimates
    assert (shortfall.value, reversal.value) == (8, 0)
    shortfall, reversal, *_ = court_tests(table(Female=(1, 10), Male=(3, 20))).estimates
    assert (shortfall.value, reversal.value) == (approx(1 / 3), 1)


def test_widening_is_the_gap_in_decisions_less_the_gap_in_truth():
    # Truth: 50% against 40%. Decisions: 60% against 30%.
    found = gap_widening(confusion(A=(450, 150, 350, 50), B=(250, 50, 550, 150)), "g", min_share=0)
    assert [e.value for e in found.estimates] == approx([0.1, 0.3, 0.2])
    # Each group's change has variance (0.2 - 0.1 ** 2) / 1000.
    assert found.estimates[2].high - 0.2 == approx(1.96 * (2 * 0.19 / 1000) ** 0.5, rel=0.01)


def test_unknown_bounds_follow_the_formula():
    frame = counts(F=(30, 100), M=(50, 100), unknown=(10, 30))
    tally = tally_frame(frame, "group", decision="hired", count="people")
    bounds = unknown_bounds(impact_ratios(selected(tally), "group")).estimates[0]
    assert (bounds.low, bounds.high) == approx(((30 / 120) / (60 / 110), (40 / 110) / (50 / 120)))


@given(st.integers(0, 12), st.integers(1, 12), st.integers(0, 5), st.integers(0, 5))
def test_the_fewest_unknowns_to_tip_matches_trying_every_assignment(x, y, s, r):
    frame = counts(F=(x, 12), M=(y, 15), unknown=(s, s + r))
    tally = tally_frame(frame, "group", decision="hired", count="people")
    found = impact_ratios(selected(tally), "group")
    fewest = [e.value for e in of(unknown_bounds(found), "selection_unknowns_to_tip")] or [None]
    tipping = [
        a + b + c + d
        for a, b, c, d in product(range(s + 1), range(s + 1), range(r + 1), range(r + 1))
        if a + b <= s
        and c + d <= r
        and (5 * (x + a) * (15 + b + d) < 4 * (y + b) * (12 + a + c))
        != (found.ratios[0].status == "flag")
    ]
    assert fewest[0] == min(tipping, default=None)


ROWS = st.lists(
    st.tuples(
        st.sampled_from(["F", "f ", "M", "x", "X", ""]),
        st.sampled_from(["1", "0", ""]),
        st.sampled_from(["1", "0"]),
        st.sampled_from(["1", "2", "2.5", "7", ""]),
        st.integers(1, 3),
    ),
    min_size=1,
    max_size=25,
)


def everything(rows, **count):
    frame = pd.DataFrame(rows, columns=["sex", "d", "t", "s", "n"])
    tally = tally_frame(frame, "sex", decision="d", truth="t", score="s", **count)
    ratios = impact_ratios(list(outcomes.every_outcome(tally, [3])), "sex")
    results = [ratios, error_rates(tally, "sex"), score_distributions(tally, "sex")]
    found = [e.to_json() for result in results for e in result.estimates]
    return [{k: round(v, 10) if isinstance(v, float) else v for k, v in e.items()} for e in found]


@given(ROWS, st.randoms())
def test_row_order_changes_nothing(rows, random):
    assert everything(random.sample(rows, len(rows)), count="n") == everything(rows, count="n")


@given(ROWS)
def test_counts_and_expanded_rows_agree(rows):
    assert everything([row for row in rows for _ in range(row[-1])]) == everything(rows, count="n")


def test_the_public_functions_refuse_bad_input_clearly():
    tally = scored("FM", [1, 2])
    with pytest.raises(auditlib.InputError, match="needs a decision"):
        selected(tally)
    with pytest.raises(auditlib.InputError, match='no attribute "sex"'):
        impact_ratios(above_median(tally), "sex")
    with pytest.raises(auditlib.InputError, match="shares"):
        impact_ratios(above_median(tally), "g", threshold=80)
    with pytest.raises(auditlib.InputError, match="not a shortlist"):
        shortlisted(tally, -1)


def test_a_columns_noun_has_its_plural():
    nouns = {"branch": "branches", "county": "counties", "day": "days", "Jobs": "Jobs"}
    assert {noun: words.plural(noun) for noun in nouns} == nouns


@pytest.mark.parametrize(("reference", "ratio"), [({}, 2), ({"group": "C"}, 16 / 12)])
def test_a_bad_result_has_its_own_rate_and_ratio_but_no_second_claim(reference, ratio):
    frame = counts(A=(160, 1000), B=(80, 1000), C=(120, 1000))
    mapped = {"decision": {"column": "hired", "favourable": False}, "count": "people"}
    laid_off = auditlib.selected(auditlib.tally_frame(frame, "group", **mapped))
    table = auditlib.impact_ratios(laid_off, "group", reference=reference)
    found = {e.metric: e for e in table.estimates if e.label == "A"}
    rate, times = found["adverse_rate"], found["adverse_rate_ratio"]
    assert (rate.count, rate.value, times.value) == (160, 0.16, pytest.approx(ratio))
    assert (rate.low, rate.high) == pytest.approx(proportion_confint(160, 1000, method="wilson"))
    other, alpha = (120, 0.05) if reference else (80, 0.025)
    bounds = confint_proportions_2indep(160, 1000, other, 1000, "score", "ratio", alpha)
    assert times.low == pytest.approx(bounds[0], rel=1e-4) and times.high > ratio
    assert len(table.claims) == 3
