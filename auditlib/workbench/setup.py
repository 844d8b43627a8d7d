"""Setting up an audit in four steps."""

from collections.abc import Callable
from pathlib import Path

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.report.cover import banners
from auditlib.results import words as w
from auditlib.results.exhibits import Facts, Heading, Paragraph
from auditlib.settings.audit import Audit
from auditlib.workbench import steps
from auditlib.workbench.data_step import DataStep
from auditlib.workbench.draft import Draft
from auditlib.workbench.files import AUDITS, YAML, SaveAs, protected, shown
from auditlib.workbench.form import Form
from auditlib.workbench.reading import Reader
from auditlib.workbench.running import Runner
from auditlib.workbench.widgets import Panel, button, row

TITLES = ["1. Framework", "2. System and auditor", "3. Data", "4. Review and run"]


class Setup(ui.VBox):
    def __init__(
        self, draft: Draft, reader: Reader, runner: Runner, explore: Callable[[Draft], object]
    ) -> None:
        self.draft, self.reader, self.runner = draft, reader, runner
        self.kept = draft.copy().content
        self.form = Form(draft, self.check)
        self.data = DataStep(self.form, self._build_data, self._build_review)
        self.review, self.reading, self.problem = Panel(), Panel(), Panel()
        own = draft.source and not protected(draft.path)
        name = shown(draft.path if own else AUDITS / "audit.yml")
        self.save = SaveAs(name, YAML, draft.text, {"Save and run": self._run, "Save": self._saved})
        self.check_data = row(button("Check the whole file", self._read, self.reading))
        self.explore = row(button("Explore this audit", lambda: explore(draft), self.save.message))
        self.pages = [ui.VBox() for _ in TITLES]
        self.tabs = ui.Tab(self.pages, titles=TITLES)
        self.next = button("Next step", self._advance, self.problem, "primary")
        self.tabs.observe(self._turned, "selected_index")
        super().__init__([self.tabs, self.problem, row(self.next)])
        self._build()
        self.check()

    @property
    def unsaved(self) -> bool:
        return self.draft.content != self.kept

    def _advance(self) -> None:
        self.tabs.selected_index += 1

    def _turned(self, _: object) -> None:
        self.next.layout.display = "none" if self.tabs.selected_index == 3 else None

    def _choose(self, framework: str) -> None:
        with self.problem.guard():
            self.draft.choose_framework(framework.strip())
            self._build()
            self.check()

    def _build(self) -> None:
        """The controls are made afresh from the draft, which holds all that was typed."""
        self.form.fields.clear()
        first = list(steps.framework_step(self.form, self._choose))
        self.pages[0].children = first
        try:
            law = self.draft.framework()
        except InputError:
            for page in self.pages[1:]:
                page.children = [Panel(Paragraph("Choose a framework first."))]
            return
        self.pages[0].children = [*first, steps.about(law)]
        self.pages[1].children = list(steps.system_step(self.form, law))
        self._build_data()

    def _build_data(self) -> None:
        law, fields = self.draft.framework(), self.form.fields
        for key in [key for key in fields if key.startswith(DataStep.KEYS)]:
            del fields[key]
        checking = [self.check_data, self.reading] if self.data.found else []
        self.pages[2].children = [*self.data.widgets(law), *checking]
        self._build_review()

    def _build_review(self) -> None:
        method = steps.method_step(self.form, self.draft.framework())
        self.pages[3].children = [*method, self.review, self.save, self.runner, self.explore]

    def check(self) -> None:
        self.form.clear()
        self.reading.show()
        self.problem.show()
        try:
            self.draft.framework()
        except InputError as error:
            self.form.fields["framework"].problem.warn(str(error))
            return
        try:
            self.review.show([Heading("Review"), _summary(self.draft.audit())])
        except InputError as error:
            self.review.warn(*self.form.place(error))
        self.data.check()

    def _read(self) -> None:
        self.check()
        self.reading.say("Reading…")
        try:
            records = self.reader.records(self.draft.audit())
        except InputError as error:
            self.reading.warn(*self.form.place(error))
            return
        if records:
            people, unknown = int(records.tally.count.sum()), records.tally.unknown
            read = Paragraph(
                f"Read {people:,} {records.tally.unit}, of whom {unknown:,} lack an attribute."
            )
            self.reading.show([read, *banners(records.tally, records.tally.warnings)])

    def _saved(self, _: Path) -> None:
        self.kept = self.draft.copy().content

    def _run(self, path: Path) -> None:
        self._saved(path)
        self.runner.start(path)


def _summary(audit: Audit) -> Facts:
    terms, rules = audit.terms, audit.rules
    measured = [f'{role} in "{part.column}"' for role, part in audit.outcome_columns.items()]
    pairs = {
        "Framework": audit.framework.name,
        "Title": audit.title,
        "Data": audit.data.path if audit.data else "None",
        "Model": audit.model.name if audit.model else "",
        "Outcomes": w.capital(w.listed(measured)),
        "Tools": w.groups(tool.name for tool in audit.tools),
        "Tables by": w.capital("; ".join(map(terms.grouping, audit.groupings))),
        "Within each": audit.by_name or "",
        "Rules": f"Flag a ratio under {rules.limit}. No ratio for a group under {rules.small}.",
    }
    return Facts(pairs)
