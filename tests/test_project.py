"""The project's own shape: imports, the master notebook, the wheel and the docs."""

import ast
import re
import runpy
import shlex
import subprocess
import sys
from collections import Counter
from functools import cache

import nbformat
import pandas as pd
import pytest
from helpers import ROOT, unpacked_wheel

import auditlib
from auditlib.cli import parser
from auditlib.publish.chapters import master
from auditlib.resources import DEFAULT_AUDIT
from auditlib.results.codes import WARNINGS
from auditlib.results.figures import METRICS
from auditlib.settings.audit import make_audit
from auditlib.settings.framework import FrameworkFile
from auditlib.settings.loading import read_yaml, validate
from auditlib.text.wording import load_wording

LAYERS = [
    *(
        "errors",
        "arguments",
        "disk",
        "escaping",
        "resources",
        "descriptions",
        "threads",
        "stats",
        "results",
        "settings",
    ),
    *(
        "schemas",
        "rows",
        "tally",
        "disclosure",
        "stored",
        "intake",
        "measures",
        "text",
        "compare",
        "report",
        "publish",
        "startup",
        "workbench",
        "cli",
    ),
    *("__main__", "__init__"),
]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def imported_parts(path):
    for node in ast.walk(source_trees()[path]):
        names = [alias.name for alias in getattr(node, "names", []) if isinstance(alias, ast.alias)]
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, path
            names = [f"{node.module}.{name}" for name in names]
        yield from (name.split(".")[1] for name in names if name.startswith("auditlib."))


def test_imports_run_one_way():
    for path in (ROOT / "auditlib").rglob("*.py"):
        own = path.relative_to(ROOT / "auditlib").parts[0].removesuffix(".py")
        for part in imported_parts(path):
            assert LAYERS.index(part) <= LAYERS.index(own), f"{path.name} imports {part}"


@cache
def source_trees():
    return {path: ast.parse(path.read_text("utf-8")) for path in (ROOT / "auditlib").rglob("*.py")}


def test_no_type_name_has_two_meanings():
    names = Counter(
        node.name if isinstance(node, ast.ClassDef) else ast.unparse(node.targets[0])
        for tree in source_trees().values()
        for node in tree.body
        if isinstance(node, ast.ClassDef | ast.Assign)
    )
    assert [name for name, n in names.items() if n > 1 and re.match("[A-Z][a-z]", name)] == []


def test_no_metric_is_declared_twice_or_named_outside_its_declaration():
    for name in auditlib.__all__:
        getattr(auditlib, name)
    trees = (tree for path, tree in source_trees().items() if path.parent.name != "stored")
    nodes = (node for tree in trees for node in ast.walk(tree))
    texts = Counter(node.value for node in nodes if isinstance(node, ast.Constant))
    assert len(METRICS) > 100
    assert [name for name in METRICS if texts[name] > 1] == []


@pytest.mark.parametrize("name", ["audit.ipynb", "explore.ipynb", "tutorial.ipynb"])
def test_notebooks_are_committed_clean_and_define_nothing(name):
    for cell in nbformat.read(ROOT / "notebooks" / name, 4).cells:
        assert not cell.get("outputs")
        assert cell.cell_type != "code" or not re.search(r"\b(def|lambda|class) ", cell.source)


def test_the_wheel_runs_anywhere_and_leaves_out_a_clients_file(tmp_path):
    site = unpacked_wheel(tmp_path)
    names = [path.relative_to(site).as_posix() for path in site.rglob("*")]
    assert not any("client" in name and name.endswith(".csv") for name in names)
    for needed in (
        "__init__.pyi",
        "notebooks/explore.ipynb",
        "parameters/examples/hiring/applicants.csv",
        "publish/templates/report.typ",
        "workbench/lab.js",
    ):
        assert f"auditlib/{needed}" in names
    where = "from auditlib.resources import MASTER; print(MASTER)"
    found = subprocess.check_output([sys.executable, "-c", where], cwd=tmp_path / "site", text=True)
    assert found.strip() == str(tmp_path / "site" / "auditlib" / "notebooks" / "audit.ipynb")


def test_generated_docs_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["generated"]().items():
        assert path.read_text("utf-8") == text, f"{path.name} is out of date: run `make docs`"


