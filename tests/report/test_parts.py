"""A gap that lies in one job or at one employer: in the findings, the headline and the gate."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import Run, front, write_audit

from auditlib.report.changes import describe, headline
from auditlib.report.comparison import compare
from auditlib.report.gate import gate, worse_in_parts
from auditlib.results.figures import figure_key
from auditlib.results.saved import SavedResults

PAY = {"decision": None, "amount": "pay", "method": {"reference": {"sex": "Male"}}}
VENDOR = {"data": {"employer": "place"}}
LL144 = {"framework": "nyc_ll144", "attributes": {"sex": "sex", "race_ethnicity": "race"}}


def saved(folder, frame, **settings):
    return SavedResults.model_validate(Run(write_audit(folder, frame, **settings)).results)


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
        saved(tmp_path / str(i), own, **PAY, **VENDOR, by=by, controls=["years"])
        for i, own in enumerate((fair[fair.place != "P3"], frame))
    )
    assert at_employer(new, "amount_difference").value == pytest.approx(coefficient(there, "1"))
    [found] = (f for f in upheld(new) if f.within == {"employer": "P3"})
    assert f"{abs(coefficient(there, by or '1')):.2f}" in found.text
    assert "not hold years equal" in found.text
    assert {"employer": "P3"} in [c.figure.within for c, _ in gate(compare(old, new).changes)]


@pytest.mark.parametrize("by", [None, "job"])
def test_a_gap_that_lacked_a_control_does_not_vouch_for_one_that_has_it(tmp_path, by):
    frame = staff(cut=4)
    blank = frame.assign(years=frame.years.mask(frame.place == "P3"))
    old, new = (
        saved(tmp_path / str(i), own, **PAY, **VENDOR, by=by, controls=["years"])
        for i, own in enumerate((blank, frame))
    )
    [(change, _)] = gate(compare(old, new).changes, beyond_chance=True)
    assert (change.figure.within, change.value) == ({"employer": "P3"}, None)
    assert ("the earlier figure lacks a control (years)" in describe(change)) == bool(by)
    [doubt] = compare(new, old).doubts
    assert "0.0% were left out of “Adjusted amounts by sex”, and now 5.0%" in doubt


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


def test_missing_outcomes_are_counted_at_the_employers_in_both_audits(tmp_path):
    def audit(name, users, others, missing=0):
        frame = hires(*(cell for i in range(users + others) for cell in even(f"P{i}")))
        blank = (frame.index >= 1600 * users) | (frame.index % 10 < missing)
        frame["hired"] = frame.hired.map({True: "yes", False: "no"}).mask(blank)
        return saved(tmp_path / name, frame, **VENDOR)

    old = audit("old", 3, 2)
    assert not compare(old, audit("one more that has no results", 3, 3)).doubts
    [doubt] = compare(old, audit("those are gone", 3, 0, missing=1)).doubts
    assert "0.0% were left out of “Selection rate by sex”, and now 10.0%" in doubt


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


def test_an_employer_is_the_same_one_in_another_case(tmp_path):
    frame = staff(cut=4)
    old, new = (
        saved(tmp_path / str(i), own, **PAY, **VENDOR)
        for i, own in enumerate((frame, frame.assign(place=frame.place.str.lower())))
    )
    found = compare(old, new)
    assert not found.employers and not gate(found.changes)
    [kept] = (c for c in found.changes if any(c.established))
    assert (kept.figure.within, kept.established) == ({"employer": "p3"}, (True, True))


def test_the_gate_fails_on_a_gap_that_is_lost_unless_its_employer_is_gone(tmp_path):
    frame = staff(cut=4)
    blanked = frame.assign(job=frame.job.mask(frame.place == "P3"))
    old, no_jobs, gone = (
        saved(tmp_path / str(i), own, **PAY, **VENDOR, by="job")
        for i, own in enumerate((frame, blanked, frame[frame.place != "P3"]))
    )
    [(change, why)] = gate(compare(old, no_jobs).changes)
    assert (change.figure.within, why) == ({"employer": "P3"}, "is no longer measured")
    assert "in one part: Adjusted amount difference (P3)" in headline(compare(old, no_jobs))
    assert not gate(compare(old, gone).changes)
    assert "The employers differ. Gone: P3." in headline(compare(old, gone))


def test_a_mended_gap_at_an_employer_is_named(tmp_path):
    old, new = (saved(tmp_path / str(cut), staff(cut), **PAY, **VENDOR) for cut in (4, 0))
    said = headline(compare(old, new))
    assert "Established before in one part: Amount difference (P3)" in said
    assert "widest gap before" not in said


@pytest.mark.parametrize(
    ("before", "after", "doubt"),
    [
        (
            {"amount": {"column": "pay", "unit": "dollars"}},
            {"amount": {"column": "pay", "unit": "cents"}},
            "two units",
        ),
        ({"controls": ["years"]}, {}, "The controls differ"),
    ],
)
def test_gaps_in_other_units_or_models_have_no_difference(tmp_path, before, after, doubt):
    old, new = (
        saved(tmp_path / str(cut), staff(cut), **(PAY | own), **VENDOR, by="job")
        for cut, own in ((0, before), (4, after))
    )
    found = compare(old, new)
    adjusted = [c for c in found.changes if c.metric.name == "adjusted_amount_difference"]
    assert any(c.old and c.new for c in adjusted) and all(c.value is None for c in adjusted)
    assert [doubt in text for text in found.doubts] == [True]


def test_a_gap_at_a_new_employer_fails_the_gate(tmp_path):
    frame = staff(cut=4)
    old = saved(tmp_path / "a", frame[frame.place != "P3"], **PAY, **VENDOR)
    found = compare(old, saved(tmp_path / "b", frame, **PAY, **VENDOR))
    [(change, why)] = gate(found.changes, beyond_chance=True)
    assert (change.figure.within, why) == ({"employer": "P3"}, "is newly established")
    assert "no like figure before: Amount difference (P3) for Female less Male" in headline(found)


def test_a_wider_gap_in_pay_that_comes_from_who_works_where_passes(tmp_path):
    frames = staff(), staff(women=lambda place: 0.8 - 0.03 * place)
    old, new = (saved(tmp_path / str(i), frames[i], **PAY, **VENDOR) for i in (0, 1))
    assert not gate(compare(old, new).changes)


@pytest.mark.parametrize("parts", [VENDOR, {"by": "place"}])
def test_a_cut_in_one_part_fails_the_gate(tmp_path, parts):
    fair, cut = (saved(tmp_path / str(c), staff(c), **PAY, **parts) for c in (0, 4))
    [(change, _)] = gate(compare(fair, cut).changes, beyond_chance=True)
    assert ([*change.figure.within.values()], change.value) == (["P3"], pytest.approx(-4))
    assert not gate(compare(cut, fair).changes) and not gate(compare(cut, cut).changes)


def hires(*cells):
    rows = [(*own, i < x) for *own, x, n in cells for i in range(n)]
    return pd.DataFrame(rows, columns=["place", "job", "sex", "hired"])


def even(place, women=200):
    return [(place, job, s, x, 400) for job in "XY" for s, x in (("F", women), ("M", 200))]


@pytest.mark.parametrize(("parts", "fails"), [(VENDOR, True), ({"by": "place"}, False)])
def test_a_ratio_is_gated_at_one_employer_but_not_in_one_job(tmp_path, parts, fails):
    rest = [cell for i in range(25) for cell in even(f"P{i}")]
    old, new = (saved(tmp_path / str(x), hires(*rest, *even("Q", x)), **parts) for x in (199, 120))
    changes = compare(old, new).changes
    [worse] = worse_in_parts(changes)
    assert worse.new.value == pytest.approx(0.6)
    assert [change for change, _ in gate(changes)] == [worse] * fails


# Each job hires both sexes alike, 80% or 20%. Pooled: 32% of women and 68% of men.
MIXED = [("X", "F", 80, 100), ("X", "M", 320, 400), ("Y", "F", 80, 400), ("Y", "M", 20, 100)]


# Women have half the men's rate in both jobs, but mostly apply to the easy one: 37% against 32%.
HIDDEN = [("X", "F", 180, 450), ("X", "M", 80, 100), ("Y", "F", 5, 50), ("Y", "M", 80, 400)]


def table_rows(run, caption):
    [table] = (b for b in run.document.report() if b.get("caption", "").startswith(caption))
    return table["rows"]


def test_a_gap_that_an_employers_mix_of_jobs_hides_is_established_and_gated(tmp_path):
    rest = [cell for i in range(12) for cell in even(f"P{i}")]
    old, new = (
        saved(tmp_path / name, hires(*rest, *cells), **VENDOR, by="job")
        for name, cells in (("a", even("Q", 199)), ("b", [("Q", *cell) for cell in HIDDEN]))
    )
    [found] = (f for f in upheld(new) if f.within.get("employer"))
    assert found.metric.startswith("selection_mantel_haenszel_ratio")
    [(change, why)] = gate(compare(old, new).changes, beyond_chance=True)
    assert (change.figure.within, why) == ({"employer": "Q"}, "is newly established")
    assert not gate(compare(new, new).changes, beyond_chance=True)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_employers_scores_are_set_against_each_jobs_own_median(tmp_path, sign):
    # Job Y scores 1,000 higher. In each job at Q, 100 of 400 women and 300 of 400 men are over
    # its median. Against Q's own median, all of Y is over and all of X is under.
    cells = [cell for i in range(3) for cell in even(f"P{i}")]
    cells += [("Q", job, s, x, 400) for job in "XY" for s, x in (("F", 100), ("M", 300))]
    frame = hires(*cells)
    frame["score"] = sign * (1000 * (frame.job == "Y") + 10 * frame.hired + frame.index % 5)
    score = {"column": "score", "higher_is_better": sign > 0}
    audit = saved(tmp_path, frame, **VENDOR, decision=None, score=score, by="job")
    [found] = (f for f in upheld(audit) if f.within == {"employer": "Q"})
    [ratio] = (
        e for e in audit.estimates if e.key == (figure_key(found.metric, found.group, found.within))
    )
    assert (ratio.label, ratio.value) == ("Female", pytest.approx(1 / 3))


def test_a_hidden_gap_is_named_when_it_comes_and_is_seen_to_go(tmp_path):
    rest = [cell for i in range(12) for cell in even(f"P{i}")]
    fair, biased = (
        saved(tmp_path / name, hires(*rest, *cells), **VENDOR, by="job")
        for name, cells in (("a", even("Q", 199)), ("b", [("Q", *cell) for cell in HIDDEN]))
    )
    worse, better = headline(compare(fair, biased)), headline(compare(biased, fair))
    assert re.search(
        r"one part of the data: [^.]*\(Q\) for Female to Male: 0.995, then 0.500", worse
    )
    assert "then 0." in better and "no like figure" not in better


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


def test_a_fall_that_comes_from_who_applies_where_says_so(tmp_path):
    old = saved(tmp_path / "a", hires(*even("P", 199)), by="job")
    new = saved(tmp_path / "b", hires(*(("P", *cell) for cell in MIXED)), by="job")
    [(change, _)] = gate(compare(old, new).changes)
    assert describe(change).endswith("like for like by job, it is 0.995, then 1.000")


def test_a_raw_gap_in_pay_is_followed_by_what_the_controls_leave(tmp_path):
    frame = staff(women=lambda place: 0.8 - 0.03 * place)
    said = opening(Run(write_audit(tmp_path, frame, **PAY, controls=["years", "place"])))
    assert "alike in the controls, it is not shown" in said


def test_a_pay_review_names_the_job_that_has_the_gap(tmp_path):
    settings = PAY | {"controls": ["years", "place"], "by": "place"}
    assert Run(write_audit(tmp_path, staff(cut=12), **settings)).concluded == [("Female", "P3")]


def test_each_audit_is_compared_on_the_adjusted_gap_that_it_reported(tmp_path):
    frames = staff(), staff(bow=0.4).assign(pay=lambda own: own.pay - 2 * (own.sex == "Female"))
    old, new = (
        saved(tmp_path / str(i), frame, **PAY, controls=["years", "place"])
        for i, frame in enumerate(frames)
    )
    straight, curved = (
        next(e for e in new.estimates if e.metric == f"{kind}_amount_difference")
        for kind in ("adjusted", "curved")
    )
    assert straight.value < -3
    found = compare(old, new)
    [change] = (c for c in found.changes if c.metric.name == "adjusted_amount_difference")
    assert change.old.value == pytest.approx(coefficient(frames[0], "years + place"), abs=0.02)
    assert change.new.value == curved.value == pytest.approx(-2, abs=0.25)
    assert (
        "Now wider, and established: Adjusted amount difference for Female less Male"
        in headline(found)
    )


@pytest.mark.parametrize(("women", "shown"), [(3985, "0.797"), (3999, "0.799")])
def test_a_compared_flag_is_rounded_unless_that_reaches_the_threshold(tmp_path, women, shown):
    old, new = (
        saved(tmp_path / str(x), hires(("P", "X", "F", x, 10_002), ("P", "X", "M", 5000, 10_000)))
        for x in (5000, women)
    )
    assert f"then {shown} " in headline(compare(old, new))


@pytest.mark.parametrize("parts", [VENDOR, {"by": "place"}])
def test_a_like_for_like_fall_fails_the_gate_though_the_highest_group_changes(tmp_path, parts):
    def audit(name, women, others, easy):
        rates = {"Female": women, "Male": 1, "Nonbinary": others}
        sizes = {"Easy": (easy, 5000, 2000), "Hard": (4000 - easy, 5000, 2000)}
        cells = [
            (at, "X", sex, round(n * rate * (0.8 if at == "Easy" else 0.4)), n)
            for at in sizes
            for (sex, rate), n in zip(rates.items(), sizes[at], strict=True)
        ]
        return saved(tmp_path / name, hires(*cells), **parts)

    changes = compare(audit("a", 0.9, 0.95, 2000), audit("b", 0.72, 1.05, 3900)).changes
    failed = [c for c, _ in gate(changes, 0.1) if c.held and c.figure.label == "Female"]
    assert [(c.old.value, c.new.value) for c in failed] == [pytest.approx((0.9, 0.72), abs=1e-3)]


def test_a_gap_is_turned_round_when_the_other_sex_becomes_the_larger(tmp_path):
    frames = (
        staff(4, lambda place: 0.45),
        staff(4, lambda place: 0.55),
        staff(9, lambda place: 0.55),
    )
    old, same, worse = (
        saved(tmp_path / str(i), own, **VENDOR, decision=None, amount="pay", controls=["years"])
        for i, own in enumerate(frames)
    )
    assert not gate(compare(old, same).changes, beyond_chance=True)
    [change] = (c for c, _ in gate(compare(old, worse).changes) if c.figure.within)
    then, now = (-coefficient(own[own.place == "P3"], "years") for own in frames[::2])
    assert (change.old.value, change.new.value) == pytest.approx((then, now), abs=0.05)
    assert change.established == (True, True) and change.old.low < then < change.old.high


def test_the_gate_cannot_pass_an_established_gap_that_is_now_to_another_group(tmp_path):
    def audit(share, cut):
        frame = staff(women=lambda place: share)
        frame.loc[frame.index % 10 == 0, "sex"] = "Nonbinary"
        frame["pay"] -= cut * (frame.sex == "Nonbinary")
        return saved(tmp_path / f"{share} {cut}", frame, decision=None, amount="pay")

    old = audit(0.55, 0)
    assert not gate(compare(old, audit(0.45, 0)).changes)
    [(change, why)] = gate(compare(old, audit(0.45, 4)).changes, beyond_chance=True)
    assert change.figure.label == "Nonbinary" and "against Male, but was against Female" in why


def test_blank_and_unknown_employers_have_different_names_in_a_comparison(tmp_path):
    audit = saved(tmp_path, hires(*even("P"), *even("Q"), *even(""), *even("N/A")), **VENDOR)
    said = " ".join(describe(change) for change in compare(audit, audit).changes)
    assert "(no employer given)" in said and "(employer recorded as “N/A”)" in said
