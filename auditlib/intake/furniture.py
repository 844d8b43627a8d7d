"""Rows that are part of a table's layout, and stand for nobody: rules, totals and footers."""

from collections.abc import Collection, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditlib.results.questions import Area, Doubt, Question
from auditlib.settings.vocabulary import vocabulary

RULES, TOTALS, FOOTERS, DOUBTFUL = "Ruled lines", "Totals", "Footers", "doubtful"
NOTES = Doubt("rows.notes", Area.LAYOUT, "Rows with no attribute look like notes or totals.")


def furniture(
    batch: Sequence[pa.Array],
    attributes: Sequence[int],
    outcomes: Sequence[int],
    filtered: Collection[int],
) -> dict[str, np.ndarray]:
    """The positions of each kind of such row, given those of the columns that are used.

    A total has the word alone in a cell, and no attribute. A footer is one cell in a known wording.
    A row with no attribute is doubtful if it only mentions a total, or is a single phrase.
    """
    words = vocabulary()
    nobody = reduce(pc.and_, (pc.equal(batch[i], "") for i in attributes))
    ruled = pc.or_(*(pc.starts_with(batch[attributes[0]], mark) for mark in ("--", "==")))
    alone = pc.equal(batch[1], "") if len(batch) > 1 else nobody
    rows, total = pc.indices_nonzero(reduce(pc.or_, (nobody, ruled, alone))), "|".join(words.totals)
    rows = rows.filter(_may_be_layout([column.take(rows) for column in batch], total))
    cells = [column.take(rows).dictionary_encode() for column in batch]

    def having(pattern: str) -> np.ndarray:
        """For each column, which of these rows match."""
        found = (pc.match_substring_regex(c.dictionary, pattern, ignore_case=True) for c in cells)
        return np.array([own.take(c.indices) for own, c in zip(found, cells, strict=True)], bool)

    filled, nobody = having(r"\S"), np.asarray(nobody.take(rows), dtype=bool)
    single = filled.sum(axis=0) == 1
    free = [i for i in range(len(batch)) if i not in filtered]
    kinds = {
        RULES: having(r"^[-=_+ ]*$").all(axis=0) & having(r"[-=_]").any(axis=0),
        TOTALS: nobody & having(rf"^\s*({total}):?\s*$")[free].any(axis=0),
        FOOTERS: single & having(words.footer).any(axis=0),
    }
    phrase = single & having(r"\S\s+\S").any(axis=0) & ~filled[list(outcomes)].any(axis=0)
    mention = having(rf"^\s*({total})\b.*[:(]|\s({total}):?\s*$")[free].any(axis=0)
    kinds[DOUBTFUL] = nobody & (phrase | mention)
    taken, found = np.zeros(len(rows), dtype=bool), {}
    for kind, own in kinds.items():
        found[kind], taken = np.asarray(rows, dtype=np.int64)[own & ~taken], taken | own
    return found


def _may_be_layout(cells: Sequence[pa.Array], total: str) -> np.ndarray:
    """One quick pass that clears most people: each kind is one cell, or has a line or a total."""
    filled = np.sum([pc.not_equal(pc.utf8_trim_whitespace(own), "") for own in cells], axis=0)
    hits = [pc.match_substring_regex(own, f"{total}|^[-=_+ ]+$", ignore_case=True) for own in cells]
    return (filled <= 1) | np.asarray(reduce(pc.or_, hits), dtype=bool)


def doubtful_rows(people: int) -> Question:
    return NOTES(
        "Some rows have no protected attribute, and look like notes or totals.",
        "For now they are counted as people of unknown group.",
        ["If they are not people, delete them or leave them out with `data.where`."],
        people,
    )
