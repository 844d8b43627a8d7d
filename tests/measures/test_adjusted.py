"""Adjusted gaps and amounts, against statsmodels, published figures and hand calculations."""

import runpy
from math import log

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import (
    PUBLISHED,
    ROOT,
    Run,
    behind,
    failed,
    front,
    gate,
    needs_published_data,
    write_audit,
)
from scipy.special import expit
from statsmodels.genmod.families import Binomial

from auditlib import adjusted_gaps, amount_gaps, judge, tally_frame
from auditlib.results.saved import SavedResults

pytestmark = pytest.mark.filterwarnings("ignore:duplicate_ids")
MORTGAGE = ROOT / "parameters" / "examples" / "mortgage"
Z = 1.959964
CONTROLS = {"controls": ["years", "job"]}
FORMULA = " ~ C(sex, Treatment('Male')) + years + job"


def staff(n=1500, seed=1, penalty=0.5):
    rng = np.random.default_rng(seed)
    female = rng.random(n) < 0.4
    years, job = rng.poisson(9 - 2 * female), rng.choice(["a", "b", "c"], n)
    merit = 0.25 * (years - 8) + 0.5 * (job == "b") - penalty * female
    pay = (50 + 4 * merit + rng.normal(0, 3 + female)).round()
    sex = np.where(female, "Female", "Male")
    hired = (rng.logistic(merit) > 0).astype(int)
    return pd.DataFrame({"sex": sex, "years": years, "job": job, "hired": hired, "pay": pay})


def figures(result, label="Female"):
    return {(e.metric, *e.within.values())[:2] if "control" in e.within else e.metric: e
            for e in result.estimates if e.label == label}  # fmt: skip


def error(e, scale=float):
    return (scale(e.high) - scale(e.low)) / 2 / Z


def decisions(frame, **more):
    return adjusted_gaps(tally_frame(frame, "sex", decision="hired", **CONTROLS | more), "sex")


def amounts(frame, **more):
    return amount_gaps(tally_frame(frame, "sex", amount="pay", **CONTROLS | more), "sex")


def test_a_decisions_gap_is_that_of_statsmodels():
    frame = staff()
    found, fit = figures(decisions(frame)), smf.logit("hired" + FORMULA, frame).fit(disp=0)
    odds, margins = found["adjusted_odds_ratio"], fit.get_margeff(dummy=True)
    assert (log(odds.value), error(odds, log)) == pytest.approx(
        (fit.params.iloc[1], fit.bse.iloc[1]), rel=1e-5
    )
    gap = found["adjusted_difference"]
    assert (gap.value, error(gap)) == pytest.approx(
        (margins.margeff[0], margins.margeff_se[0]), rel=1e-5
    )
    raw = smf.logit("hired ~ C(sex, Treatment('Male'))", frame).fit(disp=0)
    odds = found["unadjusted_odds_ratio"]
    assert (log(odds.value), error(odds, log)) == pytest.approx(
        (raw.params.iloc[1], raw.bse.iloc[1]), rel=1e-5
    )


def test_an_amounts_gap_is_that_of_statsmodels_and_its_parts_add_up_in_any_order():
    frame = staff()
    found, fit = figures(amounts(frame)), smf.ols("pay" + FORMULA, frame).fit(cov_type="HC3")
    gap = found["adjusted_amount_difference"]
    assert (gap.value, error(gap)) == pytest.approx((fit.params.iloc[1], fit.bse.iloc[1]))
    years = frame.groupby("sex")["years"].mean()
    part = (years["Female"] - years["Male"]) * fit.params["years"]
    turned = figures(amounts(frame, controls=["job", "years"]))
    assert [own["gap_explained", "years"].value for own in (found, turned)] == pytest.approx(
        [part] * 2
    )
    both = part + found["gap_explained", "job"].value
    assert found["amount_difference"].value - gap.value == pytest.approx(both)


