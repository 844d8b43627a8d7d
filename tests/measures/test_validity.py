"""What a score means for each group, against SciPy, statsmodels and published figures."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import ROOT, Run, write_audit
from scipy import stats

from auditlib import InputError, judge, score_distributions, score_validity, tally_frame
from auditlib.measures import contrasts

Z = 1.959964
FORMULA = " ~ C(sex, Treatment('Male')) {} score"


def people(n=3000, places=0):
    """The score understates women by half a point."""
    rng = np.random.default_rng(0)
    female, merit = rng.random(n) < 0.4, rng.normal(size=n)
    columns = {
        "sex": np.where(female, "Female", "Male"),
        "score": (5 + 2 * merit - female).round(places),
    }
    columns |= {
        "good": 1 * (rng.logistic(merit) > 0),
        "rating": (3 + rng.normal(merit / 2)).round(1),
    }
    return pd.DataFrame(columns)


def validity(frame, truth="good", score="score", **more):
    return score_validity(tally_frame(frame, "sex", score=score, truth=truth, **more), "sex")


def figures(result, label="Female"):
    return {e.metric: e for e in result.estimates if e.label == label}


def error(e):
    return (e.high - e.low) / 2 / Z


@pytest.fixture(scope="module")
def compas():
    return Run(ROOT / "parameters" / "examples" / "compas" / "audit.yml")


def test_compas(compas):
    areas = [
        compas.figure("auc", race=own) for own in ("African-American", "Caucasian", "Hispanic")
    ]
    level = compas.figure("intercept_difference", sex="Female")
    found = [x for e in (*areas, level) for x in (e["value"], (e["high"] - e["low"]) / 2 / Z)]
    assert found == pytest.approx(
        [0.6918, 0.0086, 0.6931, 0.0108, 0.6379, 0.0226, -0.4236, 0.0654], abs=6e-5
    )
    assert compas.figure("slope_difference", sex="Female")["p_value"] == pytest.approx(
        0.99, abs=0.006
    )
    assert compas.figure("standardised_difference", race="African-American")[
        "value"
    ] == pytest.approx(0.5961, abs=6e-5)
    assert "Female defendants were undersold" in compas.findings("established")
    assert compas.figure("auc_difference", race="Hispanic")["chance"] == "Taken alone"


def test_auc_and_clearys_tests_are_those_of_other_libraries():
    frame = people()
    found, women = figures(validity(frame)), frame[frame["sex"] == "Female"]
    good, bad = (women["score"][women["good"] == own] for own in (1, 0))
    assert found["auc"].value == pytest.approx(
        stats.mannwhitneyu(good, bad).statistic / len(good) / len(bad)
    )
    for metric, sign, at in (("intercept_difference", "+", 1), ("slope_difference", "*", 3)):
        fit = smf.logit("good" + FORMULA.format(sign), frame).fit(disp=0)
        assert (found[metric].value, error(found[metric])) == pytest.approx(
            (fit.params.iloc[at], fit.bse.iloc[at]), rel=1e-5
        )


def test_a_truth_that_is_a_number():
    frame = people()
    result = validity(frame, "rating")
    found, women = figures(result), frame[frame["sex"] == "Female"]
    r = stats.pearsonr(women["score"], women["rating"])
    own = found["validity_correlation"]
    assert (own.value, own.low, own.high) == pytest.approx((r.statistic, *r.confidence_interval()))
    for metric, sign, at in (("intercept_difference", "+", 1), ("slope_difference", "*", 3)):
        fit = smf.ols("rating" + FORMULA.format(sign), frame).fit(cov_type="HC3")
        assert (found[metric].value, error(found[metric])) == pytest.approx(
            (fit.params.iloc[at], fit.bse.iloc[at])
        )
    assert (
        f"they averaged {found['intercept_difference'].value:.2f} higher"
        in judge(result).items[0].text
    )


def test_a_curved_score_that_is_the_same_for_all_makes_no_finding():
    rng, frame = np.random.default_rng(1), people(6000)
    frame["score"] = rng.lognormal(np.where(frame["sex"] == "Female", 2.2, 3.2), 0.7).round(1)
    frame["rating"] = (3 + 0.6 * np.log(frame["score"]) + rng.normal(0, 0.5, 6000)).round(2)
    result = validity(frame, "rating")
    assert figures(result)["intercept_difference"].high < -0.2
    assert "established" not in [found.certainty for found in judge(result).items]


def test_a_few_codes_are_not_taken_for_a_number():
    frame = people().assign(good=lambda own: own["good"].mask(own.index < 40, 8 + own.index % 2))
    with pytest.raises(InputError, match="numeric: true"):
        validity(frame)


def test_a_numeric_truth_that_runs_against_the_score_asks():
    frame = people().assign(rating=lambda own: 6 - own["rating"])
    with pytest.warns(UserWarning, match="truth_direction"):
        validity(frame, "rating")
    stated = validity(frame, {"column": "rating", "favourable": False})
    assert figures(stated)["validity_correlation"].value > 0.3
    assert "Women were undersold" in judge(stated).items[0].text


@pytest.mark.parametrize("truth", ["good", "rating"])
@pytest.mark.filterwarnings("ignore:averages")
def test_counts_give_what_the_expanded_rows_do(truth):
    rows = people()[["sex", "score", truth]]
    counts = rows.value_counts().rename("n").reset_index()
    a, b = validity(rows, truth).to_frame(), validity(counts, truth, count="n").to_frame()
    pd.testing.assert_frame_equal(a, b, rtol=1e-7)


@pytest.mark.parametrize("more", [{}, {"search": "half"}])
def test_people_who_repeat_say_no_more_than_once(more):
    once = people().rename_axis("who").reset_index().assign(half=lambda own: own.index % 2)
    a, b = figures(validity(once)), figures(validity(pd.concat([once] * 3), person="who", **more))
    for metric in ("auc", "intercept_difference", "auc_difference"):
        assert (b[metric].value, error(b[metric])) == pytest.approx(
            (a[metric].value, error(a[metric])), rel=0.02
        )


def test_binning_very_many_scores_changes_next_to_nothing(monkeypatch):
    frame = people(20_000, places=6)
    exact = figures(validity(frame))
    monkeypatch.setattr(contrasts, "MOST_SCORES", 10_000)
    for metric, binned in figures(validity(frame)).items():
        assert binned.value == pytest.approx(exact[metric].value, abs=2e-3)


def test_calibration_is_each_groups_rate_at_each_score_and_hides_the_few():
    frame = people().assign(score=lambda own: own["score"].clip(1, 10))
    frame.loc[(frame["sex"] == "Female") & (frame["score"] == 10), "score"] = 9
    frame.loc[frame.index[frame["sex"] == "Female"][:3], "score"] = 10
    rates = frame[frame["sex"] == "Female"].groupby("score")["good"].mean()
    found = [
        e for e in validity(frame).estimates if (e.metric, e.label) == ("calibration", "Female")
    ]
    assert {float(e.within["bin"]): e.value for e in found} == pytest.approx(
        rates.drop(10).to_dict()
    )


def test_a_truth_known_only_for_hires_is_a_restricted_range(tmp_path):
    frame = people().assign(hired=lambda own: 1 * (own["score"] > 4))
    frame["rating"] = frame["rating"].where(frame["hired"] == 1)
    run = Run(write_audit(tmp_path, frame, score="score", truth="rating"))
    assert "restricted_range" in run.codes
    assert (
        run.figure("validity_correlation", sex="Male")["total"]
        == (frame["sex"] == "Male") @ frame["hired"]
    )


def test_cohens_d_by_hand():
    frame = pd.DataFrame({"sex": [*"MMMMMFFFF"], "score": [2, 4, 5, 6, 8, 1, 3, 3, 5]})
    found = figures(score_distributions(tally_frame(frame, "sex", score="score"), "sex"))
    assert found["standardised_difference"].value == pytest.approx(-2 / ((20 + 8) / 7) ** 0.5)


def three_groups(third):
    """A and B have one curve, but B scores higher. `third` is the slope of C's."""
    rng, n = np.random.default_rng(2), 12_000
    group = rng.choice([*"ABC"], n, p=[0.4, 0.3, 0.3])
    score = rng.normal(1.0 * (group == "B")).round(1)
    good = 1 * (rng.logistic(np.where(group == "C", third, 1.5) * score) > 0)
    frame = pd.DataFrame({"g": group, "score": score, "good": good})
    return frame, score_validity(tally_frame(frame, "g", score="score", truth="good"), "g")


