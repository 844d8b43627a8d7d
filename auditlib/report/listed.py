"""The findings as the front pages list them. No established one is left off."""

from collections.abc import Iterator, Sequence

from auditlib.results import words as w
from auditlib.results.claims import Finding, Words
from auditlib.results.exhibits import Bullets, Column, Exhibit, Paragraph, Table
from auditlib.results.figures import defined, place
from auditlib.results.judge import HEADINGS

IN_FULL = 6
"""Up to this many established findings each have their sentence. More go in tables."""
LEADING = 3
BY_PLACE = 20
"""Over this many in jobs and periods are grouped by place."""
MOST_PLACES = 30
Worded = tuple[Finding, Words]


def established(found: Sequence[Worded]) -> Iterator[Exhibit]:
    """Those of the whole data come first in `found`."""
    if len(found) <= IN_FULL:
        yield Bullets([finding.text for finding, _ in found], lead=HEADINGS["established"])
        return
    first: dict[str, str] = {}
    for finding, said in found:
        first.setdefault(said.who, finding.text)
    rest = f"All {len(found):,} findings are listed below."
    yield Bullets([*[*first.values()][:LEADING], rest], lead=HEADINGS["established"])
    columns = [
        Column("Group", lambda row: row[1].who),
        Column("Measure", lambda row: row[1].measure),
        Column("Figure (95% interval)", lambda row: row[1].amount, str),
    ]
    if whole := [row for row in found if not place(row[0].within)]:
        yield Table("Established in the whole data", whole, columns)
    parts, caption = found[len(whole) :], "Established in one part of the data"
    places: dict[str, list[Worded]] = {}
    for row in sorted(parts, key=lambda row: defined(row[0].p_value)):
        places.setdefault(place(row[0].within), []).append(row)
    if len(parts) > BY_PLACE:
        yield from _by_place(caption, list(places.items()))
    elif parts:
        rows = [row for own in places.values() for row in own]
        yield Table(caption, rows, [Column("Where", lambda row: place(row[0].within)), *columns])


def _by_place(caption: str, places: list[tuple[str, list[Worded]]]) -> Iterator[Exhibit]:
    def clearest(own: list[Worded]) -> str:
        said = own[0][1]
        return f"{said.who}. {said.measure}: {said.amount}"

    columns = [
        Column("Where", 0),
        Column("Findings", lambda row: len(row[1]), w.number),
        Column("Groups", lambda row: w.groups(said.who for _, said in row[1])),
        Column("The clearest (95% interval)", lambda row: clearest(row[1])),
    ]
    yield Table(caption, places[:MOST_PLACES], columns, "results.json has each finding in full.")
    if others := [f"{name} ({len(own):,})" for name, own in places[MOST_PLACES:]]:
        yield Paragraph("; ".join(others) + ".", lead="Also in, with the number of findings:")


def less_certain(findings: Sequence[Finding], in_appendix: Sequence[Finding]) -> Iterator[Bullets]:
    """The first few of each kind, and any that the appendix does not have."""
    for certainty, heading in list(HEADINGS.items())[1:]:
        own, listed = [f for f in findings if f.certainty == certainty], {*map(id, in_appendix)}
        texts = [f.text for i, f in enumerate(own) if i < LEADING or id(f) not in listed]
        if left := len(own) - len(texts):
            texts.append(f"And {left:,} more, in the appendix.")
        if texts:
            yield Bullets(texts, lead=heading)
