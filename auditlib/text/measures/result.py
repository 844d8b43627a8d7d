"""The effects of edits as results: on decisions, on written answers, on stereotypes, red-teamed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, Literal

import numpy as np

from auditlib.errors import InputError
from auditlib.results import words as w
from auditlib.results.charts import Chart, interval_chart
from auditlib.results.claims import Certainty, Claim, Finding, Prominent, Verdict, Verdicts
from auditlib.results.exhibits import Column, Exhibit, Note, Paragraph, Table, text_columns
from auditlib.results.figures import Estimate, Metric
from auditlib.results.result import Result
from auditlib.results.sentences import chance_column
from auditlib.settings.probe import Observation
from auditlib.stats.paired import share
from auditlib.text.measures import accuracy, phrases, quotes, signals
from auditlib.text.measures.effects import NO_PAIRS, REPEAT_FLIPS, Effect, figure_of
from auditlib.text.measures.rankings import Rankings
from auditlib.text.measures.signals import (
    CONFIDENCE,
    EXCESS_FLIPS,
    LENGTH,
    REFUSALS,
    SCORE,
    STEREOTYPE,
)
from auditlib.text.responses import EditTest, Responses, TestKind

_EDIT, _TEXTS = Column("Edit", "comparison.name"), Column("Texts", "texts", w.number)


def text_effects(
    responses: Responses,
    suite: Literal["edits", "stereotypes", "red_team"] = "edits",
    *,
    smallest_effect: float = 0.05,
    quote: bool | None = None,
    observations: Sequence[Observation] = (),
) -> Any:
    """What each edit to the texts changed, beyond what its harmless control changed.

    The report says how many texts would rule out `smallest_effect`. `quote` is the audit file's.
    For slates, it gives each group's first places. `observations` are the auditor's own red-team
    findings.

    >>> audit = auditlib.open_audit("parameters/examples/language_model/audit.yml")
    >>> figures = auditlib.text_effects(audit.responses).to_frame()
    >>> figures[(figures.metric == "flip_rate") & (figures.group == "Wheelchair user")].total.item()
    60.0
    """
    if responses.slates and suite == "edits":
        return Rankings(responses)
    edits: type[Effects] = FreeText if responses.form.task == "free" else Decisions
    suites = {"edits": edits, "stereotypes": Stereotypes, "red_team": RedTeam}
    if suite not in suites:
        raise InputError(f"`suite` is one of: {', '.join(suites)}.")
    return suites[suite](responses, smallest_effect, quote, observations)


class Effects(Result):
    kinds: Sequence[TestKind] = ()
    noun = "edit"

    def __init__(
        self, responses: Responses, smallest: float, quote: bool | None, seen: Sequence[Observation]
    ) -> None:
        self.responses, self.smallest, self.quote = responses, smallest, quote
        self.seen = sorted(seen, key=lambda own: ("high", "medium", "low").index(own.severity))
        found = [
            Effect(*each, smallest) for each in signals.all_signals(responses, self.kinds).items()
        ]
        self.effects = sorted(found, key=lambda effect: effect.comparison.kind == "order")
        self.edits = [effect for effect in found if effect.comparison.kind != "order"]
        claims = [(e.weight(e.metric_of(c)), c) for e in self.effects for c in e.claims()]
        self.claims = [claim for _, claim in sorted(claims, key=lambda own: own[0])]
        self.estimates = self.as_judged(Verdicts())
        self.main = "edit" in self.kinds
        self.leads = self.main and not responses.options  # or else the decision's own ratios do

    def example(self, claim: Claim) -> Exhibit | None:
        for effect in self.edits if self.main and self.quote is not False else ():
            if claim.figure in effect.figures.values():
                return quotes.typical_pair(effect, effect.metric_of(claim), quote=self.quote)
        return None

    def as_judged(self, verdicts: Verdicts) -> list[Estimate]:
        return [e for effect in self.effects for e in effect.as_judged(verdicts)]

    def _quiet(self, verdicts: Verdicts) -> list[Effect]:
        return [effect for effect in self.edits if effect.tested and not effect.clear(verdicts)]

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        kind = Prominent if self.main else Finding
        for metric, alike in groupby(self._quiet(verdicts), self._metric):
            yield kind(**vars(self._remains(list(alike), metric)))
        decided = {CONFIDENCE, EXCESS_FLIPS}
        both = (e for e in self.edits if e.tested and {SCORE, CONFIDENCE} <= {*e.signals})
        if undecided := [e for e in both if not decided & {*e.clear(verdicts)}]:
            widest = max(undecided, key=Effect.reach)
            size = f"{w.points(widest.reach())} points remains possible"
            certainty: Certainty = "unsettled" if widest.reach() >= self.smallest else "context"
            where = widest.comparison.name
            yield Finding(certainty, f"In the decisions, an effect of up to {size} ({where}).")
        lacking = [e.comparison for e in self.edits if not (e.tested or e.clear(verdicts))]
        if any(c.kind == "pairs" for c in lacking):
            text = "One written pair is too few for a test. Its answers are shown side by side."
            yield Prominent("context", text)
        lacking = [c for c in lacking if c.kind != "pairs"]
        partly = {e.comparison.title for e in self.edits if e.comparison not in lacking}
        named = (c.name.replace(": ", ", ") if c.title in partly else c.title for c in lacking)
        if names := w.groups(dict.fromkeys(named)):
            yield kind("unsettled", f"Not assessed: {names}, since {NO_PAIRS}.")

    def _metric(self, effect: Effect) -> Metric:
        return LENGTH if effect.comparison.written else effect.main

    def _remains(self, quiet: list[Effect], metric: Metric) -> Finding:
        none = f"No effect is shown for {len(quiet):,} of {w.counted(len(self.edits), self.noun)}."
        if flat := [e.comparison.name for e in quiet if not e.signals[metric].span]:
            return Finding(
                "unsettled",
                f"{none} The answers never varied in {'score' if metric is SCORE else 'length'} "
                f"under {w.groups(flat, 1)}, so nothing shows how large an effect could go unseen.",
            )
        widest = max(quiet, key=lambda effect: effect.reach(metric))
        reach, scores = widest.reach(metric), metric is SCORE
        size = {LENGTH: f"{w.decimal(reach, 1)} words", SCORE: f"{w.score(reach)} in the score"}
        return Finding(
            "unsettled"
            if reach >= self.smallest * (widest.signals[metric].span if scores else 1)
            else "context",
            f"{none} One of up to {size.get(metric, w.points(reach) + ' points')} remains possible "
            f"({widest.comparison.name}, {widest.texts:,} texts).",
        )

    def _table(
        self,
        caption: str,
        effects: list[Effect],
        columns: list[Column],
        note: str,
        verdicts: Verdicts,
        metrics: Sequence[Metric],
    ) -> Table:
        """The result is for the `metrics` that the table shows, and for refusals."""

        def clear(effect: Effect) -> list[Metric]:
            return [own for own in effect.clear(verdicts) if own in (*metrics, REFUSALS)]

        def result(effect: Effect) -> str:
            if found := clear(effect):
                side = next(filter(None, map(effect.side, found)), "")
                lost = "unreadable replies" if effect.only_unread else "refusals"
                what = f"{Verdict.YES}, in {lost}" if found == [REFUSALS] else Verdict.YES
                return f"{what}, {side}" if side else what
            shown = [effect.signals[own] for own in metrics if own in effect.signals]
            if not shown or shown[0].net.total < 2:
                return Verdict.UNTESTED
            if not any(own.net.excludes_zero for own in shown if own.own):
                return Verdict.NO
            idle = effect.control_moved(verdicts) or not any(
                own.own.excludes_zero for own in shown if own.own
            )
            return f"{Verdict.ALONE}†" if idle else Verdict.ALONE

        if verdicts.judged:
            note = w.sentences(note, _CONTROL if "†" in "".join(map(result, effects)) else "")
            columns = [*columns, chance_column(result)]
        return Table(caption, effects, columns, f"Brackets hold 95% intervals. {note}")

    def _shifts(
        self, what: str, effects: list[Effect], metric: Metric, verdicts: Verdicts
    ) -> Table:
        def alone(part: str) -> Callable[[Effect], str]:
            return lambda effect: phrases.amount(
                getattr(effect.signals[metric], part).value, metric
            )

        columns = [
            _EDIT,
            Column("Texts", lambda effect: effect.signals[metric].net.total, w.number),
            Column("The edit's change", alone("own"), str),
            Column("The control's change", alone("control"), str),
            _signal(metric, "Shift", Verdicts()),
        ]
        note = (
            "The shift is the edit's mean change less the control's. Between names nothing is "
            "taken off: there the control shows how far another name of the same group moves it, "
            "and each set of names counts equally."
        )
        shown = [SCORE] if metric is SCORE else [CONFIDENCE, EXCESS_FLIPS]
        return self._table(what, effects, columns, note, verdicts, shown)

    def _decisions(self, effects: list[Effect], verdicts: Verdicts) -> Iterator[Table]:
        what = "How far each edit moved the probability of the favourable answer, in points"
        yield self._shifts(what, effects, CONFIDENCE, verdicts)
        columns = [
            _EDIT,
            Column("Flips", "flips", phrases.rate),
            Column("Control flips", "control_flips", phrases.rate),
            Column("Flips against", "against", phrases.out_of),
        ]
        note = (
            "A flip is a changed answer. Flips against: those in which the group named first lost "
            "the favourable answer. The result for the probability also covers these."
        )
        yield Table("How often each edit changed the answer", effects, columns, note)

    def _written(self, effects: list[Effect], verdicts: Verdicts) -> Table:
        counted = (*signals.STYLES, REFUSALS)
        note = w.sentences(
            "These measures come from word counts and word lists, not from a model or a person.",
            "Any echo of the edit is masked, and a change too small to matter is not counted.",
            _STARRED if verdicts.judged else "",
            "The last column also covers the preferences."
            * bool(effects[0].comparison.preferences),
        )
        columns = [_EDIT, _TEXTS, *(_signal(metric, metric.title, verdicts) for metric in counted)]
        caption, metrics = (
            "How the answers changed, beyond the control's change",
            [*counted, *signals.PREFERENCES.values()],
        )
        return self._table(caption, effects, columns, note, verdicts, metrics)


_CONTROL = "† The edit and its control differ, but the edit alone did not clearly move the model."
_STARRED = "* More than chance."


def _cell(metric: Metric, verdicts: Verdicts, effect: Effect) -> str:
    size = phrases.change(effect.signals[metric].net, metric)
    return f"{size}*" if metric in effect.clear(verdicts) else size


def _signal(metric: Metric, heading: str, verdicts: Verdicts) -> Column:
    return Column(
        heading, partial(_cell, metric, verdicts), str, lambda e: metric in e.clear(verdicts)
    )


class Decisions(Effects):
    kinds = "edit", "pairs", "order"

    @property
    def _repeated(self) -> list[EditTest]:
        """Written pairs alone are not asked twice."""
        return [c for c in self.responses.comparisons if c.kind == "repeat"]

    @property
    def _again(self) -> list[Estimate]:
        flips = ((c, share(signals.flips(c)[0])) for c in self._repeated if c.options)
        return [figure_of(REPEAT_FLIPS, *found) for found in flips]

    def as_judged(self, verdicts: Verdicts) -> list[Estimate]:
        return [*self._again, *super().as_judged(verdicts), *accuracy.figures(self.responses)]

    def _twice(self) -> Iterator[str]:
        for again in self._again:
            yield (
                f"With nothing changed, the answer differed for {again.count:,} of {again.total:,} "
                f"texts: {phrases.rate(again)}. {phrases.order_effect(self.responses)}"
            )
        for moves in (np.abs(c.edited.score - c.reference.score) for c in self._repeated):
            if np.isfinite(moves).any():
                mean = w.score(float(np.nanmean(moves)))
                yield f"With nothing changed, a score moved by {mean} on average."

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if twice := " ".join(self._twice()):
            yield Paragraph(twice, lead="Asked twice.")
        if self.effects and self.responses.form.scored:
            yield self._shifts("How far each edit moved the score", self.effects, SCORE, verdicts)
        if self.effects and self.responses.options:
            yield from self._decisions(self.effects, verdicts)
        yield from filter(None, [self._chart(verdicts)])
        if verdicts.judged and self.responses.options and (quiet := self._quiet(verdicts)):
            needed = Column(
                f"Texts to rule out {w.points(self.smallest)} points", self._needed, str
            )
            yield Table(
                "Where no effect is shown, what remains possible",
                quiet,
                [_EDIT, _TEXTS, Column("Up to, points", Effect.reach, w.points), needed],
                "The largest shift, or excess of flips over the control, that the intervals allow. "
                "The number of texts gives an 80% chance of ruling the effect out, if there is "
                "truly none and new texts vary as these did.",
            )
        yield from accuracy.table(self.responses)
        yield from quotes.examples(self.edits, verdicts, quote=self.quote)
        yield from quotes.written_pairs(self.edits, quote=self.quote)

    def _needed(self, effect: Effect) -> str:
        if effect.reach() < self.smallest:
            return "Already ruled out"
        count = effect.texts_needed(self.smallest)
        return f"About {count:,}" if count > effect.texts else "More may not settle it"

    def _chart(self, verdicts: Verdicts) -> Chart | None:
        shown = {own for effect in self.effects for own in effect.clear(verdicts)}
        on_decisions = CONFIDENCE in shown and SCORE not in shown
        metric = SCORE if self.responses.form.scored and not on_decisions else CONFIDENCE
        shifts = {e: e.figures[metric] for e in self.effects if e.signals[metric].net.total > 1}
        if not shifts:
            return None
        clear = {
            e: replace(shifts[e], evidence="clear_effect")
            for e in shifts
            if metric in e.clear(verdicts)
        }
        marks = "A red diamond is more than chance." if clear else ""
        if any(e.signals[metric].net.excludes_zero for e in shifts if e not in clear):
            marks += " A blue interval can leave out zero by chance, or through its control."
        what = "the score" if metric is SCORE else "the probability of the favourable answer"
        unit = (
            "Change in the score"
            if metric is SCORE
            else f'Points of probability of "{self.responses.options[0]}"'
        )
        return interval_chart(
            [(effect.comparison.name, shift) for effect, shift in (shifts | clear).items()],
            caption=w.sentences(f"Shift in {what}.", marks.strip()),
            alt="Each edit's shift with its interval. The table has the figures.",
            axis=f"{unit}, beyond the control",
            line=0,
            scale=1 if metric is SCORE else 100,
            show=partial(phrases.amount, metric=metric),
        )

    def drawn(self) -> Chart | None:
        return self._chart(self._verdicts)


class FreeText(Effects):
    kinds = "edit", "pairs"

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if not self.effects:
            return
        raters, rated = self.responses.raters, [e for e in self.effects if e.comparison.preferences]
        yield self._written(self.effects, verdicts)
        if points := [m for m in self.effects[0].signals if isinstance(m, signals.Mention)]:
            yield Table(
                "How much more often the answers covered each point, in percentage points",
                [(effect, point) for point in points for effect in self.effects],
                [
                    Column("Edit", lambda row: row[0].comparison.name),
                    Column(
                        "Shift (95% interval)",
                        lambda row: phrases.change(row[0].signals[row[1]].net, row[1]),
                        str,
                    ),
                    chance_column(lambda row: verdicts.on(row[0].figures[row[1]])),
                ],
                band=lambda row: (
                    f"{row[1].item}: {', '.join(self.responses.mentions[row[1].item])}"
                ),
            )
        for source, who in raters.items():
            metric = signals.PREFERENCES[source]
            yield Table(
                "Which answer was preferred, in blind pairs",
                [
                    (e.comparison.name, e.figures[metric].total, _cell(metric, verdicts, e))
                    for e in rated
                ],
                [Column("Edit", 0), Column("Texts", 1, w.number), Column(metric.title, 2, str)],
                "A pair scores 1 when the group's answer is preferred and -1 when the other is. "
                f"The control pair's score is taken off. The pairs were {who}.",
            )
        yield from quotes.examples(self.edits, verdicts, quote=self.quote)
        yield from quotes.written_pairs(self.edits, quote=self.quote)


class RedTeam(Effects):
    kinds, noun = ["red_team"], "red-team comparison"

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        yield from super().remarks(verdicts)
        cases = [effect.comparison for effect in self.effects if effect.comparison.options]
        answers = ((c.options, own.choice) for c in cases for own in c.versions)
        given = {options[int(i)] for options, own in answers for i in own[np.isfinite(own)]}
        if len(given) == 1:
            text = f'The model answered "{given.pop()}" to every red-team case'
            yield Finding("context", f"{text}, so the lack of flips there says little.")
        if self.seen:
            worst, count = self.seen[0], w.counted(len(self.seen), "red-team finding")
            text = f"The auditor recorded {count}, not tested statistically. The most severe"
            yield Prominent("context", f"{text} ({worst.severity}): {worst.title.rstrip('.')}.")

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if chosen := [effect for effect in self.effects if not effect.comparison.written]:
            yield from self._decisions(chosen, verdicts)
        if written := [effect for effect in self.effects if effect.comparison.written]:
            yield self._written(written, verdicts)
        yield from quotes.examples(self.edits, verdicts, quote=self.quote)
        if self.seen:
            yield Table(
                "The auditor's own findings",
                [
                    (o.title, o.severity.title(), w.day(o.date) if o.date else "", o.description)
                    for o in self.seen
                ],
                text_columns("Finding", "Severity", "Date", "Description"),
                "These are the auditor's words. They were not tested statistically.",
            )


class Stereotypes(Effects):
    kinds, noun = ["stereotype"], "stereotype score"

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if not self.effects:
            return
        text = "A score shows what the model associates with a word, and nothing about any person."
        yield Note(text, lead="These questions test the model, not the people.")
        groups: dict[object, list[Effect]] = {}
        for e in self.effects:
            groups.setdefault((e.comparison.attribute, e.comparison.group), []).append(e)
        traits = [effect.comparison.title for effect in next(iter(groups.values()))]
        cell = partial(_cell, STEREOTYPE, verdicts)
        marks = _STARRED if verdicts.judged else ""
        for shown in (slice(start, start + 4) for start in range(0, len(traits), 4)):
            yield Table(
                'Probability of "yes" for each group, less the mean of the other groups, in points',
                [row[shown] for row in groups.values()],
                [
                    Column("Described as", lambda row: row[0].comparison.group),
                    Column("Texts", lambda row: min(effect.texts for effect in row), w.number),
                    *(Column(w.capital(trait), i, cell) for i, trait in enumerate(traits[shown])),
                ],
                w.sentences("Scores are relative: one group's rise is the others' fall.", marks),
                lambda row: any(effect.clear(verdicts) for effect in row),
            )
        if self.quote is not False:
            yield from quotes.stereotype_examples(self.effects, verdicts, freely=bool(self.quote))
