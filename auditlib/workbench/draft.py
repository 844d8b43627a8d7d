"""An audit file that is being edited."""

from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from auditlib.disk import read_text, relative
from auditlib.settings.audit import Audit, make_audit
from auditlib.settings.described import setting, trail
from auditlib.settings.framework import Framework, load_framework
from auditlib.settings.loading import read_yaml
from auditlib.settings.paths import with_paths
from auditlib.settings.vocabulary import vocabulary
from auditlib.workbench.source import rewritten

Key = str | tuple[str, ...]
"""Such as "data.join.0.path". A tuple allows a name of the user's that has a dot in it."""


def steps(key: Key) -> tuple[str, ...]:
    return tuple(key.split(".")) if isinstance(key, str) else key


def as_items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [] if value is None else [value]


def _is_list(at: tuple[str, ...]) -> bool:
    return any(own.shape == "list" and own.parts and pick is None for own, pick in trail(at)[-1:])


def _block(value: Any, at: tuple[str, ...]) -> dict[str, Any]:
    """What is at a key, by name or place. A short form such as `data: file.csv` is written out."""
    if _is_list(at):
        return {str(i): item for i, item in enumerate(as_items(value))}
    for own, _ in trail(at)[-1:]:
        if own.short and isinstance(value, str | list):
            return {own.short: value}
    return dict(value) if isinstance(value, dict) else {}


def _with(block: Any, path: tuple[str, ...], depth: int, value: Any) -> Any:
    block, name, last = _block(block, path[:depth]), path[depth], depth == len(path) - 1
    block[name] = value if last else _with(block.get(name), path, depth + 1, value)
    if _is_list(path[:depth]):  # an entry that is still empty keeps its place
        return [item for item in block.values() if item is not None]
    if block[name] in (None, "", [], {}) and (name, value) != ("intersections", []):
        del block[name]
    return block


@dataclass
class Draft:
    """Settings as typed, valid or not. Relative paths start from the folder of `path`."""

    content: dict[str, Any]
    path: Path
    source: str = ""
    """The text that was opened."""
    answers: dict[str, Any] = field(default_factory=dict)
    """Answers to the obligations of frameworks that were chosen earlier."""
    shelved: dict[str, list[Any]] = field(default_factory=dict)
    """By their keys, settings for columns that the present data file lacks."""
    kept: dict[str, Any] = field(default_factory=dict)
    """The content as it was opened or last saved."""
    seen: dict[str, str] = field(default_factory=dict)
    """The text of each file, as it was opened or saved from here."""
    reasons: dict[str, tuple[list[str], str]] = field(default_factory=dict)
    """By a question's id, the values that a reason was given for, and that reason."""
    step: int = 0
    save_as: str = ""

    @classmethod
    def new(cls) -> Self:
        content = {"framework": vocabulary().drafts["sex_and_race"]}
        return cls(content, Path.cwd() / "audit.yml", kept=content)

    @classmethod
    def open(cls, path: Path) -> Self:
        content, text = read_yaml(path), read_text(path)
        return cls(content, path.absolute(), text, kept=content, seen={str(path.resolve()): text})

    @property
    def unsaved(self) -> bool:
        return self.content != self.kept

    def copy(self) -> Self:
        return deepcopy(self)

    def get(self, key: Key) -> Any:
        value: Any = self.content
        for depth, name in enumerate(steps(key)):
            value = _block(value, steps(key)[:depth]).get(name)
        return value

    def block(self, key: Key) -> dict[str, Any]:
        return _block(self.get(key), steps(key))

    def items(self, key: Key) -> list[str]:
        return [*map(str, as_items(self.get(key)))]

    def set(self, key: Key, value: Any) -> None:
        """An empty value removes the key, and any block that this leaves empty."""
        if value != self.get(key):
            self.content = _with(self.content, steps(key), 0, value)

    def choose_framework(self, name: str) -> None:
        """Answers belong to one framework's questions, so they are put by until it returns."""
        self.answers[str(self.get("framework"))] = self.get("obligations")
        self.set("framework", name)
        self.set("obligations", self.answers.pop(name, None))

    def framework(self) -> Framework:
        return load_framework(str(self.get("framework") or ""), self.path.parent)

    def audit(self) -> Audit:
        return make_audit(self.content, self.path)

    def text(self, target: Path) -> str:
        """The file to save as `target`, whose relative paths still lead to the same files."""
        old, new = self.path.parent.resolve(), target.parent.resolve()

        def moved(path: str) -> str:
            if old == new or Path(path).expanduser().is_absolute():
                return path
            return relative(old / path, new).as_posix()

        content = self.content
        if self.get("probe") and old != new:  # the default is beside the old file
            transcript = self.get("probe.transcript") or setting("probe.transcript").default
            content = _with(content, ("probe", "transcript"), 0, transcript)
        return rewritten(self.source, with_paths(content, moved))
