"""One file counted for all of an audit's tools at once, batch by batch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from auditlib.errors import InputError
from auditlib.intake.batches import BatchCounter
from auditlib.intake.counted import ABOVE, Counted, merge
from auditlib.intake.files import fingerprinted, open_sheets
from auditlib.intake.group_questions import refuse_headless
from auditlib.intake.identifiers import personal_columns
from auditlib.intake.joining import Lookup, joined
from auditlib.intake.labels import GroupReader
from auditlib.intake.sheet import Sheet, Wanted, read_ahead
from auditlib.results.questions import Area, Doubt, Question
from auditlib.settings.audit_file import Columns
from auditlib.settings.columns import Data
from auditlib.settings.roles import Role

ROWS_ABOVE = Doubt("rows.above", Area.LAYOUT, "Full rows stand above the header.", "`columns`")

Tools = Mapping[str, Columns]
"""Each tool's settings, by its name. They all have the same `data`."""
Readers = Mapping[str, GroupReader]


def data_of(tools: Tools) -> Data:
    return next(iter(tools.values())).data or Data(path="")


@contextmanager
def naming(tool: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f'Reading for the tool "{tool}": {error}' if tool else error) from None


def wanted_columns(tools: Tools, groups: Readers) -> Wanted:
    data, used = data_of(tools), list[str]()
    numbers = [g.attribute.column for g in groups.values() if g.edges and not g.attribute.born]
    for columns in tools.values():
        used += [use.column for use in columns.uses.values()]
        numbers += columns.having(Role.SCORE, Role.COUNT, Role.FACTOR).values()
        numbers += [own.column for own in columns.variables.values() if not own.categorical]
        rules = (pair for where in columns.filters.values() for pair in where.items())
        numbers += [name for name, rule in rules if float in map(type, (rule.min, rule.max))]
    return Wanted(used, numbers, data.sheets, data.columns, data.encoding)


def added_up(parts: Iterable[Mapping[str, Counted]]) -> dict[str, Counted]:
    first, *others = parts
    return {name: merge([own, *(other[name] for other in others)]) for name, own in first.items()}


def count_file(
    path: Path, tools: Tools, groups: Readers, lookups: Sequence[Lookup]
) -> dict[str, Counted]:
    wanted, files, parts = wanted_columns(tools, groups), list[tuple[str, str]](), []
    with fingerprinted(path, files):
        for sheet in open_sheets(path, wanted):
            for lookup in lookups:
                sheet = joined(sheet, lookup, wanted.columns, data_of(tools).unknown_keys)
            parts.append(count_sheet(sheet, tools, groups))
    counts = added_up(parts)
    for counted in counts.values():
        counted.files = [*files]
    return counts


def count_sheet(sheet: Sheet, tools: Tools, groups: Readers) -> dict[str, Counted]:
    counters, width = dict[str, BatchCounter](), len(sheet.header)
    for name, columns in tools.items():
        # Tools that have every row would find the same repeats, so only the first looks in full.
        again = not columns.tool_filters and any(not tools[n].tool_filters for n in counters)
        with naming(name):
            taken = wanted_columns(tools, groups).columns
            counters[name] = BatchCounter(sheet, columns, groups, taken, len(tools) if again else 1)

    def count(batch: list[pa.Array]) -> Iterator[tuple[str, Counted]]:
        for name, counter in counters.items():
            with naming(name):
                counted = counter.count(batch)
            yield name, counted

    parts, personal = [dict(count([pa.array([], pa.string())] * width))], dict[str, str]()
    for i, batch in enumerate(read_ahead(sheet.batches())):
        parts.append(dict(count(batch)))
        if i == 0:
            refuse_headless(sheet, batch[:width])
            ids = next(iter(tools.values())).having(Role.ID, Role.PERSON)
            at = [sheet.position(column, name) for name, column in ids.items()]
            personal = personal_columns(sheet.header, batch[:width], at)
        if len(parts) > 200:
            parts = [added_up(parts)]
    counts = added_up(parts)
    for name, counted in counts.items():
        counted.rows[ABOVE] = sum(any(map(str.strip, row)) for row in sheet.above)
        counted.sheets, counted.personal = [sheet.tab] if sheet.tab else [], dict(personal)
        counted.questions += [*sheet.questions.values(), *_rows_above(sheet)]
        counted.questions += counters[name].questions()
    return counts


def _rows_above(sheet: Sheet) -> Iterator[Question]:
    """Titles are narrower than the table, and few."""
    width = sum(map(bool, sheet.own_header))
    if (full := sum(sum(bool(c.strip()) for c in row) >= width for row in sheet.above)) > 2:
        yield ROWS_ABOVE(
            f"Above the row taken for the header of {sheet.name}, other rows are as full as it is.",
            "For now they are not counted.",
            ["If they are people, move the header above them or name `data.columns`."],
            full,
        )
