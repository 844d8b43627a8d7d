"""An audit's data, read: the Tally, and the ledger that accounts for every row."""

import datetime as dt
import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from auditlib import disclosure
from auditlib.errors import InputError
from auditlib.intake.counted import ABOVE, BLANK, HEADER, KEPT, MERGED, NO_TOOL, Counted
from auditlib.intake.counting import Readers, Tools, added_up, count_file, data_of, wanted_columns
from auditlib.intake.files import find_files
from auditlib.intake.filters import describe
from auditlib.intake.furniture import FOOTERS, RULES, TOTALS
from auditlib.intake.hiding import Steps, revealed, to_hide
from auditlib.intake.identifiers import is_named_as_id
from auditlib.intake.interpreting import Reading, refuse_huge_tables
from auditlib.intake.joining import OLDER, Match, read_lookup
from auditlib.intake.labels import GroupReader
from auditlib.intake.reading import matches, period, read, settled
from auditlib.intake.statements import public_questions, statement_questions
from auditlib.results import words as w
from auditlib.results.figures import defined
from auditlib.settings.audit import Audit
from auditlib.settings.audit_file import Columns
from auditlib.settings.columns import Data, Join
from auditlib.settings.roles import GROUPS, KEYS, LISTS, Role
from auditlib.settings.vocabulary import key
from auditlib.tally import NO_STRATUM, Tally

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    """Rows set aside for one reason."""

    reason: str
    rows: int
    people: int


@dataclass(frozen=True)
class Joined:
    """What the data's rows found in another file, before any filter."""

    file: str
    matched: int
    unmatched: int
    conflicting: int


@dataclass(frozen=True)
class Records:
    tally: Tally
    files: list[tuple[str, str]]
    """Each file's name and SHA-256."""
    set_aside: list[Step]
    rows: int
    """The rows that were kept. With a count column, each stands for several people."""
    readings: list[Reading]
    period: tuple[dt.date, dt.date] | None
    private: list[str]
    """The filtered columns that hold IDs or other personal identifiers."""
    hidden: list[Steps]
    """Where each value is that the bundle's audit file must hide."""
    identifying: list[str]
    """Every column of people's IDs or other personal identifiers."""
    filters: list[str]
    """Each filter in words, with no ID in it."""
    population: dict[str, dict[str, float]]
    """The audit file's reference shares, under the labels that the Tally uses."""
    sheets: list[str]
    """The sheets of workbooks that were read."""
    columns: list[dict[str, str]]
    """Each setting, its column, and what the whole of that column came to."""
    joins: list[Joined]
    spans: dict[str, tuple[dt.date, dt.date]]
    """Each employer's first and last date."""

    @property
    def ledger(self) -> list[tuple[str, int, int]]:
        """Each step from the file to the analysis, with its rows and its people."""
        aside, people = self.set_aside, int(self.tally.count.sum())
        first = "Read" if aside and aside[0].reason == ABOVE else "Read, under the header"
        return [
            (first, self.rows + sum(s.rows for s in aside), people + sum(s.people for s in aside)),
            *((step.reason, -step.rows, -step.people) for step in aside),
            ("Analysed", self.rows, people),
        ]

    @property
    def fingerprint(self) -> str:
        """The file's SHA-256 or, for several, that of their sorted digests, a line each."""
        digests = sorted(digest for _, digest in self.files)
        lines = "".join(f"{digest}\n" for digest in digests)
        return digests[0] if len(digests) == 1 else hashlib.sha256(lines.encode()).hexdigest()


