"""nbconvert exporters for an executed audit notebook. Neither shows the code.

`jupyter nbconvert --to auditlib_pdf executed.ipynb` works too, as does `auditlib_html`.
"""

import datetime as dt
import json
import re
import shutil
import tempfile
from base64 import b64decode, b64encode
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

import typst
from jinja2 import Environment, StrictUndefined, Template
from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from traitlets import Bool, default

from auditlib.errors import InputError
from auditlib.escaping import RIGHT_TO_LEFT, in_order
from auditlib.publish.document import Document, every_block
from auditlib.results.fonts import fonts_for
from auditlib.results.markdown import Block
from auditlib.results.markup import STEPS, render_block
from auditlib.results.widths import column_widths

TEMPLATES = Path(__file__).with_name("templates")


@cache
def _page() -> Template:
    source = (TEMPLATES / "report.html.j2").read_text("utf-8")
    return Environment(autoescape=True, undefined=StrictUndefined).from_string(source)


def load_ahead() -> None:
    """Compile the templates while the notebook runs."""
    _page()
    render_block({"kind": "code", "text": ""})
    import_module("auditlib.publish.workbook")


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


def _each(blocks: list[Block], change: Callable[[Block], Block]) -> list[Block]:
    """Changed copies of these blocks and of those inside them."""

    def changed(block: Block) -> Block:
        inside = {"blocks": _each(block["blocks"], change)} if "blocks" in block else {}
        entries = [_each(entry, change) for entry in block.get("entries", [])]
        return change(block | inside | ({"entries": entries} if entries else {}))

    return list(map(changed, blocks))


def _linked(blocks: list[Block]) -> list[Block]:
    """With only the links that lead to a place in this document."""
    here = {block["anchor"] for block in blocks if block["kind"] == "place"}

    def kept(block: Block) -> Block:
        links = [link if link in here else "" for link in block.get("links", [])]
        return block | {"links": links} if links else block

    return _each(blocks, kept)


class HTMLReport(_Report):
    """One file, with nothing to fetch. Its only script is the search of jobs, if it has any."""

    output_mimetype = "text/html"

    @default("file_extension")
    def _extension(self) -> str:
        return ".html"

    def render(self, blocks: list[Block], document: Document) -> str:
        searches = any(block["kind"] == "search" for block in blocks)
        script = (TEMPLATES / "search.js").read_text("utf-8") if searches else ""
        return _page().render(
            title=document.results["title"],
            marking="" if self.public else document.marking,
            headings=[block for block in blocks if "id" in block],
            blocks=map(render_block, _linked(blocks)),
            steps=STEPS,
            script=script,
            script_digest=b64encode(sha256(script.encode()).digest()).decode(),
        )


class PDFReport(_Report):
    """A tagged PDF, set by Typst. Content reaches the fixed template as JSON, never as markup."""

    output_mimetype = "application/pdf"

    @default("file_extension")
    def _extension(self) -> str:
        return ".pdf"

    def render(self, blocks: list[Block], document: Document) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:  # all that Typst can read
            folder, results = Path(scratch), document.results
            printed = _linked(
                [block for block in blocks if block.get("printed", True) or document.in_full]
            )
            content = {
                "title": in_order(results["title"]),
                "marking": "" if self.public else document.marking,
                "draft": results["status"] == "draft",
                "public": self.public,
                "blocks": _each(printed, lambda block: _for_typst(block, folder)),
            }
            text = json.dumps(content, ensure_ascii=False)
            fonts, missing = fonts_for(text)
            if missing:
                text = re.sub(f"[{''.join(missing)}]", lambda c: f"[U+{ord(c[0]):04X}]", text)
            for i, font in enumerate(fonts):
                shutil.copyfile(font, folder / f"{i}{font.suffix}")
            shutil.copyfile(TEMPLATES / "report.typ", folder / "report.typ")
            inputs = {"content": text, "coded": json.dumps(bool(missing))}
            try:
                return typst.compile(
                    str(folder / "report.typ"),
                    font_paths=[scratch],
                    ignore_system_fonts=True,
                    sys_inputs=inputs | {"results": "" if self.public else document.results_json},
                    timestamp=dt.datetime.fromisoformat(results["date"]).replace(tzinfo=dt.UTC),
                )
            except typst.TypstError as error:
                pictured = any(b["kind"] == "image" or b.get("logo") for b in every_block(blocks))
                if pictured and re.search("image|SVG", error.message):
                    raise InputError(f"The PDF cannot show a picture: {error.message}.") from None
                raise


def _for_typst(block: Block, folder: Path) -> Block:
    """Pictures become files, and tables get their widths."""
    if block["kind"] == "image":
        name = sha256(block["data"].encode()).hexdigest()
        (folder / name).write_bytes(b64decode(block["data"]))
        return block | {"data": name}
    kept = {name: own for name, own in block.items() if name in ("blocks", "entries", "svg")}
    if block["kind"] == "prose":  # a whole paragraph can be in a right-to-left script
        letters = (c for run in block["runs"] for c in run[0] if c.isalpha())
        return block | {"leftward": bool(RIGHT_TO_LEFT.match(next(letters, "")))}
    kept |= {"logo": _for_typst(block["logo"], folder)} if block.get("logo") else {}
    kept |= {"widths": column_widths(block)} if block["kind"] == "table" else {}
    rest = {name: own for name, own in block.items() if name not in kept and name != "narrow"}
    text = json.dumps(rest, ensure_ascii=False)
    return (json.loads(in_order(text)) if RIGHT_TO_LEFT.search(text) else rest) | kept
