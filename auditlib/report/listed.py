"""The findings as the front pages list them. No established one is left off."""

from collections.abc import Iterator, Sequence

from auditlib.results import words as w
from auditlib.results.claims import HEADINGS, Finding, Words, key_of
from auditlib.results.exhibits import Bullets, Column, Exhibit, Paragraph, Table
from auditlib.results.figures import METRICS, Estimate, defined, figure_key
from auditlib.results.judge import Findings
from auditlib.results.views import place, place_label

LEADING = 3
BY_PLACE = 20
"""Over this many established in jobs and periods are grouped by place."""
MOST_PLACES = 30
MOST_FLAGS = 12
Worded = tuple[Finding, Words]


def findings_table(judged: Findings) -> Iterator[Exhibit]:
    """Every established finding, and the lowest of the flags that could be chance."""
    found, echoes = judged.about_figures, repeated_in_periods(judged)
    again, upheld = list[Worded](), list[Worded]()
    for row in (row for row in found if row[0].certainty == "established"):
        (again if key_of(row[0]) in echoes else upheld).append(row)
    whole = [row for row in upheld if not place(row[0].within)]
    flags = [row for row in found if row[0].certainty == "possible"]
    flags.sort(key=lambda row: defined(row[1].size))
    places: dict[str, list[Worded]] = {}
    for row in sorted(upheld[len(whole) :], key=lambda row: defined(row[0].p_value)):
        places.setdefault(place_label(row[0].within), []).append(row)
    parts = [row for own in places.values() for row in own]

    def band(row: Worded) -> str:
        if row[0].certainty == "possible":
            return HEADINGS["possible"]
        return "More than chance" + (", in one part of the data" if place(row[0].within) else "")

    columns = [
        Column(
            "Who", lambda row: ": ".join(filter(None, (place_label(row[0].within), row[1].who)))
        ),
        Column("What was found", lambda row: row[1].measure),
        Column("Ratio or gap (95% interval)", lambda row: row[1].amount, str),
    ]
    note = "A 95% interval is the range that chance leaves open."
    if left := len(flags[MOST_FLAGS:]):
        note += f" The results have {w.counted(left, 'more flag')} that could be chance."
    if rows := [*whole, *(parts if len(parts) <= BY_PLACE else []), *flags[:MOST_FLAGS]]:
        yield Table(
            "Findings", rows, columns, note, band=band, place=lambda r: place_label(r[0].within)
        )
    if len(parts) > BY_PLACE:
        yield from _by_place(list(places.items()))
    periods: dict[str, list[str]] = {}
    for finding, said in again:
        periods.setdefault(said.who, []).append(place(finding.within))
    if texts := [f"{who}, in {w.listed(sorted({*own}))}." for who, own in periods.items()]:
        yield Paragraph(" ".join(texts), lead="Gaps above that also hold in single periods:")


def repeated_in_periods(judged: Findings) -> set[object]:
    """The keys of gaps in one period that are also established in the whole data, and are not
    clearly wider than there."""
    upheld = {
        c.figure.key: c.figure for c in judged.tested if judged.verdicts.established(c.figure)
    }

    def repeats(e: Estimate) -> bool:
        within = {name: own for name, own in e.within.items() if name != "period"}
        if not (whole := upheld.get(figure_key(e.metric, e.group, within))):
            return False
        return METRICS[e.metric].unit != "ratio" or e.high is None or e.high >= defined(whole.value)

    return {key for key, e in upheld.items() if "period" in e.within and repeats(e)}


def _by_place(places: list[tuple[str, list[Worded]]]) -> Iterator[Exhibit]:
    def clearest(own: list[Worded]) -> str:
        said = own[0][1]
        return f"{said.who}: {said.amount}. {said.measure}"

    columns = [
        Column("Where", 0),
        Column("Findings", lambda row: len(row[1]), w.number),
        Column("Groups", lambda row: w.groups(said.who for _, said in row[1])),
        Column("The clearest (95% interval)", lambda row: clearest(row[1])),
    ]
    caption = "More than chance, in one part of the data"
    yield Table(caption, places[:MOST_PLACES], columns, place=lambda row: row[0])
    if others := [f"{name} ({len(own):,})" for name, own in places[MOST_PLACES:]]:
        yield Paragraph("; ".join(others) + ".", lead="Also in, with the number of findings:")


def _gist(finding: Finding) -> str:
    """The same for remarks that say one thing, of the same groups, for several outcomes."""
    parts = finding.text.split(": ")
    return parts[1] + parts[2].partition(",")[0].rstrip(".") if parts[2:] else finding.text


def remarks(findings: Sequence[Finding], in_appendix: Sequence[Finding]) -> Iterator[Bullets]:
    """The first few of each other kind, and any that the appendix does not have."""
    listed = {*map(id, in_appendix)}
    for certainty, heading in list(HEADINGS.items())[1:]:
        own = [f for f in findings if f.certainty == certainty]
        own = [f for f in own if certainty != "possible" or not f.metric]  # the table has those
        first = {_gist(f): id(f) for f in reversed(own)}
        leading = [id(f) for f in own if first[_gist(f)] == id(f)][:LEADING]
        texts = [f.text for f in own if id(f) in leading or id(f) not in listed]
        if left := len(own) - len(texts):
            texts.append(f"And {left:,} more, in the appendix.")
        if texts:
            yield Bullets(texts, lead=heading)
