"""Figures and findings as DataFrames."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import pandas as pd

from auditlib.results.figures import group_label

_NUMBERS = ("value", "low", "high", "count", "total", "p_value", "p_below")


def frame(items: Iterable[Any], kind: type) -> pd.DataFrame:
    """A row for each Estimate or Finding. `group` becomes its label, beside `attributes`, and each
    key of `within` becomes a column."""
    names = [field.name for field in fields(kind) if field.name not in ("within", "notes")]
    names.insert(names.index("group"), "attributes")
    rows, keys = [], dict[str, None]()
    for item in items:
        row = {**vars(item), "attributes": " / ".join(item.group or {})}
        labels = {n: group_label(row[n]) for n in ("group", "reference", "lowest") if n in row}
        keys |= dict.fromkeys(item.within or {})
        rows.append(row | labels | (item.within or {}))
    at = names.index("group") + 1
    found = pd.DataFrame(rows, columns=[*names[:at], *keys, *names[at:]])
    return found.astype({name: float for name in _NUMBERS if name in names})
