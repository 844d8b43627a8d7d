"""The statistics, against check values worked out elsewhere and against SciPy and statsmodels."""

from fractions import Fraction

import numpy as np
import pytest
from benchmarks.intervals import simulate
from helpers import by_label, table
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import NormalIndPower
from statsmodels.stats.proportion import (
    confint_proportions_2indep,
    proportion_effectsize,
    proportions_ztest,
    score_test_proportions_2indep,
)

from auditlib.stats import distributions, intervals, power, significance
from auditlib.stats.paired import effect_of_sets

EIGHT = dict(
    zip("abcdefgh", [(x, 1000) for x in (172, 146, 100, 76, 129, 124, 132, 121)], strict=True)
)


def arrays(*values):
    return [np.array([value], dtype=float) for value in values]


@pytest.mark.parametrize(
    ("groups", "label", "expected", "evidence"),
    [
        ({"a": (157, 2435), "b": (235, 2435)}, "a", (0.6681, 0.5503, 0.8108), "inconclusive"),
        ({"a": (48, 80), "b": (12, 40)}, "b", (0.5, 0.2927, 0.7953), "below"),
        (EIGHT, "d", (0.4419, 0.3422, 0.6253), "below"),
        (EIGHT, "e", (0.75, 0.6075, 1), "inconclusive"),
    ],
)
def test_ratio_intervals_match_the_check_values(groups, label, expected, evidence):
    ratio = by_label(table(**groups).ratios)[label]
    assert (ratio.value, ratio.low, ratio.high) == approx(expected, abs=6e-5)
    assert ratio.evidence == evidence
    assert (ratio.p_below < 0.05) == (evidence == "below")


@pytest.mark.parametrize("counts", [(30, 100, 45, 90), (900, 1000, 480, 500), (12, 40, 48, 80)])
def test_score_bounds_and_statistic_match_statsmodels(counts):
    low, high = confint_proportions_2indep(
        *counts, compare="ratio", method="score", correction=True
    )
    x1, n1, x2, n2 = arrays(*counts)
    assert intervals.ratio_lower_bound(x1, n1, x2, n2, 0.025)[0] == approx(low, rel=1e-4)
    assert 1 / intervals.ratio_lower_bound(x2, n2, x1, n1, 0.025)[0] == approx(high, rel=1e-4)
    theirs = score_test_proportions_2indep(*counts, value=0.8, compare="ratio", correction=True)
    assert intervals.ratio_z(x1, n1, x2, n2, 0.8)[0] == approx(theirs.statistic)


def test_sparse_tables_use_the_conditional_binomial():
    share = stats.binomtest(2, 9).proportion_ci(method="exact").low
    assert intervals.ratio_lower_bound(*arrays(2, 100, 7, 300), 0.025)[0] == approx(
        share / (1 - share) * 3
    )
    tail = stats.binom.cdf(2, 9, 0.8 * 100 / (0.8 * 100 + 300))
    assert intervals.p_ratio_under(*arrays(2, 100, 7, 300), 0.8)[0] == approx(tail)


@pytest.mark.parametrize(("x", "n"), [(0, 5), (156, 2000), (7, 7)])
def test_wilson_matches_scipy(x, n):
    assert intervals.wilson(x, n) == approx(
        tuple(stats.binomtest(x, n).proportion_ci(method="wilson"))
    )


def test_the_gap_between_two_groups_has_newcombes_interval():
    gap = intervals.widest_gap(np.array([56.0, 48]), np.array([70.0, 80]))
    assert gap[:3] == approx((0.2, *confint_proportions_2indep(56, 70, 48, 80, method="newcomb")))


def test_alike_groups_seldom_show_a_gap_however_many_there_are():
    rng, n = np.random.default_rng(1), np.full(10, 200.0)
    gaps = [intervals.widest_gap(rng.binomial(200, 0.7, 10).astype(float), n) for _ in range(1500)]
    assert np.mean([gap.low > 0 for gap in gaps]) <= 0.05
    assert np.mean([gap.p_value < 0.05 for gap in gaps]) <= 0.05


@pytest.mark.parametrize(
    ("counts", "z", "fisher"),
    [
        ((12, 40, 48, 80), -3.0984, 0.003409),
        ((26, 48, 206, 259), -3.7574, 0.000404),
        ((157, 2435, 235, 2435), -4.108, 4.76e-5),
    ],
)
def test_court_tests_match_the_check_values(counts, z, fisher):
    assert significance.pooled_z(*counts) == approx(z, abs=5e-4)
    assert significance.pooled_z(*counts) == approx(proportions_ztest(counts[::2], counts[1::2])[0])
    assert significance.fisher(*counts)[0] == approx(fisher, rel=2e-3)


def test_mid_p_for_the_tea_taster():
    # The tables have chances 1, 16, 36, 16 and 1 in 70. Three right is one of the 16s.
    assert significance.fisher(3, 4, 1, 4) == approx((34 / 70, 26 / 70))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
