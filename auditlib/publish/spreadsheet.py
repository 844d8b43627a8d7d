"""results.csv: every estimate, a row each."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from auditlib.escaping import as_cell
from auditlib.results.figures import group_label

COLUMNS = (
    *("metric", "attributes", "group", "within", "count", "total", "value", "low", "high"),
    *("status", "evidence", "reference", "lowest", "p_value", "p_below", "reason"),
)


def results_csv(estimates: Sequence[Mapping[str, Any]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(COLUMNS)
    for estimate in estimates:
        groups = (name for name in ("group", "reference", "lowest") if name in estimate)
        texts = {
            "attributes": " / ".join(estimate["group"]),
            "within": "; ".join(f"{name}={value}" for name, value in estimate["within"].items()),
            **{name: group_label(estimate[name]) for name in groups},
        }
        row = {**estimate, **{name: as_cell(text) for name, text in texts.items()}}
        writer.writerow(map(row.get, COLUMNS))
    return out.getvalue()
