"""Several tools, several `by` columns, a named reference, employers and unknowns."""

import pandas as pd
import pytest
from helpers import ROOT, Run, counts, write_audit
from pytest import approx
from statsmodels.stats.proportion import confint_proportions_2indep

import auditlib
from auditlib.errors import InputError

EXPORT = ROOT / "parameters" / "examples" / "ats_export"
COUNTED = {"attributes": {"group": "group"}, "data": {"count": "people"}}
LABELS = {
    "I do not wish to answer": None,
    "American Indian or Alaska Native": "Native American or Alaska Native",
    "Native Hawaiian or Other Pacific Islander": "Native Hawaiian or Pacific Islander",
}


@pytest.fixture(scope="module")
def export():
    return Run(EXPORT / "audit.yml")


def export_by_pandas():
    rows = pd.read_csv(EXPORT / "applications.csv").sort_values("Updated")
    rows = rows.drop_duplicates(["Candidate ID", "Requisition"], keep="last")
    rows = rows.merge(pd.read_csv(EXPORT / "self_id.csv"), how="left", validate="m:1")
    race = rows["Race/Ethnicity"].replace(".*;.*", "Two or More Races", regex=True)
    return rows.assign(sex=rows["Gender"].replace(LABELS), race_ethnicity=race.replace(LABELS))


def test_every_table_of_the_export_equals_pandas(export):
    rows, expected = export_by_pandas(), {}
    for job, part in [(None, rows), *rows.groupby("Job Family")]:
        video = part["Video Score"] > part["Video Score"].median()
        coding = part["Coding Test"].map({"Passed": 1, "Failed": 0})
        for tool, kind, x in (
            ("Video interview", "scoring", video),
            ("Coding test", "selection", coding),
        ):
            for by in (["sex"], ["race_ethnicity"], ["sex", "race_ethnicity"]):
                table = part.assign(x=x).groupby(by).x.agg(["mean", "count"]).query("count > 0")
                large = table["mean"][table["count"] >= 0.02 * table["count"].sum()]
                for metric, values in {
                    "rate": table["mean"],
                    "impact_ratio": large / large.max(),
                }.items():
                    for group, value in values.items():
                        labels = group if by[1:] else (group,)
                        expected[f"{kind}_{metric}", tool, job, *labels] = value
    found = {
        (e["metric"], e["within"]["tool"], e["within"].get("stratum"), *e["group"].values()): e[
            "value"
        ]
        for e in export.results["estimates"]
        if e["metric"] in {key[0] for key in expected}
        and "period" not in e["within"]
        and e["value"] is not None
    }
    assert found == approx(expected) and len(found) > 2_000
    counted = export.results["rows"]
    assert (counted["analysed"], counted["persons"]) == (len(rows), rows["Candidate ID"].nunique())


def test_the_exports_tables_with_each_person_once_equal_pandas(export):
    rows = export_by_pandas().query("`Coding Test` != 'Withdrew'")
    each = rows.assign(x=rows["Coding Test"] == "Passed").groupby(["sex", "Candidate ID"]).x.mean()
    for sex, rate in each.groupby("sex").mean().items():
        found = export.figure("selection_rate_per_person", {"tool": "Coding test"}, sex=sex)
        assert found["value"] == approx(rate)


def test_the_export_finds_its_two_planted_gaps_and_no_other(export):
    found = [f for f in export.results["findings"] if f["certainty"] == "established"]
    video = [f for f in found if f["within"]["tool"] == "Video interview"]
    assert {f["group"]["race_ethnicity"] for f in video} == {"Black or African American"}
    coding = {(f["group"]["sex"], f["within"].get("stratum")) for f in found if f not in video}
    assert coding == {("Female", "Data Engineering"), ("Female", None)}
    assert (export.results["status"], export.results["questions"]) == ("final", [])


