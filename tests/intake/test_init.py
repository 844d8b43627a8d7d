"""`auditlib init`."""

from pathlib import Path

import jsonschema
import pytest
import yaml
from helpers import Run

from auditlib.cli import main
from auditlib.errors import InputError
from auditlib.resources import EXAMPLES
from auditlib.schemas import schema
from auditlib.settings.framework import load_framework

PEOPLE = ["a,F,White", "b,M,White", "c,F,Asian", "d,M,Asian"]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def draft(header, cells, *options):
    lines = [
        f"candidate_id,sex,race_ethnicity,{header}",
        *map(",".join, zip(PEOPLE, cells, strict=True)),
    ]
    Path("my data.csv").write_text("\n".join(lines))
    assert main(["init", "my data.csv", "--out", "work/audit.yml", *options]) == 0
    return Path("work/audit.yml")


@pytest.mark.parametrize(
    ("header", "cells", "leads"),
    [
        ("model_score", ["0.1", "0.9", "0.2", "0.8"], "2 of 4 (50.0%) scored above"),
        ("model_pred", "1110", "3 of 4 (75.0%) were selected"),
        (
            "model_score,model_pred",
            ["0.1,1", "0.9,1", "0.2,0", "0.8,1"],
            "2 of 4 (50.0%) scored above",
        ),
    ],
)
def test_the_standard_layout_runs_unedited(header, cells, leads):
    run = Run(draft(header, cells))
    assert f"covers 4 applicants; {leads}" in run.text
    assert (run.results["framework"]["id"], run.results["status"]) == ("nyc_ll144", "draft")


def test_it_asks_about_what_it_cannot_tell_and_quotes_no_personal_value():
    cells = ["advanced,a@example.org", "withdrew,a@example.org"] * 2
    path = draft('Outcome,"odd: #1"', cells)
    assert 'which of these mean yes? ["advanced", "withdrew"]' in path.read_text()
    assert '"odd: #1"' in path.read_text()
    assert "example.org" not in path.read_text()
    with pytest.raises(InputError, match="positive:"):
        Run(path)


def test_a_checklist_is_written_out_ready_to_fill_in():
    assert main(["init", "--framework", "ada"]) == 0
    ids = [obligation.id for obligation in load_framework("ada").obligations]
    assert list(yaml.safe_load(Path("audit.yml").read_text("utf-8"))["obligations"]) == ids
    assert {a["status"] for a in Run("audit.yml").results["obligations"]} == {"not_assessed"}


def test_it_copies_an_example_and_never_overwrites(capsys):
    assert main(["init", "--example", "teal"]) == 0
    assert Path("teal/counts.csv").read_bytes() == (EXAMPLES / "teal" / "counts.csv").read_bytes()
    assert main(["init", "teal/counts.csv", "--out", "teal/audit.yml"]) == 2
    assert "already exists" in capsys.readouterr().err


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/audit.yml")), ids=lambda p: p.parent.name)
def test_the_examples_fit_the_published_schema(path):
    class Loader(yaml.SafeLoader):
        """As an editor reads YAML: a date is a string."""

    Loader.add_constructor("tag:yaml.org,2002:timestamp", Loader.construct_scalar)
    content = yaml.load(path.read_text("utf-8"), Loader)
    jsonschema.validate(content, schema("audit"))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(content | {"system": {"nme": "x"}}, schema("audit"))


def test_the_row_schema_needs_a_score_or_a_prediction():
    row = {"candidate_id": "a", "sex": None, "race_ethnicity": "White"}
    jsonschema.validate(row | {"model_score": 0.5}, schema("row"))
    for wrong in (row, row | {"model_score": 2}, row | {"model_pred": 2}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, schema("row"))


def test_a_hispanic_column_is_found_and_missed_if_it_is_then_left_out():
    path = draft("Hispanic/Latino?,Match Tier", ["Yes,A", "No,B", "No,A", "No,B"])
    found = Run(path).figure("selection_rate", {"tier": "A"}, race_ethnicity="Hispanic or Latino")
    assert (found["count"], found["total"]) == (1, 1)
    path.write_text(path.read_text("utf-8").replace(', hispanic: "Hispanic/Latino?"', ""), "utf-8")
    assert "hispanic_column_unused" in Run(path).codes


def test_a_coded_attribute_and_a_doubtful_score_are_asked_about(tmp_path):
    (tmp_path / "d.csv").write_text(
        "applicant_sex,Credit Score,approved\n" + "1,700,yes\n2,650,no\n" * 9
    )
    assert main(["init", str(tmp_path / "d.csv"), "--out", str(tmp_path / "a.yml")]) == 0
    draft = (tmp_path / "a.yml").read_text()
    assert 'column: applicant_sex\n    # Not recognised: ["1", "2"]' in draft
    assert "Is that the tool's own score?" in draft
