import pandas as pd
import pytest

from auditlib import impact_ratios, tally_frame
from auditlib.measures.cutoffs import sweep
from auditlib.workbench.what_if import cutoffs_by_group, nearby_cutoffs, reweighing

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # tiny data earns several


def labelled(rows):
    frame = pd.DataFrame(rows, columns=["sex", "hired", "n"])
    weights = reweighing(
        tally_frame(frame, "sex", decision="hired", count="n"), ["sex"], "decision"
    )
    return {(w.group["sex"], w.favourable): w.value for w in weights}


def scored(sign=1, **groups):
    rows = [(group, sign * score) for group, scores in groups.items() for score in scores]
    return tally_frame(
        pd.DataFrame(rows, columns=["team", "score"]),
        "team",
        score={"column": "score", "higher_is_better": sign > 0},
    )


def test_weights_are_expected_over_seen_counts_among_people_who_are_known():
    # 6 of 10 are hired, so each group of 5 expects 3 hired and 2 not.
    rows = [("Male", 1, 4), ("Male", 0, 1), ("Female", 1, 2), ("Female", 0, 3)]
    assert labelled([*rows, ("", 1, 50), ("Male", "", 9)]) == pytest.approx(
        {
            ("Male", True): 3 / 4,
            ("Male", False): 2,
            ("Female", True): 3 / 2,
            ("Female", False): 2 / 3,
        }
    )


def test_a_label_that_a_group_lacks_has_no_weight():
    assert labelled([("Male", 1, 2), ("Male", 0, 2), ("Female", 0, 4)])["Female", True] is None


@pytest.mark.parametrize("sign", [1, -1])
def test_each_groups_cutoff_selects_the_overall_share_and_keeps_ties(sign):
    # A cutoff of 6 selects 4 of 8. Half of a reach 8. Half of b reach 3, with one more tied there.
    tally = scored(sign, a=[6, 7, 8, 9], b=[1, 3, 3, 5])
    cutoffs, outcome = cutoffs_by_group(tally, ["team"], 6 * sign)
    assert cutoffs == [8 * sign, 3 * sign]
    assert [rate.count for rate in impact_ratios(outcome, "team").rates] == [2, 3]


def test_a_cutoff_that_selects_nobody_gives_no_group_a_cutoff():
    cutoffs, outcome = cutoffs_by_group(scored(a=[1, 2], b=[3, 4]), ["team"], 9)
    assert (cutoffs, outcome.favoured.sum()) == ([None, None], 0)


def test_nearby_cutoffs_are_better_and_within_ten_points_nearest_first():
    # Cutoff c selects 21 - c of a and 19 - c of b: a step down adds 2 of 40, and raises the ratio.
    tally = scored(a=range(1, 21), b=range(-1, 19))
    points = sweep(tally, range(5, 15), [("team",)], tally.rules)
    [present] = [point for point in points if point.cutoff == 10]
    assert [point.cutoff for point in nearby_cutoffs(present, points)] == [9, 8]
