"""Spellings of groups, jobs and classes, and the labels that they become."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Literal

from auditlib.disclosure import FEWEST_WITH_LABEL
from auditlib.errors import InputError, quoted
from auditlib.settings.columns import Attribute
from auditlib.settings.framework import Characteristic
from auditlib.settings.vocabulary import key, tidy, vocabulary, words_of

NEAR_EDGE = "On either side of a band's edge, by the year of birth"
_SEPARATORS = r"[\n;|]", ",", r"[&+]| and ", "/"


def band_labels(edges: Sequence[float], show: Callable[[float], str] = "{:g}".format) -> list[str]:
    """[25, 40] gives Under 25, 25 to under 40, and 40 and over."""
    middle = [f"{show(low)} to under {show(high)}" for low, high in pairwise(edges)]
    return [f"Under {show(edges[0])}", *middle, f"{show(edges[-1])} and over"] if edges else []


def commonest_spellings(people: Mapping[str, int]) -> dict[str, str]:
    """For each key, its commonest spelling. Ties go to mixed case, then the alphabet, so that the
    order of the rows never matters."""
    tidied: Counter[str] = Counter()
    for text, count in people.items():
        tidied[tidy(text)] += count
    ranked = sorted(tidied, key=lambda t: (-tidied[t], t.isupper() or t.islower(), t), reverse=True)
    return {key(text): text for text in ranked}


def natural_order(label: str) -> list[tuple[int, str]]:
    """Sorts "Job 2" before "Job 10"."""
    parts = re.findall(r"\d{1,18}|\D+", label.casefold())
    return [(int(part), part) if part.isdigit() else (-1, part) for part in parts]


def refuse_totals(column: str, spellings: Sequence[str]) -> None:
    if totals := [text for text in spellings if key(text) in vocabulary().totals]:
        raise InputError(
            f'Column "{column}" has a "{tidy(totals[0])}" row, which would count people twice. '
            f"Delete it, or add `where: {{{column}: {{exclude: {tidy(totals[0])}}}}}` under `data`."
        )


class GroupReader:
    """Turns an attribute's spellings into groups: by the audit file's mapping, then the
    framework's, then the vocabulary's. Any other spelling is a group of its own, and in doubt."""

    def __init__(self, name: str, attribute: Attribute, law: Characteristic) -> None:
        words, known = vocabulary(), vocabulary().attribute(name)
        self.attribute, self.law, self.known = attribute, law, known
        self.edges = sorted(set(attribute.bands or law.bands))
        self.listed = band_labels(self.edges) or law.groups or known.groups
        qualifiers = sorted(known.qualifiers + words.qualifiers, key=len, reverse=True)
        self._qualifier = "|".join(map(re.escape, qualifiers))
        self._unknown = {"", *words.blank, *words.unknown, *map(key, attribute.unknown)}
        self._unknown |= {*known.unknown, *([key(NEAR_EDGE)] if attribute.born else [])}
        self._unknown -= set(map(key, attribute.keep))
        self._own, self._standard = _by_spelling(attribute.labels), _by_spelling(known.aliases)
        self._meanings: dict[str, str] = {}
        self._legal = _by_spelling({label: [] for label in self.listed} | law.aliases)

    def is_plain(self, text: str) -> bool:
        """Whether no setting gives this spelling a meaning."""
        return key(text) not in self._own and key(text) not in self._unknown

    @property
    def takes_ethnicity(self) -> bool:
        """Whether this is race, with no column for Hispanic people yet."""
        return vocabulary().hispanic.label in self.known.aliases and not self.attribute.hispanic

    def meaning(self, text: str) -> str:
        """The key of a spelling's group, or "" if it is unknown."""
        if text not in self._meanings:
            own = self._own.get(key(text), text)
            found = self._look_up(own)
            if found is None and (label := self._of_several(text)):
                found = self._look_up(label)
            self._meanings[text] = key(own) if found is None else found
        return self._meanings[text]

    def _look_up(self, text: str) -> str | None:
        """None if no list has it."""
        edge = rf"[\s,-]*\(?({self._qualifier})\)?[\s,-]*"
        bare = key(re.sub(rf"^{edge}|({edge})+$", "", key(text)))
        for candidate in (key(text), bare or key(text)):
            standard = key(self._standard.get(candidate, candidate))
            if candidate in self._unknown:
                return ""
            if legal := self._legal.get(candidate) or self._legal.get(standard):
                return key(legal)
            if standard in self._standard:
                return standard
        return None

    def _of_several(self, text: str) -> str | None:
        """The label for a cell that lists several races. As on the EEO-1, Hispanic comes first."""
        if not self.known.several or not self.is_plain(text) or key(text) in self.known.loose:
            return None
        if key(text) in map(key, self.attribute.keep) or self._look_up(text) is not None:
            return None
        races, hispanic = self._races(text, _SEPARATORS), vocabulary().hispanic.label
        if not races or None in races or "" in races:
            return None
        if len(races) == 1:
            return races.pop()
        return hispanic if self._look_up(hispanic) in races else self.known.several

    def _races(self, text: str, separators: Sequence[str]) -> set[str | None]:
        found = self._look_up(self._own.get(key(text), text))
        if key(text) in vocabulary().hispanic.denials:
            return set()
        if found is not None or not separators:
            return {found}
        parts = filter(key, re.split(separators[0], text.strip("[]")))
        return {race for part in parts for race in self._races(part.strip(" '"), separators[1:])}

    def names_a_group(self, text: str) -> bool:
        """Whether the framework's or the shared list has this spelling."""
        return bool(self._look_up(text) or self._of_several(text))

    def doubtful(self, spellings: Iterable[str]) -> list[str]:
        """The spellings whose meaning no setting and no list settles."""
        spellings, settled = [*spellings], {*self._own, *map(key, self.attribute.keep)}
        unlisted = [t for t in spellings if self.meaning(t) and not self.names_a_group(t)]
        found = [t for t in unlisted if key(t) not in settled and not self._needs_no_list(t)]
        settled |= {*map(key, self.attribute.unknown)}
        unsettled = [text for text in spellings if key(text) not in settled and text not in found]
        if found:  # beside H, M may be Mujer
            found += [t for t in unsettled if self.names_a_group(t) and len(key(t)) <= 2]
        if any(re.fullmatch("[a-z]{1,3}", key(t)) and not self._needs_no_list(t) for t in unlisted):
            found += [t for t in unsettled if key(t) == "na"]  # beside W and B, Native American
        return found

    def is_vouched_for(self, text: str) -> bool:
        """Whether the auditor or a list says that this spelling is a label."""
        own = key(text) in map(key, [*self.attribute.keep, *self.attribute.labels, NEAR_EDGE])
        return own or self.names_a_group(text) or self._needs_no_list(text)

    def too_few_for_groups(self, people: Mapping[str, int]) -> set[str]:
        """Spellings that are on none of its lists, where it has any, and that under five have."""
        rare = Counter[str]()
        for text in self.doubtful(people) if self.listed or self.known.aliases else ():
            rare[key(text)] += 0 if self.names_a_group(text) else people[text]
        return {text for text in people if 0 < rare[key(text)] < FEWEST_WITH_LABEL}

    def _needs_no_list(self, text: str) -> bool:
        """Whether it is plainly a group, though it is no other spelling's label."""
        known, words = self.known, vocabulary()
        plain = () if self.listed or known.aliases else (*words.plain_yes, *words.plain_no)
        loose = () if self.law.groups else known.loose
        return key(text) in (*plain, *loose) or bool(re.fullmatch(known.pattern or "", key(text)))

    def ethnicity(self, text: str) -> bool | Literal["?"] | None:
        """What a cell of the `hispanic` column says. None is no answer, and "?" is not known."""
        codes = self.attribute.hispanic_codes
        for listed, meaning in (
            (codes.positive, True),
            (codes.negative, False),
            (codes.unknown, None),
        ):
            if key(text) in map(key, listed):
                return meaning
        own = self._own.get(key(text), text)
        said = says_hispanic(own, "hispanic")
        return said if said is not None else "?" if self._look_up(own) != "" else None

    def relabelled(self, shares: Mapping[str, float], labels: Collection[str]) -> dict[str, float]:
        """Shares typed under any spelling, added up under these labels where they match one."""
        known = {self.meaning(label): label for label in labels}
        merged: dict[str, float] = {}
        for text, share in shares.items():
            label = text if text in labels else known.get(self.meaning(text), text)
            merged[label] = merged.get(label, 0) + share
        return merged

    def groups(self, people: Mapping[str, int]) -> tuple[dict[str, str | None], list[str]]:
        """The label of each spelling, and all the labels in order."""
        refuse_totals(self.attribute.column, list(people))
        meanings = {text: self.meaning(text) for text in people}
        # Where the framework has no label of its own, the file's wording is kept.
        names = {
            meaning: commonest_spellings(
                {self._wording(t): people[t] for t in people if meanings[t] == meaning}
            )
            for meaning in set(meanings.values()) - {""}
        }
        labels = {
            meaning: self._legal.get(meaning) or spellings.get(meaning) or [*spellings.values()][-1]
            for meaning, spellings in names.items()
        }
        listed = [label for label in self.listed if self.law.required or key(label) in labels]
        others = sorted(set(labels.values()) - set(listed), key=natural_order)
        return {text: labels.get(meaning) for text, meaning in meanings.items()}, listed + others

    def _wording(self, text: str) -> str:
        several = self._of_several(text)
        return (
            self._standard.get(key(several), several) if several else self._own.get(key(text), text)
        )


