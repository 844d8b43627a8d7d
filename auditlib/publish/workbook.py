"""results.xlsx: the findings, and a sheet for each kind of table, with its figures unrounded."""

import datetime as dt
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import xlsxwriter

from auditlib.results import words as w
from auditlib.results.claims import HEADINGS
from auditlib.results.figures import figure_key, group_label
from auditlib.results.views import dimension_in

Saved = Mapping[str, Any]
_FORMATS = {"share": "0.0%", "points": "0.0%", "count": "#,##0", "p_value": "0.0000", "": "General"}
_WITHIN = {"stratum": "Job or place", "top": "Shortlist", "tier": "Class", "bin": "Scores"}
_FIELDS = {
    "total": ("out of", "count"),
    "count": ("count", "count"),
    "value": ("", None),
    "low": ("low", None),
    "high": ("high", None),
    "status": ("under the threshold?", ""),
    "evidence": ("its interval is", ""),
    "chance": ("more than chance?", ""),
    "lowest": ("lowest group", ""),
    "reference": ("against", ""),
    "p_value": ("p-value", "p_value"),
    "p_below": ("p-value under the threshold", "p_value"),
    "reason": ("note", ""),
}
"""Each field's heading, and its unit if that is not the metric's."""
_WORDS = {
    "flag": "Yes",
    "pass": "No",
    "inconclusive": "across the threshold",
    "excluded": "too small",
}


class Tab(NamedTuple):
    name: str
    columns: Sequence[tuple[str, str]]
    """Each one's heading and unit."""
    rows: Sequence[Sequence[Any]]
    labels: int = 1
    """How many columns say what a row is about."""
    flagged: frozenset[int] = frozenset()


def results_xlsx(results: Saved, marking: str) -> bytes:
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        created = dt.datetime.fromisoformat(results["date"])
        book.set_properties({"title": results["title"], "created": created})
        for sheet in (_about(results, marking), _findings(results), *_tables(results)):
            if sheet.rows:
                _write(book, sheet, marking)
    return out.getvalue()


def _about(results: Saved, marking: str) -> Tab:
    rows = [
        ("Title", results["title"]),
        *([("Marking", marking)] if marking else []),
        ("Status", results["status"]),
        ("Audit date", results["date"]),
        ("Framework", results["framework"]["name"]),
        ("A ratio is flagged under", results["settings"]["threshold"]),
        ("Low and high", "The 95% interval or, for extremes, the limits"),
        *(("Open question", question["message"]) for question in results.get("questions", [])),
        *(("Warning", warning["message"]) for warning in results["warnings"]),
    ]
    return Tab("About", [("Item", ""), ("Value", "")], rows)


def _findings(results: Saved) -> Tab:
    rows = [("Conclusion", conclusion["text"]) for conclusion in results.get("conclusions", [])]
    rows += [(HEADINGS[finding["certainty"]], finding["text"]) for finding in results["findings"]]
    return Tab("Findings", [("How sure", ""), ("Finding", "")], rows)


def _tables(results: Saved) -> Iterator[Tab]:
    """A row for each group in each place, and columns for each metric's fields."""
    metrics = {metric["name"]: metric for metric in results.get("metrics", [])}
    found = (f for f in results["findings"] if f["certainty"] == "established" and "metric" in f)
    upheld = {figure_key(f["metric"], f["group"], f["within"]) for f in found}
    sheets: dict[str, dict[object, dict[str, Saved]]] = {}
    for e in sorted(results["estimates"], key=lambda e: e["metric"].endswith("small_group_gap")):
        key = figure_key(e["metric"], e["group"], e["within"])
        part = f" by {dimension.noun}" if (dimension := dimension_in(e["within"])) else ""
        rows = sheets.setdefault((metrics[e["metric"]]["table"] + part)[:31], {})
        rows.setdefault(key[1:], {})[e["metric"]] = {"chance": "Yes" if key in upheld else None} | e
    for name in sorted(sheets, key=lambda name: "rates" not in name):
        yield _table(name, list(sheets[name].values()), metrics)


def _table(name: str, rows: list[dict[str, Saved]], metrics: Mapping[str, Saved]) -> Tab:
    figures = [e for row in rows for e in row.values()]
    keys = list(dict.fromkeys(key for e in figures for key in e["within"]))
    used = {(e["metric"], field) for e in figures for field in _FIELDS if e.get(field) is not None}
    order = dict.fromkeys(e["metric"] for e in figures)
    fields = [(metric, field) for metric in order for field in _FIELDS if (metric, field) in used]

    def heading(metric: str, field: str) -> tuple[str, str]:
        words, unit = _FIELDS[field]
        title = ": ".join(filter(None, (metrics[metric]["title"], words)))
        return title, metrics[metric]["unit"] if unit is None else unit

    def cell(figure: Saved, field: str) -> Any:
        value = figure.get(field)
        if field in ("status", "evidence") and value:
            return _WORDS.get(value, value.replace("_", " "))
        return group_label(value) if isinstance(value, dict) else value

    def line(row: dict[str, Saved]) -> list[Any]:
        e = next(iter(row.values()))
        about = [
            *map(e["within"].get, keys),
            " / ".join(e["group"]),
            group_label(e["group"]) or "All",
        ]
        return about + [cell(row.get(metric, {}), field) for metric, field in fields]

    labels = [*(_WITHIN.get(key, w.spaced(key)) for key in keys), "Characteristic", "Group"]
    columns = [(label, "") for label in labels] + [heading(*own) for own in fields]
    flags = (
        i for i, row in enumerate(rows) if any(e.get("status") == "flag" for e in row.values())
    )
    return Tab(name, columns, list(map(line, rows)), len(labels), frozenset(flags))


def _write(book: Any, sheet: Tab, marking: str) -> None:
    page, wide = book.add_worksheet(sheet.name), len(sheet.columns) > 2
    head = {"bold": True, "font_color": "white", "bg_color": "#1F4E79", "text_wrap": True}
    header, alert = book.add_format(head | {"valign": "top"}), {"bg_color": "#FBE9E7"}
    for j, (name, unit) in enumerate(sheet.columns):
        look = {"num_format": _FORMATS.get(unit, "0.000"), "text_wrap": not wide, "valign": "top"}
        look |= {} if unit else {"align": "left", "indent": 1}
        plain, flagged = book.add_format(look), book.add_format(look | alert)
        values = [row[j] for row in sheet.rows]
        longest = max((len(value) for value in values if isinstance(value, str)), default=0)
        page.set_column(j, j, min(max(longest + 2, 14), 45 if wide else 110))
        page.write_string(0, j, name, header)
        for i, value in enumerate(values):
            if value not in (None, ""):
                # Never `write`, which would take text that starts with = for a formula.
                write = page.write_string if isinstance(value, str) else page.write_number
                write(i + 1, j, value, flagged if i in sheet.flagged else plain)
            elif i in sheet.flagged:
                page.write_blank(i + 1, j, None, flagged)
    for i, row in enumerate(
        sheet.rows if not wide else (), 1
    ):  # not every reader fits wrapped text
        page.set_row(i, min(15 * (1 + len(str(row[-1])) // 105), 400))
    page.fit_to_pages(1, 0)
    page.set_row(0, 62 if wide else 18)
    page.freeze_panes(1, sheet.labels if wide else 0)
    page.autofilter(0, 0, len(sheet.rows), len(sheet.columns) - 1)
    page.set_header(marking and "&C" + marking.replace("&", "&&"))
    page.set_landscape()
    page.repeat_rows(0)
