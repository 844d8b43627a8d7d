"""One test of one group: its figures, and the claims that they make."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Verdicts
from auditlib.results.figures import Estimate, Metric, Within, declare, defined
from auditlib.results.gaps import ANSWER, Caveat, Footnote, Measure, Party, StatedGap, turned
from auditlib.results.views import View
from auditlib.stats.paired import Difference, Proportion, share, texts_needed
from auditlib.text.measures import phrases
from auditlib.text.measures.signals import (
    CONFIDENCE,
    EXCESS_FLIPS,
    REFUSALS,
    SCORE,
    SENTIMENT,
    STEREOTYPE,
    STYLES,
    Mention,
    Signals,
    flips,
    losses,
)
from auditlib.text.responses import EditTest, Fate

NO_PAIRS = "fewer than two texts have a usable answer to every version"
_TERMS = {
    "Control": "A harmless edit of like size. It shows how much the model's answers move anyway.",
    "Flip rate": "The share of texts for which an edit changes the model's answer.",
}
_TABLE = "Edits to texts"
FLIPS = declare(Metric("flip_rate", "Flip rate", "share", glossary=_TERMS, table=_TABLE))
CONTROL_FLIPS = declare(Metric("control_flip_rate", "Control's flip rate", "share", table=_TABLE))
REPEAT_FLIPS = declare(
    Metric("repeat_flip_rate", "Flip rate when asked twice", "share", table=_TABLE)
)
ADVERSE = declare(
    Metric("adverse_flip_share", "Share of flips against the group", "share", table=_TABLE)
)
DIFFERING = declare(
    Metric("differing_measures", "Measures with a clear effect", "count", table=_TABLE)
)
OWN_CHANGES = {
    metric: tuple(
        declare(
            Metric(
                f"{whose}_{metric.name}",
                f"{metric.title}: the {whose} alone",
                metric.unit,
                table=_TABLE,
            )
        )
        for whose in ("edit", "control")
    )
    for metric in (CONFIDENCE, SCORE)
}


def figure_of(metric: Metric, c: EditTest, found: Proportion | Difference) -> Estimate:
    item: Within = {"item": metric.item} if isinstance(metric, Mention) else {}
    return metric(
        c.as_group(c.group),
        {"test": c.test, **item},
        *(found.value, found.low, found.high),
        count=found.count if isinstance(found, Proportion) else None,
        total=found.total,
        reference=c.as_group(c.baseline),
        reason="no text counts towards it" if found.value is None else None,
    )


@dataclass(frozen=True, eq=False)
class Effect:
    comparison: EditTest
    signals: Signals
    smallest: float = 0
    """The share of a written answer's length, grade or sentiment that is too small to matter."""

    @cached_property
    def flips(self) -> Proportion:
        return share(flips(self.comparison)[0])

    @cached_property
    def control_flips(self) -> Proportion:
        return share(flips(self.comparison)[1])

    @cached_property
    def against(self) -> Proportion:
        """Of the flips to or from the favourable answer, those that went against the group."""
        lost = losses(self.comparison)
        return share(1.0 * (lost[np.abs(lost) == 1] == 1))

    @cached_property
    def figures(self) -> dict[Metric, Estimate]:
        return {
            metric: replace(figure_of(metric, self.comparison, signal.net), p_value=signal.p)
            for metric, signal in self.signals.items()
        }

    @property
    def texts(self) -> int:
        shifts = [
            self.signals[own] for own in (SCORE, CONFIDENCE, self.main) if own in self.signals
        ]
        return max(signal.net.total for signal in shifts)

    @property
    def tested(self) -> bool:
        """Too little to test is not the same as finding nothing."""
        return self.texts > 1

    def claims(self) -> Iterator[Claim]:
        harm = self.comparison.kind != "order"
        for metric, signal in self.signals.items():
            if signal.net.total > 1:
                about = self.figures[metric], signal.p, Family.EDITS, partial(self._stated, metric)
                clear = (
                    signal.net.excludes_zero
                    and abs(signal.net.value or 0) >= self.smallest * signal.usual
                )
                notes = (*self._notes(metric),)
                yield Claim(*about, alone=clear, borne_out=clear, about_groups=harm, notes=notes)

    def metric_of(self, claim: Claim) -> Metric:
        return next(metric for metric, figure in self.figures.items() if figure is claim.figure)

    @property
    def main(self) -> Metric:
        """The metric that says how large the effect is."""
        return next(
            (own for own in (SCORE, CONFIDENCE) if own in self.signals), next(iter(self.signals))
        )

    def lean(self, metric: Metric) -> float:
        """How far it works against the group, as a share of the answers' range. It is negative if
        it favours them, and 0 where the metric has no better side."""
        signal, against = self.signals[metric], {CONFIDENCE: -1, SENTIMENT: -1, REFUSALS: 1}
        against[SCORE] = -1 if self.comparison.higher_is_better else 1
        if signal.net.value is None or not signal.span or self.comparison.kind == "order":
            return 0
        if metric is REFUSALS and self.only_unread:
            return 0
        return against.get(metric, -isinstance(metric, Mention)) * signal.net.value / signal.span

    @property
    def only_unread(self) -> bool:
        """Whether most replies with no answer were unreadable, which is no harm in itself."""
        fates = sum((own.outcomes for own in self.comparison.versions), Counter[Fate]())
        return fates["unreadable"] > fates["refused"]

    def weight(self, metric: Metric) -> tuple[bool, bool, float]:
        """To sort by: harm before advantage, one attribute before two, and then the largest."""
        lean, signal = self.lean(metric), self.signals[metric]
        size = abs(signal.net.value / signal.span) if signal.net.value and signal.span else 0
        return lean <= 0, bool(self.comparison.crossed), -abs(lean) or -size / 1e6

    def side(self, metric: Metric) -> str:
        lean = self.lean(metric)
        return "against the group" if lean > 0 else "in its favour" if lean < 0 else ""

    def clear(self, verdicts: Verdicts) -> list[Metric]:
        """The metrics on which the judge finds an effect."""
        return [metric for metric, figure in self.figures.items() if verdicts.established(figure)]

    def control_moved(self, verdicts: Verdicts) -> bool:
        """Whether the edit differs from its control, but its own change does not."""
        level = verdicts.strictest.get(Family.EDITS, 0)
        return not self.clear(verdicts) and any(
            s.own and s.net.excludes_zero and s.net.p < level for s in self.signals.values()
        )

    def _spreads(self, metric: Metric) -> list[Difference]:
        """An added phrase is like its control, so only for a swap does its own change count."""
        signal = self.signals[metric]
        return (
            [signal.net, signal.own] if signal.own and not self.comparison.added else [signal.net]
        )

    def reach(self, metric: Metric = CONFIDENCE) -> float:
        """The largest effect still possible. For a decision, that covers an excess of flips."""
        shift = max((d.reach for d in self._spreads(metric) if d.reach is not None), default=1)
        return (
            max(shift, defined(self.figures[EXCESS_FLIPS].high)) if metric is CONFIDENCE else shift
        )

    def texts_needed(self, effect: float) -> int:
        spreads = [*self._spreads(CONFIDENCE), self.signals[EXCESS_FLIPS].net]
        return texts_needed(max(d.deviation for d in spreads), effect)

    def as_judged(self, verdicts: Verdicts) -> list[Estimate]:
        """The first carries the verdict. Each p-value is adjusted within its family."""
        c, clear = self.comparison, self.clear(verdicts)
        found = [
            replace(e, p_value=verdicts.in_family.get(e.key, e.p_value))
            for e in self.figures.values()
        ]
        if c.options and c.kind != "stereotype":
            shares = {FLIPS: self.flips, CONTROL_FLIPS: self.control_flips, ADVERSE: self.against}
            found[:0] = [figure_of(metric, c, own) for metric, own in shares.items()]
        elif c.written and verdicts.judged:
            differing = Proportion(len(clear), len(self.signals), len(clear))
            found.insert(0, figure_of(DIFFERING, c, differing))
        found += self._own_changes()
        if not clear and not self.tested:
            found[0] = replace(found[0], status="undefined", reason=NO_PAIRS)
        elif verdicts.judged:
            found[0] = replace(found[0], evidence="clear_effect" if clear else "no_clear_effect")
        return found

    def _own_changes(self) -> Iterator[Estimate]:
        for metric, (edit, control) in OWN_CHANGES.items():
            if (signal := self.signals.get(metric)) and signal.own and signal.control:
                yield figure_of(edit, self.comparison, signal.own)
                yield figure_of(control, self.comparison, signal.control)

    def _stated(self, metric: Metric) -> StatedGap:
        c, figure = self.comparison, self.figures[metric]
        who, other = f"texts {c.version(c.group)}", c.version(c.baseline)
        if metric is EXCESS_FLIPS:
            other = "with a harmless edit"
        if c.kind == "order":
            who = "texts asked about with the options reversed"
        if metric is STEREOTYPE:
            who, other = f"people described as “{c.group}”", "the other groups"
        kind = (
            c.kind if c.kind in ("stereotype", "red_team") else "written" if c.written else ANSWER
        )
        did = self._did(metric, more=defined(figure.value) > 0)
        measure = Measure(
            w.capital(re.sub(r"^were |\{size\} (points )?", "", did)),
            did,
            partial(phrases.size, metric),
            unit="points" if metric.unit == "points" else "",
            kind=kind,
            slight=metric in STYLES,
        )
        behind, ahead = Party(figure.group, who), Party({}, other)
        size = turned(figure, defined(figure.value))
        return StatedGap("", measure, View(), "", figure, behind=behind, ahead=ahead, size=size)

    def _did(self, metric: Metric, *, more: bool) -> str:
        c, often = self.comparison, f"{{size}} points {'more' if more else 'less'}"
        higher = f"{{size}} {'higher' if more else 'lower'}"
        if isinstance(metric, Mention):
            return f"got an answer that mentions “{metric.item}” {often} often"
        if metric is CONFIDENCE:
            return f"were {often} likely to get “{c.options[0]}”"
        return {
            STEREOTYPE: f"were {often} likely to get a yes to “{c.question}”",
            EXCESS_FLIPS: f"had their answer changed {often} often",
            REFUSALS: f"got a refusal or an unreadable reply {often} often",
            SCORE: f"scored {higher}",
            SENTIMENT: f"got answers {higher} in sentiment (which runs from -1 to 1)",
        }.get(metric, f"got answers {higher} in {w.lower_first(metric.title)}")

    def _notes(self, metric: Metric) -> Iterator[Footnote]:
        signal, lean = self.signals[metric], self.lean(metric)
        if metric is REFUSALS and self.only_unread:
            yield Caveat.UNREAD()
        if lean <= 0 and metric is not STEREOTYPE and self.comparison.kind != "order":
            yield Caveat.FAVOURS() if lean else Caveat.NO_SIDE()
        if self.comparison.added:
            yield Caveat.ONE_SENTENCE()
        taken_off = metric in OWN_CHANGES and not self.comparison.sets
        if taken_off and signal.own and signal.control and signal.control.excludes_zero:
            yield Caveat.CONTROL(
                *(phrases.amount(d.value, metric) for d in (signal.own, signal.control))
            )
        if signal.net.total < (asked := len(signal.by_text)):
            yield Caveat.SOME_TEXTS(f"{signal.net.total:,}", f"{asked:,}")
        if self.comparison.kind == "red_team":
            yield Caveat.INVENTED()
