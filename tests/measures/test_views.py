"""Every dimension has the same views, and the like-for-like one makes the claim where it can."""

import nbformat
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import Run, higher, records, write_audit
from pytest import approx
from statsmodels.stats.contingency_tables import StratifiedTable

import auditlib
from auditlib.results.views import DIMENSIONS, EMPLOYER, JOB, Dimension, View
from auditlib.stored.names import metric_of, named

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MALE = {"method": {"reference": {"sex": "Male"}}}
EITHER = pytest.mark.parametrize("parts", [{"by": "place"}, {"employer": "place"}])
BOTH = {"by": "job", "employer": "place"}


def judged(frame, **mapped):
    """Every section on rates or amounts, as the master has them."""
    mapped |= {"count": "n"} if "n" in frame else {}
    mapped |= {"amount": higher("pay")} if "pay" in frame else {"decision": "hired"}
    tally = auditlib.tally_frame(frame, "sex", **mapped)
    if "pay" in frame:
        return auditlib.judge(auditlib.amount_gaps(tally, "sex"))
    results = [auditlib.impact_ratios(auditlib.selected(tally), "sex")]
    results += [auditlib.like_for_like(tally, "sex")] if "by" in mapped else []
    results += [auditlib.without_each_employer(tally, "sex")] if "employer" in mapped else []
    return auditlib.judge(results)


def upheld(found):
    """Each established finding, by its group and any part, with its figure."""
    figures = {(e.metric, e.label, *e.within.items()): e for e in found.figures}
    return {
        (*f.group.values(), *(name for key, name in f.within.items() if key != "also")): (
            f,
            figures[f.metric, *f.group.values(), *f.within.items()],
        )
        for f in found.items
        if f.certainty == "established" and not f.metric.startswith(("adjusted", "curved"))
    }


def value(found, metric, **within):
    [figure] = (
        e for e in found.figures if (e.metric, e.within, e.label) == (metric, within, "Female")
    )
    return figure.value


def hires(*cells):
    return records({cell[:3]: cell[3:] for cell in cells}, "place", "job", "sex")


def even(place, women=200):
    return [(place, job, s, x, 400) for job in "XY" for s, x in (("F", women), ("M", 200))]


# Each hires both sexes alike, 80% or 20%. Pooled: 32% of women and 68% of men.
MIXED = [("X", "F", 80, 100), ("X", "M", 320, 400), ("Y", "F", 80, 400), ("Y", "M", 20, 100)]
# Women have half the men's rate in both, but mostly apply to the easy one: 42% against 44%.
HIDDEN = [("X", "F", 280, 700), ("X", "M", 240, 300), ("Y", "F", 30, 300), ("Y", "M", 140, 700)]


def by_place(cells):
    return hires(*((place, "J", *rest) for place, *rest in cells))


@EITHER
def test_a_gap_that_comes_only_from_who_applies_where_is_flagged_but_not_established(parts):
    found = judged(by_place(MIXED), **parts)
    assert not upheld(found)
    flag, line = (f for f in found.items if f.metric)
    assert (flag.certainty, flag.metric) == ("possible", "selection_impact_ratio")
    assert line.certainty == "context" and value(found, line.metric) == approx(1)
    codes = [c.code for result in found.results for c in result.cautions(found.verdicts)]
    assert codes == ["pooling_misleads"]


@EITHER
def test_a_gap_that_who_applies_where_hides_is_established(parts):
    finding, ratio = upheld(judged(by_place(HIDDEN), **parts))["Female",]
    assert (ratio.value, ratio.family, finding.notes) == (
        approx(0.5),
        "tables",
        {"pooled": ["0.82"]},
    )


def test_the_table_alone_makes_the_same_claim_as_it_does_beside_the_jobs():
    tally = auditlib.tally_frame(by_place(HIDDEN), "sex", decision="hired", count="n", by="place")
    [alone] = auditlib.judge(auditlib.impact_ratios(auditlib.selected(tally), "sex")).about_figures
    assert alone.figure.metric == "selection_mantel_haenszel_ratio"


