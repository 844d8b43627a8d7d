"""Two audits of the same people or texts: how far their figures' chance errors go together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from auditlib.errors import InputError
from auditlib.measures.impact.tables import RatioTable, ratio_tables
from auditlib.measures.outcomes import every_outcome
from auditlib.results import words as w
from auditlib.results.exhibits import Column, Table
from auditlib.results.figures import Estimate, Group, defined, figure_key, group_label
from auditlib.results.saved import SavedFigures
from auditlib.settings.audit import Audit
from auditlib.stats.growth import Size
from auditlib.stats.paired import mean_difference
from auditlib.tally import Tally, group_codes
from auditlib.text.measures.effects import FLIPS
from auditlib.text.measures.signals import CONFIDENCE, SCORE

_BY_TEXT = {FLIPS.name: "flipped", CONFIDENCE.name: "shift", SCORE.name: "score"}
"""The column of `pairing` that holds each metric, text by text."""


@dataclass(frozen=True)
class Pairing:
    people: tuple[int, int, int]
    """With an ID in the old audit, in the new one, and in both."""
    correlations: dict[object, float]
    """By a figure's key."""
    regrouped: int
    """People in both whose group differs, by the attribute in which most do."""

    def remarks(self) -> Iterator[str]:
        before, after, both = self.people
        if not both:
            yield (
                "No ID is in both audits, so nothing is paired. If they differ only in form, as "
                "007 and 7 do, give both `match: loose` under `data`."
            )
            return
        yield (
            f"{both:,} people are in both audits, of {before:,} and then {after:,}. Only the rates "
            "and ratios of the whole data are paired."
        )
        if self.regrouped:
            yield f"For {self.regrouped:,} of them the group differs, so check that the IDs agree."


class Influence(NamedTuple):
    """How each person moves a figure, to first order."""

    of_groups: sparse.csc_array
    """A row for each person, and a column for each rate: (x - rate k) / n for x of their k."""
    weights: dict[int, float]
    """The figure's derivative by each rate that it rests on."""
    step: float
    """How far one outcome of its own group moves it."""
    unpaired: float
    """The variance that rows with no ID add."""

    @property
    def of_people(self) -> sparse.csc_array:
        return self.of_groups[:, [*self.weights]] @ sparse.csc_array([[*self.weights.values()]]).T


def pair(old: tuple[Audit, Tally], new: tuple[Audit, Tally]) -> Pairing:
    """Each tally's `repeats` must hold everyone. Rates and ratios of the whole data are paired."""
    if not (old[1].repeats and new[1].repeats):
        raise InputError(
            "To pair people, both audit files need `data.person` or `data.id`, and a row for each "
            "application. Otherwise run them, and compare their bundles."
        )
    a, b = (np.unique(defined(tally.repeats).person) for _, tally in (old, new))
    everyone = np.union1d(a, b)
    before, after = (dict(_influences(*own, everyone)) for own in (old, new))
    both = len(a) + len(b) - len(everyone)
    found = {key: _correlation(before[key], after[key]) for key in before if both and key in after}
    names = old[1].groups.columns.intersection(new[1].groups.columns)
    regrouped = max((_regrouped(old[1], new[1], name) for name in names), default=0)
    return Pairing((len(a), len(b), both), found, regrouped)


def _regrouped(old: Tally, new: Tally, name: str) -> int:
    def known(tally: Tally) -> pd.DataFrame:
        rows = defined(tally.repeats)
        own = pd.DataFrame({"person": rows.person, "group": tally.groups[name].array[rows.row]})
        return own.dropna().drop_duplicates()

    a, b = known(old), known(new)
    return len(np.intersect1d(a["person"], b["person"])) - a.merge(b)["person"].nunique()


def _correlation(a: Influence, b: Influence) -> float:
    """One person is taken to change each way, so that no change at all still leaves some doubt."""
    x, y = a.of_people, b.of_people
    spread = np.sqrt(((x * x).sum() + a.unpaired) * ((y * y).sum() + b.unpaired))
    together = (x * y).sum()
    together = np.sign(together) * max(abs(together) - a.step * b.step, 0)
    return float(together / spread) if spread else 0.0


