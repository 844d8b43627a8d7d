"""A gap that lies in one job or at one employer: in the findings and the summary."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import Run, failed, front, gate, results_for, write_audit

from auditlib.results.figures import figure_key

PAY = {"decision": None, "amount": "pay", "method": {"reference": {"sex": "Male"}}}
VENDOR = {"data": {"employer": "place"}}
LL144 = {"framework": "nyc_ll144", "attributes": {"sex": "sex", "race_ethnicity": "race"}}


def upheld(audit):
    return [f for f in audit.findings if f.certainty == "established"]


def staff(cut=0, women=lambda place: 0.5, bow=0):
    """Pay depends on the place and on years of service. In P3, women also lose `cut`."""
    rng = np.random.default_rng(0)
    place = np.repeat(np.arange(20), 200)
    female, years = rng.random(4000) < women(place), rng.uniform(0, 10, 4000)
    years = np.where(female & (bow > 0), 2.5 + years / 2, years).round(1)
    pay = 50 + place + years + bow * (years - 5) ** 2 + rng.normal(0, 2, 4000)
    columns = {"pay": (pay - cut * female * (place == 3)).round(2), "years": years}
    columns |= {"place": [f"P{i}" for i in place], "job": rng.choice([*"XY"], 4000)}
    return pd.DataFrame({"sex": np.where(female, "Female", "Male"), **columns})


def coefficient(frame, more):
    return smf.ols(f"pay ~ C(sex, Treatment('Male')) + {more}", frame).fit().params.iloc[1]


def at_employer(audit, metric, name="P3"):
    [found] = (e for e in audit.estimates if (e.metric, e.within) == (metric, {"employer": name}))
    return found


@pytest.mark.parametrize("by", [None, "job"])
@pytest.mark.parametrize("given", [0, 24])
def test_an_employer_that_lacks_a_control_is_still_tested(tmp_path, by, given):
    fair, frame = staff(), staff(cut=2.5)
    there = frame[frame.place == "P3"]
    frame.loc[there.index[given:], "years"] = np.nan
    old, new = (
        results_for(tmp_path / str(i), own, **PAY, **VENDOR, by=by, controls=["years"])
        for i, own in enumerate((fair[fair.place != "P3"], frame))
    )
    assert at_employer(new, "amount_difference").value == pytest.approx(coefficient(there, "1"))
    [found] = (f for f in upheld(new) if f.within == {"employer": "P3"})
    assert f"{abs(coefficient(there, by or '1')):.2f}" in found.text
    assert "not hold years equal" in found.text
    assert [pair.part for pair in gate(old, new).comparison.unprecedented] == ["P3"]


@pytest.mark.parametrize("cut", [0, 2])
def test_a_raw_gap_in_the_opening_is_followed_by_the_adjusted_one(tmp_path, cut):
    frame = staff().assign(hired=lambda own: own.index % np.where(own.sex == "Male", 4, 2) > 0)
    women = frame.sex == "Female"
    frame = frame.assign(pay=frame.pay - (3 + cut) * women, years=frame.years - 3 * women)
    frame["years"] = frame.years.mask(frame.place == "P3")
    settings = PAY | {"decision": "hired", "by": "place", "controls": ["years"]}
    run = Run(write_audit(tmp_path, frame, **settings))
    assert "leaves out most of one group or more in P3" in front(run) or not cut
    assert ("not shown" not in run.results["conclusions"][1]["text"]) == bool(cut)


def test_a_tool_that_gives_only_an_amount_has_results_and_a_row(tmp_path):
    frame = staff(cut=4).assign(hired=lambda own: own.index % 2)
    tools = [{"name": "Screen", "decision": "hired"}, {"name": "Offer", "amount": "pay"}]
    for name, own in {"all": frame, "some": frame.assign(pay=frame.pay[200:])}.items():
        run = Run(write_audit(tmp_path / name, own, **VENDOR, decision=None, tools=tools))
        said = [c["message"] for c in run.results["warnings"] if "results for" in c["message"]]
        some = "Offer. It has results for 3,800 of the 4,000 people, from 19 of the 20 sources."
        assert said == [some] * (name == "some")
        assert run.figure("amount_mean", {"tool": "Offer"}, sex="Female")["value"] > 0


@pytest.mark.parametrize("dated", [{}, {"date": "day"}])
def test_a_dated_audit_says_that_amounts_are_not_tested_by_period(tmp_path, dated):
    frame = staff().assign(hired=lambda own: own.index % 2, day=["2026-01-15", "2026-07-15"] * 2000)
    tools = [{"name": "Screen", "decision": "hired"}, {"name": "Offer", "amount": "pay"}]
    run = Run(write_audit(tmp_path, frame, data=dated, decision=None, tools=tools))
    assert ("amounts in single periods" in run.text) == bool(dated)


def hires(*cells):
    rows = [(*own, i < x) for *own, x, n in cells for i in range(n)]
    return pd.DataFrame(rows, columns=["place", "job", "sex", "hired"])


def even(place, women=200):
    return [(place, job, s, x, 400) for job in "XY" for s, x in (("F", women), ("M", 200))]


# Women have half the men's rate in both jobs, but mostly apply to the easy one: 37% against 32%.
HIDDEN = [("X", "F", 180, 450), ("X", "M", 80, 100), ("Y", "F", 5, 50), ("Y", "M", 80, 400)]


def test_a_gap_that_an_employers_mix_of_jobs_hides_is_established_and_gated(tmp_path):
    rest = [cell for i in range(12) for cell in even(f"P{i}")]
    old, new = (
        results_for(tmp_path / name, hires(*rest, *cells), **VENDOR, by="job")
        for name, cells in (("a", even("Q", 199)), ("b", [("Q", *cell) for cell in HIDDEN]))
    )
    [found] = (f for f in upheld(new) if f.within.get("employer"))
    assert found.metric.startswith("selection_mantel_haenszel_ratio")
    assert ("selection", "Q", "Female") in failed(old, new) and not failed(new, new)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_employers_scores_are_set_against_each_jobs_own_median(tmp_path, sign):
    # Job Y scores 1,000 higher. In each job at Q, 100 of 400 women and 300 of 400 men are over
    # its median. Against Q's own median, all of Y is over and all of X is under.
    cells = [cell for i in range(3) for cell in even(f"P{i}")]
    cells += [("Q", job, s, x, 400) for job in "XY" for s, x in (("F", 100), ("M", 300))]
    frame = hires(*cells)
    frame["score"] = sign * (1000 * (frame.job == "Y") + 10 * frame.hired + frame.index % 5)
    score = {"column": "score", "higher_is_better": sign > 0}
    audit = results_for(tmp_path, frame, **VENDOR, decision=None, score=score, by="job")
    [found] = (f for f in upheld(audit) if f.within == {"employer": "Q"})
    [ratio] = (
        e for e in audit.estimates if e.key == (figure_key(found.metric, found.group, found.within))
    )
    assert (ratio.label, ratio.value) == ("Female", pytest.approx(1 / 3))


@pytest.mark.parametrize(("parts", "noun"), [(VENDOR, "employers"), ({"by": "place"}, "places")])
@pytest.mark.parametrize("tools", [[], ["A", "B"]])
def test_an_unflagged_gap_that_the_mix_makes_has_a_warning(tmp_path, parts, noun, tools):
    # Each hires both sexes alike, 80% or 20%. Pooled: 47% of women and 53% of men, a ratio of 0.89.
    cells = [("X", "F", 3600, 4500), ("X", "M", 4400, 5500)]
    cells += [("Y", "F", 1100, 5500), ("Y", "M", 900, 4500)]
    frame = hires(*((at, "J", *rest) for at, *rest in cells))
    each = {"decision": None, "tools": [{"name": name, "decision": "hired"} for name in tools]}
    run = Run(write_audit(tmp_path, frame, **parts, **(each if tools else {})))
    said = [own["message"] for own in run.results["warnings"] if own["code"] == "pooling_misleads"]
    assert len(said) == max(len(tools), 1)
    assert all(f"the same {noun[:-1]}" in text and "it is 1.00 (" in text for text in said)


def test_a_public_summary_with_no_rates_says_so(tmp_path):
    run = Run(write_audit(tmp_path, staff().assign(race="White"), **PAY, **LL144))
    assert "none of the rates and impact ratios" in json.dumps(run.document.public())


def opening(run):
    [block] = (own for own in json.loads(front(run)) if own["kind"] == "headline")
    return f"{block['lead']} {block['text']}"


def test_a_raw_gap_in_pay_is_followed_by_what_the_controls_leave(tmp_path):
    frame = staff(women=lambda place: 0.8 - 0.03 * place)
    said = opening(Run(write_audit(tmp_path, frame, **PAY, controls=["years", "place"])))
    assert "Like for like, it is not shown" in said


def test_a_pay_review_names_the_job_that_has_the_gap(tmp_path):
    settings = PAY | {"controls": ["years", "place"], "by": "place"}
    assert Run(write_audit(tmp_path, staff(cut=12), **settings)).concluded == [("Female", "P3")]
