"""Impact ratios as a result."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import pandas as pd

from auditlib.errors import InputError
from auditlib.measures.gaps.claims import misleading, on_pooling, rate_claims, small_group_claims
from auditlib.measures.gaps.rates import ComparedRates, Rates
from auditlib.measures.gaps.views import Grouping, gaps, like_for_like_views
from auditlib.measures.impact import wording
from auditlib.measures.impact.tables import RatioTable, Why
from auditlib.measures.outcomes import BOTTOM_LINE, Kind, Outcome
from auditlib.results import words as w
from auditlib.results.claims import Family, Finding, Verdicts
from auditlib.results.exhibits import Column, Exhibit, Paragraph, Table
from auditlib.results.figures import group_label
from auditlib.results.result import Result, Results
from auditlib.results.tools import R, by_tool, unwrapped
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
        small = [c for rates in compared for c in small_group_claims(rates, Family.SMALL_GROUPS)]
        self.claims = [c for of in compared for c in rate_claims(of, family_of(of.table.outcome))]
        self.claims += small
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
        first, *others = self.outcomes
        if not others:
            flagged = w.groups((ratio.label for t in self.tables for ratio in t.flags), 6)
            flags = f"Flagged: {flagged}." if flagged else "No group is flagged."
            flags = flags if any(t.reference for t in self.tables) else "No ratio is defined."
            overall = f"In all, {w.out_of(first.overall, first.tally.terms.people)} {first.did}."
            yield Paragraph(w.sentences(overall, first.note, flags))
            yield from (shown for table in self.tables for shown in wording.with_named(table))
            yield from self._like_for_like(verdicts)
            yield from filter(None, [self.chart])
            return
        yield from (Paragraph(outcome.note) for outcome in self.outcomes if outcome.note)
        if hidden := self._hidden():
            offset = (
                "A later stage can offset an earlier one in the totals, but not for the people "
                "whom the earlier one removed."
            )
            yield Paragraph(f"{w.groups(hidden, 6)}. {offset}", lead=_HIDDEN)
        shown = [table for table in self.tables if table.outcome.harm] or self.tables
        lowest = wording.lowest_ratios("The lowest ratios", shown, "Outcome", _title)
        yield replace(lowest, note="A row for each table. The appendix has them in full.")
        yield from self._like_for_like(verdicts)
        for table in self.tables:
            yield from wording.with_named(table, appendix=True)

    def _like_for_like(self, verdicts: Verdicts) -> Iterator[Table]:
        """The ratios that were tested, of the groups that are flagged or are found to be behind."""
        held = [claim for claim in self.claims if claim.gap and claim.gap.view.hold]
        rows = [c for c in held if c.shown.status == "flag" or verdicts.established(c.figure)]
        terms, show = self.outcomes[0].tally.terms, self.tables[0].rules.ratio
        columns = [
            Column("Group", "figure.label"),
            Column("Against", lambda claim: group_label(claim.figure.reference)),
            Column("Outcome", "gap.outcome"),
            Column("Held equal", lambda claim: w.capital(terms.nouns(claim.gap.view.hold))),
            Column("Ratio (95% interval)", "figure", partial(w.with_interval, show=show)),
            Column("Result", lambda claim: verdicts.on(claim.figure)),
        ]
        note = "Who applies where can make a gap or hide one, so these ratios are the ones tested."
        if rows:
            yield Table("Like for like", rows, columns, note)

    def _hidden(self) -> list[str]:
        """The groups that are flagged at a stage, but not on the bottom line."""
        flags = [(r.label, r.within.get("stage")) for table in self.tables for r in table.flags]
        last = {label for label, stage in flags if stage == BOTTOM_LINE}
        whole = any(outcome.within.get("stage") == BOTTOM_LINE for outcome in self.outcomes)
        return [f"{label} at {at}" for label, at in flags if whole and at and label not in last]

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        name = w.listed((t.title for t in self.outcomes if t.examined), 3)
        rules = self.tables[0].rules
        if hidden := self._hidden():
            yield Finding("context", f"{_HIDDEN} {w.groups(hidden, 3)}.")
        for rates in self.compared:
            for pooled, held in misleading(rates, [test.gap.view for test in rates.tests]):
                e = held.estimate
                yield Finding(
                    "context", on_pooling(rates, pooled, held), e.metric, e.group, e.within
                )
        rows = [(table, row) for table in self.examined for row in table.rows]
        unsure: dict[str, list[str]] = {}
        for table, (rate, ratio, protected) in rows:
            open_still = (ratio.status, ratio.evidence, protected) == ("pass", "inconclusive", True)
            if open_still and rate is not table.reference and not verdicts.established(ratio):
                unsure.setdefault(table.outcome.title, []).append(ratio.label)
        if unsure:
            which, who = w.listed(unsure, 3), w.groups(chain(*unsure.values()), 4)
            text = f"not flagged, but a ratio under {rules.limit} cannot be ruled out for {who}"
            where = ", in at least one of these" if len(unsure) > 1 else ""
            yield Finding("unsettled", f"{which}: {text}{where}.")
        for why in (Why.ALONE, Why.NOBODY):
            if by := [f"by {wording.grouping(t)}" for t in self.examined if t.undefined is why]:
                text = f"groups could not be compared {w.listed(dict.fromkeys(by))}: {why}"
                yield Finding("unsettled", f"{name}: {text}.")
        told = [c.figure.group for c in self.claims if verdicts.established(c.figure)]
        if small := [
            f"{rate.label}, {w.out_of(rate)}" if len(self.outcomes) == 1 else rate.label
            for _, (rate, ratio, _) in rows
            if ratio.reason is Why.SMALL and rate.group not in told
        ]:
            text = f"no ratio for groups under {rules.small} of their table"
            yield Finding("unsettled", f"{name}: {text}: {w.groups(small, 2)}.")


def family_of(outcome: Outcome) -> Family:
    """That of the claims in its tables of the whole data."""
    return Family.SHORTLISTS if outcome.kind in (Kind.SHORTLIST, Kind.QUALIFIED) else Family.TABLES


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
    return by_tool({name: ImpactTables(compared, one) for name, compared in tools.items()})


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
    return by_tool({name: measure(own) for name, own in (tools or {"": []}).items()})


def leading(tables: Sequence[RatioTable]) -> list[RatioTable]:
    """The tables of the outcome that leads the report."""

    def rank(table: RatioTable) -> tuple[int, bool]:
        return len(table.outcome.within), table.outcome.kind != table.outcome.tally.terms.headline

    first = min(tables, key=rank, default=None)
    return [t for t in tables if first and (rank(t), _title(t)) == (rank(first), _title(first))]
