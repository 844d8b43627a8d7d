"""An audit's data, read: the Tally, and the ledger that accounts for every row."""

import datetime as dt
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from auditlib.errors import InputError, quoted
from auditlib.intake import quality, tally_questions
from auditlib.intake.counted import ABOVE, BLANK, HEADER, KEPT, Counted, merge
from auditlib.intake.counting import columns_used, count_file
from auditlib.intake.files import find_files
from auditlib.intake.filters import describe
from auditlib.intake.furniture import FOOTERS, RULES, TOTALS
from auditlib.intake.identifiers import count_repeats
from auditlib.intake.interpreting import Interpreter, Reading, refuse_huge_tables
from auditlib.intake.labels import GroupReader
from auditlib.results import words as w
from auditlib.results.figures import Caution, defined
from auditlib.results.questions import together
from auditlib.settings.audit import Audit
from auditlib.settings.audit_file import Columns
from auditlib.settings.columns import Data
from auditlib.settings.vocabulary import key
from auditlib.tally import Tally


@dataclass(frozen=True)
class Step:
    """Rows set aside for one reason."""

    reason: str
    rows: int
    people: int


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
    population: dict[str, dict[str, float]]
    """The audit file's reference shares, under the labels that the Tally uses."""
    sheets: list[str]
    """The sheets of workbooks that were read."""
    columns: list[dict[str, str]]
    """Each setting, its column, and what the whole of that column came to."""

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


def load_records(audit: Audit) -> Records | None:
    """Read the audit's data, if it has any."""
    data = audit.data
    if data is None:
        return None
    readers = {
        n: GroupReader(n, own, audit.characteristic(n)) for n, own in audit.attributes.items()
    }
    columns = Columns.model_construct(
        **{name: getattr(audit, name) for name in Columns.model_fields}
    )
    count = partial(count_file, columns=columns, groups=readers)
    paths = find_files(data.path, audit.folder)
    counted = merge(
        _on_cluster(count, paths, data.scheduler) if data.scheduler else [*map(count, paths)]
    )
    pa.default_memory_pool().release_unused()
    tally, readings = interpret(counted, audit, readers)
    refuse_huge_tables(tally, audit.groupings)
    shares = audit.population.shares if audit.population else {}
    population = {
        name: readers[name].relabelled(own, tally.groups[name].cat.categories)
        for name, own in shares.items()
    }
    private = [
        name for name in data.where if key(name) in map(key, [*counted.personal, data.id or ""])
    ]
    steps, rows = _steps(counted, data, private), counted.rows[KEPT]
    period, sheets = _period(counted, data), list(dict.fromkeys(counted.sheets))
    return Records(
        tally,
        counted.files,
        steps,
        rows,
        readings,
        period,
        private,
        population,
        sheets,
        _columns(audit, tally, period),
    )


def interpret(
    counted: Counted, columns: Columns, readers: Mapping[str, GroupReader]
) -> tuple[Tally, list[Reading]]:
    """The Tally, with its warnings and questions, and how each value was read."""
    data = defined(columns.data)
    warnings = _check_filters(counted, data)
    repeats, counted.ids = count_repeats(counted.ids), []
    interpreter = Interpreter(counted, columns, readers)
    tally = interpreter.tally()
    warnings += quality.size_warnings(tally)
    if period := _period(counted, data):
        warnings += quality.period_warnings(tally, period)
    elif counted.files:
        warnings.append(Caution("unknown_period", "The period that the data covers is unknown."))
    warnings += [
        *quality.identity_warnings(repeats, counted.personal, counted.files),
        *quality.outcome_warnings(tally, columns),
        *interpreter.warnings,
    ]
    asked = together(counted.questions)
    later = [
        *interpreter.questions,
        *tally_questions.direction_questions(tally, columns),
        *tally_questions.code_questions(tally, columns),
        *tally_questions.table_questions(tally, columns, counted.rows[KEPT]),
    ]
    asked += {question.id: question for question in later}.values()
    open_now = [question for question in asked if question.id not in columns.accept]
    warnings += [Caution(q.code, q.observed) for q in open_now if q.code]
    if unused := [name for name in columns.accept if name not in {q.id for q in asked}]:
        warnings += [
            Caution("unused_accept", f"`accept` has {quoted(unused)}, which is not asked.")
        ]
    accepted = [(q, columns.accept[q.id]) for q in asked if q.id in columns.accept]
    tally = replace(tally, warnings=warnings, questions=open_now, accepted=accepted)
    return tally, interpreter.readings


def _columns(
    columns: Columns, tally: Tally, period: tuple[dt.date, dt.date] | None
) -> list[dict[str, str]]:
    read = {f"attributes.{n}": w.counted(own.nunique(), "group") for n, own in tally.groups.items()}
    read |= {"data.id": "IDs", "data.count": "numbers of people"}
    if period:
        read["data.date"] = f"dates from {period[0]} to {period[1]}"
    if tally.has("score") and len(scores := tally.scored.value):
        better = "higher" if columns.higher_is_better else "lower"
        read["score"] = f"numbers from {scores[0]:g} to {scores[-1]:g}; {better} is better"
    if tally.has("stratum"):
        read["by"] = w.counted(len(tally.facts["stratum"].cat.categories), "value")
    if columns.published:
        read[columns.published] = "numbers of people with a yes"
    return [
        {
            "setting": name,
            "column": column,
            "read_as": read.get(
                name, "a filter" if name.startswith("data.where") else "its values, below"
            ),
        }
        for name, column in columns_used(columns).items()
    ]


def _period(counted: Counted, data: Data) -> tuple[dt.date, dt.date] | None:
    if counted.days:
        return min(counted.days), max(counted.days)
    return (data.period.start, data.period.end) if data.period else None


def _on_cluster(count: partial[Counted], paths: list[Path], scheduler: str) -> list[Counted]:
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


def _check_filters(counted: Counted, data: Data) -> list[Caution]:
    warnings = []
    for column, rule in data.where.items():
        for value in (v for v in rule.include if (column, v) not in counted.matched):
            raise InputError(f'`data.where.{column}` lists "{value}", but no row has that value.')
        if any((column, value) not in counted.matched for value in rule.exclude):
            message = f'The filter on "{column}" excludes a value that no row has. Is it misspelt?'
            warnings.append(Caution("unused_filter", message))
    if not counted.people[KEPT]:
        why = "`data.where` leaves no rows" if data.where else "it has no rows under its header"
        raise InputError(f"There is nobody to audit in {data.path}: {why}.")
    return warnings


def _steps(counted: Counted, data: Data, private: list[str]) -> list[Step]:
    kinds = ABOVE, BLANK, HEADER, RULES, TOTALS, FOOTERS
    steps = [Step(kind, counted.rows[kind], 0) for kind in kinds if counted.rows[kind]]
    for column, rule in data.where.items():
        name, reason = f"data.where.{column}", describe(column, rule, private=column in private)
        steps.append(
            Step(f"Outside the filter: {reason}", counted.rows[name], counted.people[name])
        )
    return steps
