"""An audit file that is being edited."""

import os
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from auditlib.disk import read_text
from auditlib.settings.audit import Audit, make_audit
from auditlib.settings.framework import Framework, load_framework
from auditlib.settings.loading import read_yaml
from auditlib.settings.paths import with_paths
from auditlib.settings.vocabulary import vocabulary
from auditlib.workbench.source import rewritten

Key = str | tuple[str, ...]
"""Such as "data.path". A tuple allows a name of the user's that has a dot in it."""
_SHORT_FORMS = {"data": "path", "system": "name", "auditor": "name", "obligations.*": "status"}
_SHORT_FORMS |= dict.fromkeys(["decision", "score", "truth", "tiers", "attributes.*"], "column")


def steps(key: Key) -> tuple[str, ...]:
    return tuple(key.split(".")) if isinstance(key, str) else key


def _block(value: Any, at: tuple[str, ...]) -> dict[str, Any]:
    """The block at a key, with a short form such as `data: file.csv` written out."""
    if isinstance(value, str) and at:
        short = _SHORT_FORMS.get(".".join([at[0], *("*" for _ in at[1:])]))
        return {short: value} if short else {}
    return value if isinstance(value, dict) else {}


def _with(block: Any, path: tuple[str, ...], depth: int, value: Any) -> dict[str, Any]:
    block, name = dict(_block(block, path[:depth])), path[depth]
    block[name] = (
        value if depth == len(path) - 1 else _with(block.get(name), path, depth + 1, value)
    )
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

    @classmethod
    def new(cls) -> Self:
        return cls({"framework": vocabulary().drafts["sex_and_race"]}, Path.cwd() / "audit.yml")

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(read_yaml(path), path.absolute(), read_text(path))

    def copy(self) -> Self:
        return deepcopy(self)

    def get(self, key: Key) -> Any:
        value: Any = self.content
        for depth, name in enumerate(steps(key)):
            value = _block(value, steps(key)[:depth]).get(name)
        return value

    def set(self, key: Key, value: Any) -> None:
        """An empty value removes the key, and any block that this leaves empty."""
        if value != self.get(key):
            self.content = _with(self.content, steps(key), 0, value)

    def choose_framework(self, name: str) -> None:
        """Answers belong to one framework's questions, so they are put by until it returns."""
        self.answers[str(self.get("framework"))] = self.get("obligations")
        self.set("framework", name)
        self.set("obligations", self.answers.get(name))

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
            if old.drive != new.drive:
                return str(old / path)
            return Path(os.path.relpath(old / path, new)).as_posix()

        content = self.content
        if (probe := self.audit().probe) and old != new:  # the default is beside the old file
            content = _with(content, ("probe", "transcript"), 0, probe.transcript)
        return rewritten(self.source, with_paths(content, moved))