@EITHER
def test_where_the_groups_seldom_meet_the_pooled_test_stands_and_both_are_tested(parts):
    # Within X and Y the information is 2 x 900 x 100 / 1,000 = 180, against 500 pooled.
    cells = [("X", "F", 90, 900), ("X", "M", 40, 100), ("Y", "F", 20, 100), ("Y", "M", 540, 900)]
    found = judged(by_place(cells), **parts)
    whole = {f.metric: f for f in found.items if f.certainty == "established" and not f.within}
    pooled = whole.pop("selection_impact_ratio")
    assert pooled.notes == {"not_held": ["place" if "by" in parts else "employer"]}
    assert [e.family for e in found.figures if e.metric in whole and e.family] == ["combined"]


def test_an_employer_is_tested_with_the_job_held_equal():
    rest = [cell for i in range(6) for cell in even(f"P{i}")]
    odd = [("Hidden", *cell) for cell in HIDDEN] + [("Mixed", *cell) for cell in MIXED]
    found = upheld(judged(hires(*rest, *odd, *even("Biased", 120)), **BOTH))
    alone = {key[1]: e.value for key, (_, e) in found.items() if "employer" in e.within}
    assert alone == approx({"Hidden": 0.5, "Biased": 0.6})


def test_a_job_is_tested_with_the_employer_held_equal():
    other = {"F": "M", "M": "F"}
    cells = [(at, "J", sex, x, n) for at, sex, x, n in MIXED]
    cells += [(at, "K", other[sex], x, n) for at, sex, x, n in MIXED]
    found = judged(hires(*cells), **BOTH)
    assert not upheld(found)
    assert value(found, "selection_ratio_within_employers", stratum="J") == approx(1)


@pytest.mark.parametrize("by", [None, "job", ["place", "job"], "place"])
def test_one_employers_gap_is_found_once_whatever_the_jobs_are(by):
    cells = [cell for i in range(25) for cell in even(f"P{i}", 100 if i == 7 else 204)]
    found = judged(hires(*cells), employer="place", **({"by": by} if by else {}))
    assert upheld(found)["Female", "P7"][1].value == approx(0.5)
    assert len([f for f in found.items if [*(f.within or {}).values()] == ["P7"]]) == 1


@EITHER
def test_a_gap_that_rests_on_one_part_names_it(parts):
    cells = [cell for i in range(3) for cell in even(f"P{i}")] + even("Biased", 20)
    finding, _ = upheld(judged(hires(*cells), **parts))["Female",]
    part, rest = finding.notes["without"]
    assert (part.split()[0], rest, "uneven" in finding.notes) == ("Biased", "1.00", True)


@pytest.mark.parametrize("blank", ["", "N/A", "NULL", "Not specified"])
@EITHER
def test_records_that_name_no_place_are_not_taken_to_share_one(parts, blank):
    found = judged(hires(*even("P"), *even("Q"), *even(blank, 40)), **parts)
    [(finding, ratio)] = upheld(found).values()
    assert ratio.value == approx(0.2) and "unnamed" in finding.notes and finding.within
    [flag] = (f for f in found.items if f.certainty == "possible" and f.metric)
    assert flag.notes["partly"][0] == "1,600"


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("size", [None, "10%", "33.3%", 25])
def test_scores_held_equal_are_set_against_each_parts_own_cut(sign, size):
    rng, n = np.random.default_rng(0), 900
    frame = pd.DataFrame({"sex": rng.choice([*"FM"], n), "job": rng.choice([*"XYZ"], n)})
    frame["score"] = sign * (rng.integers(12, size=n) + 20 * (frame.job == "Y"))
    score = {"column": "score", "higher_is_better": sign > 0}
    tally = auditlib.tally_frame(frame, "sex", score=score, by="job")
    figures = auditlib.like_for_like(tally, "sex", shortlists=[size] if size else []).estimates
    kind = "shortlist" if size else "scoring"
    [held] = (e for e in figures if e.metric == f"{kind}_mantel_haenszel_ratio")
    rates = {(e.within["stratum"], e.label): e for e in figures if e.metric == f"{kind}_rate"}
    pairs = (
        [rates[job, *group.values()] for group in (held.group, held.reference)] for job in "XYZ"
    )
    tables = [[[e.count, e.total - e.count] for e in pair] for pair in pairs]
    assert held.value == approx(StratifiedTable(tables).riskratio_pooled)


