"""Could an input stand in for a group?"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from auditlib.arguments import checked
from auditlib.errors import InputError
from auditlib.measures.contrasts import Contrasts
from auditlib.measures.remedies import proxies as p
from auditlib.measures.remedies.halves import Half, disguised, divide, indicative, truth_of
from auditlib.measures.tools import of_each_tool
from auditlib.results import words as w
from auditlib.results.charts import Chart, Point, interval_chart, scatter_chart
from auditlib.results.claims import Finding, Prominent
from auditlib.results.exhibits import Column, Exhibit, Note, Paragraph, Table, not_assessed
from auditlib.results.figures import Estimate, Group, Metric, defined, group_label
from auditlib.results.result import Result, Section
from auditlib.rows import Singles
from auditlib.stats.intervals import Floats
from auditlib.tally import By, Tally, group_codes, groupings

MOST_SHOWN = 8


@checked
@of_each_tool("inputs")
def proxies(tally: Tally, by: By) -> Result:
    """How well each of the tool's `inputs`, and all together, tell a group from the reference,
    beside how well each predicts the truth. With a score, also each one's part in its gap.

    Each AUC is learnt on half of the people and measured on the rest. The reference is the named
    group, or else the largest. No test is made, so the judge has nothing to decide.

    >>> audit = auditlib.open_audit("parameters/examples/credit_score/audit.yml")
    >>> figures = auditlib.proxies(audit.tally, "race_ethnicity").to_frame()
    >>> revealing = figures[(figures.metric == "proxy_auc") & (figures.value > 0.7)]
    >>> sorted(set(revealing.input))
    ['(all together)', 'zip']
    """
    if not tally.has("inputs"):
        raise InputError("This needs the columns that the tool sees. Name them with `inputs`.")
    rows = defined(tally.rows)
    everyone, *halves = divide(tally, rows)
    lacking = disguised(tally, rows, everyone)
    usable = (own for own in rows.inputs if own.known[everyone.fitted.rows].any())
    inputs = [own for own in usable if own.name not in lacking]
    whys, names = [*lacking.values()], [*(own.name for own in inputs), p.TOGETHER]
    columns = [p.binned(own, everyone.fitted) for own in inputs]

    def figures(metric: Metric, y: Floats, group: Group, **more: object) -> Iterator[Estimate]:
        for name, area in zip(
            names, p.held_out(columns, y, halves) if inputs else (), strict=False
        ):
            yield metric(group, {"input": name}, *area, **more)

    found = [*figures(p.PREDICTS, _did_well(tally, rows, everyone), {})]
    for grouping in groupings(by):
        code, anyone = group_codes(tally, grouping)[rows.cell], np.ones(len(rows.cell), bool)
        groups = Contrasts(tally, rows, grouping, anyone, tally.rules.min_share)
        for i in groups.compared:
            y = np.select([code == i, code == groups.top], [1.0, 0.0], np.nan)
            found += figures(p.REVEALS, y, groups.groups[i], reference=groups.reference)
        if rows.score is not None and not lacking:
            scored = Contrasts(tally, rows, grouping, ~np.isnan(rows.score), tally.rules.min_share)
            found += p.score_gaps(scored, inputs, rows.score, everyone) if scored.compared else ()
    if not (reveals := [e for e in found if e.metric == p.REVEALS.name]):
        return Section([*map(not_assessed, [f"{why}." for why in whys] or [_TOO_FEW])])
    told = _Told(tally, found, reveals)
    remark = told.remark()
    shown = [Paragraph(told.opening()), told.chart(), *told.tables()]
    shown += [not_assessed(f"{why}. It is left out, and so are the score's parts.") for why in whys]
    return Section(shown, found, notes=[remark])


_TOO_FEW = "no two groups have enough people to learn from one half and measure on the other."


def _did_well(tally: Tally, rows: Singles, everyone: Half) -> Floats:
    """A truth that is a number is cut at its median."""
    truth = truth_of(tally, rows)
    known = everyone[np.isfinite(truth[everyone.rows])]
    if not (rows.truth and known.sample.size):
        return truth
    return (truth > known.sample.quantiles(truth[known.rows], [0.5])[0]) + 0 * truth


def _input(figure: Estimate) -> str:
    return str(figure.within["input"])


def _times(figure: Estimate) -> str:
    return f"{100 * defined(figure.value):.0f} times in 100"


def _area(figure: Estimate | None) -> str:
    return w.decimal(figure.value, 2) if figure else ""


class _Told:
    def __init__(
        self, tally: Tally, found: Sequence[Estimate], reveals: Sequence[Estimate]
    ) -> None:
        self.tally, self.found, self.reveals = tally, found, reveals
        self.predicts = {_input(e): e for e in found if e.metric == p.PREDICTS.name}
        clearest = {_input(e): e for e in sorted(reveals, key=lambda e: defined(e.low))}
        self.together = clearest.pop(p.TOGETHER)
        self.clearest = sorted(clearest.values(), key=lambda e: -defined(e.low))

    def named(self) -> list[str]:
        return p.standing_in(self.clearest) or []

    def _tells(self, e: Estimate) -> str:
        whom = f"{self.tally.terms.members(e.group)} from {self.tally.terms.members(e.reference)}"
        return f"{whom} {_times(e)}, where a coin would manage 50"

    def opening(self) -> str:
        first = self.clearest[0]
        truth = self.predicts.get(_input(first))
        lead = (
            "could stand in for a group: it" if self.named() else "reveals most, but not much: it"
        )
        return w.sentences(
            f"“{_input(first)}” {lead} tells {self._tells(first)}.",
            f"It tells who did well from who did not {_times(truth)}." if truth else "",
            indicative(self.tally, defined(self.tally.rows)) if truth else "",
            f"All the inputs together tell {self._tells(self.together)}.",
            "This does not show that any input is used in that way, or was meant to be.",
        )

    def remark(self) -> Finding:
        def told(name: str) -> str:
            if not (truth := self.predicts.get(name)):
                return f"“{name}”"
            return f"“{name}” (which tells who did well {_times(truth)}, against 50 for a coin)"

        if not (names := [*map(told, self.named())]):
            return Finding("context", "No single input is shown to reveal much about a group.")
        return Prominent("context", f"Could stand in for a group: {w.listed(names, 3)}.")

    def chart(self) -> Chart:
        axis = "Reveals a group (0.5 is a coin's toss)"
        if not self.predicts:
            rows = [(f"{_input(e)}: {e.label}", e) for e in self.clearest]
            caption, alt = "What each input reveals", "Each input's AUC. The table has the figures."
            return interval_chart(rows, caption=caption, alt=alt, axis=axis, line=0.5)
        points = [
            Point(
                defined(self.predicts[_input(e)].value),
                defined(e.value),
                _input(e) if i < MOST_SHOWN else "",
                _input(e) in self.named(),
            )
            for i, e in enumerate(self.clearest)
        ]
        caption = (
            "An input near the top left reveals much about a group, and predicts little. A diamond "
            "could stand in for one, and the dashed lines are a coin's toss"
        )
        return scatter_chart(points, caption, ("Predicts who did well", axis), lines=(0.5, 0.5))

    def tables(self) -> Iterator[Exhibit]:
        def interval(e: Estimate) -> str:
            return f"{_area(e)} ({w.decimal(e.low, 2)} to {w.decimal(e.high, 2)})"

        columns = [
            Column("Input", _input),
            Column("Reveals most", lambda e: f"{e.label} against {group_label(e.reference)}"),
            Column("AUC (95% interval)", interval, str),
            Column("AUC for the truth", lambda e: _area(self.predicts.get(_input(e))), str),
        ]
        yield Table(
            "Each input, for the group that it reveals most",
            [*self.clearest, self.together],
            columns[: 3 + bool(self.predicts)],
            "An AUC is how often it puts two people, one of each kind, the right way round. It was "
            "learnt on half of the people and measured on the rest, with any jobs pooled.",
        )
        for fit in (e for e in self.found if e.metric == p.FIT.name):
            yield self._parts(fit)

    def _parts(self, fit: Estimate) -> Table | Note:
        explain = f"the inputs explain {w.percent(fit.value)} of the differences in the score"
        gaps = [
            e for e in self.found if e.metric == p.SCORE_GAP.name and [*e.group] == [*fit.group]
        ]
        if not gaps:
            grouping = self.tally.terms.grouping([*fit.group])
            return not_assessed(f"their parts in the gaps by {grouping}, since {explain}.")
        value = {(_input(e), e.label): defined(e.value) for e in gaps}

        def of(label: str, name: str) -> float:
            return value[name, label]

        def show(size: float | None) -> str:
            return w.decimal(size, places)

        places = int(np.clip(2 - np.log10(max(*map(abs, value.values()), 1e-6)) // 1, 0, 6))
        labels = dict.fromkeys(e.label for e in gaps)
        return Table(
            f"Each input's part in the gap in mean score, against {group_label(gaps[0].reference)}",
            [*dict.fromkeys(map(_input, gaps))],
            [Column("Input", str), *(Column(own, partial(of, own), show) for own in labels)],
            f"In the score's own points, where {'higher' if self.tally.better() else 'lower'} is "
            f"better. As a sum of parts, {explain}. A part is arithmetic, and names no cause.",
        )
