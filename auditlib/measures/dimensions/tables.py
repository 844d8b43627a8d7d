"""Each part's own tables, and the overview of parts by groups that leads to them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from auditlib.measures.error_rates.confusion import FPR, PRECISION, TPR, Confusion
from auditlib.measures.impact import wording
from auditlib.measures.impact.tables import RatioTable, Row
from auditlib.results import words as w
from auditlib.results.claims import Verdict
from auditlib.results.exhibits import Column, Table, by_group
from auditlib.results.figures import Estimate, Group, Metric, defined, group_label
from auditlib.results.sentences import chance_column, under_column
from auditlib.results.views import place, place_label

MOST_GROUPS, MOST_ROWS = 10, 30


@dataclass(eq=False)
class Part:
    """One job or employer, under one tool."""

    name: str
    label: str = ""
    """Its name, told from any other dimension's part."""
    main: list[RatioTable] = field(default_factory=list)
    """The tables of the leading outcome."""
    tables: list[RatioTable] = field(default_factory=list)
    errors: list[Confusion] = field(default_factory=list)
    established: list[Estimate] = field(default_factory=list)
    answers: wording.Answers = field(default_factory=wording.Answers)

    @cached_property
    def flags(self) -> list[Estimate]:
        return [ratio for table in self.tables if table.outcome.examined for ratio in table.flags]

    @cached_property
    def concern(self) -> tuple[bool, bool, float, str]:
        """Established gaps first, then flags, and within each the ratio that is most surely low."""
        highs = [defined(t.lowest.high) for t in self.tables if t.lowest and t.outcome.examined]
        lows = [defined(t.lowest_ratio) for t in self.main if t.lowest]
        surely = min(highs, default=2) + min(lows, default=2) / 1000
        return not self.established, not self.flags, surely, self.name


def parts_of(
    main: Iterable[RatioTable],
    tables: Iterable[RatioTable],
    errors: Iterable[Confusion],
    answers: wording.Answers,
) -> list[Part]:
    """The worst first."""
    parts: dict[str, Part] = {}
    for table in tables:
        name = wording.place_of(table)
        parts.setdefault(
            name, Part(name, place_label(table.outcome.within), answers=answers)
        ).tables.append(table)
    for table in main:
        parts[wording.place_of(table)].main.append(table)
    for own in errors:
        parts[place(own.overall.within)].errors.append(own)
    for claim in (c for c in answers.claims if answers.verdicts.established(c.figure)):
        parts[place(claim.figure.within)].established.append(claim.shown)
    return sorted(parts.values(), key=lambda part: part.concern)


def overview(parts: Sequence[Part], noun: str, most: int, rest: str) -> Table:
    """A row for each part, and the leading outcome's ratio for each of the largest groups."""
    first = next(part.main[0] for part in parts if part.main)
    terms, rules, sizes = first.outcome.tally.terms, first.rules, Counter[object]()
    ratios: dict[tuple[Part, object], Estimate] = {}
    groups: dict[object, Group] = {}
    for part, table in ((own, t) for own in parts for t in own.main if not t.by[1:]):
        for rate, ratio, _ in table.rows:
            groups[ratio.key[1]] = ratio.group
            if ratio.value is not None:
                ratios[part, ratio.key[1]] = ratio
                sizes[ratio.key[1]] += defined(rate.total)
    largest = {key for key, _ in sizes.most_common(MOST_GROUPS)}
    labels = Counter(group_label(groups[key]) for key in largest)

    def column(key: object, group: Group) -> Column:
        def cell(part: Part) -> str:
            if (ratio := ratios.get((part, key))) is None:
                return "\N{EN DASH}"
            return rules.ratio(ratio.value) + ("*" if ratio in part.established else "")

        label = group_label(group)
        name = label if labels[label] == 1 else f"{w.capital(terms.grouping(group))}: {label}"

        def ratio_in(among: str) -> Callable[[Part], bool]:
            return lambda part: ratios.get((part, key)) in getattr(part, among)

        return Column(name, cell, str, ratio_in("established"), ratio_in("flags"))

    columns = [
        Column(w.capital(noun), "name"),
        Column("Records", lambda part: part.main[0].outcome.people if part.main else 0, w.number),
        *(column(key, group) for key, group in groups.items() if key in largest),
        under_column(rules.limit, lambda part: bool(part.flags)),
    ]
    if parts[0].answers.verdicts.judged:
        columns.append(chance_column(lambda part: Verdict.YES if part.established else Verdict.NO))
    shown = parts[:most]
    note = w.sentences(
        "* More than chance. A dash: no ratio. The last two columns are for any group in that "
        f"{noun}, in any outcome.",
        f"The columns are the {MOST_GROUPS} largest groups." if len(sizes) > MOST_GROUPS else "",
        f"These are the first {len(shown)} of {len(parts):,}; {rest}."
        if len(shown) < len(parts)
        else "",
    )
    caption = f"{first.outcome.title}: impact ratios within each {noun}, the worst first"
    return Table(caption, shown, columns, note, place=lambda part: part.label)


def only_some(rows: int, which: str) -> str:
    return f"The {which} {MOST_ROWS} of {rows:,}." if rows > MOST_ROWS else ""


def _banded(tables: Sequence[RatioTable]) -> Callable[[Row], str]:
    def band(table: RatioTable) -> str:
        undefined = f"; no ratio is defined: {table.undefined}" if table.undefined else ""
        return f"By {wording.grouping(table)} ({table.unknown:,} unknown{undefined})"

    bands = {table.by: band(table) for table in tables}
    return lambda row: bands[tuple(row.rate.group)]


def ratio_tables_of(part: Part, *, public: bool = False) -> Iterator[Table]:
    """One table for each outcome, with a part for each attribute. It has no empty rows."""
    for outcome, group in groupby(part.tables, lambda table: table.outcome):
        tables = list(group)
        if not (rows := [row for table in tables for row in table.rows if row.rate.total]):
            continue
        columns = wording.count_columns(tables[0])
        if not public:
            columns += part.answers.columns(tables[0].rules, attrgetter("ratio"), rows)
        cut = "" if outcome.cut is None else f"The dividing score here is {w.exact(outcome.cut)}."
        note = w.sentences(
            cut, "" if outcome.harm else "A low rate in this class need not be harm."
        )
        yield Table(
            f"{part.label}: {outcome.full_title}", rows, columns, note, band=_banded(tables)
        )


def error_table_of(part: Part) -> Iterator[Table]:
    def column(metric: Metric) -> Column:
        return Column(metric.title, lambda row: row[metric.name], _of_whom)

    metrics, rows = (TPR, FPR, PRECISION), []
    for table in part.errors:
        found = by_group(rate for metric in metrics for rate in table.rates[metric])
        rows += [row for row in found if any(rate.total for rate in row.values())]
    if rows:
        tool = part.errors[0].tally.tool
        caption = f"{part.label}: {tool + '. ' if tool else ''}Error rates"
        yield Table(caption, rows, [Column("Group", "label"), *map(column, metrics)])


def _of_whom(rate: Estimate) -> str:
    return w.NA if rate.value is None else w.out_of(rate)