@settings(max_examples=8)
def test_holm_matches_statsmodels(p_values):
    assert significance.holm(p_values) == approx(multipletests(p_values, method="holm")[1])


def test_one_person_reversal():
    assert significance.one_person_reverses(1, 10, 3, 20)
    assert not significance.one_person_reverses(12, 40, 48, 80)
    assert not significance.one_person_reverses(1, 10, 3, 10)  # it only draws level


def test_mantel_haenszel_in_one_stratum_is_the_ordinary_ratio():
    counts = arrays(12, 40, 48, 80)
    theirs = stats.contingency.relative_risk(12, 40, 48, 80)
    assert tuple(significance.common_ratios(*counts)) == approx(
        (0.5, *theirs.confidence_interval())
    )
    assert significance.common_odds(*counts).breslow_day is None
    chi_square = stats.chi2_contingency([[12, 28], [48, 32]]).statistic * 119 / 120
    assert significance.mantel_haenszel_test(*counts)[0] == approx(chi_square)


def test_the_chance_of_a_flag_matches_exact_enumeration():
    x, y = np.meshgrid(np.arange(11), np.arange(21))
    flagged = (10 * x < 4 * y) | (5 * y < 8 * x)  # x/10 against y/20, either way round
    exact = (stats.binom.pmf(x, 10, 0.3) * stats.binom.pmf(y, 20, 0.3))[flagged].sum()
    rng, both = np.random.default_rng(0), np.array([True, True])
    found = power.chance_of_a_flag(np.array([10.0, 20]), 0.3, Fraction(4, 5), both, rng)
    assert found == approx(exact, abs=0.015)


def test_the_detectable_ratio_has_80_percent_power_by_statsmodels():
    ratio = power.detectable_ratio(500, 500, 0.4, pairs=1)
    effect = proportion_effectsize(0.4, 0.4 * ratio)
    assert NormalIndPower().power(effect, 500, 0.05) == approx(0.8, abs=0.01)
    assert power.detectable_ratio(3, 3, 0.4, pairs=1) is None


def test_growth_to_settle_is_the_first_size_at_which_statsmodels_interval_clears():
    factor = power.growth_to_settle(np.array([35.0, 50]), np.array([100.0, 100]), 0.8)[0]

    def upper(f):
        return confint_proportions_2indep(
            35 * f, 100 * f, 50 * f, 100 * f, compare="ratio", method="score"
        )[1]

    assert upper(factor) < 0.8 < upper(factor / 1.11)


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(1, 4), st.booleans()), min_size=2))
def test_weighted_summaries_match_numpy_and_scipy(rows):
    rows = sorted([*rows, (3, 2, True)])
    values, count, mine = (np.array(column) for column in zip(*rows, strict=True))
    values, everyone = values.astype(float), np.repeat(values, count)
    assert np.mean(distributions.middle_pair(values, count)) == np.median(everyone)
    assert distributions.mean_and_deviation(values, count) == approx(
        (everyone.mean(), everyone.std(ddof=1))
    )
    under, up_to = distributions.people_around(values, count)
    distance = distributions.ks_statistic(count[mine], under[mine], up_to[mine], len(everyone))
    own = np.repeat(values[mine], count[mine])
    assert distance == approx(stats.ks_2samp(own, everyone, method="asymp").statistic)


@pytest.mark.parametrize("n", [20_001, 60_000])
def test_the_large_sample_ks_p_value_matches_scipy(n):
    distance = 1.5 / np.sqrt(n)
    assert distributions.ks_p_value(distance, 2 * n, 2 * n) == approx(
        stats.kstwo.sf(distance, n), rel=1e-3
    )


@pytest.mark.parametrize(
    ("applicants", "rate"), [(200, 0.7), (500, 0.2), (2000, 0.02), (100_000, 0.2)]
)
def test_a_fair_tool_is_seldom_called_below_and_intervals_cover(applicants, rate):
    found = simulate(applicants, rate, audits=300)
    assert found.false_below <= 0.05
    assert found.coverage >= 0.93  # 95%, less the noise of 300 audits


def test_the_simulation_sees_a_real_disparity_and_the_bare_flags_weakness():
    found = simulate(2000, 0.2, audits=200)
    assert found.false_flag > 0.9
    assert simulate(100_000, 0.2, audits=50).power == 1


def test_sets_widen_an_interval_only_by_their_design_effect():
    sets, own = np.arange(96) // 2, np.zeros(96)
    own[:24:2] = [0.25, -0.25] * 6  # one text in each of twelve sets: the sets add nothing
    assert effect_of_sets(own, sets) == pytest.approx(1, abs=0.05)
    own[1:24:2] = own[:24:2]  # both texts of a set move together: 96 say as much as 48
    assert effect_of_sets(own, sets) == pytest.approx(2, abs=0.1)
