"""The tests behind the claims hold their level, and each sentence names what was tested."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import counts, table
from pytest import approx
from scipy.stats import binom, fisher_exact

import auditlib
from auditlib.measures.widening import p_lift_lower
from auditlib.stats.significance import p_behind


def tally(rows, columns="g hired people", **mapped):
    frame = pd.DataFrame(rows, columns=columns.split())
    return auditlib.tally_frame(frame, "g", decision="hired", count="people", **mapped)


def jobs(*cells):
    """Each cell is a job, a group, the number hired and the number in all."""
    rows = [(job, g, hired, k) for job, g, x, n in cells for hired, k in ((1, x), (0, n - x))]
    return tally(rows, "job g hired people", by="job")


def said(results, certainty="established"):
    return " ".join(f.text for f in auditlib.judge(results).items if f.certainty == certainty)


def test_a_short_form_names_the_rival_unless_the_gap_to_the_highest_stands_alone():
    def headline(highest):
        found = table(A=(450, 900), B=(200, 500), C=highest)
        [claim] = [claim for claim in found.claims if claim.figure.label == "B"]
        return claim.words(claim.figure).headline

    assert fisher_exact([[200, 300], [17, 15]]).pvalue > 0.1
    assert headline((17, 32)).endswith("The gap that was tested is to A, at 450 of 900 (50.0%).")
    assert "tested" not in headline((300, 500))


def test_the_test_of_a_table_is_fishers_against_the_clearest_rival():
    found = table(A=(500, 1000), B=(400, 1000), C=(26, 50))
    [claim] = [claim for claim in found.claims if claim.figure.label == "B"]
    assert claim.p == approx(6 * fisher_exact([[400, 600], [500, 500]], "less").pvalue)
    assert "against 26 of 50 (52.0%) for C" in said(found)
    assert "The test is against A, at 500 of 1,000 (50.0%). The difference is more" in said(found)
    assert "The test is" not in said(table(A=(500, 1000), B=(400, 1000)))


@pytest.mark.parametrize(
    ("n", "rate", "level"),
    [((25, 25), 0.5, 0.025), ((50, 50), 0.5, 0.025), ((100, 400), 0.055, 0.0001)],
)
def test_it_holds_its_level_in_small_tables_and_far_in_the_tail(n, rate, level):
    chance = [binom.pmf(np.arange(min(own, 60) + 1), own, rate) for own in n]
    rejected = sum(
        chance[0][a] * chance[1][b]
        for a, b in product(*(range(len(own)) for own in chance))
        if p_behind(np.array([a, b], dtype=float), np.array(n, dtype=float))[0, 1] < level
    )
    assert 0 < rejected <= level


@pytest.mark.parametrize(("n", "rival"), [(100, (9, 20)), (1000, (10, 25))])
def test_a_wider_gap_is_always_clearer_across_the_point_where_counts_become_sparse(n, rival):
    selected = range(n // 5 - 8, n // 5 + 4)
    p_values = [table(A=(x, n), B=rival).claims[0].p for x in selected]
    assert p_values == sorted(p_values)
    assert p_values[-1] < 1


def test_a_gap_in_errors_names_the_pair_that_shows_it():
    rows = [("A", 1, 1, 800), ("A", 0, 1, 200), ("B", 1, 1, 640), ("B", 0, 1, 360)]
    rows += [("C", 1, 1, 1), ("D", 0, 1, 1), *((g, 0, 0, 500) for g in "ABCD")]
    text = said(auditlib.error_rates(tally(rows, "g hired good people", truth="good"), "g"))
    assert "That is 0 of 1 against 1 of 1" in text
    assert "The test is of 640 of 1,000 (64.0%) for B against 800 of 1,000 (80.0%) for A" in text


def test_a_gap_in_errors_that_another_pair_shows_says_so_in_short_too():
    rows = [("A", 1, 1, 800), ("A", 0, 1, 200), ("B", 1, 1, 640), ("B", 0, 1, 360)]
    rows += [("C", 1, 1, 12), ("C", 0, 1, 8), *((g, 0, 0, 500) for g in "ABC")]
    found = auditlib.error_rates(tally(rows, "g hired good people", truth="good"), "g")
    claim = min(found.claims, key=lambda claim: claim.p)
    assert claim.figure.low > 0 and fisher_exact([[12, 8], [800, 200]]).pvalue > 0.04
    assert "tested on B against A" in claim.words(claim.figure).measure


def test_a_small_group_far_ahead_of_all_the_others_is_established():
    assert "A: 60 of 60" in said(table(A=(60, 60), B=(200, 2000), C=(200, 2000)))
    assert "It is ahead of every larger group" in said(table(A=(60, 60), B=(9, 2000), C=(9, 2000)))
    assert said(table(A=(30, 60), B=(1000, 2000), C=(1000, 2000))) == ""


def test_a_small_group_that_is_shut_out_of_one_job_is_established():
    counted = jobs(*[("X", "A", 0, 40), ("X", "B", 1000, 2000)], *[("Y", g, 50, 99) for g in "AB"])
    found = auditlib.like_for_like(counted, "g")
    assert "A, in X: 0 of 40" in said(found)
    assert "no ratio is defined in X" in said(found, "unsettled")


@pytest.mark.parametrize("hired", [0, 1])
def test_two_people_in_a_shared_job_do_not_explain_a_gap_away(hired):
    apart = [("1", "A", 600, 1000), ("2", "B", 300, 1000)]
    counted = jobs(*apart, ("3", "A", 1, 1), ("3", "B", hired, 1))
    results = [auditlib.impact_ratios(auditlib.selected(counted), "g")]
    results.append(auditlib.like_for_like(counted, "g"))
    assert said(results).endswith("more than chance. That does not hold job equal.")
    assert said(results, "context") == ""


def test_a_list_of_fixed_size_is_not_explained_by_the_mix_of_identical_jobs():
    best = {"A": 100, "B": 96}
    rows = [(j, g, s) for j in "12345" for g in best for s in np.linspace(0, best[g], 500)]
    frame = pd.DataFrame(rows, columns=["job", "g", "score"])
    counted = auditlib.tally_frame(frame, "g", score="score", by="job")
    results = [auditlib.impact_ratios(auditlib.shortlisted(counted, 150), "g")]
    results.append(auditlib.like_for_like(counted, "g", shortlists=[150]))
    assert "The ratio is 0.20" in said(results)
    assert "pool" not in said(results) + said(results, "context")


def widening(**groups):
    """Of 1,000 in each group, how many deserve the decision and how many of those get it."""
    rows = [
        (g, *cell)
        for g, (good, hired) in groups.items()
        for cell in ((1, 1, hired), (0, 1, good - hired), (0, 0, 1000 - good))
    ]
    return tally(rows, "g hired good people", truth="good")


@pytest.mark.parametrize("hired", [499, 501])
def test_widening_does_not_depend_on_which_group_the_decisions_favour_most(hired):
    counted = widening(A=(500, 500), B=(800, 490), C=(810, hired))
    text = said(auditlib.gap_widening(counted, "g"))
    assert "B: the decisions reverse this group's lead, moving the gap to A" in text
    assert "30.0 points in the ground truth to 1.0 points in the decisions" in text


def test_widening_holds_its_level_for_a_small_group():
    n, lift, level = np.array([25.0, 1000.0]), 0.14, 0.0014
    rejected = sum(
        binom.pmf(a, 25, lift) * binom.pmf(b, 1000, lift)
        for a, b in product(range(5), range(80, 210))
        if p_lift_lower(np.array([a, b], dtype=float), np.zeros(2), n)[0, 1] < level
    )
    assert rejected <= level
    assert p_lift_lower(np.array([0.0, 600.0]), np.zeros(2), n)[0, 1] < level


def test_a_flag_keeps_its_warning_about_unknowns_beside_a_neutral_score():
    cells = [("A", 500, 1000), ("B", 380, 1000), (None, 300, 400)]
    rows = [(g, h, s, k // 2) for g, x, n in cells for h, k in ((1, x), (0, n - x)) for s in (1, 2)]
    counted = tally(rows, "g hired score people", score="score")
    outcomes = [auditlib.above_median(counted), auditlib.selected(counted)]
    bounds = auditlib.unknown_bounds(auditlib.impact_ratios(outcomes, "g"))
    warning = said(bounds, "context")
    assert warning.startswith("Selection rate: ") and "could remove the flag on B" in warning
    assert "Scoring rate" not in warning


def test_a_named_reference_has_half_of_its_tables_test():
    sizes = {"W": (222, 292), "H": (121, 192), "A": (40, 50), "B": (30, 45), "J": (25, 30)}
    tally = auditlib.tally_frame(counts(**sizes), "group", decision="hired", count="people")
    named, none = (
        {
            c.shown.label: c
            for c in auditlib.impact_ratios(auditlib.selected(tally), "group", reference=r).claims
        }
        for r in ({"group": "W"}, {})
    )
    exact = fisher_exact([[121, 71], [222, 70]], "less").pvalue
    assert (named["H"].p, none["H"].p) == pytest.approx((exact * 2 * 4, exact * 5 * 4))
    assert named["H"].figure.metric == "selection_ratio_to_reference"
    assert named["H"].shown.reference == {"group": "J"} and named["H"].shown.status == "flag"
    assert named["W"].p == 1
