"""One setting of the explorer's controls: what it shows, and the audit file that repeats it."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from auditlib.errors import InputError
from auditlib.measures import outcomes
from auditlib.measures.cutoffs import cutoff_table, spread_cutoffs, sweep
from auditlib.measures.dimensions.tables import Part, error_table_of
from auditlib.measures.error_rates.confusion import Mistakes
from auditlib.measures.error_rates.result import error_rates
from auditlib.measures.impact import wording
from auditlib.measures.impact.tables import RatioTable, ratio_tables
from auditlib.measures.truth import follows_decision
from auditlib.results import words as w
from auditlib.results.claims import Verdicts
from auditlib.results.exhibits import Cards, Exhibit, Note, Paragraph, not_assessed
from auditlib.results.views import JOB, View
from auditlib.settings.audit import Audit
from auditlib.settings.terms import Rules, Terms
from auditlib.tally import Tally
from auditlib.workbench.draft import Draft
from auditlib.workbench.what_if import nearby_cutoffs
from auditlib.workbench.widgets import exactly

AT_CUTOFF = ("cutoff", "cutoff errors")


class Explored:
    """An audit and its data, made small once so that every control answers quickly."""

    def __init__(self, audit: Audit, tally: Tally) -> None:
        self.audit, self.terms = audit, audit.terms.of_rows() if tally.repeats else audit.terms
        self.real = audit.score.cutoff if audit.score else None
        whole = tally.only(*(name for name in tally.facts if name not in ("month", "employer")))
        self.jobs: dict[str | None, Tally] = {None: whole}
        self.jobs.update(whole.split("stratum").items() if whole.has("stratum") else ())
        self.stops = spread_cutoffs(whole) if whole.has("score") else []

    def recorded(self, job: str | None = None) -> list[outcomes.Outcome]:
        """The classes and the stages, which no control changes."""
        tally = self.jobs[job]
        tiers = outcomes.in_tiers(tally) if tally.has("tier") else []
        return [*tiers, *(outcomes.through_stages(tally) if tally.has("stages") else [])]

    def metrics(self) -> list[tuple[str, str | int]]:
        """Each metric that this data can give, by name. A number is a place in `recorded`."""
        scored, whole = bool(self.stops), self.jobs[None]
        decided = self.audit.decision is not None
        judged, median = (
            self.jobs[None].has("truth"),
            "Scoring rate (better than the median)",
        )
        offered = [
            ("Selection rate, as recorded", "decision", decided),
            (median, "median", (scored and self.real is None) or whole.has("above_median")),
            ("Selection rate at the cutoff", "cutoff", scored),
            (median, "median", scored and self.real is not None),
            ("Shortlist rate", "shortlist", scored),
            ("Error rates, as recorded", "errors", decided and judged),
            ("Error rates at the cutoff", "cutoff errors", scored and judged),
        ]
        fixed = [(outcome.title, i) for i, outcome in enumerate(self.recorded())]
        return [*((name, metric) for name, metric, possible in offered if possible), *fixed]

    def widest_gap(self) -> tuple[str, ...]:
        """The attribute with the lowest ratio. To open on another might look like an all-clear."""
        first, singly = next(outcomes.every_outcome(self.jobs[None])), self.audit.attributes
        tables = ratio_tables([first], [(name,) for name in singly], self.audit.rules)
        return min(tables, key=lambda t: 2 if t.lowest_ratio is None else t.lowest_ratio).by


@dataclass(frozen=True)
class Scenario:
    subject: Explored
    by: tuple[str, ...]
    metric: str | int
    job: str | None
    cutoff: float
    shortlist: int | str
    threshold: float
    min_share: float

    @property
    def tally(self) -> Tally:
        return self.subject.jobs[self.job]

    @property
    def terms(self) -> Terms:
        return self.subject.terms

    @property
    def rules(self) -> Rules:
        return self.subject.audit.rules.but(
            threshold=self.threshold, min_share=self.min_share, reference=self.tally.rules.reference
        )

    @cached_property
    def at_cutoff(self) -> Tally:
        return self.tally.with_cutoff(self.cutoff)

    @property
    def imagined(self) -> bool:
        """Whether it shows decisions other than those that the audit describes."""
        return self.metric in AT_CUTOFF and self.cutoff != self.subject.real

    def table(self, outcome: outcomes.Outcome) -> RatioTable:
        outcome = outcome if self.job is None else outcome.inside(stratum=self.job)
        return ratio_tables([outcome], [self.by], self.rules)[0]

    def _outcome(self) -> outcomes.Outcome:
        match self.metric:
            case int(position):
                return self.subject.recorded(self.job)[position]
            case "median":
                return outcomes.above_median(self.tally)
            case "shortlist":
                return outcomes.shortlisted(self.tally, self.shortlist)
        return outcomes.selected(self.at_cutoff if self.metric == "cutoff" else self.tally)

    def exhibits(self) -> Iterator[Exhibit]:
        """Figures only. A table that was picked by looking has no verdict: a report gives those."""
        if self.imagined:
            text = f"these are the decisions that a cutoff of {exactly(self.cutoff)} would make."
            yield Note(text, lead="What if:")
        if self.metric in ("errors", "cutoff errors"):
            tally = self.tally if self.metric == "errors" else self.at_cutoff
            if self.job is None:
                yield from error_rates(tally, self.by, min_share=self.min_share).exhibits(
                    Verdicts()
                )
            else:  # as the report has it for one job
                whole = self.subject.jobs[None]
                whole = whole if self.metric == "errors" else whole.with_cutoff(self.cutoff)
                about = self.min_share, tally.directions.truth_is_good, not follows_decision(whole)
                errors = Mistakes(*about).compare({self.job: tally}, [self.by], [View(JOB)])
                tables = [*error_table_of(Part(self.job, self.job, errors=[*errors]))]
                yield from tables
                if not tables:
                    yield not_assessed("nobody here has a decision and a ground truth.")
            return
        table = self.table(self._outcome())
        yield _cards(table)
        if not table.outcome.harm:
            yield Note("A low ratio for this class shows a difference, but not who is worse off.")
        yield from wording.with_named(table, wording.Answers())
        yield from filter(None, [wording.ratio_chart([table])])

    def python(self) -> list[str]:
        """The public calls that give this table, from the audit's `tally`."""
        lines = [] if self.job is None else [f'tally = tally.split("stratum")[{self.job!r}]']
        if self.metric in AT_CUTOFF:
            lines.append(f"tally = tally.with_cutoff({self.cutoff!r})")
        given = f"{[*self.by]!r}, min_share={self.min_share!r}"
        if self.metric in ("errors", "cutoff errors"):
            return [*lines, f"auditlib.error_rates(tally, {given})"]
        outcome = {
            "median": "above_median(tally)",
            "shortlist": f"shortlisted(tally, {self.shortlist!r})",
        }.get(str(self.metric), "selected(tally)")
        if isinstance(self.metric, int):
            tiers = len(outcomes.in_tiers(self.tally)) if self.tally.has("tier") else 0
            first = self.metric < tiers
            outcome = (
                f"in_tiers(tally)[{self.metric}]"
                if first
                else f"through_stages(tally)[{self.metric - tiers}]"
            )
        last = f"auditlib.impact_ratios(outcome, {given}, threshold={self.threshold!r})"
        return [*lines, f"outcome = auditlib.{outcome}", last]

    def trade(self) -> Iterator[Exhibit]:
        """What the cutoff gives, and nearby cutoffs with what they do to every other table."""
        groupings = [self.by, *(by for by in self.subject.audit.groupings if by != self.by)]
        stops, name = spread_cutoffs(self.tally), self.terms.grouping(self.by)
        i = bisect(stops, self.cutoff)  # they are two points apart, so six each way cover ten
        points = sweep(
            self.tally, [self.cutoff, *stops[max(i - 7, 0) : i + 6]], groupings, self.rules
        )
        now = next(point for point in points if point.cutoff == self.cutoff)
        accuracy = "" if now.accuracy is None else f", accuracy {w.percent(now.accuracy)}"
        yield Paragraph(
            f"{w.out_of(now.overall, self.terms.selected)}, lowest ratio by {name} "
            f"{self.rules.ratio(now.tables[0].lowest_ratio)}{accuracy}.",
            lead=f"With a cutoff of {exactly(self.cutoff)}:",
        )
        if not (better := nearby_cutoffs(now, points)):
            yield Paragraph("None of the nearby cutoffs tried raises that ratio by 0.01 or more.")
            return
        yield replace(
            cutoff_table(better, self.tally),
            caption=f"Nearby cutoffs with a higher lowest ratio by {name}",
            note="They were picked on this same data, so a small gain may be chance.",
        )

    def written(self, opened: Draft, reason: str) -> Draft:
        """The audit whose report has the table that is shown."""
        draft, audit = opened.copy(), self.subject.audit
        if self.tally.tool:  # the saved audit is of this tool alone
            [tool] = (
                own for own in draft.content["tools"] if own["name"].strip() == self.tally.tool
            )
            draft.set("tools", None)
            for name in tool.keys() - {"name"}:
                draft.set(name, tool[name])
            draft.set("title", f"{audit.title or 'Audit'}: {self.tally.tool}")
            draft.set("shortlists", draft.get("shortlists") if audit.score else None)
        draft.set("report.omit", None)  # or the table might be among what is left out
        law = audit.framework
        if (self.threshold, self.min_share) != (audit.threshold, audit.min_share):
            draft.set("overrides", None)
            for name in ("threshold", "min_share"):
                if getattr(self, name) != getattr(law, name):
                    draft.set(f"overrides.{name}", exactly(getattr(self, name)))
        if draft.get("overrides"):
            if not reason.strip() and (self.threshold, self.min_share) != (
                law.threshold,
                law.min_share,
            ):
                raise InputError("Give a reason for departing from the framework.")
            draft.set("overrides.reason", reason.strip())
        if self.by not in audit.groupings:
            crossed = [list(by) for by in [*audit.groupings, self.by] if len(by) > 1]
            draft.set("intersections", crossed)
        if self.metric == "shortlist" and self.shortlist not in audit.shortlists:
            draft.set("shortlists", list(map(str, [*audit.shortlists, self.shortlist])))
        if self.metric in ("median", "decision", "cutoff"):
            headline = "scoring" if self.metric == "median" else "selection"
            if headline != self.subject.terms.headline:
                draft.set("method.headline", headline)
        if self.metric in AT_CUTOFF and (self.imagined or audit.decision):
            self._decide_by_cutoff(draft)
        return draft

    def _decide_by_cutoff(self, draft: Draft) -> None:
        """A report prefers a recorded decision to a cutoff, so that goes, and it is a what-if."""
        audit, cutoff = self.subject.audit, exactly(self.cutoff)
        draft.set("score.cutoff", cutoff)
        draft.set("decision", None)
        if audit.truth and not audit.truth_is_favourable:  # it may have followed the decision
            draft.set("truth.favourable", "no")
        title = re.sub(r"^What if the cutoff were \S+\? ?", "", audit.title)
        draft.set("title", f"What if the cutoff were {cutoff}? {title}".strip())
        draft.set("what_if", "yes")


def _cards(table: RatioTable) -> Cards:
    outcome, low, show = table.outcome, table.lowest, table.rules.ratio
    below = sum(ratio.evidence == "below" for ratio in table.flags)
    everyone, none = f"of {outcome.people:,} {outcome.tally.terms.people}", "No ratio is defined"
    lowest = f"{low.label}: {w.span(low, show)}" if low else none
    sure = f"{below} with the whole interval below it" if low else none
    return Cards(
        [
            (w.number(outcome.overall.count), outcome.heading, everyone),
            (show(table.lowest_ratio), "Lowest impact ratio", lowest),
            (str(len(table.flags)) if low else w.NA, f"Flagged under {table.rules.limit}", sure),
        ]
    )
