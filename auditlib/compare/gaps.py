"""Every tested gap of a saved audit, under a key that any other audit of the tool shares.

A figure's name depends on which group was highest or largest, and that changes by chance. So a gap
is known here by its two groups, in order, and rates are compared from their counts.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import permutations
from math import exp, expm1, log, log1p
from statistics import fmean
from typing import Any, NamedTuple

from auditlib.measures.adjusted import models
from auditlib.measures.contrasts import FEWEST
from auditlib.measures.impact.tables import RATE, RATIO, Why
from auditlib.measures.outcomes import Kind
from auditlib.results.claims import Verdict, key_of
from auditlib.results.figures import Estimate, defined
from auditlib.results.saved import SavedFigures
from auditlib.results.views import PERIOD, WITHOUT, Dimension, dimension_in, place
from auditlib.stats.growth import Size
from auditlib.stats.intervals import Z
from auditlib.stored.names import ALSO, named
from auditlib.stored.results import set_aside
from auditlib.tally import is_named
from auditlib.text.measures.standings import STANDINGS

Items = tuple[tuple[str, Any], ...]
AMOUNT, ADJUSTED_AMOUNT, ADJUSTED_ODDS = "amount", "adjusted_amount", "adjusted_odds"
_IN_UNITS = {
    models.GAP: AMOUNT,
    models.ADJUSTED_AMOUNT: ADJUSTED_AMOUNT,
    models.CURVED_AMOUNT: ADJUSTED_AMOUNT,
}
_MODELLED = {
    **{metric.name: (outcome, "") for metric, outcome in _IN_UNITS.items()},
    **{models.IN_PERCENT[m.name].name: (outcome, "percent") for m, outcome in _IN_UNITS.items()},
    **{metric.name: (ADJUSTED_ODDS, "odds") for metric in (models.ODDS, models.CURVED_ODDS)},
}
"""Each such metric's outcome and scale."""
_ON_SCALE = {"": float, "percent": log1p, "odds": log}
_OFF_SCALE = {"": float, "percent": expm1, "odds": exp}


class GapKey(NamedTuple):
    """One group against another in one outcome."""

    outcome: str
    """A kind of rate, a kind of amount, or else the metric's own name."""
    within: Items
    behind: Items
    ahead: Items = ()

    @property
    def table(self) -> object:
        return self.outcome, self.within, tuple(name for name, _ in self.behind)

    @property
    def part(self) -> str:
        return place(dict(self.within))


class Way(NamedTuple):
    """How a pair was compared."""

    hold: tuple[Dimension, ...] = ()
    scale: str = ""


class Sized(NamedTuple):
    size: Size
    shown: float
    """As a report gives it: the first group's ratio to the other, or its figure less theirs."""


Ways = dict[Way, Sized]


def items(mapping: dict[str, Any] | None) -> Items:
    return tuple((name, value) for name, value in (mapping or {}).items() if name != ALSO)


def _within(e: Estimate) -> Items:
    return tuple(sorted(items(e.within)))


def outcome_of(e: Estimate) -> str:
    return _outcome(e.metric, of_texts="test" in e.within)


@cache
def _outcome(name: str, *, of_texts: bool) -> str:
    metric = named(Estimate(name, {})).metric
    if metric in _MODELLED:
        return _MODELLED[metric][0]
    kinds = (kind.value for kind in Kind if metric.startswith(f"{kind}_") and not of_texts)
    return next(kinds, name)


def leading(ways: Ways, among: Sequence[Way]) -> Way:
    """As in a report: the most held equal, unless that doubles the variance. A gap in percent comes
    before one in money, which grows with every rise in pay."""
    scaled = [way for way in among if way.scale] or among
    pooled = min(scaled, key=lambda way: len(way.hold))
    usable = (w for w in scaled if ways[w].size.variance <= 2 * ways[pooled].size.variance)
    return max(usable, key=lambda way: (len(way.hold), ways[way].size.variance))


