"""The one look that every column of numbers gets: a score, an amount, an age or a control."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from auditlib.disclosure import CODE, FEWEST_WITH_LABEL
from auditlib.results import words as w
from auditlib.results.questions import Area, Doubt, Question
from auditlib.tally import Scores

CODES = Doubt(
    "codes.COLUMN",
    Area.NUMBERS,
    "A value at either end stands apart from the other numbers, or is a spike. For a score, this "
    "and the next three end in `.score`.",
    "`unknown`",
)
SCALES = Doubt(
    "scales.COLUMN",
    Area.NUMBERS,
    "The numbers fall into two lots of very different sizes.",
    "`times`, or a tool for each",
)
RANGE = Doubt(
    "range.COLUMN",
    Area.NUMBERS,
    "An age is under 13 or over 105, a `model_score` is outside 0 to 1, or a number is the sum of "
    "all the others.",
    "`unknown`, `where`",
)
CUTOFF = Doubt(
    "cutoff.COLUMN",
    Area.NUMBERS,
    "Over 96% are on one side of the cutoff that makes the decision, or in one band; or the cutoff "
    "is a share among scores in points.",
    "`cutoff`, `bands`",
)
_MOST_VALUES = 50_000


@dataclass(frozen=True)
class Numbers:
    """A column's different numbers, ascending, and the people who have each."""

    column: str
    values: np.ndarray
    people: np.ndarray
    no_value: Callable[[list[str]], str]
    """The answer that makes these values unknown."""
    about: str | None = None
    usual: tuple[float, float] | None = None
    """The range that fits its role."""
    cuts: Sequence[float] = ()
    """Where it is cut. Each belongs to the side above it."""
    code: str | None = None
    """The warning that goes with a number outside `usual`."""


