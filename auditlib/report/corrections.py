"""What a corrected issue changes. Both reports are of one audit, so no change is put to a test."""

import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from math import isclose
from pathlib import Path
from typing import Any, NamedTuple

from auditlib import disclosure
from auditlib.compare.join import name, who
from auditlib.intake.hiding import with_hidden
from auditlib.report.authored import Authored, copy_of
from auditlib.report.opening import OpenAudit
from auditlib.report.record import figures_of
from auditlib.report.superseded import Replaced
from auditlib.results import words as w
from auditlib.results.exhibits import (
    Exhibit,
    Facts,
    Note,
    Paragraph,
    Quotation,
    Table,
    text_columns,
)
from auditlib.results.figures import METRICS, Estimate, group_label
from auditlib.results.result import Results, Section
from auditlib.results.saved import EDITION, SavedFigures
from auditlib.results.views import place, place_label
from auditlib.settings.audit_file import Contents
from auditlib.settings.paths import with_paths
from auditlib.settings.report import PASSAGES, Report
from auditlib.text.measures.examples import marked

MOST_PRINTED, MOST_LISTED = 40, 2_000
_ELSEWHERE = {
    "data": {"path", "scheduler"},
    "previous": True,
    "report": {*PASSAGES, "notes", "logo", "sections", "supersedes"},
}
"""Settings that say only where a file is. What the file holds is compared instead."""
_HIDDEN = re.compile(rf"({disclosure.HIDDEN}|{disclosure.HASHED})[0-9a-f]+")
"""A value that could name someone. It is keyed to the data, so it differs whenever that does."""
_STATUSES = {"flag": "flagged", "excluded": "too small", "undefined": "undefined"}


class Amendment(NamedTuple):
    what: str
    before: str
    now: str


def corrections(audit: OpenAudit, results: Results) -> Section:
    if not (old := audit.superseded):
        return Section([])
    new = SavedFigures.model_validate(figures_of(audit, results))
    texts = _amended(old.authored.texts, audit.authored.texts)
    figures = [*_figures(old.results, new)]
    changed = {
        "conclusions": _amended(_conclusions(old.results), _conclusions(new)),
        "data": _amended(_data(old.results), _data(new)),
        "settings": _settings(old, audit),
        "words": texts,
        "figures": [_figure(a, b, exact=True) for a, b in figures],
    }
    counts = {
        "Replaced": w.capital(old.name),
        "Its manifest's digest": old.digest,
    }
    counts |= {
        f"Changes in the {k}": f"{len(own):,}" if own else "None" for k, own in changed.items()
    }
    shown: list[Exhibit] = [Facts(counts)]
    if old.results.edition != EDITION:
        text = "An earlier release of auditlib made that report, so some methods differ too."
        shown.append(Note(text))
    shown += _tables("Changes in the conclusions", changed["conclusions"])
    shown += _tables("Changes in the data", changed["data"])
    shown += _tables("Changes in the settings", changed["settings"])
    shown += map(_reworded, texts)
    whole = (_figure(a, b) for a, b in figures if _is_main(a or b))
    if main := [row for row in whole if row.before != row.now]:
        note = f"These are {len(main[:MOST_PRINTED])} of the {len(figures):,} that changed."
        shown.append(_table("Changes in the main figures", main[:MOST_PRINTED], note))
    if figures:
        shown.append(
            Paragraph("The HTML report and results.json list the changed figures in full.")
        )
        shown.append(_in_full("Every figure that changed", changed["figures"], appendix=True))
    about = {"number": old.results.number, "title": old.results.title, "digest": old.digest}
    about |= {"date": str(old.results.date), "reason": old.reason}
    listed = {part: [row._asdict() for row in rows] for part, rows in changed.items()}
    return Section(shown, facts={"supersedes": about | listed})


def _amended(old: Mapping[str, str], new: Mapping[str, str]) -> list[Amendment]:
    rows = (Amendment(what, old.get(what, ""), new.get(what, "")) for what in {**new, **old})
    return [row for row in rows if row.before.split() != row.now.split()]


def _table(caption: str, rows: list[Amendment], note: str = "", **where: Any) -> Table:
    cells = [[cell or "None" for cell in row] for row in rows]
    return Table(caption, cells, text_columns("What", "Before", "Now"), note, **where)


def _in_full(caption: str, rows: list[Amendment], **where: Any) -> Table:
    note = f"results.json has all {len(rows):,}." if rows[MOST_LISTED:] else ""
    return _table(caption, rows[:MOST_LISTED], note, printed=False, **where)


def _tables(caption: str, rows: list[Amendment]) -> Iterator[Table]:
    if rest := rows[MOST_PRINTED:]:
        yield _table(caption, rows[:MOST_PRINTED], f"The HTML report has {len(rest):,} more.")
        yield _in_full(f"{caption}, continued", rest)
    elif rows:
        yield _table(caption, rows)