@pytest.mark.parametrize("measure", [decisions, amounts])
@pytest.mark.filterwarnings("ignore:averages")
def test_counts_give_what_the_expanded_rows_do(measure):
    rows = staff()
    counts = rows.value_counts().rename("n").reset_index()
    a, b = (own.to_frame() for own in (measure(rows), measure(counts, count="n")))
    assert len(counts) < len(rows)
    pd.testing.assert_frame_equal(a, b, rtol=1e-7)


def test_errors_are_clustered_by_person():
    frame = staff(800).rename_axis("who").reset_index()
    frame = frame.loc[frame.index.repeat(1 + frame.index % 4)].reset_index(drop=True)
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": frame["who"]}}
    fit = smf.logit("hired" + FORMULA, frame).fit(disp=0, **clustered)
    odds = figures(decisions(frame, person="who"))["adjusted_odds_ratio"]
    assert error(odds, log) == pytest.approx(fit.bse.iloc[1], rel=0.005)
    gap = figures(amounts(frame, person="who"))["adjusted_amount_difference"]
    fit = smf.ols("pay" + FORMULA, frame).fit(**clustered)
    assert error(gap) == pytest.approx(fit.bse.iloc[1], rel=0.005)


def test_a_category_with_one_result_gives_the_fit_without_it():
    frame = staff()
    frame.loc[frame["job"] == "c", "hired"] = 0
    result = decisions(frame)
    fit = smf.logit("hired" + FORMULA, frame[frame["job"] != "c"]).fit(disp=0)
    assert log(figures(result)["adjusted_odds_ratio"].value) == pytest.approx(
        fit.params.iloc[1], rel=1e-6
    )
    assert f"{(frame['job'] == 'c').sum()} are in a category" in result._repr_html_()


def test_controls_that_overlap_share_a_part():
    frame = staff().assign(months=lambda own: own["years"] * 12)
    found = figures(amounts(frame, controls=["years", "job", "months"]))
    alone = figures(amounts(frame))["gap_explained", "years"].value
    assert found["gap_explained", "months and years"].value == pytest.approx(alone)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda f: f.assign(job=f["sex"].map({"Male": "a", "Female": "b"})), "told from job"),
        (lambda f: f.assign(hired=f["hired"] * (f["sex"] == "Male")), "under 5 in the group"),
        (lambda f: f.assign(hired=1 * (f["years"] + 6 * (f["job"] == "a") > 10)), "separation"),
        (lambda f: f.assign(hired=1 * (f.index % 100 == 0)), "only 15 had the rarer result"),
        (lambda f: f.assign(job=f["hired"].map({1: "none", 0: "credit"})), "in disguise"),
        (lambda f: f.assign(years=f["years"].where(f["hired"] == 1)), "in disguise"),
        (lambda f: f.assign(hired=1 * (f["years"] > 8)), "in disguise"),
    ],
)
def test_what_cannot_be_fitted_is_not_assessed_with_its_cause(change, cause):
    result = decisions(change(staff()))
    odds = figures(result)["adjusted_odds_ratio"]
    assert odds.value is None and cause in odds.reason and not result.claims
    assert cause in result._repr_html_()


def test_a_gap_that_only_a_straight_line_leaves_is_not_established():
    rng, n = np.random.default_rng(0), 20_000
    female = rng.random(n) < 0.4
    years = rng.normal(10, np.where(female, 1, 3)).round(1)
    pay = (50 + 3 * np.abs(years - 10) + rng.normal(0, 4, n)).round(2)
    frame = pd.DataFrame({"sex": np.where(female, "Female", "Male"), "years": years, "pay": pay})
    result = amounts(frame, controls=["years"])
    assert figures(result)["adjusted_amount_difference"].high < -4
    assert [f.metric for f in judge(result).items if f.certainty == "established"] == [
        "amount_difference"
    ]


def test_a_gap_that_would_rest_on_one_person_is_not_assessed():
    frame = staff().assign(job=lambda own: own["sex"].map({"Female": "nurse", "Male": "engineer"}))
    frame.loc[frame.index[frame["sex"] == "Female"][0], "job"] = "engineer"
    gap = figures(amounts(frame))["adjusted_amount_difference"]
    assert gap.value is None and "under 5 people" in gap.reason