def first_texts(*functions):
    """What the library passes to these as a first argument, as far as it is plain text."""
    for node in (node for tree in source_trees().values() for node in ast.walk(tree)):
        if isinstance(node, ast.Call) and node.args and ast.unparse(node.func) in functions:
            first = node.args[0]
            first = first.values[0] if isinstance(first, ast.JoinedStr) else first
            if isinstance(first, ast.Constant) and first.value:
                yield first.value


def test_the_reference_explains_every_warning_and_no_other():
    warnings = {code for topic in WARNINGS.values() for code in topic}
    of_questions = {"hispanic_column_unused", "truth_direction", "duplicate_files", "na_as_name"}
    of_questions |= {"outcome_values", "score_out_of_range", "unused_filter", "identifiable_groups"}
    periods = {"under_3_months", "under_6_months"}
    assert warnings == {*first_texts("Caution"), *of_questions, *periods} - {"under_"}


def samples(language):
    blocks = rf"(?s)```{language}\n(.*?)```"
    return [
        pytest.param(sample, id=f"{page.stem}-{i}")
        for page in PAGES
        for i, sample in enumerate(re.findall(blocks, page.read_text("utf-8")))
    ]


@pytest.mark.parametrize("sample", [s for s in samples("yaml") if s.id != "first-audit-2"])
def test_yaml_samples_are_valid(sample, tmp_path):
    (tmp_path / "sample.yml").write_text(sample, "utf-8")
    content = read_yaml(tmp_path / "sample.yml")
    if isinstance(content.get("framework"), dict):
        assert validate(FrameworkFile, content, "sample").framework.id == content["framework"]["id"]
        return
    if "edits" in content:
        assert set(content["edits"]) <= set(load_wording(tmp_path / "sample.yml").edits)
        return
    # A sample can be a fragment, so it is laid over a complete audit file.
    base = {"framework": "custom", "data": "a.csv", "attributes": {"sex": "s"}, "score": "x"}
    if {"decision", "tools"} & set(content):
        del base["score"]
    if {"model", "probe"} & set(content):
        probe = {"texts": {"path": "t.csv"}, "prompt": "{text}"}
        base |= {"model": {"provider": "openai", "name": "m"}, "probe": probe}
        probe["prompt"] *= "messages" not in content.get("probe", {})
        content["probe"] = probe | content.get("probe", {})
    assert make_audit(base | content, tmp_path / "sample.yml")


@pytest.mark.parametrize("sample", samples("sh"))
def test_commands_in_the_docs_exist(sample):
    makefile = (ROOT / "Makefile").read_text()
    for line in sample.replace("\\\n", "").splitlines():
        program, *words = shlex.split(line, comments=True) or [""]
        if program == "auditlib":
            assert parser(words[0]).parse_args(words).command == words[0]
        if program == "make":
            assert f"\n{words[0]}:" in makefile


def test_the_readmes_python_sample_runs():
    [sample] = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"))
    names = {"auditlib": auditlib, "df": pd.DataFrame({"sex": list("FFMM"), "hired": [1, 0, 1, 1]})}
    *setup, last = sample.strip().splitlines()
    exec("\n".join(setup), names)
    assert eval(last, names)["ratio"].to_dict() == {"Male": 1, "Female": 0.5}


def test_the_python_page_runs(example_bundle, monkeypatch):
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    monkeypatch.chdir(DEFAULT_AUDIT.parent)
    [sample], names = re.findall(r"(?s)```python\n(.*?)```", page), {}
    exec(sample.replace("outputs/my-audit", example_bundle.as_posix()), names)
    saved = names["bundle"].estimates.query("metric == 'selection_impact_ratio' and period.isna()")
    assert list(names["results"]["selection"].to_frame().ratio.dropna()) == list(
        saved.value.dropna()
    )


def test_the_page_on_the_report_lists_each_sections_id_under_its_kind():
    page = (ROOT / "docs" / "report.md").read_text("utf-8")
    listed = dict.fromkeys(
        re.findall(r"`([\w-]+)`", "".join(re.findall(r"\| Required.*", page))), False
    )
    listed |= dict.fromkeys(
        re.findall(r"`([\w-]+)`", "".join(re.findall(r"\| Optional.*", page))), True
    )
    own = (
        c
        for c in master()
        if c.part not in (None, "own", "notes", "opinion") and c.id != "procedures"
    )
    assert listed == {chapter.id: "optional" in chapter.tags for chapter in own}


def test_links_in_the_docs_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        ):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
                anchors = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in anchors, f"{page.name}: {target}#{anchor}"