class SavedGaps:
    def __init__(self, audit: SavedFigures) -> None:
        self.audit, self.metrics = audit, {metric.name: metric for metric in audit.metrics}
        self.figures = {
            e.key: e for e in audit.estimates if WITHOUT not in e.within and not set_aside(e)
        }
        self.ways = defaultdict[GapKey, Ways](dict)
        self.gated = set[GapKey]()
        """Those that the gate watches."""
        self._add_rates()
        self._add_modelled()
        self._add_others()
        self.ways.default_factory = None

    def _add_rates(self) -> None:
        """From the counts; from each part's counts; and best, as the audit itself combined them."""
        parts = defaultdict[tuple[GapKey, Dimension], list[tuple[float, ...]]](list)
        for (kind, within, _), rows in self._tables().items():
            dimension, whole = dimension_in(dict(within)), _without_part(within)
            for (first, counts, protected), (second, others, _) in permutations(rows, 2):
                pair, both = GapKey(kind, within, first, second), (*counts, *others)
                if dimension and dimension.combinable and is_named(pair.part):
                    parts[pair._replace(within=whole), dimension].append(both)
                if min(counts[1], others[1]) >= (FEWEST if dimension else 1):
                    self._add_counts(pair, Way(), [both])
                    self.gated.update([pair] if protected and dimension != PERIOD else [])
        for (pair, dimension), cells in parts.items():
            if pair in self.ways:
                self._add_counts(pair, Way((dimension,)), cells)
        for e in (e for e in self.figures.values() if e.low and e.reference):
            metric, view, _ = named(e)
            pair = GapKey(
                metric.removesuffix("_ratio"), _within(e), items(e.group), items(e.reference)
            )
            if view.hold and pair in self.ways and pair.outcome in RATE:
                logs = Size.of_interval(*(log(defined(x)) for x in (e.value, e.low, e.high)))
                size = Size(defined(e.value), defined(e.value) * logs.variance, True)
                for one, oriented in ((pair, size), (turned(pair), size.reversed())):
                    self.ways[one][Way(view.hold)] = Sized(oriented, oriented.value)

    def _add_counts(self, pair: GapKey, way: Way, cells: Sequence[tuple[float, ...]]) -> None:
        size = Size.of_counts(cells)
        self.ways[pair][way] = Sized(size, size.value)

    def _tables(
        self,
    ) -> dict[tuple[str, Items, tuple[str, ...]], list[tuple[Items, tuple[float, float], bool]]]:
        """Of each table in which a low rate is harm: each group, its counts, and if protected."""
        ratios = {
            (outcome_of(e), *e.key[1:]): e for e in self.figures.values() if e.metric in _RATIOS
        }
        tested = {(outcome_of(e), _without_part(_within(e))) for e in ratios.values() if e.family}
        tables = defaultdict(list)
        for e in (e for e in self.figures.values() if e.metric in _RATES and e.total):
            kind, ratio = outcome_of(e), ratios.get((outcome_of(e), *e.key[1:]))
            if (kind, _without_part(_within(e))) in tested and kind in RATE and ratio:
                row = items(e.group), _effective(e), ratio.reason != Why.UNPROTECTED
                tables[kind, _within(e), tuple(e.group)].append(row)
        return tables

    def _add_modelled(self) -> None:
        """Two groups that are each set against a third differ by the difference of those gaps."""
        tables = defaultdict[tuple[str, Items, Way, Items], dict[Items, Size]](dict)
        tested = set[GapKey]()
        # Where there are two models, the curved one is tested, so it comes last and stands.
        for e in sorted(self.figures.values(), key=lambda e: e.metric.startswith("curved")):
            metric, view, _ = named(e)
            if metric in _MODELLED and e.low is not None:
                (outcome, scale), reference = _MODELLED[metric], items(e.reference)
                ends = (_ON_SCALE[scale](defined(x)) for x in (e.value, e.low, e.high))
                way = Way(view.hold, scale)
                tables[outcome, _within(e), way, reference][items(e.group)] = Size.of_interval(
                    *ends
                )
                pair = GapKey(outcome, _within(e), items(e.group), reference)
                tested.update([pair, turned(pair)] if e.family else [])
        for (outcome, within, way, reference), sizes in tables.items():
            sign = (
                1
                if outcome == ADJUSTED_ODDS
                or self.audit.settings.amount.get("higher_is_better", True)
                else -1
            )
            for (first, a), (second, b) in permutations(
                [*sizes.items(), (reference, Size(0, 0))], 2
            ):
                gap = a.value - b.value
                sized = Sized(Size(sign * gap, a.variance + b.variance), _OFF_SCALE[way.scale](gap))
                self.ways[GapKey(outcome, within, first, second)][way] = sized
        self.gated |= tested

    def _add_others(self) -> None:
        """Any other tested figure that has a bad direction. If both are bad, it is two pairs."""
        for e in (
            e for e in self.figures.values() if outcome_of(e) == e.metric and e.low is not None
        ):
            metric = self.metrics.get(e.metric)
            if not (metric and metric.worse and e.family):
                continue
            size = Size.of_interval(
                defined(e.value) - self._fair(e), defined(e.low), defined(e.high)
            )
            for side, oriented in (("lower", size), ("higher", size.reversed())):
                if metric.worse in (side, "larger"):
                    pair = GapKey(e.metric, _within(e), items(e.group), (("", side),))
                    self.ways[pair][Way()] = Sized(oriented, defined(e.value))
                    self.gated.update([pair] if metric.gated or "test" in e.within else [])

    def _fair(self, e: Estimate) -> float:
        """In a ranking, one group's loss is the others' gain, so it is set against their mean."""
        if e.metric not in STANDINGS:
            return float(self.metrics[e.metric].unit == "ratio")
        table = e.metric, e.group.keys(), e.within
        same = (o for o in self.figures.values() if (o.metric, o.group.keys(), o.within) == table)
        return fmean(other.value for other in same if other.value is not None)

    def pair_of(self, e: Estimate) -> GapKey | None:
        """The gap that a figure shows, from the side of the group that is behind."""
        outcome, about = outcome_of(e), (_within(e), items(e.group))
        pair = GapKey(outcome, *about, items(e.reference))
        sides = [GapKey(outcome, *about, (("", side),)) for side in ("lower", "higher")]
        known = [p for p in (pair, turned(pair), *sides) if p in self.ways]
        return min(known, key=lambda p: not self.best(p).size.is_behind, default=None)

    def best(self, pair: GapKey) -> Sized:
        ways = self.ways[pair]
        return ways[leading(ways, [*ways])]

    @cached_property
    def found(self) -> dict[int, GapKey]:
        """Each established finding's gap, by its position."""
        upheld = ((i, f) for i, f in enumerate(self.audit.findings) if f.certainty == "established")
        figures = ((i, self.figures.get(key_of(f))) for i, f in upheld)
        return {i: pair for i, e in figures if e and (pair := self.pair_of(e))}

    @cached_property
    def established(self) -> set[object]:
        """Each group that is behind, whoever is ahead."""
        judged = (self.pair_of(e) for e in self.figures.values() if e.chance == Verdict.YES)
        return {pair[:3] for pair in (*self.found.values(), *judged) if pair}

    def concluded(self) -> Iterator[list[GapKey]]:
        """For each conclusion, its own gaps: not those of the parts that only repeat it."""
        for conclusion in self.audit.conclusions:
            if pairs := [self.found[i] for i in conclusion.findings if i in self.found]:
                yield [p for p in pairs if (p.behind, p.part) == (pairs[0].behind, pairs[0].part)]


_RATES, _RATIOS = ({metric.name for metric in kinds.values()} for kinds in (RATE, RATIO))


def turned(pair: GapKey) -> GapKey:
    return pair._replace(behind=pair.ahead, ahead=pair.behind)


def _without_part(within: Items) -> Items:
    dimension = dimension_in(dict(within))
    return tuple(item for item in within if not dimension or item[0] != dimension.key)


def _effective(rate: Estimate) -> tuple[float, float]:
    """Its count and total, less any allowance for repeats. That is found from its Wilson interval,
    each end of which is Z standard errors away: n = Z^2 end (1 - end) / (rate - end)^2."""
    value = defined(rate.value)
    end = defined(rate.high if value < 0.5 else rate.low)
    n = min(round(Z**2 * end * (1 - end) / (value - end) ** 2, 6), defined(rate.total))
    return value * n, n