def vendor(n=4_000):
    """In P2, qualified women are often turned down, and women are paid less."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"sex": rng.choice(["Female", "Male"], n), "job": rng.choice([*"XY"], n)})
    frame["place"], frame["years"] = (
        rng.choice(["P1", "P2", "P3"], n),
        rng.uniform(0, 9, n).round(1),
    )
    frame["good"], there = (
        1 * (rng.random(n) < 0.5),
        (frame.place == "P2") & (frame.sex == "Female"),
    )
    frame["hired"] = 1 * (rng.random(n) < np.where(frame.good, 0.9 - 0.4 * there, 0.2))
    frame["score"] = rng.normal(50, 10, n).round(2)
    return frame.assign(pay=rng.normal(50 + frame.years - 3 * there, 2).round(2))


EVERYTHING = {"truth": "good", "score": higher("score"), "amount": higher("pay"), **MALE}
EVERYTHING |= {"controls": ["years"], "shortlists": ["10%"]}


def typed(run, dimension, rename=str):
    """Each figure, by what it is, with this dimension's name taken out."""
    found, judge = {}, run.names["results"]["findings"]
    for e in judge.figures:
        metric, view, against = named(e)
        shape = view.each == dimension, dimension in view.hold, view.without == dimension
        within = (rename(v) if k in (dimension.key, "without") else v for k, v in e.within.items())
        key = metric, against, *shape, e.label, *within
        found[key] = e.value, e.low, e.high, e.p_value, judge.verdicts.established(e)
    return found


def same(a, b):
    return a.keys() == b.keys() and all(a[key] == approx(b[key]) for key in a)


@pytest.fixture(scope="module")
def as_jobs(tmp_path_factory):
    path = write_audit(tmp_path_factory.mktemp("jobs"), vendor(), by="place", **EVERYTHING)
    return typed(Run(path), JOB)


def test_a_column_gives_the_same_gaps_as_jobs_and_as_employers(tmp_path, as_jobs):
    run = Run(write_audit(tmp_path, vendor(), data={"employer": "place"}, **EVERYTHING))
    assert same(as_jobs, typed(run, EMPLOYER))
    assert as_jobs["equal_opportunity_difference", "", True, False, False, "", "P2"][-1]


def test_renaming_a_label_changes_no_figure(tmp_path, as_jobs):
    names = {"P1": "Zurich", "P2": "Athens", "P3": "Milan"}
    frame = vendor().replace({"place": names})
    run = Run(write_audit(tmp_path, frame, by="place", **EVERYTHING))
    assert same(as_jobs, typed(run, JOB, {new: old for old, new in names.items()}.get))


def test_a_new_dimension_takes_one_entry_and_one_cell(tmp_path, as_jobs, request):
    shift = Dimension("shift", "shift", "shifts")
    DIMENSIONS.append(shift)
    request.addfinalizer(lambda: DIMENSIONS.remove(shift))
    cell = """
from dataclasses import replace
from auditlib.measures.dimensions.sections import in_parts
from auditlib.results.views import DIMENSIONS

tally = replace(tally, facts=tally.facts.rename(columns={"stratum": "shift"}))
results["shifts"] = in_parts(tally, DIMENSIONS[-1], audit.groupings, audit.shortlists)
"""

    def edit(cells):
        cells.insert([c.id for c in cells].index("setup") + 1, nbformat.v4.new_code_cell(cell))

    run = Run(write_audit(tmp_path, vendor(), by="place", **EVERYTHING), edit=edit)
    assert same(as_jobs, typed(run, shift))
    assert "P2 (shift)" in run.text


def test_a_job_and_an_employer_with_one_name_are_told_apart(tmp_path):
    cells = [(at, job, "M", 200, 400) for at in ("Sales", "B") for job in ("Sales", "Y")]
    cells += [(at, job, "F", 80 if "Sales" in (at, job) else 200, 400) for at, job, *_ in cells]
    run = Run(
        write_audit(tmp_path, hires(*cells), by="job", data={"employer": "place", "count": "n"})
    )
    places = {b["name"]: b["anchor"] for b in run.document.report() if b["kind"] == "place"}
    assert places["Sales"] != places["Sales (employer)"]
    links = {link for block in run.document.report() for link in block.get("links", ())}
    assert {places["Sales"], places["Sales (employer)"]} <= links


