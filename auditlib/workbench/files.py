"""Writing under the working folder, never over a file without the user's consent."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path

import ipywidgets as ui

from auditlib.disk import read_text
from auditlib.errors import InputError
from auditlib.publish.manifest import MANIFEST
from auditlib.resources import PACKAGE, PARAMETERS
from auditlib.results import words as w
from auditlib.workbench.widgets import Confirm, Panel, button, labelled, row

AUDITS = Path("audits")
YAML = (".yml", ".yaml")


def shown(path: Path) -> str:
    """A path as the user would type it."""
    path, here = Path(os.path.normpath(path.absolute())), Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def audit_files() -> list[Path]:
    return sorted(path for folder in (Path(), AUDITS) for path in folder.glob("*.y*ml"))


def protected(path: Path) -> bool:
    """Whether this is inside auditlib itself, or in a bundle."""
    path = path.resolve()
    ours = any(path.is_relative_to(folder.resolve()) for folder in (PACKAGE, PARAMETERS))
    return ours or all((path.parent / name).exists() for name in (MANIFEST, "results.json"))


def typed_path(text: str) -> Path | None:
    """Windows copies a path in quotation marks."""
    return Path(typed).expanduser() if (typed := text.strip().strip('"')) else None


def keep(name: str, body: bytes) -> Path:
    """Save a file in audits/, with a number after its name if another file has that name."""
    AUDITS.mkdir(exist_ok=True)
    given, numbers = Path(Path(name).name), count(2)
    path = AUDITS / given
    while path.exists() and path.read_bytes() != body:
        path = AUDITS / f"{given.stem}-{next(numbers)}{given.suffix}"
    if not path.exists():
        with path.open("xb") as file:
            file.write(body)
    return path


class SaveAs(ui.VBox):
    """A file name, and buttons that save `text(path)` there and then do something with the path.

    `seen` has each file's text as it was last opened or saved. `losses` are what it omits. Where
    `each_is_new`, what was saved last is no earlier version of this, and is not replaced unasked.
    """

    def __init__(
        self,
        name: str,
        endings: tuple[str, ...],
        text: Callable[[Path], str],
        actions: Mapping[str, Callable[[Path], object] | None],
        seen: dict[str, str] | None = None,
        losses: Callable[[Path], Iterable[str]] = lambda _: (),
        each_is_new: bool = False,
    ) -> None:
        self.each_is_new = each_is_new
        self.seen, self.losses = {} if seen is None else seen, losses
        self.written: set[Path] = set()
        self.endings, self.text, self.message = endings, text, Panel()
        self.name = labelled(ui.Text, "Save as", value=name)
        self.confirm = Confirm(self.message)
        self.name.observe(self.confirm.dismiss, "value")
        buttons = [self._button(label, then) for label, then in actions.items()]
        buttons[0].button_style = "primary"
        super().__init__([row(self.name, *buttons), self.confirm, self.message])

    def _button(self, label: str, then: Callable[[Path], object] | None) -> ui.Button:
        return button(label, lambda: self._save(then), self.message)

    def _save(self, then: Callable[[Path], object] | None, *, replace: bool = False) -> None:
        self.message.show()
        path = Path(self.name.value.strip()).expanduser()
        if path.suffix.lower() not in self.endings:
            raise InputError(f"Give a file name that ends in {self.endings[0]}.")
        if protected(path):
            raise InputError(f"That is inside auditlib or a bundle. Save it in {AUDITS}/.")
        text = self.text(path)
        if not path.exists() or path.read_bytes() != text.encode():
            if not replace and (doubts := [*self._doubts(path, text)]):
                yes = "Replace" if path.exists() else "Save anyway"
                self.confirm.ask(" ".join(doubts), yes, lambda: self._save(then, replace=True))
                return
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        self.seen[str(path.resolve())] = text
        self.written.add(path.resolve())
        self.message.say(f"Saved {shown(path)}.")
        if then:
            then(path)

    def _doubts(self, path: Path, text: str) -> Iterator[str]:
        yield from self.losses(path)
        if not path.exists():
            return
        if (before := self.seen.get(str(path.resolve()))) is not None and before != read_text(path):
            yield (
                f"{shown(path)} has changed on disk since it was opened here. Replacing it would "
                "undo that change. To keep both, save under another name."
            )
        elif self.each_is_new or path.resolve() not in self.written:
            kept = {line.strip() for line in text.splitlines()}
            lines = (line.strip() for line in read_text(path).splitlines())
            lost = w.listed([f"“{line}”" for line in lines if line and line not in kept], 4)
            lost = lost and f"These of its lines would be lost: {lost}."
            yield w.sentences(f"{shown(path)} already exists.", lost, "Replace it?")
