"""The report, read out of an executed notebook. A section that shows nothing is dropped."""

import json
import zlib
from base64 import b64decode
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count
from string import ascii_uppercase
from typing import Any

import nbformat
from nbformat import NotebookNode

from auditlib.errors import InputError
from auditlib.publish.chapters import Chapter, chapters_of, check_ids
from auditlib.results import words as w
from auditlib.results.exhibits import UNJUDGED, Note, Paragraph
from auditlib.results.markdown import Block
from auditlib.results.saved import SCHEMA


class Document:
    def __init__(self, notebook: NotebookNode) -> None:
        self.notebook, self.sections = notebook, chapters_of(notebook.cells)

    @cached_property
    def results(self) -> dict[str, Any]:
        """What results.json holds. The summary carries it; in the first release, every exhibit
        carried a part."""
        found: dict[str, Any] = {}
        for payload in (p for own in self.sections if own.part != "own" for p in own.payloads):
            packed = payload.get("packed")
            text = zlib.decompress(b64decode(packed)) if packed else payload.get("results", "{}")
            for name, part in json.loads(text).items():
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

    @property
    def marking(self) -> str:
        covers = (block for own in self._in("front") for block in own.blocks())
        return next((block.get("marking", "") for block in covers if block["kind"] == "cover"), "")

    def _in(self, *parts: str) -> list[Chapter]:
        return [section for part in parts for section in self.sections if section.part == part]

    @cached_property
    def _summary(self) -> dict[str, Any]:
        """What the summary tells the exporters."""
        return {k: v for own in self._in("front") for p in own.payloads for k, v in p.items()}

    @property
    def _omit(self) -> list[str]:
        return self._summary.get("omit", [])

    @property
    def in_full(self) -> bool:
        return self._summary.get("in_full", False)

    def check_current(self) -> None:
        """That the summary is of the results that the notebook now shows."""
        current = {"", *self._summary.get("stamps", ())}
        for chapter in self.sections if "stamps" in self._summary else ():
            if chapter.part not in ("front", "own") and not {*chapter.stamps()} <= current:
                raise InputError(
                    f"The summary is not of the results under “{chapter.title}”: one of them was "
                    "run again without the other. Run all the cells, save, and export again."
                )

    def _is_further(self, chapter: Chapter) -> bool:
        """Whether it is optional, and neither the summary nor the auditor draws on it."""
        supporting = self._summary.get("supporting")
        if supporting is None or "optional" not in chapter.tags or chapter.id in self._notes:
            return False
        return chapter.part == "results" and {*chapter.stamps()}.isdisjoint(supporting)

    @cached_property
    def _notes(self) -> dict[str, Block]:
        """By the id of the section that each is about."""
        blocks = (block for own in self._in("notes") for block in own.blocks())
        notes = {block["beside"]: block for block in blocks if block.get("beside")}
        check_ids(self.sections, self._omit, list(notes))
        for own in (own for own in self.sections if own.id in notes):
            if not own.blocks() and not own.blocks(appendix=True):
                raise InputError(
                    f'`report.notes` has a note on "{own.id}", but this audit has no such section. '
                    f"Empty the note on “{own.title}”, or move its words to another section."
                )
        return notes

    def _blocks(self, chapter: Chapter) -> list[Block]:
        note = [self._notes[chapter.id]] if chapter.id in self._notes else []
        return [] if chapter.id in self._omit else chapter.blocks() + note

    def _whole(self, *parts: str) -> Iterator[list[Block]]:
        """These parts' sections, each with its heading and its method."""
        for part in parts:
            if part == "own":
                mine = (own for own in self.sections if own.part in (None, "own"))
                yield from (blocks for own in mine for blocks in own.as_auditors())
                added = [
                    b for own in self._in("notes") for b in own.blocks() if not b.get("beside")
                ]
                yield from [[_heading("Remarks"), *added]] if added else []
                continue
            kept = (
                own for own in self._in(part) if self._blocks(own) and not self._is_further(own)
            )
            yield from map(self._with_prose, kept)

    def _with_prose(self, chapter: Chapter) -> list[Block]:
        prose = [] if "untitled" in chapter.tags else [*map(dict, chapter.prose)]
        return _printed_with(prose, self._blocks(chapter))

    def _further(self, chapters: Iterable[Chapter]) -> Iterator[Block]:
        """What the body leaves to the first appendix. The PDF lacks sections tagged `detail`."""
        for chapter in chapters:
            title, blocks = [_heading(chapter.title, 3)], chapter.blocks(appendix=True)
            if self._is_further(chapter):
                title += chapter.prose[1:]
                blocks = [
                    b | {"level": 4} if b["kind"] == "heading" else b
                    for b in chapter.blocks() + blocks
                ]
                if "detail" in chapter.tags:
                    blocks = [block | {"printed": False} for block in blocks]
            yield from _printed_with(title, blocks)

    def public(self) -> list[Block]:
        self.check_current()
        return [block for section in self._in("public") for block in self._blocks(section)]

    def recorded(self, *, public: bool = False) -> list[Block]:
        """What the notebook's outputs give a report, in no particular order."""
        kept = (own for own in self.sections if (own.part == "public") == public)
        shown = (own for own in kept if own.id not in self._omit)
        blocks = [b for own in shown for b in (*own.blocks(), *own.blocks(appendix=True))]
        return [
            b for b in blocks if b != UNJUDGED.block() and (public or b.get("beside") != "public")
        ]

    def _left_out(self) -> Iterator[Block]:
        shown = (own for own in self.sections if own.blocks() or own.blocks(appendix=True))
        if titles := [f"“{own.title}”" for own in shown if own.id in self._omit]:
            text = (
                f"{w.groups(titles)}. They were computed all the same, and the summary keeps every "
                "conclusion that rests on them."
            )
            yield Note(text, "Sections that the auditor left out:").block()

    def _not_printed(self) -> Iterator[Block]:
        if "supporting" in self._summary and not self.in_full:
            text = "The PDF leaves out some of the HTML version's tables, but no conclusion."
            yield Paragraph(text).block()

    def report(self) -> list[Block]:
        """The blocks in reading order. An assessment's figures supplement its questions."""
        self.check_current()
        quantitative = self.results["framework"]["mode"] == "quantitative"
        middle = ("results", "own", "duties") if quantitative else ("duties", "results", "own")
        parts = "corrections", *middle, "about", "closing"
        detailed = (s for s in self._in(*parts) if s.part != "own" and s.id not in self._omit)
        moved = [b for section in self._in("front") for b in section.blocks(appendix=True)]
        moved += self._further(detailed)
        body, appendices = list(self._whole(*parts)), list(self._whole("appendix"))
        appendices[:0] = [_printed_with([_heading("Further detail")], moved)] if moved else []
        appendices.sort(key=lambda blocks: not blocks[0].get("printed", True))
        for number, blocks in enumerate(body, 1):
            blocks[0] = blocks[0] | {"text": f"{number}. {blocks[0]['text']}"}
        for letter, blocks in zip(ascii_uppercase, appendices, strict=False):
            text = f"Appendix {letter}. {blocks[0]['text']}"
            blocks[0] = blocks[0] | {"text": text, "new_page": letter == "A"}
        front = [block for section in self._in("front") for block in self._blocks(section)]
        start = next(i for i, block in enumerate(front) if block["kind"] == "heading")
        words = {own.id: self._with_prose(own) for own in self._in("opinion") if self._blocks(own)}
        blocks = [
            *front[:start],
            *(block for name in words if name != "response" for block in words[name]),
            front[start] | {"new_page": True},
            *front[start + 1 :],
            *self._left_out(),
            *words.get("response", []),
            {"kind": "contents"},
            *self._not_printed(),
            *(block for section in body + appendices for block in section),
        ]
        ids = (f"section-{i}" for i in count())
        return [
            b | {"id": next(ids)} if b["kind"] == "heading" and b["level"] == 2 else b
            for b in blocks
        ]

    def for_reviewer(self, framework: str) -> NotebookNode:
        """The notebook without its unused sections, and with the front's outputs moved to the top.
        The cells keep their order, so it can still be run. In the parameters, the framework's whole
        content gives way to its name."""
        cells, front = [], []
        for section in self.sections:
            for cell in (
                section.cells
                if section.part is None or section.payloads or section.blocks()
                else []
            ):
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


def _printed_with(opening: list[Block], blocks: list[Block]) -> list[Block]:
    """An opening is left out wherever all that follows it is."""
    if any(block.get("printed", True) for block in blocks):
        return opening + blocks
    return [block | {"printed": False} for block in opening] + blocks if blocks else []


def _heading(text: str, level: int = 2) -> Block:
    return {"kind": "heading", "text": text, "level": level}


def every_block(blocks: Iterable[Block]) -> Iterator[Block]:
    """These blocks, and those inside them."""
    for block in blocks:
        yield block
        for inside in [block.get("blocks", []), *block.get("entries", [])]:
            yield from every_block(inside)
