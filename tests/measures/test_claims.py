"""The tests behind the claims hold their level, and each sentence names what was tested."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import behind, counts, table
from pytest import approx
from scipy.stats import binom, fisher_exact

import auditlib
from auditlib.measures.widening import p_lift_lower


def tally(rows, columns="g hired people", **mapped):
    frame = pd.DataFrame(rows, columns=columns.split())
    return auditlib.tally_frame(frame, "g", decision="hired", count="people", **mapped)


def jobs(*cells):
    """Each cell is a job, a group, the number hired and the number in all."""
    rows = [(job, g, hired, k) for job, g, x, n in cells for hired, k in ((1, x), (0, n - x))]
    return tally(rows, "job g hired people", by="job")


def said(results, certainty="established"):
    return " ".join(f.text for f in auditlib.judge(results).items if f.certainty == certainty)


def test_the_test_of_a_table_is_fishers_against_the_clearest_rival():
    found = table(A=(500, 1000), B=(400, 1000), C=(26, 50))
    [claim] = [claim for claim in found.claims if claim.figure.label == "B"]
    assert claim.p == approx(6 * fisher_exact([[400, 600], [500, 500]], "less").pvalue)
    assert claim.figure.reference == {"group": "C"}
    assert behind(found) == [("B", "A")] and claim.gap.size.value == approx(0.8)
    assert behind(table(A=(450, 900), B=(200, 500), C=(300, 500)))[0] == ("B", "C")


def test_a_gap_in_errors_names_the_pair_that_shows_it():
    rows = [("A", 1, 1, 800), ("A", 0, 1, 200), ("B", 1, 1, 640), ("B", 0, 1, 360)]
    rows += [("C", 1, 1, 1), ("D", 0, 1, 1), *((g, 0, 0, 500) for g in "ABCD")]
    found = auditlib.error_rates(tally(rows, "g hired good people", truth="good"), "g")
    assert found.gaps["equal_opportunity_difference"].value == 1  # 0 of 1 against 1 of 1
    assert behind(found) == [("B", "A")] and "64.0% against 80.0%" in said(found)


def test_a_small_group_far_ahead_of_all_the_others_is_established():
    assert "more often than people whose group is “B”: 60 of 60" in said(
        table(A=(60, 60), B=(200, 2000), C=(200, 2000))
    )
    assert "in their favour" in said(table(A=(60, 60), B=(9, 2000), C=(9, 2000)))
    assert said(table(A=(30, 60), B=(1000, 2000), C=(1000, 2000))) == ""


def test_a_small_group_that_is_shut_out_of_one_job_is_established():
    counted = jobs(*[("X", "A", 0, 40), ("X", "B", 1000, 2000)], *[("Y", g, 50, 99) for g in "AB"])
    found = auditlib.like_for_like(counted, "g")
    assert re.search("Within “X”, .*“A”.*: 0 of 40", said(found))
    assert "no ratio is defined in X" in said(found, "unsettled")


@pytest.mark.parametrize("hired", [0, 1])
def test_two_people_in_a_shared_job_do_not_explain_a_gap_away(hired):
    apart = [("1", "A", 600, 1000), ("2", "B", 300, 1000)]
    counted = jobs(*apart, ("3", "A", 1, 1), ("3", "B", hired, 1))
    results = [auditlib.impact_ratios(auditlib.selected(counted), "g")]
    results.append(auditlib.like_for_like(counted, "g"))
    assert said(results).endswith("more than chance. It does not hold job equal.")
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
    [claim] = [
        c
        for c in auditlib.judge(auditlib.gap_widening(counted, "g")).upheld
        if c.figure.label == "B"
    ]
    assert (claim.gap.ahead.group, claim.gap.size.value) == ({"g": "A"}, approx(0.31))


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
