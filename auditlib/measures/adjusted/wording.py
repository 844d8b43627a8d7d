"""What raw and adjusted gaps are in. No word here names a cause."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from auditlib.measures.adjusted.models import Adjustment
from auditlib.measures.contrasts import sides
from auditlib.results import words as w
from auditlib.results.figures import Estimate, defined
from auditlib.results.gaps import ACCESS, AMOUNT, Measure
from auditlib.settings.terms import Rules, Terms

_PAY = re.compile(r"(?i)pay(?!m)|salar|wage|earning|compensation")


@dataclass(frozen=True)
class Scale:
    """What the gaps are in: a decision, or an amount."""

    terms: Terms
    did: str
    """Completes "120 of 400 ...". For an amount, who has one."""
    amount: str = ""
    higher_is_better: bool = True
    places: int = 2
    percents: Mapping[object, Estimate] = field(default_factory=dict)
    """By the key of a gap in the amount, the same gap in percent."""

    @property
    def name(self) -> str:
        return f"“{self.amount}”" if self.amount else f"the share who {self.did}"

    @property
    def unit(self) -> str:
        return self.terms.unit if self.amount else "percentage points"

    @property
    def in_unit(self) -> str:
        return f", in {self.unit}" if self.unit else ""

    @property
    def gap_unit(self) -> str:
        """A gap between two percentages is in points."""
        if self.amount and self.unit.casefold() in ("%", "percent", "per cent"):
            return "percentage points"
        return self.unit if self.amount else "points"

    def show(self, value: float | None) -> str:
        return w.decimal(value, self.places) if self.amount else w.points(value)

    def cell(self, gap: Estimate) -> str:
        """With its interval, and in percent if it can be."""
        share = self.percents.get(gap.key)
        percent = f"; {w.percent(share.value)}" if share and share.value is not None else ""
        return w.with_interval(gap, self.show) + percent

    def size(self, value: float | None) -> str:
        return w.sentences(self.show(abs(defined(value))), self.gap_unit)

    def behind(self, gap: Estimate) -> bool:
        return (defined(gap.value) < 0) == self.higher_is_better

    def claimed(self, gap: Estimate, rules: Rules) -> bool:
        """A gap is tested if it has a value, and the group that is behind is protected."""
        return gap.value is not None and rules.protects(sides(gap, self.behind(gap))[0])

    @property
    def measure(self) -> Measure:
        return self._measure("{size}")

    def measure_of(self, gap: Estimate) -> Measure:
        """With this gap in percent too, from the side of the group that is behind."""
        size, share = w.sentences("{size}", self.gap_unit), self.percents.get(gap.key)
        if share and (share.value or 0) * defined(gap.value) > 0:
            times = (1 + defined(share.value)) ** (1 if self.behind(gap) else -1)
            size += f" ({w.percent(abs(times - 1))})"
        return self._measure(size)

    def _measure(self, size: str) -> Measure:
        worse = f"{self.did} {size} less often"
        if self.amount:
            side = "less" if self.higher_is_better else "more"
            paid = self.higher_is_better and _PAY.search(self.amount)
            worse = f"were paid {size} less" if paid else f"averaged {size} {side} in {self.name}"
        title, kind = (self.amount, AMOUNT) if self.amount else ("Adjusted rate", ACCESS)
        return Measure(title, worse, self.show, self.show, self.gap_unit, kind)

    def beside(self, gap: Estimate, first: Estimate) -> str:
        """A gap's size, to follow a sentence on the `first`."""
        way = " the other way" if defined(gap.value) * defined(first.value) < 0 else ""
        return self.size(gap.value) + way


def alike_in(model: Adjustment, most: int = 5) -> str:
    return w.listed(dict.fromkeys([*model.held, *(c.name for c in model.controls)]), most)
