"""Two mitigations to try on the explorer's present scenario. Neither is saved with it."""

import csv
import io
from collections.abc import Callable, Iterator
from pathlib import Path

import ipywidgets as ui

from auditlib.escaping import as_cell
from auditlib.measures.outcomes import selected
from auditlib.results import words as w
from auditlib.results.exhibits import Column, Exhibit, Note, Paragraph, Table
from auditlib.results.figures import group_label
from auditlib.workbench.files import SaveAs
from auditlib.workbench.scenario import Explored, Scenario
from auditlib.workbench.what_if import Weight, cutoffs_by_group, reweighing
from auditlib.workbench.widgets import Panel, exactly, labelled

UNLAWFUL = Note(
    "Title VII bars different cutoff scores by race, color, religion, sex or national origin in "
    "employment tests (42 U.S.C. 2000e-2(l)), and other laws may too. Use this only to see how "
    "large the gap is. It never enters a report.",
    lead="US employment law forbids cutoffs by group.",
    warning=True,
)


class Mitigations(ui.Accordion):
    """Only the section that is open is worked out."""

    def __init__(self, subject: Explored, scenario: Callable[[], Scenario]) -> None:
        self.scenario = scenario
        facts = {"truth": "The ground truth", "decision": "The audited decision"}
        labels = [(name, fact) for fact, name in facts.items() if subject.jobs[None].has(fact)]
        self.label = labelled(ui.Dropdown, "Training label", options=labels)
        self.sections: list[tuple[Panel, Callable[[Scenario], Iterator[Exhibit]]]] = []
        pages = {}
        if labels:
            self.sections.append((weights := Panel(), self._weights))
            export = SaveAs("outputs/weights.csv", (".csv",), self._csv, {"Export weights": None})
            pages["What if a training set were reweighted?"] = ui.VBox(
                [self.label, weights, export]
            )
        if subject.stops:
            self.sections.append((cutoffs := Panel(), _by_group))
            pages["What if each group had its own cutoff?"] = ui.VBox([Panel(UNLAWFUL), cutoffs])
        super().__init__(list(pages.values()), titles=list(pages))
        self.observe(self.refresh, "selected_index")
        self.label.observe(self.refresh, "value")

    def refresh(self, *_: object) -> None:
        if self.selected_index is not None:
            panel, exhibits = self.sections[self.selected_index]
            with panel.guard():
                panel.show(exhibits(self.scenario()))

    def _reweighed(self, now: Scenario) -> list[Weight]:
        return reweighing(now.tally, now.by, self.label.value)

    def _weights(self, now: Scenario) -> Iterator[Exhibit]:
        weights = self._reweighed(now)
        yield Paragraph(
            "With these weights, each group that has both labels has the same share of favourable "
            "ones (Kamiran and Calders, 2012). They do not show what a retrained tool would do: "
            "that takes a new audit."
        )
        if stuck := [group_label(x.group) for x in weights if x.value is None]:
            text = f"No weights can balance a group that has only one label: {w.groups(stuck, 6)}."
            yield Note(text, warning=True)
        columns = [
            Column("Group", lambda weight: group_label(weight.group)),
            Column("Label", lambda weight: w.capital(_label(weight))),
            Column(w.capital(now.terms.people), "people", w.number),
            Column("Weight", "value", lambda value: w.decimal(value, 3)),
        ]
        caption = w.sentences(
            f"Weights by {now.terms.grouping(now.by)}", now.job and f"in {now.job}"
        )
        yield Table(
            caption, weights, columns, "People whose group or label is unknown get no weight."
        )

    def _csv(self, _: Path) -> str:
        now, out = self.scenario(), io.StringIO()
        job = {} if now.job is None else {now.subject.audit.by_name or "job": now.job}
        writer = csv.writer(out)
        writer.writerow([*map(as_cell, [*job, *now.by]), self.label.value, "people", "weight"])
        for x in self._reweighed(now):
            names = [*job.values(), *map(str, x.group.values())]
            writer.writerow([*map(as_cell, names), _label(x), x.people, x.value])
        return "\ufeff" + out.getvalue()  # tells Excel that this is UTF-8


def _label(weight: Weight) -> str:
    return "favourable" if weight.favourable else "unfavourable"


def _by_group(now: Scenario) -> Iterator[Exhibit]:
    cutoffs, outcome = cutoffs_by_group(now.tally, now.by, now.cutoff)
    before, after = now.table(selected(now.at_cutoff)), now.table(outcome)
    rows = [row for row in zip(before.rows, cutoffs, after.rows, strict=True) if row[0].rate.total]
    did = w.capital(now.terms.selected)
    columns = [
        Column("Group", lambda row: row[0].rate.label),
        Column(f"{did} at {exactly(now.cutoff)}", lambda row: row[0].rate.count, w.number),
        Column("Rate", lambda row: row[0].rate.value, w.percent),
        Column("Own cutoff", 1, lambda cutoff: w.NA if cutoff is None else exactly(cutoff)),
        Column(f"{did} then", lambda row: row[2].rate.count, w.number),
        Column("Rate then", lambda row: row[2].rate.value, w.percent),
    ]
    note = "Tied scores and small groups keep the rates from being exactly equal."
    yield Table("Cutoffs that would give each group the overall rate", rows, columns, note)
