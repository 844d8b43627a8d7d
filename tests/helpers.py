"""Short ways to make data and to run an audit."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir, closing, nullcontext
from itertools import takewhile
from pathlib import Path
from unittest.mock import Mock, patch

import nbformat
import pandas as pd
import pytest
import yaml
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from nbformat import NotebookNode
from papermill.parameterize import parameterize_notebook
from pypdfium2 import PdfDocument

import auditlib
from auditlib.cli import main
from auditlib.compare.answer import Gate
from auditlib.compare.gate import Comparison
from auditlib.disk import sha256
from auditlib.intake.records import load_records
from auditlib.publish.document import Document
from auditlib.resources import MASTER
from auditlib.results.charts import Chart
from auditlib.results.saved import SavedResults
from auditlib.settings.audit import load_audit

ROOT = Path(__file__).parents[1]
FIXTURE = ROOT / "tests" / "fixtures" / "format-1"
PUBLISHED = Path(os.environ.get("AUDITLIB_PUBLISHED_DATA", ROOT.parent / "shared" / "data"))
needs_published_data = pytest.mark.skipif(
    not PUBLISHED.is_dir(), reason="the published data sets are absent; see docs/architecture.md"
)
BASIC = {"framework": "custom", "attributes": {"sex": "sex"}, "decision": {"column": "hired"}}


def higher(column, **more):
    """A score or an amount whose direction is stated."""
    return {"column": column, "higher_is_better": True, **more}


def counts(**groups):
    """counts(F=(1, 3)) is three people of group F, one of them hired."""
    rows = [(g, hired, k) for g, (x, n) in groups.items() for hired, k in ((1, x), (0, n - x))]
    return pd.DataFrame(rows, columns=["group", "hired", "people"])


def table(min_share=0.02, threshold=0.8, **groups):
    tally = auditlib.tally_frame(counts(**groups), "group", decision="hired", count="people")
    outcome = auditlib.selected(tally)
    return auditlib.impact_ratios(outcome, "group", min_share=min_share, threshold=threshold)


def by_label(estimates):
    return {estimate.label: estimate for estimate in estimates}


def write_audit(folder, content, name="data.csv", data=None, **settings):
    """Save text, bytes or a DataFrame, and an audit file for it. None drops a setting."""
    folder.mkdir(exist_ok=True)
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    if content is not None:
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    audit = BASIC | {"data": {"path": name, **(data or {})}} | settings
    path = folder / "audit.yml"
    path.write_text(
        yaml.safe_dump({k: v for k, v in audit.items() if v is not None}, sort_keys=False)
    )
    return path


def read(folder, content, **settings):
    return load_records(load_audit(write_audit(folder, content, **settings)))


def asked(records):
    """Each open question's id, and the people whom it touches."""
    return {question.id: question.people for question in records.tally.questions}


def rates(records, by="sex"):
    """Each group's (favoured, total)."""
    found = auditlib.impact_ratios(auditlib.selected(records.tally), by)
    return {rate.label: (rate.count, rate.total) for rate in found.rates}


_drawn, _draw, _save = set(), Chart.figure, Figure.savefig


def _drawn_once(chart, *args, **kwargs):
    """A chart that says just what an earlier one said is not drawn again."""
    key = chart.caption, chart.alt, chart.height, *chart.names, *args
    if key in _drawn:
        return Mock()
    figure = _draw(chart, *args, **kwargs)
    _drawn.add(key)
    return figure


class Run:
    """The master notebook's own cells, run in this process: a kernel costs seconds for each test.
    Charts are drawn but not rendered, unless asked for, and the auditor's own sections are not run.
    `edit` may change the list of cells."""

    def __init__(self, path, framework=None, today="2026-12-25", render=False, edit=None):
        notebook = nbformat.read(MASTER, 4)
        if edit:
            edit(notebook.cells)
        audit = path if isinstance(path, dict) else str(path)
        self.names = {"audit": audit, "framework": framework, "today": today}
        self.names["display"], self._shown = self._display, {}
        with (
            patch.object(Figure, "savefig", _save if render else lambda *_, **__: None),
            patch.object(Chart, "figure", _draw if render else _drawn_once),
            patch("auditlib.results.result.display", self._publish),
        ):
            for cell in notebook.cells:
                if cell.cell_type == "code" and cell.id not in ("parameters", "sections-code"):
                    self._outputs = cell.outputs = []
                    exec(cell.source, self.names)
        self.notebook, self.document = notebook, Document(notebook)
        self.results = json.loads(self.document.results_json)
        self.codes = [warning["code"] for warning in self.results["warnings"]]

    def _display(self, value):
        getattr(value, "_ipython_display_", value._repr_html_)()

    def _publish(self, data, raw, display_id, update=False):
        if update:
            self._shown[display_id].data = data
        else:
            self._shown[display_id] = NotebookNode(
                output_type="display_data", data=data, metadata={}
            )
            self._outputs.append(self._shown[display_id])

    def figure(self, metric, within=None, **group):
        return figure(self.results, metric, within, **group)

    def findings(self, certainty):
        return " ".join(f["text"] for f in self.results["findings"] if f["certainty"] == certainty)

    @property
    def concluded(self):
        """Each conclusion: who is behind, and then any tool and part."""
        found = ((c["group"], c["within"]) for c in self.results["conclusions"])
        return [(*g.values(), *(v for k, v in at.items() if k != "also")) for g, at in found]

    @property
    def text(self):
        return json.dumps(self.document.report(), ensure_ascii=False)