def of_scores(scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """Of very many, evenly spaced ones and those at either end. Each stands for all up to the next,
    which follows it at once, so that a spike keeps its own count."""
    every, step = scores.value, len(scores.value) // _MOST_VALUES + 1
    some = np.concatenate([every[:1_000], every[::step], every[-1_000:]])
    starts = np.unique([np.searchsorted(every, some, side) for side in ("left", "right")])[:-1]
    if scores.count.strides == (0,):
        return every[starts], np.diff(starts, append=len(every))
    return every[starts], np.add.reduceat(scores.count, starts)


def number_questions(numbers: Numbers) -> Iterator[Question]:
    values, people, column = numbers.values, numbers.people, numbers.column
    odd = np.zeros(len(values), dtype=bool)
    odd[: _apart(values, people)] = True
    odd[len(values) - _apart(values[::-1], people[::-1]) :] = True
    if odd.any():
        shown = [*map(w.exact, values[odd])]
        yield CODES(
            f'Column "{column}" has {{values}}, apart from its other numbers.',
            "For now that is a real value.",
            [numbers.no_value(shown)],
            int(people[odd].sum()),
            column,
            shown,
            about=numbers.about,
        )
    yield from _range_questions(numbers, ~odd)
    if lower := _lower_scale(values[~odd], people[~odd]):
        yield SCALES(
            f'Column "{column}" has two lots of numbers, one many times the size of the other.',
            "For now they are on one scale.",
            [
                "If pay is for an hour beside pay for a year, put it on one scale with `times`.",
                "If scores come from several tools, give each a `where` under `tools`.",
                "If a few are slips of the keyboard, correct them.",
            ],
            lower,
            column,
            about=numbers.about,
        )
    if len(numbers.cuts) and len(values):
        yield from _cut_questions(numbers)


def _apart(values: np.ndarray, people: np.ndarray) -> int:
    """How many of the first values, at most three, are an island or a spike."""
    for k in (3, 2, 1):
        ends, rest, held = values[:k], values[k:], people[:k]
        if len(rest) < 2 or 2 * held.sum() > people.sum():
            continue
        coded = np.array([bool(re.fullmatch(CODE, w.exact(value))) for value in ends])
        if not (coded | (held >= FEWEST_WITH_LABEL)).all():
            continue
        gap, step = abs(ends[-1] - rest[0]), np.median(np.abs(np.diff(rest)))
        spread = np.ptp(np.quantile(rest, [0.02, 0.98]))
        if not coded.all():
            island = gap > spread and len(rest) > 3
        elif held.min() >= FEWEST_WITH_LABEL and len(rest) >= 20:
            island = gap > max(spread / 6, 3 * step)
        else:
            island = gap > max(spread / 2, 1.5 * step)
        negative = ends.max() < 0 <= rest.min() and rest.max() > -2 * ends.min()
        if island or (negative and not (ends % 1).any()):
            return k
    return int(_is_spike(values, people))


def _is_spike(values: np.ndarray, people: np.ndarray) -> bool:
    """The first value has far more people than the tenth of the range beside it, which is itself a
    thin tail. A floor that many reach, as with no prior arrests, has a full tenth beside it.
    For a code such as 0, it is enough to have far more people than each of the next values."""
    coded = len(values) and re.fullmatch(CODE, w.exact(values[0]))
    fewest, times = (5, 1.5) if coded else (8, 3)
    if len(values) < fewest or not 10 <= people[0] < people.sum() / 2:
        return False
    if coded and len(values) >= 20 and people[0] > max(5 * people[1:6].max(), people.sum() / 50):
        return True
    reach = np.abs(values[1:] - values[1])
    far = np.quantile(reach, 0.98, weights=people[1:], method="inverted_cdf")
    width = max(far / 10, np.median(np.diff(reach)))
    tenths = np.bincount((reach / width + 1e-9).clip(0, 10).astype(int), people[1:])
    return bool(
        people[0] > max(times * tenths[0], people.sum() / 20) and 3 * tenths[0] < tenths.max()
    )


def _lower_scale(values: np.ndarray, people: np.ndarray) -> int:
    """If there are two scales, how many people are on the rarer. One scale, however skewed, does
    not end abruptly and then fill up again at five times the size."""
    if len(values) < 4 or values[0] < 0 or values[-1] <= 1:
        return 0
    values, people = values[values > 0], people[values > 0]
    upto = np.append(0, np.cumsum(people))

    def within(low: float, high: float) -> np.ndarray:
        """For each value, the people above `low` times it and up to `high` times it."""
        first, last = (upto[np.searchsorted(values, values * k, "right")] for k in (low, high))
        return last - first

    below, trough = within(0.5, 1), within(1, 2)
    beyond = np.append(np.maximum.accumulate(below[::-1])[::-1], 0)
    above = beyond[np.searchsorted(values, 5 * values)]
    ends = (2 * below >= np.maximum.accumulate(below)) & (np.arange(len(values)) >= 2)
    valley = ends & (np.minimum(below, above) >= 5 * (trough + 1)) & (100 * below >= upto[-1])
    # However few are beyond it, a leap that dwarfs the span of the larger lot parts two scales too.
    leap = values[1:] / values[:-1]
    at = int(leap.argmax())
    larger = values[: at + 1] if 2 * upto[at + 1] > upto[-1] else values[at + 1 :]
    span = np.divide(*np.quantile(larger, [0.95, 0.05]))
    valley[at] |= len(larger) >= 3 and leap[at] > max(8, span**2)
    lower = upto[1 + np.argmax(leap * valley[:-1])]
    return int(min(lower, upto[-1] - lower)) if valley.any() else 0


def _range_questions(numbers: Numbers, rest: np.ndarray) -> Iterator[Question]:
    values, people, column = numbers.values, numbers.people, numbers.column
    low, high = numbers.usual or (-np.inf, np.inf)
    if outside := int(people[rest & ((values < low) | (values > high))].sum()):
        yield RANGE(
            f'Column "{column}" gives numbers outside {low:g} to {high:g}, which is unusual.',
            "For now they are real values.",
            ["If they stand for no value, or for a class, list them under `unknown` or `labels`."],
            outside,
            column,
            about=numbers.about,
            code=numbers.code,
        )
    elif _ends_in_total(values, people):
        yield RANGE(
            f'In column "{column}", one number is the sum of all the others.',
            "For now its row is one more person.",
            ["If it is a total, delete that row or leave it out with `data.where`."],
            1,
            column,
            about=numbers.about,
        )


def _ends_in_total(values: np.ndarray, people: np.ndarray) -> bool:
    alone = people.sum() > 5 and people[-1] == 1 and values[0] >= 0 and len(values) > 2
    return bool(alone and np.isclose(values[-1], values[:-1] @ people[:-1], rtol=1e-3))


def _cut_questions(numbers: Numbers) -> Iterator[Question]:
    side = np.searchsorted(numbers.cuts, numbers.values, side="right")
    most, everyone = np.bincount(side, numbers.people).max(), int(numbers.people.sum())
    in_points = 2 * numbers.people[numbers.values > 1].sum() > everyone
    if 25 * most > 24 * everyone or (0 < numbers.cuts[-1] < 0.999 and in_points):
        yield CUTOFF(
            f'Column "{numbers.column}" is cut at {w.listed(f"{cut:g}" for cut in numbers.cuts)}, '
            f"which may not fit its numbers: {most:,.0f} of {everyone:,} are on one side.",
            "For now that cut stands, and so may hide a gap.",
            [
                "Give it on the scale of the column. Where numbers are written as 85%, that is "
                "0.85 unless `data.percent` is `whole`.",
                "If the file holds only those on one side, get the others too.",
            ],
            everyone,
            numbers.column,
            about=numbers.about,
        )
