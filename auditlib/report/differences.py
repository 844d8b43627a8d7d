"""How two audits differ in their data and settings, and so are less than comparable."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from auditlib.measures.adjusted.models import ADJUSTED, GAP
from auditlib.measures.impact.tables import RATE, RATIO
from auditlib.measures.outcomes import AT_MEDIAN, Kind
from auditlib.report.left_out import more_lack_a_value
from auditlib.report.pairing import Pairing
from auditlib.results import words as w
from auditlib.results.claims import Finding, key_of
from auditlib.results.figures import METRICS, Estimate, defined, group_label
from auditlib.results.saved import SavedFigures
from auditlib.results.views import place
from auditlib.settings.vocabulary import key
from auditlib.tally import is_named

if TYPE_CHECKING:
    from auditlib.report.comparison import Change

PARTS = "stratum", "employer"


def differences(
    old: SavedFigures, new: SavedFigures, changes: list["Change"], people: Pairing | None
) -> Iterator[str]:
    for which, audit in (("earlier", old), ("later", new)):
        if audit.what_if:
            yield f"The {which} audit is a what-if: its decisions were never made."
        if audit.questions:
            yield f"The {which} audit has open questions, so its figures are provisional."
    if old.period and new.period and new.period["end"] < old.period["end"]:
        yield f"The new audit's data is the older: it ends on {new.period['end']}."
    if old.framework.id != new.framework.id:
        yield f"The framework differs: {old.framework.name}, then {new.framework.name}."
    names = {
        "threshold": "The threshold",
        "min_share": "The share under which a group is excluded",
        "cutoff": "The score cutoff",
        "by": "The column that divides the data",
        "unknowns": "The treatment of unknown groups",
        "small_reference": "Whether a small group can be the reference",
        "reference": "The named reference group",
        "tools": "The list of tools and their cutoffs",
        "controls": "The list of controls",
        "search": "The list of columns to search",
        "amount": "The amount",
    }
    for name, title in names.items():
        a, b = getattr(old.settings, name), getattr(new.settings, name)
        if a != b:
            yield f"{title} differs: {_setting(a)}, then {_setting(b)}."
    if employers := other_employers(old, new):
        yield from (employers, *more_lack_a_value(old, new))
    tied = (e for own in (old, new) for e in own.estimates if e.metric == AT_MEDIAN.name)
    if any(e.total and e.value and e.value > e.total / 20 and not place(e.within) for e in tied):
        yield (
            "Many scores tie with the median. If a median moves by one step, in the whole data or "
            "in a part, scoring ratios can move although the tool did not."
        )
    whole = [change for change in changes if not place(change.figure.within)]
    pairs = [(c.old, c.new) for c in whole if c.old and c.new]
    ratios = [m.name for m in RATIO.values()]
    moved = {
        (a.metric, tuple(a.group), tuple(a.within.items()))
        for a, b in pairs
        if a.metric in ratios and a.reference and b.reference and a.reference != b.reference
    }
    if moved:
        yield (
            f"The reference group differs in {len(moved)} of the tables, so a ratio there can "
            "move although the group's own rate did not."
        )
    if any(
        c.metric.worse == "larger" and c.old and c.new and c.old.reference != c.new.reference
        for c in whole
    ):
        yield (
            "Some gaps are to another group than before, so they are not compared. They can be, "
            "if both audits name the same reference group."
        )
    if "data" in old.inputs and "data" in new.inputs:
        if people and people.people[2]:
            before, after, both = people.people
            yield (
                f"{both:,} people are in both audits, of {before:,} and then {after:,}. Their "
                "rates and ratios in the whole data are paired. Other figures are not, so those "
                "intervals are too wide."
            )
        elif same_records(old, new):
            yield "The records are the same, so a change comes from the settings. It is not chance."
        else:
            yield (
                f"The data files differ ({old.rows.analysed:,} records, then "
                f"{new.rows.analysed:,}). A change can come from who was assessed as well as "
                "from the tool."
            )
        if people and not people.people[2]:
            yield (
                "No ID is in both audits, so nothing is paired. If they differ only in form, as "
                "007 and 7 do, give both `match: loose` under `data`."
            )
        elif people and people.regrouped:
            yield (
                f"For {people.regrouped:,} of those in both, the group differs between the audits. "
                "If that is many, the IDs do not name the same people."
            )
        elif not (people or same_records(old, new)) and old.rows.persons and new.rows.persons:
            yield (
                "The two are taken as separate samples. If they hold the same people, compare "
                "their audit files, which pairs them."
            )
        yield from _population(old, new, pairs)
    if old.pairing and new.pairing and old.pairing["texts"] != new.pairing["texts"]:
        yield "The texts differ, so the two audits are not compared text by text."
    if alone := sum(not (c.old and c.new) for c in whole if c.figure.evidence):
        yield f"{alone:,} of the ratios and tests are in only one of the audits."


def _population(
    old: SavedFigures, new: SavedFigures, pairs: list[tuple[Estimate, Estimate]]
) -> Iterator[str]:
    if _filters(old) != _filters(new):
        yield "The population differs: the audits filter their rows differently."
    shifted = {
        a.label
        for a, b in pairs
        if a.metric in (RATE[Kind.SELECTION].name, RATE[Kind.SCORING].name)
        and len(a.group) == 1
        and a.within.keys() <= {"tool"}
        and abs(defined(a.total) / old.rows.analysed - defined(b.total) / new.rows.analysed) > 0.05
    }
    if shifted:
        names = "; ".join(sorted(shifted))
        yield f"The population differs: these groups' shares moved by over 5 points: {names}."


def _setting(value: object) -> str:
    """A named reference or the tools are a mapping: of labels, or of each tool's settings."""
    if isinstance(value, dict):
        given = ((name, own) for name, own in value.items() if own is not None)
        parts = (f"{name} ({_setting(own)})".removesuffix(" (none)") for name, own in given)
        return "; ".join(parts) or "none"
    if isinstance(value, list):
        return ", ".join(value) or "none"
    return "none" if value is None else str(value)


