"""The spellings that need no configuration, from parameters/vocabulary.yml."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Annotated

from pydantic import AfterValidator

from auditlib.resources import PARAMETERS
from auditlib.settings.loading import Settings, read_yaml, validate


def tidy(text: str) -> str:
    """Text as it is printed: single spaces, no invisible marks, no quotation marks around it."""
    text = re.sub(
        "[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]",
        "",
        unicodedata.normalize("NFC", text),
    )
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
    return re.sub(r'^"([^"]*)"$', r"\1", " ".join(text.split())).strip()


@lru_cache(maxsize=20_000)
def key(text: str) -> str:
    """What is left of a spelling without its case, spacing, inner hyphens and full stop."""
    text = unicodedata.normalize("NFKC", tidy(text)).casefold()
    text = re.sub(r"(?<=[^\W\d_])\.$", "", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    text = re.sub(r"(?<=[^\W\d_])[-_](?=[^\W\d_])", " ", text)
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", re.sub(" ?/ ?", "/", text))


def words_of(column: str) -> set[str]:
    """Those of a column's name, such as loan_type or LoanType."""
    return {*re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column).casefold())}


Keys = Annotated[list[str], AfterValidator(lambda words: [key(word) for word in words])]


class KnownAttribute(Settings):
    title: str = ""
    columns: Keys = []
    groups: list[str] = []
    aliases: dict[str, Keys] = {}
    qualifiers: Keys = []
    most: float | None = None
    usual: tuple[float, float] | None = None
    common: list[str] = []
    unknown: Keys = []
    loose: Keys = []
    pattern: str | None = None
    several: str | None = None


class Hispanic(Settings):
    label: str
    denials: Keys
    columns: Keys


class Vocabulary(Settings):
    blank: Keys
    unknown: Keys
    qualifiers: Keys
    totals: list[str]
    footer: str
    undecided: str
    good_words: Keys
    chosen_words: Keys
    gain_words: Keys
    neutral: Keys
    cost_words: Keys
    tool_words: Keys
    part_time: str
    quantity_words: Keys
    code_words: Keys
    id_words: Keys
    employers: Keys
    codes: dict[str, dict[str, str]]
    plain_yes: Keys
    plain_no: Keys
    good: Keys
    rejections: Keys
    bad: Keys
    either_side: Keys
    offer: str
    columns: dict[str, Keys]
    attributes: dict[str, KnownAttribute]
    edits: dict[str, str]
    hispanic: Hispanic
    drafts: dict[str, str]

    @property
    def yes(self) -> list[str]:
        return self.plain_yes + self.good

    @property
    def no(self) -> list[str]:
        return self.plain_no + self.bad

    def shared_name(self, name: str) -> str:
        """The name under which an attribute such as `gender` or `age_band` is known."""
        alike = (shared for shared, known in self.attributes.items() if key(name) in known.columns)
        return name if name in self.attributes else next(alike, name)

    def attribute(self, name: str) -> KnownAttribute:
        return self.attributes.get(self.shared_name(name), KnownAttribute())

    def says_only(self, text: str, words: Collection[str]) -> bool:
        """Whether a name or a value has one of these words, and otherwise only neutral ones."""
        said = words_of(re.sub(r"(?i)\by(es)?[/_]no?\b", "", text)) - {*self.neutral}
        return bool(said) and said <= {*words}

    def is_blank(self, text: str) -> bool:
        return not key(text) or key(text) in self.blank


@cache
def vocabulary() -> Vocabulary:
    return validate(Vocabulary, read_yaml(PARAMETERS / "vocabulary.yml"), "vocabulary.yml")
