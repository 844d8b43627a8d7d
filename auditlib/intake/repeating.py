"""People who repeat in a file that does not say so.

Rows that share a value are one person's if they agree in their groups, where rows with neighbouring
values do not.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from auditlib.intake.excerpt import Excerpt
from auditlib.intake.identifiers import is_named_as_id
from auditlib.intake.labels import GroupReader
from auditlib.intake.numbers import MAX_NUMBER
from auditlib.results.questions import Area, Doubt
from auditlib.settings.audit_file import Columns
from auditlib.settings.roles import GROUPS, Role
from auditlib.settings.vocabulary import vocabulary, words_of
from auditlib.tally import distinct

REPEATED = Doubt(
    "rows.repeated",
    Area.REPEATS,
    "Rows repeat an `id` in one job or, with no ID, are copies of others more often than chance "
    "would give.",
    "`person`, `one_per`",
)
_DATE = r"\d{4}-\d\d-\d\d|\d\d?[-/.]\w{1,3}[-/.]\d{2,4}"
_MEASURED = r"-?\d*[.,]\d*[1-9]\d*|.*\d:\d\d.*"
"""A fraction or a time can show that rows repeat, but is nobody's ID."""
_ENOUGH = 7
"""So many disagreements must be expected by chance, before their absence means anything."""


class Repeats:
    """`column` is one that names people who repeat, and `extra` counts the rows that do."""

    def __init__(
        self, excerpt: Excerpt, columns: Columns, readers: Mapping[str, GroupReader]
    ) -> None:
        self.used, self.share = excerpt.used, excerpt.share
        self.column, self.extra = "", 0
        self.merged = "key" in self.used
        stated = next((own for own in ("key", "person", "id") if own in self.used), "")
        self.person = _hashes(self.used[stated]) if stated else np.full(len(self.used), -1)
        if "person" in self.used:
            return
        self.groups = _groups(self.used, readers)
        self.once = (self.groups >= 0) & ~(
            pd.Series(self.person).duplicated() & (self.person >= 0)
        ).to_numpy()
        keys = columns.having(Role.JOIN_KEY, Role.MERGE_KEY)
        candidates = {column: self.used[name] for name, column in keys.items()}
        candidates |= {str(header): cells for header, cells in excerpt.unused.items()}
        self._find_column(candidates)
        if not (stated or self.extra):
            self._find_copies(excerpt, columns)

    def _find_column(self, candidates: Mapping[str, pd.Series]) -> None:
        for header in sorted(candidates, key=lambda header: not is_named_as_id(header)):
            cells, named = candidates[header], is_named_as_id(header)
            if cells.nunique() < min(20, len(cells) / 2) or {"first", "name"} <= words_of(header):
                continue
            if cells.head(100).str.fullmatch(_DATE).any():  # a birthday gives an age, and no more
                continue
            keys = _codes(cells)
            order = None if named else pd.to_numeric(cells, errors="coerce").to_numpy()
            if extra := self._same_people(keys, order, named=named):
                measured = cells.head(100).str.fullmatch(_MEASURED).any()
                self.column, self.extra = "" if measured else header, extra
                self.person = self.person if self.merged else keys
                return

    def _find_copies(self, excerpt: Excerpt, columns: Columns) -> None:
        """An unused column that gives the group away, as Mr and Ms do, would make rows agree."""
        rest = self.used.drop(columns=[*columns.having(*GROUPS), "month"], errors="ignore")
        parts = [pd.factorize(cells)[0] for _, cells in rest.items()]
        for _, cells in excerpt.unused.items():
            seen, expected, _ = self._disagreements(own := pd.factorize(cells)[0], None)
            parts += [own] if 2 * seen >= expected else []
        numbers = [rest[name].to_numpy() for name in ("score", *columns.variables) if name in rest]
        varied = sum(own.max() >= 20 for own in parts)
        if varied > 1 or any(map(_is_sparse, numbers)):
            self.extra = self._same_people(distinct(parts)[0], numbers[0] if numbers else None)

    def _disagreements(self, keys: np.ndarray, order: np.ndarray | None) -> tuple[int, float, int]:
        """Of the rows that repeat a key: how many give other groups, how many would if they were as
        unlike as rows with neighbouring keys, and how many there are."""
        at = np.flatnonzero(self.once & (keys >= 0))
        shuffled = np.random.default_rng(0).permutation(keys.max(initial=0) + 1)[keys[at]]
        ranks = [self.used.index[at], shuffled] + ([] if order is None else [order[at]])
        at = at[np.lexsort(ranks)]
        same, differ = np.diff(keys[at]) == 0, np.diff(self.groups[at]) != 0
        chance = differ[~same].mean() if not same.all() else 0
        return int(differ[same].sum()), chance * same.sum(), int(same.sum())

    def _same_people(self, keys: np.ndarray, order: np.ndarray | None, named: bool = False) -> int:
        seen, expected, extra = self._disagreements(keys, order)
        rows = np.bincount(keys[keys >= 0])
        rows = rows[rows > 0]
        if not extra or np.median(rows) > 10:
            return 0
        shown = expected >= _ENOUGH and 10 * seen <= expected and len(rows) >= 20
        return extra if shown or (named and not seen and 2 * len(rows) > rows.sum()) else 0

    def differ_in(self, cells: pd.Series) -> bool:
        """Whether many people have several rows, and hardly ever two with the same one of these
        values. Of rows that `one_per` merges, that goes only for those with different scores."""
        rows = pd.DataFrame({"person": self.person, "value": _codes(cells)})
        if self.merged:
            score = self.used["score"].to_numpy() if "score" in self.used else np.nan
            rows = rows.assign(score=score).dropna().drop_duplicates(["person", "score"])
        rows = rows[(rows.person >= 0) & (rows.value >= 0)].sort_values("person", kind="stable")
        again = int(rows.duplicated("person").sum())
        chance = (rows.value.value_counts(normalize=True) ** 2).sum()
        alike = rows.duplicated(["person", "value"]).sum()
        many = 5 * again >= self.share * len(self.used) and chance * again >= _ENOUGH
        return bool(many and 3 * alike <= chance * again)


def _is_sparse(numbers: np.ndarray) -> bool:
    """Many values that it could take are not taken, so two rows seldom share one by chance."""
    steps = np.diff(np.unique(numbers[numbers <= MAX_NUMBER]))
    return len(steps) > 1 and bool(np.quantile(steps, 0.75) > 1.5 * steps.min())


def _codes(cells: pd.Series) -> np.ndarray:
    """A number for each value, and -1 for a blank."""
    cells = cells.str.strip().str.casefold()
    return pd.factorize(cells.mask(cells.isin(["", *vocabulary().blank])))[0]


def _hashes(keys: pd.Series) -> np.ndarray:
    return np.where(keys != 0, pd.factorize(keys)[0], -1)


def _groups(used: pd.DataFrame, readers: Mapping[str, GroupReader]) -> np.ndarray:
    """A number for each combination of groups, and -1 where all are unknown."""
    each = []
    for name, reader in readers.items():
        which, spellings = pd.factorize(used[f"attributes.{name}"])
        each.append(
            pd.factorize(pd.Series([reader.meaning(t) or None for t in spellings]))[0][which]
        )
    return np.where(np.max(each, axis=0) >= 0, distinct(each)[0], -1)
