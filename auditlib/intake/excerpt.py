"""Some of a file's rows, whole, for the looks that set one column against another."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

MOST_ROWS, MOST_CELLS = 50_000, 2_000_000


def share_to_keep(rows: int, columns: int) -> float:
    return min(1, min(MOST_ROWS, MOST_CELLS / columns) / max(rows, 1))


@dataclass(frozen=True)
class Excerpt:
    """Every row of a small file, and a seeded random share of a large one. Nothing here may reach
    an output. Each row's index is a draw from 0 to 1, and those under `share` are kept."""

    used: pd.DataFrame = field(default_factory=pd.DataFrame)
    """By setting: labels, numbers as they were read, the hashes of keys, and `people`."""
    unused: pd.DataFrame = field(default_factory=pd.DataFrame)
    """By header: the text of the columns that the audit does not read."""
    share: float = 1

    def touched(self, people: float) -> int:
        """A count for a question. Of a share of the rows it would mislead, so there is none."""
        return int(people) if self.share == 1 else 0


def gathered(parts: Sequence[Excerpt], rows: int) -> Excerpt:
    """One excerpt of all these `rows`."""
    if not (parts := [part for part in parts if len(part.used)]):
        return Excerpt()
    used = pd.concat(part.used for part in parts)
    unused = pd.concat(part.unused for part in parts).fillna("")
    share = min(share_to_keep(rows, used.shape[1] + unused.shape[1]), *(p.share for p in parts))
    return Excerpt(used[used.index < share], unused[unused.index < share], share)
