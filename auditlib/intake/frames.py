"""A DataFrame, read as an audit reads a file."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from auditlib.errors import InputError
from auditlib.intake.counting import count_sheet
from auditlib.intake.files import as_text
from auditlib.intake.labels import GroupReader
from auditlib.intake.reading import read, settled
from auditlib.intake.sheet import Sheet
from auditlib.settings.audit_file import Columns
from auditlib.settings.framework import Characteristic
from auditlib.settings.loading import validate
from auditlib.settings.vocabulary import key
from auditlib.tally import Tally

Mapped = str | Mapping[str, Any] | None
"""A column's name, or the block that an audit file would have."""


def _as_typed(setting: object) -> object:
    """Python's values as an audit file would hold them: True is "True"."""
    if isinstance(setting, Mapping):
        return {name: _as_typed(value) for name, value in setting.items()}
    if isinstance(setting, list | tuple):
        return list(map(_as_typed, setting))
    if isinstance(setting, pd.Series | pd.DataFrame):
        raise InputError("`tally_frame` takes the names of columns, not their values.")
    return str(setting) if isinstance(setting, int | float | np.bool_ | np.number) else setting


def tally_frame(
    frame: pd.DataFrame,
    attributes: str | Sequence[str] | Mapping[str, Any],
    *,
    decision: Mapped = None,
    score: Mapped = None,
    truth: Mapped = None,
    tiers: Mapped = None,
    stages: Sequence[Mapped] = (),
    furthest_stage: Mapping[str, Any] | None = None,
    amount: Mapped = None,
    controls: str | Sequence[Mapped] = (),
    search: str | Sequence[Mapped] = (),
    inputs: str | Sequence[Mapped] = (),
    alternatives: Mapping[str, Any] | None = None,
    tools: Sequence[Mapping[str, Any]] = (),
    by: str | Sequence[str] | None = None,
    method: Mapping[str, Any] | None = None,
    count: str | None = None,
    id: str | None = None,
    person: str | None = None,
    one_per: Sequence[str] | Mapping[str, Any] | None = None,
    employer: str | None = None,
    date: str | None = None,
    where: Mapping[str, Any] | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    percent: str | None = None,
    accept: Mapping[str, str] | None = None,
) -> Tally:
    """Count a DataFrame. The keywords are the audit file's; `count` to `percent` are under `data`.

    Each is a column's name, or the block that an audit file would have, such as
    `decision={"column": "outcome", "positive": ["advanced"]}`. The tally remembers which way is
    good. Each doubt about the data is issued as a UserWarning, and kept in its `warnings` or its
    `questions`.

    >>> risk = {"column": "score", "higher_is_better": False}
    >>> auditlib.above_median(auditlib.tally_frame(frame, "sex", score=risk, count="people"))
    <Scoring rate: 850 of 2,000 people (42.5%) scored below the median>
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError("`tally_frame` needs a pandas DataFrame. For a file, use `open_audit`.")
    names = [attributes] if isinstance(attributes, str) else attributes
    data = {"path": "the DataFrame", "count": count, "id": id, "date": date, "where": where or {}}
    given = {
        "data": data
        | {"date_order": date_order, "date_format": date_format}
        | {"person": person, "one_per": one_per, "employer": employer}
        | {"decimal": decimal, "percent": percent},
        "accept": accept or {},
        **{"tools": tools, "amount": amount, "controls": controls, "search": search},
        **{"inputs": inputs, "alternatives": alternatives},
        "attributes": names if isinstance(names, Mapping) else {name: name for name in names},
        **{"decision": decision, "score": score, "truth": truth, "tiers": tiers, "by": by},
        **{"stages": stages, "furthest_stage": furthest_stage, "method": method or {}},
    }
    columns = validate(Columns, _as_typed(given), "tally_frame")
    used = {key(use.column) for own in columns.each_tool.values() for use in own.uses.values()}

    def texts(name: object, values: pd.Series) -> pa.Array:
        if key(str(name)) not in used and values.dtype.kind in "fM":
            return as_text(pa.chunked_array(pa.array(values)).combine_chunks())  # much quicker
        return as_text(pa.chunked_array(pa.array(values.astype("str"))).combine_chunks())

    batch = [texts(name, values) for name, values in frame.items()]
    typed = [i for i, kind in enumerate(frame.dtypes) if kind.kind == "f"]
    sheet = Sheet(
        "the DataFrame", list(map(str, frame.columns)), lambda: iter([batch]), typed=typed
    )
    readers = {n: GroupReader(n, own, Characteristic()) for n, own in columns.attributes.items()}
    tally = read(lambda own: count_sheet(sheet, own, readers), columns, readers).tally
    tally = settled(tally, columns.accept)
    for caution in tally.warnings:
        warnings.warn(f"{caution.code}: {caution.in_full}", stacklevel=2)
    for question in (question for question in tally.questions if not question.code):
        warnings.warn(f"{question.id}: {question.message}", stacklevel=2)
    return tally
