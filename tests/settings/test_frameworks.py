"""Frameworks as data, and the obligations that they bring."""

import re

import pytest
import yaml
from helpers import ROOT, Run, front, write_audit

from auditlib.cli import main
from auditlib.resources import EXAMPLES, FRAMEWORKS
from auditlib.settings.framework import Framework, bundled_frameworks

LAWS = {law.id: law for law in bundled_frameworks()}
DATA = "sex,race,hired,n\nF,White,1,40\nF,White,0,60\nM,Asian,1,50\nM,Asian,0,50\nM,NHPI,1,1\n"
MAPPED = {"attributes": {"sex": "sex", "race_ethnicity": "race"}}
DECLARED = {
    "client": "E",
    "system": {"name": "S", "distribution_date": "2026-01-01"},
    "auditor": {"name": "A", "worked_on_tool": "no", "employed": "no", "financial_interest": "no"},
    "exclusion_reason": "One person.",
    "accept": {"public.small_groups": "The rule requires it."},
}


def run(tmp_path, law, data=None, today="2026-12-25", **settings):
    data = {"count": "n", "source": "HR", "kind": "historical", **(data or {})}
    return Run(
        write_audit(tmp_path, DATA, data=data, framework=law, **MAPPED | settings), today=today
    )


def statuses(run):
    return {a["id"]: (a["status"], a["basis"]) for a in run.results["obligations"]}


@pytest.mark.parametrize("law", LAWS.values(), ids=LAWS)
def test_every_framework_makes_a_report(tmp_path, law):
    found = run(tmp_path, law.id)
    assert found.figure("selection_rate", sex="Female")["value"] == 0.4
    assert len(found.results.get("obligations", [])) == len(law.obligations)
    assert bool(found.document.public()) == bool(law.public_summary)
    untested = {entry["attribute"] for entry in found.results["coverage"] if not entry["tested"]}
    assert untested == set(law.attributes) - {"sex", "race_ethnicity"}
    assert "framework_status" in found.codes or law.status in ("in_force", "voluntary")
    assert found.text.count("not verified]") + found.text.count('not verified"]') >= sum(
        obligation.checked == "unverified" for obligation in law.obligations
    )
    # papermill's own YAML reader must find the same framework in the file.
    assert (
        Framework(**yaml.safe_load((FRAMEWORKS / f"{law.id}.yml").read_text("utf-8"))["framework"])
        == law
    )


def test_no_framework_is_named_in_the_library():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "auditlib").rglob("*.py"))
    assert len(LAWS) >= 20
    assert [name for name in LAWS if name != "custom" and f'"{name}"' in source] == []


def test_a_new_framework_is_one_file(tmp_path):
    law = {
        "id": "mine",
        "name": "House rules",
        "mode": "checklist",
        "jurisdiction": "Here",
        "description": "d",
        "status": "voluntary",
        "checked_on": "2026-01-01",
        "threshold": 0.85,
        "wording": {"people": "tenants"},
    }
    (tmp_path / "mine.yml").write_text(yaml.safe_dump({"framework": law}))
    found = run(tmp_path, "mine.yml")
    assert found.results["settings"]["threshold"] == 0.85
    assert " tenants" in found.text


def test_only_harm_to_the_older_group_is_flagged_under_the_adea(tmp_path):
    def younger_and_older(text):
        found = Run(
            write_audit(
                tmp_path, text, framework="adea", attributes={"age": "age"}, data={"count": "n"}
            )
        )
        return [
            found.figure("selection_impact_ratio", age=g)["status"]
            for g in ("Under 40", "40 and over")
        ]

    assert younger_and_older("age,hired,n\n39,1,10\n39,0,90\n40,1,90\n40,0,10\n") == [
        "pass",
        "pass",
    ]
    assert younger_and_older("age,hired,n\n39,0,10\n39,1,90\n40,0,90\n40,1,10\n") == [
        "pass",
        "flag",
    ]


def test_a_complete_city_audit_is_final_and_shows_every_category(tmp_path):
    found = run(tmp_path, "nyc_ll144", date="2026-03-01", **DECLARED)
    assert (found.results["status"], found.results["expires"]) == ("final", "2027-03-01")
    assert found.figure("selection_rate", sex="Female", race_ethnicity="Asian")["total"] == 0
    tables = [block for block in found.document.public() if block["kind"] == "table"]
    assert [len(table["rows"]) for table in tables] == [2, 7, 14]
    assert "One person." in str(found.document.public())
    answers = statuses(found)
    for name in ("audit_current", "independent_auditor", "selection_rates", "small_categories"):
        assert answers[name] == ("met", "computed")
    assert answers["scoring_rates"] == answers["candidate_notice"] == ("not_assessed", None)


def test_the_results_outweigh_a_declaration(tmp_path):
    auditor = DECLARED["auditor"] | {"relationship": "independent", "financial_interest": "yes"}
    claims = dict.fromkeys(
        [
            "audit_current",
            "independent_auditor",
            "small_categories",
            "data_explained",
            "data_notice",
        ],
        "met",
    )
    settings = DECLARED | {"auditor": auditor, "exclusion_reason": None, "obligations": claims}
    found = run(tmp_path, "nyc_ll144", {"kind": "test"}, date="2025-12-24", **settings)
    assert [statuses(found)[name] for name in claims] == [("not_met", "computed")] * 4 + [
        ("met", "declared")
    ]
    assert found.results["missing"] == ["data.explanation", "exclusion_reason"]
    assert {"not_independent", "draft", "expired"} <= set(found.codes)
    assert "Not an independent audit." in str(found.document.public())


