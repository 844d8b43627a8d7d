"""The whole workbook: its three pages, and the audit file that they work on."""

import gc
import os
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.resources import DEFAULT_AUDIT, EXAMPLES, NOTEBOOKS
from auditlib.results.exhibits import Heading, Paragraph
from auditlib.startup import FOLDER
from auditlib.text.replay import replay
from auditlib.workbench.draft import Draft
from auditlib.workbench.explore import explorers
from auditlib.workbench.files import audit_files, shown
from auditlib.workbench.history import History
from auditlib.workbench.pairs import PairBrowser
from auditlib.workbench.reading import Reader
from auditlib.workbench.recovery import recall, remember
from auditlib.workbench.setup import Setup
from auditlib.workbench.sources import stamp
from auditlib.workbench.widgets import STYLE, Confirm, Panel, button, discard, fill, labelled, row

EXAMPLE = "Example: "


class Workbook(ui.VBox):
    """With no audit file it explores the default example and starts an empty form, so that none
    of the example's made-up facts find their way into a real audit. The last draft comes back."""

    def __init__(self, audit: str | Path | None = None) -> None:
        self.reader, self.history, self.message = Reader(), History(), Panel()
        self.confirm = Confirm(self.message)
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
        last, nothing = None, Draft.new()
        self.explored: tuple[Draft, object, object] = nothing, nothing.content, []
        """What Explore shows: a draft, its content then, and the state of its files."""
        with self.message.guard():
            last = recall()
        self._edit(last or Draft.new())
        with self.message.guard():
            if last and last.unsaved:
                self._fill_explorer(last)
                self.tabs.selected_index = 1
                self.message.say("This is the draft that you had not yet saved.")
            if audit and not (last and last.unsaved and last.path == Path(audit).absolute()):
                self._replace(Draft.open(Path(audit)), remembered=False)
            elif not self.exploring.children:
                self._fill_explorer(
                    last if last and last.get("data") else Draft.open(DEFAULT_AUDIT)
                )

    def _turned(self, _: object) -> None:
        self.file.options = _audit_files()
        if self.tabs.selected_index == 2:
            self.history.refresh()
        self.setup.runner.relink()
        self.setup.form.reread()
        source, content, files = self.explored
        changed = source is self.setup.draft and source.content != content
        if self.tabs.selected_index == 0 and (changed or stamp(source) != files):
            self._fill_explorer(source)

    def _ran(self, bundle: Path) -> None:
        self.history.choose(bundle)

    def _open(self) -> None:
        if not (name := self.file.value.strip()):
            raise InputError("Type the path of an audit file, or choose one from the list.")
        example = EXAMPLES / name.removeprefix(EXAMPLE) / "audit.yml"
        self._replace(Draft.open(example if name.startswith(EXAMPLE) else Path(name).expanduser()))

    def _replace(self, draft: Draft, *, remembered: bool = True) -> None:
        def load() -> None:
            asked = self.setup.draft.unsaved
            self._edit(draft)
            self.history.runner.clear()
            if remembered or asked:
                remember(draft)
            self._fill_explorer(draft)
            if not draft.source:
                self.tabs.selected_index = 1

        self._unless_unsaved("Discard them?", load, self.confirm)

    def _unless_unsaved(
        self, question: str, action: Callable[[], object], confirm: Confirm
    ) -> None:
        self.message.show()
        self.confirm.dismiss()
        if self.setup.draft.unsaved:
            question = f"The four steps hold changes that are not saved. {question}"
            confirm.ask(question, "Discard", action)
        else:
            action()

    def _edit(self, draft: Draft) -> None:
        self.setup: Setup = Setup(draft, self.reader, self._ran, self.explore)
        fill(self.setting_up, [self.setup])

    def _kept(self, explored: Draft, path: Path, confirm: Confirm) -> None:
        """A saved exploration becomes the audit of the four steps, so that they run it too."""

        def load() -> None:
            self._edit(Draft.open(path))
            remember(self.setup.draft)

        if self.setup.draft.content == explored.content:  # the saved file has all that it had
            load()
        else:
            self._unless_unsaved(f"Discard them, to carry on with {shown(path)}?", load, confirm)

    def explore(self, draft: Draft) -> None:
        self._fill_explorer(draft)
        self.tabs.selected_index = 0

    def _fill_explorer(self, draft: Draft) -> None:
        self.explored = draft, draft.content, stamp(draft)
        top, draft = Panel(Paragraph("Reading…")), draft.copy()
        fill(self.exploring, [top])
        if not (draft.source or draft.get("data")):
            top.say("To explore an audit, open one, or set one up with its data.")
            return
        with top.guard():
            audit, parts = draft.audit(), []
            if records := self.reader.records(audit):
                parts += explorers(draft, audit, records, partial(self._kept, draft), self._ran)
            if audit.model and audit.probe:
                parts.append(PairBrowser(replay(audit.model, audit.probe, audit.folder)))
            nothing = [] if parts else [Paragraph("This audit has no data or texts to explore.")]
            data = [Paragraph(f"The data is {audit.data.path}.")] if audit.data else []
            top.show([Heading(audit.title or "Untitled audit"), *data, *nothing])
            fill(self.exploring, [top, *parts])


def _audit_files() -> list[str]:
    examples = [EXAMPLE + path.parent.name for path in EXAMPLES.glob("*/audit.yml")]
    return [path.as_posix() for path in audit_files()] + sorted(examples)


_OPEN: dict[tuple[Path, str], Workbook] = {}


def workbook(audit: str | Path | None = None) -> Workbook:
    """Move to the working folder, and open the workbook there. Called again, as after a reload, it
    gives the same one, just as it was left."""
    if folder := os.environ.get(FOLDER):
        os.chdir(folder)
    elif Path.cwd() == NOTEBOOKS.resolve():
        os.chdir("..")
    if (key := (Path.cwd(), str(audit))) not in _OPEN:
        while _OPEN:
            discard(_OPEN.popitem()[1])
        import_module("scipy.stats")  # SciPy would load it at its first use, and stall a control
        # Otherwise the collector now and then walks every imported library, and stalls a control.
        gc.collect()
        gc.freeze()
        _OPEN[key] = Workbook(audit)
    return _OPEN[key]
