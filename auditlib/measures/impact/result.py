"""Impact ratios as a result."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import pandas as pd

from auditlib.errors import InputError
from auditlib.measures.gaps.claims import misleading, on_pooling, rate_claims, small_group_claims
from auditlib.measures.gaps.rates import ComparedRates, Rates
from auditlib.measures.gaps.views import Grouping, gaps, like_for_like_views
from auditlib.measures.impact import wording
from auditlib.measures.impact.tables import RatioTable, Why
from auditlib.measures.outcomes import Kind, Outcome
from auditlib.measures.tools import based
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Finding, Prominent, Verdicts
from auditlib.results.exhibits import Exhibit, Paragraph
from auditlib.results.result import Result, Results, each
from auditlib.results.tools import R, by_tool, unwrapped
from auditlib.results.views import BOTTOM_LINE
from auditlib.settings.terms import Rules
from auditlib.tally import By, groupings, is_one_grouping

_HIDDEN = "Flagged at a stage, but not on the bottom line:"
_COLUMNS = ["count", "total", "rate", "ratio", "low", "high", "status", "evidence"]


class ImpactTables(Result):
    """Tables of ratios. `rates` and `ratios` run in step; `reference` is the first table's."""

    def __init__(self, compared: Sequence[ComparedRates], one: bool) -> None:
        self.compared, tables = compared, [rates.table for rates in compared]
        self.rates = [row.rate for table in tables for row in table.rows]
        self.ratios = [row.ratio for table in tables for row in table.rows]
        self.reference, self.one = tables[0].reference, one
        self.tables, self.outcomes = tables, list(dict.fromkeys(t.outcome for t in tables))
        self.examined = [table for table in tables if table.outcome.examined]
        small = [*small_group_claims(compared, Family.SMALL_GROUPS)]
        self.claims = [*whole_claims(compared), *small]
        self.claims.sort(key=lambda claim: claim.shown.status == "pass")  # the worst lead
        self.estimates = [
            *(e for outcome in self.outcomes for e in outcome.figures),
            *self.rates,
            *self.ratios,
            *(e for table in tables for e in table.further),
            *(claim.figure for claim in small),
            *(e for rates in compared for e in rates.figures),
        ]
        self.warnings = [warning for outcome in self.outcomes for warning in outcome.warnings]
        first = self.outcomes[0]
        self.leads = first.kind == first.tally.terms.headline and not first.within
        self.chart = wording.ratio_chart(self.examined or tables)

    def to_frame(self) -> pd.DataFrame:
        """A row for each group: count, total, rate, ratio, its low and high, status, evidence.

        One table is indexed by its groups. Several have the columns outcome, attributes and group.
        """
        cells = [
            (r.count, r.total, r.value, q.value, q.low, q.high, q.status, q.evidence)
            for r, q in zip(self.rates, self.ratios, strict=True)
        ]
        found, by = pd.DataFrame(cells, columns=_COLUMNS), list(self.tables[0].by)
        if any(table.to_named for table in self.tables):
            named = (t.to_named.get(i) for t in self.tables for i in range(len(t.rows)))
            found["ratio_to_reference"] = [e and e.value for e in named]
        if self.one:
            return found.set_axis(
                pd.DataFrame([r.group for r in self.rates], columns=by).set_index(by).index
            )
        names = [
            (_title(t), " / ".join(t.by), row.rate.label) for t in self.tables for row in t.rows
        ]
        return pd.DataFrame(names, columns=["outcome", "attributes", "group"]).join(found)

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        (first, *others), answers = self.outcomes, wording.Answers(verdicts, self.claims)
        tables = [shown for table in self.tables for shown in wording.with_named(table, answers)]
        if not others:
            overall = f"In all, {w.out_of(first.overall, first.tally.terms.people)} {first.did}."
            yield Paragraph(w.sentences(overall, first.note))
            yield from tables
            yield from [replace(self.chart, printed=False)] if self.chart else []
            return
        yield from (Paragraph(outcome.note) for outcome in self.outcomes if outcome.note)
        if hidden := self._hidden():
            offset = (
                "A later stage can offset an earlier one in the totals, but not for the people "
                "whom the earlier one removed."
            )
            yield Paragraph(f"{w.groups(hidden, 6)}. {offset}", lead=_HIDDEN)
        shown = [table for table in self.tables if table.outcome.harm] or self.tables
        lowest = wording.lowest_ratios("The lowest ratios", shown, "Outcome", _title, answers)
        printed = first.kind is Kind.SELECTION  # the law asks for stages and classes in full
        rest = "The appendix has" if printed else "The HTML report and the spreadsheet have"
        yield replace(lowest, note=f"A row for each table. {rest} them in full.")
        yield from (replace(table, appendix=True, printed=printed) for table in tables)

    def _hidden(self) -> list[str]:
        """The groups that are flagged at a stage, but not on the bottom line."""
        flags = [(r.label, r.within.get("stage")) for table in self.tables for r in table.flags]
        last = {label for label, stage in flags if stage == BOTTOM_LINE}
        whole = any(outcome.within.get("stage") == BOTTOM_LINE for outcome in self.outcomes)
        return [f"{label} at {at}" for label, at in flags if whole and at and label not in last]

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        name = w.listed((t.title for t in self.outcomes if t.examined), 3)
        if hidden := self._hidden():
            yield Prominent("context", f"{_HIDDEN} {w.groups(hidden, 3)}.")
        for rates in self.compared:
            for pooled, held in misleading(rates, [test.gap.view for test in rates.tests]):
                e, kind = (
                    held.estimate,
                    Prominent if self.leads and not rates.table.by[1:] else Finding,
                )
                yield kind("context", on_pooling(rates, pooled, held), e.metric, e.group, e.within)
        for why in (Why.ALONE, Why.NOBODY):
            if by := [f"by {wording.grouping(t)}" for t in self.examined if t.undefined is why]:
                text = f"groups could not be compared {w.listed(dict.fromkeys(by))}: {why}"
                yield (Prominent if self.leads else Finding)("unsettled", f"{name}: {text}.")


