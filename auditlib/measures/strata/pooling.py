"""Comparisons within strata, combined (Mantel-Haenszel), and whether pooling misleads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from auditlib.measures.clustering import clustering
from auditlib.measures.contrasts import reference_of
from auditlib.measures.impact.tables import RatioTable
from auditlib.measures.outcomes import for_each_kind, in_own_parts
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Verdicts, Words
from auditlib.results.figures import Caution, Estimate, defined, group_label, place
from auditlib.stats.intervals import Floats
from auditlib.stats.repeats import of_pair
from auditlib.stats.significance import (
    Stratified,
    common_ratio,
    mantel_haenszel,
    p_behind_within,
    p_same_ratio,
)
from auditlib.tally import Tally, codes, group_codes, is_named, named

_TABLE = "Like for like"
RATIO = for_each_kind("mantel_haenszel_ratio", "ratio, like for like", "ratio", table=_TABLE)
TO_RIVAL = for_each_kind(
    "mantel_haenszel_ratio_to_rival", "ratio to a rival, like for like", "ratio", table=_TABLE
)
TO_REFERENCE = for_each_kind(
    "mantel_haenszel_ratio_to_reference",
    "ratio to the reference, like for like",
    "ratio",
    table=_TABLE,
)
ODDS = for_each_kind("mantel_haenszel_odds_ratio", "odds ratio, like for like", table=_TABLE)
STATISTIC = for_each_kind("mantel_haenszel_statistic", "Mantel-Haenszel statistic", table=_TABLE)
BRESLOW_DAY = for_each_kind("breslow_day", "Breslow-Day statistic", table=_TABLE)
WITHIN = for_each_kind(
    "ratio_within_employers", "ratio within employers", "ratio", table="Like for like"
)
WITHIN_TO_RIVAL = for_each_kind(
    "ratio_within_employers_to_rival",
    "ratio to a rival, within employers",
    "ratio",
    table="Like for like",
)
WITHIN_TO_REFERENCE = for_each_kind(
    "ratio_within_employers_to_reference",
    "ratio to the reference, within employers",
    "ratio",
    table=_TABLE,
)
LEAST_OVERLAP = 5


def _comparable(table: RatioTable) -> bool:
    """The top 100 of each stratum is a far longer list than the top 100 of them all."""
    return not isinstance(table.outcome.within.get("top"), int)


class Combined(NamedTuple):
    """A group against the pooled table's reference, within strata."""

    table: RatioTable
    pooled: Estimate
    ratio: Estimate
    odds_ratio: Estimate
    test: Estimate
    breslow_day: Estimate
    overlap: float
    """The sum over strata of n1 n2 / (n1 + n2): ten of each group in one stratum make 5."""
    uneven: bool = False
    """Whether both the ratio and the odds ratio clearly differ between strata."""

    @property
    def figures(self) -> list[Estimate]:
        return [self.ratio, self.odds_ratio, self.test, self.breslow_day]

    @property
    def differs(self) -> bool:
        """Whether the pooled ratio lies outside the interval of the ratio within strata."""
        if self.overlap < LEAST_OVERLAP or not _comparable(self.table):
            return False
        low, high, pooled = self.ratio.low, self.ratio.high, defined(self.pooled.value)
        if low is None or high is None:
            return self.ratio.value is not None and self.ratio.value != pooled
        return not low <= pooled <= high


