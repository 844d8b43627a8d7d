"""Whether a bundle's copies of its results are the same, whichever release wrote them."""

import csv
import io
import json
import math
import re
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

from pypdf import PdfReader

from auditlib.publish.document import Document
from auditlib.publish.spreadsheet import results_csv
from auditlib.report.authored import Authored


def same(a: object, b: object) -> bool:
    """Equal, but for the last digits, in which another processor can differ."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[name], b[name]) for name in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-8, abs_tol=1e-12)
    return a == b


def differing(a: dict[str, Any], b: dict[str, Any]) -> list[str]:
    """The keys under which two sets of results differ."""

    def part(results: dict[str, Any], name: str) -> object:
        """The first release's notebook has its warnings and findings in another order."""
        order = {"warnings": "message", "findings": "text"}.get(name)
        return sorted(results[name], key=itemgetter(order)) if order else results.get(name)

    return [] if a == b else [name for name in a | b if not same(part(a, name), part(b, name))]


def results_faults(bundle: Path, saved: Document) -> Iterator[str]:
    """results.json against its copies in the notebook, the PDF and results.csv."""
    results = json.loads((bundle / "results.json").read_bytes())
    attached = json.loads(PdfReader(bundle / "report.pdf").attachments["results.json"][0])
    for name, copy in (("report.ipynb", saved.results), ("report.pdf", attached)):
        if keys := differing(results, copy):
            yield f"results.json and {name} disagree on: {', '.join(keys)}."
    texts = (bundle / "results.csv").read_text("utf-8-sig"), results_csv(results["estimates"])
    a, b = ([[*map(_number, row)] for row in csv.reader(io.StringIO(text))] for text in texts)
    if not same(a, b):
        yield "results.json and results.csv disagree."


def section_faults(saved: Document, authored: Authored) -> Iterator[str]:
    """The code of the bundle's own sections against what its notebook ran. None of it is run."""
    cells = [cell for notebook in authored.sections.values() for cell in notebook.cells]
    ran = [p["source"] for own in saved.sections for p in own.payloads if "source" in p]
    if ran != [cell.source for cell in cells if cell.cell_type == "code"]:
        yield "The code in the auditor's notebooks is not the code that report.ipynb ran."


def _number(text: str) -> float | str:
    return float(text) if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", text) else text
