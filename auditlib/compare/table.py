"""What became of each conclusion: the one table of the terminal, the report and the workbook."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from auditlib.compare.gaps import GapKey, SavedGaps, Sized, Way, leading
from auditlib.compare.gate import Comparison
from auditlib.compare.join import name, spelled_as, who
from auditlib.compare.obstacles import caveats, title
from auditlib.results import words as w
from auditlib.results.exhibits import Bullets, Column, Exhibit, Note, Table
from auditlib.results.figures import group_label
from auditlib.results.saved import SavedResults
from auditlib.stats.intervals import ALPHA

NEW, WIDER, NARROWER, GONE = "New", "Wider", "Narrower", "Gone"
UNCHANGED, UNMEASURED = "Unchanged", "Not measured now"
_ORDER = NEW, WIDER, UNMEASURED, NARROWER, GONE, UNCHANGED
_NOTE = (
    "A rate is given as the first group's ratio to the other's, like for like where it can be; an "
    "amount, as the first group's less the other's. * More than chance in that audit."
)


class Movement(NamedTuple):
    change: str
    pair: GapKey
    cells: list[str]
    """Its figure in each audit."""

    def __str__(self) -> str:
        then, now = (cell.rstrip("*") for cell in self.cells)
        return f"{self.change}: {whom(self.pair)}, from {then} to {now} ({title(self.pair)})."


def whom(pair: GapKey) -> str:
    first = group_label(dict(pair.behind)) or "By " + " and ".join(dict(pair.behind)).replace(
        "_", " "
    )
    return f"{first} against {group_label(dict(pair.ahead))}" if pair.ahead[0][0] else first


def shown(sized: Sized, way: Way) -> str:
    if way.scale == "points":
        return f"{w.decimal(100 * sized.shown, 1)} points"
    if way.scale == "percent":
        return w.percent(sized.shown) if abs(sized.shown) >= 0.0005 else "0.0%"
    return w.decimal(
        sized.shown, 0 if abs(sized.shown) >= 100 else 2 if abs(sized.shown) >= 0.1 else 3
    )


def _sizes(pair: GapKey, audits: Sequence[SavedGaps]) -> tuple[list[Sized | None], Way]:
    """In a way that every audit which has the pair shares."""
    having = [audit.ways[pair] for audit in audits if pair in audit.ways]
    common = [way for way in having[-1] if all(way in ways for ways in having)]
    way = leading(having[-1], common or [*having[-1]])
    return [audit.ways.get(pair, {}).get(way) for audit in audits], way


def cells(pair: GapKey, audits: Sequence[SavedGaps]) -> list[str]:
    sizes, way = _sizes(pair, audits)
    if (metric := audits[-1].metrics.get(pair.outcome)) and metric.unit == "points":
        way = Way(scale="points")
    return [
        shown(sized, way) + "*" * (pair[:3] in audit.established) if sized else "none"
        for sized, audit in zip(sizes, audits, strict=True)
    ]


def worth_a_row(audits: Sequence[SavedGaps], first: Iterable[GapKey] = ()) -> list[GapKey]:
    """Those that are `first`, but for any that only repeat a wider one; and each audit's
    conclusions, unless a row already shows one. With none, the last audit's clearest gap."""

    def focus(pair: GapKey) -> tuple[object, ...]:
        within = dict(pair.within)
        return within.get("tool"), within.get("test"), "amount" in pair.outcome

    def subject(pair: GapKey) -> tuple[object, ...]:
        return focus(pair), pair.part, pair.behind

    rows: list[GapKey] = []
    for pair in first:
        wider = (p for p in rows if focus(p) == focus(pair) and p.part in ("", pair.part))
        rows += [] if any({*p.behind} <= {*pair.behind} for p in wider) else [pair]
    for audit in reversed(audits):
        for lead, *_ in audit.concluded():
            alike = (row for row in rows if subject(row) == subject(lead))
            rows += [] if any(row[:3] in audit.established for row in alike) else [lead]
    last = audits[-1]
    whole = (p for p in last.ways if p in last.gated and not p.part and len(p.behind) == 1)
    return [*dict.fromkeys(rows)] or sorted(whole, key=lambda p: last.best(p).size.p_behind)[:1]


