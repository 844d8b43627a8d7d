"""Proxies and alternatives, on worlds whose answer is planted."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import Run, front
from pytest import approx
from sklearn.metrics import roc_auc_score

from auditlib import InputError, alternatives, proxies, tally_frame
from auditlib.measures.remedies.halves import divide
from auditlib.measures.remedies.search import ScoreSearch
from auditlib.resources import EXAMPLES

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
INPUTS = ["years", "commute"]
BLACK, WHITE = {"race": "Black or African American"}, {"race": "White"}


def world(n=6_000, works=0.0, seed=0):
    """The score uses `commute`, which goes with race, and bears on the truth by `works`."""
    rng = np.random.default_rng(seed)
    race, (years, commute) = (
        rng.choice(["White", "Black"], n, p=[0.7, 0.3]),
        rng.normal(size=(2, n)),
    )
    commute += race == "Black"
    score, merit = years - 0.6 * commute + rng.normal(0, 0.2, n), years - works * commute
    columns = {"race": race, "years": years, "commute": commute, "score": score}
    columns |= {"hired": score > 0, "good": rng.logistic(1.5 * merit) > 0}
    return pd.DataFrame(columns | {"rating": merit + rng.normal(size=n)}).round(4)


def tally(frame, **more):
    usual = {"decision": "hired", "score": "score", "truth": "good", "inputs": INPUTS}
    return tally_frame(frame, more.pop("attributes", "race"), **usual | more)


def figures(result, metric):
    return {e.within["input"]: e for e in result.estimates if e.metric == metric}


def sought(own, by="race"):
    return alternatives(own, by, tolerated_loss=0.01)


def test_each_auc_agrees_with_scikit_learns():
    frame = world(20_000)
    found = proxies(tally(frame), "race")
    reveals, predicts = figures(found, "proxy_auc"), figures(found, "input_truth_auc")
    expected = roc_auc_score(frame.race == "Black", frame.commute)
    assert (reveals["commute"].value, reveals["(all together)"].value) == approx(
        [expected] * 2, abs=0.005
    )
    assert predicts["years"].value == approx(roc_auc_score(frame.good, frame.years), abs=0.005)
    assert reveals["years"].low < 0.5 < reveals["years"].high > reveals["years"].low + 0.02


def test_a_zip_code_with_thousands_of_values_is_neither_refused_nor_overfit():
    frame = world().assign(
        zip=[f"Z{i}" for i in np.random.default_rng(1).integers(5_000, size=6_000)]
    )
    assert (
        roc_auc_score(
            frame.race == "Black", (frame.race == "Black").groupby(frame.zip).transform("mean")
        )
        > 0.9
    )
    reveals = figures(proxies(tally(frame, inputs=[*INPUTS, "zip"]), "race"), "proxy_auc")
    assert reveals["zip"].value == approx(0.5, abs=0.02)
    assert reveals["(all together)"].value == approx(reveals["commute"].value, abs=0.01)


def test_someone_who_applies_often_does_not_give_their_own_group_away():
    people = world(600).assign(who=range(600), street=[f"S{i // 2}" for i in range(600)])
    own = tally(pd.concat([people] * 10), person="who", inputs=["street"])
    _, first, second = divide(own, own.rows)
    assert not {*first.sample.person} & {*second.sample.person}
    street = figures(proxies(own, "race"), "proxy_auc")["street"]
    assert street.low < 0.5 < street.high and street.high - street.low > 0.1


def test_the_parts_of_the_scores_gap_are_gelbachs():
    frame = world()
    slopes = smf.ols("score ~ race + years + commute", frame).fit().params
    means = frame.groupby("race")[[*INPUTS, "score"]].mean()
    gap = means.loc["Black"] - means.loc["White"]
    parts = figures(proxies(tally(frame), "race"), "input_score_gap")
    assert [parts[name].value for name in INPUTS] == approx(
        [slopes[n] * gap[n] for n in INPUTS], abs=1e-3
    )
    assert parts["(the whole gap)"].value == approx(gap.score)


def test_the_order_of_rows_changes_nothing():
    people = world(2_000).assign(
        who=np.arange(2_000) // 2 * (np.arange(2_000) < 600)
        + np.arange(2_000) * (np.arange(2_000) >= 600)
    )
    people["race"] = people.groupby("who").race.transform("first")
    a, b = (tally(own, person="who") for own in (people, people.sample(frac=1, random_state=1)))
    assert [e.value for e in proxies(a, "race").estimates] == approx(
        [e.value for e in proxies(b, "race").estimates]
    )
    assert sought(a)._repr_html_() == sought(b)._repr_html_()


def test_a_row_of_counts_weighs_as_its_people():
    frame = world(40_000).drop(columns="rating").round(0).assign(hired=lambda f: f.score > 0)
    counts = frame.value_counts().rename("n").reset_index()
    inputs = [{"column": name, "categorical": False} for name in INPUTS]
    a, b = (
        figures(proxies(own, "race"), "proxy_auc")["commute"]
        for own in (tally(frame, inputs=inputs), tally(counts, inputs=inputs, count="n"))
    )
    assert (b.value, b.low) == approx((a.value, a.low), abs=0.003)


@pytest.mark.parametrize(
    "truth", ["good", {"column": "rating", "numeric": True, "favourable": True}]
)
def test_an_idle_proxy_is_taken_out_and_one_that_earns_its_place_is_not(truth):
    idle, earning = (sought(tally(world(works=own), truth=truth)).facts for own in (0, 0.6))
    assert idle["alternative"] == {"found": True, "name": "the score without “commute”", "tried": 4}
    assert earning["alternative"] == {"found": False, "name": None, "tried": 4}


def test_a_risk_score_and_another_that_runs_the_other_way_are_read_rightly():
    frame = world().assign(score=lambda f: -f.score, rival=lambda f: -f.years)
    score, others = (
        {"column": "score", "higher_is_better": False},
        {"tolerated_loss": 0.01, "scores": "rival"},
    )
    own = tally(frame, score=score, inputs=(), alternatives=others)
    assert sought(own).facts["alternative"] == {"found": True, "name": "rival", "tried": 1}


def test_each_score_selects_as_many_in_each_job_and_its_figures_are_the_plain_ones():
    frame = world().assign(job=lambda f: np.where(f.index % 3, "Cook", "Clerk"))
    frame["hired"] = frame.score > np.where(frame.job == "Cook", 0.5, -0.5)
    own = tally(frame, by="job")
    search = ScoreSearch(own, *({"race": g} for g in own.groups["race"].cat.categories[::-1]), 0.01)
    candidate, trial = search.chosen().candidate, search.testing
    half = frame.iloc[trial.half.rows].assign(new=candidate.score(trial.half.rows))
    jobs = half.groupby("job")
    expected = jobs.new.rank(ascending=False) <= jobs.hired.transform("sum")
    assert trial.selects(half.new.to_numpy()) == approx(expected.to_numpy() * 1.0)
    areas = [roc_auc_score(half.good, half[name]) for name in ("score", "new")]
    assert search.held_out(candidate, [["race"]]).accuracies == approx(areas)


def test_an_alternative_that_harms_another_group_is_not_found():
    frame = world().assign(sex=lambda f: np.where(f.index % 2, "Female", "Male"))
    frame["rival"] = frame.years - 0.6 * (frame.sex == "Female")
    others = {"tolerated_loss": 0.01, "scores": "rival"}
    own = tally(frame, attributes=["race", "sex"], inputs=(), alternatives=others)
    assert sought(own).facts["alternative"]["found"]
    result = sought(own, [["race"], ["sex"]])
    assert not result.facts["alternative"]["found"] and "clearly worse off" in result._repr_html_()


@pytest.mark.parametrize(
    ("change", "inputs", "cause"),
    [
        ({"leak": lambda f: 3 * f.score}, [*INPUTS, "leak"], "“leak” may be the score in disguise"),
        ({"leak": lambda f: np.where(f.good, "a", "b")}, [*INPUTS, "leak"], "truth in disguise"),
        ({}, ["commute"], "the inputs explain only 3"),
        ({}, [*INPUTS, "race"], "“race” is a protected attribute"),
        ({"hired": lambda f: f.years > 0}, INPUTS, "none was sought"),
    ],
)
def test_what_cannot_be_assessed_has_its_cause(change, inputs, cause):
    result = sought(tally(world().assign(**change), inputs=inputs))
    assert cause in result._repr_html_() and not result.facts


def test_a_truth_known_only_for_the_selected_is_only_indicative():
    frame = world().assign(good=lambda f: f.good.where(f.hired))
    assert "only indicative" in sought(tally(frame)).notes[0].text


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({"scores": "years"}, "tolerated_loss"),
        ({"tolerated_loss": 0.01, "scores": "race"}, "a column of its own"),
    ],
)
def test_the_loss_has_no_default_and_no_score_is_an_attribute(given, why):
    with pytest.raises(InputError, match=why):
        tally(world(100), alternatives=given)


def test_the_example_answers_its_conclusion_and_its_obligation_and_prints_no_zip_code():
    run = Run(EXAMPLES / "credit_score" / "audit.yml")
    said = front(run)
    assert (
        said.index("Black applicants")
        < said.index("less impact was found")
        < said.index("Hispanic applicants")
    )
    assert run.results["alternative"] == {
        "found": True,
        "name": "the score without “zip”",
        "tried": 9,
    }
    assert {own["id"]: own["status"] for own in run.results["obligations"]}["alternatives"] == "met"
    assert run.results["status"] == "final" and "0710" not in run.text
