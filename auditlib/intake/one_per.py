"""One row for each application. What the rows say decides which, and never their order."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from auditlib.errors import quoted
from auditlib.intake.counted import KEPT, MERGED, Counted
from auditlib.intake.keys import among, highest, in_two_groups, rows_with, shared_key
from auditlib.results.questions import Area, Doubt, Question, answer
from auditlib.settings.columns import OnePer
from auditlib.tally import NO, STAGE, YES, codes, distinct

MIXED = Doubt(
    "rows.mixed",
    Area.REPEATS,
    "Rows that `one_per` merges give different groups.",
    "`unknown_keys`",
)
SUPERSEDED = Doubt(
    "rows.superseded",
    Area.REPEATS,
    "`one_per` keeps a row with no favourable decision, and sets aside one that has it.",
    "`keep: best`",
)
TIED = Doubt(
    "rows.tied",
    Area.REPEATS,
    "Rows of one application differ, and `one_per` cannot tell which to keep.",
    "`date`, `keep`, `columns`",
)


def keep_one(
    counted: Counted,
    rule: OnePer,
    groups: pd.DataFrame,
    facts: pd.DataFrame,
    higher_is_better: bool,
    variables: Iterable[str],
) -> Iterator[Question]:
    """Reduce `counted` in place. `groups` and `facts` say what each of its cells means."""
    keys, row = counted.column("key"), counted.column("row")
    ascending = np.sort(keys)
    kept = ~among(keys, ascending[1:][ascending[1:] == ascending[:-1]]) | (keys == 0)
    at = np.flatnonzero(~kept)[np.argsort(keys[~kept])]
    keys = keys[at]
    del ascending
    if len(mixed := in_two_groups(keys, (codes(own)[row[at]] for _, own in groups.items()))):
        seen = f"Rows with the same {quoted(rule.columns)} give different groups."
        reading, rows = "For now one of them is kept.", int(rows_with(keys, mixed).sum())
        yield shared_key(MIXED, seen, reading, rows, rule.columns[0])

    def values(name: str) -> list[np.ndarray]:
        return [counted.column(name)[at]] if name in counted.each else []

    scores = [
        np.nan_to_num(own if higher_is_better else -own, nan=-np.inf) for own in values("score")
    ]
    later = [-own if rule.keep == "first" else own for own in values("moment")]
    better = [*(own[row[at]] for own in _merits(facts)), *scores] if rule.keep == "best" else []
    left = _narrowed(keys, np.ones(len(at), dtype=bool), [*better, *later])
    # What is left is tied. Rows that would be counted alike are no cause to ask.
    meaning, _ = distinct(codes(own) for read in (groups, facts) for _, own in read.items())
    counts = [meaning[row[at]], *scores, *values("person")]
    counts += [np.nan_to_num(own, nan=-np.inf) for name in variables for own in values(name)]
    tied = len(np.unique(keys[left & ~_narrowed(keys, left, counts)]))
    left = _narrowed(
        keys, left, [-_alphabetical(counted.cells)[row[at]], *counts[1:], *values("id")]
    )
    kept[at[left][np.unique(keys[left], return_index=True)[1]]] = True
    lost = _superseded(keys, row[at], kept[at], facts) if rule.keep == "latest" else 0
    del counted.each["key"], keys, row
    counted.each.pop("moment", None)
    counted.keep(kept)
    counted.rows[MERGED] = counted.people[MERGED] = int((~kept).sum())
    counted.rows[KEPT] = counted.people[KEPT] = int(kept.sum())
    if lost and not tied:
        yield SUPERSEDED(
            f"Among rows with the same {quoted(rule.columns)}, the latest has no favourable "
            "decision though an earlier one has, as when someone passes and later withdraws.",
            "For now the latest counts, and that favourable decision does not.",
            [answer("If the tool's decision stood", "data.one_per", "keep: best")],
            lost,
            rule.columns[0],
        )
    if tied:
        yield TIED(
            f"Rows with the same {quoted(rule.columns)} differ, and nothing says which is the "
            f"{rule.keep}.",
            "For now the first in alphabetical order is kept.",
            [
                answer("If a date or time tells them apart", "data.one_per", "date: ITS COLUMN"),
                *(
                    []
                    if better
                    else [answer("To keep the best result", "data.one_per", "keep: best")]
                ),
                "If they are different applications, add a column to `data.one_per.columns`.",
            ],
            tied,
            rule.columns[0],
        )


def _superseded(keys: np.ndarray, row: np.ndarray, kept: np.ndarray, facts: pd.DataFrame) -> int:
    """How many keys have a favourable decision, but not in the row that is kept."""
    if "decision" not in facts:
        return 0
    favoured = (facts["decision"] == YES).to_numpy()[row]
    return int(among(keys[kept & ~favoured], keys[favoured & ~kept]).sum())


def _narrowed(keys: np.ndarray, left: np.ndarray, ranks: list[np.ndarray]) -> np.ndarray:
    """Of the rows that are left, each key's highest by the first rank, then by the second..."""
    left = left.copy()
    for rank in ranks:
        left[left.copy()] = highest(keys[left], rank[left])
    return left


def _merits(read: pd.DataFrame) -> Iterator[np.ndarray]:
    """How good each cell is: by its decision, then its stages from the last, then its class."""
    for name in ["decision", *(name for name in read.columns[::-1] if name.startswith(STAGE))]:
        if name in read:
            yield np.select([read[name] == YES, read[name] == NO], [2, 1]).astype(np.int8)
    if "tier" in read:
        yield np.where(read["tier"].isna(), -128, -codes(read["tier"]))


def _alphabetical(cells: pd.DataFrame) -> np.ndarray:
    places = [own.cat.categories.argsort().argsort()[codes(own)] for _, own in cells.items()]
    return np.lexsort(places[::-1]).argsort().astype(np.int32)