def test_a_checklist_runs_with_no_data():
    found = Run(EXAMPLES / "hiring_checklist" / "audit.yml")
    assert found.results["estimates"] == []
    assert statuses(found)["no_discrimination"] == ("not_assessed", None)
    assert statuses(found)["notice"] == ("partly_met", "declared")
    assert "not_independent" in found.codes
    assert "no records and no model were supplied" in found.text


def test_an_assessment_puts_its_questions_first_and_marks_an_unproven_guardrail():
    found = Run(EXAMPLES / "credit_assessment" / "audit.yml")
    assert found.text.index("obligations met?") < found.text.index("selected at similar rates?")
    assert [m["basis"] for m in found.results["mitigations"]] == ["declared", "unproven"]


def test_text_edits_count_towards_coverage():
    found = Run(EXAMPLES / "language_model" / "audit.yml", framework="eeoc_guidelines")
    tested = {entry["attribute"]: entry["tested"] for entry in found.results["coverage"]}
    assert (tested["sex"], tested["religion"], tested["national_origin"]) == (True, True, False)
    assert "incomplete_transcript" not in found.codes
    assert "Wheelchair user" in found.findings("established")


def test_answers_do_not_carry_over_to_another_framework():
    found = Run(EXAMPLES / "hiring_checklist" / "audit.yml", framework="connecticut_pa26_15")
    assert set(statuses(found).values()) == {("not_assessed", None)}


def test_the_command_lists_them_and_shows_one(capsys):
    assert main(["frameworks"]) == main(["frameworks", "adea"]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert all(name in out for name in LAWS)
    assert all(obligation.citation in out for obligation in LAWS["adea"].obligations)


@pytest.mark.parametrize(
    ("attributes", "young", "old"),
    [
        ({"age": {"column": "a", "bands": [30, 40]}}, "35", "50"),
        ({"age": "a"}, "18-39", "40+"),
        ({"age_band": "a"}, "25", "50"),
    ],
)
def test_no_group_under_40_is_flagged_under_the_adea(tmp_path, attributes, young, old):
    def flags(first, second):
        text = f"a,hired,n\n{first},1,100\n{first},0,400\n{second},1,250\n{second},0,250\n"
        path = write_audit(
            tmp_path, text, framework="adea", attributes=attributes, data={"count": "n"}
        )
        return Run(path).results["flags"]

    assert (flags(young, old), flags(old, young)) == (0, 1)


def test_a_what_if_is_never_final_and_is_not_for_posting(tmp_path):
    found = run(tmp_path, "nyc_ll144", what_if=True, **DECLARED)
    assert (found.results["status"], found.document.public()) == ("draft", [])


def test_of_the_auditors_answer_and_the_computed_one_the_less_favourable_stands(tmp_path):
    def status(answer, **declared):
        given = {"obligations": {"independent_auditor": {"status": answer, "statement": "Asked."}}}
        found = run(tmp_path, "nyc_ll144", **DECLARED | declared | given)
        return statuses(found)["independent_auditor"][0]

    employed = DECLARED["auditor"] | {"employed": "yes"}
    assert [status("met"), status("not_met")] == ["met", "not_met"]
    assert status("met", auditor=employed) == "not_met"


@pytest.mark.parametrize(
    ("day", "waiting", "stale"),
    [("2026-12-31", True, False), ("2027-01-01", False, False), ("2027-09-01", False, True)],
)
def test_a_laws_status_follows_the_audits_date(tmp_path, day, waiting, stale):
    text = run(tmp_path, "colorado_sb26_189", today=day).text
    assert ("not yet in force" in text, "may have changed since" in text) == (waiting, stale)


@pytest.mark.parametrize("law", LAWS.values(), ids=LAWS)
def test_no_cover_says_which_sources_were_read(tmp_path, law):
    assert not re.search("verified|was read|were read|could not be", front(run(tmp_path, law.id)))


@pytest.mark.parametrize(("law", "asks"), [("nyc_ll144", True), ("ecoa_reg_b", False)])
def test_inferred_groups_are_said_to_be(tmp_path, law, asks):
    race = {"column": "race", "inferred": "surname and ZIP code"}
    found = run(tmp_path, law, attributes={"sex": "sex", "race_ethnicity": race}, **DECLARED)
    assert "surname and ZIP code" in found.text and "guessed." not in found.text
    assert ("inferred.race_ethnicity" in {q["id"] for q in found.results["questions"]}) == asks


@pytest.mark.parametrize(
    ("day", "asked"),
    [("2062-03-01", ["date.future"]), ("2025-12-31", ["date.first_use"]), ("2026-01-01", [])],
)
def test_a_date_that_cannot_be_right_asks(tmp_path, day, asked):
    found = run(tmp_path, "nyc_ll144", date=day, **DECLARED)
    assert [own["id"] for own in found.results["questions"]] == asked
    assert (found.results["status"] == "draft") == bool(asked)
    assert ("can be relied on until" in found.text) == (not asked)