def load_records(audit: Audit, *, everyone: bool = False) -> Records | None:
    """Read the audit's data, if it has any."""
    if audit.data is None:
        return None
    data = defined((audit := revealed(audit)).data)
    readers = {
        n: GroupReader(n, own, audit.characteristic(n)) for n, own in audit.attributes.items()
    }
    found = read(partial(_count, folder=audit.folder, readers=readers), audit, readers, everyone)
    tally, counted, span = found.tally, found.counted, period(found.counted, data)
    refuse_huge_tables(tally, audit.groupings)
    further = *statement_questions(audit, span), *public_questions(audit, tally)
    tally = settled(tally, audit.accept, *further)
    shares = audit.population.shares if audit.population else {}
    private = _private(audit, counted)
    persons = audit.having(Role.ID, Role.PERSON, Role.BORN).values()
    joins = [_joined(join, matches(counted, i)) for i, join in enumerate(data.join)]
    return Records(
        tally=tally,
        files=counted.files,
        set_aside=_steps(counted, data, private, joins),
        rows=counted.rows[KEPT],
        readings=found.readings,
        period=span,
        private=private,
        hidden=to_hide(audit, private, found.withheld),
        identifying=list(dict.fromkeys([*persons, *counted.personal])),
        filters=[describe(c, rule, private=c in private) for c, rule in data.where.items()],
        population={
            name: readers[name].relabelled(own, tally.groups[name].cat.categories)
            for name, own in shares.items()
        },
        sheets=list(dict.fromkeys(counted.sheets)),
        columns=[
            row
            for tool, own in audit.each_tool.items()
            for row in _columns(
                own,
                tally.tools.get(tool, tally),
                tally.persons,
                span,
                tool == next(iter(audit.each_tool)),
            )
        ],
        joins=joins,
        spans=_spans(counted, tally),
    )


def without_records(audit: Audit) -> Tally:
    """An empty Tally, which still carries the audit's questions."""
    nobody = Tally(pd.DataFrame(), pd.DataFrame(), np.zeros(0, dtype=np.int64))
    return settled(nobody, audit.accept, *statement_questions(audit, None))


def _private(audit: Audit, counted: Counted) -> list[str]:
    """The filtered columns whose values could name someone: IDs, by their use, name or variety,
    and columns of labels in which the filter lists one that few people have."""
    keys = {*map(key, [*counted.personal, *audit.having(Role.BORN, *KEYS).values()])}
    found = []
    for own in audit.each_tool.values():
        labelled = {*map(key, own.having(*GROUPS, Role.LABELLED).values())}
        for name, column in own.having(Role.FILTER).items():
            cells = counted.excerpt.used.get(name, pd.Series())
            listed = {value: rows for (at, value), rows in counted.matched.items() if at == name}
            varied = bool(listed) and cells.nunique() > max(len(cells) / 4, 50)
            named = (
                is_named_as_id(column)
                and min(listed.values(), default=1) < disclosure.FEWEST_IN_PART
            )
            rare = key(column) in labelled and disclosure.withheld(listed)
            found += [column] if key(column) in keys or named or varied or rare else []
    return [*dict.fromkeys(found)]


def _count(tools: Tools, folder: Path, readers: Readers) -> dict[str, Counted]:
    data, wanted = data_of(tools), wanted_columns(tools, readers)
    paths = find_files(data.path, folder)
    lookups = [read_lookup(join, folder, wanted, readers) for join in data.join]
    count = partial(count_file, tools=tools, groups=readers, lookups=lookups)
    counts = added_up(
        _on_cluster(count, paths, data.scheduler) if data.scheduler else map(count, paths)
    )
    for counted in counts.values():
        for about in (lookup.about for lookup in lookups):
            new = [file for file in about.files if file not in counted.files]
            counted.add_notes(replace(about, files=new))
    del lookups, count
    pa.default_memory_pool().release_unused()
    return counts


def _joined(join: Join, rows: Counter[Match]) -> Joined:
    name = Path(join.path).name + (f" ({w.listed(join.sheets)})" if join.sheets else "")
    unmatched = rows.total() - rows[Match.MATCHED] - rows[Match.CONFLICTING]
    return Joined(name, rows[Match.MATCHED], unmatched, rows[Match.CONFLICTING])


def _spans(counted: Counted, tally: Tally) -> dict[str, tuple[dt.date, dt.date]]:
    days = defaultdict(list)
    for employer, day in counted.spans:
        days[key(employer or NO_STRATUM) or NO_STRATUM].append(day)
    labels = tally.facts["employer"].cat.categories if counted.spans else []
    return {label: (min(own), max(own)) for label in labels if (own := days[key(label)])}


