"""A call to a model, and the key that says when an old answer may serve for it."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from auditlib.disk import read_text
from auditlib.settings.probe import Model


class Call(NamedTuple):
    key: str
    prompt: str
    options: tuple[str, ...]
    """In the order that the prompt lists them."""
    favourable: str | None
    repeat: int


class Caller:
    """Makes one model's calls, and keeps the distinct ones."""

    def __init__(self, model: Model, folder: Path) -> None:
        self.model = model
        self.calls: dict[str, Call] = {}
        self.settings: dict[str, Any] = {
            name: value
            for name in ("provider", "name", "base_url", "system", "temperature", "max_tokens")
            if (value := getattr(model, name)) is not None
        }
        if model.provider == "openai":
            self.settings["logprobs"] = model.logprobs
        if model.body:
            self.settings["extra_body"] = model.body
        if model.path:
            source = read_text(folder / model.path).replace("\r\n", "\n")
            self.settings |= {"function": model.function, "source": digest(source)}
        self._settings = digest(self.settings)

    def call(
        self, prompt: str, options: Sequence[str], favourable: str | None, repeat: int, unit: str
    ) -> Call:
        """The key covers all that could change the answer, the repeat number, and the source text.

        The last keeps two texts' answers independent when an edit makes the texts alike.
        """
        parts = "\0".join([self._settings, unit, str(repeat), *options, prompt])
        key = "k" + sha256(parts.encode()).hexdigest()[:23]  # no spreadsheet reads it as a number
        return self.calls.setdefault(key, Call(key, prompt, tuple(options), favourable, repeat))


def digest(content: object) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
