"""What limits the data, as warnings for the cover; and questions about repeats and stages."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from dateutil.relativedelta import relativedelta

from auditlib.disclosure import with_results
from auditlib.errors import quoted
from auditlib.intake.keys import CROWD, in_two_groups, rows_with, shared_key
from auditlib.intake.repeating import REPEATED
from auditlib.results import words as w
from auditlib.results.figures import Caution
from auditlib.results.questions import Area, Doubt, Question, answer, typed
from auditlib.settings.audit_file import Columns
from auditlib.tally import NO, STAGE, UNKNOWN, YES, Tally, codes, group_sums, named

COPIES = Doubt("files.repeated", Area.REPEATS, "Two data files are the same.", "Remove one.")
CROWDED = Doubt(
    "rows.crowded",
    Area.REPEATS,
    "One ID has 20 or more rows, in different groups.",
    "`unknown_keys`",
)
STAGE_ORDER = Doubt(
    "stages.order",
    Area.OUTCOMES,
    "People passed a stage after failing an earlier one.",
    "The order of `stages`",
)
_DAY = dt.timedelta(days=1)
FEW_PEOPLE, FEW_AT_SOURCE = 1_000, 20
SHORT_PERIODS = {3: 10_000, 6: 5_000}
"""Under this many months is too short, with fewer than this many people."""


def size_warnings(tally: Tally) -> Iterator[Caution]:
    people, unknown = int(tally.count.sum()), tally.unknown
    if tally.persons < FEW_PEOPLE:
        message = f"The data covers {tally.persons:,} people, fewer than {FEW_PEOPLE:,}"
        yield Caution("low_row_count", f"{message}, so its figures are imprecise.")
    if 5 * unknown >= people:
        yield Caution(
            "high_unknown_rate",
            f"A protected attribute is unknown for {unknown:,} of {people:,} {tally.unit} "
            f"({unknown / people:.0%}). The tables may not represent them.",
        )
    if tally.has("employer"):
        lacking = tally.count * tally.groups.isna().any(axis=1).to_numpy()
        sums = _by_employer(tally, lacking)
        if hidden := [*sums.index[(2 * sums.a >= sums.n) & (sums.n >= FEW_AT_SOURCE)]]:
            yield Caution(
                "high_unknown_rate",
                "A protected attribute is unknown for half or more of the records from "
                f"{w.counted(len(hidden), 'source', 'sources')}. A gap there could go unseen.",
                f"Ask {quoted(hidden, 4)} for what is missing.",
            )


def _by_employer(tally: Tally, lacking: np.ndarray) -> pd.DataFrame:
    """Each employer's people who lack something, `a`, and all its people, `n`."""
    return tally.facts.assign(a=lacking, n=tally.count).groupby("employer")[["a", "n"]].sum()


def period_warnings(tally: Tally, period: tuple[dt.date, dt.date]) -> Iterator[Caution]:
    (start, end), people = period, tally.persons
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


def copy_questions(files: Sequence[tuple[str, str]]) -> Iterator[Question]:
    """Parts of a Parquet table can be alike, if their folders tell them apart."""
    marks = [(name.rpartition("/")[0], digest) for name, digest in files]
    if copies := [own[0] for own, mark in zip(files, marks, strict=True) if marks.count(mark) > 1]:
        yield COPIES(
            f"Some files are copies of others: {quoted(copies)}.",
            "For now each is counted, so a gap can seem surer than it is.",
            ["Remove the copies, or narrow the pattern under `path`."],
            code="duplicate_files",
        )


def id_questions(tally: Tally, column: str, repeats: int, *, of_people: bool) -> Iterator[Question]:
    """A person's rows in different jobs are different applications. Any others may be one."""
    if of_people and (rows := tally.repeats) and tally.has("stratum"):
        job = codes(tally.facts["stratum"])[rows.row]
        repeats = int(pd.DataFrame({"person": rows.person, "job": job}).duplicated().sum())
    if repeats:
        again = answer("If people applied again", "data", f"person: {typed(column)}")
        merge = "If they are copies, or one application's history, keep one with `data.one_per`."
        yield REPEATED(
            f'Rows repeat an ID in column "{column}".',
            "For now each is counted as another application.",
            [again, merge] if of_people else [merge],
            repeats,
            column,
            unit="rows",
        )


def identity_warnings(
    repeats: int, as_persons: bool, personal: Mapping[str, str]
) -> Iterator[Caution]:
    if repeats:
        rows = "1 row repeats" if repeats == 1 else f"{repeats:,} rows repeat"
        how = (
            "as another application by the same person" if as_persons else "so some may count twice"
        )
        yield Caution("duplicate_ids", f"{rows} an earlier row's ID. Each was counted, {how}.")
    if personal:
        columns = ", ".join(f'"{column}" ({kind})' for column, kind in personal.items())
        yield Caution(
            "personal_identifiers",
            f"The data seems to hold personal identifiers: {columns}. No figure needs them.",
        )


