"""Bundles of earlier releases, which show figures that are now withheld or were corrected."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from auditlib.disclosure import EXPOSING, is_merged
from auditlib.measures.scores.figures import COHEN, HISTOGRAM
from auditlib.publish.agreement import same
from auditlib.results.claims import key_of
from auditlib.results.figures import Estimate
from auditlib.results.saved import SavedResults
from auditlib.settings.vocabulary import key

_PARTS = "stratum", "employer", "period", "without"


def vouch_for_printed_labels(content: dict[str, Any], saved: SavedResults) -> None:
    """Such a bundle counted each unrecognised label as a group, however few had it."""
    for name, given in content.get("attributes", {}).items():
        own = given if isinstance(given, dict) else {"column": given}
        printed = [
            reading["text"]
            for reading in saved.readings
            if key(reading["column"]) == key(own.get("column", ""))
            and key(reading["meaning"] or "") == key(reading["text"]) != ""
        ]
        kept = own.get("keep", [])
        kept = kept if isinstance(kept, list) else [kept]
        if saved.hidden_settings is None and printed:
            content["attributes"][name] = own | {"keep": [*kept, *printed]}


def still_shown(saved: SavedResults, fresh: Sequence[Estimate]) -> SavedResults:
    """Without the figures, and the findings on them, that the rerun withholds, merges or corrects;
    and with those that it rounds rounded, if they are near enough."""
    now = {e.key: e for e in fresh}
    parts = {(name, e.within[name]) for e in fresh for name in _PARTS if name in e.within}
    merged = any(is_merged(str(part)) for _, part in parts)
    kept, gone = [], set()
    for e in saved.estimates:
        own = {(name, e.within[name]) for name in _PARTS if name in e.within}
        new = now.get(e.key)
        if (merged and not own <= parts) or _is_withheld(e, new) or _is_corrected(saved, e, new):
            gone.add(e.key)
        elif new and new.rounded_to and abs((e.value or 0) - (new.value or 0)) <= new.rounded_to:
            rounded = {name: getattr(new, name) for name in ("value", "low", "high", "p_value")}
            kept.append(replace(e, **rounded, rounded_to=new.rounded_to))
        else:
            kept.append(e)
    findings = [finding for finding in saved.findings if key_of(finding) not in gone]
    return saved.model_copy(update={"estimates": kept, "findings": findings})


def _is_withheld(then: Estimate, new: Estimate | None) -> bool:
    """A group whose mean is withheld has no other figure of its scores. A histogram's ends are
    rounded, which moves its bins."""
    if new:
        return new.reason == EXPOSING and then.value is not None
    return then.metric in (HISTOGRAM.name, COHEN.name)


def _is_corrected(saved: SavedResults, then: Estimate, new: Estimate | None) -> bool:
    """The interval of a ratio within employers allowed for repeats as if they were jobs."""
    repeats = saved.hidden_settings is None and (saved.rows.persons or 0) < saved.rows.analysed
    moved = new is not None and same(then.value, new.value) and not same(then.low, new.low)
    return repeats and moved and "_ratio_within_employers" in then.metric