def test_a_third_groups_poor_score_makes_no_gap_between_two_others():
    frame, result = three_groups(0)
    pair = smf.logit("good ~ g + score", frame[frame.g != "C"]).fit(disp=0)
    own = figures(result, "B")["intercept_difference"]
    assert (own.value, error(own)) == pytest.approx((pair.params.iloc[1], pair.bse.iloc[1]), 1e-4)
    found = [own for own in judge(result).items if own.certainty == "established"]
    assert {own.group["g"] for own in found} == {"C"}
    [weak] = (own.text for own in judge(result).items if own.certainty == "context")
    assert "as well as chance for C" in weak and "B" not in weak
    assert not any("backwards" in own.text for own in found)


def test_a_score_that_runs_backwards_is_said_to():
    notes = {own.metric: own.notes for own in judge(three_groups(-0.7)[1]).items}
    assert "backwards" in notes["slope_difference"] and "backwards" in notes["auc_difference"]


def test_a_gap_between_lines_that_cross_is_only_an_average():
    rng, frame = np.random.default_rng(3), people(6000)
    frame["good"] = frame["good"].mask(frame["sex"] == "Female", 1 * (rng.random(6000) < 0.6))
    said = {own.metric: own.text for own in judge(validity(frame)).items}["intercept_difference"]
    assert "It is an average, and varies with the score" in said


def test_an_auc_of_scores_that_vary_less_says_so():
    rng = np.random.default_rng(3)
    score = np.r_[rng.normal(0, 0.5, 3000), rng.normal(0, 2, 3000)].round(1)
    good = (rng.logistic(score) > 0).astype(int)  # it means the same for both
    frame = pd.DataFrame({"sex": np.repeat(["F", "M"], 3000), "score": score, "good": good})
    [found] = [f for f in judge(validity(frame)).items if f.metric == "auc_difference"]
    assert "vary less, which by itself lowers an AUC" in found.text
