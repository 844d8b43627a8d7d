"""Each setting of the audit file, as its model describes it. The workbook's form, the draft that
`init` writes and the manual's reference page are all made from this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from auditlib.results.words import spaced
from auditlib.settings.audit_file import AuditFile
from auditlib.settings.loading import Label, Shorthand

Shape = Literal["one", "list", "named"]


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    advice: str
    control: str
    """text, long, column, file, bundle, yes_no or choice; or block, if it has `parts`."""
    shape: Shape
    """Whether it holds one, a list of them, or one for each of the user's own names."""
    choices: Sequence[str]
    parts: dict[str, "Setting"]
    short: str
    """The part that a bare value stands for."""
    default: Any


def _within(kind: Any) -> Iterator[Any]:
    """An annotation, and all that it is made of."""
    yield kind
    for argument in get_args(kind):
        yield from _within(argument)


@cache
def settings_of(model: type[BaseModel] = AuditFile) -> dict[str, Setting]:
    found = {}
    for name, field in model.model_fields.items():
        pieces = [*field.metadata, *_within(field.annotation)]
        label = next((own for own in pieces if isinstance(own, Label)), Label())
        block = next((p for p in pieces if isinstance(p, type) and issubclass(p, BaseModel)), None)
        choices = [c for own in pieces if get_origin(own) is Literal for c in get_args(own)]
        origins = [*map(get_origin, pieces)]
        yes_no = any(own is bool for own in pieces)
        plain = "choice" if choices else "yes_no" if yes_no else "text"
        found[name] = Setting(
            name,
            label.text or spaced(name),
            " ".join((field.description or "").split()),
            label.control or ("block" if block else plain),
            "named" if dict in origins else "list" if list in origins else "one",
            ["yes", "no", *choices] if yes_no else choices,
            settings_of(block) if block else {},
            next((own.key for own in pieces if isinstance(own, Shorthand)), ""),
            None if field.is_required() else field.default,
        )
    return found


def trail(path: Sequence[str]) -> list[tuple[Setting, str | None]]:
    """The settings along a path, each with the place or name that picks one of its entries. It is
    empty if the path leads nowhere."""
    parts, found, rest = settings_of(), [], [*path]
    while rest:
        if not (own := parts.get(rest.pop(0))):
            return []
        picks = rest and (own.shape == "named" or (own.shape == "list" and rest[0].isdigit()))
        found.append((own, rest.pop(0) if picks else None))
        parts = own.parts
    return found


def setting(key: str | Sequence[str]) -> Setting:
    return trail(key.split(".") if isinstance(key, str) else key)[-1][0]


def every_setting(
    parts: dict[str, Setting] | None = None, under: str = ""
) -> Iterator[tuple[str, Setting]]:
    """Each with its dotted key, in which a list's place or a user's name is left out."""
    for name, own in (settings_of() if parts is None else parts).items():
        yield under + name, own
        yield from every_setting(own.parts, f"{under}{name}.")