@dataclass(frozen=True)
class Pooling:
    """One pooled table, beside the same comparisons within strata."""

    table: RatioTable
    rows: list[Combined]
    claims: dict[int, Claim]
    """By the table's row: that this group is behind some other, within strata."""
    steady: list[Estimate]
    """Each further ratio to the named or else the largest group. The highest group and the clearest
    rival change by chance, so these give two audits a pair of groups in common."""

    def misleads(self, verdicts: Verdicts, noun: str) -> Iterator[tuple[Combined, str]]:
        """The rows whose two ratios differ and lead a reader to different conclusions, and how."""
        behind = [c.figure.group for c in self.claims.values() if verdicts.established(c.figure)]
        threshold = self.table.rules.threshold
        plural = w.plural(noun)
        mix = f"the pooled gap comes from the mix of {plural}"
        for row in (row for row in self.rows if row.differs):
            pooled = row.pooled
            within = defined(row.ratio.value)
            flagged = row.pooled.status == "flag"
            has_gap = flagged or verdicts.established(pooled)
            if within < defined(pooled.value):
                if within < threshold and not flagged and pooled.group in behind:
                    yield row, f"pooling hides a gap that is there within {plural}"
            elif defined(row.ratio.low) > 1 and pooled.reference in behind:
                hidden = (
                    f"pooling hides a lead over {group_label(pooled.reference)} within {plural}"
                )
                yield row, f"{mix}, and reverses within them" if has_gap else hidden
            elif within >= threshold and defined(row.ratio.high) < 1:
                if flagged:
                    yield row, f"part of {mix}"
            elif within >= threshold and has_gap:
                most = 1 - within < (1 - defined(pooled.value)) / 3
                yield row, mix if most else f"part of {mix}"


def misleading(
    poolings: Iterable[Pooling], verdicts: Verdicts, noun: str, same: str, among: str
) -> list[tuple[Combined, str]]:
    """Each row in which pooling misleads, with a sentence. `same` is as for `like_words`."""

    def sentence(row: Combined, how: str) -> str:
        show, outcome = row.table.rules.ratio, row.table.outcome
        return (
            f"{f'{among}, for' if among else 'For'} {row.pooled.label}, {how}. The pooled ratio "
            f"({outcome.name}) is {show(row.pooled.value)}, to {group_label(row.ratio.reference)}; "
            "comparing only "
            f"{outcome.tally.terms.people} {same}, it is {w.in_full(row.ratio, show)}."
        )

    found = (each for own in poolings for each in own.misleads(verdicts, noun))
    return [(row, sentence(row, how)) for row, how in found]


def pooling_warning(found: Sequence[tuple[Combined, str]]) -> Iterator[Caution]:
    if found:
        more = f"Pooling also affects {len(found) - 1} more." if found[1:] else ""
        yield Caution("pooling_misleads", w.sentences(found[0][1], more))


def ratio_caveat(row: Combined, noun: str, among: str) -> str:
    show = row.table.rules.ratio
    sizes = show(row.pooled.value), w.in_full(row.ratio, show)
    return caveat(f"ratio{to_whom(row.table, row.ratio)}", noun, *sizes, among)


def among_those_named(table: RatioTable, within: Estimate, among: str) -> str:
    """For a gap that is another among those who name their employer, pooled or not."""
    ratio = w.in_full(within, table.rules.ratio)
    return f"{among}, like for like, the ratio{to_whom(table, within)} is {ratio}."


def outside(value: float | None, ratio: Estimate) -> bool:
    known = value is not None and ratio.high is not None
    return known and not defined(ratio.low) <= defined(value) <= defined(ratio.high)


def to_whom(table: RatioTable, ratio: Estimate) -> str:
    """A caveat can follow a sentence that names several groups, so it says which it means."""
    return f" to {group_label(ratio.reference)}" if np.count_nonzero(table.n) > 2 else ""


def named_part(tally: Tally, fact: str, noun: str) -> tuple[Tally | None, str]:
    """The records that name their job or employer, and if that is not all, who they are."""
    known = named(tally.facts[fact]).notna()
    if known.all():
        return tally, ""
    part = pd.Series(pd.Categorical.from_codes(known.astype(int) - 1, ["named"]))
    return tally.split(part).get("named"), among_named(int(tally.count[known].sum()), noun)


def employers_are_jobs(tally: Tally) -> bool:
    """Whether `by` divides the records just as the employers do."""
    if not {"employer", "stratum"} <= {*tally.facts}:
        return False
    pairs = tally.facts[["employer", "stratum"]].drop_duplicates()
    return all(len(pairs) == own.nunique() for _, own in pairs.items())


