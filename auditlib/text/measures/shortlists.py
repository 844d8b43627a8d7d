"""Impact ratios for texts: of the model's own decision or score, and of a shortlist."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product
from math import ceil
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from auditlib.errors import InputError
from auditlib.measures.gaps.claims import rate_claims, stated_ratio
from auditlib.measures.gaps.rates import ComparedRates, pooled_pairs
from auditlib.measures.impact import wording
from auditlib.measures.impact.tables import RATE, RatioTable, Row, build
from auditlib.measures.outcomes import Kind, Outcome
from auditlib.results import words as w
from auditlib.results.charts import MOST_ROWS, Chart
from auditlib.results.claims import Claim, Family, Finding, Prominent, Verdicts
from auditlib.results.exhibits import Column, Exhibit, Note, Table, not_assessed
from auditlib.results.figures import Estimate, Within, defined, group_label
from auditlib.results.gaps import ANSWER, Caveat, Footnote, Gap, StatedGap
from auditlib.results.result import Result, Results, each
from auditlib.results.sentences import chance_column, under_column
from auditlib.results.views import View
from auditlib.settings.terms import Rules, Terms
from auditlib.stats.intervals import ALPHA
from auditlib.stats.paired import mean_difference, paired_ratio_to_highest
from auditlib.tally import Tally
from auditlib.text.measures.phrases import order_effect
from auditlib.text.responses import HARMLESS, EditTest, Responses, Values, Version

_HEADINGS = {Kind.SELECTION: "Selected", Kind.SCORING: "Above median"}
SAME_TEXTS = "Each row is of the same texts. One that was asked several ways counts by its share."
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
    version: Callable[[str], str] = str
    """Completes "texts ...", from a row's label."""
    notes: tuple[Footnote, ...] = ()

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
                notes=self.notes,
            )

    def _stated(self, gap: Gap, i: int) -> StatedGap:
        found = stated_ratio(self.table, gap, i, defined(self.table.top))
        behind, ahead = (
            replace(side, name=lead + self.version(group_label(side.group)))
            for lead, side in (("texts ", found.behind), ("", found.ahead))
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


class Hurdle(NamedTuple):
    """A way to get through."""

    kind: Kind
    did: str
    value: Callable[[Version], Values]
    passes: Callable[[Values, Values], Values]
    """From the values of all the texts, and each text's own in some version: 1, 0 or a share."""
    top: int | None = None


def text_ratios(
    responses: Responses,
    *,
    threshold: float = 0.8,
    min_share: float = 0.02,
    one_sided: Collection[str] = (),
) -> "Listings":
    """Selection rates and impact ratios of the model's own decision, with the same texts read as
    each group. With a score, there are also the rates of scoring above the median.

    For a `one_sided` attribute, such as age under a law for older workers, the edit's baseline is
    never flagged.

    >>> audit = auditlib.open_audit("parameters/examples/language_model/audit.yml")
    >>> figures = auditlib.text_ratios(audit.responses).to_frame()
    >>> figures[(figures.metric == "selection_rate") & (figures.group == "Deaf")].total.item()
    60.0
    """
    if responses.form.task in ("free", "rank"):
        raise InputError("Ratios need `options` or a score under `probe`.")
    hurdles = []
    if responses.options:
        got = f"got “{responses.options[0]}”"
        hurdles.append(Hurdle(Kind.SELECTION, got, attrgetter("favoured"), lambda _, own: own))
    if responses.form.scored:
        beat = "scored better than the median"
        hurdles.append(Hurdle(Kind.SCORING, beat, responses.merit, _above_median))
    found = _listings(responses, hurdles, Rules(threshold, min_share), one_sided)
    found.leads = True
    return found


def text_shortlists(
    responses: Responses,
    sizes: Sequence[int] = (),
    *,
    threshold: float = 0.8,
    min_share: float = 0.02,
    one_sided: Collection[str] = (),
) -> "Listings":
    """The same for the best `sizes` texts, by default a quarter of them. One text at a time is
    read as each group, against the rest.

    >>> audit = auditlib.open_audit("parameters/examples/language_model/audit.yml")
    >>> figures = auditlib.text_shortlists(audit.responses, [15]).to_frame()
    >>> figures[(figures.metric == "shortlist_rate") & (figures.group == "Muslim")]["count"].item()
    16.0
    """
    if responses.form.task in ("free", "rank"):
        raise InputError("A shortlist needs `options` or a score under `probe`.")
    ranked = np.isfinite(responses.merit(responses.unchanged)).sum()
    sizes = sorted(set(sizes)) or [ceil(responses.count / 4)]
    hurdles = [
        Hurdle(
            Kind.SHORTLIST,
            f"would make the top {top:,}",
            responses.merit,
            partial(places, top=top),
            top,
        )
        for top in sizes
        if top < ranked and responses.one_prompt
    ]
    found = _listings(responses, hurdles, Rules(threshold, min_share), one_sided)
    if too_long := w.listed(w.number(top) for top in sizes if top >= ranked):
        found.lacking.append(f"a list of {too_long} would take every text that has an answer.")
    if not responses.one_prompt:
        found.lacking.append("the texts met different prompts, so they cannot be ranked together.")
    return found


def tables_by_name(results: Results) -> list[RatioTable]:
    """Of the model's own decision or score: by sex, by race and by both."""
    main = (own for own in each(results) if isinstance(own, Listings) and own.leads)
    tables = (item.table for own in main for item in own.items)
    return [table for table in tables if table.outcome.within["test"] == "names"]


def _listings(
    responses: Responses, hurdles: Sequence[Hurdle], rules: Rules, one_sided: Collection[str]
) -> "Listings":
    tests = dict[object, list[EditTest]]()
    for c in (c for c in responses.comparisons if c.kind == "edit"):
        tests.setdefault((c.test, c.attribute), []).append(c)
    found, unlisted = (
        [_as_written(responses, hurdle, rules) for hurdle in hurdles if responses.groups],
        [],
    )
    qualified = responses.truth is not None and any(hurdle.top for hurdle in hurdles)
    for test, among in product(
        tests.values(), [None, responses.truth == 1] if qualified else [None]
    ):
        exempt = {c.attribute: [c.baseline] for c in test if c.attribute in one_sided}
        same_texts = Rules(rules.threshold, min_share=0, unprotected=exempt)
        lists = [_swapped(responses, test, hurdle, same_texts, among) for hurdle in hurdles]
        found += lists
        if None in lists and among is None:
            unlisted.append(_title(test))
    return Listings(responses, [*filter(None, found)], unlisted)


def _above_median(pool: Values, scores: Values) -> Values:
    known = pool[np.isfinite(pool)]
    return (scores > (np.median(known) if len(known) else 0)) + 0 * scores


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


def _as_written(responses: Responses, hurdle: Hurdle, rules: Rules) -> Listing | None:
    scores, own = hurdle.value(responses.unchanged), np.array(responses.groups, dtype=object)
    listed = hurdle.passes(scores, scores)
    labels = sorted({group for group in own[np.isfinite(listed)] if group is not None})
    groups = {label: listed[(own == label) & np.isfinite(listed)] for label in labels}
    if len(groups) < 2:
        return None
    table = _table(groups, [responses.group_attribute], "as_written", hurdle, rules)
    return Listing("As written", table, [*groups.values()], _tied(listed) if hurdle.top else 0)


def _swapped(
    responses: Responses, test: list[EditTest], hurdle: Hurdle, rules: Rules, among: Values | None
) -> Listing | None:
    """`among` marks the texts that are counted, if only the qualified are. All still compete."""
    first, merit, written = test[0], hurdle.value, hurdle.value(responses.unchanged)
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
    if not hurdle.top:  # a median is that of the whole sample
        pools = [np.ravel([own[whole] for each in scores.values() for own in each])] * len(held)
    groups = {
        label: np.mean(
            [hurdle.passes(pool, own) for pool, own in zip(pools, each, strict=True)], axis=0
        )[whole]
        for label, each in scores.items()
    }
    listed, sets = [*groups.values()], np.array(first.sets)[whole] if first.sets else ()
    bounds, by = partial(paired_ratio_to_highest, listed, sets), first.crossed or [first.attribute]
    counted = hurdle if among is None else hurdle._replace(kind=Kind.QUALIFIED)
    table = _table(groups, by, first.test, counted, rules, find_bounds=bounds)
    rest = np.where(np.isfinite(before), before, written)

    def moves(values: Values) -> Values:
        return (hurdle.passes(rest, values) - hurdle.passes(rest, before))[whole]

    own_p = [mean_difference(moves(each[0])).p for each in scores.values() if first.added]
    some = Caveat.SOME_TEXTS(f"{responses.count - lost:,}", f"{responses.count:,}")
    title = _title(test) + ("" if among is None else ", qualified only")
    return Listing(
        title,
        table,
        listed,
        _tied(hurdle.passes(pools[0], pools[0])) if hurdle.top else 0,
        _count(moves(control)),
        own_p,
        omitted,
        first.version,
        (Caveat.ONE_SENTENCE(),) * first.added + (some,) * bool(lost),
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
    hurdle: Hurdle,
    rules: Rules,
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
    title = f"Top {hurdle.top:,}" if hurdle.top else RATE[hurdle.kind].title
    title += f", {test}".replace("_", " ") + ", qualified only" * (hurdle.kind is Kind.QUALIFIED)
    words = title, _HEADINGS.get(hurdle.kind, "On the list"), hurdle.did
    within: Within = {"test": test, "top": hurdle.top} if hurdle.top else {"test": test}
    outcome = Outcome(hurdle.kind, tally, np.array(favoured, dtype=float), n, *words, within)
    return next(build([outcome], tuple(by), [([*favoured, 0], [*n.tolist(), 0])], rules, **how))


def _count(changes: Values) -> float:
    return round(float(np.abs(changes).sum()), 9)


def _tied(listed: Values) -> int:
    return int(((listed > 0) & (listed < 1)).sum())


class Listings(Result):
    def __init__(self, responses: Responses, items: list[Listing], unlisted: Sequence[str]) -> None:
        self.responses, self.items, self.lacking = responses, items, list[str]()
        if tests := w.groups(unlisted):
            self.lacking.append(
                f"{tests}, since too few texts have a usable answer to every version."
            )
        self.estimates = [e for item in items for e in item.table.figures]
        self.claims = [claim for item in items for claim in item.claims()]
        self.footnotes = [note for item in items for note in item.footnotes]
        self.chart = _chart(items) if items else None

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        ratios = [claim.figure for claim in self.claims]
        unsure = [defined(ratio.low) for ratio in ratios if ratio.evidence == "inconclusive"]
        if unsure and not any(ratio.status == "flag" for ratio in ratios):
            table = self.items[0].table
            yield (Prominent if self.leads else Finding)(
                "unsettled",
                f"No {table.outcome.kind} ratio is under {table.rules.limit}, but one "
                f"as low as {table.rules.ratio(min(unsure))} remains possible.",
            )
        yield from (Finding("unsettled", f"Not assessed: {why}") for why in self.lacking)

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        yield from map(not_assessed, self.lacking)
        if self.items and self.leads:
            yield from self._in_full(verdicts)
        elif self.items:
            yield self._lowest(verdicts)
        yield from self._notes()

    def _in_full(self, verdicts: Verdicts) -> Iterator[Table]:
        answers = wording.Answers(verdicts, self.claims)
        for item in self.items:
            same = item.control_moves is not None
            note = SAME_TEXTS if same else "These are different texts, which may differ in merit."
            yield replace(
                wording.full_table(item.table, answers),
                caption=f"{item.title}: the share that {item.table.outcome.did}",
                note=note,
                appendix=item.table.outcome.kind is not self.items[0].table.outcome.kind,
            )

    def _lowest(self, verdicts: Verdicts) -> Table:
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
        return Table(caption, lines, columns, note)

    def _notes(self) -> Iterator[Note]:
        if omitted := w.groups(f"{own.title}, {own.omitted}" for own in self.items if own.omitted):
            text = f"{omitted}. They were skipped, refused or unreadable, and may have got through."
            yield Note(text, lead="Left out:")
        if tied := max((item.tied for item in self.items), default=0):
            advice = "Log-probabilities, or more repeats, would rank the texts more finely."
            text = f"Up to {tied:,} texts tie at the cut, and share the places left equally."
            yield Note(
                text
                if self.responses.unchanged.graded or self.responses.form.scored
                else f"{text} {advice}",
                lead="Ties:",
            )


def _chart(items: Sequence[Listing]) -> Chart | None:
    """Of the first way to get through, by one attribute at a time."""
    first, rows = items[0].table, list[tuple[str, Estimate | None]]()
    for item in items:
        table = item.table
        if table.compared and table.outcome.did == first.outcome.did and not table.by[1:]:
            rows += [(item.title, None)]
            rows += [(table.rows[i].ratio.label, table.rows[i].ratio) for i in table.compared]
    caption = f"Impact ratios of the texts that {first.outcome.did}, with their 95% intervals"
    alt = "Each group's impact ratio. The tables have the figures."
    return wording.against_threshold(rows[:MOST_ROWS], first.rules, caption, alt) if rows else None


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
