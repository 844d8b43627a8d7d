"""Reading any release's results.json as today's."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from auditlib.errors import InputError
from auditlib.results.claims import Family, Verdict
from auditlib.results.figures import Estimate, Metric
from auditlib.results.saved import SCHEMA, SavedConclusion, SavedResults
from auditlib.results.views import JOB, PERIOD, dimension_in
from auditlib.settings.vocabulary import key
from auditlib.stats.intervals import ALPHA

FIRST, SECOND = 1, 2
"""The editions of commits 5c031ba and 9dfd975, which did not state theirs."""
_EFFECTS = (
    "excess_flip_rate", "confidence_shift", "refusal_shift", "stereotype_score", "length_shift",
    "reading_level_shift", "sentiment_shift", "judge_preference", "raters_preference",
)  # fmt: skip
_FIRST_METRICS = {name: Metric(name, name, worse="larger") for name in _EFFECTS}
_FIRST_METRICS["shortlist_impact_ratio"] = Metric("shortlist_impact_ratio", "", "ratio", "lower")
"""The first edition declared no metrics. These are the ones that a comparison must be told of."""


def read_results(bundle: Path) -> SavedResults:
    try:
        content = json.loads((bundle / "results.json").read_bytes())
        if isinstance(content, dict):
            if content.get("schema") not in (SCHEMA, None):
                raise InputError(
                    f"{bundle} is from a later version of auditlib. Upgrade to read it."
                )
            content.setdefault("edition", SECOND if "metrics" in content else FIRST)
        saved = SavedResults.model_validate(content)
    except OSError:
        raise InputError(f"{bundle} is not a bundle: it has no results.json.") from None
    except (json.JSONDecodeError, UnicodeError, ValidationError):
        raise InputError(f"The results.json in {bundle} is damaged.") from None
    if saved.edition == FIRST:
        saved.estimates = [*map(_with_family, saved.estimates)]
        saved.metrics = [
            _FIRST_METRICS[e.metric] for e in saved.estimates if e.metric in _FIRST_METRICS
        ]
    if saved.edition <= SECOND:
        saved.conclusions = [*_conclusions(saved)]
        saved.settings.filters = [
            column for step in saved.ledger for column in _filtered(step["step"])
        ]
    return saved


def _filtered(step: str) -> list[str]:
    """These editions saved a filter only as "COLUMN is ...". A name can have an "is" too."""
    _, found, words = step.partition("Outside the filter: ")
    return [words[: match.start()] for match in re.finditer("(?= is )", words)] if found else []


def _conclusions(saved: SavedResults) -> Iterator[SavedConclusion]:
    """These editions drew none. Their established findings are gathered by tool and group, and an
    intersection's go with any of its groups that has some."""
    found: dict[object, SavedConclusion] = {}
    upheld = [(i, f) for i, f in enumerate(saved.findings) if f.certainty == "established"]
    for i, f in sorted(upheld, key=lambda pair: len(pair[1].group or ())):
        group, within = f.group or {}, f.within or {}
        subjects = [(within.get("tool"), *items) for items in (*zip(group.items()), group.items())]
        subject = next((s for s in subjects if s in found), subjects[-1]) if group else i
        first = SavedConclusion(
            text=f.text, metric=f.metric or "", group=group, within=within, findings=[]
        )
        found.setdefault(subject, first).findings.append(i)
    yield from found.values()


def _with_family(e: Estimate) -> Estimate:
    """The first edition named no families. It marked the ratios in which a fall is harm by giving
    them `p_below` or, for texts, by giving them no reason."""
    if e.metric in _EFFECTS:
        clear = e.p_value is not None and e.p_value < ALPHA  # it allowed for the other edits
        return replace(e, family=Family.EDITS.value, chance=Verdict.YES.value if clear else None)
    listed = {"test", "top"} <= set(e.within) and e.evidence and not e.reason
    if e.p_below is None and (not listed or e.label == "harmless phrase"):  # that is a control
        return e
    whole = Family.SHORTLISTS if "top" in e.within else Family.TABLES
    family = {JOB: Family.STRATA, PERIOD: Family.PERIODS, None: whole}[dimension_in(e.within)]
    return replace(e, family=family.value)


def set_aside(e: Estimate) -> bool:
    """The second edition fitted several models, and marked those that it did not report."""
    return (e.reason or "").startswith("set aside")


def vouch_for_printed_labels(content: dict[str, Any], saved: SavedResults) -> None:
    """Up to the second edition, each unrecognised label was a group, however few had it. This
    makes the bundle's audit file say so."""
    for name, given in content.get("attributes", {}).items() if saved.edition <= SECOND else ():
        block = given if isinstance(given, dict) else {"column": given}
        printed = [
            reading["text"]
            for reading in saved.readings
            if key(reading["column"]) == key(block.get("column", ""))
            and key(reading["meaning"] or "") == key(reading["text"]) != ""
        ]
        kept = block.get("keep", [])
        kept = kept if isinstance(kept, list) else [kept]
        if printed:
            content["attributes"][name] = block | {"keep": [*kept, *printed]}