def test_every_stored_name_leads_back_to_its_view(tmp_path):
    run = Run(write_audit(tmp_path, vendor(), by="job", data={"employer": "place"}, **EVERYTHING))
    figures = run.names["results"]["findings"].figures
    assert all(metric_of(e).name == e.metric for e in figures)
    views = {named(e).view for e in figures if e.metric.startswith("selection")}
    alone = {View(JOB), View(EMPLOYER), View(JOB, (EMPLOYER,)), View(EMPLOYER, (JOB,))}
    held = {View(hold=hold) for hold in ((), (JOB,), (EMPLOYER,), (JOB, EMPLOYER))}
    assert views == alone | held | {View(without=JOB), View(without=EMPLOYER)}


def staff(cut=0, women=lambda place: 0.5, places=20, each=200):
    """Pay depends on the place and on years of service. In P3, women also lose `cut`."""
    rng, n = np.random.default_rng(0), places * each
    place = np.repeat(np.arange(places), each)
    female, years = rng.random(n) < women(place), rng.uniform(0, 10, n).round(1)
    pay = 50 + place + years + rng.normal(0, 2, n) - cut * female * (place == 3)
    columns = {"pay": pay.round(2), "years": years, "place": [f"P{i}" for i in place]}
    columns["job"] = rng.choice([*"XY"], n)
    return pd.DataFrame({"sex": np.where(female, "Female", "Male"), **columns})


def fitted(frame, more):
    fit = smf.ols(f"pay ~ C(sex, Treatment('Male')) + {more}", frame).fit(cov_type="HC3")
    return fit.params.iloc[1], *fit.conf_int().iloc[1]


def of_women(found, metric, **within):
    [e] = (e for e in found.figures if (e.metric, e.within, e.label) == (metric, within, "Female"))
    return e


def established(found, **within):
    return [f for f in found.items if f.certainty == "established" and f.within == within]


@pytest.mark.parametrize("by", [{}, {"by": "job"}])
def test_one_employers_gap_in_pay_is_found_with_its_jobs_and_controls_equal(by):
    frame = staff(cut=2.5)
    found = judged(frame, employer="place", controls=["years"], **by, **MALE)
    assert [f.within for f in found.items if f.certainty == "established"] == [{"employer": "P3"}]
    e = of_women(found, "adjusted_amount_difference", employer="P3")
    assert e.value == approx(fitted(frame[frame.place == "P3"], "years" + " + job" * bool(by))[0])


def test_a_payroll_with_800_titles_has_one_adjusted_gap_with_the_title_equal():
    frame = staff(women=lambda place: 0.7 - place / 2000, places=800, each=4)
    frame["pay"] -= 1.5 * (frame.sex == "Female")
    found = judged(frame, by="place", controls=["years"], **MALE)
    e = of_women(found, "adjusted_amount_difference_within_strata")
    assert (e.value, e.low, e.high) == approx(fitted(frame, "years + place"))
    tested = {f.metric for f in established(found)}
    assert tested == {"amount_difference_within_strata", "curved_amount_difference_within_strata"}


def test_a_decision_with_controls_holds_the_job_equal_as_a_logistic_model_with_dummies_does():
    frame, rng = staff(women=lambda place: 0.8 - 0.03 * place), np.random.default_rng(3)
    frame["hired"] = 1 * (rng.logistic((frame.pay - 65) / 5) > 0) * (frame.place != "P0")
    tally = auditlib.tally_frame(
        frame, "sex", decision="hired", by="place", controls="years", **MALE
    )
    found = auditlib.judge(auditlib.adjusted_gaps(tally, "sex"))
    frame = frame.assign(female=1 * (frame.sex == "Female"))
    fit = smf.logit("hired ~ female + years + place", frame[frame.place != "P0"]).fit(disp=0)
    e = of_women(found, "adjusted_odds_ratio_within_strata")
    assert np.log([e.value, e.low, e.high]) == approx(
        [fit.params.female, *fit.conf_int().loc["female"]], abs=1e-5
    )
    margin = fit.get_margeff(dummy=True).summary_frame().loc["female"] * 0.95  # P0 has no gap
    e = of_women(found, "adjusted_difference_within_strata")
    assert (e.value, e.low) == approx((margin["dy/dx"], margin["Conf. Int. Low"]), abs=1e-4)
    assert of_women(found, "adjusted_odds_ratio").high < 1 and not established(found)


