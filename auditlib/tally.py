"""The Tally: distinct rows with a count, from which every tabular figure is computed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, wraps
from itertools import pairwise, product
from typing import Annotated, Any, Self, TypeVar
from warnings import warn

import numpy as np
import pandas as pd
from pydantic import SkipValidation

from auditlib.errors import InputError, quoted, suggestion
from auditlib.results.figures import Caution, Group
from auditlib.results.questions import Question
from auditlib.rows import Singles
from auditlib.settings.terms import Rules, Terms
from auditlib.settings.vocabulary import key, vocabulary

YES, NO, UNKNOWN = 1, 0, -1
LEFT = 2
"""At a stage: neither passed nor failed, but withdrew or is still waiting."""
STAGE = "stage:"
"""The prefix of a stage's column in `Tally.facts`."""
NO_STRATUM = "(not given)"
"""In place of a blank job, place or employer."""
ASSESSMENTS = "assessments"
"""What the whole data counts, if each row is of one tool."""
_OUTCOMES = "decision", "score", "above_median", "truth", "tier", "stages"
_IN_ROWS = "amount", "numeric_truth", "controls", "search", "inputs"
_KINDS = *_OUTCOMES, *_IN_ROWS, "stratum", "month", "employer", "repeats"
_BLOCK = 200_000
K = TypeVar("K")
V = TypeVar("V")


@dataclass(frozen=True)
class Scores:
    """Every known score, ascending, with its row of the Tally and the people it stands for."""

    value: np.ndarray
    row: np.ndarray
    count: np.ndarray

    def __getitem__(self, which: np.ndarray | slice) -> "Scores":
        if isinstance(which, np.ndarray) and self.count.strides == (0,):
            # One person to a score: keep the ones as a view that takes no memory.
            value = self.value[which]
            return Scores(value, self.row[which], self.count[: len(value)])
        return Scores(self.value[which], self.row[which], self.count[which])

    @cached_property
    def in_each_row(self) -> np.ndarray:
        weights = None if self.count.strides == (0,) else self.count
        return np.bincount(self.row, weights).astype(np.int64)

    def reaching(self, cutoff: float, *, higher_is_better: bool, strictly: bool = False) -> slice:
        """Those at the cutoff or better, or only those strictly better."""
        if higher_is_better:
            return slice(np.searchsorted(self.value, cutoff, "right" if strictly else "left"), None)
        return slice(np.searchsorted(self.value, cutoff, "left" if strictly else "right"))


@dataclass(frozen=True, eq=False)
class Applications:
    """Single applications, sorted by person, each with its row of the Tally and any score."""

    person: np.ndarray
    """A hash of the person's ID."""
    row: np.ndarray
    score: np.ndarray | None = None
    known: dict[object, Any] = field(default_factory=dict, init=False)
    """Sums over them that have been worked out already."""

    def __getitem__(self, which: np.ndarray | slice) -> "Applications":
        score = None if self.score is None else self.score[which]
        return Applications(self.person[which], self.row[which], score)

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.flatnonzero(np.append(True, self.person[1:] != self.person[:-1]))

    def per_person(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._starts, dtype=float)

    def repeated(self, per_person: np.ndarray) -> np.ndarray:
        """Each person's value, at each of their applications."""
        return np.repeat(per_person, np.diff(self._starts, append=len(self.row)))

    def in_blocks(self) -> Iterator["Applications"]:
        """Whole people, few enough at a time for sums over them to take little memory."""
        starts = np.unique(np.searchsorted(self.person, self.person[::_BLOCK]))
        return (self[start:end] for start, end in pairwise([*starts, None]))

    def of_repeaters(self) -> "Applications | None":
        """Only those of people who have several."""
        again = self.person[1:] == self.person[:-1]
        return self[np.append(again, False) | np.append(False, again)] if again.any() else None

    @property
    def extra(self) -> int:
        """How many are not their person's first."""
        return int(np.count_nonzero(self.person[1:] == self.person[:-1]))