def test_a_question_names_its_tool_and_a_shared_one_is_asked_once(tmp_path):
    text = "sex,a,b\nF,yes,1\nM,no,0\nM,on hold,1\nXyz,no,0\n"
    tools = [
        {"name": "A", "decision": {"column": "a", "positive": "yes", "favourable": True}},
        {"name": "B", "decision": {"column": "b", "favourable": True}},
    ]
    audit = auditlib.open_audit(write_audit(tmp_path, text, decision=None, tools=tools))
    assert sorted(q.id for q in audit.questions) == ["labels.sex", "outcomes.decision.a"]
    result = auditlib.impact_ratios(auditlib.selected(audit.tally), "sex")
    men = result.to_frame().query("group == 'Male'").set_index("tool")
    assert men["rate"].to_dict() == {"A": 0, "B": 0.5}


def test_several_columns_divide_the_data(tmp_path):
    parts = {("Clerk", "NY"): 10, ("Clerk", "LA"): 20, ("Driver", "NY"): 30}
    frame = pd.concat(
        counts(F=(x, 100), M=(50, 100)).assign(job=job, city=city)
        for (job, city), x in parts.items()
    )
    run = Run(write_audit(tmp_path, frame, by=["job", "city"], **COUNTED))
    for place, x in parts.items():
        ratio = run.figure("selection_impact_ratio", {"stratum": " / ".join(place)}, group="F")
        assert ratio["value"] == approx(x / 50)


def test_a_named_reference_stands_beside_the_highest(tmp_path):
    frame = counts(A=(90, 200), B=(100, 200), C=(140, 200))
    run = Run(write_audit(tmp_path, frame, method={"reference": {"group": "b"}}, **COUNTED))
    assert run.figure("selection_impact_ratio", group="A")["status"] == "flag"
    for group, x in (("A", 90), ("C", 140)):
        named = run.figure("selection_ratio_to_reference", group=group)
        low, high = confint_proportions_2indep(x, 200, 100, 200, method="score", compare="ratio")
        assert (named["value"], named["low"], named["high"]) == approx(
            (x / 100, low, high), rel=1e-3
        )
        assert named.get("status") != "flag"
    with pytest.raises(InputError, match='nobody is in the group "D"'):
        Run(write_audit(tmp_path, frame, method={"reference": {"group": "D"}}, **COUNTED))


def test_compas_compares_black_defendants_with_white_ones():
    run = Run(EXPORT.with_name("compas") / "audit.yml")
    found = run.figure("selection_ratio_to_reference", race="African-American")
    assert found["value"] == approx(((990 + 532) / 3696) / ((1139 + 461) / 2454))  # ProPublica's


def test_a_vendors_audit_lists_its_employers_and_names_the_one_that_decides_a_flag(tmp_path):
    even = {"F": (50, 100), "M": (50, 100)}
    parts = [
        counts(**even).assign(firm="One", day="2026-01-05"),
        counts(**even, Declined=(25, 50)).assign(firm="Two", day="2026-03-01"),
        counts(F=(5, 100), M=(50, 100), C=(50, 100)).assign(firm="Three", day="2026-06-01"),
    ]
    data = {"count": "people", "kind": "pooled", "employer": "firm", "date": "day"}
    settings = COUNTED | {"data": data, "client": "Maker", "framework": "eeoc_guidelines"}
    run = Run(write_audit(tmp_path, pd.concat(parts), **settings))
    listed = {
        e["name"]: (e["count"], e["unknown"], e["period"]["end"]) for e in run.results["employers"]
    }
    assert listed == {
        "One": (200, 0, "2026-01-05"),
        "Two": (250, 50, "2026-03-01"),
        "Three": (300, 0, "2026-06-01"),
    }
    for firm, group, value in (("One", "F", 0.55), ("Three", "F", 1), ("Three", "C", None)):
        found = run.figure("selection_ratio_without_employer", {"without": firm}, group=group)
        assert found["value"] == approx(value)
    [whole] = (f for f in run.results["findings"] if f.get("notes") and not f["within"])
    assert whole["notes"]["without"] == ["Three (employer)", "1.00"]
    assert '["Vendor", "Maker"]' in run.text