def _by_spelling(aliases: Mapping[str, Sequence[str]]) -> dict[str, str]:
    own = {key(label): label for label in aliases}
    return own | {key(text): label for label, spellings in aliases.items() for text in spellings}


def says_hispanic(text: str, header: str) -> bool | None:
    """None if it says neither. A plain yes or no counts only under a header that asks."""
    words = vocabulary()
    spellings = words.attribute("race_ethnicity").aliases[words.hispanic.label]
    asks = bool(words_of(header) & set(words.hispanic.columns))
    said = key(re.sub(rf"\(({'|'.join(words.qualifiers)})\)$", "", key(text)))
    if said in (key(words.hispanic.label), *spellings, *(words.plain_yes if asks else ())):
        return True
    return False if said in (*words.hispanic.denials, *(words.plain_no if asks else ())) else None


def plain_labels(
    column: str, people: Mapping[str, int], order: Sequence[str] = (), *, literal: bool = False
) -> tuple[dict[str, str | None], list[str]]:
    """The label of each spelling of a job, class or stage, and all the labels in order.

    If `literal`, only an empty cell is missing: among places, NA is North America.
    """
    refuse_totals(column, list(people))
    ranked = {key(label): label for label in order}
    blank = {text for text in people if vocabulary().is_blank(text) and key(text) not in ranked}
    blank = {text for text in blank if not (literal and key(text))}
    found = commonest_spellings({text: n for text, n in people.items() if text not in blank})
    if order and (strays := [text for name, text in found.items() if name not in ranked]):
        raise InputError(
            f'Column "{column}" has {quoted(strays)}, which `order` does not list. '
            "Add each in its place, or leave such rows out with `data.where`."
        )
    labels = ranked or found
    meanings = {text: None if text in blank else labels[key(text)] for text in people}
    return meanings, list(ranked.values()) or sorted(found.values(), key=natural_order)