@dataclass(frozen=True)
class Directions:
    """Which way is good, as the data was mapped."""

    higher_is_better: bool = True
    cutoff: float | None = None
    decision_is_good: bool = True
    """Whether the decision column's positive value is the good result."""
    truth_is_good: bool = True
    tiers_ordered: bool = False
    more_is_better: bool = True
    """Of the amount."""


@dataclass(frozen=True, repr=False)
class Tally:
    """People counted by everything that an audit distinguishes.

    `groups` has a categorical column for each attribute, missing where unknown. `facts` has any of
    `decision`, `truth`, a published `above_median` and the stages (YES for the favourable result,
    NO or UNKNOWN), and the categorical `tier`, `stratum`, `month` and `employer`. Scores are kept
    apart, since they are mostly distinct: the frames then stay small however long the file is.
    In an audit of several tools, each has its outcomes in a Tally of its own, under `tools`.
    """

    groups: pd.DataFrame
    facts: pd.DataFrame
    count: np.ndarray
    scores: Scores | None = None
    directions: Directions = Directions()
    rules: Rules = field(default_factory=Rules)
    terms: Terms = field(default_factory=Terms)
    warnings: Sequence[Caution] = ()
    questions: Sequence[Question] = ()
    accepted: Sequence[tuple[Question, str]] = ()
    """Questions that the auditor closed, each with the reason."""
    repeats: Applications | None = None
    """The applications of people who have several. Everyone else counts once."""
    tools: Mapping[str, "Tally"] = field(default_factory=dict)
    tool: str = ""
    """Its name, if it is one of several."""
    rows: Singles | None = None
    """Only if the audit names a column that cannot be counted."""
    imagined: float | None = None
    """The cutoff that made its decisions, if those were never really made."""
    known: dict[object, Any] = field(default_factory=dict, init=False)
    """What has been worked out from its frames already, since pandas is slow on small ones."""

    def __repr__(self) -> str:
        held = [*self.tools, *self.facts, *(["score"] if self.scores else []), *self._in_rows]
        people, by = f"{self.count.sum():,} {self.terms.people}", ", ".join(self.groups)
        return f"<Tally of {people} by {by or 'nothing'}, with {', '.join(held) or 'no outcome'}>"

    def has(self, *names: str) -> bool:
        """Whether it holds all of these: "score", "stages", "repeats", a column of `facts` or a
        part of `rows`. With several tools, whether any one of them does."""
        for name in set(names) - {*_KINDS, *self.facts}:
            raise InputError(f'A tally never holds "{name}". {suggestion(name, _KINDS)}')
        held = {*self.facts, "score" if self.scores else "", "stages" if self.stages else ""}
        held |= {"repeats" if self.repeats else "", *self._in_rows}
        return held.issuperset(names) or any(own.has(*names) for own in self.tools.values())

    @property
    def _in_rows(self) -> list[str]:
        parts = (
            (own.amount, own.truth, own.controls, own.search, own.inputs)
            if (own := self.rows)
            else ()
        )
        return [name for name, part in zip(_IN_ROWS, parts, strict=False) if part]

    @property
    def unit(self) -> str:
        """What it counts, in plain words."""
        return self.terms.people if self.repeats or self.terms.people == ASSESSMENTS else "people"

    @property
    def persons(self) -> int:
        """Each person once. Where nobody is known to repeat, that is everyone counted."""
        return int(self.count.sum()) - (self.repeats.extra if self.repeats else 0)

    def rules_but(self, **given: Any) -> Rules:
        """Its rules, with these changed. An `unprotected` group that it lacks may be misspelt."""
        rules = self.rules.but(**given)
        for name, labels in (given.get("unprotected") or {}).items():
            known = list(self.groups[name].cat.categories) if name in self.groups else []
            if labels is not self.rules.unprotected.get(name):
                listed = labels if isinstance(labels, list | tuple | set) else ()
                if lacking := [f"{name}: {label}" for label in listed if label not in known]:
                    warn(f"`unprotected` matches no group with {quoted(lacking)}.", stacklevel=2)
        for name, label in rules.reference.items():
            if label not in (groups := _column(self, name).categories):
                raise InputError(
                    f'The reference "{label}" is no group. {suggestion(label, groups)}'
                )
        return rules

    @property
    def stages(self) -> list[str]:
        return [name.removeprefix(STAGE) for name in self.facts if name.startswith(STAGE)]

    @property
    def unknown(self) -> int:
        """How many people lack any attribute."""
        return int(self.count[self.groups.isna().any(axis=1)].sum())

    def stage_results(self) -> list[np.ndarray]:
        """Each stage's result for those who reached it, and last the whole process's."""
        results = []
        failed = left = np.zeros(len(self.count), dtype=bool)
        for result in (self.fact(STAGE + name) for name in self.stages):
            # Exports often write "no" in every later stage for someone who was already out.
            passed, gone = result == YES, failed | left | (result == LEFT)
            results.append(np.where(gone & ~passed, UNKNOWN, result))
            failed = (failed | (results[-1] == NO)) & ~passed
            left = gone & ~failed & ~passed
        return [*results, np.where(failed, NO, results[-1]).astype(np.int8)]

    @property
    def scored(self) -> Scores:
        if self.scores is None:
            raise self._lacking("score")
        return self.scores

    def fact(self, name: str) -> np.ndarray:
        if name not in self.facts:
            raise self._lacking(name)
        return self.facts[name].to_numpy()

    def _lacking(self, name: str) -> InputError:
        if self.tools and self.has(name):
            return InputError("This audit has several tools. Take one from `tally.tools`.")
        return InputError(f"This needs a {name}. Name its column with `{name}`.")

    def people(self, which: np.ndarray | slice | None = None) -> np.ndarray:
        """How many people of each row have these scores."""
        found = (self.scored if which is None else self.scored[which]).in_each_row
        return np.pad(found, (0, len(self.count) - len(found)))

    def better(self, higher_is_better: bool | None = None) -> bool:
        """Whether a higher score is better: as given, or else as the score was mapped."""
        return self.directions.higher_is_better if higher_is_better is None else higher_is_better

    def with_cutoff(self, cutoff: float) -> Self:
        """The same people, with the decision that this inclusive cutoff makes."""
        passing = self.scored.reaching(cutoff, higher_is_better=self.better())
        scored, passed, n = self.people(), self.people(passing), len(self.count)
        count = np.concatenate([scored - passed, passed, self.count - scored])
        kept = np.flatnonzero(count)
        row = self.scored.row.copy()
        row[passing] += n
        renumber = (np.cumsum(count > 0) - 1).astype(np.int32)
        decision = np.repeat(np.array([NO, YES, UNKNOWN], dtype=np.int8), n)[kept]

        def moved(row: np.ndarray, score: np.ndarray) -> np.ndarray:
            reached = score >= cutoff if self.better() else score <= cutoff
            return renumber[row + n * np.where(np.isnan(score), 2, reached)]

        if (repeats := self.repeats) and repeats.score is not None:
            repeats = replace(repeats, row=moved(repeats.row, repeats.score))
        if (rows := self.rows) and rows.score is not None:
            rows = replace(rows, cell=moved(rows.cell, rows.score))
        scores = replace(self.scored, row=renumber[row])
        split = self._rows(kept % max(n, 1), count[kept], scores, repeats)
        real = cutoff == self.directions.cutoff
        if "decision" in self.facts:
            real = np.array_equal(split.fact("decision"), decision)
        imagined = self.imagined if real else cutoff
        facts = split.facts.assign(decision=decision)
        return replace(split, facts=facts, rows=rows, imagined=imagined)

    def _rows(
        self,
        rows: np.ndarray,
        count: np.ndarray,
        scores: Scores | None,
        repeats: Applications | None,
    ) -> Self:
        groups, facts = (x.take(rows).reset_index(drop=True) for x in (self.groups, self.facts))
        return replace(
            self, groups=groups, facts=facts, count=count, scores=scores, repeats=repeats, rows=None
        )

    def only(self, *facts: str) -> Self:
        """The same people in fewer rows, distinguished only by their groups and these facts."""
        kept = self.facts[[name for name in facts if name in self.facts]]
        renumber, first = distinct(codes(own[name]) for own in (self.groups, kept) for name in own)
        scores = self.scores and replace(self.scores, row=renumber[self.scores.row])
        count = np.bincount(renumber, self.count).astype(np.int64)
        repeats = self.repeats and replace(self.repeats, row=renumber[self.repeats.row])
        return replace(self, facts=kept)._rows(first, count, scores, repeats)

    def less(self, gone: np.ndarray) -> Self:
        """With nobody in these rows, and no allowance for repeats: it is for figures that are given
        with no interval."""
        scores = self.scores and self.scores[~gone[self.scores.row]]
        rows = self.rows and self.rows[~gone[self.rows.cell]]
        rest = replace(self, count=self.count * ~gone, scores=scores, repeats=None, rows=rows)
        rest.known.update(self.known)  # it has the same frames
        return rest

    def split(self, by: "str | pd.Series[str]") -> dict[str, Self]:
        """A Tally for each value of a categorical fact, leaving out rows where it is unknown.
        Each is as if the audit had been filtered to that value."""
        column = self.facts[by] if isinstance(by, str) else by
        labels, part = column.cat.categories, column.cat.codes.to_numpy()
        cells, renumber = positions(part, len(labels)), np.zeros(len(part), dtype=np.int32)
        for own in cells:
            renumber[own] = np.arange(len(own))

        def in_each(cell: np.ndarray) -> list[np.ndarray]:
            return positions(part[cell], len(labels))

        scores: list[Scores | None] = [None] * len(labels)
        if self.scores:
            parts = (self.scores[own] for own in in_each(self.scores.row))
            scores = [replace(own, row=renumber[own.row]) for own in parts]
        repeats: list[Applications | None] = [None] * len(labels)
        if self.repeats:
            again = (self.repeats[own].of_repeaters() for own in in_each(self.repeats.row))
            repeats = [own and replace(own, row=renumber[own.row]) for own in again]
        rows: list[Singles | None] = [None] * len(labels)
        if self.rows:
            singles = (self.rows[own] for own in in_each(self.rows.cell))
            rows = [replace(own, cell=renumber[own.cell]) for own in singles]
        its_tools = self.tools if isinstance(by, str) else {}  # a Series fits no tool's own rows
        tools = {name: own.split(by) for name, own in its_tools.items()}
        return {
            label: replace(
                self._rows(cells[i], self.count[cells[i]], scores[i], repeats[i]),
                rows=rows[i],
                tools={name: own[label] for name, own in tools.items() if label in own},
            )
            for i, label in enumerate(labels)
            if len(cells[i])
        }


