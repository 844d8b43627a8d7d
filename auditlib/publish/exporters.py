"""nbconvert exporters for an executed audit notebook. Neither shows the code.

`jupyter nbconvert --to auditlib_pdf executed.ipynb` works too, as does `auditlib_html`.
"""

import datetime as dt
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import typst
from jinja2 import Environment, StrictUndefined
from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from traitlets import Bool, default

from auditlib.publish.document import Block, Document
from auditlib.publish.fonts import fonts_for
from auditlib.results.markup import render_block

_PAGE = 112
"""About how many digits fit across a table."""
TEMPLATES = Path(__file__).with_name("templates")


class _Report(Exporter):
    public = Bool(False, help="Export the public summary, not the report.").tag(config=True)
    default_preprocessors = []

    def from_notebook_node(
        self, nb: NotebookNode, resources: Any = None, **_: Any
    ) -> tuple[Any, dict[str, Any]]:
        resources = self._init_resources(resources)
        document = resources.get("document") or Document(nb)
        return self.render(
            document.public() if self.public else document.report(), document
        ), resources

    def render(self, blocks: list[Block], document: Document) -> str | bytes:
        raise NotImplementedError


class HTMLReport(_Report):
    """One file, with no scripts and nothing to fetch."""

    output_mimetype = "text/html"

    @default("file_extension")
    def _extension(self) -> str:
        return ".html"

    def render(self, blocks: list[Block], document: Document) -> str:
        page = Environment(autoescape=True, undefined=StrictUndefined).from_string(
            (TEMPLATES / "report.html.j2").read_text("utf-8")
        )
        return page.render(
            title=document.results["title"],
            headings=[block for block in blocks if "id" in block],
            blocks=map(render_block, blocks),
        )


class PDFReport(_Report):
    """A tagged PDF, set by Typst. Content reaches the fixed template as JSON, never as markup."""

    output_mimetype = "application/pdf"

    @default("file_extension")
    def _extension(self) -> str:
        return ".pdf"

    def render(self, blocks: list[Block], document: Document) -> bytes:
        results = document.results
        content = {
            "title": results["title"],
            "draft": results["status"] == "draft",
            "public": self.public,
            "blocks": [b | {"widths": _widths(b)} if b["kind"] == "table" else b for b in blocks],
        }
        text = json.dumps(content, ensure_ascii=False)
        fonts, missing = fonts_for(text)
        if missing:
            text = re.sub(f"[{''.join(missing)}]", lambda c: f"[U+{ord(c[0]):04X}]", text)
        inputs = {
            "content": text,
            "coded": json.dumps(bool(missing)),
            "results": document.results_json,
        }
        with tempfile.TemporaryDirectory() as folder:  # Typst takes folders of fonts, not files
            for i, font in enumerate(fonts):
                shutil.copyfile(font, Path(folder, f"{i}{font.suffix}"))
            return typst.compile(
                str(TEMPLATES / "report.typ"),
                font_paths=[folder],
                ignore_system_fonts=True,
                sys_inputs=inputs,
                timestamp=dt.datetime.fromisoformat(results["date"]).replace(tzinfo=dt.UTC),
            )


def _widths(table: Block) -> list[float]:
    """Each column's share of the page. If the page is too narrow, text and bracketed intervals
    wrap, so that no figure is squeezed."""
    wanted, least = [], []
    for name, side, *cells in zip(table["columns"], table["align"], *table["rows"], strict=True):
        heading = max(*(len(word) for word in f"{name} .".split()), len(name) / 2) * 1.15
        longest = max(map(len, cells), default=0)
        if side == "r":
            piece = max((len(part) for cell in cells for part in cell.split(" (")), default=0)
            wanted.append(max(heading, longest) + 2)
            least.append(max(heading, piece) + 2)
        else:
            wanted.append(max(heading, min(longest, 15 + (longest - 15) * 0.6, 60)) + 3.5)
            least.append(min(wanted[-1], 18))
    cut = min(max(sum(wanted) - _PAGE, 0) / (sum(wanted) - sum(least) or 1), 1)
    return [most - cut * (most - fewest) for most, fewest in zip(wanted, least, strict=True)]
