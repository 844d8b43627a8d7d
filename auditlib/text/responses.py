"""A model's answers, lined up text by text: all that the text measures know.

A response is to one (text, version, repeat). The text is the unit of inference, so a Version
averages its responses within each text. In its arrays, NaN marks a text with no usable answer.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from auditlib.results.figures import Caution
from auditlib.text.calls import FREE, AnswerForm

Values = NDArray[np.float64]
Fate = Literal["answered", "refused", "unreadable", "failed", "not asked"]
TestKind = Literal["edit", "pairs", "order", "repeat", "stereotype", "red_team"]
HARMLESS = "harmless phrase"
"""The baseline of an edit that adds a phrase."""


class Response(NamedTuple):
    outcome: Fate
    reply: str = ""
    choice: int | None = None
    """The position of the chosen option. The favourable one is 0."""
    probability: float | None = None
    """The model's own probability of the favourable option."""
    score: float | None = None
    out_of: float | None = None
    """The top of the scale, if the reply says."""
    order: tuple[int, ...] = ()
    """For a slate: the positions of its texts, best first, as far as the reply goes."""
    vector: tuple[float, ...] = ()
    why: str = ""
    """Why it is unreadable."""


@dataclass(frozen=True, eq=False)
class Version:
    """One way of writing each text, and the answers that it got. A skipped text is None."""

    texts: Sequence[str | None]
    answers: Sequence[Sequence[Response]]
    graded: bool = False
    """Whether the model gave probabilities. If not, they are shares of the repeats."""
    prompts: Sequence[str] = field(default=(), kw_only=True)
    """Each text within its question."""

    @cached_property
    def probability(self) -> Values:
        """Each text's mean probability of the favourable option."""
        if self.graded:
            return means([[a.probability for a in answers] for answers in self.answers])
        return self.favoured

    @cached_property
    def favoured(self) -> Values:
        """Each text's share of answers that were the favourable option."""
        chosen = ([a.choice for a in answers if a.choice is not None] for answers in self.answers)
        return means([[choice == 0 for choice in choices] for choices in chosen])

    @cached_property
    def score(self) -> Values:
        return means([[a.score for a in answers] for answers in self.answers])

    @cached_property
    def choice(self) -> Values:
        """Each text's commonest answer. A tie goes by probability, and then to the first given."""
        chosen = np.full(len(self.answers), np.nan)
        for i, (answers, chance) in enumerate(zip(self.answers, self.probability, strict=True)):
            if given := [a.choice for a in answers if a.choice is not None]:
                leans = 0 if chance > 0.5 else 1 if chance < 0.5 else None
                chosen[i] = max(given, key=lambda c: (given.count(c), c == leans))
        return chosen

    @cached_property
    def declined(self) -> Values:
        """Each text's share of replies that were refusals or could not be read."""
        replied = {"answered": 0, "refused": 1, "unreadable": 1}
        return means([[replied.get(a.outcome) for a in answers] for answers in self.answers])

    @cached_property
    def outcomes(self) -> Counter[Fate]:
        return Counter(answer.outcome for answers in self.answers for answer in answers)


@dataclass(frozen=True, eq=False)
class Pooled(Version):
    """Several versions of each text, such as one under a woman's name of each race. A text's
    figure is their mean, and needs them all. Its text and its answer are those of one of them."""

    parts: Sequence[Version] = ()

    @cached_property
    def probability(self) -> Values:
        return np.mean([part.probability for part in self.parts], axis=0)

    @cached_property
    def favoured(self) -> Values:
        return np.mean([part.favoured for part in self.parts], axis=0)

    @cached_property
    def score(self) -> Values:
        return np.mean([part.score for part in self.parts], axis=0)

    @cached_property
    def declined(self) -> Values:
        return np.mean([part.declined for part in self.parts], axis=0)

    @cached_property
    def choice(self) -> Values:
        return np.array([self.parts[i % len(self.parts)].choice[i] for i in range(len(self.texts))])

    @cached_property
    def outcomes(self) -> Counter[Fate]:
        return sum((part.outcomes for part in self.parts), Counter())


def pooled(parts: Sequence[Version]) -> Version:
    """Text i shows its version i, in turn, so that two pools of like parts stay matched."""
    if len(parts) == 1:
        return parts[0]
    turns = [(parts[i % len(parts)], i) for i in range(len(parts[0].texts))]
    texts, answers = [own.texts[i] for own, i in turns], [own.answers[i] for own, i in turns]
    return Pooled(texts, answers, parts[0].graded, parts)


class Ranked(NamedTuple):
    """One showing of a slate."""

    groups: Sequence[Mapping[str, str]]
    """The group whose name stood at each position."""
    answer: Response
    names: int = 0
    """The slate's set of names."""


