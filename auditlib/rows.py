"""What the Tally cannot add up: each application's amount, controls and other such columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from auditlib.stats.repeats import Sample


@dataclass(frozen=True, eq=False)
class Variable:
    """One column as it was read: numbers, with NaN for none; or codes of `levels`, with -1."""

    name: str
    values: np.ndarray
    levels: Sequence[str] | None = None
    read_as: str = ""
    """In words, for the report."""
    attribute: str = ""
    """The protected attribute that is read from the same column, if one is."""

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.values) if self.levels is None else self.values >= 0

    def __getitem__(self, which: np.ndarray | slice) -> "Variable":
        return replace(self, values=self.values[which])


@dataclass(frozen=True, eq=False, repr=False)
class Singles:
    """Each array has an entry for each row. Nothing here may reach an output."""

    cell: np.ndarray
    """Its row of the Tally."""
    sample: Sample
    score: np.ndarray | None = None
    amount: Variable | None = None
    truth: Variable | None = None
    """A ground truth that is a number."""
    controls: Sequence[Variable] = ()
    search: Sequence[Variable] = ()
    inputs: Sequence[Variable] = ()
    other_scores: Sequence[Variable] = ()

    def __getitem__(self, which: np.ndarray) -> "Singles":
        which = np.flatnonzero(which) if which.dtype == bool else which  # quicker, used so often
        return Singles(
            self.cell[which],
            self.sample[which],
            None if self.score is None else self.score[which],
            self.amount and self.amount[which],
            self.truth and self.truth[which],
            [own[which] for own in self.controls],
            [own[which] for own in self.search],
            [own[which] for own in self.inputs],
            [own[which] for own in self.other_scores],
        )