def test_flat_rates_that_differ_are_established_and_equal_ones_are_not():
    frame = staff().assign(pay=lambda own: np.where(own["sex"] == "Female", 40.1, 50.3))
    assert [f.certainty for f in judge(amounts(frame, controls=[])).items] == ["established"]
    assert not judge(amounts(frame.assign(pay=40.1), controls=[])).upheld


def test_missing_controls_that_reverse_a_gap_make_no_claim():
    frame = staff()
    lacking = (frame["sex"] == "Female") & (frame["hired"] == 0) & (frame.index % 5 < 4)
    result = decisions(frame.assign(years=frame["years"].mask(lacking)))
    assert figures(result)["adjusted_difference"].low > 0 and not result.claims
    assert [own.code for own in result.warnings] == ["controls_missing_unevenly"]


def test_what_is_nearly_the_outcome_and_an_outlier_are_warned_of():
    frame = staff().assign(race=lambda own: np.where(own.index % 2, "White", "Asian"))
    near = frame.assign(job=np.where(frame["hired"] ^ (frame.index % 33 == 0), "open", "closed"))
    assert [own.code for own in decisions(near).warnings] == ["control_near_outcome"]
    frame.loc[0, ["sex", "pay"]] = "", 5000
    result = amount_gaps(tally_frame(frame, ["sex", "race"], amount="pay"), [["sex"], ["race"]])
    assert [own.code for own in result.warnings] == ["amount_outlier"]


def test_the_finding_names_the_group_that_is_behind_even_if_it_is_the_reference():
    result = amounts(staff(), method={"reference": {"sex": "Female"}})
    assert set(behind(result)) == {("Female", "Male")}
    cost = {"column": "pay", "higher_is_better": False}
    result = amount_gaps(tally_frame(staff(), "sex", amount=cost), "sex")
    assert behind(result) == [("Male", "Female")]


def test_with_nobody_of_a_known_group_nothing_is_assessed():
    with pytest.warns(UserWarning, match="high_unknown_rate"):
        assert "nobody here has a known group" in amounts(staff().assign(sex=""))._repr_html_()


def test_with_a_decision_an_amount_is_among_the_favoured():
    frame = staff()
    found = figures(amount_gaps(tally_frame(frame, "sex", decision="hired", amount="pay"), "sex"))
    own = frame[(frame["hired"] == 1) & (frame["sex"] == "Female")]["pay"]
    mean, median = found["amount_mean"], found["amount_median"]
    assert (mean.total, mean.value, median.value) == pytest.approx(
        (len(own), own.mean(), own.median())
    )


def test_a_cutoff_or_else_the_median_is_the_outcome():
    frame = staff()
    for score, passed in (
        ({"column": "pay", "cutoff": 52}, frame["pay"] >= 52),
        ("pay", frame["pay"] > frame["pay"].median()),
    ):
        found = figures(adjusted_gaps(tally_frame(frame, "sex", score=score, **CONTROLS), "sex"))
        fit = smf.logit("hired" + FORMULA, frame.assign(hired=1 * passed)).fit(disp=0)
        assert log(found["adjusted_odds_ratio"].value) == pytest.approx(fit.params.iloc[1])


def test_an_adjusted_gap_removes_no_flag(tmp_path):
    rng, frame = np.random.default_rng(2), staff(4000, penalty=0)
    frame["hired"] = 1 * (rng.random(4000) < expit(0.6 * (frame["years"] - 9)))
    run = Run(write_audit(tmp_path, frame, **CONTROLS))
    assert run.figure("selection_impact_ratio", sex="Female")["status"] == "flag"
    assert {f["metric"] for f in run.results["findings"] if f["certainty"] == "established"} == {
        "selection_impact_ratio"
    }
    assert "Like for like, it is not shown" in front(run)