def same_records(old: SavedFigures, new: SavedFigures) -> bool:
    """One file under two filters can hold different people."""
    a, b = ((own.inputs.get("data"), own.rows.analysed, _filters(own)) for own in (old, new))
    return a == b and "data" in old.inputs


def _filters(audit: SavedFigures) -> set[str]:
    return {step["step"] for step in audit.ledger if "filter" in step["step"]}


def other_employers(old: SavedFigures, new: SavedFigures) -> str:
    before, after = ({*filter(is_named, places(own, "employer"))} for own in (old, new))
    gone, added = (w.groups(sorted(own), 5) for own in (before - after, after - before))
    if not (before and after and before != after):
        return ""
    return w.sentences(
        "The employers differ.", gone and f"Gone: {gone}.", added and f"New: {added}."
    )


def places(audit: SavedFigures, kind: str) -> set[str]:
    """The jobs, employers or periods of which it has any figure, or that it lists."""
    listed = getattr(audit, "employers", None) if kind == "employer" else None
    found = {str(e.within[kind]) for e in audit.estimates if kind in e.within}
    return found | {own["name"] for own in listed or ()}


def turned_as(new: SavedFigures, old: SavedFigures) -> SavedFigures:
    """The old audit, with each gap turned round that the new one gives the other way. By default
    the reference is the largest group, so of two groups it can be first one and then the other."""

    def gaps(audit: SavedFigures) -> list[Estimate]:
        known = (e for e in audit.estimates if e.reference and e.metric in METRICS)
        return [e for e in known if METRICS[e.metric].table in (GAP.table, ADJUSTED.table)]

    def pair(e: Estimate) -> object:
        return e.key[1:], group_label(e.reference)

    now, others = {*map(pair, gaps(new))}, ((e, _turned(e)) for e in gaps(old))
    turned = {e.key: own for e, own in others if pair(own) in now and pair(e) not in now}

    def renamed(f: Finding) -> Finding:
        own = turned.get(key_of(f))
        return replace(f, group=own.group) if own else f

    figures = [turned.get(e.key, e) for e in old.estimates]
    return old.model_copy(update={"estimates": figures, "findings": [*map(renamed, old.findings)]})


def _turned(e: Estimate) -> Estimate:
    odds = METRICS[e.metric].unit == "ratio"
    value, low, high = (x and (1 / x if odds else -x) for x in (e.value, e.high, e.low))
    group = defined(e.reference)
    return replace(e, group=group, reference=e.group, value=value, low=low, high=high)


def spelled_as(new: SavedFigures, old: SavedFigures) -> SavedFigures:
    """The old audit, with the new one's spelling of each job and employer. As within one file,
    names that differ only in case or spacing are the same."""
    renamed: dict[tuple[str, object], str] = {}
    for kind in PARTS:
        a, b = places(old, kind), places(new, kind)
        gone, added = ({key(name): name for name in sorted(own)} for own in (a - b, b - a))
        renamed |= {(kind, gone[same]): added[same] for same in gone.keys() & added.keys()}

    def spelled(kind: str, name: Any) -> Any:
        return renamed.get((kind, name), name)

    def moved(own: Any) -> Any:
        within = own.within and {kind: spelled(kind, name) for kind, name in own.within.items()}
        return own if within == own.within else replace(own, within=within)

    listed = [e | {"name": spelled("employer", e["name"])} for e in getattr(old, "employers", ())]
    figures = {"estimates": [*map(moved, old.estimates)], "findings": [*map(moved, old.findings)]}
    return old.model_copy(update={**figures, "employers": listed})