def _columns(
    columns: Columns, tally: Tally, people: int, period: tuple[dt.date, dt.date] | None, first: bool
) -> list[dict[str, str]]:
    """Of several tools, only the `first` lists the columns that they share."""
    read = {f"attributes.{n}": w.counted(own.nunique(), "group") for n, own in tally.groups.items()}
    read |= dict.fromkeys(columns.having(*KEYS), "IDs")
    read |= dict.fromkeys(columns.having(Role.FILTER), "a filter")
    read |= dict.fromkeys(columns.having(Role.FACTOR), "what puts the amount on one scale")
    read |= dict.fromkeys(columns.having(Role.DATE), "dates")
    read |= {name: f"births; the ages make {read[name]}" for name in columns.having(Role.BORN)}
    read |= {"data.count": "numbers of people", "data.one_per.date": "dates and times"}
    read |= dict.fromkeys(["data.employer", *columns.by_settings], "names")
    read["data.person" if "data.person" in read else "data.id"] = f"IDs of {people:,} people"
    if period:
        read["data.date"] = f"dates from {period[0]} to {period[1]}"
    if tally.has("score") and len(scores := tally.scored.value):
        better = "higher" if columns.higher_is_better else "lower"
        read["score"] = f"numbers from {scores[0]:g} to {scores[-1]:g}; {better} is better"
    if tally.has("stratum"):
        kind = "combination" if columns.by_columns[1:] else "value"
        strata = w.counted(len(tally.facts["stratum"].cat.categories), kind)
        read |= dict.fromkeys(columns.by_settings, strata)
    if columns.published:
        read[columns.published] = "numbers of people with a yes"
    if rows := tally.rows:
        kept = {"amount": rows.amount, "truth": rows.truth}
        lists = zip(
            LISTS, (rows.controls, rows.search, rows.inputs, rows.other_scores), strict=True
        )
        kept |= {f"{name}.{i}": own for name, listed in lists for i, own in enumerate(listed)}
        for name, own in ((name, own) for name, own in kept.items() if own):
            lacking = int(rows.sample.count[~own.known].sum())
            read[name] = own.read_as + (f"; {lacking:,} with no value" if lacking else "")
    its_own = {*columns.outcome_columns, *columns.having(Role.FACTOR)}
    filters = {f"{block}.{c}" for block, where in columns.tool_filters.items() for c in where}
    return [
        {
            "setting": f"{tally.tool}: {name}" if tally.tool and name in its_own else name,
            "column": use.column,
            "read_as": read.get(name, "its values, below"),
        }
        for name, use in columns.uses.items()
        if first or name in its_own or name in filters
    ]


def _on_cluster(count: partial[T], paths: list[Path], scheduler: str) -> list[T]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("`data.scheduler` needs Dask. Install auditlib's `dask` extra.") from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError("No Dask scheduler answers at `data.scheduler`. Check it.") from None
    with client:
        if not client.nthreads():
            raise InputError("The Dask scheduler has no workers. Start some, then run again.")
        return client.gather(client.map(count, [path.resolve() for path in paths], pure=False))


def _steps(counted: Counted, data: Data, private: list[str], joins: list[Joined]) -> list[Step]:
    kinds = ABOVE, BLANK, HEADER, RULES, TOTALS, FOOTERS
    steps = [Step(kind, counted.rows[kind], 0) for kind in kinds if counted.rows[kind]]
    for join, own in zip(data.join, joins, strict=True):
        found = (
            f"{own.matched:,} matched, {own.unmatched:,} unmatched, {own.conflicting:,} conflicting"
        )
        if older := counted.rows[f"{OLDER} {join.called}"]:
            found += f"; {w.counted(older, 'older row')} of it passed over"
        steps.append(Step(f"Joined to {own.file}: {found}", 0, 0))
    for column, rule in data.where.items():
        name, reason = f"data.where.{column}", describe(column, rule, private=column in private)
        steps.append(
            Step(f"Outside the filter: {reason}", counted.rows[name], counted.people[name])
        )
    if counted.rows[NO_TOOL]:
        steps.append(Step(NO_TOOL, counted.rows[NO_TOOL], counted.people[NO_TOOL]))
    if one := data.one_per:
        reason = f"Merged, keeping the {one.keep} for each {w.listed(one.columns)}"
        steps.append(Step(reason, counted.rows[MERGED], counted.people[MERGED]))
    return steps