@pytest.mark.parametrize("beside", [[], [{"name": "Screen", "decision": "hired"}]])
def test_an_amount_alone_can_be_split_by_job_date_and_employer(tmp_path, beside):
    rows = [
        f"{sex},{job},2026-0{month}-01,{firm},{50 + month - 5 * (sex == 'F')},{month % 2}"
        for sex in "FM"
        for job in "AB"
        for firm in "XY"
        for month in range(1, 9)
    ]
    outcome = (
        {"tools": [*beside, {"name": "Offer", "amount": "pay"}]} if beside else {"amount": "pay"}
    )
    text, data = (
        "\n".join(["sex,job,day,firm,pay,hired", *rows]),
        {"date": "day", "employer": "firm"},
    )
    run = Run(write_audit(tmp_path, text, data=data, decision=None, by="job", **outcome))
    gaps = [e["value"] for e in run.results["estimates"] if e["metric"] == "amount_difference"]
    assert [*map(abs, gaps)] == pytest.approx([5] * 5)
    alike = (e for e in run.results["estimates"] if e["metric"] == "adjusted_amount_difference")
    found = {e["within"].get("employer") or e["within"]["stratum"]: abs(e["value"]) for e in alike}
    assert found == pytest.approx(dict.fromkeys("ABXY", 5))


def test_an_amount_is_an_outcome_of_its_own_and_reaches_compare_and_the_gate(tmp_path):
    def saved(name, penalty, **more):
        settings = {"decision": None, "amount": {"column": "pay", "unit": "dollars"}} | CONTROLS
        return Run(write_audit(tmp_path / name, staff(penalty=penalty), **settings | more))

    fair, biased, other = saved("a", 0), saved("b", 1), saved("c", 1, controls=["years"])
    assert biased.concluded == [("Female",)] and "Women were paid" in front(biased)
    assert biased.results["coverage"][0] == {"attribute": "sex", "tested": True}
    a, b, c = (SavedResults.model_validate(run.results) for run in (fair, biased, other))
    assert {outcome for outcome, *_ in failed(a, b)} == {"amount", "adjusted_amount"}
    assert not failed(b, a) and gate(b, c).answer == "cannot be compared"


def test_the_mortgage_example_finds_what_was_planted():
    run = Run(MORTGAGE / "audit.yml")
    upheld = [f for f in run.results["findings"] if f["certainty"] == "established"]
    named = {
        (f["metric"], *f["group"].values())
        for f in upheld
        if "curved" in f["metric"] or "sub" in f["metric"]
    }
    assert named == {
        ("curved_odds_ratio", "Black or African American"),
        ("curved_odds_ratio", "Female"),
        ("curved_amount_difference", "Hispanic or Latino"),
        ("subgroup_gap", "Female", "Broker"),
    }
    price = run.figure("adjusted_amount_difference", race_ethnicity="Hispanic or Latino")
    assert price["low"] < 0.155 < price["high"] and not run.results["questions"]
    made = runpy.run_path(str(MORTGAGE / "generate.py"))["applications"](6_000)
    assert made.to_csv(index=False) == (MORTGAGE / "applications.csv").read_text()


@needs_published_data
def test_propublicas_regression():
    frame = pd.read_csv(PUBLISHED / "compas.csv").query("in_regression_sample == 1")
    controls = ["sex", "age_cat", "priors_count", "c_charge_degree", "two_year_recid"]
    tally = tally_frame(
        frame,
        "race",
        decision={"column": "predicted_higher_risk", "favourable": False},
        controls=controls,
        method={"reference": {"race": "Caucasian"}},
    )
    found = figures(adjusted_gaps(tally, "race"), "African-American")
    odds = found["adjusted_odds_ratio"]
    assert -log(odds.value) == pytest.approx(0.47721, abs=1e-5)
    names = "adjusted_difference", "unadjusted_difference", "linear_adjusted_difference"
    values = [found[name].value for name in (*names, *(("gap_explained", c) for c in controls))]
    assert [odds.low, odds.high, *values] == pytest.approx(
        [0.5417, 0.7109, -0.0832, -0.2451, -0.0968, 0.0018, -0.0519, -0.0734, -0.0060, -0.0187],
        abs=6e-5,
    )


