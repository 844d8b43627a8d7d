"""Numbers and lists as a reader sees them. Nothing is rounded anywhere else."""

import datetime as dt
import re
from collections.abc import Callable, Iterable
from decimal import ROUND_HALF_UP, Decimal

from auditlib.results.figures import Estimate, Unit

NA = "N/A"


def _fixed(value: float, places: int, shift: int = 0) -> str:
    """Rounded half up, as published tables are: 0.125 is 0.13."""
    exact = Decimal(repr(float(value))).scaleb(shift)
    return f"{exact.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP) + 0:,f}"


def number(value: float | None, places: int = 1) -> str:
    """A count. One that shares tied places can have a fraction."""
    if value is None:
        return NA
    return f"{int(value):,}" if value == int(value) else _fixed(value, places)


def decimal(value: float | None, places: int = 2) -> str:
    return NA if value is None else _fixed(value, places)


def score(value: float | None) -> str:
    """A value on a scale of the user's."""
    if value is None:
        return NA
    return number(round(value)) if abs(value) >= 999.95 else f"{value:#.4g}"


def percent(value: float | None) -> str:
    """A share, which is 0.0% or 100.0% only when it is exactly so."""
    if value is None:
        return NA
    if 0 < value < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= value < 1 else f"{_fixed(value, 1, 2)}%"


def points(value: float | None) -> str:
    """A difference between two shares, in percentage points."""
    return NA if value is None else _fixed(value, 1, 2)


def ratio(value: float | None, threshold: float = 0.8) -> str:
    """Two decimals, or as many as keep it on its own side of the threshold: 0.7996 is not 0.80."""
    if value is None:
        return NA
    if abs(value - threshold) < 1e-15:  # sums of floats can just miss it
        value = threshold
    for places in range(2, 18):
        text = _fixed(value, places)
        if (float(text.replace(",", "")) < threshold) == (value < threshold):
            break
    return text


def limit(threshold: float) -> str:
    return f"{threshold:.2f}" if round(threshold, 2) == threshold else str(threshold)


def span(estimate: Estimate, show: Callable[[float | None], str]) -> str:
    """A figure's interval."""
    return NA if estimate.low is None else f"{show(estimate.low)} to {show(estimate.high)}"


def with_interval(estimate: Estimate, show: Callable[[float | None], str]) -> str:
    """For a cell: "0.60 (0.50 to 0.71)"."""
    return show(estimate.value) + ("" if estimate.low is None else f" ({span(estimate, show)})")


def in_points(estimate: Estimate) -> str:
    """For a cell: "14.1 points (7.5 to 20.6)"."""
    value, _, interval = with_interval(estimate, points).partition(" ")
    return sentences(value, "points", interval)


def in_full(estimate: Estimate, show: Callable[[float | None], str]) -> str:
    """For a sentence: "0.60 (95% interval 0.50 to 0.71)"."""
    return with_interval(estimate, show).replace("(", "(95% interval ")


def out_of(rate: Estimate, who: str = "") -> str:
    """ "120 of 400 applicants (30.0%)"."""
    return sentences(
        f"{number(rate.count)} of {number(rate.total)}", who, f"({percent(rate.value)})"
    )


def p_value(value: float | None) -> str:
    if value is None:
        return NA
    if value < 0.001:
        return "<0.001"
    return ratio(value, 0.05) if value >= 0.0495 else _fixed(value, 3)


def day(value: dt.date) -> str:
    return f"{value:%B} {value.day}, {value.year}"


def plural(noun: str) -> str:
    """Of a regular noun that names a column. One that ends in a lone s may be plural already."""
    if re.search("(ss|ch|sh|x)$", noun):
        return f"{noun}es"
    return noun if noun.endswith("s") else re.sub("(?<=[^aeiou])y$", "ie", noun) + "s"


def counted(count: float, one: str, many: str = "") -> str:
    """ "1 group", "2 groups"."""
    return f"{number(count)} {one if count == 1 else many or one + 's'}"


def listed(items: Iterable[str], most: int = 100) -> str:
    """ "A, B and C", or "A, B and 7 more"."""
    names = list(items)
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def groups(labels: Iterable[str], most: int = 100) -> str:
    """ "A; B; and 7 more". Labels have their own commas, "and" and "or"."""
    names = list(dict.fromkeys(labels))
    if len(names) > most + 1:
        names = [*names[:most], f"and {len(names) - most:,} more"]
    return "; ".join(names)


def capital(text: str) -> str:
    """The first letter in upper case, unless the word has capitals of its own, as iOS has."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def lower_first(text: str) -> str:
    """One of our own titles inside a sentence, never a name of the user's.

    An abbreviation keeps its capitals.
    """
    return text if text[1:2].isupper() else text[:1].lower() + text[1:]


def sentences(*parts: str | None) -> str:
    """Those that are not empty, with spaces between them."""
    return " ".join(part for part in parts if part)


UNITS: dict[Unit, Callable[[float | None], str]] = {
    "share": percent,
    "points": points,
    "ratio": ratio,
    "count": number,
    "score": score,
    "number": decimal,
    "p_value": p_value,
}


def exact(value: float | None) -> str:
    """A score or a cutoff, with every digit that it was given."""
    return "undefined" if value is None else f"{value:.10g}"


def spaced(name: str) -> str:
    """ "partly_met" as "Partly met"."""
    return capital(name.replace("_", " "))
