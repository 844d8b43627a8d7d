"""Setting up an audit in four steps."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.report.authored import read_authored
from auditlib.report.superseded import read_superseded
from auditlib.results import words as w
from auditlib.results.exhibits import Facts, Heading, Note, Paragraph
from auditlib.results.figures import defined
from auditlib.settings.audit import Audit
from auditlib.settings.framework import Framework
from auditlib.workbench import steps
from auditlib.workbench.data_step import DataStep
from auditlib.workbench.draft import Draft
from auditlib.workbench.files import AUDITS, YAML, SaveAs, protected, shown
from auditlib.workbench.form import Form
from auditlib.workbench.messages import in_words, title_of
from auditlib.workbench.questions import Questions
from auditlib.workbench.reading import Reader
from auditlib.workbench.recovery import remember
from auditlib.workbench.running import Runner
from auditlib.workbench.widgets import Panel, button, fill, hint, row, visible

TITLES = ["1. Framework", "2. System and auditor", "3. Data", "4. Review and run"]


class Setup(ui.VBox):
    def __init__(
        self,
        draft: Draft,
        reader: Reader,
        ran: Callable[[Path], object],
        explore: Callable[[Draft], object],
    ) -> None:
        self.draft, self.reader, self.runner = draft, reader, Runner(ran)
        self.form = Form(draft, self._changed)
        self.review, self.reading, self.problem = Panel(), Panel(), Panel()
        self.facts, self.method = ui.VBox(), ui.VBox()
        self.first = steps.FrameworkStep(self.form, self._choose)
        self.data = DataStep(self.form, self._build_method)
        self.questions = Questions(self.form, self._answered)
        own = draft.source and not protected(draft.path)
        name = draft.save_as or shown(draft.path if own else AUDITS / "audit.yml")
        actions = {"Save and run": self._run, "Save": self._saved}
        self.save = SaveAs(name, YAML, self._text, actions, draft.seen, self._losses)
        self.save.name.observe(self._renamed, "value")
        self.whole = row(button("Check the whole file", self._read, self.reading))
        checked = ui.VBox([self.whole, self.reading, self.questions])
        look = row(button("Explore this audit", lambda: explore(draft), self.save.message))
        last = [self.method, self.review, checked, self.save, self.runner, look]
        pages = [self.first, self.facts, ui.VBox([self.data, checked]), ui.VBox(last)]
        self.tabs = ui.Tab(pages, titles=TITLES, selected_index=draft.step)
        saves = hint("The form saves itself as you type, and comes back after a restart.")
        self.back = button("Previous step", lambda: self._advance(-1), self.problem).add_class(
            "top"
        )
        self.next = button("Next step", lambda: self._advance(1), self.problem, "primary")
        self.tabs.observe(self._turned, "selected_index")
        super().__init__([row(self.back, saves), self.tabs, self.problem, row(self.next)])
        self._build()
        self.check()

    def _advance(self, by: int) -> None:
        self.tabs.selected_index = min(max(self.draft.step + by, 0), len(TITLES) - 1)
        self.back.focus()  # which scrolls to the top of the step

    def _turned(self, _: object) -> None:
        self.draft.step = self.tabs.selected_index or 0
        self.form.reread()
        self._changed()

    def _renamed(self, change: Any) -> None:
        self.draft.save_as = change.new
        self._remember()

    def _choose(self, framework: str) -> None:
        self.draft.choose_framework(framework.strip())
        self._build()

    def _answered(self) -> None:
        self.data.sources.look()
        self._build()
        self._changed()

    def _law(self) -> Framework | None:
        try:
            return self.draft.framework()
        except InputError:
            return None

    def _build(self) -> None:
        """The controls are made afresh from the draft, which holds all that was typed."""
        self.first.show(law := self._law())
        self.form.required = law.required_facts if law else ()
        visible(self.data, law)
        if not law:
            for box in (self.facts, self.method):
                fill(box, [Panel(Paragraph("Choose a framework first."))])
            return
        fill(self.facts, [*steps.system_step(self.form, law)])
        self.data.build()

    def _build_method(self) -> None:
        fill(self.method, [*steps.method_step(self.form, self.draft.framework(), self.data.labels)])

    def _changed(self) -> None:
        if self.data.sources.stale:
            self.data.sources.look()
            self.data.build()
        self.check()
        if self.draft.unsaved:
            self.runner.outdate()
            self.save.message.show()
        self._remember()

    def _remember(self) -> None:
        with self.problem.guard():
            remember(self.draft)

    def check(self) -> None:
        self.form.clear()
        self.reading.show()
        self.problem.show()
        visible(self.back, self.draft.step)
        visible(self.next, self.draft.step < len(TITLES) - 1)
        visible(self.whole, self.data.sources.main.found and not self.data.sources.small)
        try:
            self.draft.framework()
        except InputError as error:
            self.form.fields["framework"].problem.warn(str(error))
            return
        try:
            audit = self.draft.audit()
            read_authored(audit.report, audit.folder)
            read_superseded(audit)
            self.review.show([Heading("Review"), *self.data.set_aside(), _summary(audit)])
            if self.data.sources.small or self.reader.has_read(audit):
                self._show_reading(audit)
        except InputError as error:
            self.review.warn(*self.form.place(error))
        self.data.check()

    def _read(self) -> None:
        self.reading.say("Reading…")
        self._show_reading(self.draft.audit())

    def _show_reading(self, audit: Audit) -> None:
        try:
            records = self.reader.records(audit)
        except InputError as error:
            self.questions.show([], [])
            self.reading.warn(*self.form.place(error))
            return
        if not records:
            self.questions.show([], [])
            return
        every = [*records.tally.questions, *(question for question, _ in records.tally.accepted)]
        if self.questions.settle(every):
            records = defined(self.reader.records(self.draft.audit()))
        tally, asked = records.tally, {question.observed for question in records.tally.questions}
        read = (
            f"Read {tally.count.sum():,} {tally.unit}, of whom {tally.unknown:,} lack an attribute."
        )
        warnings = (
            Note(in_words(own.message), "Warning.")
            for own in tally.warnings
            if own.message not in asked
        )
        self.reading.show([Heading("The whole file"), Paragraph(read), *warnings])
        self.questions.show(tally.questions, [question for question, _ in tally.accepted])

    def _text(self, target: Path) -> str:
        if self.draft.get("accept"):  # the file may have changed since its reasons were given
            with suppress(InputError):  # an audit that is not yet whole is saved all the same
                self._show_reading(self.draft.audit())
        return self.draft.text(target)

    def _losses(self, _: Path) -> Iterator[str]:
        return steps.set_aside(self.draft)

    def _saved(self, _: Path) -> None:
        self.draft.kept = self.draft.content
        self._remember()

    def _run(self, path: Path) -> None:
        self._saved(path)
        self.draft.audit()
        self.runner.start(path)


def _summary(audit: Audit) -> Facts:
    terms, rules = audit.terms, audit.rules
    measured = [
        f'{title_of(role.split("."))} in "{part.column}"'
        for role, part in audit.outcome_columns.items()
    ]
    pairs = {
        "Framework": audit.framework.name,
        "Title": audit.title,
        "Corrects": old.bundle if (old := audit.report.supersedes) else "",
        "Previous audit": audit.previous,
        "A what-if": "Its decisions were never made, so it stays a draft." if audit.what_if else "",
        "Data": audit.data.path if audit.data else "None",
        "Model": audit.model.name if audit.model else "",
        "Outcomes": w.listed(measured),
        "Tools": w.groups(tool.name for tool in audit.tools),
        "Joined to": w.listed(own.path for own in audit.data.join) if audit.data else "",
        "Filtered by": w.listed(audit.data.where) if audit.data else "",
        "One row for each": w.listed(one.columns)
        if audit.data and (one := audit.data.one_per)
        else "",
        "Controls": w.listed(own.column for own in audit.controls),
        "Tables by": w.capital("; ".join(map(terms.grouping, audit.groupings))),
        "Within each": audit.by_name or "",
        "Rules": f"Flag a ratio under {rules.limit}. No ratio for a group under {rules.small}.",
    }
    return Facts(pairs)