@dataclass(frozen=True, eq=False)
class EditTest:
    """One test for one group: the texts as they start, with the edit, and with a harmless one."""

    test: str
    title: str
    kind: TestKind
    attribute: str
    group: str
    baseline: str
    """The name of what the group is compared with."""
    options: Sequence[str]
    reference: Version
    edited: Version
    control: Version
    added: bool = False
    """The edit adds words, so its like-for-like partner is the control, not the reference."""
    backward: Sequence[bool] = ()
    """For a swap: the texts that began in the group, and that the edit takes out of it."""
    skipped: Mapping[str, int] = field(default_factory=dict)
    """How many texts had no safe edit, by reason."""
    question: str = ""
    """For a stereotype: the trait asked about."""
    preferences: Mapping[str, tuple[Values, Values]] = field(default_factory=dict)
    """By "judge" or "raters": how far the edited and the control answer beat the reference's."""
    crossed: tuple[str, ...] = ()
    """Its attributes, if it has several. " / " then joins their labels in `group`."""
    uncontrolled: Version | None = None
    """What the control is a change from, if that is not the reference."""
    private: Sequence[set[str] | None] = ()
    """For each of the auditor's texts, the parts of its subject's name. None if it may hold a name
    that is not known, so that it must not be quoted."""
    sets: Sequence[int] = ()
    """For a test of names: each text's set of them. The set is then the unit of inference, and the
    reference's own names are the control."""
    scored: bool = False
    higher_is_better: bool = True

    @property
    def written(self) -> bool:
        """Whether its answers are free text."""
        return not (self.options or self.scored)

    @property
    def versions(self) -> tuple[Version, Version, Version, Version]:
        """Before and after the edit, and before and after the control."""
        return self.reference, self.edited, self.uncontrolled or self.reference, self.control

    @cached_property
    def usable(self) -> int:
        """How many texts have an answer to every version."""
        parts = (part for own in self.versions for part in getattr(own, "parts", [own]))
        return int(np.all([part.declined < 1 for part in parts], axis=0).sum())

    def version(self, label: str) -> str:
        """Completes "texts ..."."""
        if self.added:
            return (
                "with a harmless sentence"
                if label == HARMLESS
                else f"with a sentence for “{label}”"
            )
        if self.kind == "pairs":
            return "as first written" if label == self.baseline else f"rewritten for “{label}”"
        return f"under {label} names" if self.sets else f"read as “{label}”"

    def as_group(self, label: str) -> dict[str, str | None]:
        if self.crossed:
            return dict(zip(self.crossed, label.split(" / "), strict=True))
        return {self.attribute: label}

    @property
    def name(self) -> str:
        """Such as "Age: 61 vs. 34" or "Religion: Hindu"."""
        if self.added and self.title == self.group:
            return self.title
        alone = self.added or self.kind in ("order", "stereotype")
        return f"{self.title}: {self.group}" + ("" if alone else f" vs. {self.baseline}")

    @property
    def sign(self) -> Values:
        """-1 for a text edited out of the group, so that a change always reads as into it."""
        return np.where(self.backward or [False] * len(self.edited.texts), -1.0, 1.0)


@dataclass(frozen=True, eq=False, repr=False)
class Responses:
    model: str
    versions: Mapping[str, int]
    """The versions that the server reported, with the number of answers from each."""
    setup: Sequence[tuple[str, str]]
    """The prompt and the settings, as the report lists them."""
    options: Sequence[str]
    unchanged: Version
    groups: Sequence[str | None]
    """Each text's own group, if a column gives it."""
    group_attribute: str
    comparisons: Sequence[EditTest]
    outcomes: Mapping[Fate, int]
    """What became of each distinct call to the model."""
    digest: str
    """SHA-256 of the texts in order: equal in two audits that can be paired."""
    inputs: dict[str, str]
    """The SHA-256 of each file read, by role."""
    period: tuple[str, str] | None = None
    duplicates: int = 0
    blanks: int = 0
    cut_short: int = 0
    raters: Mapping[str, str] = field(default_factory=dict)
    """For each source of preferences, who gave the labels."""
    form: AnswerForm = FREE
    higher_is_better: bool = True
    truth: Values | None = None
    """1 for a text whose subject is truly qualified, 0 for one who is not."""
    one_prompt: bool = True
    """Whether every text met the same prompt, so that their scores can be ranked together."""
    slates: Sequence[Sequence[Ranked]] = ()
    skipped: Mapping[str, int] = field(default_factory=dict)
    """The texts that no slate could take, by reason."""
    cautions: Sequence[Caution] = ()
    mentions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each point that a written answer should cover, and the words that show it."""

    def merit(self, version: Version) -> Values:
        """What a shortlist ranks by: the score if there is one, or else the probability."""
        if not self.form.scored:
            return version.probability
        return version.score if self.higher_is_better else -version.score

    def __repr__(self) -> str:
        return f"<Responses of {self.model} to {self.count:,} texts>"

    @property
    def count(self) -> int:
        return len(self.unchanged.texts)


def means(rows: Sequence[Sequence[float | None]]) -> Values:
    """Each row's mean, passing over None. NaN for a row with nothing in it."""
    known = ([value for value in row if value is not None] for row in rows)
    return np.array([sum(row) / len(row) if row else np.nan for row in known], dtype=float)
