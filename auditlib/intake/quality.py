"""Warnings about the data. They go on the cover, and never stop a report."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from dateutil.relativedelta import relativedelta

from auditlib.errors import quoted
from auditlib.intake.counting import columns_used
from auditlib.results.figures import Caution
from auditlib.settings.audit_file import Columns
from auditlib.settings.vocabulary import key
from auditlib.tally import NO, STAGE, UNKNOWN, YES, Tally, group_sums

FEW_PEOPLE = 1_000
SHORT_PERIODS = {3: 10_000, 6: 5_000}
"""Under this many months is too short, with fewer than this many people."""


def size_warnings(tally: Tally) -> Iterator[Caution]:
    people, unknown = int(tally.count.sum()), tally.unknown
    if people < FEW_PEOPLE:
        message = f"The data covers {people:,} people, fewer than {FEW_PEOPLE:,}"
        yield Caution("low_row_count", f"{message}, so its rates and ratios are imprecise.")
    if 5 * unknown >= people:
        yield Caution(
            "high_unknown_rate",
            f"A protected attribute is unknown for {unknown:,} of {people:,} people "
            f"({unknown / people:.0%}). The tables may not represent them.",
        )


def period_warnings(tally: Tally, period: tuple[dt.date, dt.date]) -> Iterator[Caution]:
    (start, end), people = period, int(tally.count.sum())
    for months, enough in SHORT_PERIODS.items():
        if people < enough and end < start + relativedelta(months=months, days=-1):
            yield Caution(
                f"under_{months}_months",
                f"The data covers under {months} months and fewer than {enough:,} people, "
                "so it may not be typical of the tool's use.",
            )
            break


def identity_warnings(
    repeats: int, personal: Mapping[str, str], files: Sequence[tuple[str, str]]
) -> Iterator[Caution]:
    if repeats:
        rows = "1 row repeats" if repeats == 1 else f"{repeats:,} rows repeat"
        yield Caution(
            "duplicate_ids",
            f"{rows} an earlier row's ID. Every row was counted, so some people may count twice.",
        )
    digests = [digest for _, digest in files]
    if copies := [name for name, digest in files if digests.count(digest) > 1]:
        yield Caution("duplicate_files", f"Some files are copies of others: {quoted(copies)}.")
    if personal:
        columns = ", ".join(f'"{column}" ({kind})' for column, kind in personal.items())
        yield Caution(
            "personal_identifiers",
            f"The data seems to hold personal identifiers: {columns}. This report omits them.",
        )


def outcome_warnings(tally: Tally, audit: Columns) -> Iterator[Caution]:
    if audit.score and len(tally.scored.value):
        low, high = tally.scored.value[[0, -1]]
        if key(audit.score.column) == "model score" and (low < 0 or high > 1):
            message = f'Column "{audit.score.column}" has scores outside 0 to 1. They were kept.'
            yield Caution("score_out_of_range", message)
        if audit.score.cutoff is not None and not low <= audit.score.cutoff <= high:
            message = f"Every score lies on one side of the cutoff, {audit.score.cutoff:g}."
            yield Caution("cutoff_out_of_range", f"{message} Is it on the same scale?")
    if audit.truth and audit.truth.favourable is None and _runs_against(tally, "truth", audit):
        yield Caution(
            "truth_direction",
            "The tool's results run against the ground truth. If a positive ground truth is the "
            "opposite kind of result from the one assumed, the figures that use it are the wrong "
            "way round: set `truth.favourable`.",
        )
    if audit.decision and _runs_against(tally, "decision", audit):
        yield Caution(
            "outcome_direction",
            "Better scores go with worse decisions, so one may be read the wrong way round. "
            "Check `score.higher_is_better` and `decision.favourable`.",
        )
    yield from _stage_warnings(tally)
    if audit.tiers:
        yield from _tier_warnings(audit.tiers.order)
    if tally.has("decision"):
        yield from _missing(tally, "decision", tally.count * (tally.fact("decision") == UNKNOWN))
    if tally.has("score") and not (
        audit.score and audit.score.cutoff is not None and not audit.decision
    ):
        yield from _missing(tally, "score", tally.count - tally.people())


def _runs_against(tally: Tally, fact: str, audit: Columns) -> bool:
    """Whether those for whom this fact is favourable do worse: by the decision or, failing that or
    if the fact is the decision, by having a score on the better side of the mean.

    Unrelated columns lean one way or the other by chance. So the odds ratio must be under 0.9 at
    the top of its 99% interval, or else nobody at all may have the two agree.
    """
    if fact != "decision" and tally.has("decision"):
        good, bad = (tally.count * (tally.fact("decision") == value) for value in (YES, NO))
    elif tally.has("score") and len(scores := tally.scored.value):
        upper = tally.people(tally.scored.reaching(scores.mean(), higher_is_better=True))
        good, bad = (upper, tally.people() - upper)[:: 1 if audit.higher_is_better else -1]
    else:
        return False
    (a, b), (c, d) = ([int(x[tally.fact(fact) == v].sum()) for x in (good, bad)] for v in (YES, NO))
    cells = np.array([a, d, b, c]) + 0.5
    highest = np.log(cells) @ [1, 1, -1, -1] + 2.58 * np.sqrt((1 / cells).sum())
    return bool(highest < np.log(0.9)) or (a == d == 0 and b * c > 0)


def _tier_warnings(order: Sequence[str]) -> Iterator[Caution]:
    if not order:
        yield Caution(
            "tiers_unordered",
            "The classes have no stated order, so their tables are not assessed: a flag in them is "
            "not counted, and gives no finding. If they are ranked, add `order` under `tiers`.",
        )
    elif key(order[0]) in ("low", "bronze", "red", "reject", "rejected") or key(order[-1]) in (
        "a",
        "high",
        "gold",
        "green",
    ):
        yield Caution(
            "outcome_direction",
            f'`tiers.order` makes "{order[0]}" the best class and "{order[-1]}" the worst. If it '
            "is the other way round, the findings name the wrong groups.",
        )


def unused_hispanic_column(headers: Iterable[str], audit: Columns) -> Iterator[Caution]:
    """With ethnicity in a column of its own, a race column alone has no Hispanic people in it."""
    race, used = audit.attributes.get("race_ethnicity"), {*map(key, columns_used(audit).values())}
    unused = sorted(h for h in headers if "hispanic" in key(h) and key(h) not in used)
    if race and not race.hispanic and unused:
        yield Caution(
            "hispanic_column_unused",
            f"The column {quoted(unused)} was not used, so Hispanic people may be counted under "
            "their race. Name it as `hispanic` under `attributes.race_ethnicity`.",
        )


def _stage_warnings(tally: Tally) -> Iterator[Caution]:
    stages = [tally.fact(STAGE + name) for name in tally.stages]
    odd = {
        "passed a stage after failing an earlier one": (NO, YES),
        "failed a stage with no result for an earlier one": (UNKNOWN, NO),
    }
    reached = tally.stage_results() if stages else []
    for what, (before, after) in odd.items():
        rows = sum(
            (a == before) & (b == after) for i, a in enumerate(stages) for b in reached[i + 1 : -1]
        )
        if people := int((tally.count * (rows > 0)).sum()):
            message = f"{people:,} of the people {what}. They count as having reached it."
            yield Caution("stage_order", message)


def _missing(tally: Tally, what: str, lacking: np.ndarray) -> Iterator[Caution]:
    """A fifth of everyone, or of a group of ten or more, has no outcome."""
    groups = []
    for name in tally.groups:
        without, size = group_sums(tally.groups, [name], lacking, tally.count)[:, :-1]
        groups += list(tally.groups[name].cat.categories[(5 * without >= size) & (size >= 10)])
    if groups or 5 * lacking.sum() >= tally.count.sum():
        among = f", including a fifth or more of {quoted(groups, 4)}" if groups else ""
        yield Caution(
            "high_missing_outcomes",
            f"{lacking.sum():,} of the people have no {what}{among}. They are left out of its "
            "rates. If a blank means a rejection, those are too high.",
        )