def whole_claims(compared: Sequence[ComparedRates]) -> Iterator[Claim]:
    """Of tables of the whole data."""
    for kind, same in groupby(compared, lambda rates: rates.table.outcome.kind):
        listed = kind in (Kind.SHORTLIST, Kind.QUALIFIED)
        yield from rate_claims([*same], Family.SHORTLISTS if listed else Family.TABLES)


def _title(table: RatioTable) -> str:
    return table.outcome.title


def impact_ratios(
    outcome: Outcome | Sequence[Outcome],
    by: By,
    *,
    threshold: float | None = None,
    min_share: float | None = None,
    small_reference: bool | None = None,
    unprotected: Mapping[str, Container[str]] | None = None,
    reference: Mapping[str, str] | None = None,
) -> ImpactTables:
    """Each group's rate, and its ratio to the highest rate (29 CFR 1607.4(D); 6 RCNY 5-300).

    `by` is an attribute, or several to cross. A list of such lists, or of outcomes, gives a table
    for each. A ratio strictly under `threshold` is flagged: 1/3 against 5/12 is exactly 0.8, and
    passes. A group under `min_share` of the table keeps its rate, gets no ratio and is not the
    reference, unless `small_reference`. `unprotected` lists, by attribute, groups that are never
    flagged. `reference` names, by attribute, a group that the others are also compared with. Each
    rule defaults to the audit's own: for a DataFrame, 0.8 and 0.02. If the tally has jobs or
    employers, the ratio that is tested holds them equal.

    >>> table = auditlib.impact_ratios(auditlib.selected(tally), "sex", threshold=0.8)
    >>> table.to_frame()[["count", "total", "ratio", "status"]]
            count  total  ratio status
    sex
    Male      500   1000    1.0   pass
    Female    300   1000    0.6   flag
    """
    outcomes = outcome if isinstance(outcome, Sequence) else [outcome]
    if not outcomes or not all(isinstance(own, Outcome) for own in outcomes):
        raise InputError("`impact_ratios` needs an outcome, such as `selected(tally)`.")
    rules = outcomes[0].tally.rules_but(
        threshold=threshold,
        min_share=min_share,
        small_reference=small_reference,
        unprotected=unprotected,
        reference=reference,
    )
    one = isinstance(outcome, Outcome) and is_one_grouping(by)
    tools: dict[str, list[ComparedRates]] = {}
    for own in outcomes:
        tools.setdefault(own.tally.tool, []).extend(_compared(own, groupings(by), rules))
    found = (
        (ImpactTables(compared, one), compared[0].table.outcome.tally)
        for compared in tools.values()
    )
    return by_tool({tally.tool: based(result, tally, vars(rules)) for result, tally in found})


def _compared(outcome: Outcome, by: Sequence[Grouping], rules: Rules) -> list[ComparedRates]:
    tally = outcome.tally
    return gaps(tally, Rates(lambda _: [outcome], rules), by, like_for_like_views(tally))


def tables_in(results: Results) -> list[RatioTable]:
    """The tables of the whole data that these results hold."""
    found = (result for result in unwrapped(results) if isinstance(result, ImpactTables))
    return [table for result in found for table in result.tables]


def for_each_tool(results: Results, measure: Callable[[list[RatioTable]], R]) -> R:
    """A measure of these results' tables, taken for each tool that they are about."""
    tools: dict[str, list[RatioTable]] = {}
    for table in tables_in(results):
        tools.setdefault(table.outcome.tally.tool, []).append(table)
    found = by_tool({name: measure(own) for name, own in (tools or {"": []}).items()})
    found.made_from = [result.stamp for result in each(results) if tables_in(result)]
    return found


def leading(tables: Sequence[RatioTable]) -> list[RatioTable]:
    """The tables of the outcome that leads the report."""

    def rank(table: RatioTable) -> tuple[int, bool]:
        return len(table.outcome.within), table.outcome.kind != table.outcome.tally.terms.headline

    first = min(tables, key=rank, default=None)
    return [t for t in tables if first and (rank(t), _title(t)) == (rank(first), _title(first))]
