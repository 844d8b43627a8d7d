"""A notebook's sections.

A section is a Markdown cell that starts with a heading, and the cells up to the next. A tag on that
cell says which part of the report it belongs to, and another whether it is `optional`. Whatever the
master did not put there is the auditor's, and is marked as such.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from json import loads
from typing import Any

from nbformat import NotebookNode, from_dict

from auditlib.errors import InputError, suggestion
from auditlib.publish.outputs import converted, joined, payloads_of
from auditlib.resources import MASTER
from auditlib.results.exhibits import UNJUDGED
from auditlib.results.markdown import Block, blocks_of, within_section
from auditlib.results.markup import PAYLOAD
from auditlib.settings.audit import Audit

PARTS = (
    *("front", "opinion", "corrections", "results", "own", "duties", "about", "closing"),
    *("appendix", "notes", "public"),
)
_ADDED = "Added to the notebook by the auditor"
_OWN = "The auditor's own section. Its figures are not among this report's findings."
_NOT_JUDGED = {"lead": "Not judged:", "text": "a gap here could be chance."}


@dataclass(frozen=True)
class Chapter:
    cells: list[NotebookNode]

    @property
    def id(self) -> str:
        return self.cells[0].get("id", "")

    @property
    def tags(self) -> list[str]:
        return self.cells[0].metadata.get("tags", [])

    @property
    def part(self) -> str | None:
        return next((tag for tag in self.tags if tag in PARTS), None)

    @property
    def payloads(self) -> list[dict[str, Any]]:
        outputs = (output for cell in self.cells for output in cell.get("outputs", []))
        return [payload for output in outputs for payload in payloads_of(output)]

    def stamps(self) -> Iterator[str | None]:
        """Of what the master's own cells show. It is None where that has not been judged."""
        usual = {cell.id for chapter in master() for cell in chapter.cells}
        outputs = (
            o for cell in self.cells if cell.get("id") in usual for o in cell.get("outputs", [])
        )
        for payload in (payload for output in outputs for payload in payloads_of(output)):
            yield None if payload["block"] == UNJUDGED.block() else payload.get("stamp", "")

    @cached_property
    def _opening(self) -> tuple[str, str]:
        """The first cell's own words, and any that were typed after the master's."""
        source = self.cells[0].source if self.cells[0].cell_type == "markdown" else ""
        usual = next((own.cells[0].source for own in master() if own.id == self.id), source)
        return (usual, source.removeprefix(usual)) if source.startswith(usual) else (source, "")

    @cached_property
    def prose(self) -> list[Block]:
        """Its heading, and its paragraphs of method."""
        return blocks_of(self._opening[0], self.id) or [{"text": "Remarks"}]

    @property
    def title(self) -> str:
        return self.prose[0]["text"]

    @property
    def takes_note(self) -> bool:
        return self.part not in (None, "own", "notes")

    @cached_property
    def _shown(self) -> list[tuple[str, dict[str, Any]]]:
        """Each block's payload, with whose it is if it is not the product's."""
        where = f'The notebook, under "{self.title}"'

        def added(blocks: Iterable[Block]) -> list[tuple[str, dict[str, Any]]]:
            return [(_ADDED, {"block": block, "appendix": False}) for block in blocks]

        found, identifying = added(within_section(blocks_of(self._opening[1], where))), []
        for i, cell in enumerate(self.cells):
            if cell.cell_type != "code" and i:
                found += added(within_section(blocks_of(cell.source, where)))
            for output in joined(cell.get("outputs", []) if cell.get("id") != "setup" else []):
                for payload in payloads_of(output):
                    found.append(("", payload))
                    if "section" in payload:
                        name, identifying = payload["section"], payload["identifying"]
                    if "cell" in payload:
                        where = f"{name}, cell {payload['cell']}"
                if PAYLOAD not in output.get("data", {}):
                    found += added(converted(output, where, identifying))
        return found

    def blocks(self, *, appendix: bool = False) -> list[Block]:
        shown = (own for own in self._shown if own[1]["appendix"] == appendix)
        found: list[Block] = []
        for by, group in groupby(shown, lambda own: own[0]):
            blocks = [dict(p["block"]) for _, p in group if p["block"]["kind"] != "exhibit"]
            found += [_attributed(by, blocks)] if by else blocks
        return found

    def as_auditors(self) -> Iterator[list[Block]]:
        """The sections that the auditor wrote: their notebooks, or a heading that they added."""
        mine = self.id not in [own.id for own in master()] and self.part is None
        title, found = (
            self.title if mine else "Remarks",
            within_section(self.prose[1:] if mine else []),
        )
        for _, payload in [*self._shown, ("", {"section": "", "block": {"text": ""}})]:
            block = payload["block"]
            if "cell" in payload:
                continue
            if "section" not in payload:
                found.append(block | _NOT_JUDGED if block == UNJUDGED.block() else block)
                continue
            if found or mine:
                yield [{"kind": "heading", "text": title, "level": 2}, _attributed(_OWN, found)]
            title, found, mine = block["text"], [], True


def _attributed(by: str, blocks: list[Block]) -> Block:
    return {"kind": "attributed", "by": by, "blocks": blocks}


def chapters_of(cells: Iterable[NotebookNode]) -> list[Chapter]:
    found: list[Chapter] = []
    for cell in cells:
        if not found or (cell.cell_type == "markdown" and cell.source.startswith(("# ", "## "))):
            found.append(Chapter([]))
        found[-1].cells.append(cell)
    return found


@cache
def master() -> list[Chapter]:
    cells = loads(MASTER.read_bytes())["cells"]
    return chapters_of(from_dict(cell | {"source": "".join(cell["source"])}) for cell in cells)


def check_choices(audit: Audit) -> None:
    """That `report.omit` and `report.notes` name the master's sections, before it is run."""
    if audit.framework.needs_each_job and (required := {"strata", "jobs"} & {*audit.report.omit}):
        raise InputError(
            f'`report.omit`: "{min(required)}" cannot be left out, since {audit.framework.name} '
            "calls for results by job."
        )
    check_ids(master(), audit.report.omit, list(audit.report.notes))


def check_ids(chapters: Sequence[Chapter], omit: Sequence[str], notes: Sequence[str]) -> None:
    ids = [own.id for own in chapters if own.takes_note]
    optional = [own.id for own in chapters if "optional" in own.tags]
    for name in omit:
        if name not in optional:
            why = "is required, and cannot be left out" if name in ids else "is not a section"
            raise InputError(f'`report.omit`: "{name}" {why}. {suggestion(name, optional)}')
    for name in notes:
        if name not in ids:
            raise InputError(f'`report.notes`: "{name}" is not a section. {suggestion(name, ids)}')
        if name in omit:
            raise InputError(f'`report.notes` has a note on "{name}", which `report.omit` drops.')
