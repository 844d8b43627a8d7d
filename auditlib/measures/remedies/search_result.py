"""Would another score do as well, with less impact?"""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field, InstanceOf

from auditlib.arguments import checked
from auditlib.errors import InputError
from auditlib.measures.contrasts import main_outcome
from auditlib.measures.impact.result import impact_ratios
from auditlib.measures.remedies.halves import indicative
from auditlib.measures.remedies.search import HeldOut, ScoreSearch
from auditlib.results import words as w
from auditlib.results.charts import Chart, Point, scatter_chart
from auditlib.results.claims import Claim, Prominent
from auditlib.results.exhibits import (
    Column,
    Exhibit,
    Note,
    Paragraph,
    Table,
    not_assessed,
    text_columns,
)
from auditlib.results.figures import defined, group_label
from auditlib.results.gaps import ACCESS
from auditlib.results.judge import Findings, judge
from auditlib.results.result import Result, Section
from auditlib.tally import By, Tally, groupings

MOST_NAMED = 6


@checked
def alternatives(
    tally: Tally,
    by: By,
    *,
    tolerated_loss: Annotated[float, Field(gt=0, lt=0.5)],
    findings: InstanceOf[Findings] | None = None,
) -> Result:
    """For the first gap in selection that is established: the tally's other scores, and its own
    with less of each input. One is chosen on half of the people, and tested on the rest.

    `tolerated_loss` is in AUC, or in correlation. No group of `by` may end clearly worse off and
    under the threshold. Without `findings`, the tally's impact ratios are judged by themselves.

    >>> audit = auditlib.open_audit("parameters/examples/credit_score/audit.yml")
    >>> auditlib.alternatives(audit.tally, "race_ethnicity", tolerated_loss=0.01).facts
    {'alternative': {'found': True, 'name': 'the score without “zip”', 'tried': 9}}
    """
    tools = {
        name: own
        for name, own in (tally.tools or {tally.tool: tally}).items()
        if own.rows and (own.has("score", "truth") or own.has("score", "numeric_truth"))
    }
    if not tools:
        raise InputError("This needs a score, a ground truth, and `inputs` or other scores.")
    findings = findings or judge(
        [impact_ratios(defined(main_outcome(t)), by) for t in tools.values()]
    )
    claims = (claim for conclusion in findings.conclusions for claim in conclusion.claims)
    claim = next((c for c in claims if _is_a_gap_in_selection(c) and c.gap.tool in tools), None)
    if not claim:
        why = "no gap in selection over the whole data is more than chance, so none was sought."
        return Section([not_assessed(why)])
    gap = claim.gap
    search = ScoreSearch(tools[gap.tool], gap.behind.group, gap.ahead.group, tolerated_loss)
    lacking = [not_assessed(f"{why}.") for why in search.lacking]
    about = claim.figure.metric, gap.behind.group, claim.figure.within
    if not search.tried:
        line = f"No other score could be tried. Not assessed: {search.lacking[0]}."
        return Section(lacking, notes=[Prominent("context", line, *about)])
    told = _Told(search, by)
    found = {"found": told.found, "name": told.name if told.found else None}
    return Section(
        [*told.exhibits(), *lacking],
        notes=[Prominent("context", told.line(), *about)],
        facts={"alternative": found | {"tried": len(search.tried)}},
    )


def _is_a_gap_in_selection(claim: Claim) -> bool:
    gap = claim.gap
    return bool(gap.outcome.threshold and gap.outcome.kind == ACCESS and not gap.part)


def _title(name: str) -> str:
    """A column's own name is left as it is."""
    return name.replace("the ", "The ", name.startswith("the "))