def _data(saved: SavedFigures) -> dict[str, str]:
    """A bundle holds no records, so this is all that is known of them."""
    about = saved.model_dump(include={"files", "readings"})
    digests = {f"the {role}": own for role, own in saved.inputs.items() if role != "data"}
    found = {f"Fingerprint of {what}": digest[:12] for what, digest in digests.items()}
    for i, file in enumerate(about.get("files", []), 1):
        found[f"File {i}, and its fingerprint"] = f"{file['name']}, {file['sha256'][:12]}"
    found["Period"] = " to ".join(map(w.day, (saved.period or {}).values()))
    found |= {step["step"]: f"{step['people']:,}" for step in saved.ledger}
    for own in about.get("readings", []):
        what = ": ".join(filter(None, (own.get("tool"), own["column"], f"“{own['text']}”")))
        found[what] = f"{own['people']:,}, read as {own['meaning'] or 'unknown'}"
    return found


def _settings(old: Replaced, audit: OpenAudit) -> list[Amendment]:
    def stated(settings: Contents, hidden: Any = ()) -> dict[str, Any]:
        keys = {*Contents.model_fields}
        content = settings.model_dump(mode="json", include=keys, exclude=_ELSEWHERE)  # type: ignore[arg-type]
        content = with_hidden(content, audit, hidden) if hidden else content
        return with_paths(content, lambda path: Path(path).name)

    before, now = stated(old.settings), stated(audit, audit.records and audit.records.hidden)
    before |= {"date": str(old.results.date), "previous": (old.results.previous or {}).get("date")}
    now |= {"date": str(audit.date), "previous": audit.earlier and str(audit.earlier.date)}
    same_law = old.framework.id == audit.framework.id
    for content, law in ((before, old.framework), (now, audit.framework)):
        content["framework"] = law.model_dump(mode="json") if same_law else law.name
    rows = _amended(
        dict(_flat(before)) | _files(old.settings.report, old.authored),
        dict(_flat(now)) | _files(audit.report, audit.authored),
    )
    return [Amendment(*(_HIDDEN.sub("(hidden)", cell) for cell in row)) for row in rows]


def _flat(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each value in words, under its key as the manual writes it."""
    if isinstance(value, list) and not any(isinstance(own, dict | list) for own in value):
        yield key, "; ".join(map(str, value))
    elif isinstance(value, dict | list):
        for step, own in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flat(own, f"{key}.{step}" if key else str(step))
    elif value is not None:
        yield key, ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _files(report: Report, authored: Authored) -> dict[str, str]:
    named = {"report.logo": report.logo}
    named |= {f"report.sections.{i}": own for i, own in enumerate(report.sections)}
    return {
        key: f"{Path(own).name} ({sha256(authored.copies[copy_of(own)]).hexdigest()[:12]})"
        for key, own in named.items()
        if own
    }


def _reworded(text: Amendment) -> Quotation:
    """Only the paragraphs that differ."""
    before, now = (own.replace("\r\n", "\n").strip().split("\n\n") for own in text[1:])
    gone = "\n\n".join(paragraph for paragraph in before if paragraph not in now)
    added = "\n\n".join(paragraph for paragraph in now if paragraph not in before)
    runs = marked(gone, added) if gone or added else marked(text.before, text.now)
    versions = [(label, own, "") for label, own in zip(("Before", "Now"), runs, strict=True)]
    return Quotation(f"Changes in the {text.what.replace('notes.', 'note on ')}", versions)


def _conclusions(saved: SavedFigures) -> dict[str, str]:
    """By whom they are about."""
    found: dict[str, str] = {}
    for own in saved.conclusions:
        about = own.within.get("tool"), place_label(own.within), group_label(own.group)
        whom = ", ".join(map(str, filter(None, about))) or "All"
        found[whom] = w.sentences(found.get(whom), own.text)
    return found


def _figures(
    old: SavedFigures, new: SavedFigures
) -> Iterator[tuple[Estimate | None, Estimate | None]]:
    def same(x: Any, y: Any) -> bool:
        numbers = isinstance(x, float) and isinstance(y, float)
        return isclose(x, y, rel_tol=1e-8, abs_tol=1e-12) if numbers else x == y

    before, now = ({e.key: e for e in own.estimates} for own in (old, new))
    fields = "value", "low", "high", "count", "total", "status"
    for key in now | before:
        a, b = before.get(key), now.get(key)
        if not (a and b and all(same(getattr(a, f), getattr(b, f)) for f in fields)):
            yield a, b


def _is_main(e: Any) -> bool:
    """In the whole data, and with a bad direction."""
    metric = METRICS.get(e.metric)
    return bool(metric and metric.worse and not metric.detail and not place(e.within))


def _figure(a: Estimate | None, b: Estimate | None, *, exact: bool = False) -> Amendment:
    def shown(e: Estimate | None) -> str:
        if e is None:
            return ""
        unit = METRICS[e.metric].unit if e.metric in METRICS else "number"
        value = w.with_interval(e, _digits) if exact else w.UNITS[unit](e.value)
        out_of = f"{w.number(e.count)} of {e.total:,}" if e.count is not None and e.total else ""
        return ", ".join(filter(None, (value, out_of, _STATUSES.get(e.status or ""))))

    either: Any = b or a
    return Amendment(f"{name(either)}: {who(either)}", shown(a), shown(b))


def _digits(value: float | None) -> str:
    return w.NA if value is None else f"{value:.6g}"
