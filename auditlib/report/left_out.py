"""Whether a later audit leaves out more people. Whoever is left out can take a gap with them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import sqrt
from typing import NamedTuple

from scipy.special import ndtri

from auditlib.measures.adjusted.checks import LEFT_OUT
from auditlib.measures.impact.tables import RATE
from auditlib.measures.outcomes import Kind
from auditlib.results import words as w
from auditlib.results.figures import Estimate
from auditlib.results.saved import SavedFigures
from auditlib.results.views import BOTTOM_LINE
from auditlib.stats.intervals import ALPHA

RATES = {RATE[kind].name: RATE[kind].title for kind in (Kind.SELECTION, Kind.SCORING)}
LEAST_RISE = 0.005
"""A smaller rise in the share of people who are left out of a table is passed over."""
_EVERYONE = ""
_GAPS = {"amount": "Amounts", "adjusted amount": "Adjusted amounts", "decision": "Adjusted rates"}


class _Share(NamedTuple):
    left_out: int
    of: int

    @property
    def value(self) -> float:
        return self.left_out / self.of

    @property
    def variance(self) -> float:
        return self.value * (1 - self.value) / self.of


def more_left_out(old: SavedFigures, new: SavedFigures) -> Iterator[str]:
    """For lack of a group or an outcome. Where employers have their own tables, it goes by those
    that had the table and are still there, so that one that comes or goes has no say."""
    (before, m), (after, n) = ((_in_tables(own), _sizes(own)) for own in (old, new))
    by_employer = all(any(own.keys() - {_EVERYONE} for own in t.values()) for t in (before, after))
    shares = {}
    for table in (own for own in before if own in after):
        kept = before[table].keys() & m.keys() & n.keys()
        if parts := kept - {_EVERYONE} if by_employer else kept & {_EVERYONE}:
            shares[table] = _among(parts, before[table], m), _among(parts, after[table], n)
    where = "At the employers in both audits, more" if by_employer else "More"
    for rise in _greatest_rise(shares, old, new):
        yield f"{where} people lack a group or an outcome: {rise}."


def more_lack_a_value(old: SavedFigures, new: SavedFigures) -> Iterator[str]:
    before, after = _lacking_a_value(old), _lacking_a_value(new)
    shares = {table: (before[table], after[table]) for table in before if table in after}
    for rise in _greatest_rise(shares, old, new):
        yield f"More people lack an amount or a control, so the gaps are of other people: {rise}."


def _greatest_rise(
    shares: Mapping[str, tuple[_Share, _Share]], old: SavedFigures, new: SavedFigures
) -> Iterator[str]:
    """It must be more than chance, allowing for the number of tables, unless the audits have as
    many records, as a fixed test set does."""
    risen, fixed = [], old.rows.analysed == new.rows.analysed
    for table, (a, b) in shares.items():
        margin = 0 if fixed else ndtri(1 - ALPHA / 2 / len(shares)) * sqrt(a.variance + b.variance)
        if b.value - a.value > max(margin, LEAST_RISE):
            risen.append((b.value - a.value, table))
    for _, table in sorted(risen)[-1:]:
        then, now = (w.percent(own.value) for own in shares[table])
        yield f"{then} were left out of “{table}”, and now {now}"


def _sizes(audit: SavedFigures) -> dict[str, int]:
    employers = {own["name"]: own["count"] for own in getattr(audit, "employers", ())}
    return employers | {_EVERYONE: audit.rows.analysed}


def _among(parts: set[str], counted: Counter[str], sizes: Mapping[str, int]) -> _Share:
    everyone = sum(sizes[part] for part in parts)
    return _Share(everyone - sum(counted[part] for part in parts), everyone)


def _in_tables(audit: SavedFigures) -> dict[str, Counter[str]]:
    """How many people each table of rates has: of everyone, and at each employer."""
    counted = defaultdict[str, Counter[str]](Counter)
    for e in (e for e in audit.estimates if e.metric in RATES and e.total):
        within = {name: str(own) for name, own in e.within.items() if own != BOTTOM_LINE}
        part = within.pop("employer", _EVERYONE)
        if within.keys() <= {"tool", "tier"}:
            named = (str(own) for name, own in e.within.items() if name != "employer")
            counted[", ".join([*named, f"{RATES[e.metric]} by {_by(e)}"])][part] += e.total or 0
    return counted


def _lacking_a_value(audit: SavedFigures) -> dict[str, _Share]:
    lacking, due = Counter[str](), Counter[str]()
    for e in audit.estimates:
        if e.metric == LEFT_OUT.name and e.total:
            tool = f"{e.within['tool']}, " if "tool" in e.within else ""
            table = f"{tool}{_GAPS[str(e.within['outcome'])]} by {_by(e)}"
            lacking[table] += int(e.count or 0)
            due[table] += e.total
    return {table: _Share(lacking[table], n) for table, n in due.items()}


def _by(e: Estimate) -> str:
    return " and ".join(e.group).replace("_", " ")
