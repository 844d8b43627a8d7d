"""Raw and adjusted gaps as sentences. No word here names a cause."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from auditlib.measures.adjusted.models import Adjustment, GroupGap
from auditlib.measures.contrasts import from_behind, sides
from auditlib.results import words as w
from auditlib.results.claims import Words
from auditlib.results.figures import Estimate, defined, group_label
from auditlib.settings.terms import Rules, Terms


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

    def compared(self, gap: Estimate) -> tuple[str, str]:
        """A clause that starts from the group that is behind, and that gap's interval."""
        own, other = map(self.terms.members, sides(gap, self.behind(gap)))
        interval, size = from_behind(gap, self.show)[1], self.size(gap.value)
        if not self.amount:
            return f"{own} {self.did} {size} less often than {other}", interval
        side = "lower" if self.higher_is_better else "higher"
        return f"{self.name} was on average {size} {side} for {own} than for {other}", interval

    def _cells(self, gap: Estimate, how: str) -> tuple[str, str, str]:
        own, other = map(group_label, sides(gap, self.behind(gap)))
        side = "Lower" if self.higher_is_better else "Higher"
        what = f"{side} {self.name}" if self.amount else f"Fewer {self.did}"
        return own, f"{what} than {other}{how}", f"{self.size(gap.value)} ({self.compared(gap)[1]})"

    def raw_words(self, averages: Sequence[Estimate], gap: Estimate) -> Words:
        said, interval = self.compared(gap)
        plain = f"Among those who {self.did}, {said}." if self.did else f"In all, {said}."
        means = (e for g in sides(gap, self.behind(gap)) for e in averages if e.group == g)
        both = " against ".join(f"{self.show(e.value)} (of {e.total:,})" for e in means)
        sentence = w.sentences(
            plain, f"Its 95% interval is {interval}.", both and f"The means are {both}."
        )
        return Words(sentence, *self._cells(gap, ""), plain=plain, adverse=True)

    def words_within(self, same: str, gap: Estimate) -> Words:
        said, interval = self.compared(gap)
        plain = f"Comparing only those {same}, {said}."
        sentence = f"{plain} Its 95% interval is {interval}."
        return Words(sentence, *self._cells(gap, f", {same}"), plain=plain, adverse=True)

    def beside(self, gap: Estimate, first: Estimate) -> str:
        """A gap's size, to follow a sentence on the `first`."""
        way = " the other way" if defined(gap.value) * defined(first.value) < 0 else ""
        return self.size(gap.value) + way

    def adjusted_words(self, model: Adjustment, gap: GroupGap) -> Words:
        said, interval = self.compared(gap.size)
        who = f" who {self.did} and were" if self.amount and self.did else ""
        plain = f"Among {self.terms.people}{who} alike in {alike_in(model)}, {said}."
        odds = ""
        if not self.amount:
            odds = f"The odds ratio of {gap.raw.label} is {w.in_full(gap.tested, w.decimal)}."
        sentence = w.sentences(
            plain,
            f"Its 95% interval is {interval}.",
            "" if model.held else f"The raw gap is {self.beside(gap.raw, gap.size)}.",
            odds,
        )
        aside = "This does not show its cause: they may differ in other ways."
        held = alike_in(model, 2)
        cells = self._cells(gap.size, f", among those alike in {held}")
        return Words(sentence, *cells, aside, plain, adverse=True)


def alike_in(model: Adjustment, most: int = 5) -> str:
    names = [control.name for control in model.controls]
    return w.listed(
        [*model.held, *(names if len(names) <= most else [f"the {len(names)} controls"])]
    )
