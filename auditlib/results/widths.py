"""How much room a table's columns need, in digits."""

import re
from collections.abc import Iterator
from typing import Any

PAGE = 112
"""About how many digits fit across a table in the PDF."""


def _needs(table: dict[str, Any]) -> Iterator[tuple[float, float]]:
    """For each column, the width that it would like, and the least that squeezes no figure."""
    for name, side, *cells in zip(table["columns"], table["align"], *table["rows"], strict=True):
        word = max(len(word) for word in f"{name} .".split()) * 1.15
        heading, longest = max(word, len(name) / 2 * 1.15), max(map(len, cells), default=0)
        if side == "r":
            piece = max(
                (len(part) for cell in cells for part in re.split(r" (?=\()|(?<=\))", cell)),
                default=0,
            )
            yield max(heading, longest) + 2, max(word, piece) + 2
        else:
            wanted = max(heading, min(longest, 15 + (longest - 15) * 0.6, 60)) + 3.5
            yield wanted, min(wanted, 18)


def least_width(table: dict[str, Any]) -> float:
    return sum(least for _, least in _needs(table))


def column_widths(table: dict[str, Any]) -> list[float]:
    """If the page is too narrow, text, headings and bracketed intervals wrap."""
    wanted, least = zip(*_needs(table), strict=True)
    cut = min(max(sum(wanted) - PAGE, 0) / (sum(wanted) - sum(least) or 1), 1)
    return [most - cut * (most - fewest) for most, fewest in zip(wanted, least, strict=True)]
