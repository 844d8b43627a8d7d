"""What an analyst types in Python is read as meant, or refused."""

import pandas as pd
import pytest

import auditlib as a

FRAME = pd.DataFrame(
    {
        "sex": ["F", "F", "F", "M", "M", "M"],
        "hired": [True, False, False, True, True, False],
        "good": [1, 1, 0, 1, 0, 0],
        "score": [1, 2, 3, 4, 5, 6],
        "job": [1, 1, 2, 1, 1, 2],
    }
)
TALLY = a.tally_frame(FRAME, "sex", decision="hired", truth="good", score="score", by="job")
HIRED = a.selected(TALLY)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: a.selected(FRAME), "`tally`"),
        (lambda: a.error_rates(HIRED, "sex"), "`tally`"),
        (lambda: a.like_for_like(TALLY, "sex", shortlists="25"), "`shortlists`"),
        (lambda: a.like_for_like(TALLY, "sex", treshold=0.9), 'Did you mean "threshold"'),
        (lambda: a.impact_ratios(HIRED, "sex", unprotected=["Male"]), "`unprotected`"),
        (lambda: a.impact_ratios(HIRED, ["sex", "sex"]), "with itself"),
        (lambda: a.above_median(TALLY, higher_is_better="lower"), "`higher_is_better`"),
        (lambda: a.representation(TALLY, {"sex": {"F": 47, "M": 53}}), "such as 0.47"),
        (lambda: a.judge(TALLY), "Give results"),
        (lambda: a.open_audit(FRAME), "use `tally_frame`"),
        (lambda: a.open_audit(today="2026-13-01"), "^Parameters: `today`"),
        (lambda: a.describe(TALLY, "system"), "open_audit"),
        (lambda: a.tally_frame(FRAME, "sex", decision=FRAME.hired), "names of columns"),
        (
            lambda: a.like_for_like(a.tally_frame(FRAME, "sex", truth="good", by="job"), "sex"),
            "needs",
        ),
        (lambda: TALLY.has("tiers"), 'Did you mean "tier"'),
    ],
)
def test_an_argument_of_the_wrong_kind_is_refused(call, message):
    with pytest.raises(a.InputError, match=message):
        call()


def test_words_for_true_and_false_mean_what_they_say():
    women = a.impact_ratios(a.above_median(TALLY, higher_is_better="false"), "sex").to_frame()
    assert women.loc["Female", "count"] == 3


def test_pythons_own_values_can_stand_in_a_block():
    decision = {"column": "hired", "positive": [True]}
    hired = a.selected(a.tally_frame(FRAME, "sex", decision=decision, where={"job": 1})).overall
    assert (hired.count, hired.total) == (3, 4)


def test_a_population_can_use_the_datas_own_spellings():
    found = a.representation(TALLY, {"sex": {"F": 0.4, "m": 0.6}}).to_frame()
    shares = found[found.metric == "population_share"].set_index("group").value
    assert shares.to_dict() == {"Female": 0.4, "Male": 0.6}


def test_an_unprotected_group_that_matches_nobody_is_pointed_out():
    with pytest.warns(UserWarning, match='matches no group with "sex: female"'):
        a.impact_ratios(HIRED, "sex", unprotected={"sex": ["female"]})
