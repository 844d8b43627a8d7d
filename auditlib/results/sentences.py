"""The one sentence and the one table in which every gap is stated."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from auditlib.results import words as w
from auditlib.results.claims import Claim, Verdict, Verdicts
from auditlib.results.exhibits import Column, Table
from auditlib.results.figures import Estimate, group_label
from auditlib.results.gaps import Caveat, Footnote, Party, StatedGap, lies_outside
from auditlib.results.views import place_label

FEW = 200
"""A sentence gives the count of a group that is smaller than this."""
CHANCE = "More than chance?"
ON_CHANCE = (
    "Yes: allowing for every test in this report. Taken alone: its own 95% interval leaves out "
    "equality, but with so many tests that can be luck."
)


def sentence(gap: StatedGap) -> str:
    """ "Black applicants were selected less often than White applicants: 54% against 70%."

    Where holding things equal changes the gap, the two levels would mislead. It then says what was
    held equal, and gives the size.
    """
    agrees = not (gap.held and gap.pooled and lies_outside(gap.pooled, gap.size))
    if gap.adverse and agrees:
        times = gap.adverse.size.value
        return _clause(gap.adverse, True) + (
            f", {w.decimal(times)} times as often." if times else "."
        )
    return _clause(gap, agrees) + "."


def _clause(gap: StatedGap, agrees: bool) -> str:
    outcome, sized = gap.outcome, "{size}" in gap.outcome.worse
    size = outcome.size(gap.size.value)
    text = f"{gap.behind.name} {outcome.worse.replace('{size}', size)} than {gap.ahead.name}"
    if gap.held and (sized or not agrees):
        text += f" {gap.held}" + ("" if sized else f": a ratio of {size}")
    elif gap.behind.level and gap.ahead.level:
        text += f": {_level(gap, gap.behind, counted=True)} against {_level(gap, gap.ahead)}"
    part = place_label(gap.estimate.within)
    where = ", ".join(filter(None, (gap.tool and f"in {gap.tool}", part and f"within “{part}”")))
    return f"{w.capital(where)}, {text}" if where else opening(gap.behind, text)


def opening(party: Party, text: str) -> str:
    """With a capital, unless it starts with a label, which stays as it was typed."""
    label = group_label(party.group)
    return text if label and text.startswith(label) else text[:1].upper() + text[1:]


def _level(gap: StatedGap, party: Party, *, counted: bool = False) -> str:
    if not (level := party.level):
        return ""
    few = counted and level.count is not None and (level.total or FEW) < FEW
    return w.out_of(level) if few else gap.outcome.level(level.value)


def in_full(claim: Claim, answer: Verdict, notes: Sequence[Footnote]) -> str:
    """The sentence, with the figure that was tested, its verdict and its caveats."""
    gap = claim.gap
    what = "The ratio" if gap.outcome.threshold else "The gap"
    verdict = "is" if answer is Verdict.YES else "is not shown to be"
    size = w.sentences(
        what, gap.held and f"among those {gap.held}", "is", _size(gap, gap.size, "95% interval ")
    )
    return w.sentences(
        sentence(gap), f"{size}, which {verdict} more than chance.", *map(str, notes)
    )


def _size(gap: StatedGap, size: Estimate, lead: str = "") -> str:
    show = gap.outcome.size
    interval = "" if size.low is None else f"({lead}{w.span(size, show)})"
    return w.sentences(show(size.value), gap.outcome.unit, interval)


def under_column(limit: str, flagged: Callable[[Any], bool | None]) -> Column:
    """The first of two questions. It has no answer where there is no ratio."""
    said = {True: "Yes", False: "No", None: ""}
    return Column(f"Under {limit}?", lambda row: said[flagged(row)], under=flagged)


def chance_column(answer: Callable[[Any], str], heading: str = CHANCE) -> Column:
    """And the second."""
    return Column(heading, answer, marked=lambda row: answer(row).startswith(Verdict.YES))


class GapRow(NamedTuple):
    """A row of the table of gaps."""

    claim: Claim
    closest: Claim | None = None
    """The same group's gap with controls, if that is another claim."""


