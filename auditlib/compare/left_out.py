"""Whether a later audit leaves out more people. Whoever is left out can take a gap with them."""

from collections import Counter
from collections.abc import Iterator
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

RATES = {RATE[kind].name: RATE[kind].title for kind in (Kind.SELECTION, Kind.SCORING)}
LEAST_RISE = 0.005
"""A smaller rise in the share of people who are left out of a table is passed over."""
LEVEL = 0.005
"""How often chance alone may make two audits seem beyond comparing."""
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
    """The greatest rise that is more than chance, allowing for the number of tables."""
    before, after = (_in_tables(audit) | _lacking_a_value(audit) for audit in (old, new))
    shares = {table: (before[table], after[table]) for table in before if table in after}
    risen = [
        (b.value - a.value, table)
        for table, (a, b) in shares.items()
        if b.value - a.value
        > max(-ndtri(LEVEL / len(shares)) * sqrt(a.variance + b.variance), LEAST_RISE)
    ]
    for _, table in sorted(risen)[-1:]:
        then, now = (w.percent(share.value) for share in shares[table])
        yield f"More people lack a group or a value: {then} were not in “{table}”, and now {now}."


def _in_tables(audit: SavedFigures) -> dict[str, _Share]:
    """Of each table of rates that everyone should be in."""
    counted, everyone = Counter[str](), audit.rows.analysed
    for e in (e for e in audit.estimates if e.metric in RATES and e.total):
        if all(name in ("tool", "tier") or at == BOTTOM_LINE for name, at in e.within.items()):
            table = [*map(str, e.within.values()), f"{RATES[e.metric]} by {_by(e)}"]
            counted[", ".join(table)] += e.total or 0
    return {table: _Share(everyone - n, everyone) for table, n in counted.items()}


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