def among_named(people: int, noun: str) -> str:
    return f"Among the {people:,} whose {noun} {'are' if ' and ' in noun else 'is'} given"


def caveat(figure: str, noun: str, pooled: str, within: str, among: str) -> str:
    """What a pooled figure is like for like. `among` is empty if the two cover everyone."""
    if among:
        return f"{among}, the {figure} is {pooled} pooled, but like for like by {noun}, {within}."
    return f"But that pools the data: like for like by {noun}, the {figure} is {within}."


def unnamed(claims: Iterable[Claim], noun: str) -> dict[object, str]:
    """A caveat for each claim about the records that name no job or employer."""
    given = "given in full" if " / " in noun else "given"
    text = f"Their {noun} is not {given}, so they may not share one."
    return {c.figure.key: text for c in claims if not is_named(place(c.figure.within))}


def stacked(strata: Sequence[RatioTable]) -> tuple[Floats, Floats]:
    return np.array([own.x for own in strata]), np.array([own.n for own in strata])


def as_within_employers(table: RatioTable, ratio: Estimate) -> Estimate:
    """A ratio within strata, as one within employers."""
    kind, top = table.outcome.kind, table.rows[defined(table.top)].rate.group
    other = WITHIN_TO_REFERENCE if ratio.metric == TO_REFERENCE[kind].name else WITHIN_TO_RIVAL
    return replace(ratio, metric=(WITHIN if ratio.reference == top else other)[kind].name)


def named_codes(tally: Tally, fact: str) -> np.ndarray:
    """For each row, the code of its job or employer, or -1 if it names none."""
    code = codes(tally.facts[fact]).astype(int)
    given = [
        own
        for own in np.unique(code)
        if own >= 0 and is_named(tally.facts[fact].cat.categories[own])
    ]
    return np.where(np.isin(code, given), code, -1)


def by_parts(table: RatioTable, part: np.ndarray) -> tuple[Floats, Floats]:
    """The favoured and the eligible: a row for each `part` but -1, and a column for each group.
    Each part has its own median, or else one with high scores would have nobody under it."""
    outcome, group = table.outcome, group_codes(table.outcome.tally.groups, table.by)
    known = (part >= 0) & (group >= 0) & (outcome.eligible > 0)
    parts, row = np.unique(part[known], return_inverse=True)
    x, n = np.zeros((2, len(parts), len(table.rows)))
    np.add.at(x, (row, group[known]), in_own_parts(outcome, part)[known])
    np.add.at(n, (row, group[known]), outcome.eligible[known])
    return x, n


def _effects(table: RatioTable) -> Floats:
    """People repeat across strata as well as within them, so the effects are the whole data's."""
    outcome, tally = table.outcome, table.outcome.tally
    alike = clustering(
        tally, outcome.shares, outcome.eligible, outcome.by_score, within_strata=True
    )
    return alike.effects(tally, table.by, table.n)


def _pair(
    x: Floats, n: Floats, effect: Floats, i: int, j: int
) -> tuple[Floats, Floats, Floats, Floats, float]:
    both = (n[:, i] > 0) & (n[:, j] > 0)
    joint = float(of_pair(n[:, i], effect[i], n[:, j], effect[j]))
    return x[both, i], n[both, i], x[both, j], n[both, j], joint


def within_strata(
    table: RatioTable, x: Floats, n: Floats, ratios: Iterable[Estimate]
) -> Iterator[Estimate]:
    """For each of these ratios, that of the same two groups. x and n are as for `combine`."""
    groups, effect = [row.rate.group for row in table.rows], _effects(table)
    for e in ratios:
        found = common_ratio(*_pair(x, n, effect, *map(groups.index, (e.group, e.reference or {}))))
        yield TO_RIVAL[table.outcome.kind](e.group, e.within, *found, reference=e.reference)


