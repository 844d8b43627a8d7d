"""Signing and correcting in the workbook, and the slips that must lose nothing."""

import datetime as dt
import shutil
from pathlib import Path

import pytest
from signing_support import PASSWORD, certificate
from workbench_support import (
    click,
    coded_workbook,
    control,
    explorer,
    markup,
    text,
    unfold,
    value,
    walk,
)

from auditlib.publish.signatures import checked_signatures
from auditlib.settings.described import every_setting
from auditlib.settings.loading import read_yaml
from auditlib.workbench.history import History
from auditlib.workbench.workbook import Workbook

ROWS = (
    "F,White,White,no,Cook,yes,80\nM,Asian,Asian,yes,Cook,no,20\nM,White,Asian,no,Driver,yes,70\n"
)
AUDIT = """\
framework: custom
data: a.csv
attributes: {sex: sex, race_ethnicity: {column: race, hispanic: latino}}
decision: hired
score: {column: score, higher_is_better: true, cutoff: 50}
by: job
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *args, **kwargs: None)
    Path("a.csv").write_text(f"sex,race,race2,latino,job,hired,score\n{ROWS}")
    Path("audit.yml").write_text(AUDIT)


def unfold_all(root):
    while closed := [w for w in walk(root) if getattr(w, "titles", 0) and w.selected_index is None]:
        for fold in closed:
            fold.selected_index = 0


def test_two_people_sign_and_the_links_lead_to_the_signed_pdf(example_bundle):
    bundle = shutil.copytree(example_bundle, Path("outputs/b"))
    page = History()
    page.refresh()
    form = unfold(page, "Sign this bundle")
    for name, password in [("First", "guess"), ("First", PASSWORD), ("Second", PASSWORD)]:
        certificate(Path(), name)
        control(form, "Key file").value = f'"{name}.p12"'
        control(form, "Password or PIN").value = password
        click(form, "Sign")
        assert ("password is wrong" in text(form)) == (password == "guess")
        assert not control(form, "Password or PIN").value
    assert len(checked_signatures(bundle)) == 2
    assert 'href="/files/outputs/b/signed/report.pdf"' in markup(page)
    assert "final 2" in text(page.table)
    control(page, "Trust").value = "Second.pem"
    click(page, "Verify")
    assert "Second.pem vouches" in text(page.message)
    assert "Name: First" in text(page.message) and "Name: Second" in text(page.message)


def test_a_correction_is_set_up_in_the_form(example_bundle):
    shutil.copytree(example_bundle, Path("outputs/b"))
    setup = Workbook("audit.yml").setup
    own = unfold(setup, "Your own words")
    corrects = control(own, "Report that this corrects")
    assert corrects.options == ("outputs/b",)
    corrects.value = "outputs/b"
    typed = {"Why it is replaced": "A slip.", "Report number": "2", "Reviewer's name": "Partner"}
    for label, words in typed.items():
        control(own, label).value = words
    click(setup, "Save")
    click(setup, "Replace")
    assert read_yaml(Path("audit.yml"))["report"] == {
        "supersedes": {"bundle": "outputs/b", "reason": "A slip."},
        "number": "2",
        "reviewer": {"name": "Partner"},
    }


def test_the_form_has_a_field_for_every_setting_of_the_report_and_the_alternatives():
    setup = Workbook("audit.yml").setup
    unfold_all(setup)
    keys = [key for key, own in every_setting() if not own.parts and own.shape != "named"]
    wanted = {key for key in keys if key.startswith(("report.", "alternatives.tol", "previous"))}
    assert len(wanted) > 20 and wanted <= setup.form.fields.keys()


def test_an_audit_is_saved_before_its_data_has_come():
    setup = Workbook().setup
    control(setup, "Title").value = "Next month's"
    click(setup, "Save")
    assert read_yaml(Path("audits/audit.yml"))["title"] == "Next month's"
    click(setup, "Save and run")
    assert not setup.runner.thread


def test_the_hispanic_column_and_a_filter_outlast_a_change_of_column():
    Path("audit.yml").write_text(AUDIT.replace("a.csv", "{path: a.csv, where: {job: Cook}}"))
    setup = Workbook("audit.yml").setup
    control(setup, "Race/ethnicity").value = "race2"
    assert setup.draft.get("attributes.race_ethnicity") == {"column": "race2", "hispanic": "latino"}
    setup.form.fields["by"].control.value = ""
    assert "Some values of “job” are still left out." in text(setup)


def test_a_second_exploration_asks_before_it_replaces_the_first():
    page = explorer(Workbook("audit.yml"))
    page.metric.value = "cutoff"
    for cutoff in ("71", "21"):
        page.cutoff.text.value = cutoff
        click(page, "Save as an audit file")
    assert "would be lost" in text(page.save) and "71" in text(page.save)
    assert "71" in Path("audits/explored.yml").read_text()


def test_a_run_says_which_settings_it_is_of(example_bundle, monkeypatch):
    bundle = shutil.copytree(example_bundle, Path("outputs/b"))
    setup = Workbook("audit.yml").setup

    def edited_meanwhile(*_, **__):
        control(setup, "Title").value = "Later"
        return bundle

    monkeypatch.setattr("auditlib.workbench.running.run_audit", edited_meanwhile)
    click(setup, "Save and run")
    setup.runner.thread.join()
    assert "report.pdf" in markup(setup.runner)
    assert "This run is of audit.yml, as it was saved at" in text(setup.runner)


def test_a_slip_gets_a_message_at_its_field():
    book = Workbook("audit.yml")
    fields = book.setup.form.fields
    empty = {"name": "b.csv", "size": 0, "content": memoryview(b""), "type": ""}
    empty["last_modified"] = dt.datetime.now()
    control(book.setup, "Upload a file").value = [empty]
    assert "b.csv is empty" in text(book.setup.data)
    Path("logo.gif").write_bytes(b"GIF89a")
    unfold(book.setup, "Your own words")
    fields["report.logo"].control.value = "logo.gif"
    assert "PNG" in text(fields["report.logo"].problem)
    fields["score.cutoff"].control.value = "60%"
    assert "go up to 80" in text(fields["score.cutoff"].problem)
    page = explorer(book)
    page.metric.value, page.cutoff.text.value = "cutoff", "60%"
    assert "go up to 80" in text(page.results)


def test_a_sheet_of_codes_is_said_not_to_be_data():
    coded_workbook("export.xlsx")
    setup = Workbook().setup
    control(setup, "Data file").value = "export.xlsx"
    control(setup, "Sheet “Applicants”, 1,226 rows").value = True
    control(setup, "Id, or your own file").value = "custom"
    for said, meaning in {"1": "Male", "2": "Female", "Offer": "Yes", "Out": "No"}.items():
        value(setup, said).label = meaning
    click(setup, "It is not data")
    assert "holds no records" in str(setup.draft.get("accept"))


def test_a_fault_in_one_tool_stands_beside_that_tools_field():
    tools = "tools: [{name: A, decision: hired}, {name: B, decision: {column: job}}]\n"
    Path("audit.yml").write_text(AUDIT.partition("decision:")[0] + tools)
    fields = Workbook("audit.yml").setup.form.fields
    told = [key for key, own in fields.items() if "not clear" in text(own.problem)]
    assert [key.rpartition(".")[0] for key in told] == ["tools.1.decision"]