class _Told:
    def __init__(self, search: ScoreSearch, by: By) -> None:
        self.search, self.chosen = search, search.chosen()
        self.test = search.held_out(self.chosen.candidate, groupings(by)) if self.chosen else None
        self.found = bool(self.test and not search.why_not(self.test))
        self.name = self.chosen.candidate.name if self.chosen else ""
        self.measure = "correlation" if search.rows.truth else "AUC"
        self.indicative = indicative(search.tally, search.rows)

    def line(self) -> str:
        tried = f"among {len(self.search.tried):,} tried"
        if not (self.test and self.found):
            return w.sentences(f"No score with less impact was found {tried}.", self.indicative)
        before, after = (f"{ratio:.0%}" for ratio in self.test.ratios)
        behind, ahead = map(
            self.search.tally.terms.members, (self.search.behind, self.search.ahead)
        )
        return w.sentences(
            f"A score with less impact was found {tried}: {self.name}. In a trial it selected "
            f"{behind} at {after} of the rate of {ahead}, up from {before}, and was accurate "
            "enough.",
            self.indicative,
        )

    def exhibits(self) -> Iterator[Exhibit]:
        search, outcome = self.search, ""
        if not self.test:
            outcome = "None narrowed the gap and stayed accurate enough."
        elif not self.found:
            why = search.why_not(self.test)
            outcome = f"The best was {self.name}, but on the other half of the people {why}."
        yield Paragraph(w.sentences(self.line(), outcome))
        yield self._chart()
        if self.test:
            yield from self._held_out(self.test)
        yield self._every_candidate()
        alike = search.follows_score()
        yield Note(
            w.sentences(
                "This is a measurement, not advice. Other scores may exist that were not tried, "
                "and a rebuilt model would have to be audited again.",
                f"The comparison is with the score alone, which makes {alike:.0%} of the recorded "
                "decisions." * (alike < 0.99),
            )
        )

    def _chart(self) -> Chart:
        search, tool = self.search, self.search.as_it_is

        named = sorted(search.tried, key=lambda own: -own.lowest_ratio)[:MOST_NAMED]
        points = [Point(tool.accuracy, tool.lowest_ratio, "The tool as it is", shape="s")]
        points += [
            Point(
                own.accuracy,
                own.lowest_ratio,
                own.candidate.name.removeprefix("the score ") * (own in (self.chosen, *named)),
                own is self.chosen,
            )
            for own in sorted(search.tried, key=lambda own: -own.lowest_ratio)
        ]
        return scatter_chart(
            points,
            "Each score, on the half of the people that chose the diamond. Higher is less impact, "
            "and right of the upright line is accurate enough. The level line is the threshold",
            (f"Accuracy ({self.measure})", "Lowest group's rate, over the highest's"),
            lines=(tool.accuracy - search.tolerated, search.tally.rules.threshold),
        )

    def _held_out(self, test: HeldOut) -> Iterator[Table]:
        two, three = (lambda x: w.decimal(x, 2)), (lambda x: w.decimal(x, 3))
        pair = f"{group_label(self.search.behind)} to {group_label(self.search.ahead)}"
        gain = " to ".join(map(two, test.gain))
        change = " to ".join(f"{-loss:+.3f}" for loss in reversed(test.loss))
        rows = [
            (f"Ratio of {pair}", *map(two, test.ratios), f"{gain} times as high"),
            (f"Accuracy ({self.measure})", *map(three, test.accuracies), change),
        ]
        headings = "Figure", "The tool's score", _title(self.name), "Change (95% interval)"
        yield Table(
            "The one that was chosen, on the other half of the people",
            rows,
            text_columns(*headings),
            f"The auditor tolerates a loss of {self.search.tolerated:g}. Each score selects as "
            "many people as the tool did, in any one job.",
        )
        columns = [
            Column("Group", lambda own: group_label(own.group)),
            Column(headings[1], "before", two),
            Column(headings[2], "after", two),
            Column("Clearly worse off?", lambda own: "Yes" if own.harmed else ""),
        ]
        shown = columns[: 3 + any(own.harmed for own in test.groups)]
        yield Table("Every group's impact ratio, on those same people", test.groups, shown)

    def _every_candidate(self) -> Table:
        columns = [
            Column("Score", lambda own: _title(own.candidate.name)),
            Column("Lowest impact ratio", "lowest_ratio", lambda x: w.decimal(x, 2)),
            Column(self.measure, lambda own: own.accuracy, lambda x: w.decimal(x, 3)),
        ]
        rows = [self.search.as_it_is, *self.search.tried]
        return Table("Every candidate, on the half that chose", rows, columns, appendix=True)
