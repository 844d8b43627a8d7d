"""Two audits, and the gate's rules. docs/over-time.md states them."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from auditlib.compare.gaps import GapKey, SavedGaps, Sized, Way, leading, outcome_of
from auditlib.compare.join import Change, changes, spelled_as
from auditlib.compare.obstacles import obstacles
from auditlib.compare.pairing import Pairing, paired_texts
from auditlib.measures.impact.tables import RATE, RATIO
from auditlib.measures.outcomes import Kind
from auditlib.results.figures import Estimate, defined, figure_key
from auditlib.results.saved import SavedFigures
from auditlib.results.views import place
from auditlib.stats.growth import fall_that_is_seen, p_grown
from auditlib.stats.intervals import ALPHA

TOLERANCE = 0.02
FOR_PARTS = 0.3
"""The share of the 5% that single jobs and employers get, if there are any."""


class Move(NamedTuple):
    """One pair's gap in both audits, measured in the same way."""

    old: Sized
    new: Sized
    way: Way
    p_behind: float
    correlation: float = 0

    @property
    def p_grown(self) -> float:
        return p_grown(self.old.size, self.new.size, self.correlation)

    @property
    def p_shrunk(self) -> float:
        return p_grown(self.new.size, self.old.size, self.correlation)


def has_worsened(move: Move, level: float) -> bool:
    """The group is behind now, and further behind than before."""
    return max(move.p_behind, move.p_grown) < level