def test_allocations_of_the_unknowns_by_hand(tmp_path):
    frame = counts(A=(150, 300), B=(30, 100), Declined=(80, 100))
    run = Run(write_audit(tmp_path, frame, **COUNTED))
    assert run.figure("selection_rate_of_unknowns", group=None)["value"] == 0.8
    won, lost = 80 * 30 / 180, 20 * 70 / 220
    expected = {
        "size": ((30 + 20) / 125) / ((150 + 60) / 375),
        "outcome": ((30 + won) / (100 + won + lost)) / ((230 - won) / (400 - won - lost)),
        "double": ((30 + 32) / 140) / ((150 + 48) / 360),
    }
    for name, value in expected.items():
        found = run.figure("selection_ratio_with_unknowns", {"allocation": name}, group="B")
        assert found["value"] == approx(value)
    assert "could remove the flag on B" in run.findings("context")


def test_an_allocation_keeps_the_attribute_that_is_known(tmp_path):
    cells = [("F", "A", 30), ("F", "B", 30), ("M", "A", 40), ("M", "B", 40), ("M", "", 90)]
    rows = [(s, g, hired, k) for s, g, x in cells for hired, k in ((1, x), (0, 100 - x))]
    frame = pd.DataFrame(rows, columns=["sex", "group", "hired", "people"])
    settings = {"attributes": {"sex": "sex", "group": "group"}, "intersections": [["sex", "group"]]}
    run = Run(write_audit(tmp_path, frame, **COUNTED | settings))
    for name in ("size", "outcome", "double"):
        within = {"allocation": name}
        found = run.figure("selection_ratio_with_unknowns", within, sex="Female", group="A")
        assert found["value"] == approx(0.3 / ((40 + 45) / 150))
    assert "remove the flag" not in run.findings("context")


def test_tools_that_run_opposite_ways_cannot_leave_a_shared_truth_to_follow_them(tmp_path):
    tools = [
        {"name": "Screen", "decision": "a"},
        {"name": "Risk", "decision": {"column": "b", "favourable": False}},
    ]
    path = write_audit(tmp_path, "sex,a,b,c\nF,1,0,1\n", decision=None, tools=tools, truth="c")
    with pytest.raises(InputError, match="`truth` cannot follow them"):
        auditlib.open_audit(path)


def test_tools_with_like_names_keep_their_own_questions(tmp_path):
    decisions = {"C++": "a", "C#": "b"}
    tools = [
        {"name": n, "decision": {"column": c, "positive": "yes", "favourable": True}}
        for n, c in decisions.items()
    ]
    text = "sex,a,b\nF,yes,no\nM,no,yes\nM,maybe,maybe\n"
    audit = auditlib.open_audit(write_audit(tmp_path, text, decision=None, tools=tools))
    assert [q.id for q in audit.questions] == ["outcomes.decision.c_1", "outcomes.decision.c_2"]


def test_a_tool_that_few_took_does_not_borrow_the_whole_files_size_and_period(tmp_path):
    text = "sex,main,pilot,day,firm,n\nF,1,,2026-01-05,A,900\nM,0,,2026-09-05,B,900\n"
    text += "F,1,7,2026-03-02,A,30\nM,0,3,2026-03-09,A,39\n"
    tools = [{"name": "Main", "decision": "main"}, {"name": "Pilot", "score": "pilot"}]
    data = {"count": "n", "date": "day", "employer": "firm"}
    audit = auditlib.open_audit(write_audit(tmp_path, text, decision=None, tools=tools, data=data))
    said = {own.code: own.message for own in audit.tally.warnings}
    assert said["low_row_count"].startswith("Pilot. It has results for 69 of the 1,869 people")
    assert "only from 2026-03 to 2026-03 and from 1 of the 2 sources" in said["partial_tool"]
    assert not any(own.message.startswith("Main.") for own in audit.tally.warnings)
