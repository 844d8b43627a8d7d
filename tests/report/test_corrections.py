"""A corrected issue says what it replaces, and exactly what changed."""

import json
import shutil

import pytest
from helpers import FIXTURE, Run, command, edit_json, html_text, pdf_pages, records, write_audit

from auditlib import InputError, run_audit
from auditlib.publish.listing import list_bundles

pytestmark = pytest.mark.usefixtures("no_kernel")
BEFORE = {("F",): (300, 1000), ("M",): (500, 1000), ("?",): (1, 4)}
AFTER = BEFORE | {("F",): (306, 1000)}
OPINION = "We examined the records.\n\nWomen advanced {} often."
REASON = "Six <b>offers</b> were recorded as rejections."
WHO = {"system": {"name": "Screener"}, "auditor": {"name": "A Firm"}, "date": "2026-12-01"}
SIGNERS = {"signatory": "First partner", "reviewer": "Second partner"}


def audit(folder, cells, often="less", settings=None, **report):
    report = SIGNERS | {"opinion": OPINION.format(often)} | report
    frame, data = records(cells, "sex"), {"count": "n"}
    return write_audit(folder, frame, data=data, report=report, **WHO | (settings or {}))


def correcting(bundle, number="1-A"):
    return {"number": number, "supersedes": {"bundle": str(bundle), "reason": REASON}}


@pytest.fixture(scope="module")
def issues(tmp_path_factory):
    folder = tmp_path_factory.mktemp("issues")
    first = run_audit(audit(folder / "work", BEFORE, number="1"), out=folder / "first")
    path = audit(folder / "work", AFTER, "much less", {"title": "New"}, **correcting(first))
    return first, run_audit(path, out=folder / "second")


def changes(results, part):
    return {row["what"]: (row["before"], row["now"]) for row in results["supersedes"][part]}


def test_it_lists_the_data_the_settings_the_words_and_the_figures(issues):
    results = json.loads((issues[1] / "results.json").read_text())
    data = changes(results, "data")
    assert len(set(data.pop("File 1, and its fingerprint"))) == 2
    assert data == {
        "hired: “1”": ("801, read as Favourable", "807, read as Favourable"),
        "hired: “0”": ("1,203, read as Unfavourable", "1,197, read as Unfavourable"),
    }
    settings = changes(results, "settings")
    assert (settings.keys(), settings["report.number"]) == (
        {"title", "report.number"},
        ("1", "1-A"),
    )
    assert changes(results, "words") == {
        "opinion": (OPINION.format("less"), OPINION.format("much less"))
    }
    figures = changes(results, "figures")
    assert [own.split()[0] for own in figures["Selection impact ratio: Female"]] == ["0.6", "0.612"]
    assert "Selection rate: Male" not in figures


def test_the_cover_says_what_is_replaced_and_nothing_speaks_of_chance(issues):
    cover = pdf_pages(issues[1] / "report.pdf")[0]
    for words in ("Report number 1-A", "replaces report 1,", REASON, "Reviewer's signature"):
        assert words in cover
    text = html_text((issues[1] / "report.html").read_text("utf-8"))
    section = text[text.index("This is an exact comparison") :].partition("2. Are groups")[0]
    assert "Selection rate: Female 30.0%, 300 of 1,000 30.6%, 306 of 1,000" in section
    assert "chance" not in section and "We examined" not in section
    assert "since the last audit" not in text.lower()


def test_the_list_marks_the_replaced_one_and_compare_points_to_the_correction(issues, capsys):
    listed = [(own.number, own.status, own.superseded_by) for own in list_bundles(issues[0].parent)]
    assert listed == [("1", "superseded", "second"), ("1-A", "final", None)]
    assert "first is superseded by second" in command(capsys, "list", issues[0].parent)[1]
    assert "is a corrected issue" in command(capsys, "compare", *issues)[1]


def test_it_is_run_again_without_the_bundle_that_it_replaces(issues, tmp_path, capsys):
    copy = shutil.copytree(
        issues[0].parent, tmp_path / "all", ignore=shutil.ignore_patterns("first")
    )
    assert str(issues[0]) not in (copy / "second/audit.yml").read_text()
    status, printed = command(capsys, "verify", copy / "second", "--rerun")
    assert (status, "So do the reports" in printed) == (0, True)


def test_an_issue_that_changes_only_its_number_lists_only_that(issues, tmp_path):
    results = Run(audit(tmp_path, BEFORE, **correcting(issues[0]))).results
    parts = "conclusions", "data", "settings", "words", "figures"
    assert [what for part in parts for what in changes(results, part)] == ["report.number"]


def test_an_id_that_is_filtered_out_is_not_printed(issues, tmp_path):
    frame = records(AFTER, "sex").assign(id=lambda own: [f"secret{i}" for i in range(len(own))])
    data = {"count": "n", "id": "id", "where": {"id": {"exclude": "secret5"}}}
    run = Run(write_audit(tmp_path, frame, data=data, report=correcting(issues[0])))
    assert "(hidden)" in str(changes(run.results, "settings"))
    assert "secret" not in run.text + json.dumps(run.results)


def test_a_report_of_the_first_release_can_be_corrected(tmp_path):
    run = Run(audit(tmp_path, AFTER, **correcting(FIXTURE / "bundle")))
    assert "An earlier release of auditlib made that report" in run.text


def test_what_cannot_be_superseded(issues, tmp_path):
    def refused(message, settings=None, **report):
        with pytest.raises(InputError, match=message):
            Run(audit(tmp_path, AFTER, settings=settings, **report))

    refused("a number of its own", **correcting(issues[0], "1"))
    refused("name the same bundle", {"previous": str(issues[0])}, **correcting(issues[0]))
    refused("Cannot read", **correcting(tmp_path / "absent"))
    edited = shutil.copytree(issues[0], tmp_path / "edited")
    edit_json(edited / "results.json", lambda results: results.update(flags=0))
    refused("results.json has been changed", **correcting(edited))


def test_a_correction_does_not_lengthen_an_audits_life(tmp_path):
    frame = records({(*key, "White"): own for key, own in AFTER.items()}, "sex", "race")
    city = {"framework": "nyc_ll144", "attributes": {"sex": "sex", "race_ethnicity": "race"}}
    city["data"] = {"count": "n"}
    first = run_audit(write_audit(tmp_path, frame, date="2026-01-15", **city), out=tmp_path / "a")
    run = Run(write_audit(tmp_path, frame, date="2026-02-10", report=correcting(first), **city))
    assert (run.results["date"], run.results["expires"]) == ("2026-02-10", "2027-01-15")


def test_next_years_audit_does_not_go_out_as_last_years_correction(issues, tmp_path):
    def asked(year, **settings):
        data = {"count": "n", "period": {"start": f"{year}-01-01", "end": f"{year}-06-30"}}
        path = write_audit(tmp_path, records(AFTER, "sex"), data=data, **WHO, **settings)
        return path, [question["id"] for question in Run(path).results["questions"]]

    first = run_audit(asked(2025)[0], out=tmp_path / "first")
    assert asked(2025, report=correcting(first))[1] == []
    assert asked(2026, report=correcting(first))[1] == ["issue.period"]
    copied = asked(2026, report=correcting(issues[0]), previous=str(issues[1]))
    assert copied[1] == ["issue.number", "issue.previous"]
