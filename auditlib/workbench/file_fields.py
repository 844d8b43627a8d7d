"""The controls that choose a file: an upload, a path, and a workbook's sheets."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import ipywidgets as ui

from auditlib.disk import relative
from auditlib.results import words as w
from auditlib.workbench.files import keep, shown
from auditlib.workbench.form import Form
from auditlib.workbench.sources import DataSource
from auditlib.workbench.widgets import Panel, hint, indented


class FileField(ui.VBox):
    """`then` follows each new file."""

    def __init__(
        self,
        form: Form,
        key: tuple[str, ...],
        action: str,
        advice: str,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        self.form, self.key, self.then, self.problem = form, key, then, Panel()
        self.button = ui.FileUpload(description=action, layout={"width": "190px"})
        self.button.observe(self._uploaded, "value")
        folder = shown(form.draft.path.parent)
        where = f"Or type a path, from {'the working folder' if folder == '.' else folder}."
        self.path: Any = form.field(key, advice=where, write=self._typed)
        super().__init__([indented(self.button, hint(advice), self.problem), self.path])

    def _typed(self, path: str) -> None:
        self.form.draft.set(self.key, path.strip())
        self.then()

    def _uploaded(self, _: object) -> None:
        if (files := self.button.value) and not files[0]["size"]:
            self.problem.warn(f"The file {files[0]['name']} is empty. Save it again.")
        elif files and files[0]["content"]:
            name, body = files[0]["name"], bytes(files[0]["content"])
            # The button goes on counting the file, but a reload must not send it back.
            self.button.value = [{**files[0], "content": memoryview(b"")}]
            with self.problem.guard():
                self.upload(name, body)

    def upload(self, name: str, body: bytes) -> None:
        self.problem.show()
        path = keep(name, body).absolute()
        folder = self.form.draft.path.parent.resolve()
        near = folder.is_relative_to(Path.cwd().resolve())
        self.path.control.value = (relative(path.resolve(), folder) if near else path).as_posix()


def sheets(
    form: Form, at: tuple[str, ...], source: DataSource, then: Callable[[], object]
) -> Iterator[ui.Widget]:
    """A box for each sheet, with those that are read ticked."""
    if not source.sheets:
        return
    read = source.found.sheets if source.found else form.draft.items((*at, "sheet"))
    boxes = {
        name: ui.Checkbox(name in read, description=_plain(name, rows), indent=False)
        for name, rows in source.sheets.items()
    }

    def ticked(_: object) -> None:
        form.draft.set((*at, "sheet"), [name for name, box in boxes.items() if box.value])
        then()
        form.changed()

    for box in boxes.values():
        box.layout.width = "auto"
        box.observe(ticked, "value")
    ours = "" if form.draft.get((*at, "sheet")) or not read else " That one was chosen for you."
    advice = f"The ticked sheets are read. Several must have the same columns.{ours}"
    yield indented(ui.VBox([*boxes.values()]), hint(advice if read else "Tick the sheet to read."))


def _plain(name: str, rows: int) -> str:
    return f"Sheet “{name.replace('$', chr(0xFF04))}”, {w.counted(rows, 'row')}"