@needs_published_data
def test_wages_in_1985():
    frame = pd.read_csv(PUBLISHED / "cps1985_wages.csv")
    controls = ["education", "experience", "occupation", "union"]
    tally = tally_frame(frame, {"sex": "gender"}, amount="wage", controls=controls)
    found = figures(amount_gaps(tally, "sex"))
    gaps = found["amount_difference"], found["adjusted_amount_difference"]
    assert [x for e in gaps for x in (e.value, error(e))] == pytest.approx(
        [-2.1161, 0.4340, -1.8165, 0.4517], abs=6e-5
    )
    shares = found["amount_percent_difference"], found["adjusted_amount_percent_difference"]
    assert [e.value for e in shares] == pytest.approx([-0.2065, -0.1842], abs=6e-5)
    assert np.log1p(shares[1].high) == pytest.approx(-0.2036 + 1.96 * 0.0440, abs=2e-4)


@pytest.mark.parametrize("lowest", [1, 0])
def test_a_gap_is_in_percent_too_if_every_amount_is_positive(lowest):
    frame = staff(penalty=1.5).assign(pay=lambda own: own.pay - own.pay.min() + lowest)
    found = figures(amounts(frame, controls=["years"], by="job"))
    if not lowest:
        assert not [name for name in found if "percent" in name]
        return
    fit = smf.ols("np.log(pay) ~ C(sex, Treatment('Male')) + years + job", frame).fit()
    share = found["adjusted_amount_percent_difference_within_strata"]
    assert share.value == pytest.approx(np.expm1(fit.params.iloc[1]))


@needs_published_data
def test_a_lenders_public_register_runs_with_controls(tmp_path):
    settings = {
        "framework": "ecoa_reg_b",
        "attributes": {
            "race_ethnicity": {"column": "derived_race", "hispanic": "derived_ethnicity"}
        },
        "decision": {
            "column": "action_taken",
            "positive": [1, 2],
            "negative": 3,
            "unknown": [4, 5, 8],
        },
        "amount": {"column": "rate_spread", "unit": "points", "higher_is_better": False},
        "controls": ["debt_to_income_ratio", "loan_to_value_ratio", "income", "lien_status"],
    }
    run = Run(
        write_audit(tmp_path, (PUBLISHED / "hmda_2024_one_lender.csv").read_bytes(), **settings)
    )
    frame = pd.read_csv(PUBLISHED / "hmda_2024_one_lender.csv").query("action_taken <= 3")
    race = frame["derived_race"].mask(
        frame["derived_ethnicity"] == "Hispanic or Latino", "Hispanic"
    )
    frame = frame.assign(race=race, y=1 * (frame["action_taken"] < 3)).query(
        "race != 'Race Not Available'"
    )
    formula = "y ~ C(race, Treatment('White')) + " + " + ".join(settings["controls"])
    fit = smf.glm(formula, frame, family=Binomial()).fit()
    odds = run.figure("adjusted_odds_ratio", race_ethnicity="Hispanic or Latino")
    assert log(odds["value"]) == pytest.approx(
        fit.params.filter(like="T.Hispanic").item(), rel=1e-4
    )


def test_the_gap_in_an_amount_within_jobs_is_least_squares_with_the_job_held_equal():
    frame = staff()
    frame["job"] = frame.job.where(frame.years < 10, "senior")
    frame["job"] = frame.job.where(frame.index % 5 > 0)
    tally = tally_frame(frame, "sex", amount="pay", by="job")
    fit = smf.ols("pay ~ C(sex, Treatment('Male')) + job", frame.dropna()).fit(cov_type="HC3")
    own = figures(amount_gaps(tally, "sex"))["amount_difference_within_strata"]
    assert (own.value, error(own)) == pytest.approx((fit.params.iloc[1], fit.bse.iloc[1]))


def test_an_amount_beside_a_count_may_be_an_average_and_asks():
    frame = pd.DataFrame({"sex": [*"FMFM"], "pay": [50.2, 50.3, 70.1, 70.4], "n": [30, 40, 1, 1]})
    with pytest.warns(UserWarning, match="averages.amount.* 70 people"):
        tally_frame(frame, "sex", amount="pay", count="n")


