"""IDs and other keys, which are only ever held as 64-bit hashes. 0 stands for no key."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditlib.results.questions import Area, Doubt, Question, answer
from auditlib.settings.vocabulary import vocabulary
from auditlib.threads import two_at_a_time

ROUNDED = Doubt("rounded.COLUMN", Area.REPEATS, "Keys are cut to a form such as `1.23E+11`.")
_FORM = r"^[^\pL1-9]+|[.,]0+\s*$|[^\pL\pN]+"
"""Leading zeros, a final .0, and whatever is neither a letter nor a digit."""
_PLACEHOLDER = r"^\D*$|^\s*(0+|-1|1{4,}|9{3,})([.,]0+)?\s*$"
CROWD = 20
"""Rows with one key that are enough to doubt it."""
_LOW_BYTES = np.array([2 ** (8 * i) - 1 for i in range(9)], dtype=np.uint64)


@dataclass(frozen=True)
class KeyColumn:
    """One column of a batch."""

    texts: pa.Array
    unknown: Sequence[str] = ()
    """The file's own placeholders for no key."""

    @cached_property
    def exact(self) -> np.ndarray:
        """As written, but for surrounding spaces. A blank, an n/a or a rounded number is no key."""
        hashes = _hash(self.texts)
        blanks = np.append(_blanks(), _in_any_case(self.unknown))
        hashes[among(hashes, blanks) | self.rounded] = 0
        return hashes

    @cached_property
    def loose(self) -> np.ndarray:
        """Without their case or, but for e-mail addresses, their form. It is `exact` itself if
        that changes none."""
        texts = pc.utf8_upper(self.texts)
        odd = pc.or_(pc.invert(pc.ascii_is_alnum(texts)), pc.starts_with(texts, "0"))
        if odd.true_count:
            odd = pc.and_not(odd, pc.match_substring(texts, "@"))
            bare = pc.replace_substring_regex(texts.filter(odd), _FORM, "")
            texts = pc.replace_with_mask(texts, odd, bare)
        if texts.equals(self.texts):
            return self.exact
        return np.maximum(_hash(texts), 1) * (self.exact != 0)

    @cached_property
    def rounded(self) -> np.ndarray:
        """Long numbers that a spreadsheet has cut to 1.23457E+11."""
        if b"+" not in bytes(self.texts.buffers()[2] or b""):
            return np.zeros(len(self.texts), dtype=bool)
        return np.asarray(pc.match_substring_regex(self.texts, r"^\s*\d([.,]\d+)?[eE]\+\d+\s*$"))

    def placeholders(self) -> int:
        """How many rows have a key such as 0, 9999 or TBD that is far commoner than the rest."""
        plain = pc.match_substring_regex(self.texts, _PLACEHOLDER)
        if plain.true_count < CROWD:
            return 0
        _, first, rows = np.unique(self.exact, return_index=True, return_counts=True)
        odd = np.asarray(plain)[first] & (self.exact[first] != 0)
        return int(rows[odd & (rows >= max(CROWD, 10 * np.median(rows)))].sum())

    def questions(self, column: str) -> list[Question]:
        return [rounded_keys(column, int(self.rounded.sum()))] if self.rounded.any() else []


def rounded_keys(column: str, rows: int) -> Question:
    return ROUNDED(
        f'Column "{column}" has keys written with an exponent, which may have lost digits.',
        "For now they match no other row.",
        ["Export the column again, as text."],
        rows,
        column,
        unit="rows",
    )


def shared_key(
    doubt: Doubt, seen: str, reading: str, rows: int, column: str, about: str = ""
) -> Question:
    """Several people may have one key."""
    placeholder = answer("If it stands for no key", "data", "unknown_keys: [THAT VALUE]")
    answers = [placeholder, "If different people have one key, correct it."]
    return doubt(seen, reading, answers, rows, column, about=about, unit="rows")


def hashed(columns: Sequence[KeyColumn], match: str | None = None) -> np.ndarray:
    """One key of several columns. It is no key if any of them is none."""
    first, *others = (own.loose if match == "loose" else own.exact for own in columns)
    return reduce(lambda a, b: (_mixed(a) ^ b) * ((a != 0) & (b != 0)), others, first)


@cache
def _blanks() -> np.ndarray:
    return _in_any_case(["", "none", "unknown", "NaN", "NaT", *vocabulary().blank])


def _in_any_case(words: Sequence[str]) -> np.ndarray:
    cases = str, str.lower, str.upper, str.title, str.capitalize
    return _hash(pa.array([case(word) for word in words for case in cases], pa.string()))


def _hash(ids: pa.Array) -> np.ndarray:
    """This reads the array's bytes eight at a time. Making a Python string of each ID for pandas to
    hash takes longer than reading the whole file."""
    ids = pc.utf8_trim(ids, " \t\r\n\xa0\u200b\u200e\u200f\ufeff")
    offsets = np.frombuffer(ids.buffers()[1], np.int32, len(ids) + 1)
    data = bytes(ids.buffers()[2] or b"") + bytes(8)
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    starts, left = offsets[:-1], np.diff(offsets)
    hashes, unfinished = np.zeros(len(left), np.uint64), np.arange(len(left))
    while len(unfinished):
        read = words[starts] & _LOW_BYTES[np.minimum(left, 8)]
        hashes[unfinished] = _mixed(hashes[unfinished] ^ read)
        more = left > 8
        unfinished, starts, left = unfinished[more], starts[more] + 8, left[more] - 8
    return hashes


def _mixed(hashes: np.ndarray) -> np.ndarray:
    for multiplier in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):  # MurmurHash3's finaliser
        hashes = (hashes ^ (hashes >> np.uint64(33))) * np.uint64(multiplier)
    return hashes


def among(hashes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """As `np.isin`, which would sort them all."""
    return np.asarray(pc.is_in(hashes, pa.array(others)))


def count_repeats(hashes: np.ndarray) -> int:
    """How many IDs repeat an earlier one."""

    def repeats(half: np.ndarray) -> int:
        own = hashes.compress(half & (hashes != 0))
        own.sort()
        return int(np.count_nonzero(own[1:] == own[:-1]))

    return sum(two_at_a_time(repeats, [hashes < 2**63, hashes >= 2**63]))


def repeated(ascending: np.ndarray) -> np.ndarray:
    """Which of these sorted keys occur more than once."""
    again = ascending[1:] == ascending[:-1]
    return np.append(again, False) | np.append(False, again)


def in_two_groups(ascending: np.ndarray, groups: Iterable[np.ndarray]) -> np.ndarray:
    """The keys whose rows give different known groups, by any of these columns of codes."""
    found = [ascending[:0]]
    for group in groups:
        keys, known = ascending[group >= 0], group[group >= 0]
        found.append(keys[1:][(keys[1:] == keys[:-1]) & (known[1:] != known[:-1])])
    return np.unique(np.concatenate(found))


def rows_with(ascending: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """How many rows each of these keys has."""
    return np.searchsorted(ascending, keys, "right") - np.searchsorted(ascending, keys)


def highest(ascending: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """Which rows have the highest rank of their key. Where any is NaN, none can be ruled out."""
    starts = np.flatnonzero(np.append(True, ascending[1:] != ascending[:-1]))[: len(rank)]
    top = np.maximum.reduceat(rank, starts)
    return ~(rank < np.repeat(top, np.diff(starts, append=len(rank))))
