"""What is on the screen is what a saved audit reports, and what the copied Python gives."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers import Run, write_audit
from workbench_support import click, control, explorer, text, unfold

from auditlib.publish.document import every_block
from auditlib.resources import EXAMPLES
from auditlib.stored.results import read_results
from auditlib.workbench.history import History
from auditlib.workbench.workbook import Workbook

pytestmark = pytest.mark.usefixtures("no_kernel")
METRICS = ["decision", "cutoff", "median", "shortlist", "errors", "cutoff errors", 0, 3, 5, 6]


@pytest.fixture(autouse=True)
def audit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *args, **kwargs: None)
    rng, n = np.random.default_rng(0), 900
    score = rng.integers(100, size=n)
    columns = {
        "sex": rng.choice([*"FM"], n),
        "job": rng.choice(["Cook's $", "Driver"], n),
        "score": score,
    }
    columns |= {
        name: 1 * (score + rng.normal(0, 20, n) > at)
        for name, at in (("hired", 50), ("good", 40), ("seen", 20))
    }
    settings = {"score": {"column": "score", "cutoff": 50}, "truth": "good", "by": "job"}
    settings |= {"tiers": {"column": "tier", "order": [*"ABC"]}, "stages": ["seen", "hired"]}
    frame = pd.DataFrame(columns | {"tier": rng.choice([*"ABC"], n)})
    return write_audit(tmp_path, frame, **settings, report={"omit": ["jobs", "strata"]})


def on_screen(markup):
    table = BeautifulSoup(markup, "html.parser").table
    return [
        [cell.get_text() for cell in row.find_all(["th", "td"])]
        for row in table.tbody.find_all("tr")
    ]


def chosen(book, metric):
    page = explorer(book)
    control(page, "Job").label = "Cook's $"
    control(page, "Score cutoff").value, control(page, "Shortlist size").value = "63", "70"
    page.metric.value = metric
    return page


@pytest.mark.parametrize("metric", METRICS)
def test_the_table_on_the_screen_is_in_the_saved_report_with_a_job_chosen(audit, metric):
    page = chosen(Workbook(audit), metric)
    rows = [row[:6] for row in on_screen(page.results.value)]
    click(page, "Save as an audit file")
    blocks = every_block(Run("audits/explored.yml").document.report())
    tables = (b for b in blocks if b["kind"] == "table" and b["caption"].startswith("Cook's $: "))
    assert len(rows) == 2 and rows in [[row[:6] for row in table["rows"]] for table in tables]


@pytest.mark.parametrize("metric", METRICS)
def test_the_copied_python_gives_the_figures_on_the_screen(audit, metric):
    page = chosen(Workbook(audit), metric)
    page.python.selected_index = 0
    *lines, last = BeautifulSoup(page.code.value, "html.parser").pre.get_text().splitlines()
    exec("\n".join(lines), names := {})
    shown = html.unescape(eval(last, names)._repr_html_())
    figures = re.findall(r"\d+\.\d+%?", str(on_screen(page.results.value)))
    assert len(figures) > 3 and all(figure in shown for figure in figures)


def test_only_what_applies_changes(audit):
    page = explorer(Workbook(audit))
    assert "use the recorded decision" in text(page)
    control(page, "Score cutoff").value = "63"
    assert "use the recorded decision" not in text(page)
    control(page, "Shortlist size").value = ""
    assert "Give the shortlist a size" in text(page.results) and "With a cutoff of 63" in text(page)
    page.metric.value = "median"
    assert "<table" in page.results.value


def test_the_new_sections_are_shown():
    page = explorer(Workbook(EXAMPLES / "mortgage" / "audit.yml"))
    for title, said in {
        "Does the gap": "Adjusted odds ratio",
        "Do groups get": "Median",
        "Is there a": "Broker",
    }.items():
        assert said in text(unfold(page, title))


def test_a_what_if_is_run_as_one_and_stays_marked_under_a_new_title(audit, tmp_path):
    audit.write_text(audit.read_text().replace("data.csv", str(tmp_path / "data.csv")))
    book = Workbook(audit)
    page = explorer(book)
    control(page, "Score cutoff").value = "63"
    click(page, "Run this audit")
    page.runner.thread.join()
    assert "It is a what-if" in text(page.runner)
    assert "Its decisions were never made" in text(book.setup.review)
    assert control(book.setup, "Save as").value == "audits/explored.yml"

    with Path("audits/explored.yml").open("a") as file:
        file.write("client: Changed since\n")
    history = History()
    control(history, "New title").value = "Plain"
    click(history, "Retitle and run again")
    history.runner.thread.join()
    [again] = Path("outputs").glob("*plain")
    assert read_results(again).what_if and text(history.table).count("what-if ") >= 2
    assert [own.status for own in history.listed] == ["what-if"] * 2
    history.earlier.value = again.name
    click(history, "Compare")
    assert "The earlier audit is a what-if" in text(history.message)