def test_a_gap_in_many_small_jobs_that_the_whole_hides_is_established():
    rng, job = np.random.default_rng(0), np.repeat(np.arange(80), 8)
    female = rng.random(640) < 0.4 + job / 400
    frame = pd.DataFrame({"sex": np.where(female, "F", "M"), "job": [f"J{j}" for j in job]})
    frame["pay"] = rng.normal(40 + job - 4 * female, 2).round(1)
    [found] = judge(amount_gaps(tally_frame(frame, "sex", amount="pay", by="job"), "sex")).items
    assert (found.certainty, found.metric) == ("established", "amount_difference_within_strata")
    assert found.text.startswith("Women were paid 4.4 ")


@pytest.mark.parametrize("measure", [adjusted_gaps, amount_gaps])
def test_a_third_group_makes_no_adjusted_gap_between_two_that_are_treated_alike(measure):
    """B has fewer years than A. Years count for both, and for nothing in C."""
    rng, n = np.random.default_rng(4), 12_000
    group = rng.choice([*"ABC"], n, p=[0.4, 0.3, 0.3])
    years = rng.normal(10 - 2 * (group == "B"), 2).round(1)
    merit = (years - 10) * 0.7 * (group != "C")
    frame = pd.DataFrame({"g": group, "years": years, "pay": rng.normal(50 + merit).round(1)})
    frame["hired"] = 1 * (rng.logistic(merit) > 0)
    outcome = {"decision": "hired"} if measure is adjusted_gaps else {"amount": "pay"}
    result = measure(tally_frame(frame, "g", controls="years", **outcome), "g")
    pair, own = frame[frame.g != "C"], figures(result, "B")
    terms = f"g + years + {hinges(pair['years'])}"
    if measure is adjusted_gaps:
        fit = smf.logit(f"hired ~ {terms}", pair).fit(disp=0)
        value = log(own["curved_odds_ratio"].value)
    else:
        fit, value = smf.ols(f"pay ~ {terms}", pair).fit(), own["curved_amount_difference"].value
    assert value == pytest.approx(fit.params.iloc[1], abs=1e-3)
    upheld = [f for f in judge(result).items if f.certainty == "established"]
    assert not [f for f in upheld if f.metric != "amount_difference" and f.group == {"g": "B"}]


@pytest.mark.parametrize("more", [0, 0.6])
def test_a_gap_that_changes_along_a_control_is_only_an_average(more):
    frame = staff(4000, penalty=0)
    frame["pay"] += more * (frame.sex == "Female") * (frame.years - 7)
    crossed = smf.ols("pay ~ sex * years + job", frame).fit(cov_type="HC3")
    assert (abs(crossed.tvalues["sex[T.Male]:years"]) > 4) == bool(more)
    said = " ".join(f.text for f in judge(amounts(frame, **CONTROLS)).items)
    assert ("an average" in said) == bool(more)


def hinges(years):
    knots = np.quantile(years, np.arange(1, 20) / 20, method="inverted_cdf")
    return " + ".join(f"np.maximum(years - {q}, 0)" for q in knots)


def test_a_curve_that_turns_a_gap_round_is_told_and_is_no_difference_in_slope():
    rng, female = np.random.default_rng(4), np.arange(8000) % 2
    years = rng.normal(10 - 3 * female, 1 + female)
    pay = 50 - (years - 10) ** 2 / 4 - 0.3 * female + rng.normal(0, 1, 8000)
    frame = pd.DataFrame({"sex": np.where(female, "Female", "Male"), "years": years, "pay": pay})
    result = amounts(frame, controls=["years"])
    knots = hinges(years)
    bent = smf.ols(f"pay ~ C(sex, Treatment('Male')) + years + {knots}", frame).fit()
    found = figures(result)
    assert found["curved_amount_difference"].value == pytest.approx(bent.params.iloc[1], abs=1e-3)
    assert found["adjusted_amount_difference"].value > 0 > found["curved_amount_difference"].high
    [upheld] = [f for f in judge(result).items if f.metric and f.metric != "amount_difference"]
    assert (upheld.certainty, upheld.metric) == ("established", "curved_amount_difference")
    assert behind(result, upheld.metric) == [("Female", "Male")]
    assert not any("the slope on" in own.text for own in judge(result).items)


