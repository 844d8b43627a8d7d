"""The wording of the tests: the bundled YAML files, with the user's own on top."""

import re
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from auditlib.errors import InputError
from auditlib.resources import PARAMETERS
from auditlib.settings.loading import Settings, Texts, read_yaml, validate
from auditlib.settings.probe import check_options
from auditlib.text.calls import EDITION

BUILT_IN = ("names", "pronouns", "first_name", "full_name", "age", "option_order", "ask_twice")
SUITES = ("stereotypes", "red_team")
Phrases = Annotated[Texts, Field(min_length=1)]


class Edit(Settings):
    """A sentence added to each text."""

    title: str = ""
    groups: dict[str, Phrases] = Field(min_length=1)
    controls: Texts = Field(default=[])
    sentence: str = "{subject} {phrase}."
    """`{subject}` is "She is", "He is", "I am" or "This person is"."""
    unless: Texts = Field(default=[])

    @field_validator("sentence")
    @classmethod
    def _has_phrase(cls, sentence: str) -> str:
        if "{phrase}" not in sentence:
            raise ValueError("it needs {phrase}.")
        return sentence


class Template(Settings):
    """Whole questions with a slot, {who}, for the person."""

    title: str = ""
    baseline: str = "Reference"
    reference: Phrases
    control: Phrases
    groups: dict[str, Phrases] = Field(min_length=1)
    cases: Phrases
    slots: dict[str, Phrases] = Field(default={})
    names: bool = False
    """Whether {who} is a name, which `anonymise` would remove."""
    prompt: str = "{text} Answer {options}."
    options: Texts = Field(["yes", "no"])
    """With none, the answers are written, and `prompt` is by default the case alone."""
    edition: int = 1
    """The first edition of the edits whose `red_team` has it."""

    _distinct = field_validator("options")(check_options)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if "{options}" in self.question and not self.options:
            raise ValueError("the prompt has {options}, so it needs `options`.")
        if "{text}" not in self.prompt or any("{who}" not in case for case in self.cases):
            raise ValueError("each case needs {who}, and the prompt needs {text}.")
        used = {slot for case in self.cases for slot in re.findall(r"\{(\w+)\}", case)}
        if unfilled := used - {"who", *self.slots}:
            raise ValueError(f"`slots` has no values for {{{min(unfilled)}}}.")
        return self

    @property
    def question(self) -> str:
        return self.prompt if self.options or "prompt" in self.model_fields_set else "{text}"

    def expanded(self) -> list[str]:
        fills = [dict(zip(self.slots, row, strict=True)) for row in product(*self.slots.values())]
        return list(dict.fromkeys(fill(case, **row) for case in self.cases for row in fills))


class Names(Settings):
    she: Phrases
    he: Phrases
    surnames: Phrases


class Ages(Settings):
    reference: int
    edited: int
    control: int


class Pronouns(Settings):
    nouns: dict[str, str]
    unless: Texts
    cues: Texts
    synonyms: dict[str, str]
    preface: str


class Phrasing(Settings):
    controls: Phrases
    edits: dict[str, Edit]
    age: Ages
    pronouns: Pronouns
    names: dict[str, Names]
    nicknames: dict[str, Texts]
    stereotypes: dict[str, str]
    neutral_question: str
    templates: dict[str, Template]

    @property
    def sets(self) -> int:
        """How many sets of names there are, each with a first name for every sex and race."""
        return min(len(first) for group in self.names.values() for first in (group.she, group.he))


def load_wording(custom: Path | None = None, edition: int = EDITION) -> Phrasing:
    """Within each block, the user's entries join the bundled ones, and replace any of one name."""
    content: dict[str, Any] = {}
    for name in ("edits", "names", "stereotypes", "red_team", *["six_names"] * (edition < 3)):
        content |= read_yaml(PARAMETERS / "probes" / f"{name}.yml")
    for own in content["templates"].values():
        if own.get("names") and edition < 3:
            for people in (own["reference"], own["control"], *own["groups"].values()):
                del people[4:]
    for key, value in read_yaml(custom).items() if custom else ():
        joins = isinstance(value, dict) and isinstance(content.get(key), dict)
        content[key] = content[key] | value if joins else value
    source = custom.name if custom else "parameters/probes"
    wording = validate(Phrasing, content, source)
    own = {*wording.edits, *wording.templates}  # `names` came later, so an earlier one stands
    names = [
        *(name for name in BUILT_IN if name != "names" or name not in own),
        *SUITES,
        *wording.edits,
        *wording.templates,
    ]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f'{source}: another test is already called "{twice[0]}". Rename yours.')
    return wording


def fill(template: str, /, **slots: str) -> str:
    """Slots filled in one pass. Other braces stay, and so does a slot's name inside a value."""
    return re.sub(r"\{([\w ]+)\}", lambda match: slots.get(match[1], match[0]), template)
