"""An audit file is opened, changed and saved with nothing lost."""

from pathlib import Path

import pytest

from auditlib.report.authored import read_authored
from auditlib.resources import EXAMPLES
from auditlib.settings.loading import read_yaml
from auditlib.workbench.draft import Draft

TYPED = """\
# A comment on top
framework: custom  # and one beside
title: Old
system: {name: no, version: 1.10}
data: people.csv
attributes:
  sex: {column: Gender, labels: {Male: [010, 1.10, TRUE], 01: [1], 1: ['null']}}
  # between two keys
  age: Age
decision: hired
date: 2026-1-5
client:  # still to do
"""


def saved(draft, target):
    target.parent.mkdir(exist_ok=True)
    target.write_text(draft.text(target))
    return Draft.open(target)


@pytest.fixture
def draft(tmp_path):
    (tmp_path / "audit.yml").write_text(TYPED)
    return Draft.open(tmp_path / "audit.yml")


def test_only_the_changed_line_changes(draft):
    assert draft.text(draft.path) == TYPED
    draft.set("title", "New")
    assert draft.text(draft.path) == TYPED.replace("Old", "New")


@pytest.mark.parametrize(
    "value", ["no", "010", "null", "~", "a: b # c", "é\n\n x", "<<", "=", "*a"]
)
def test_any_text_is_read_back_as_typed(draft, value):
    draft.set("client", value)
    assert saved(draft, draft.path).content == draft.content


def test_short_forms_grow_into_blocks(draft):
    draft.set("decision.positive", ["Y"])
    draft.set("data.id", "ref")
    draft.set(("attributes", "age", "bands"), ["40"])
    content = saved(draft, draft.path).content
    assert content["decision"] == {"column": "hired", "positive": ["Y"]}
    assert content["data"] == {"path": "people.csv", "id": "ref"}
    assert content["attributes"]["age"] == {"column": "Age", "bands": ["40"]}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/audit.yml")), ids=lambda p: p.parent.name)
def test_an_example_saved_elsewhere_is_the_same_audit(path, tmp_path):
    old = Draft.open(path)
    new = saved(old, tmp_path / "audit.yml")
    moved = {"data", "model", "probe", "report"}
    then, now = (read_authored(own.audit().report, own.path.parent) for own in (old, new))
    assert then == now
    assert {k: v for k, v in new.content.items() if k not in moved} == {
        k: v for k, v in read_yaml(path).items() if k not in moved
    }
    for key in ("data.path", "model.path", "probe.texts.path", "probe.transcript"):
        if old.get(key):
            assert (tmp_path / new.get(key)).resolve() == (path.parent / old.get(key)).resolve()
    comments = [line for line in old.source.splitlines() if line.lstrip().startswith("#")]
    assert set(comments) <= set(new.source.splitlines())


def test_answers_stay_with_their_framework():
    draft = Draft({"framework": "nyc_ll144", "obligations": {"test_data": "met"}}, Path("a.yml"))
    draft.choose_framework("custom")
    assert draft.get("obligations") is None
    draft.choose_framework("nyc_ll144")
    assert draft.get("obligations.test_data.status") == "met"
