"""The controls for exploring an audit's data."""

from itertools import combinations
from pathlib import Path
from typing import Any

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.intake.interpreting import refuse_huge_tables
from auditlib.intake.records import Records
from auditlib.report.cover import banners
from auditlib.results import words as w
from auditlib.results.exhibits import Heading
from auditlib.settings.audit import Audit
from auditlib.settings.audit_file import Overrides
from auditlib.settings.columns import Score, shortlist_size
from auditlib.settings.loading import validate
from auditlib.tally import Tally
from auditlib.workbench.draft import Draft
from auditlib.workbench.files import AUDITS, YAML, SaveAs
from auditlib.workbench.mitigations import Mitigations
from auditlib.workbench.scenario import AT_CUTOFF, Explored, Scenario
from auditlib.workbench.widgets import Dial, Panel, hint, labelled, row, visible


def _control(kind: Any, label: str, **options: Any) -> Any:
    return labelled(kind, label, width=420, indent=120, **options)


def explorers(draft: Draft, audit: Audit, records: Records) -> list[ui.Widget]:
    """The controls and, with several tools, a choice of which one they show."""
    whole, box = records.tally, ui.VBox()
    if not audit.tools:
        return [Explorer(draft, audit, whole, whole)]

    def show(*_: object) -> None:
        box.children = [
            Explorer(draft, audit.each_tool[tool.value], whole.tools[tool.value], whole)
        ]

    tool = _control(ui.Dropdown, "Tool", options=list(whole.tools))
    tool.observe(show, "value")
    show()
    return [tool, box]


class Explorer(ui.VBox):
    def __init__(self, draft: Draft, audit: Audit, tally: Tally, notices: Tally) -> None:
        self.draft, self.subject = draft, Explored(audit, tally)
        subject, terms = self.subject, self.subject.terms
        pairs = combinations(audit.attributes, 2)
        groupings = audit.groupings + [
            by for by in pairs if set(by) not in map(set, audit.groupings)
        ]
        named = [(w.capital(terms.grouping(by)), by) for by in groupings]
        self.by = _control(ui.Dropdown, "Groups", options=named, value=subject.widest_gap())
        self.metric = _control(ui.Dropdown, "Metric", options=subject.metrics())
        jobs = [("All together" if job is None else job, i) for i, job in enumerate(subject.jobs)]
        self.job = _control(ui.Dropdown, w.capital(terms.stratum), options=jobs)
        middle = subject.stops[len(subject.stops) // 2] if subject.stops else 0
        start = middle if subject.real is None else subject.real
        self.cutoff = Dial("Score cutoff", subject.stops, start)
        size = str(audit.shortlists[0]) if audit.shortlists else "10%"
        self.shortlist = _control(ui.Text, "Shortlist size", value=size, continuous_update=False)
        self.threshold = Dial("Threshold", [n / 100 for n in range(50, 101)], audit.threshold)
        self.min_share = Dial("Smallest share", [n / 200 for n in range(21)], audit.min_share)
        visible(self.job, len(jobs) > 1)
        visible(self.cutoff, subject.stops)
        visible(self.shortlist, subject.stops)

        self.trade, self.results = Panel().add_class("beside"), Panel()
        self.mitigations = Mitigations(subject, self.scenario)
        reason = audit.overrides.reason
        self.reason = labelled(ui.Text, "Reason for departing", value=reason)
        self.reason.placeholder = "If you changed the threshold or the share"
        name = (AUDITS / "explored.yml").as_posix()
        self.save = SaveAs(name, YAML, self._text, {"Save as an audit file": None})
        for control in (self.by, self.metric, self.job, self.threshold.text, self.min_share.text):
            control.observe(self.refresh, "value")
        self.cutoff.text.observe(self._cutoff_moved, "value")
        self.shortlist.observe(lambda _: self._show_metric("shortlist"), "value")
        controls = [self.by, self.metric, self.job, self.cutoff, self.shortlist]
        controls += [self.threshold, self.min_share]
        super().__init__(
            [
                Panel(*banners(notices, notices.warnings)),
                row(ui.VBox(controls, layout={"margin": "0 20px 0 0"}), self.trade),
                self.results,
                self.mitigations,
                Panel(Heading("Keep these settings")),
                hint(
                    "The saved audit's report has the table above, and is titled as a what-if if "
                    "a cutoff makes its decisions."
                ),
                self.reason,
                self.save,
            ]
        )
        self.refresh()

    def _cutoff_moved(self, _: object) -> None:
        errors = self.metric.value in ("errors", AT_CUTOFF[1])
        self._show_metric(AT_CUTOFF[errors])

    def _show_metric(self, metric: str) -> None:
        """Moving a control brings up the metric that it governs."""
        if self.metric.value == metric:
            self.refresh()
        else:
            self.metric.value = metric

    def scenario(self) -> Scenario:
        typed = {"threshold": self.threshold.text.value, "min_share": self.min_share.text.value}
        rules = validate(Overrides, typed, "The controls")
        score = validate(Score, {"column": "any", "cutoff": self.cutoff.text.value}, "The controls")
        if rules.threshold is None or rules.min_share is None or score.cutoff is None:
            raise InputError("Give a number for the cutoff, the threshold and the share.")
        refuse_huge_tables(self.subject.jobs[None], [self.by.value])
        return Scenario(
            self.subject,
            self.by.value,
            self.metric.value,
            list(self.subject.jobs)[self.job.value],
            score.cutoff,
            shortlist_size(self.shortlist.value),
            rules.threshold,
            rules.min_share,
        )

    def refresh(self, *_: object) -> None:
        """Bad input replaces the figures, which would otherwise seem to answer it."""
        trade = []
        with self.results.guard():
            now = self.scenario()
            self.cutoff.follow(now.cutoff)
            self.threshold.follow(now.threshold)
            self.min_share.follow(now.min_share)
            trade = list(now.trade()) if self.subject.stops else []
            self.results.show(now.exhibits())
        self.trade.show(trade)
        self.mitigations.refresh()

    def _text(self, target: Path) -> str:
        return self.scenario().written(self.draft, self.reason.value).text(target)
