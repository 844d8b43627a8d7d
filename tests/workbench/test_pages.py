"""The three pages, driven through their widgets."""

import csv
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from helpers import Run
from workbench_support import click, control, explorer, markup, text, value

from auditlib.resources import DEFAULT_AUDIT, EXAMPLES
from auditlib.settings.loading import read_yaml
from auditlib.stored.results import read_results
from auditlib.workbench import reading
from auditlib.workbench.history import History
from auditlib.workbench.workbook import Workbook

pytestmark = pytest.mark.usefixtures("no_kernel")
# Men score 1 to 10 and women 1 to 5 twice over. Those with 4 or more were hired.
PEOPLE = [("Male", n) for n in range(1, 11)] + [("Female", n % 5 + 1) for n in range(10)]
DATA = "sex,score,outcome,qualified,job\n" + "".join(
    f"{sex},{n},{'onward' if n >= 4 else 'stop'},{int(n >= 5)},{'=A' if n % 2 else '<b>$x$'}\n"
    for sex, n in PEOPLE
)
AUDIT = """\
framework: custom
title: Small
data: people.csv
attributes: {sex: sex}
decision: {column: outcome, positive: onward}
score: {column: score, cutoff: 4}
truth: qualified
by: job
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *args, **kwargs: None)
    Path("people.csv").write_text(DATA)
    Path("audit.yml").write_text(AUDIT)


def test_the_controls_change_the_table_and_the_data_is_read_once():
    with patch.object(reading, "load_records", wraps=reading.load_records) as load:
        book = Workbook("audit.yml")
        page = explorer(book)
        assert "Female 10 4 40.0% 0.57" in text(page.results)
        control(page, "Score cutoff").value = "5"
        assert "What if:" in text(page.results)
        assert "Female 10 2 20.0% 0.33" in text(page.results)
        assert "8 of 20 selected (40.0%), lowest ratio by sex 0.33, accuracy 100.0%" in text(
            page.trade
        )
        control(page, "Threshold").value = "30%"
        assert "0 Flagged under 0.30" in text(page.results)
        control(page, "Shortlist size").value = "6"  # 5 men, and 1 place for 3 people tied at 5
        assert "Female 10 0.7" in text(page.results)
        control(page, "Job").label = "<b>$x$"
        control(page, "Metric").value = "decision"
        assert "Female 4 2 50.0%" in text(page.results)
        assert "<b>" not in markup(page) and "$x$" not in markup(page)
        click(book, "Explore this audit")
    assert load.call_count == 1


@pytest.mark.parametrize("label", ["Score cutoff", "Threshold", "Smallest share", "Shortlist size"])
def test_bad_input_takes_the_place_of_the_figures(label):
    page = explorer(Workbook("audit.yml"))
    control(page, label).value = "lots"
    assert '"lots"' in text(page.results)
    assert "<table" not in markup(page.results) and "`" not in text(page.results)
    assert control(page, label).value == "lots"


def test_the_default_example_opens_on_the_attribute_that_its_generator_marks_down_most():
    assert "Selection rate by race/ethnicity" in text(explorer(Workbook()).results)


def test_a_saved_exploration_reports_what_was_shown():
    page = explorer(Workbook("audit.yml"))
    control(page, "Score cutoff").value = "5"
    control(page, "Threshold").value = "0.3"
    click(page, "Save as an audit file")
    assert "Give a reason" in text(page.save) and not Path("audits").exists()
    control(page, "Reason for departing").value = "A trial"
    click(page, "Save as an audit file")
    run = Run("audits/explored.yml")
    ratio = run.figure("selection_impact_ratio", sex="Female")
    assert (ratio["value"], ratio["status"]) == (pytest.approx(2 / 6), "pass")
    assert run.results["title"] == "What if the cutoff were 5? Small"
    assert "what_if" in run.codes and "real cutoff" not in run.text


def test_mitigations_are_shown_and_weights_are_exported_as_text():
    page = explorer(Workbook("audit.yml"))
    page.mitigations.selected_index = 1
    assert "US employment law forbids" in text(page.mitigations)
    assert "Male 7 70.0% 5 6 60.0%" in text(page.mitigations)  # 11 of 20, so 6 of 10
    control(page, "Job").label = "=A"
    click(page, "Export weights")
    rows = list(csv.reader(Path("outputs/weights.csv").read_text("utf-8-sig").splitlines()))
    # 5 of the 11 with odd scores are qualified, and 2 of the 6 women among them.
    assert ["'=A", "Female", "favourable", "2", str(6 * 5 / (11 * 2))] in rows


def test_four_steps_make_an_audit_file_with_problems_beside_their_fields():
    setup = Workbook().setup
    control(setup, "Title").value = "Mine"
    control(setup, "First used").value = "soon"
    assert "year-month-day" in text(setup.form.fields["system.distribution_date"].problem)
    control(setup, "Quantitative audit").value = "custom"
    assert control(setup, "First used").value == "soon"
    control(setup, "First used").value = ""
    control(setup, "Data file").value = "peeple.csv"
    assert 'Did you mean "people.csv"?' in text(setup.form.fields["data.path"].problem)
    setup.data.upload("people.csv", DATA.encode())
    assert control(setup, "Decision").value == "outcome"
    assert "not clear which mean yes" in text(setup.reading)
    assert value(setup, "onward").description == "“onward” (11)"
    value(setup, "onward").value = "Yes"
    assert value(setup, "stop").value == "No"
    control(setup, "Threshold").value = "0.9"
    assert "needs a “Reason for departing”" in text(setup.form.fields["overrides.reason"].problem)
    control(setup, "Reason for departing").value = "Policy"
    click(setup, "Save")
    assert read_yaml(Path("audits/audit.yml")) == {
        "framework": "custom",
        "title": "Mine",
        "data": {"path": "people.csv"},
        "attributes": {"sex": "sex"},
        "decision": {"column": "outcome", "positive": ["onward"]},
        "score": {"column": "score"},
        "truth": {"column": "qualified"},
        "by": "job",
        "overrides": {"threshold": "0.9", "reason": "Policy"},
    }


def test_a_column_brings_its_own_fields_and_takes_them_away():
    setup = Workbook("audit.yml").setup
    control(setup, "Decision").value = "qualified"
    assert [value(setup, own).value for own in "01"] == ["No", "Yes"]
    assert setup.draft.get("decision") == {"column": "qualified"}
    control(setup, "Score").value = ""
    assert setup.draft.get("score") is None and "score.cutoff" not in setup.form.fields
    control(setup, "Add an attribute").value = "age"
    control(setup, "Age").value = "score"
    control(setup, "Cut at").value = "3, 6"
    control(setup, "Intersections").index = [0]
    assert setup.draft.get("attributes.age") == {"column": "score", "bands": ["3", "6"]}
    assert setup.draft.get("intersections") == [["sex", "age"]]


def test_nothing_is_overwritten_or_discarded_without_consent():
    book = Workbook("audit.yml")
    control(book.setup, "Title").value = "Changed"
    click(book, "New audit")
    click(book.confirm, "Cancel")
    click(book.setup, "Save")
    assert Path("audit.yml").read_text() == AUDIT
    click(book.setup, "Replace")
    assert Path("audit.yml").read_text() == AUDIT.replace("Small", "Changed")
    control(book.setup, "Save as").value = str(DEFAULT_AUDIT)
    click(book.setup, "Save")
    assert "inside auditlib" in text(book.setup.save)
    book.setup.data.upload("a.csv", DATA.encode())
    book.setup.data.upload("a.csv", b"sex,hired\nMale,1\n")
    assert Path("audits/a.csv").read_text() == DATA
    assert control(book.setup, "Data file").value == "audits/a-2.csv"


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/audit.yml")), ids=lambda p: p.parent.name)
def test_every_example_opens_unchanged_and_shows_each_metric(path):
    book = Workbook(path)
    assert not book.message.value and book.setup.draft.content == read_yaml(path)
    if "data" in book.setup.draft.content:
        page = explorer(book)
        for _, metric in page.metric.options:
            page.metric.value = metric
            assert "<table" in page.results.value
    assert "auditlib failed" not in text(book)
    assert "application/vnd.jupyter.widget-view+json" in book._repr_mimebundle_()


def test_pairs_can_be_cut_down_to_those_that_flipped():
    page = explorer(Workbook(EXAMPLES / "language_model" / "audit.yml"))
    everything = len(page.found)
    assert "<mark>" in page.pair.value
    page.flipped.value = True
    assert 0 < len(page.found) < everything
    assert all(pair.before.choice != pair.after.choice for pair in page.found)
    assert "The answer flipped." in text(page)
    page.flipped.value, page.test.value = (
        False,
        next(c for _, c in page.test.options if c.kind == "order"),
    )
    assert "attorney or paralegal" in text(page) and "paralegal or attorney" in text(page)


def test_past_audits_are_run_again_compared_verified_and_deleted():
    Path("audit.yml").write_text(AUDIT.partition("score:")[0])
    book = Workbook("audit.yml")
    click(book.setup, "Save and run")
    click(book.setup, "Save and run")
    assert text(book.setup.save.message) == "Saved audit.yml."
    book.setup.runner.thread.join()
    [first] = Path("outputs").iterdir()
    assert f'href="/files/outputs/{first.name}/report.pdf"' in markup(book.setup.runner)

    page = History()
    control(page, "New title").value = "Again"
    click(page, "Retitle and run again")
    click(page, "Retitle and run again")
    assert not text(page.message)
    page.runner.thread.join()
    [second] = set(Path("outputs").iterdir()) - {first}
    assert (read_results(first).title, read_results(second).title) == ("Small", "Again")
    assert page.bundle.options == (second.name, first.name)
    control(page, "Earlier bundle").value = second.name
    click(page, "Compare")
    assert "The gaps in both audits" in text(page.message)
    click(page, "Verify")
    assert "Every file matches" in text(page.message)
    click(page, "Refresh")
    assert "Every file matches" not in text(page)

    shutil.copy("people.csv", first)
    click(page, "Verify")
    assert "people.csv is added" in text(page.message)
    click(page, "Delete…")
    assert "also holds people.csv" in text(page.message) and not page.confirm.children
    control(page, "Bundle").value = second.name
    Path("audits/next.yml").write_text(f"{AUDIT}previous: ../outputs/{second.name}")
    click(page, "Delete…")
    assert second.exists() and "named by audits/next.yml" in text(page.confirm)
    twice = control(page, "Delete for good")
    twice.click()
    twice.click()
    assert text(page.message) == f"Deleted {second.name}."
    click(book, "New audit")
    assert "report.pdf" not in markup(book.setup)
    assert list(Path("outputs").iterdir()) == [first]
