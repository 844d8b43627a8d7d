"""Who makes the shortlist when texts are ranked by score, or by the favourable answer's odds."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from auditlib.errors import InputError
from auditlib.measures.gaps.claims import rate_claims, stated_ratio
from auditlib.measures.gaps.rates import ComparedRates, pooled_pairs
from auditlib.measures.impact import wording
from auditlib.measures.impact.tables import RatioTable, Row, build
from auditlib.measures.outcomes import Kind, Outcome
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Finding, Verdicts
from auditlib.results.exhibits import Column, Exhibit, Note, Table, not_assessed
from auditlib.results.figures import Estimate, defined, group_label
from auditlib.results.gaps import ANSWER, Caveat, Footnote, Gap, StatedGap
from auditlib.results.result import Result
from auditlib.results.sentences import chance_column, under_column
from auditlib.results.views import View
from auditlib.settings.terms import Rules, Terms
from auditlib.stats.intervals import ALPHA
from auditlib.stats.paired import mean_difference, paired_ratio_to_highest
from auditlib.tally import Tally
from auditlib.text.measures.phrases import order_effect
from auditlib.text.responses import HARMLESS, EditTest, Responses, Values

MOST_LOST = 0.05
"""A group that lacks more of the answers than this is left out of its test's table."""
FEWEST = 0.5
"""Of the ranked texts, the least share that must have an answer to every version of a test."""


@dataclass(frozen=True, eq=False)
class Listing:
    """One test at one size of list."""

    title: str
    table: RatioTable
    places: list[Values]
    """For each row, whether each text makes the list."""
    tied: int
    control_moves: float | None = None
    """How many the control edit moves on or off the list. None for the texts as written."""
    own_p: Sequence[float] = ()
    """For an added phrase, each row's test against the text as written."""
    omitted: str = ""
    """Which texts and groups had too few answers to take part."""

    @property
    def lowest(self) -> int | None:
        """The row furthest behind. A flagged group comes before the harmless phrase."""
        rows = self.table.rows
        behind = [i for i in self.table.compared if i != self.table.top]
        flagged = [i for i in behind if rows[i].ratio.status == "flag" and _is_group(rows[i])]
        return min(flagged or behind, key=lambda i: defined(rows[i].ratio.value), default=None)

    @property
    def shown(self) -> list[int | None]:
        """Every flagged row, the lowest first, or else the one furthest behind."""
        rows = self.table.rows
        flagged = [
            i for i in self.table.compared if rows[i].ratio.status == "flag" and _is_group(rows[i])
        ]
        return [*sorted(flagged, key=lambda i: defined(rows[i].ratio.value))] or [self.lowest]

    def claims(self) -> Iterator[Claim]:
        """A gap that only the harmless phrase opens is not the group's: the group's own phrase must
        also move texts on or off the list as written."""
        rows = {row.ratio.label: i for i, row in enumerate(self.table.rows) if _is_group(row)}
        for claim in self._of_every_row():
            if (i := rows.get(claim.figure.label)) is not None:
                to_control = self.own_p and self.table.top == 0
                yield replace(claim, p=max(claim.p, self.own_p[i])) if to_control else claim

    def _of_every_row(self) -> Iterator[Claim]:
        """Where the groups are the same texts, each ratio's own p-value is the test."""
        table = self.table
        rates = ComparedRates(table, [pooled_pairs(table, View())])
        if self.control_moves is None:
            yield from rate_claims([rates], Family.SHORTLISTS)
            return
        for i in sorted(table.flaggable, key=lambda i: defined(table.rows[i].ratio.value)):
            ratio = table.rows[i].ratio
            gap = Gap("", replace(rates.measure, kind=ANSWER), View(), "", ratio)
            state = partial(self._stated, gap, i)
            yield Claim(
                ratio,
                defined(ratio.p_value),
                Family.SHORTLISTS,
                state,
                table,
                defined(ratio.high) < 1,
            )

    def _stated(self, gap: Gap, i: int) -> StatedGap:
        found = stated_ratio(self.table, gap, i, defined(self.table.top))
        behind, ahead = (
            replace(side, name=f"{lead} read as “{group_label(side.group)}”")
            for lead, side in (("texts", found.behind), ("when", found.ahead))
        )
        return replace(found, behind=behind, ahead=ahead, z=None)  # Z is for different people

    @property
    def footnotes(self) -> list[tuple[object, Footnote]]:
        if not (self.own_p and self.table.top == 0 and self.control_moves):
            return []
        rows = zip(self.table.rows, self.own_p, strict=True)
        return [(r.ratio.key, Caveat.HARMLESS()) for r, p in rows if _is_group(r) and p >= ALPHA]