class Comparison:
    def __init__(self, old: SavedFigures, new: SavedFigures, people: Pairing | None = None) -> None:
        self.old, self.new, self.people = SavedGaps(spelled_as(new, old)), SavedGaps(new), people
        self.obstacles = [*obstacles(self.old, self.new)]
        """Why the later audit cannot stand in for the earlier."""
        self._texts = paired_texts(old, new)

    @cached_property
    def changes(self) -> list[Change]:
        return changes(self.old.audit, self.new.audit, self.people)

    def move(self, pair: GapKey) -> Move | None:
        before, now = self.old.ways.get(pair, {}), self.new.ways.get(pair, {})
        if not (common := [way for way in now if way in before]):
            return None
        paired = self._correlation(pair)
        way = Way() if paired else leading(now, common)
        p_behind = self.new.best(pair).size.p_behind
        if "test" in dict(pair.within) or not pair.ahead[0][0]:  # only the judge has its whole test
            p_behind = float(pair[:3] not in self.new.established or not now[way].size.is_behind)
        return Move(before[way], now[way], way, p_behind, paired)

    def _correlation(self, pair: GapKey) -> float:
        """Between the two audits' chance errors, if they are of the same people or texts."""
        if self.people and pair.outcome in RATE:
            metric, groups = RATE[Kind(pair.outcome)].name, (pair.behind, pair.ahead)
            keys = (figure_key(metric, dict(group), dict(pair.within)) for group in groups)
            return min(self.people.correlations.get(key, 0) for key in keys)
        texts = self._texts.get(figure_key(pair.outcome, dict(pair.behind), dict(pair.within)))
        if not texts:
            return 0
        a, b = (gaps.ways[pair][Way()].size.variance for gaps in (self.old, self.new))
        return (a + b - texts.variance) / (2 * (a * b) ** 0.5)

    @cached_property
    def watched(self) -> dict[GapKey, Move]:
        moves = ((pair, self.move(pair)) for pair in self.new.ways if pair in self.new.gated)
        return {pair: move for pair, move in moves if move}

    @cached_property
    def levels(self) -> dict[GapKey, float]:
        """One 5% is shared equally among the tables, and each table's share among its pairs."""
        pairs = Counter((bool(pair.part), pair.table) for pair in self.watched)
        tables = Counter(of_part for of_part, _ in pairs)
        share = {True: FOR_PARTS, False: 1 - FOR_PARTS * bool(tables[True])}

        def level(of_part: bool, table: object) -> float:
            return ALPHA * share[of_part] / tables[of_part] / pairs[of_part, table]

        return {pair: level(bool(pair.part), pair.table) for pair in self.watched}

    @cached_property
    def grown(self) -> list[GapKey]:
        """The clearest first."""
        found = [p for p, move in self.watched.items() if has_worsened(move, self.levels[p])]
        return sorted(found, key=lambda p: (bool(p.part), len(p.behind), self.watched[p].p_grown))

    @cached_property
    def unprecedented(self) -> list[GapKey]:
        """Conclusions about a part or group that the earlier audit lacks, in a table it has."""

        def kind(pair: GapKey) -> object:
            within = {name: pair.part == value or value for name, value in pair.within}
            return pair.outcome, *within.items(), *dict(pair.behind)

        had = {*map(kind, self.old.ways)}
        unmatched = (pairs for pairs in self.new.concluded() if not any(map(self.move, pairs)))
        return [p for p, *_ in unmatched if p in self.new.gated and kind(p) in had]

    def unseen(self) -> list[tuple[GapKey, float]]:
        """For each single group in the first outcome, the smallest fall that would be seen."""
        whole = [pair for pair in self.watched if not pair.part and len(pair.behind) == 1]
        least: dict[object, tuple[GapKey, float]] = {}
        for pair in (pair for pair in whole if pair.outcome == whole[0].outcome):
            old, new, _, _, correlation = self.watched[pair]
            fall = fall_that_is_seen(old.size, new.size, self.levels[pair], correlation)
            if pair[:3] not in least or fall < least[pair[:3]][1]:
                least[pair[:3]] = pair, fall
        return sorted(least.values(), key=lambda found: found[1])

    @property
    def is_fixed_test_set(self) -> bool:
        """Whether every group has as many records as before."""

        def totals(gaps: SavedGaps) -> dict[object, object]:
            rates = (e for e in gaps.figures.values() if e.metric.endswith("_rate") and e.group)
            main = (e for e in rates if e.within.keys() <= {"tool"} and e.metric[:-5] in RATE)
            return {e.key: e.total for e in main if e.total}

        before, now = totals(self.old), totals(self.new)
        common = before.keys() & now.keys()
        return bool(common) and all(before[key] == now[key] for key in common)

    def falls(self, tolerance: float) -> Iterator[tuple[Estimate, float, float]]:
        """The main ratios that fell by more than this, each with its old and its new value."""
        before, now = _main_ratios(self.old), _main_ratios(self.new)
        for key, (figure, value) in now.items():
            then, was = before.get(key, (figure, value))
            if (then.family or figure.family) and round(was - value, 12) > tolerance:
                yield figure, was, value

    def under(self, floor: float) -> Iterator[GapKey]:
        """Of each conclusion, the first established ratio that is under this."""
        for pairs in self.new.concluded():
            ratios = (p for p in pairs if p.outcome.removesuffix("_impact_ratio") in RATE)
            yield from [pair for pair in ratios if self.new.best(pair).shown < floor][:1]


def _main_ratios(gaps: SavedGaps) -> dict[object, tuple[Estimate, float]]:
    """Each group's impact ratio in the whole data. One that is too small for it has one from its
    counts. Scoring ratios stand in where a tool makes no decision."""
    names = {metric.name: RATE[kind].name for kind, metric in RATIO.items()}
    ratios = [e for e in gaps.figures.values() if e.metric in names and not place(e.within)]
    tables = {(e.metric, e.key[2], *e.group): e for e in ratios if e.family}
    decided = {
        e.within.get("tool")
        for e in ratios
        if outcome_of(e) == Kind.SELECTION and e.within.keys() <= {"tool"}
    }
    found: dict[object, tuple[Estimate, float]] = {}
    for e in ratios:
        tested = tables.get((e.metric, e.key[2], *e.group))
        if not tested or (outcome_of(e) == Kind.SCORING and e.within.get("tool") in decided):
            continue
        if e.family:
            found[e.key] = e, defined(e.value)
        elif e.status == "excluded":
            rate, top = (
                gaps.figures[figure_key(names[e.metric], group, e.within)]
                for group in (e.group, defined(tested.reference))
            )
            found[e.key] = e, defined(rate.value) / defined(top.value)
    return found