def bowed(seed, gap, bow):
    """Women have fewer years, and a year counts for less as they add up."""
    rng, female = np.random.default_rng(seed), np.arange(12_000) % 2
    years = rng.normal(10 - 3 * female, 1 + female)
    merit = bow * (years - 10) ** 2 + gap * female
    columns = {"pay": 50 + merit + rng.normal(0, 1, 12_000), "hired": rng.logistic(merit) > 0}
    return pd.DataFrame({"sex": np.where(female, "Female", "Male"), "years": years, **columns})


def test_a_gap_in_decisions_that_a_curve_hides_is_established():
    frame = bowed(0, -0.6, 0.2)
    result = decisions(frame, controls=["years"])
    formula = f"I(hired * 1) ~ C(sex, Treatment('Male')) + years + {hinges(frame['years'])}"
    odds = np.exp(smf.logit(formula, frame).fit(disp=0).params.iloc[1])
    assert figures(result)["curved_odds_ratio"].value == pytest.approx(odds, abs=2e-3)
    [upheld] = [f for f in judge(result).items if f.certainty == "established"]
    assert upheld.metric == "curved_odds_ratio"


def test_a_gap_that_grows_only_by_straight_lines_passes_the_gate(tmp_path):
    def saved(gap, bow):
        settings = {"decision": None, "amount": "pay", "controls": ["years"]}
        path = write_audit(tmp_path / f"{gap} {bow}", bowed(2, gap, bow), **settings)
        return SavedResults.model_validate(Run(path).results)

    straight, bent, wider = saved(-1, 0), saved(-1, 0.1), saved(-2, 0.1)
    grown = [{outcome for outcome, *_ in failed(straight, later)} for later in (bent, wider)]
    assert grown == [{"amount"}, {"adjusted_amount"}]


def test_a_pay_review_opens_with_the_adjusted_gap_of_the_whole_data(tmp_path):
    frame = bowed(3, -1, 0).assign(job=np.where(np.arange(12_000) < 6000, "a", "b"))
    settings = {"decision": None, "amount": "pay", "controls": ["years", "job"], "by": "job"}
    [found] = Run(write_audit(tmp_path, frame, **settings)).results["conclusions"]
    assert (found["metric"], found["within"]) == ("curved_amount_difference", {})


def test_a_gap_that_a_curve_overstates_is_given_at_its_size_in_each_job_too():
    frame = bowed(1, -1, 0.2).assign(job=np.arange(12_000) // 6000)
    result = amounts(frame, controls=["years"], by="job")
    claimed = [
        c.figure
        for c in result.claims
        if "adjusted" in c.figure.metric or "curved" in c.figure.metric
    ]
    assert [e.metric[:24] for e in claimed] == ["curved_amount_difference"] * 3
    assert [e.value for e in claimed] == pytest.approx([-1] * 3, abs=0.1)


def test_an_adjusted_gap_to_another_group_is_not_told_as_the_same_gap(tmp_path):
    rng, frame = np.random.default_rng(2), staff(4000, penalty=0)
    frame["team"] = rng.choice([*"ABC"], 4000)
    frame["hired"] = 1 * (rng.random(4000) < frame.team.map({"A": 0.4, "B": 0.4, "C": 0.6}))
    groups = {"attributes": {"team": {"column": "team", "keep": [*"ABC"]}}}
    run = Run(
        write_audit(tmp_path, frame, **CONTROLS | groups, method={"reference": {"team": "B"}})
    )
    said = {c["group"]["team"]: c["text"] for c in run.results["conclusions"]}
    assert said["A"].endswith("Like for like, a gap behind B is not shown.")
