"""The whole workbook: its three pages, and the audit file that they work on."""

import gc
import os
from pathlib import Path

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.resources import DEFAULT_AUDIT, EXAMPLES, NOTEBOOKS
from auditlib.results.exhibits import Heading, Paragraph
from auditlib.text.replay import replay
from auditlib.workbench.draft import Draft
from auditlib.workbench.explore import explorers
from auditlib.workbench.files import AUDITS
from auditlib.workbench.history import History
from auditlib.workbench.launch import FOLDER
from auditlib.workbench.pairs import PairBrowser
from auditlib.workbench.reading import Reader
from auditlib.workbench.running import Runner
from auditlib.workbench.setup import Setup
from auditlib.workbench.widgets import STYLE, Confirm, Panel, button, labelled, row

EXAMPLE = "Example: "


class Workbook(ui.VBox):
    """With no audit file it explores the default example and starts an empty form, so that none
    of the example's made-up facts find their way into a real audit."""

    def __init__(self, audit: str | Path | None = None) -> None:
        self.reader, self.history, self.message = Reader(), History(), Panel()
        self.runner, self.confirm = Runner(self._ran), Confirm(self.message)
        self.file = labelled(ui.Combobox, "Audit file", indent=70, options=_audit_files())
        self.file.placeholder = "Type a path, or choose a file or an example"
        self.exploring, self.setting_up = ui.VBox(), ui.VBox()
        pages = [self.exploring, self.setting_up, self.history]
        self.tabs = ui.Tab(pages, titles=["Explore", "Set up an audit", "Past audits"])
        self.tabs.observe(self._turned, "selected_index")
        opening = button("Open", self._open, self.message)
        new = button("New audit", lambda: self._replace(Draft.new()), self.message)
        top = row(self.file, opening, new)
        super().__init__([ui.HTML(STYLE), top, self.confirm, self.message, self.tabs])
        self.add_class("audit")
        self._edit(Draft.new())
        with self.message.guard():
            if audit is None:
                self.explore(Draft.open(DEFAULT_AUDIT))
            else:
                self._load(Draft.open(Path(audit)))

    def _turned(self, _: object) -> None:
        self.file.options = _audit_files()
        if self.tabs.selected_index == 2:
            self.history.refresh()

    def _ran(self, _: Path) -> None:
        self.history.refresh()

    def _open(self) -> None:
        if not (name := self.file.value.strip()):
            raise InputError("Type the path of an audit file, or choose one from the list.")
        example = EXAMPLES / name.removeprefix(EXAMPLE) / "audit.yml"
        self._replace(Draft.open(example if name.startswith(EXAMPLE) else Path(name).expanduser()))

    def _replace(self, draft: Draft) -> None:
        self.message.show()
        if self.setup.unsaved:
            question = "The four steps hold changes that are not saved. Discard them?"
            self.confirm.ask(question, "Discard", lambda: self._load(draft))
        else:
            self._load(draft)

    def _load(self, draft: Draft) -> None:
        self._edit(draft)
        if draft.source:
            self._fill_explorer(draft)
        else:
            self.tabs.selected_index = 1

    def _edit(self, draft: Draft) -> None:
        self.setup = Setup(draft, self.reader, self.runner, self.explore)
        self.setting_up.children = [self.setup]

    def explore(self, draft: Draft) -> None:
        self._fill_explorer(draft)
        self.tabs.selected_index = 0

    def _fill_explorer(self, draft: Draft) -> None:
        top = Panel(Paragraph("Reading…"))
        self.exploring.children = [top]
        with top.guard():
            audit, parts = draft.audit(), []
            if records := self.reader.records(audit):
                parts += explorers(draft.copy(), audit, records)
            if audit.model and audit.probe:
                parts.append(PairBrowser(replay(audit.model, audit.probe, audit.folder)))
            nothing = [] if parts else [Paragraph("This audit has no data or texts to explore.")]
            top.show([Heading(audit.title or "Untitled audit"), *nothing])
            self.exploring.children = [top, *parts]


def _audit_files() -> list[str]:
    own = [path.as_posix() for folder in (Path(), AUDITS) for path in folder.glob("*.y*ml")]
    examples = [EXAMPLE + path.parent.name for path in EXAMPLES.glob("*/audit.yml")]
    return sorted(own) + sorted(examples)


def workbook(audit: str | Path | None = None) -> Workbook:
    """Move to the working folder, and open the workbook there."""
    if folder := os.environ.get(FOLDER):
        os.chdir(folder)
    elif Path.cwd() == NOTEBOOKS.resolve():
        os.chdir("..")
    # Otherwise the collector now and then walks every imported library, and stalls a control.
    gc.collect()
    gc.freeze()
    return Workbook(audit)
