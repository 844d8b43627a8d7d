"""A client's awkward files go through the form with no YAML, and nothing typed is lost."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import Run
from ipywidgets.widgets.widget import _instances
from workbench_support import click, coded_workbook, control, text, unfold, value, walk

from auditlib import open_audit
from auditlib.resources import EXAMPLES
from auditlib.settings.described import every_setting
from auditlib.settings.loading import read_yaml
from auditlib.workbench.messages import in_words
from auditlib.workbench.workbook import Workbook

AUDIT = (
    "framework: nyc_ll144\ntitle: Old\ndata: a.csv\nattributes: {sex: sex, race_ethnicity: race}\n"
)
AUDIT += "decision: hired\nobligations: {test_data: met}\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("sex,race,hired\nF,White,yes\nM,Asian,no\n")
    Path("audit.yml").write_text(AUDIT)


def new(framework="custom", **files):
    """A new form, with the first of these frames as its data."""
    setup = Workbook().setup
    control(setup, "Id, or your own file").value = framework
    for name, frame in files.items():
        frame.to_csv(f"{name}.csv", index=False)
    control(setup, "Data file").value = f"{next(iter(files))}.csv" if files else ""
    return setup


def saved(setup):
    click(setup, "Save")
    assert "Saved" in text(setup.save), text(setup.save)
    return open_audit("audits/audit.yml")


def test_sheets_codes_and_a_late_status_are_answered_in_the_form():
    coded_workbook("export.xlsx")
    setup = new()
    control(setup, "Data file").value = "export.xlsx"
    assert "Tick the sheet to read" in text(setup.data)
    control(setup, "Sheet “Applicants”, 1,226 rows").value = True
    assert [value(setup, own).description for own in ("9", "Withdrew")] == [
        "“9” (20)",
        "“Withdrew” (5)",
    ]
    assert value(setup, "1").label == "Choose…"
    meanings = {"1": "Male", "2": "Female", "9": "Unknown", "Offer": "Yes", "Out": "No"}
    for own, meaning in (meanings | {"Withdrew": "Neither: leave them out"}).items():
        value(setup, own).value = meaning
    assert "Open question. The sheet" in text(setup.questions) and "`" not in text(setup)
    control(setup, "Reason to let it stand").value = "Last year's."
    assert not saved(setup).questions
    assert Run("audits/audit.yml").figure("selection_impact_ratio", sex="Female")["value"] == 0.6


def test_a_value_after_many_rows_is_listed_and_a_group_can_be_named():
    frame = pd.DataFrame(
        {"sex": ["F", "M"] * 60_000 + ["X7"], "status": ["hired", "rejected"] * 60_000 + ["hold"]}
    )
    setup = new(long=frame)
    assert value(setup, "hold").label == "Choose…"
    value(setup, "hold").value = "No"
    value(setup, "X7").value = "Another name…"
    control(setup, "Name for “X7”").value = "Nonbinary"
    tally = saved(setup).tally
    assert not tally.questions and "Nonbinary" in tally.groups["sex"].cat.categories
    assert tally.count[tally.fact("decision") == 1].sum() == 60_000


def test_race_and_ethnicity_can_share_their_codes():
    frame = pd.DataFrame({"race": [1, 2, 1, 2], "eth": [1, 2, 2, 3], "hired": ["yes", "no"] * 2})
    setup = new(coded=frame)
    value(setup, "1").value, value(setup, "2").value = "White", "Asian"
    control(setup, "Hispanic or Latino").value = "eth"
    value(setup, "1", 1).value = "Hispanic or Latino"
    value(setup, "2", 1).value = "Not Hispanic or Latino"
    value(setup, "3").value = "No answer"
    tally = saved(setup).tally
    counts = pd.Series(tally.count).groupby(tally.groups["race_ethnicity"]).sum()
    assert (counts.to_dict(), tally.questions) == (
        {"Hispanic or Latino": 1, "White": 1, "Asian": 2},
        [],
    )


def test_the_folded_settings_make_a_whole_audit():
    rng, n = np.random.default_rng(0), 600
    columns = {"who": rng.integers(400, size=n), "req": 1, "site": rng.choice(["NY", "test"], n)}
    columns |= {name: rng.choice(["yes", "no"], n) for name in ("screen", "video")}
    columns |= {
        "pts": rng.random(n),
        "kind": rng.choice([1, 2, 7], n),
        "day": pd.date_range("2025", periods=n),
    }
    people = pd.DataFrame({"person": range(400), "Gender": ["F", "M"] * 200})
    setup = new(main=pd.DataFrame(columns), people=people)
    join = unfold(setup, "Join other files")
    click(join, "Add a file")
    for label, chosen in {
        "Data file": "people.csv",
        "Match on": "who",
        "Its own key": "person",
    }.items():
        control(join, label).value = chosen
    control(setup, "Sex").value, control(setup, "Date").value = "Gender", "day"
    tools = unfold(setup, "Several tools")
    for i in (0, 1):
        click(tools, "Add a tool")
        setup.form.fields[f"tools.{i}.name"].control.value = f"Tool {i}"
    setup.form.fields["tools.0.score.column"].control.value = "pts"
    stages = unfold(tools, "Stages of tool 2")
    for i, name in enumerate(["screen", "video"]):
        click(stages, "Add a stage")
        setup.form.fields[f"tools.1.stages.{i}.column"].control.value = name
    repeats = unfold(setup, "People who apply again")
    for label, chosen in {
        "Person": "who",
        "One row for each": "who",
        "One row for each, and": "req",
    }.items():
        control(repeats, label).value = chosen
    control(unfold(setup, "Keep only some rows"), "Filter by").value = "site"
    value(setup, "test").value = "Leave out"
    click(unfold(setup, "Controls, inputs"), "Add a control")
    control(setup, "Control 1").value = "kind"
    click(setup.questions, "They are codes")
    control(unfold(setup, "Reference groups"), "Reference: Sex").value = "Male"
    click(risk := unfold(setup, "Risk and mitigations"), "Add a mitigation")
    control(risk, "Mitigation").value, control(risk, "Kind").value = "Review", "process"
    own = unfold(setup, "Your own words")
    control(own, "Opinion").value = "It is sound."
    logo = (EXAMPLES / "hiring" / "logo.png").read_bytes()
    file = {"name": "logo.png", "type": "", "size": 1, "last_modified": pd.Timestamp(0, tz="UTC")}
    control(own, "Upload a logo").value = [file | {"content": memoryview(logo)}]
    assert saved(setup).authored.logo
    assert read_yaml(Path("audits/audit.yml")) == {
        "framework": "custom",
        "data": {
            "path": "../main.csv",
            "join": [{"path": "../people.csv", "key": "who", "its_key": "person"}],
            "date": "day",
            "person": "who",
            "one_per": {"columns": ["who", "req"]},
            "where": {"site": {"exclude": ["test"]}},
        },
        "attributes": {"sex": {"column": "Gender"}},
        "tools": [
            {"name": "Tool 0", "score": {"column": "pts"}},
            {"name": "Tool 1", "stages": [{"column": "screen"}, {"column": "video"}]},
        ],
        "controls": [{"column": "kind", "categorical": "true"}],
        "method": {"reference": {"sex": "Male"}},
        "risk": {"mitigations": [{"name": "Review", "kind": "process"}]},
        "report": {"opinion": "It is sound.", "logo": "logo.png"},
    }


def test_a_note_on_a_section_and_a_check_of_the_law_are_typed_in_the_form():
    setup = new(mine=pd.DataFrame({"sex": [*"FM"], "hired": ["yes", "no"]}))
    own = unfold(setup, "Your own words")
    chooser = control(unfold(own, "Notes on sections"), "Add a note on")
    chooser.label = "Are groups selected at similar rates?"
    control(own, "Note").value = "Hiring was frozen in May."
    chooser.label = "What data was used?"  # chosen, and left empty
    control(unfold(own, "Framework status"), "Your check of the law").value = "No amendment since."
    control(own, "Checked on").value = "2026-01-05"
    report = saved(setup).report
    assert report.notes == {"selection": "Hiring was frozen in May."}
    checked = report.framework_status
    assert (checked.note, str(checked.checked_on)) == ("No amendment since.", "2026-01-05")


def test_what_a_columns_values_mean_comes_back_with_that_column():
    setup = new(coded=pd.DataFrame({"sex": [1, 2], "other": [1, 2], "hired": ["yes", "no"]}))
    value(setup, "1").value = "Male"
    control(setup, "Sex").value = "other"
    assert value(setup, "1").label == "Choose…"
    control(setup, "Sex").value = "sex"
    assert value(setup, "1").value == "Male"


def test_classes_are_ranked_by_their_values():
    setup = new(graded=pd.DataFrame({"sex": [*"FMF"], "grade": [*"BAC"]}))
    control(setup, "Class").value = "grade"
    for own, place in {"C": "3", "B": "1: the best", "A": "2"}.items():
        value(setup, own).value = place
    value(setup, "A").value = "1: the best"
    assert setup.draft.get("tiers.order") == [*"ABC"]
    value(setup, "B").value = "Unknown"
    assert [setup.draft.get(f"tiers.{own}") for own in ("order", "unknown")] == [["A", "C"], ["B"]]
    value(setup, "B").value = "2"
    assert setup.draft.get("tiers.order") == [*"ABC"] and not setup.draft.get("tiers.unknown")


def test_a_draft_that_is_not_yet_valid_comes_back_after_a_restart():
    setup = Workbook("audit.yml").setup
    control(setup, "First used").value = "2026-0"
    click(setup, "Next step")
    book = Workbook()
    assert (control(book.setup, "First used").value, book.setup.tabs.selected_index) == (
        "2026-0",
        1,
    )
    assert book.setup.draft == setup.draft
    other = Workbook(EXAMPLES / "teal" / "audit.yml")
    assert "Discard" in text(other.confirm) and other.setup.draft == setup.draft


def test_a_damaged_draft_is_kept_aside():
    Path("audits").mkdir()
    Path("audits/.draft.json").write_text("{")
    assert "kept as audits/damaged-draft.json" in text(Workbook().message)


def test_a_file_that_changed_on_disk_is_not_reverted_unasked():
    setup = Workbook("audit.yml").setup
    Path("audit.yml").write_text(AUDIT.replace("Old", "Edited"))
    click(setup, "Save")
    assert "has changed on disk" in text(setup.save) and "Edited" in Path("audit.yml").read_text()


def test_a_change_of_framework_warns_of_the_answers():
    setup = Workbook("audit.yml").setup
    control(setup, "Quantitative audit").value = "custom"
    click(setup, "Save")
    assert "Your 1 answer to the obligations of" in text(setup.save)
    control(setup, "Quantitative audit").value = "nyc_ll144"
    assert not setup.draft.unsaved and "Your 1 answer" not in text(setup.first)


def test_opening_audits_leaves_no_widgets_behind():
    book = Workbook("audit.yml")
    book.file.value, counts = "audit.yml", []
    for _ in range(3):
        click(book, "Open")
        counts.append(len(_instances))
    assert counts[0] == counts[-1]


def test_the_right_file_after_a_wrong_one_gets_new_guesses_and_old_choices():
    coded_workbook("export.xlsx")
    setup = new()
    control(setup, "Data file").value = "export.xlsx"
    control(setup, "Sheet “Applicants”, 1,226 rows").value = True
    value(setup, "1").value = "Male"
    control(setup, "Data file").value = "a.csv"
    assert setup.draft.content == {
        "framework": "custom",
        "data": {"path": "a.csv"},
        "attributes": {"sex": "sex", "race_ethnicity": "race"},
        "decision": {"column": "hired"},
    }
    control(setup, "Data file").value = "export.xlsx"
    assert value(setup, "1").value == "Male"


def test_a_checklist_whose_file_is_cleared_has_no_data():
    setup = new("ada")
    setup.data.upload("b.csv", Path("a.csv").read_bytes())
    control(setup, "Source").value = "Typed at length"
    control(setup, "Data file").value = ""
    assert saved(setup).data is None
    control(setup, "Data file").value = "a.csv"
    assert control(setup, "Source").value == "Typed at length"


@pytest.mark.parametrize(
    ("label", "typed", "expected"),
    [
        ("Threshold", "high", "It should be a number"),
        ("Threshold", "0.9", "“Reason for departing”"),
        ("Shortlists", "10", "“Shortlists” are ranked by score"),
        ("Decision", "", "Choose the column of a decision"),
        ("Sex", "", "requires a table by “Sex”"),
        ("Job", "sex", "“Sex” and “Job” both name the column"),
        ("From", "2026-01-01", "This is needed"),
        ("Data file", "b.csv", 'There is no data file "b.csv"'),
    ],
)
def test_messages_use_the_forms_words(label, typed, expected):
    setup = Workbook("audit.yml").setup
    control(setup, label).value = typed
    assert expected in text(setup)
    assert not re.search(r"`|Input should|unable to parse|audit\.yml:", text(setup))


def test_no_description_shows_a_key():
    own = (s.advice for key, s in every_setting() if not key.startswith(("model", "probe")))
    assert [advice for advice in map(in_words, own) if "`" in advice] == []


def test_a_reason_covers_only_the_values_that_it_was_given_for():
    pay = [*range(50_000, 60_000, 500), "Exempt"]
    setup = new(old=pd.DataFrame({"sex": np.resize([*"FM"], 21), "salary": pay}))
    control(setup, "Reason to let it stand").value = "They have none."
    assert not saved(setup).questions
    with Path("old.csv").open("a") as file:
        file.write("F,Unpaid\n")
    click(setup, "Next step")
    assert [own.id for own in saved(setup).questions] == ["values.salary"]


def test_a_direction_takes_a_button_and_no_reason():
    setup = new(old=pd.DataFrame({"sex": [*"FMF"], "decision": [1, 0, 0]}))
    assert "Reason to let it stand" not in [getattr(w, "description", "") for w in walk(setup)]
    click(setup.questions, "It is bad")
    assert (saved(setup).questions, saved(setup).decision.favourable) == ([], False)


def test_birth_dates_and_pay_on_one_scale_have_fields():
    staff = {"sex": [*"FM"], "DOB": ["1990-05-01", "1960-05-01"], "pay": [20, 30_000]}
    setup = new(staff=pd.DataFrame(staff | {"basis": ["Hourly", "Annual"], "fte": [1, 0.5]}))
    control(unfold(setup, "From a date of birth"), "Age on").value = "2026-01-01"
    scale = unfold(setup, "Put it on one scale")
    control(scale, "Multiplied by").value, control(scale, "Divided by").value = "basis", "fte"
    control(scale, "For “Hourly”").value, control(scale, "For “Annual”").value = "2080", "1"
    tally = saved(setup).tally
    assert tally.rows.amount.values.tolist() == [41_600, 60_000]
    assert tally.groups["age"].tolist() == ["Under 40", "40 and over"]


def test_explore_follows_the_form():
    book = Workbook("audit.yml")
    assert "Female 1 1 100.0%" in text(book.exploring)
    book.tabs.selected_index = 1
    value(book.setup, "F").value, value(book.setup, "M").value = "Male", "Female"
    book.tabs.selected_index = 0
    assert "Female 1 0 0.0%" in text(book.exploring)


def test_what_a_new_file_has_no_columns_for_is_listed():
    Path("b.csv").write_text("sex,race,hired,years\nF,White,yes,1.5\nM,Asian,no,2.5\n")
    Path("audit.yml").write_text(AUDIT.replace("a.csv", "b.csv") + "controls: years\n")
    setup = Workbook("audit.yml").setup
    control(setup, "Data file").value = "a.csv"
    assert "Set aside: “Controls”" in text(setup.review)


def test_a_column_of_dates_puts_the_typed_period_by():
    setup = new(dated=pd.DataFrame({"sex": [*"FM"], "hired": [1, 0], "when": "2026-01-05"}))
    control(setup, "From").value = "2020-01-01"
    control(setup, "Date").value = "when"
    assert setup.draft.get("data.period") is None and "data.period.start" not in setup.form.fields
    control(setup, "Date").value = ""
    assert control(setup, "From").value == "2020-01-01"
