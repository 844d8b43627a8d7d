"""Wording that the text sections share."""

from auditlib.results import words
from auditlib.results.figures import Estimate, Metric
from auditlib.stats.paired import Difference, Proportion, share
from auditlib.text.measures.signals import flips
from auditlib.text.responses import Responses

TO = "\u00a0to\u00a0"  # a narrow column breaks before an interval, not inside it


def rate(share: Proportion | Estimate) -> str:
    if share.value is None:
        return words.NA
    low, high = (words.points(end) for end in (share.low, share.high))
    return f"{words.percent(share.value)} ({low}{TO}{high})"


def out_of(share: Proportion) -> str:
    return f"{share.count:,} of {share.total:,}" if share.total else words.NA


def signed(value: float | None, scale: float = 100, places: int = 1) -> str:
    """With as many more decimals, up to three, as keep a small value from showing as zero, or on a
    scale of the model's own as one digit."""
    if value is None:
        return words.NA
    for shown in range(places, places + 4):
        text = words.decimal(abs(value) * scale, shown)
        if len(text.lstrip("0.,")) > (scale == 1 and shown < places + 3):
            return ("+" if value > 0 else "\u2212") + text
    tiny = abs(value) > 1e-9  # it must not look like zero beside a verdict that it is not
    return f"{value * scale:+.0e}".replace("-", "\u2212") if tiny else words.decimal(0, places)


def amount(value: float | None, metric: Metric) -> str:
    return signed(value, *((100, 1) if metric.unit == "points" else (1, 2)))


def change(difference: Difference, metric: Metric, lead: str = "") -> str:
    value, low, high = (
        amount(x, metric) for x in (difference.value, difference.low, difference.high)
    )
    if difference.low is None:
        return value
    return f"{value} ({lead}{low} to {high})" if lead else f"{value} ({low}{TO}{high})"


def size(metric: Metric, value: float | None) -> str:
    """With no plus sign."""
    return amount(value, metric).lstrip("+")


def order_effect(responses: Responses) -> str:
    """The yardstick that stands beside each result."""
    order = [share(flips(c)[0]) for c in responses.comparisons if c.kind == "order"]
    if not responses.options:
        return ""
    if not order or order[0].total < 2:
        return "The effect of the order of the options was not measured."
    return (
        f"For scale, reversing the order of the options changed {order[0].count:,} of "
        f"{order[0].total:,} answers."
    )
