"""Whose records pooled data holds."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from auditlib.disclosure import shown_parts
from auditlib.results import words as w
from auditlib.results.exhibits import Column, Table
from auditlib.tally import Tally


@dataclass(frozen=True)
class Source:
    """One employer's part of the data."""

    name: str
    count: int
    unknown: int
    span: tuple[dt.date, dt.date] | None

    def to_json(self) -> dict[str, Any]:
        period = self.span and {"start": str(self.span[0]), "end": str(self.span[1])}
        return {"name": self.name, "count": self.count, "unknown": self.unknown, "period": period}


def sources(tally: Tally, spans: Mapping[str, tuple[dt.date, dt.date]]) -> list[Source]:
    def source(name: str, own: Tally) -> Source:
        days = [day for part in own.facts["employer"].unique() for day in spans.get(part, ())]
        span = (min(days), max(days)) if days else None
        return Source(name, int(own.count.sum()), own.unknown, span)

    parts = replace(tally, scores=None, repeats=None, rows=None).split(
        shown_parts(tally, "employer")
    )
    return [source(name, own) for name, own in parts.items()]


def sources_table(rows: Sequence[Source], noun: str) -> Table:
    columns = [
        Column("Source", "name"),
        Column(w.capital(noun), "count", w.number),
        Column("Dates", lambda row: " to ".join(map(str, row.span or ["Unknown"]))),
        Column("Lacking an attribute", lambda row: row.unknown / row.count, w.percent),
    ]
    return Table("The sources of the pooled data", rows, columns)
