"""What can make an amount's or an adjusted gap mislead: the controls, and who lacks them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from auditlib.measures.adjusted import controls as c
from auditlib.measures.adjusted.models import Adjustment
from auditlib.measures.adjusted.wording import Scale
from auditlib.measures.gaps.amounts import ComparedAmounts
from auditlib.results import words as w
from auditlib.results.figures import Caution, Estimate, Metric, declare, defined
from auditlib.rows import Singles, Variable
from auditlib.stats.intervals import Floats, Mask
from auditlib.stats.repeats import Sample
from auditlib.tally import group_codes

LEFT_OUT = declare(Metric("lacking_value", "People who lack a value", "count", table="Controls"))
MOST_OF_IT = 0.85


class Lacking(NamedTuple):
    figures: list[Estimate]
    columns: dict[str, int]

    def sentence(self, what: str) -> str:
        if not (left := [e for e in self.figures if e.count]):
            return ""
        groups = w.groups((f"{e.label}, {e.count:,} of {e.total:,}" for e in left), 12)
        columns = w.listed(f"{name} ({n:,})" for name, n in self.columns.items() if n)
        return f"Left out for lack of {what}: {groups}. Missing values are in {columns}."


def lacking(
    compared: ComparedAmounts, due: Mask, needed: Sequence[Variable], outcome: str
) -> Lacking:
    """Those who would take part but for a missing value, by group and by column."""
    groups, count = compared.everyone.groups, compared.rows.sample.count * due
    code = group_codes(compared.tally, compared.by)[compared.rows.cell] + 1
    whole = np.all([due, *(column.known for column in needed)], axis=0)
    everyone, kept = (np.bincount(code, n, len(groups) + 1)[1:] for n in (count, count * whole))
    figures = [
        LEFT_OUT(group, {"outcome": outcome}, int(n - k), count=int(n - k), total=int(n))
        for group, n, k in zip(groups, everyone, kept, strict=True)
        if n
    ]
    return Lacking(figures, {c.name: int(count @ (~c.known & (code > 0))) for c in needed})


def on_controls(
    rows: Singles, known: Mask, y: Floats, scale: Scale
) -> tuple[dict[str, str], list[Caution]]:
    """Why each control that may be the outcome in disguise cannot be used; and the warnings."""
    binary, given, warnings = not scale.amount, dict[str, str](), list[Caution]()
    y, sample = y[known], rows.sample[known]
    for control in (own[known] for own in rows.controls if not own.attribute):
        near, how = c.closeness(control, y, sample, binary), ""
        if binary and c.follows_outcome(control, y, sample):
            how = "is filled in after one decision, and hardly ever after the other"
        elif near > c.too_close(control, binary):
            how = "alone all but settles it"
        if how:
            given[control.name] = (
                f"the control “{control.name}” {how}, so it may be the outcome in disguise"
            )
            message = f"No adjusted gap in {scale.name} is given: {given[control.name]}."
            warnings.append(Caution("control_is_outcome", message, "Remove it from `controls`."))
        elif near > MOST_OF_IT:
            message = (
                f"The control “{control.name}” alone comes close to settling {scale.name}. If it "
                "is set with the outcome or after it, adjusting for it hides a gap."
            )
            warnings.append(Caution("control_near_outcome", message))
    return given, warnings


def on_missing_controls(
    compared: ComparedAmounts, models: Sequence[Adjustment], scale: Scale
) -> Iterator[Caution]:
    """Marks each gap that is not the same among those with every control as among everyone."""
    everyone, groups = compared.everyone, models[0].groups
    y = compared.y[everyone.used]
    means, least = everyone.means(y), 0.05 * float(y.std()) if len(y) else 0
    for i, gap in zip(groups.compared, models[0].gaps, strict=False):
        raw, whole = defined(gap.raw.value), float(means[i] - means[groups.top])
        if abs(raw - whole) > max(defined(gap.raw.high) - raw, least):
            for same in (g for model in models for g in model.gaps if g.raw.group == gap.raw.group):
                same.shift = raw - whole
            yield Caution(
                "controls_missing_unevenly",
                f"For {gap.raw.label}, the raw gap in {scale.name} is {scale.show(whole)} among "
                f"everyone, but {scale.show(raw)} among those who have every control. So the "
                "adjusted gap may only reflect whose values are missing.",
                "Get the missing values, or drop that control.",
            )


def on_outliers(y: Floats, sample: Sample) -> Iterator[Caution]:
    squares = (y - sample.mean(y)) ** 2 if sample.size >= 100 else np.zeros(1)
    if squares.max() > (sample.count @ squares if squares.any() else 0) / 3:
        yield Caution(
            "amount_outlier",
            "One amount is so far from the rest that it can hide or make a gap in the means. The "
            "medians are not affected.",
            "If it is a slip, correct it. Otherwise it can be left out with `data.where`.",
        )