def fates(comparison: Comparison) -> list[Movement]:
    audits = comparison.old, comparison.new
    pairs = worth_a_row(audits, [*comparison.grown, *comparison.unprecedented])

    def change(pair: GapKey) -> str:
        if not (move := comparison.move(pair)):
            return NEW if pair in comparison.new.ways else UNMEASURED
        level = ALPHA / 2 / len(pairs)
        ungated = pair not in comparison.watched and move.p_grown < level / 10
        if pair in comparison.grown or ungated:
            return WIDER if move.old.size.p_behind < ALPHA / 2 else NEW
        if move.p_shrunk < level:
            return NARROWER if move.new.size.p_behind < ALPHA / 2 else GONE
        return UNCHANGED

    found = [Movement(change(pair), pair, cells(pair, audits)) for pair in pairs]
    return sorted(found, key=lambda fate: _ORDER.index(fate.change))


def _columns(headings: Sequence[str]) -> list[Column]:
    def cell(i: int, fate: Movement) -> str:
        return fate.cells[i]

    return [
        Column("Who", lambda fate: whom(fate.pair)),
        Column("Outcome", lambda fate: title(fate.pair)),
        *(Column(heading, partial(cell, i), str) for i, heading in enumerate(headings)),
    ]


def exhibits(comparison: Comparison, most: int = 40) -> Iterator[Exhibit]:
    for obstacle in comparison.obstacles:
        yield Note(obstacle, "Cannot be compared.", warning=True)
    if found := fates(comparison):
        note = w.sentences(
            _NOTE,
            f"{UNCHANGED}: any change could be chance.",
            f"These are the first {most} of {len(found):,}." if found[most:] else "",
        )
        columns = [Column("Change", "change"), *_columns(["Before", "Now"])]
        yield Table(
            "The gaps in both audits",
            found[:most],
            columns,
            note,
            lambda f: f.change in (NEW, WIDER),
        )
    if limits := [*caveats(comparison.old.audit, comparison.new.audit, comparison.people)]:
        yield Bullets(limits, lead="Limits of the comparison")


def every_figure(comparison: Comparison) -> Table:
    def number(get: Callable[[Any], float | None]) -> Callable[[Any], str]:
        return lambda change: "" if (value := get(change)) is None else w.score(value)

    columns = [
        Column("Figure", lambda change: name(change.figure)),
        Column("Group", lambda change: who(change.figure)),
        Column("Before", number(lambda change: change.old and change.old.value), str),
        Column("Now", number(lambda change: change.new and change.new.value), str),
        Column("Change", number(lambda change: change.value), str),
        Column("95% low", number(lambda change: change.low), str),
        Column("95% high", number(lambda change: change.high), str),
    ]
    note = "The interval is the change's, and allows for no other figure."
    return Table("Every figure", comparison.changes, columns, note)


def side_by_side(saved: Sequence[SavedResults]) -> tuple[Table, list[dict[str, Any]]]:
    """Any number of audits: a row for each conclusion of any of them, and the same as JSON."""
    audits = [SavedGaps(spelled_as(saved[-1], audit)) for audit in saved]
    rows = [Movement("", pair, cells(pair, audits)) for pair in worth_a_row(audits)]
    headings = [str(number) for number in range(1, len(saved) + 1)]
    table = Table("The gaps in each audit", rows, _columns(headings), _NOTE)
    return table, [as_json(row.pair, audits) for row in rows]


def as_json(pair: GapKey, audits: Sequence[SavedGaps]) -> dict[str, Any]:
    sizes, way = _sizes(pair, audits)
    return {
        "outcome": pair.outcome + "_percent" * (way.scale == "percent"),
        "group": dict(pair.behind),
        "reference": dict(pair.ahead) if pair.ahead[0][0] else None,
        "within": dict(pair.within),
        "values": [sized and sized.shown for sized in sizes],
        "established": [pair[:3] in audit.established for audit in audits],
    }
