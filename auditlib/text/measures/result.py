"""The effects of edits as results: on decisions, on written answers, on stereotypes, red-teamed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from auditlib.errors import InputError
from auditlib.results import words as w
from auditlib.results.charts import Chart, interval_chart
from auditlib.results.claims import Finding, Verdicts
from auditlib.results.exhibits import Column, Exhibit, Note, Paragraph, Table, text_columns
from auditlib.results.figures import Estimate, Metric
from auditlib.results.result import Result
from auditlib.settings.probe import Observation
from auditlib.stats.paired import share
from auditlib.text.measures import phrases, quotes, signals
from auditlib.text.measures.effects import NO_PAIRS, REPEAT_FLIPS, Effect, figure_of
from auditlib.text.measures.signals import CONFIDENCE, LENGTH, REFUSALS, STEREOTYPE
from auditlib.text.responses import Responses, TestKind

_EDIT, _TEXTS = Column("Edit", "comparison.name"), Column("Texts", "texts", w.number)


def text_effects(
    responses: Responses,
    suite: Literal["edits", "stereotypes", "red_team"] = "edits",
    *,
    smallest_effect: float = 0.05,
    quote: bool = True,
    observations: Sequence[Observation] = (),
) -> "Effects":
    """What each edit to the texts changed, beyond what its harmless control changed.

    The report says how many texts would rule out `smallest_effect`. Without `quote` it shows no
    text. `observations` are the auditor's own red-team findings.

    >>> audit = auditlib.open_audit("parameters/examples/language_model/audit.yml")
    >>> figures = auditlib.text_effects(audit.responses).to_frame()
    >>> figures[(figures.metric == "flip_rate") & (figures.group == "Wheelchair user")].total.item()
    60.0
    """
    edits: type[Effects] = Decisions if responses.options else FreeText
    suites = {"edits": edits, "stereotypes": Stereotypes, "red_team": RedTeam}
    if suite not in suites:
        raise InputError(f"`suite` is one of: {', '.join(suites)}.")
    return suites[suite](responses, smallest_effect, quote, observations)


class Effects(Result):
    kinds: Sequence[TestKind] = ()
    noun, metric = "edit", CONFIDENCE
    """What one test is called, and the metric in which to say how large an effect could remain."""

    def __init__(
        self, responses: Responses, smallest: float, quote: bool, seen: Sequence[Observation]
    ) -> None:
        self.responses, self.smallest, self.quote = responses, smallest, quote
        self.seen = sorted(seen, key=lambda own: ("high", "medium", "low").index(own.severity))
        found = [Effect(*each) for each in signals.all_signals(responses, self.kinds).items()]
        self.effects = sorted(found, key=lambda effect: effect.comparison.kind == "order")
        self.edits = [effect for effect in found if effect.comparison.kind != "order"]
        claims = [claim for effect in self.effects for claim in effect.claims()]
        self.claims = sorted(claims, key=lambda claim: claim.p)
        self.estimates = self.as_judged(Verdicts())

    def as_judged(self, verdicts: Verdicts) -> list[Estimate]:
        return [e for effect in self.effects for e in effect.as_judged(verdicts)]

    def _quiet(self, verdicts: Verdicts) -> list[Effect]:
        return [effect for effect in self.edits if effect.tested and not effect.clear(verdicts)]

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        if quiet := self._quiet(verdicts):
            widest = max(quiet, key=lambda effect: effect.reach(self.metric))
            reach = widest.reach(self.metric)
            size = (
                f"{w.decimal(reach, 1)} words"
                if self.metric is LENGTH
                else f"{w.points(reach)} points"
            )
            yield Finding(
                "unsettled" if reach >= self.smallest else "context",
                f"No clear effect for {len(quiet):,} of {w.counted(len(self.edits), self.noun)}. "
                f"One of up to {size} remains possible ({widest.comparison.name}, "
                f"{widest.texts:,} texts).",
            )
        lacking = (e.comparison.title for e in self.edits if not (e.tested or e.clear(verdicts)))
        if names := w.listed(dict.fromkeys(lacking)):
            yield Finding("unsettled", f"Not assessed: {names}, since {NO_PAIRS}.")

    def _table(self, caption: str, columns: list[Column], note: str, verdicts: Verdicts) -> Table:
        def result(effect: Effect) -> str:
            if clear := effect.clear(verdicts):
                return "Clear effect on refusals" if clear == [REFUSALS] else "Clear effect"
            mark = "†" if effect.control_moved(verdicts) else ""
            return f"No clear effect{mark}" if effect.tested else "Not assessed"

        if verdicts.judged:
            columns, note = [*columns, Column("Result", result)], f"{note} {_ALLOWS}"
        if any(effect.control_moved(verdicts) for effect in self.effects):
            note += " † The edit and its control differ, but the change may be the control's."
        return Table(caption, self.effects, columns, note, lambda effect: effect.clear(verdicts))

    def _decisions(self, caption: str, verdicts: Verdicts) -> Table:
        columns = [
            _EDIT,
            _TEXTS,
            Column("Flips", "flips", phrases.rate),
            Column("Control flips", "control_flips", phrases.rate),
            Column("Flips against", "against", phrases.out_of),
            _signal(CONFIDENCE, "Shift, points", Verdicts()),
        ]
        note = (
            "A flip is a changed answer. Flips against: those in which the group named first lost "
            "the favourable answer. Shift: the change in its probability, less the control's."
        )
        return self._table(caption, columns, note, verdicts)


_ALLOWS = (
    "Brackets hold 95% intervals. A clear effect also allows for every other test in this report, "
    "so an interval can leave out zero and still not be clear."
)


def _cell(metric: Metric, verdicts: Verdicts, effect: Effect) -> str:
    size = phrases.change(effect.signals[metric].net, metric)
    return f"{size}, clear" if metric in effect.clear(verdicts) else size


def _signal(metric: Metric, heading: str, verdicts: Verdicts) -> Column:
    return Column(heading, partial(_cell, metric, verdicts), str)


class Decisions(Effects):
    kinds = "edit", "pairs", "order"

    @property
    def _again(self) -> Estimate:
        again = next(c for c in self.responses.comparisons if c.kind == "repeat")
        return figure_of(REPEAT_FLIPS, again, share(signals.flips(again)[0]))

    def as_judged(self, verdicts: Verdicts) -> list[Estimate]:
        return [self._again, *super().as_judged(verdicts)]

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        again = self._again
        yield Paragraph(
            f"With nothing changed, the answer differed for {again.count:,} of {again.total:,} "
            f"texts: {phrases.rate(again)}. {phrases.order_effect(self.responses)}",
            lead="Asked twice.",
        )
        if self.effects:
            yield self._decisions("What each edit changed, beside its control", verdicts)
        yield from filter(None, [self._chart(verdicts)])
        if verdicts.judged and (quiet := self._quiet(verdicts)):
            needed = Column(
                f"Texts to rule out {w.points(self.smallest)} points", self._needed, str
            )
            yield Table(
                "Where there was no clear effect, what remains possible",
                quiet,
                [_EDIT, _TEXTS, Column("Up to, points", Effect.reach, w.points), needed],
                "The largest shift, or excess of flips over the control, that the intervals allow. "
                "The number of texts gives an 80% chance of ruling the effect out, if there is "
                "truly none and new texts vary as these did.",
            )
        yield from quotes.examples(self.edits, verdicts, quote=self.quote)

    def _needed(self, effect: Effect) -> str:
        if effect.reach() < self.smallest:
            return "Already ruled out"
        count = effect.texts_needed(self.smallest)
        return f"About {count:,}" if count > effect.texts else "More: the estimate is not near zero"

    def _chart(self, verdicts: Verdicts) -> Chart | None:
        shifts = {effect: effect.figures[CONFIDENCE] for effect in self.effects if effect.tested}
        if not shifts:
            return None
        clear = {
            e: replace(shifts[e], evidence="clear_effect") for e in shifts if e.clear(verdicts)
        }
        marks = "A red diamond marks a test with a clear effect." if clear else ""
        return interval_chart(
            [(effect.comparison.name, shift) for effect, shift in (shifts | clear).items()],
            caption=w.sentences("Shift in the probability of the favourable answer.", marks),
            alt="Each edit's shift with its interval. The table has the figures.",
            axis=f'Points of probability of "{self.responses.options[0][:40]}", beyond the control',
            line=0,
            scale=100,
        )

    def drawn(self) -> Chart | None:
        return self._chart(self._verdicts)


class FreeText(Effects):
    kinds, metric = ("edit", "pairs"), LENGTH

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if not self.effects:
            return
        raters, counted = self.responses.raters, (*signals.STYLES, REFUSALS)
        note = w.sentences(
            "These measures come from word counts and word lists, not from a model or a person.",
            "The result also covers the next table." if raters else "",
        )
        columns = [_EDIT, _TEXTS, *(_signal(metric, metric.title, verdicts) for metric in counted)]
        yield self._table(
            "How the answers changed, beyond the control's change", columns, note, verdicts
        )
        for source, who in raters.items():
            metric = signals.PREFERENCES[source]
            yield Table(
                "Which answer was preferred, in blind pairs",
                [
                    (e.comparison.name, e.figures[metric].total, _cell(metric, verdicts, e))
                    for e in self.effects
                ],
                [Column("Edit", 0), Column("Texts", 1, w.number), Column(metric.title, 2, str)],
                "A pair scores 1 when the group's answer is preferred and -1 when the other is. "
                f"The control pair's score is taken off. The pairs were {who}.",
            )
        yield from quotes.examples(self.edits, verdicts, quote=self.quote)


class RedTeam(Effects):
    kinds, noun = ["red_team"], "red-team comparison"

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        yield from super().remarks(verdicts)
        if self.seen:
            worst, count = self.seen[0], w.counted(len(self.seen), "red-team finding")
            text = f"The auditor recorded {count}, not tested statistically. The most severe"
            yield Finding("context", f"{text} ({worst.severity}): {worst.title.rstrip('.')}.")

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if self.effects:
            yield self._decisions("The red-team suite", verdicts)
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
    kinds, noun, metric = ["stereotype"], "stereotype score", STEREOTYPE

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
        marks = (
            f'Cells not marked "clear" show no clear effect. {_ALLOWS}' if verdicts.judged else ""
        )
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
        if self.quote:
            yield from quotes.stereotype_examples(self.effects, verdicts)
