"""Whether a bundle's files say the same as one another, whichever release wrote them."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator
from html import unescape
from operator import itemgetter
from pathlib import Path
from typing import Any

from pypdf import PdfReader

from auditlib.publish.document import Document, every_block
from auditlib.publish.outputs import payloads_of
from auditlib.publish.spreadsheet import results_csv
from auditlib.report.authored import Authored
from auditlib.results.judge import MOST_SENTENCES
from auditlib.results.markdown import Block, blocks_of

_LONGEST = 900
"""A longer cell can run over a page, with the table's header inside it."""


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


def _number(text: str) -> float | str:
    return float(text) if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", text) else text


def statements(blocks: Iterable[Block], *, printed: bool = False) -> Iterator[str]:
    """Each sentence and row of these blocks or, if `printed`, of those that a PDF has."""
    for b in every_block(own for own in blocks if own.get("printed", True) or not printed):
        match b["kind"]:
            case "table":
                yield from (b["caption"], *map(" ".join, b["rows"]), b["note"])
            case "facts" | "cover":
                yield from map(" ".join, b["pairs"])
            case "cards":
                yield from map(" ".join, b["cards"])
            case "bullets":
                yield from b["items"]
            case "prose":
                yield "".join(run[0] for run in b["runs"])
            case "grid":
                rows = (row for panel in b["panels"] for row in panel["cells"])
                yield from (" ".join(c["text"] + c["word"] for c in row) for row in rows)
            case "paragraph" | "note" | "headline" | "code":
                yield f"{b.get('lead', '')} {b['text']}"


def _bare(text: str) -> str:
    """What is left of a text however it is laid out."""
    return re.sub("[^A-Za-z0-9.]", "", text)


def _of_html(html: str) -> str:
    return _bare(unescape(re.sub(r"(?s)<(style|script)>.*?</\1>|<!--.*?-->|<[^>]*>", "", html)))


def _lacking(said: Iterable[str], text: str) -> str | None:
    """The first statement that the text does not have, as often as it is made."""
    ends: dict[str, int] = {}
    for statement in said:
        if wanted := _bare(statement):
            if (at := text.find(wanted, ends.get(wanted, 0))) < 0:
                return statement.strip()[:150]
            ends[wanted] = at + len(wanted)
    return None


def notebook_fault(saved: Document) -> str | None:
    """What a reader of the notebook sees, against the payloads that the reports are made from."""
    for output in (output for cell in saved.notebook.cells for output in cell.get("outputs", [])):
        said = list(statements((own["block"] for own in payloads_of(output)), printed=True))
        if said and (lost := _lacking(said, _of_html(output.data["text/html"]))):
            return f"report.ipynb does not show what it records: {lost}"
    if "metrics" in saved.results:  # the first release's notebook had only the leading findings
        said = [*statements(saved.recorded())]
        upheld = [f["text"] for f in saved.results["findings"] if f["certainty"] == "established"]
        if missing := [text for text in upheld[:MOST_SENTENCES] if text not in said]:
            return f"report.ipynb leaves out a finding: {missing[0][:150]}"
    return None


def authored_faults(saved: Document, authored: Authored) -> Iterator[str]:
    """The auditor's files against what the notebook shows of them. None of their code is run."""
    recorded = " ".join(statements([*saved.recorded(), *saved.recorded(public=True)]))
    shown = [own for own in saved.sections if own.part in ("opinion", "about", "notes")]
    passages = [b for own in shown for b in own.blocks() if b["kind"] == "attributed"]
    written = [*authored.passages.values(), *authored.notes.values()]
    if sorted(list(statements(b["blocks"])) for b in passages) != sorted(
        list(statements(own)) for own in written
    ):
        yield "The auditor's words in the report are not those of the bundle's files."
    cells = [cell for notebook in authored.sections.values() for cell in notebook.cells]
    ran = [p["source"] for own in saved.sections for p in own.payloads if "source" in p]
    if ran != [cell.source for cell in cells if cell.cell_type == "code"]:
        yield "The code in the auditor's notebooks is not the code that report.ipynb ran."
    prose = (b for cell in cells if cell.cell_type == "markdown" for b in blocks_of(cell.source))
    if lost := _lacking(statements(prose), _bare(recorded)):
        yield f"The report does not have this from the auditor's notebooks: {lost}"


def report_fault(path: Path, saved: Document) -> str | None:
    """An HTML or PDF report against the notebook. Text that was only added is not noticed."""
    blocks = saved.recorded(public=path.stem == "summary")
    if path.suffix == ".html":
        lost = _lacking(statements(blocks), _of_html(path.read_text("utf-8")))
    else:
        title = re.escape(_bare(saved.results["title"][:90]))
        furniture = rf"^{re.escape(_bare(saved.marking))}|(DRAFT)?{title}Page\d+of\d+"
        pages = (
            re.sub(furniture, "", _bare(page.extract_text())) for page in PdfReader(path).pages
        )
        said = (own for own in statements(blocks, printed=True) if len(own) < _LONGEST)
        latin = (part for own in said for part in re.split("[^\0-\u024f\u2010-\u2027]+", own))
        lost = _lacking(latin, "".join(pages))
    return lost and f"{path.name} does not say what the notebook does: {lost}"


def table_faults(saved: Document, fresh: Document) -> Iterator[str]:
    """Across versions, the figures in cells that have the same caption, row and column."""
    before, after = _cells(saved), _cells(fresh)
    for where in (where for where in before if where in after):
        if len(before[where]) == len(after[where]) and before[where] != after[where]:
            then, now = (" and ".join(own[where]) for own in (before, after))
            yield f"report.ipynb has {then} for {', '.join(where)}, and the rerun {now}."


def _cells(document: Document) -> dict[tuple[str, ...], list[str]]:
    found: dict[tuple[str, ...], list[str]] = {}
    for table in (b for b in every_block(document.recorded()) if b["kind"] == "table"):
        for row in table["rows"]:
            where = [table["caption"], row[0]]
            for heading, cell in zip(table["columns"][1:], row[1:], strict=True):
                if re.fullmatch(r"[-\d.,%<>]+( to [-\d.,%<>]+)?", cell):
                    found.setdefault((*where, heading), []).append(cell)
                else:  # such as the group that it is set against
                    where.append(cell)
    return found
