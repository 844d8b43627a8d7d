"""An audit run in the background, with its status and then links to its bundle."""

import datetime as dt
from collections.abc import Callable
from html import escape
from pathlib import Path
from threading import Thread
from urllib.parse import quote

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.publish.bundle import run_audit
from auditlib.publish.manifest import SIGNED
from auditlib.results import words as w
from auditlib.results.exhibits import Note
from auditlib.stored.results import read_results
from auditlib.workbench.files import shown
from auditlib.workbench.widgets import Panel

FILES = {"PDF": "report.pdf", "HTML": "report.html", "Notebook": "report.ipynb"}
FILES |= {"JSON": "results.json", "Spreadsheet": "results.xlsx", "Public summary": "summary.pdf"}
_NEXT = {
    "final": "It is final. Once it is reviewed, sign it under Past audits.",
    "draft": "It is a draft: its cover says what it lacks.",
    "what-if": "It is a what-if.",
}


def links(bundle: Path) -> str:
    """These go to the browser: JupyterLab's own editors would save checkpoints in the bundle."""

    def link(label: str, path: Path) -> str:
        if (signed := bundle / SIGNED / path.name).is_file():
            label, path = f"{label} (signed)", signed
        return f'<a href="/files/{escape(quote(shown(path)))}" target="_blank">{label}</a>'

    return "".join(link(k, bundle / name) for k, name in FILES.items() if (bundle / name).is_file())


class Runner(ui.VBox):
    """What it shows stays until the next run, and says which run it is of."""

    def __init__(self, done: Callable[[Path], object]) -> None:
        self.done, self.status, self.links, self.since = done, Panel(), ui.HTML(), Panel()
        self.thread: Thread | None = None
        self.running: object = None
        self.which = ""
        self.bundle: Path | None = None
        super().__init__([self.since, self.status, self.links])

    @property
    def busy(self) -> bool:
        return bool(self.thread and self.thread.is_alive())

    def clear(self) -> None:
        if not self.busy:
            self.status.value = self.links.value = self.since.value = self.which = ""

    def outdate(self) -> None:
        if self.which:
            text = f"This run is of {self.which}. The settings on this page have changed since."
            self.since.show([Note(text, warning=True)])

    def relink(self) -> None:
        """Its bundle may have been signed or deleted."""
        self.links.value = links(self.bundle) if self.bundle else ""

    def start(self, audit_file: Path) -> None:
        """A second click on the same run is no request for another."""
        asked = audit_file.resolve(), audit_file.read_bytes()
        if self.busy and asked == self.running:
            return
        if self.busy:
            raise InputError(f"Saved {shown(audit_file)}. Run it when the present run has ended.")
        self.clear()
        self.which = f"{shown(audit_file)}, as it was saved at {dt.datetime.now():%H:%M}"
        self.bundle, self.running = None, asked
        self.thread = Thread(target=self._run, args=[audit_file.absolute()])
        self.thread.start()

    def _run(self, audit_file: Path) -> None:
        with self.status.guard():
            bundle = run_audit(audit_file, progress=lambda at: self.status.say(f"Running: {at}"))
            found = read_results(bundle)
            state = "what-if" if found.what_if else found.status
            drawn = w.counted(len(found.conclusions), "conclusion")
            self.status.say(
                f"Finished, with {drawn}. The bundle is {shown(bundle)}. {_NEXT[state]}"
            )
            self.bundle = bundle
            self.relink()
            self.done(bundle)