def changed_groups(tally: Tally, column: str) -> tuple[list[Caution], list[Question]]:
    """Many people in two groups suggest that the IDs are not people's, such as each file's row
    numbers. Many rows of one such person suggest a placeholder."""
    if not (rows := tally.repeats):
        return [], []
    mixed = in_two_groups(rows.person, (codes(own)[rows.row] for _, own in tally.groups.items()))
    warning = Caution(
        "changed_groups",
        f"{w.counted(len(mixed), 'person has', 'people have')} different groups in different rows. "
        "Each row counts in its own group.",
        "Does the ID really name one person?",
    )
    each = rows_with(rows.person, mixed)
    seen = f'In column "{column}", one ID has {CROWD} rows or more, in different groups.'
    reading, crowded = "For now they are one person's.", int(each[each >= CROWD].sum())
    question = shared_key(CROWDED, seen, reading, crowded, column)
    return [warning] if len(mixed) else [], [question] if crowded else []


def coverage_warnings(tally: Tally) -> Iterator[Caution]:
    """One of several tools can have less data than the report's front says that there is."""
    taken = with_results(tally)
    said = f"It has results for {taken.sum():,} of the {tally.count.sum():,} {tally.unit}"
    if taken.sum() < FEW_PEOPLE <= tally.persons:
        yield Caution("low_row_count", f"{said}, so its figures are imprecise.")
    parts = []
    if tally.has("month") and len(own := tally.facts["month"][taken > 0].dropna().astype(str)):
        every = tally.facts["month"].dropna().astype(str)
        if (own.min(), own.max()) != (every.min(), every.max()):
            parts.append(f"only from {own.min()} to {own.max()}")
    if tally.has("employer"):
        sources = named(tally.facts["employer"])
        if (some := sources[taken > 0].nunique()) < sources.nunique():
            parts.append(f"from {some:,} of the {sources.nunique():,} sources")
    if parts:
        yield Caution("partial_tool", f"{said}, {w.listed(parts)}.")


def outcome_warnings(tally: Tally, audit: Columns) -> Iterator[Caution]:
    if audit.score and tally.has("score") and len(tally.scored.value):
        low, high = tally.scored.value[[0, -1]]
        if audit.score.cutoff is not None and not low <= audit.score.cutoff <= high:
            message = f"Every score lies on one side of the cutoff, {audit.score.cutoff:g}."
            yield Caution("cutoff_out_of_range", f"{message} Is it on the same scale?")
    if people := _out_of_order(tally, UNKNOWN, NO):
        what = "failed a stage with no result for an earlier one. They count as having reached it."
        yield Caution("stage_order", f"{people:,} of the {tally.unit} {what}")
    if audit.tiers and not audit.tiers.order:
        yield Caution(
            "tiers_unordered",
            "The classes have no stated order, so their tables are not assessed: a flag in them is "
            "not counted, and gives no finding.",
            "If they are ranked, add `order` under `tiers`.",
        )
    if tally.has("decision"):
        yield from _missing(tally, "decision", tally.count * (tally.fact("decision") == UNKNOWN))
    if tally.has("score") and not (
        audit.score and audit.score.cutoff is not None and not audit.decision
    ):
        yield from _missing(tally, "score", tally.count - tally.people())


def stage_questions(tally: Tally) -> Iterator[Question]:
    if people := _out_of_order(tally, NO, YES):
        yield STAGE_ORDER(
            "Some passed a stage after failing an earlier one.",
            "For now they count as having reached it.",
            ["Check that `stages` are listed in the order in which they happen."],
            people,
            code="stage_order",
        )


def _out_of_order(tally: Tally, before: int, after: int) -> int:
    """How many have one result at a stage, and another at a later one."""
    stages = [tally.fact(STAGE + name) for name in tally.stages]
    reached = tally.stage_results() if stages else []
    rows = sum(
        (a == before) & (b == after) for i, a in enumerate(stages) for b in reached[i + 1 : -1]
    )
    return int((tally.count * (rows > 0)).sum())


def _missing(tally: Tally, what: str, lacking: np.ndarray) -> Iterator[Caution]:
    """A fifth of everyone, or of a group of ten or more, has no outcome."""
    groups, elsewhere = [], ""
    for name in tally.groups:
        without, size = group_sums(tally, [name], lacking, tally.count)[:, :-1]
        groups += list(tally.groups[name].cat.categories[(5 * without >= size) & (size >= 10)])
    if tally.has("employer"):
        sums = _by_employer(tally, lacking)
        if unused := sums.n[sums.a == sums.n].sum():
            elsewhere = f" {unused:,} of them are at employers that have no {what} for anyone."
    if groups or 5 * lacking.sum() >= tally.count.sum():
        share = f"{lacking.sum() / tally.count.sum():.0%}"
        among = f" ({share}), including a fifth or more of {quoted(groups, 4)}" if groups else ""
        yield Caution(
            "high_missing_outcomes",
            f"{lacking.sum():,} of the {tally.unit} have no {what}{among}.{elsewhere} They are "
            "left out of its rates, which would be too high if some were in truth rejected.",
        )
