"""Several tools side by side, for the summary."""

from collections.abc import Mapping, Sequence

from auditlib.measures.impact.result import leading
from auditlib.measures.impact.tables import RatioTable
from auditlib.results import words as w
from auditlib.results.exhibits import Column, Table
from auditlib.results.figures import defined
from auditlib.results.judge import Findings
from auditlib.tally import Tally


def tools_table(
    names: Mapping[str, Tally], tables: Sequence[RatioTable], judged: Findings
) -> Table:
    """A row for each tool: its leading outcome, its lowest ratio there, and what it has in all."""
    tools: dict[str, list[RatioTable]] = {n: [] for n, own in names.items() if own.has("amount")}
    for table in tables:
        tools.setdefault(table.outcome.tally.tool, []).append(table)
    upheld = [(f.within or {}).get("tool") for f in judged.items if f.certainty == "established"]

    def overall(tool: str) -> str:
        if not tools[tool]:
            return "It gives an amount, so has no rate"
        outcome = leading(tools[tool])[0].outcome
        return f"{w.out_of(outcome.overall)} {outcome.did}"

    def lowest(tool: str) -> str:
        lows = [table.lowest for table in leading(tools[tool]) if table.lowest]
        low = min(lows, key=lambda ratio: defined(ratio.value), default=None)
        return f"{low.label}: {w.with_interval(low, tables[0].rules.ratio)}" if low else w.NA

    def flagged(tool: str) -> int | None:
        flags = (ratio for t in tools[tool] if t.outcome.examined for ratio in t.flags)
        return len({ratio.key[1] for ratio in flags}) if tools[tool] else None

    columns = [
        Column("Tool", str),
        Column("In all", overall),
        Column("Lowest ratio (95% interval)", lowest),
        Column("Flagged groups", flagged, w.number),
        Column("Established", upheld.count, w.number),
    ]
    note = "Ratios and flags are of the whole data. A finding can also be of one part of it."
    return Table("The tools", [name for name in names if name in tools], columns, note)
