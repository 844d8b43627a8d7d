"""What the gate must not pass in silence, and what `compare` must not call worse or chance."""

import pytest
from helpers import Run, write_audit

from auditlib.report.changes import headline
from auditlib.report.comparison import compare
from auditlib.report.gate import gate
from auditlib.results.saved import SavedResults

BEFORE = "F,1,400\nF,0,1200\nM,1,800\nM,0,800\n"


@pytest.fixture
def audit(tmp_path):
    def run(rows, header="sex,hired,n", **settings):
        settings["data"] = {"count": "n", **settings.get("data", {})}
        path = write_audit(tmp_path, f"{header}\n{rows}", **settings)
        return SavedResults.model_validate(Run(path).results)

    return run


def test_rejected_women_who_lose_their_sex_fail(audit):
    found = compare(audit(BEFORE), audit("F,1,400\nF,0,600\n,0,600\nM,1,800\nM,0,800\n"))
    assert gate(found.changes) == []  # every ratio looks better
    assert "0.0% were left out of “Selection rate by sex”, and now 18.8%" in found.doubts[0]


def test_outcomes_that_were_often_missing_and_now_mostly_are_fail(audit):
    old, new = (audit(f"{BEFORE}F,,{n}\nM,,{n}\n") for n in (478, 18400))
    assert (
        "23.0% were left out of “Selection rate by sex”, and now 92.0%"
        in compare(old, new).doubts[0]
    )


def test_a_rise_in_unknowns_that_could_be_chance_passes(audit):
    assert compare(audit(f"{BEFORE},0,300\n"), audit(f"{BEFORE},0,325\n")).doubts == []


@pytest.mark.parametrize(
    ("rows", "settings", "why"),
    [
        (BEFORE, {"what_if": True}, "is a what-if"),
        ("F,0,1\nM,1,1\n", {}, "has only 2 records, where the earlier had 3,200"),
        ("F,1,1600\nM,1,1600\n", {}, "everyone is favoured"),
        ("M,1,1600\nM,0,1600\n", {}, "nobody in the group Female, which had 1,600"),
        (BEFORE, {"date": "2025-01-01"}, "is the older one"),
    ],
)
def test_a_later_audit_that_cannot_stand_in_fails(audit, rows, settings, why):
    [doubt] = compare(audit(BEFORE), audit(rows, **settings)).doubts
    assert why in doubt


def test_a_new_filter_fails_and_so_does_selecting_nobody(audit):
    rows = "F,1,a,400\nF,0,a,400\nF,0,b,800\nM,1,a,800\nM,0,a,800\n"
    old, new = (
        audit(rows, "sex,hired,y,n", data={"where": own}) for own in ({}, {"y": {"exclude": "b"}})
    )
    assert compare(old, new).doubts == [
        "The later audit has a filter that the earlier lacks, on: y."
    ]
    failed = gate(compare(old, audit("F,0,1600\nM,0,1600\n")).changes)
    assert {why for _, why in failed} == {"is no longer measured"}


SCORED = "F,9,100\nF,5,500\nF,1,400\nM,9,400\nM,5,200\nM,1,400\n"
SCORES = {"header": "sex,s,n", "decision": None}


def test_a_shortlist_that_is_added_is_newly_measured(audit):
    old, new = (
        audit(SCORED, score={"column": "s", "cutoff": 5}, shortlists=own, **SCORES)
        for own in (None, [500])
    )
    found = compare(old, new)
    said = headline(found)
    assert "0 new, 0 gone" in said and "Now worse" not in said and gate(found.changes) == []
    assert "not compared: Shortlist impact ratio (top 500), with 1 flagged or clear" in said


def test_the_same_records_under_other_settings_are_not_chance(audit):
    rows = "F,9,4\nF,5,2\nF,1,4\nM,9,5\nM,5,1\nM,1,4\n"
    old, new = (audit(rows, score={"column": "s", "cutoff": c}, **SCORES) for c in (5, 9))
    said = headline(compare(old, new))
    assert "1.000, then 0.800, on the same records, so not by chance" in said
    assert "could be chance" not in said


def test_two_filters_of_one_file_are_still_two_samples(audit):
    rows = "F,1,a,5\nF,0,a,5\nM,1,a,5\nM,0,a,5\nF,1,b,3\nF,0,b,7\nM,1,b,5\nM,0,b,5\n"
    old, new = (audit(rows, "sex,hired,y,n", data={"where": {"y": {"include": y}}}) for y in "ab")
    assert "so it could be chance" in headline(compare(old, new))
