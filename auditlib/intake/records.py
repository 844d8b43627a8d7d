"""An audit's data, read: the Tally, and the ledger that accounts for every row."""

import datetime as dt
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from auditlib.errors import InputError
from auditlib.intake import quality
from auditlib.intake.counted import BLANK, HEADER, KEPT, Counted, merge
from auditlib.intake.counting import count_file
from auditlib.intake.files import find_files
from auditlib.intake.filters import describe
from auditlib.intake.identifiers import count_repeats
from auditlib.intake.interpreting import Interpreter, Reading, refuse_huge_tables
from auditlib.intake.labels import GroupReader
from auditlib.results.figures import Caution, defined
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
    period = _period(counted, data)
    return Records(tally, counted.files, steps, rows, readings, period, private, population)


def interpret(
    counted: Counted, columns: Columns, readers: Mapping[str, GroupReader]
) -> tuple[Tally, list[Reading]]:
    """The Tally, with its warnings, and how each value was read."""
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
        *quality.unused_hispanic_column(counted.headers, columns),
        *interpreter.warnings,
    ]
    return replace(tally, warnings=warnings), interpreter.readings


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
    reasons = {BLANK: "Blank rows", HEADER: "Repeats of the header"}
    steps = [
        Step(why, counted.rows[fate], 0) for fate, why in reasons.items() if counted.rows[fate]
    ]
    for column, rule in data.where.items():
        name, reason = f"data.where.{column}", describe(column, rule, private=column in private)
        steps.append(
            Step(f"Outside the filter: {reason}", counted.rows[name], counted.people[name])
        )
    return steps