@cache
def is_named(place: object) -> bool:
    """Records whose job or employer is blank, "N/A" or "Unknown" have tables of their own, but are
    not alike. "NA" can be North America, or a nursing assistant."""
    return _unnamed().isdisjoint(map(key, filter(None, str(place).split(" / "))))


@cache
def _unnamed() -> frozenset[str]:
    more = NO_STRATUM, "none", "not applicable", "tbd", "tba", "unassigned"
    return frozenset({*map(key, more), *vocabulary().blank, *vocabulary().unknown} - {"na"})


def named(places: "pd.Series[str]") -> "pd.Series[str]":
    """The same, with no value for those records."""
    return places.cat.set_categories([*filter(is_named, places.cat.categories)])


def by_quarter(month: "pd.Series[str]") -> "pd.Series[str]":
    """Months such as "2026-05" as quarters such as "2026 Q2"."""
    names = {name: f"{name[:4]} Q{(int(name[5:]) + 2) // 3}" for name in month.cat.categories}
    return month.map(names).astype("category")


By = Annotated[str | Sequence[str] | Sequence[Sequence[str]], SkipValidation]
"""An attribute; several attributes, which are crossed; or a list of such lists, a table each."""


def is_one_grouping(by: By) -> bool:
    return all(isinstance(name, str) for name in by)


