"""The files that a draft names: their sheets, their columns, and every value in those."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from auditlib.errors import InputError
from auditlib.intake.draft import data_lines
from auditlib.intake.files import find_files, sheets_in
from auditlib.intake.labels import commonest_spellings
from auditlib.intake.preview import Preview, preview
from auditlib.settings.columns import DataFile
from auditlib.settings.described import trail
from auditlib.settings.loading import validate
from auditlib.settings.vocabulary import key
from auditlib.workbench.draft import Draft, as_items
from auditlib.workbench.source import settings_in

DATA = ("data",)
_OUTCOMES = "decision", "score", "tiers", "amount", "stages", "furthest_stage", "tools"
_MAPPED = *_OUTCOMES, "truth", "by", "controls", "search", "inputs", "alternatives", "data.one_per"
_MAPPED_IN_DATA = "data.id", "data.person", "data.employer", "data.date", "data.count"
_WITH_DATA = "attributes", "shortlists", "intersections", "method", "accept", "population", "data"
SMALL = 3_000_000
"""Bytes. Files this small are checked in full at every change."""


class DataSource:
    """The data file, or one that is joined to it."""

    def __init__(self, draft: Draft, at: tuple[str, ...]) -> None:
        self.found: Preview | None = None
        self.sheets: dict[str, int] = {}
        self.problem, self.size = "", 0
        if not (name := draft.get((*at, "path"))):
            return
        try:
            paths = find_files(str(name), draft.path.parent)
            self.size, self.sheets = sum(own.stat().st_size for own in paths), sheets_in(paths[0])
            own = {n: v for n, v in draft.block(at).items() if n in DataFile.model_fields}
            file = validate(DataFile, own, "The controls")
            self.found = preview(paths, file.sheets, file.columns, file.encoding)
        except InputError as error:
            self.problem = str(error)

    @property
    def columns(self) -> list[str]:
        return [*self.found.values] if self.found else []


class Sources:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.look()

    def look(self) -> None:
        joins = range(len(as_items(self.draft.get("data.join"))))
        places = [DATA, *((*DATA, "join", str(i)) for i in joins)]
        self.files = {at: DataSource(self.draft, at) for at in places}
        self.main, self._stamp = self.files[DATA], stamp(self.draft)

    @property
    def stale(self) -> bool:
        return stamp(self.draft) != self._stamp

    @property
    def small(self) -> bool:
        return sum(own.size for own in self.files.values()) < SMALL

    def columns(self) -> list[str]:
        return [*dict.fromkeys(name for own in self.files.values() for name in own.columns)]

    def _find(self, column: object) -> Counter[str] | None:
        """A joined file's column can have that file's name before it."""
        name = str(column or "")
        for wanted in (name, name.partition(".")[2]):
            for found in (own.found for own in self.files.values() if own.found):
                if own := next((c for c in found.counts if key(c) == key(wanted)), None):
                    return found.counts[own]
        return None

    def has(self, column: object) -> bool:
        return self._find(column) is not None

    def counts(self, column: object) -> dict[str, int]:
        """The rows with each value, the commonest first. Spellings of one value count together."""
        counts, merged = self._find(column) or Counter(), Counter[str]()
        spelt = commonest_spellings(counts)
        for text, n in counts.items():
            merged[spelt[key(text)]] += n
        return dict(sorted(merged.items(), key=lambda own: (-own[1], own[0])))

    def refit(self) -> None:
        """After a change of file. A setting whose columns the file lacks is shelved until one has
        them, and a guess takes its place. With no file, all that needs one is shelved."""
        draft = self.draft
        if not draft.get("data.path"):
            for name in (*_MAPPED, *_MAPPED_IN_DATA, *self._attributes(), *_WITH_DATA):
                self._shelve(name)
        if not self.main.found:
            return self.look()
        lines = data_lines(self.main.found, [], draft.framework())
        guess = Draft(settings_in("\n".join(lines)), draft.path)
        for name in (own for own in _WITH_DATA if own in draft.shelved):
            held = draft.shelved.pop(name)[-1]
            draft.set(name, held | draft.block(name) if isinstance(held, dict) else held)
        self.look()
        guessed = (f"attributes.{name}" for name in guess.block("attributes"))
        names = dict.fromkeys(
            [*_MAPPED, *_MAPPED_IN_DATA, *self._attributes(), *guessed, *draft.shelved]
        )
        for name in names:
            if not self._fits(name, draft.get(_key(name))):
                self._shelve(name)
            fitting = [own for own in draft.shelved.get(name, []) if self._fits(name, own)]
            if fitting and not draft.get(_key(name)):
                draft.set(_key(name), fitting[-1])
                draft.shelved[name].remove(fitting[-1])
        mapped = any(map(draft.get, _OUTCOMES)) and draft.get("attributes")
        for name in (name for name in names if not draft.get(_key(name))):
            if not mapped or draft.shelved.get(name):
                draft.set(_key(name), guess.get(_key(name)))
        return None

    def _attributes(self) -> list[str]:
        return [f"attributes.{name}" for name in self.draft.block("attributes")]

    def _shelve(self, name: str) -> None:
        if value := self.draft.get(_key(name)):
            self.draft.shelved.setdefault(name, []).append(value)
            self.draft.set(_key(name), None)

    def _fits(self, name: str, value: Any) -> bool:
        own = Draft({}, Path())
        own.set(_key(name), value)
        return all(map(self.has, columns_under(own, _key(name))))


def stamp(draft: Draft) -> list[object]:
    """It changes whenever one of the draft's data files does."""
    found: list[object] = []
    for at in (DATA, *((*DATA, "join", i) for i in draft.block("data.join"))):
        with suppress(InputError):
            name = draft.get((*at, "path"))
            paths = find_files(str(name), draft.path.parent) if name else []
            found += [(own, own.stat().st_mtime_ns, own.stat().st_size) for own in paths]
    return found


def _key(name: str) -> tuple[str, ...]:
    return tuple(name.split(".", 1))


def columns_under(draft: Draft, at: tuple[str, ...]) -> Iterator[str]:
    """The columns that a setting names, at any depth."""
    for own, _ in trail(at)[-1:]:
        if own.control == "column":
            yield from draft.items(at)
        for name in draft.block(at) if own.parts else ():
            yield from columns_under(draft, (*at, name))
