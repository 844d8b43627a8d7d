"""The master and the tutorial, and the examples in the public names' docstrings."""

import ast
import doctest
import re

import nbformat
import pytest
from helpers import ROOT, Run, counts, failed, write_audit
from nbclient import NotebookClient

import auditlib
from auditlib.resources import MASTER, NOTEBOOKS
from auditlib.results.figures import METRICS
from auditlib.results.saved import SavedResults

CODE = {c.id: c.source for c in nbformat.read(MASTER, 4).cells if c.cell_type == "code"}
COUNTED = {"attributes": {"group": "group"}, "data": {"count": "people"}}
NEW_MEASURE = (
    (ROOT / "docs/architecture.md").read_text("utf-8").split("```python")[1].split("```")[0]
)


def test_the_master_imports_only_public_names_and_its_sections_are_short():
    for name, source in CODE.items():
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom):
                assert node.module == "auditlib"
                assert {alias.name for alias in node.names} <= set(auditlib.__all__)
            assert not (isinstance(node, ast.Import) and "auditlib" in ast.unparse(node))
        assert name == "imports" or (len(source.splitlines()) <= 8 and "**" not in source)


def test_cells_can_be_run_again_and_the_last_run_stands(tmp_path):
    path = write_audit(tmp_path, counts(F=(425, 1000), M=(500, 1000)), **COUNTED)

    def twice(cells):
        cells[:] = [
            nbformat.from_dict(c) for c in cells for _ in range(1 + (c.cell_type == "code"))
        ]
        last = [cell for cell in cells if cell.id == "selection-code"][-1]
        last.source = last.source.replace("audit.groupings", "audit.groupings, threshold=0.9")
        next(cell for cell in cells if cell.id == "summary-code").source = ""

    run = Run(path, edit=twice)
    assert run.figure("selection_impact_ratio", group="F")["status"] == "flag"
    assert len(run.results["estimates"]) == len(Run(path).results["estimates"])
    assert sorted(run.codes) == sorted([*Run(path).codes, "departure"])


def test_a_measure_that_the_judge_has_not_seen_stops_the_report(tmp_path):
    def late(cells):
        cells.insert(-3, nbformat.v4.new_code_cell(CODE["selection-code"]))

    with pytest.raises(auditlib.InputError, match="have not been judged"):
        Run(write_audit(tmp_path, counts(F=(1, 2), M=(1, 2)), **COUNTED), edit=late)


def test_a_new_measure_is_one_module_and_one_cell(tmp_path, monkeypatch):
    (tmp_path / "unanswered.py").write_text(NEW_MEASURE)
    monkeypatch.syspath_prepend(tmp_path)
    cell = """from unanswered import unanswered
results["unanswered"] = unanswered(tally, "sex", usual=0.01)
display(results["unanswered"])"""

    def add(cells):
        cells.insert([c.id for c in cells].index("findings"), nbformat.v4.new_code_cell(cell))

    def run(women):
        text = f"sex,hired,n\nF,1,400\nF,0,400\nF,,{women}\nM,1,400\nM,0,400\n"
        return Run(write_audit(tmp_path, text, data={"count": "n"}), edit=add)

    try:
        old, new = run(8), run(200)
    finally:
        METRICS.pop("unanswered")  # as in another process, the bundles must be enough to compare
    assert old.findings("established") == ""
    assert new.figure("unanswered", sex="Female")["value"] == 0.2
    summary = new.text[: new.text.index('"contents"')]
    assert new.concluded == [("Female",)] and "20.0%" in summary
    assert "never got a decision" in new.text[new.text.rindex("Glossary") :]
    saved = (SavedResults.model_validate(run.results) for run in (old, new))
    assert failed(*saved) == [("unanswered", "", "Female")]


def test_the_tutorial_runs_and_finds_what_it_planted():
    notebook = NotebookClient(nbformat.read(NOTEBOOKS / "tutorial.ipynb", 4)).execute()
    shown = {cell.id: cell.get("outputs", []) for cell in notebook.cells}
    assert [o for outputs in shown.values() for o in outputs if o.output_type == "stream"] == []
    assert re.search(
        r'>Black</td>.*?class="l marked"', shown["selection"][0].data["text/html"], re.S
    )
    assert "selection_impact_ratio" in shown["established"][0].data["text/html"]
    assert "image/png" in shown["plot"][0].data


@pytest.mark.parametrize("name", auditlib.__all__)
def test_each_public_name_has_an_example_that_holds(name, tmp_path, monkeypatch):
    for folder in ("parameters", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    own = getattr(auditlib, name).__doc__
    assert ">>>" in own
    test = doctest.DocTestParser().get_doctest(f"{auditlib.__doc__}\n{own}", {}, name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    assert runner.run(test).failed == 0
