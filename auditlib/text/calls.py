"""A call to a model, and the key that says when an old answer may serve for it."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, NamedTuple

from auditlib.disk import read_text
from auditlib.settings.probe import Model

EDITION = 3
"""Of the edits. A transcript keeps the edition that it was begun with."""


class AnswerForm(NamedTuple):
    """What kind of answer a question wants, and where in a JSON reply it is."""

    task: Literal["classify", "free", "score", "rank", "embed"]
    options: tuple[str, ...] = ()
    """With the favourable one first."""
    decision: str = ""
    score: str = ""
    ranking: str = ""
    bare: bool = False
    """Whether the option must be the reply's very first word."""

    @property
    def scored(self) -> bool:
        return self.task in ("score", "embed") or bool(self.score)


FREE = AnswerForm("free")


def choosing(options: Sequence[str], *, bare: bool = False) -> AnswerForm:
    return AnswerForm("classify", tuple(options), bare=bare) if options else FREE


Turns = tuple[tuple[str, str], ...]
"""Each one's role and content."""


def as_one_text(turns: Turns) -> str:
    return "\n\n".join(f"{role}: {content}" for role, content in turns)


class CallRole(NamedTuple):
    """Why a call was first made. The transcript keeps it."""

    test: str = ""
    version: str = ""
    text: str = ""
    """The SHA-256 of the text as it was given."""
    names: int | None = None
    """The set of names that this text was dealt."""


class Call(NamedTuple):
    key: str
    prompt: str
    options: tuple[str, ...]
    """In the order that the prompt lists them."""
    form: AnswerForm
    repeat: int
    names: tuple[str, ...] = ()
    """Those of a slate's texts, in order."""
    messages: Turns = ()
    """If it is a conversation. `prompt` then has the same as one text."""
    role: CallRole = CallRole()

    @property
    def favourable(self) -> str | None:
        return self.form.options[0] if self.form.options else None


class Caller:
    """Makes one model's calls, and keeps the distinct ones."""

    def __init__(self, model: Model, folder: Path, edition: int = EDITION) -> None:
        self.model, self.edition = model, edition
        self.calls: dict[str, Call] = {}
        self.settings: dict[str, Any] = {
            name: value
            for name in ("provider", "name", "base_url", "system", "temperature", "max_tokens")
            if (value := getattr(model, name)) is not None
        }
        if model.provider == "openai":
            self.settings["logprobs"] = model.logprobs
        if model.extra:
            self.settings["extra_body"] = model.extra
        if model.provider == "http":
            self.settings |= {"url": model.url, "body": model.request, "reply": model.reply}
        if model.path:
            source = read_text(folder / model.path).replace("\r\n", "\n")
            self.settings |= {"function": model.function, "source": digest(source)}
        self._settings = digest(self.settings)

    def call(
        self,
        prompt: str,
        options: Sequence[str],
        form: AnswerForm,
        repeat: int,
        unit: str,
        **about: Any,
    ) -> Call:
        """The key covers all that could change the answer, the repeat number, and the source text.

        The last keeps two texts' answers independent when an edit makes the texts alike.
        """
        unit += "embed" if form.task == "embed" else ""
        parts = "\0".join([self._settings, unit, str(repeat), *options, prompt])
        key = "k" + sha256(parts.encode()).hexdigest()[:23]  # no spreadsheet reads it as a number
        return self.calls.setdefault(key, Call(key, prompt, tuple(options), form, repeat, **about))


def digest(content: object) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