def _influences(
    audit: Audit, whole: Tally, everyone: np.ndarray
) -> Iterator[tuple[object, Influence]]:
    for tool, tally in (whole.tools or {"": whole}).items():
        outcomes = list(every_outcome(tally, audit.shortlists))
        for table in ratio_tables(outcomes, audit.groupings, tally.rules):
            for figure, influence in _of_table(table, everyone):
                within = {"tool": tool, **figure.within} if tool else figure.within
                yield figure_key(figure.metric, figure.group, within), influence


def _of_table(table: RatioTable, everyone: np.ndarray) -> Iterator[tuple[Estimate, Influence]]:
    outcome, n = table.outcome, np.maximum(table.n, 1)
    rows, rate = defined(outcome.tally.repeats), table.x / n
    counts, result = outcome.results(rows)
    group = group_codes(outcome.tally, table.by)[rows.row]
    counts &= group >= 0
    person, group = np.searchsorted(everyone, rows.person[counts]), group[counts]
    moves = (result[counts] - rate[group]) / n[group]
    of_groups = sparse.csc_array((moves, (person, group)), (len(everyone), len(n)))
    unpaired = (table.n - np.bincount(group, minlength=len(n))) * rate * (1 - rate) / n**2

    def influence(i: int, j: int | None) -> Influence:
        """Of group i's rate, or of its ratio to group j's."""
        weights = {i: 1.0} if j is None else {i: 1 / rate[j], j: -rate[i] / rate[j] ** 2}
        alone = sum(unpaired[k] * weight**2 for k, weight in weights.items())
        return Influence(of_groups, weights, weights[i] / n[i], alone)

    for i, row in enumerate(table.rows):
        yield row.rate, influence(i, None)
        for figure, j in ((row.ratio, table.top), (table.to_named.get(i), table.named)):
            if figure and figure.value is not None and i != j:
                yield figure, influence(i, j)


class PairedTexts(NamedTuple):
    """A figure's change, worked out text by text."""

    difference: tuple[float, float, float]
    """With its interval."""

    @property
    def variance(self) -> float:
        return Size.of_interval(*self.difference).variance


class Overlap(NamedTuple):
    """Of the texts that both audits could test, how many lose the favourable answer to an edit."""

    test: str
    group: Group
    texts: int
    old: int
    new: int
    both: int


def _tests(old: SavedFigures, new: SavedFigures) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    if old.pairing and new.pairing and old.pairing["texts"] == new.pairing["texts"]:
        before = {(test["test"], *test["group"].items()): test for test in old.pairing["tests"]}
        for test in new.pairing["tests"]:
            if same := before.get((test["test"], *test["group"].items())):
                yield same, test


def paired_texts(old: SavedFigures, new: SavedFigures) -> dict[object, PairedTexts]:
    """By the figure's key."""
    found: dict[object, PairedTexts] = {}
    for a, b in _tests(old, new):
        for metric, column in _BY_TEXT.items():
            if column in a and column in b:
                change = mean_difference(np.array(b[column], float) - np.array(a[column], float))
                if change.low is not None:
                    ends = defined(change.value), change.low, defined(change.high)
                    found[figure_key(metric, b["group"], {"test": b["test"]})] = PairedTexts(ends)
    return found


def overlaps(old: SavedFigures, new: SavedFigures) -> Iterator[Overlap]:
    for before, after in (tests for tests in _tests(old, new) if all("loses" in t for t in tests)):
        a, b = (np.array(test["loses"], dtype=float) for test in (before, after))
        if (both := np.isfinite(a + b)).any():
            counts = (int(x[both].sum()) for x in (np.ones(len(a)), a, b, a * b))
            yield Overlap(after["test"], after["group"], *counts)


def overlaps_table(found: Iterable[Overlap]) -> Iterator[Table]:
    counts = {"Texts": "texts", "Before": "old", "Now": "new", "Under both": "both"}
    columns = [
        Column("Test", "test"),
        Column("Group", lambda overlap: group_label(overlap.group)),
        *(Column(heading, count, w.number) for heading, count in counts.items()),
    ]
    if rows := [overlap for overlap in found if overlap.old or overlap.new]:
        yield Table("Texts that lose the favourable answer when edited", rows, columns)