@EITHER
def test_a_gap_in_pay_that_comes_from_who_works_where_is_only_a_remark(parts):
    frame = staff(women=lambda place: 0.8 - 0.03 * place)
    found = judged(frame, controls=["years"], **parts, **MALE)
    assert not [f for f in found.items if f.certainty == "established"]
    [line] = (f for f in found.items if f.metric)
    e = of_women(found, line.metric)
    assert line.certainty == "context" and e.value == approx(fitted(frame, "place")[0])
    assert of_women(found, "amount_difference").high < -3


def test_pay_is_compared_within_employer_and_job_together():
    frame = staff(cut=4)
    found = judged(frame, **BOTH, **MALE)
    e = of_women(found, "amount_difference_within_employers")
    assert (e.value, e.low, e.high) == approx(
        fitted(frame.assign(at=frame.place + frame.job), "at")
    )
    for job in "XY":
        e = of_women(found, "adjusted_amount_difference", stratum=job)
        assert e.value == approx(fitted(frame[frame.job == job], "place")[0])


def test_a_part_says_what_it_could_not_hold_equal():
    # In P5 no man is in job X, which pays 20 less. P3 records nobody's years, and P7 most people's.
    frame = staff(cut=4)
    frame["job"] = frame.job.mask(frame.place == "P5", np.where(frame.sex == "Female", "X", "Y"))
    frame["pay"] += 20 * (frame.job == "Y")
    lacking = (frame.place == "P3") | ((frame.place == "P7") & (frame.index % 10 == 0))
    found = judged(
        frame.assign(years=frame.years.mask(lacking)), controls=["years"], **BOTH, **MALE
    )
    notes = {p: [f.notes["not_held"] for f in established(found, employer=p)] for p in ("P3", "P5")}
    assert notes == {"P3": [["years"]], "P5": [["job"]]}
    at = {p: of_women(found, "adjusted_amount_difference", employer=p) for p in ("P3", "P7")}
    assert at["P3"].value == approx(fitted(frame[frame.place == "P3"], "job")[0])
    assert at["P7"].value == approx(
        fitted(frame[(frame.place == "P7") & ~lacking], "job + years")[0]
    )
    assert (at["P3"].reason, at["P7"].reason) == ("not held equal: years", None)


def test_an_employers_gap_among_those_with_no_job_is_not_lost():
    frame = staff()
    blank = (frame.place == "P3") & (frame.index % 3 > 0)
    frame["pay"] -= 12 * (blank & (frame.sex == "Female"))
    found = judged(frame.assign(job=frame.job.mask(blank)), **BOTH, **MALE)
    [finding] = established(found, employer="P3")
    assert (finding.metric, finding.notes) == ("amount_difference", {"not_held": ["job"]})


def test_an_adjusted_gap_names_the_employers_that_it_leaves_out():
    frame = staff()
    frame["pay"] -= 3 * (frame.sex == "Female")
    lacking = (frame.place == "P3") | ((frame.place == "P4") & (frame.sex == "Female"))
    frame["years"] = frame.years.mask(lacking | (frame.index % 5 == 0))
    found = established(judged(frame, employer="place", controls=["years"], **MALE))
    assert [f.notes.get("unseen") for f in found] == [None, ["P3 (employer) and P4 (employer)"]]


@pytest.mark.parametrize("everywhere", [0, 3])
def test_a_gap_in_pay_is_put_down_to_a_part_only_if_it_goes_without_it(everywhere):
    frame = staff(cut=30)
    frame["pay"] -= everywhere * (frame.sex == "Female")
    found = judged(frame, by="place", **MALE)
    [finding] = established(found)
    assert finding.notes.get("without", [None])[0] == (None if everywhere else "P3")
    rest = of_women(found, "amount_difference_without_stratum", without="P3")
    assert rest.value == approx(fitted(frame[frame.place != "P3"], "1")[0], abs=rest.rounded_to)


