"""The report, read out of an executed notebook.

A section is a Markdown cell that starts with a heading, and the cells up to the next. A tag on
that cell says which part of the report it belongs to. A section that shows nothing is dropped.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from string import ascii_uppercase
from typing import Any

import nbformat
from markdown_it import MarkdownIt
from nbformat import NotebookNode

from auditlib.results.markup import PAYLOAD
from auditlib.results.saved import SCHEMA

Block = dict[str, Any]
PARTS = ("front", "about", "results", "duties", "closing", "appendix", "public")


@dataclass(frozen=True)
class Chapter:
    cells: list[NotebookNode]

    @property
    def part(self) -> str | None:
        return next((tag for tag in self.cells[0].metadata.get("tags", []) if tag in PARTS), None)

    @property
    def payloads(self) -> list[dict[str, Any]]:
        outputs = (output for cell in self.cells for output in cell.get("outputs", []))
        found = [output.data[PAYLOAD] for output in outputs if PAYLOAD in output.get("data", {})]
        # In a notebook of the first release, each output held one.
        return [one for own in found for one in (own if isinstance(own, list) else [own])]

    def blocks(self, *, appendix: bool = False) -> list[Block]:
        blocks = (p["block"] for p in self.payloads if p["appendix"] == appendix)
        return [dict(block) for block in blocks if block["kind"] != "exhibit"]

    @property
    def prose(self) -> list[Block]:
        return list(_markdown(self.cells[0].source))


class Document:
    def __init__(self, notebook: NotebookNode) -> None:
        self.notebook, self.sections = notebook, list[Chapter]()
        for cell in notebook.cells:
            if not self.sections or (cell.cell_type == "markdown" and cell.source.startswith("#")):
                self.sections.append(Chapter([]))
            self.sections[-1].cells.append(cell)

    @cached_property
    def results(self) -> dict[str, Any]:
        """What results.json holds. The summary carries it; in the first release, every exhibit
        carried a part."""
        found: dict[str, Any] = {}
        for payload in (p for section in self.sections for p in section.payloads):
            for name, part in json.loads(payload.get("results", "{}")).items():
                found[name] = found.get(name, []) + part if isinstance(part, list) else part
        if "title" not in found:
            raise ValueError("This is not an executed audit notebook. Run it with papermill first.")
        found.setdefault("rows", {"read": 0, "analysed": 0, "unknown": 0})
        first = {"schema": SCHEMA} | {name: found.pop(name) for name in ("title", "date", "status")}
        last = {name: found.pop(name) for name in ("warnings", "findings", "estimates")}
        return first | dict(sorted(found.items())) | last

    @cached_property
    def results_json(self) -> str:
        """A line for each item of a list, so that a large file is quick to write and to compare."""
        text = json.JSONEncoder(ensure_ascii=False).encode

        def lines(value: object) -> str:
            if isinstance(value, list) and value:
                return "[\n  " + ",\n  ".join(map(text, value)) + "\n ]"
            return text(value)

        return (
            "{\n" + ",\n".join(f" {text(k)}: {lines(v)}" for k, v in self.results.items()) + "\n}\n"
        )

    def _in(self, *parts: str) -> list[Chapter]:
        return [section for part in parts for section in self.sections if section.part == part]

    def public(self) -> list[Block]:
        return [block for section in self._in("public") for block in section.blocks()]

    def report(self) -> list[Block]:
        """The blocks in reading order. An assessment's figures supplement its questions."""
        quantitative = self.results["framework"]["mode"] == "quantitative"
        middle = ("results", "duties") if quantitative else ("duties", "results")
        main = self._in("about", *middle, "closing")
        body = [s.prose + s.blocks() for s in main if s.blocks()]
        moved = [
            block
            for section in main
            if section.blocks(appendix=True)
            for block in [section.prose[0] | {"level": 3}, *section.blocks(appendix=True)]
        ]
        moved[:0] = [b for section in self._in("front") for b in section.blocks(appendix=True)]
        full = (
            [[{"kind": "heading", "text": "Further detail", "level": 2}, *moved]] if moved else []
        )
        appendices = full + [s.prose + s.blocks() for s in self._in("appendix") if s.blocks()]
        for number, blocks in enumerate(body, 1):
            blocks[0] |= {"text": f"{number}. {blocks[0]['text']}"}
        for letter, blocks in zip(ascii_uppercase, appendices, strict=False):
            blocks[0] |= {
                "text": f"Appendix {letter}. {blocks[0]['text']}",
                "new_page": letter == "A" and bool(moved),
            }
        front = [block for section in self._in("front") for block in section.blocks()]
        blocks = [
            *front,
            {"kind": "contents"},
            *(b for section in body + appendices for b in section),
        ]
        for i, block in enumerate(b for b in blocks if b["kind"] == "heading" and b["level"] == 2):
            block["id"] = f"section-{i}"
        return blocks

    def for_reviewer(self, framework: str) -> NotebookNode:
        """The notebook without its unused sections, and with the front's outputs moved to the top.
        The cells keep their order, so it can still be run. In the parameters, the framework's whole
        content gives way to its name."""
        cells, front = [], []
        for section in self.sections:
            for cell in section.cells if section.part is None or section.payloads else []:
                tags = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
                cells.append(NotebookNode(cell, metadata=NotebookNode(tags)))
                if "injected-parameters" in tags.get("tags", ()):
                    cells[-1].source = self._parameters(framework)
                if section.part == "front" and cell.cell_type == "code":
                    front += cell.outputs
                    cells[-1].outputs = []
        top = nbformat.v4.new_code_cell("# Computed at the end of this notebook, and shown first.")
        top.update(id="front", outputs=front, metadata=NotebookNode(tags=["front"]))
        kept = {name: self.notebook.metadata[name] for name in ("kernelspec", "language_info")}
        return NotebookNode(self.notebook, cells=[top, *cells], metadata=NotebookNode(kept))

    def _parameters(self, framework: str) -> str:
        given = self.notebook.metadata["papermill"]["parameters"] | {"framework": framework}
        lines = [f"{name} = {json.dumps(value)}" for name, value in given.items()]
        note = "# papermill passed the framework in full, as framework.yml in this bundle has it."
        return "\n".join(["# Parameters", note, *lines])


def _markdown(source: str) -> Iterator[Block]:
    """Headings and paragraphs, with bold, italic and code. HTML in the source stays text."""
    tokens = MarkdownIt("commonmark", {"html": False}).parse(source)
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            yield {"kind": "heading", "text": inline.content, "level": int(opening.tag[1])}
        elif opening.type == "paragraph_open":
            runs, style = [], ""
            for token in inline.children or []:
                if token.nesting:
                    style = token.tag if token.nesting > 0 and token.tag != "a" else ""
                else:
                    text = token.content if token.content or token.type == "text" else " "
                    runs.append((text, "code" if token.tag == "code" else style))
            yield {"kind": "prose", "runs": runs}