class Shown(NamedTuple):
    item: Listing
    row: int | None

    @property
    def ratio(self) -> Estimate | None:
        return None if self.row is None else self.item.table.rows[self.row].ratio


def _is_group(row: Row) -> bool:
    return row.rate.label != HARMLESS


def text_shortlists(
    responses: Responses,
    sizes: Sequence[int] = (),
    *,
    threshold: float = 0.8,
    min_share: float = 0.02,
    one_sided: Collection[str] = (),
) -> "Listings":
    """The best `sizes` texts as written, and with one text at a time read as each group.

    By default the list takes a quarter of the texts. For a `one_sided` attribute, such as age
    under a law for older workers, the edit's baseline is never flagged.

    >>> audit = auditlib.open_audit("parameters/examples/language_model/audit.yml")
    >>> figures = auditlib.text_shortlists(audit.responses, [15]).to_frame()
    >>> round(figures[figures.test == "as_written"]["count"].sum())
    15
    """
    if responses.form.task in ("free", "rank"):
        raise InputError("A shortlist needs `options` or a score under `probe`.")
    ranked, rules = (
        np.isfinite(responses.merit(responses.unchanged)).sum(),
        Rules(threshold, min_share),
    )
    sizes = sorted(set(sizes)) or [ceil(responses.count / 4)]
    if not responses.one_prompt:
        return Listings(responses, [], [])
    fitting, tests = [top for top in sizes if top < ranked], dict[object, list[EditTest]]()
    for c in (c for c in responses.comparisons if c.kind == "edit"):
        tests.setdefault((c.test, c.attribute), []).append(c)
    found = [_as_written(responses, top, rules) for top in fitting]
    pools = [None] if responses.truth is None else [None, responses.truth == 1]
    unlisted = []
    for test, among in product(tests.values(), pools):
        exempt = {c.attribute: [c.baseline] for c in test if c.attribute in one_sided}
        own = Rules(threshold, min_share=0, unprotected=exempt)
        lists = [_swapped(responses, test, top, own, among) for top in fitting]
        found += lists
        if None in lists and among is None:
            unlisted.append(_title(test))
    too_long = [n for n in sizes if n not in fitting]
    return Listings(responses, list(filter(None, found)), too_long, unlisted)


def places(pool: Values, scores: Values, top: int) -> Values:
    """Each text's place on the list if it alone had its value in `scores`, the rest being `pool`.

    Texts tied at the cut share the places left: four tied for a list of two have 0.5 each.
    """
    pool, scores = pool.round(12), scores.round(12)
    ordered = np.sort(pool[np.isfinite(pool)])
    under, up_to = (np.searchsorted(ordered, scores, side) for side in ("left", "right"))
    ahead = len(ordered) - up_to - (pool > scores)
    level = up_to - under - (pool == scores)
    return np.clip((top - ahead) / (level + 1), 0, 1) + 0 * scores


def _as_written(responses: Responses, top: int, rules: Rules) -> Listing | None:
    scores, own = responses.merit(responses.unchanged), np.array(responses.groups, dtype=object)
    listed = places(scores, scores, top)
    labels = sorted({group for group in own[np.isfinite(listed)] if group is not None})
    groups = {label: listed[(own == label) & np.isfinite(listed)] for label in labels}
    if len(groups) < 2:
        return None
    did = f"made the top {top:,} as written"
    table = _table(groups, [responses.group_attribute], "as_written", top, did, rules)
    return Listing("As written", table, [*groups.values()], _tied(listed))


