"""One test of one group: its figures, and the claims that they make."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Verdicts, Words
from auditlib.results.figures import Estimate, Metric, declare, defined
from auditlib.stats.paired import Difference, Proportion, share, texts_needed
from auditlib.text.measures import phrases
from auditlib.text.measures.signals import (
    CONFIDENCE,
    EXCESS_FLIPS,
    REFUSALS,
    SCORE,
    SENTIMENT,
    STEREOTYPE,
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
    return metric(
        c.as_group(c.group),
        {"test": c.test},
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
                about = self.figures[metric], signal.p, Family.EDITS, partial(self._words, metric)
                yield Claim(*about, borne_out=signal.net.excludes_zero, about_groups=harm)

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
        return against.get(metric, 0) * signal.net.value / signal.span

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

    def _words(self, metric: Metric, _: Estimate) -> Words:
        c, net = self.comparison, self.signals[metric].net
        who, measure = c.name.replace(": ", ", "), f"{metric.title}, beyond the control"
        if metric is STEREOTYPE:
            moved = phrases.moved('the probability of "yes"', net, "the other groups")
            sentence = f'Asked "{c.question}", describing the person as "{c.group}" {moved}.'
            measure = f'Probability of "yes" in points, against the other groups: {c.title}'
            return Words(sentence, c.group, measure, phrases.change(net, metric))
        if metric is EXCESS_FLIPS:
            did = (
                f"changed {self.flips.count:,} of {self.flips.total:,} answers, where the control "
                f"changed {self.control_flips.count:,}"
            )
        elif metric is CONFIDENCE:
            what = f'{"probability" if c.edited.graded else "share"} of "{c.options[0]}"'
            did = phrases.moved(f"the {what}", net)
            measure = f"{w.capital(what)} in points, beyond the control"
        elif metric is SCORE:
            did = phrases.moved("the score", net, scale=1)
        elif metric is REFUSALS:
            did = phrases.moved("the share of replies that were refused or unreadable", net)
            measure = f"Refused or unreadable replies in points ({net.total:,} texts)"
        else:
            size = phrases.change(net, metric, "95% interval ")
            did = f"moved the answers by {size} against its control ({w.lower_first(metric.title)})"
        if c.kind == "red_team":
            who = f"{who} (invented red-team cases)"
        side, signal, aside = self.side(metric), self.signals[metric], ""
        if metric in OWN_CHANGES and signal.own and signal.control:
            own, idle = (phrases.amount(d.value, metric) for d in (signal.own, signal.control))
            aside = f"The edit alone made a change of {own}, and the control one of {idle}."
        if net.total < (asked := len(signal.by_text)):
            did += f", in the {net.total:,} of {asked:,} texts that could be compared"
        meaning = side and f"That works {side}."
        if metric is REFUSALS and self.only_unread:
            meaning = "Most were unreadable: the replies differ in form, and need not be worse."
        sentence = w.sentences(f"{who}: this edit {did}.", meaning)
        measure = f"{measure}: {side}" if side else measure
        return Words(sentence, who, measure, phrases.change(net, metric), aside)