def executed_here(parameters, folder, progress, **_):
    """Stands in for a kernel in `folder`."""
    audit, law, today = (parameters[name] for name in ("audit", "framework", "today"))
    named = isinstance(audit, str)
    with nullcontext() if named else chdir(folder):
        notebook = Run(folder / audit if named else audit, law, today, render=True).notebook
    notebook.metadata["papermill"] = {}
    for cell in notebook.cells:
        cell.metadata.setdefault("tags", [])
    return parameterize_notebook(
        notebook, dict(parameters), kernel_name="python3", language="python"
    )


def front(run):
    """The blocks before the contents, as one string."""
    blocks = takewhile(lambda block: block["kind"] != "contents", run.document.report())
    return json.dumps(list(blocks), ensure_ascii=False)


def behind(result, metric=None):
    """For each established claim, who is behind whom."""
    found = (c for c in auditlib.judge(result).upheld if metric in (None, c.figure.metric))
    return [(*c.gap.behind.group.values(), *c.gap.ahead.group.values()) for c in found]


def results_for(folder, content, **settings):
    """An audit's results, as a bundle would hold them."""
    return SavedResults.model_validate(Run(write_audit(folder, content, **settings)).results)


def gate(old, new, **rules):
    return Gate(Comparison(old, new), **rules)


def failed(old, new):
    """The outcome, the part and the group of each gap that is there now and has clearly grown."""
    return [(p.outcome, p.part, *dict(p.behind).values()) for p in Comparison(old, new).grown]


def summary_rows(run):
    """The summary's table of gaps, with each row as a dictionary."""
    [table] = [block for block in json.loads(front(run)) if block["kind"] == "table"]
    return [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]


def records(cells, *columns):
    """`cells` gives, for each combination of the columns, how many were hired of how many."""
    rows = [(*key, h, k) for key, (x, n) in cells.items() for h, k in ((1, x), (0, n - x))]
    return pd.DataFrame(rows, columns=[*columns, "hired", "n"])


def write_notebook(path, *sources):
    """A source that starts with "# " is Markdown."""
    make = {True: nbformat.v4.new_markdown_cell, False: nbformat.v4.new_code_cell}
    cells = [make[source.startswith("# ")](source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)


def html_text(html):
    html = re.sub("</?span>", "", html.decode() if isinstance(html, bytes) else html)
    return " ".join(BeautifulSoup(html, "html.parser").main.get_text(" ").split())


def rehash(bundle):
    """Make the manifest agree with the files as they now are."""
    outputs = json.loads((bundle / "manifest.json").read_text())["outputs"]
    digests = {name: sha256(bundle / name) for name in outputs}
    edit_json(bundle / "manifest.json", lambda manifest: manifest["outputs"].update(digests))


def figure(results, metric, within=None, **group):
    [found] = [
        e
        for e in results["estimates"]
        if (e["metric"], e["group"], e["within"]) == (metric, group, within or {})
    ]
    return found


def pdf_pages(path):
    with closing(PdfDocument(path)) as pdf:
        return [" ".join(page.get_textpage().get_text_bounded().split()) for page in pdf]


def command(capsys, *words):
    status = main(list(map(str, words)))
    printed = capsys.readouterr()
    return status, " ".join((printed.out + printed.err).split())


def edit_json(path, change):
    content = json.loads(path.read_text("utf-8"))
    change(content)
    path.write_text(json.dumps(content))


def forge(bundle, change):
    """Edit the results, and make the manifest agree."""
    edit_json(bundle / "results.json", change)
    rehash(bundle)


def lower_womens_ratio(results):
    ratios = (e for e in results["estimates"] if e["metric"] == "selection_impact_ratio")
    next(e for e in ratios if e["group"] == {"sex": "Female"})["value"] = 0.5


def unpacked_wheel(folder):
    """The package as it is installed, built from a checkout with a client's file in it."""
    source = folder / "source"
    for name in ("auditlib", "notebooks", "parameters"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    (source / "parameters" / "examples" / "hiring" / "client.csv").write_text("private")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel"]
    subprocess.run(build, cwd=source, check=True)
    shutil.unpack_archive(next((source / "dist").glob("*.whl")), folder / "site", "zip")
    return folder / "site"
