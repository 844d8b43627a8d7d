"""Warnings about the data, and the questions that only the whole Tally can raise."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from dateutil.relativedelta import relativedelta

from auditlib.errors import quoted
from auditlib.intake.answers import direction_question
from auditlib.results.figures import Caution
from auditlib.results.questions import Question, answer, listing
from auditlib.settings.audit_file import Columns
from auditlib.settings.vocabulary import key
from auditlib.tally import NO, STAGE, UNKNOWN, YES, Tally, group_sums

_FIRST, _LAST = ("a", "high", "gold", "green"), ("low", "bronze", "red", "reject", "rejected")
_DAY = dt.timedelta(days=1)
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
        if people < enough and _months(start, end) < months:
            yield Caution(
                f"under_{months}_months",
                f"The data covers under {months} months and fewer than {enough:,} people, "
                "so it may not be typical of the tool's use.",
            )
            break


def _months(start: dt.date, end: dt.date) -> int:
    """The whole months from the start of one day to the end of another."""
    span = relativedelta(min(end, dt.date.max - _DAY) + _DAY, start)
    return 12 * span.years + span.months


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
    if audit.score and tally.has("score") and len(tally.scored.value):
        low, high = tally.scored.value[[0, -1]]
        if key(audit.score.column) == "model score" and (low < 0 or high > 1):
            message = f'Column "{audit.score.column}" has scores outside 0 to 1. They were kept.'
            yield Caution("score_out_of_range", message)
        if audit.score.cutoff is not None and not low <= audit.score.cutoff <= high:
            message = f"Every score lies on one side of the cutoff, {audit.score.cutoff:g}."
            yield Caution("cutoff_out_of_range", f"{message} Is it on the same scale?")
    yield from _stage_warnings(tally)
    if audit.tiers and not audit.tiers.order:
        yield Caution(
            "tiers_unordered",
            "The classes have no stated order, so their tables are not assessed: a flag in them is "
            "not counted, and gives no finding. If they are ranked, add `order` under `tiers`.",
        )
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


def direction_questions(tally: Tally, audit: Columns) -> Iterator[Question]:
    everyone, order = int(tally.count.sum()), audit.tiers.order if audit.tiers else []
    if audit.truth and audit.truth.stated is None and _runs_against(tally, "truth", audit):
        truth = audit.truth.model_copy(update={"favourable": audit.truth_is_favourable})
        why = "The tool's results run against the ground truth."
        yield direction_question("truth", truth, why, everyone, "truth_direction")
    if audit.decision and audit.score and _runs_against(tally, "decision", audit):
        higher, good = (
            str(not own).lower() for own in (audit.higher_is_better, audit.decision_is_favourable)
        )
        yield Question(
            "direction.score",
            "Better scores go with worse decisions, so one may be read the wrong way round.",
            "For now both are read as the audit file says.",
            [
                answer("If it is the score", "score", f"higher_is_better: {higher}"),
                answer("If it is the decision", "decision", f"favourable: {good}"),
            ],
            everyone,
            audit.score.column,
            code="outcome_direction",
        )
    if audit.tiers and order and (key(order[0]) in _LAST or key(order[-1]) in _FIRST):
        yield Question(
            "direction.tiers",
            f'`tiers.order` makes "{order[0]}" the best class and "{order[-1]}" the worst.',
            "For now that order is used. If it is wrong, the findings name the wrong groups.",
            [answer("If it is the other way round", "tiers", f"order: {listing(order[::-1])}")],
            everyone,
            audit.tiers.column,
            code="outcome_direction",
        )


def table_questions(tally: Tally, audit: Columns, rows: int) -> Iterator[Question]:
    """Tables of counts that may be laid out otherwise than the audit file says."""
    everyone, known = int(tally.count.sum()), tally.groups.notna()
    if not (audit.data and audit.data.count):
        return
    if known.shape[1] > 1 and known.any().all() and not known.all(axis=1).any():
        yield Question(
            "rows.margins",
            "No row has every attribute, as if a table for each had been put under the other.",
            "For now they are different people, each with some attribute unknown.",
            ["If they are the same people, audit one attribute at a time, with `data.where`."],
            everyone,
        )
    kinds = len(tally.groups.join(tally.facts.filter(["stratum", "month"])).drop_duplicates())
    name = audit.published or "decision"
    if name not in audit.outcome_columns:
        return
    column = audit.outcome_columns[name].column
    typed = listing([column])[1:-1]
    if not audit.published and kinds == len(tally.count) and rows < everyone:
        yield Question(
            "counts.decision",
            f'Each group has a single value in "{column}", as if that column counted people.',
            "For now it is the one decision that all the row's people got.",
            [f"If it counts those selected, write `decision: {{count: {typed}}}`."],
            everyone,
            column,
        )
    elif audit.published and rows == 2 * kinds:
        given = YES if audit.decision_is_favourable else NO
        fact = tally.fact("decision" if audit.decision else "above_median")
        if tally.count[fact == given].sum() == kinds:
            yield Question(
                f"counts.{name}",
                f'Each group has two rows, and a 1 in "{column}", as if that were a yes or a no.',
                "For now it is a number of people.",
                [f"If it is a yes or a no, write `decision: {{column: {typed}}}` instead."],
                everyone,
                column,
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