def groupings(by: By) -> list[tuple[str, ...]]:
    if not by:
        raise InputError('`by` needs an attribute, such as "sex".')
    listed = [by] if is_one_grouping(by) else by
    found = [(own,) if isinstance(own, str) else tuple(map(str, own)) for own in listed]
    if any(len(set(own)) < len(own) for own in found):
        raise InputError("`by` crosses an attribute with itself.")
    return found


def remembered(work: Callable[[Tally, K], V]) -> Callable[[Tally, K], V]:
    """For a function of a tally's frames and one other thing. Its result must not be changed."""

    @wraps(work)
    def call(tally: Tally, other: K) -> V:
        asked = work, tuple(other) if isinstance(other, list) else other
        if asked not in tally.known:
            tally.known[asked] = work(tally, other)
        found: V = tally.known[asked]
        return found

    return call


@remembered
def group_codes(tally: Tally, by: Sequence[str]) -> np.ndarray:
    """Each row's place in `group_list`, or UNKNOWN if it lacks any of these attributes."""
    place, known = np.zeros(len(tally.count), dtype=np.int16), np.ones(len(tally.count), dtype=bool)
    for column in (_column(tally, name) for name in by):
        place = place * len(column.categories) + column.codes
        known &= column.codes >= 0
    return np.where(known, place, UNKNOWN)