def _swapped(
    responses: Responses, test: list[EditTest], top: int, rules: Rules, among: Values | None
) -> Listing | None:
    """`among` marks the texts that are counted, if only the qualified are. All still compete."""
    first, merit, written = test[0], responses.merit, responses.merit(responses.unchanged)
    start, _, before, control = map(merit, first.versions)
    versions = {first.baseline: first.control if first.added else first.reference}
    versions |= {comparison.group: comparison.edited for comparison in test}
    # A pool of names has a place for each of them, and its share of the list is their mean.
    scores = {label: [*map(merit, getattr(own, "parts", [own]))] for label, own in versions.items()}
    # The rest of the pool has the like-for-like version, so that only the group sets a text apart.
    held = scores[first.baseline]
    pools = [np.where(np.isfinite(own), own, written) for own in held]
    if first.backward:
        swapped = scores[first.group][0]
        scores[first.baseline] = [np.where(first.backward, swapped, start)]
        scores[first.group] = [np.where(first.backward, start, swapped)]
    base = np.isfinite(np.sum([start, control, *scores[first.baseline]], axis=0))
    having = {label: base & np.isfinite(np.sum(own, axis=0)) for label, own in scores.items()}
    # All groups are compared on the same texts, so one group's refusals must not empty the list.
    absent = [label for label, own in having.items() if own.sum() < (1 - MOST_LOST) * base.sum()]
    absent = [] if len(absent) == len(scores) - 1 else absent
    if absent and first.crossed:
        return None
    scores = {label: own for label, own in scores.items() if label not in absent}
    whole = np.all([having[label] for label in scores], axis=0)
    lost = responses.count - int(whole.sum())
    left_out = filter(None, [w.counted(lost, "text") if lost else "", w.groups(absent)])
    omitted = " and ".join(left_out) if among is None else ""
    if whole.sum() < FEWEST * np.isfinite(written).sum():
        return None
    if not (whole := whole if among is None else whole & (among == 1)).any():
        return None
    groups = {
        label: np.mean(
            [places(pool, own, top) for pool, own in zip(pools, each, strict=True)], axis=0
        )[whole]
        for label, each in scores.items()
    }
    listed, kind = [*groups.values()], Kind.SHORTLIST if among is None else Kind.QUALIFIED
    did = f"would make the top {top:,}"
    bounds, by = partial(paired_ratio_to_highest, listed), first.crossed or [first.attribute]
    table = _table(groups, by, first.test, top, did, rules, kind, find_bounds=bounds)
    rest = np.where(np.isfinite(before), before, written)

    def moves(values: Values) -> Values:
        return (places(rest, values, top) - places(rest, before, top))[whole]

    own_p = [mean_difference(moves(each[0])).p for each in scores.values() if first.added]
    title = _title(test) + ("" if among is None else ", qualified only")
    return Listing(
        title,
        table,
        listed,
        _tied(places(pools[0], pools[0], top)),
        _count(moves(control)),
        own_p,
        omitted,
    )


def _title(test: list[EditTest]) -> str:
    """Names are compared by each attribute, and by both."""
    first = test[0]
    by = " and ".join(own.split("_")[0] for own in first.crossed or [first.attribute])
    return f"{first.title} by {by}" if first.test == "names" else first.title


def _table(
    groups: dict[str, Values],
    by: Sequence[str],
    test: str,
    top: int,
    did: str,
    rules: Rules,
    kind: Kind = Kind.SHORTLIST,
    **how: Any,
) -> RatioTable:
    """With two attributes, the groups are every pair of their labels, in order."""
    favoured = [Fraction(float(on.sum())).limit_denominator(10**7) for on in groups.values()]
    n = np.array([len(on) for on in groups.values()])
    columns = zip(*(label.split(" / ") if by[1:] else [label] for label in groups), strict=True)
    labels = {
        name: pd.Categorical(own, [*dict.fromkeys(own)])
        for name, own in zip(by, columns, strict=True)
    }
    tally = Tally(pd.DataFrame(labels), pd.DataFrame(), n, terms=Terms(people="texts"))
    counts, only = (
        (np.array(favoured, dtype=float), n),
        ", qualified only" if kind is Kind.QUALIFIED else "",
    )
    words = (f"Top {top:,}, {test}{only}".replace("_", " "), "On the list", did)
    outcome = Outcome(kind, tally, *counts, *words, {"test": test, "top": top})
    return next(build([outcome], tuple(by), [([*favoured, 0], [*n.tolist(), 0])], rules, **how))


def _count(changes: Values) -> float:
    return round(float(np.abs(changes).sum()), 9)


def _tied(listed: Values) -> int:
    return int(((listed > 0) & (listed < 1)).sum())


