"""Spellings of groups, jobs and classes, and the labels that they become."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from auditlib.errors import InputError, quoted
from auditlib.settings.columns import Attribute
from auditlib.settings.framework import Characteristic
from auditlib.settings.vocabulary import key, tidy, vocabulary

_TOTALS = ("total", "totals", "grand total", "subtotal", "sub total")


def band_labels(edges: Sequence[float]) -> list[str]:
    """[25, 40] gives Under 25, 25 to under 40, and 40 and over."""
    middle = [f"{low:g} to under {high:g}" for low, high in pairwise(edges)]
    return [f"Under {edges[0]:g}", *middle, f"{edges[-1]:g} and over"] if edges else []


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
    if totals := [text for text in spellings if key(text) in _TOTALS]:
        raise InputError(
            f'Column "{column}" has a "{tidy(totals[0])}" row, which would count people twice. '
            f"Delete it, or add `where: {{{column}: {{exclude: {tidy(totals[0])}}}}}` under `data`."
        )


class GroupReader:
    """Turns an attribute's spellings into groups: by the audit file's mapping, then the
    framework's, then the vocabulary's. Any other spelling is a group of its own."""

    def __init__(self, name: str, attribute: Attribute, law: Characteristic) -> None:
        words, known = vocabulary(), vocabulary().attribute(name)
        self.attribute, self.law, self.most = attribute, law, known.most
        self.edges = sorted(set(attribute.bands or law.bands))
        self.listed = band_labels(self.edges) or law.groups or known.groups
        self._qualifier = "|".join(map(re.escape, sorted(known.qualifiers, key=len, reverse=True)))
        self._unknown = {"", *words.blank, *words.unknown, *map(key, attribute.unknown)}
        self._unknown -= set(map(key, attribute.keep))
        self._own, self._standard = _by_spelling(attribute.labels), _by_spelling(known.aliases)
        self._legal = _by_spelling({label: [] for label in self.listed} | law.aliases)

    def is_plain(self, text: str) -> bool:
        """Whether no setting gives this spelling a meaning."""
        return key(text) not in self._own and key(text) not in self._unknown

    def meaning(self, text: str) -> str:
        """The key of a spelling's group, or "" if it is unknown."""
        if key(text) in self._own:
            text = self._own[key(text)]
        if key(text) in self._unknown:
            return ""
        bare = key(text)
        if self._qualifier:
            edge = rf"[\s,-]*\(?({self._qualifier})\)?[\s,-]*"
            bare = re.sub(rf"^{edge}|({edge})+$", "", bare)
        for candidate in (key(text), bare):
            standard = key(self._standard.get(candidate, candidate))
            if legal := self._legal.get(candidate) or self._legal.get(standard):
                return key(legal)
            if standard in self._standard:
                return standard
        return key(text)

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
                {self._own.get(key(t), t): people[t] for t in people if meanings[t] == meaning}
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


def _by_spelling(aliases: Mapping[str, Sequence[str]]) -> dict[str, str]:
    own = {key(label): label for label in aliases}
    return own | {key(text): label for label, spellings in aliases.items() for text in spellings}


def is_hispanic(text: str, column: str) -> bool | None:
    words = vocabulary()
    spellings = words.attribute("race_ethnicity").aliases[words.hispanic.label]
    if key(text) in (*words.plain_yes, key(words.hispanic.label), *spellings):
        return True
    if key(text) in (*words.plain_no, *words.hispanic.denials):
        return False
    if words.is_blank(text) or key(text) in words.unknown:
        return None
    raise InputError(f'Column "{column}" should say yes or no, but has "{text[:60]}". Correct it.')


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