def combine(table: RatioTable, x: Floats, n: Floats) -> Pooling:
    """x of n were favoured, with a row for each stratum and a column for each group. Every stratum
    that holds both groups takes part, however few they are there.

    The pooled reference was chosen from the data, and can itself be behind within strata. So each
    group is tested against each of the k - 1 others, allowing for all k (k - 1) ordered pairs.
    """
    kind, within, top = table.outcome.kind, table.outcome.within, defined(table.top)
    groups, effect = [row.rate.group for row in table.rows], _effects(table)
    pair = partial(_pair, x, n, effect)

    def combined(i: int, found: Stratified) -> Combined:
        where, other = (groups[i], within), groups[top]
        return Combined(
            table,
            table.rows[i].ratio,
            RATIO[kind](*where, *found.ratio, reference=other, p_value=found.p_value),
            ODDS[kind](*where, *found.odds_ratio, reference=other),
            STATISTIC[kind](*where, found.statistic, p_value=found.p_value),
            BRESLOW_DAY[kind](*where, found.breslow_day, p_value=found.breslow_day_p),
            float(np.sum(n[:, i] * n[:, top] / np.maximum(n[:, i] + n[:, top], 1))),
            found.breslow_day_p is not None
            and max(found.breslow_day_p, p_same_ratio(*pair(i, top))) < 0.01,
        )

    rows = {i: combined(i, mantel_haenszel(*pair(i, top))) for i in table.compared if i != top}
    claims, k = {}, len(table.rivals)
    for i in table.flaggable:
        rivals = [j for j in table.rivals if j != i]
        joint = of_pair(n[:, [i]], effect[i], n[:, rivals], effect[rivals])
        p_values = p_behind_within(x[:, [i]], n[:, [i]], x[:, rivals], n[:, rivals], joint)
        j, p = rivals[np.argmin(p_values)], min(float(p_values.min()) * k * (k - 1), 1)
        if i in rows and (j == top or p == 1):
            figure = rows[i].ratio
        else:
            figure = TO_RIVAL[kind](
                groups[i], within, *common_ratio(*pair(i, j)), reference=groups[j]
            )
        pooled = table.x[i] / table.n[i], table.x[j] / table.n[j]
        claims[i] = Claim(figure, p, Family.COMBINED, partial(_words, table, *pooled), table)
    j = reference_of(table.outcome.tally, table.by, table.n > 0)
    steady = [
        TO_REFERENCE[kind](groups[i], within, *common_ratio(*pair(i, j)), reference=groups[j])
        for i, claim in claims.items()
        if j in table.rivals and j not in (i, top) and claim.figure.reference != groups[j]
    ]
    return Pooling(table, list(rows.values()), claims, steady)


def _words(table: RatioTable, own: float, other: float, e: Estimate) -> Words:
    """`own` and `other` are the two groups' pooled rates."""
    said = like_words(table, f"in the same {table.outcome.tally.terms.stratum}", e)
    if e.high is not None and own > e.high * other and _comparable(table):
        more = f"The pooled table {'understates' if own < other else 'hides'} this gap."
        return said._replace(sentence=f"{said.sentence} {more}")
    return said


def like_words(table: RatioTable, same: str, e: Estimate) -> Words:
    """`same` says what is held equal, as in "at the same employer"."""
    terms, show, rival = table.outcome.tally.terms, table.rules.ratio, group_label(e.reference)
    sentence = (
        f"{e.label}: comparing only {terms.people} {same}, the ratio to {rival} "
        f"({table.outcome.name}) is {w.in_full(e, show)}."
    )
    plain = (
        f"Comparing only those {same}, {terms.members(e.group)} {table.outcome.did} less often "
        f"than {terms.members(e.reference)}: a ratio of {show(e.value)}."
    )
    measure = f"{table.outcome.title}, {same}: ratio to {rival}"
    return Words(sentence, e.label, measure, w.with_interval(e, show), plain=plain, size=e.value)
