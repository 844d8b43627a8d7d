"""An audit run in the background, with its status and then links to its bundle."""

from collections.abc import Callable
from html import escape
from pathlib import Path
from threading import Thread
from urllib.parse import quote

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.publish.bundle import run_audit
from auditlib.results import words as w
from auditlib.stored.results import read_results
from auditlib.workbench.files import shown
from auditlib.workbench.widgets import Panel

FILES = {"PDF": "report.pdf", "HTML": "report.html", "Notebook": "report.ipynb"}
FILES |= {"JSON": "results.json", "Spreadsheet": "results.xlsx", "Public summary": "summary.pdf"}


def links(bundle: Path) -> str:
    """These go to the browser: JupyterLab's own editors would save checkpoints in the bundle."""
    return "".join(
        f'<a href="/files/{escape(quote(shown(bundle / name)))}" target="_blank">{label}</a>'
        for label, name in FILES.items()
        if (bundle / name).is_file()
    )


class Runner(ui.VBox):
    def __init__(self, done: Callable[[Path], object]) -> None:
        self.done, self.status, self.links = done, Panel(), ui.HTML()
        self.thread: Thread | None = None
        self.running: object = None
        super().__init__([self.status, self.links])

    @property
    def busy(self) -> bool:
        return bool(self.thread and self.thread.is_alive())

    def clear(self) -> None:
        if not self.busy:
            self.status.value = self.links.value = ""

    def start(self, audit_file: Path) -> None:
        """A second click on the same run is no request for another."""
        asked = audit_file.resolve(), audit_file.read_bytes()
        if self.busy and asked == self.running:
            return
        if self.busy:
            raise InputError(f"Saved {shown(audit_file)}. Run it when the present run has ended.")
        self.links.value, self.running = "", asked
        self.thread = Thread(target=self._run, args=[audit_file.absolute()])
        self.thread.start()

    def _run(self, audit_file: Path) -> None:
        with self.status.guard():
            bundle = run_audit(audit_file, progress=lambda at: self.status.say(f"Running: {at}"))
            found = read_results(bundle)
            draft = (
                " It is a draft: its cover says what it lacks." if found.status == "draft" else ""
            )
            draft = " It is a what-if." if found.what_if else draft
            drawn = w.counted(len(found.conclusions), "conclusion")
            self.status.say(f"Finished, with {drawn}. The bundle is {shown(bundle)}.{draft}")
            self.links.value = links(bundle)
            self.done(bundle)