@remembered
def group_list(tally: Tally, by: Sequence[str]) -> list[Group]:
    """Every combination of these attributes' labels, empty ones included."""
    labels = product(*(_column(tally, name).categories.tolist() for name in by))
    return [dict(zip(by, combination, strict=True)) for combination in labels]


def group_sums(tally: Tally, by: Sequence[str], *counts: np.ndarray) -> np.ndarray:
    """A row for each array of counts: its sum in each group, and last among the unknown."""
    size = len(group_list(tally, by)) + 1
    place = group_codes(tally, by).astype(np.intp) + 1
    sums = np.array([np.bincount(place, count, size) for count in counts], dtype=np.int64)
    return np.roll(sums, -1, axis=1)


def positions(part: np.ndarray, parts: int) -> list[np.ndarray]:
    """Where each of the codes 0, 1, ... stands, in order."""
    if parts <= 16:
        return [np.flatnonzero(part == code).astype(np.int32) for code in range(parts)]
    order = np.argsort(part, kind="stable").astype(np.int32)
    ends = np.searchsorted(part[order], np.arange(-1, parts, dtype=part.dtype), side="right")
    return [order[start:end] for start, end in pairwise(ends)]


def distinct(columns: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct rows of columns of codes: each row's number, and a row of each number."""
    key, size = np.int64(0), 1
    for column in columns:
        width = int(column.max(initial=0)) + 2
        if size * width >= 2**62:
            key, seen = pd.factorize(key)
            size = len(seen)
        key, size = key * width + column + 1, size * width
    number, seen = pd.factorize(key)
    example = np.zeros(len(seen), dtype=np.int64)
    example[number] = np.arange(len(number))
    return number.astype(np.int32), example


def codes(column: pd.Series) -> np.ndarray:
    return column.cat.codes.to_numpy() if column.dtype == "category" else column.to_numpy()


@remembered
def _column(tally: Tally, name: str) -> pd.Categorical:
    if name not in tally.groups:
        hint = suggestion(name, tally.groups.columns)
        raise InputError(f'There is no attribute "{name}". {hint}')
    return tally.groups[name].array
