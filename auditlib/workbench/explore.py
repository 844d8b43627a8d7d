"""The controls for exploring an audit's data."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.intake.interpreting import refuse_huge_tables
from auditlib.intake.records import Records
from auditlib.report.cover import banners
from auditlib.results import words as w
from auditlib.results.exhibits import Heading, Note
from auditlib.results.figures import defined
from auditlib.settings.audit import Audit
from auditlib.settings.audit_file import Overrides
from auditlib.settings.columns import Score, shortlist_size
from auditlib.settings.loading import validate
from auditlib.tally import Tally
from auditlib.workbench.draft import Draft
from auditlib.workbench.files import AUDITS, YAML, SaveAs
from auditlib.workbench.further import as_cell, further_sections, opening_lines
from auditlib.workbench.messages import check_cutoff, in_words
from auditlib.workbench.mitigations import Mitigations
from auditlib.workbench.running import Runner
from auditlib.workbench.scenario import AT_CUTOFF, Explored, Scenario
from auditlib.workbench.widgets import Confirm, Dial, Panel, fill, hint, labelled, row, visible


def _control(kind: Any, label: str, **options: Any) -> Any:
    return labelled(kind, label, width=420, indent=120, **options)


Done = Callable[[Path], object]
Kept = Callable[[Path, Confirm], object]


def explorers(
    draft: Draft, audit: Audit, records: Records, kept: Kept, ran: Done
) -> list[ui.Widget]:
    """The controls and, with several tools, a choice of which one they show. `kept` is told of a
    saved exploration, and `ran` of its bundle."""
    whole = records.tally

    def page(own: Audit, tally: Tally) -> ui.Widget:
        if any(map(tally.has, ("decision", "score", "above_median", "tier"))):
            return Explorer(draft, own, tally, whole, kept, ran)
        return ui.VBox([Panel(*_notices(whole)), *further_sections(draft, own, tally)])

    if not audit.tools:
        return [page(audit, whole)]

    def show(*_: object) -> None:
        fill(box, [page(audit.each_tool[tool.value], whole.tools[tool.value])])

    tool, box = _control(ui.Dropdown, "Tool", options=list(whole.tools)), ui.VBox()
    tool.observe(show, "value")
    show()
    return [tool, box]


def _notices(tally: Tally, *, recorded: bool = True) -> Iterator[Note]:
    """What is said of the recorded decision does not hold for those that a cutoff would make."""
    held = (own for own in tally.warnings if recorded or own.code != "decision_contradicts_cutoff")
    for note in banners(tally, held, asked=len(tally.questions)):
        yield replace(note, text=in_words(note.text))


class Explorer(ui.VBox):
    def __init__(
        self, draft: Draft, audit: Audit, tally: Tally, whole: Tally, kept: Kept, ran: Done
    ) -> None:
        self.draft, self.subject, self.whole, self.kept = draft, Explored(audit, tally), whole, kept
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
        self.mitigations = Mitigations(subject, partial(self.scenario, at_cutoff=True))
        reason = audit.overrides.reason
        self.reason = labelled(ui.Text, "Reason for departing", value=reason)
        self.reason.placeholder = "If you changed the threshold or the share"
        name = (AUDITS / "explored.yml").as_posix()
        self.runner, self.notices, self.code = Runner(ran), Panel(), ui.HTML()
        actions = {"Run this audit": self._run, "Save as an audit file": self._saved}
        self.save = SaveAs(name, YAML, self._text, actions, each_is_new=True)
        self.python = ui.Accordion([self.code], titles=["The Python for this table"])
        self.python.observe(self._show_code, "selected_index")
        for control in (self.by, self.metric, self.job, self.threshold.text, self.min_share.text):
            control.observe(self.refresh, "value")
        self.cutoff.text.observe(self._cutoff_moved, "value")
        self.shortlist.observe(lambda _: self._show_metric("shortlist"), "value")
        controls = [self.by, self.metric, self.job, self.cutoff, self.shortlist]
        controls += [self.threshold, self.min_share]
        super().__init__(
            [
                self.notices,
                row(ui.VBox(controls, layout={"margin": "0 20px 0 0"}), self.trade),
                self.results,
                self.python,
                self.mitigations,
                *further_sections(draft, audit, tally),
                Panel(Heading("Keep these settings")),
                hint(
                    "The saved audit's report has the table above, and is titled as a what-if if "
                    "a cutoff makes its decisions."
                ),
                self.reason,
                self.save,
                self.runner,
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

    def scenario(self, *, at_cutoff: bool = False) -> Scenario:
        """Only the controls that the metric uses must be valid, or those of `at_cutoff`."""
        typed = {"threshold": self.threshold.text.value, "min_share": self.min_share.text.value}
        rules = validate(Overrides, {k: v for k, v in typed.items() if v.strip()}, "The controls")
        if rules.threshold is None or rules.min_share is None:
            raise InputError("Give a number for the threshold, and for the smallest share.")
        refuse_huge_tables(self.subject.jobs[None], [self.by.value])
        metric, job = self.metric.value, list(self.subject.jobs)[self.job.value]
        cutoff = self._cutoff() if at_cutoff or metric in AT_CUTOFF else 0
        size = self._size() if metric == "shortlist" and not at_cutoff else 1
        return Scenario(
            self.subject, self.by.value, metric, job, cutoff, size, rules.threshold, rules.min_share
        )

    def _cutoff(self) -> float:
        if not (typed := self.cutoff.text.value.strip()):
            raise InputError("Give a number for the cutoff.")
        check_cutoff(typed, self.subject.stops)
        return defined(validate(Score, {"column": "any", "cutoff": typed}, "The controls").cutoff)

    def _size(self) -> int | str:
        if not self.shortlist.value.strip():
            raise InputError("Give the shortlist a size such as 250, or a share such as 10%.")
        return shortlist_size(self.shortlist.value)

    def refresh(self, *_: object) -> None:
        """Bad input replaces the figures that use it, which would otherwise seem to answer it."""
        self.runner.outdate()
        self.save.message.show()
        self.notices.show(_notices(self.whole, recorded=self.metric.value not in AT_CUTOFF))
        with self.results.guard():
            now = self.scenario()
            self.threshold.follow(now.threshold)
            self.min_share.follow(now.min_share)
            self.results.show(now.exhibits())
        if self.subject.stops:
            with self.trade.guard():
                now = self.scenario(at_cutoff=True)
                self.cutoff.follow(now.cutoff)
                self.trade.show(now.trade())
        self.mitigations.refresh()
        self._show_code()

    def _show_code(self, *_: object) -> None:
        self.code.value = ""
        if self.python.selected_index is not None:
            with suppress(InputError):  # it stands in place of the table
                lines = self.scenario().python()
                tool = self.subject.jobs[None].tool
                self.code.value = as_cell([*opening_lines(self.draft, tool), *lines])

    def _saved(self, path: Path) -> None:
        self.kept(path, self.save.confirm)

    def _run(self, path: Path) -> None:
        if not self.runner.busy:
            self._saved(path)
        self.runner.start(path)

    def _text(self, target: Path) -> str:
        return self.scenario().written(self.draft, self.reason.value).text(target)