def gaps_table(
    caption: str,
    lines: Sequence[GapRow],
    verdicts: Verdicts,
    notes: Mapping[object, Sequence[Footnote]],
) -> Table:
    """Each row has its pooled figure, and then the one with most held equal."""
    gaps = [line.claim.gap for line in lines]
    listed = {line: [*_footnotes(line, notes)] for line in lines}
    every = dict.fromkeys(note for line in lines for note in listed[line])
    marks = {note: number for number, note in enumerate(every, 1)}
    limits = sorted({gap.outcome.threshold for gap in gaps if gap.outcome.threshold})

    def who(line: GapRow) -> str:
        gap, refer = (
            line.claim.gap,
            ", ".join(map(str, sorted({marks[note] for note in listed[line]}))),
        )
        where = place_label(gap.estimate.within)
        return (
            opening(gap.behind, gap.behind.name)
            + (where and f", in {where}")
            + (refer and f" [{refer}]")
        )

    def shown(line: GapRow) -> StatedGap:
        return line.claim.gap.adverse or line.claim.gap

    def against(line: GapRow) -> str:
        gap = shown(line)
        name = group_label(gap.ahead.group) or w.capital(gap.ahead.name)
        return ", ".join(filter(None, (name, _level(gap, gap.ahead))))

    def under(line: GapRow) -> bool | None:
        gap = line.claim.gap
        ratio, limit = (gap.pooled or gap.size).value, gap.outcome.threshold
        return None if limit is None or ratio is None else ratio < limit - 1e-12

    def answer(line: GapRow) -> str:
        found, z = verdicts.on(line.claim.figure), line.claim.gap.z
        return found + (f" (Z {w.decimal(abs(z), 1)})" if z and found is Verdict.ALONE else "")

    alike = Column("Like for like", lambda line: _like_for_like(line, verdicts), str)
    columns = [
        Column("Who", who),
        Column(
            "Outcome",
            lambda line: ": ".join(filter(None, (line.claim.gap.tool, shown(line).outcome.title))),
        ),
        Column("Theirs", lambda line: _level(shown(line), shown(line).behind), str),
        Column("Compared with", against),
        Column("Ratio or gap (95% interval)", lambda line: _pooled(line.claim.gap), str),
        *([under_column(" or ".join(map(w.limit, limits)), under)] if limits else []),
        chance_column(answer),
        *([alike] if any(map(alike.cell, lines)) else []),
    ]
    note = w.sentences(*(f"[{mark}] {note}" for note, mark in marks.items()))
    if any(answer(line).startswith(Verdict.ALONE) for line in lines):
        note = w.sentences(ON_CHANCE, "Z is the gap in standard deviations.", note)
    return Table(
        caption, lines, columns, note, place=lambda line: place_label(line.claim.figure.within)
    )


def _pooled(gap: StatedGap) -> str:
    if gap.held and not gap.pooled:
        return ""
    size = _size(gap, gap.pooled or gap.size)
    if not (gap.adverse and gap.adverse.size.value):
        return size
    return f"{w.decimal(gap.adverse.size.value)} times; {size}"


def _like_for_like(line: GapRow, verdicts: Verdicts) -> str:
    """The figure with the most held equal."""
    gap = line.claim.gap
    if not line.closest:
        return _size(gap, gap.size) if gap.held else ""
    other, answer = line.closest.gap, verdicts.on(line.closest.figure)
    way = "" if other.behind.group == gap.behind.group else " ahead"
    rivals = {group_label(side.group) for side in (other.behind, other.ahead)}
    rivals -= {group_label(side.group) for side in (gap.behind, gap.ahead)}
    to = f" against {rivals.pop()}" if rivals else ""
    return f"{_size(other, other.size)}{way}{to}" + (
        "" if answer is Verdict.YES else f": {answer.lower()}"
    )


def _footnotes(line: GapRow, notes: Mapping[object, Sequence[Footnote]]) -> Iterator[Footnote]:
    if held := (line.closest or line.claim).gap.held:
        yield Caveat.HELD(held)
    if line.claim.gap.adverse:
        yield Caveat.ADVERSE(line.claim.gap.outcome.worse.removesuffix(" less often"))
    for claim in filter(None, line):
        yield from notes.get(claim.figure.key, claim.notes)