@pytest.mark.parametrize(
    ("by", "controls", "held"),
    [("job", ["years"], True), ("job", ["years", "job"], False), ("job", ["title"], False)],
)
def test_a_dimension_that_a_control_settles_is_not_held_equal_twice(by, controls, held):
    frame = staff().assign(title=lambda own: own.job + own.place)
    frame["pay"] -= 3 * (frame.sex == "Female")
    found = established(judged(frame, by=by, controls=controls, **MALE))
    [adjusted] = (f for f in found if not f.metric.startswith("amount"))
    assert adjusted.metric.endswith("within_strata") == held and not adjusted.notes


def test_two_limits_of_adjusting_are_footnotes_only_where_they_apply():
    frame = staff().assign(
        hired=lambda own: 1 * (own.index % np.where(own.sex == "Male", 2, 9) > 0)
    )
    women = frame.sex == "Female"
    frame = frame.assign(pay=frame.pay - 5 * women, years=frame.years - 3 * women)
    mapped = {"amount": higher("pay"), "controls": "years", **MALE}

    def notes(frame, **more):
        tally = auditlib.tally_frame(frame, "sex", **mapped, **more)
        return [{*f.notes} for f in established(auditlib.judge(auditlib.amount_gaps(tally, "sex")))]

    assert notes(frame, decision="hired") == [{"selected"}, {"selected", "noisy_control"}]
    assert notes(frame.assign(years=frame.years + 3 * women)) == [set(), set()]


def strict_unit():
    """Decisions depend on the unit alone, and more older women are in the strict one."""
    cells = [
        (unit, sex, age, good, hired, n * (rate if hired else 10 - rate))
        for unit, rate in (("Strict", 4), ("Easy", 9))
        for sex in "FM"
        for age in ("Old", "Young")
        for n in [90 if (unit, sex, age) == ("Strict", "F", "Old") else 30]
        for good in (0, 1)
        for hired in (0, 1)
    ]
    return pd.DataFrame(cells, columns=["unit", "sex", "band", "good", "hired", "n"])


@pytest.mark.parametrize(
    "measure", [auditlib.worst_subgroups, lambda t: auditlib.gap_widening(t, "sex")]
)
def test_the_search_and_the_widening_hold_the_job_equal(measure):
    mapped = {"decision": "hired", "count": "n", "truth": {"column": "good", "favourable": True}}
    pooled, alike = (
        auditlib.tally_frame(strict_unit(), ["sex", "band"], **mapped, **by)
        for by in ({}, {"by": "unit"})
    )
    assert auditlib.judge(measure(pooled)).upheld and not auditlib.judge(measure(alike)).upheld


def payroll():
    """Women are paid 3% less, and more of them have the lower title."""
    rng, n = np.random.default_rng(0), 8000
    female, years = rng.random(n) < 0.5, rng.uniform(0, 30, n)
    senior = rng.random(n) < np.where(female, 0.4, 0.6)
    pay = 50_000 * 1.03**years * 1.1**senior * 0.97**female * rng.lognormal(0, 0.01, n)
    frame = pd.DataFrame({"sex": np.where(female, "F", "M"), "title": np.where(senior, "a", "b")})
    mapped = {"amount": "pay", "controls": "years", "by": "title"}
    tally = auditlib.tally_frame(frame.assign(pay=pay, years=years), "sex", **mapped)
    return auditlib.amount_gaps(tally, "sex")


def test_one_gap_in_percent_is_not_said_to_vary_and_the_title_has_its_part():
    result = payroll()
    [conclusion] = auditlib.judge(result).conclusions
    assert not [note for note in conclusion.lead.notes if note.caveat.name == "UNEVEN"]
    [chart] = [e for e in result._exhibits() if "accounts for" in getattr(e, "caption", "")]
    left = dict(chart.layout["rows"])["Not accounted for"]["text"]
    assert abs(float(left.replace(",", ""))) == approx(0.03 * 50_000 * 1.61 * 1.05, rel=0.1)