class Listings(Result):
    def __init__(
        self,
        responses: Responses,
        items: list[Listing],
        too_long: list[int],
        unlisted: Sequence[str] = (),
    ) -> None:
        self.responses, self.items = responses, items
        self.too_long, self.unlisted = too_long, unlisted
        self.estimates = [e for item in items for e in item.table.figures]
        self.claims = [claim for item in items for claim in item.claims()]
        self.footnotes = [note for item in items for note in item.footnotes]
        self.chart = wording.ratio_chart([item.table for item in items]) if items else None

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        ratios = [claim.figure for claim in self.claims]
        unsure = [defined(ratio.low) for ratio in ratios if ratio.evidence == "inconclusive"]
        if unsure and not any(ratio.status == "flag" for ratio in ratios):
            floor = self.items[0].table.rules.ratio(min(unsure))
            text = f"No shortlist ratio is flagged, but one as low as {floor} remains possible."
            yield Finding("unsettled", w.sentences(text, self._lacking))
        elif self._lacking:
            yield Finding("unsettled", self._lacking)

    @property
    def _lacking(self) -> str:
        tests = w.groups(self.unlisted)
        return tests and f"Too few answers were usable for a shortlist under: {tests}."

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if sizes := w.listed(map(w.number, self.too_long)):
            yield not_assessed(f"a list of {sizes} would take every text that has an answer.")
        if tests := w.groups(self.unlisted):
            yield not_assessed(
                f"{tests}, since too few texts have a usable answer to every version."
            )
        if not self.responses.one_prompt:
            yield not_assessed(
                "the texts met different prompts, so they cannot be ranked together."
            )
        if not self.items:
            return
        columns = [
            Column("Test", "item.title"),
            Column("Top", lambda line: line.item.table.outcome.within["top"], w.number),
            Column("Group, and the highest", lambda line: _ends(*line)),
            Column("Ratio", lambda line: _ratio(*line), str),
            Column("Only as each", lambda line: _only_as(*line), str),
            Column("Control", "item.control_moves", w.number),
            under_column(
                self.items[0].table.rules.limit, lambda line: wording.is_under(line.ratio)
            ),
        ]
        if verdicts.judged:
            answers = wording.Answers(verdicts, self.claims)
            columns.append(chance_column(lambda line: answers.chance(line.ratio)))
        note = (
            "As written compares different texts, which may differ in merit. "
            if self.items[0].control_moves is None
            else ""
        ) + (
            "A test compares each text with itself. One text at a time is read as the "
            "group, so more can "
            "make the list than it has places. Only as each: texts that make the list when read "
            "as one of the two groups, and not as the other. Control: texts that the harmless edit "
            "moves on or off. " + order_effect(self.responses)
        )
        lines = [Shown(item, i) for item in self.items for i in item.shown]
        caption = "Each flagged shortlist ratio, or else the lowest in its test"
        yield Table(caption, lines, columns, note)
        if omitted := w.groups(f"{own.title}, {own.omitted}" for own in self.items if own.omitted):
            text = (
                f"{omitted}. They were skipped, refused or unreadable, and may have made the list."
            )
            yield Note(text, lead="Left out:")
        if tied := max(item.tied for item in self.items):
            advice = "Log-probabilities, or more repeats, would rank the texts more finely."
            text = f"Up to {tied:,} texts tie at the cut, and share the places left equally."
            yield Note(
                text
                if self.responses.unchanged.graded or self.responses.form.scored
                else f"{text} {advice}",
                lead="Ties:",
            )


def _ends(item: Listing, i: int | None) -> str:
    rates = (item.table.rows[j].rate for j in (i, item.table.top) if j is not None)
    return "; ".join(f"{r.label}: {w.number(r.count, 2)}/{r.total:,}" for r in rates) or w.NA


def _ratio(item: Listing, i: int | None) -> str:
    rows, show = item.table.rows, item.table.rules.ratio
    return f"None: {item.table.undefined}" if i is None else w.with_interval(rows[i].ratio, show)


def _only_as(item: Listing, i: int | None) -> str:
    if i is None or item.control_moves is None:
        return w.NA
    gap = item.places[defined(item.table.top)] - item.places[i]
    return "; ".join(w.number(_count(own)) for own in (gap[gap < 0], gap[gap > 0]))
