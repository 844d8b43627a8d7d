"""IDs, which are only ever hashed, and columns that look like personal identifiers."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditlib.results.questions import FREE_TEXT, MOST_VALUES
from auditlib.settings.vocabulary import key, tidy, vocabulary

_SAMPLE = 2_000
_HEADERS = {
    "names": r"^((first|last|full|given|family|middle|sur|candidate|applicant|employee) ?)?name$"
    r"|(first|last|full) ?name",
    "e-mail addresses": r"\be ?mail( address)?$",
    "phone numbers": r"\b((tele)?phone|mobile)( number| no)?$",
    "social security numbers": r"\bssn\b|social security",
}
_VALUES = {
    "e-mail addresses": r"[^@\s]+@[^@\s]+\.[A-Za-z]{2,}",
    "social security numbers": r"\d{3}[- ]\d\d[- ]\d{4}",
    "phone numbers": r"(\+\d{1,3}[-. ]?)?(\(\d{3}\) ?|\d{3}[-. ])\d{3}[-. ]\d{4}|\+\d[-\d ]{8,16}",
}
_FULL_NAME = r"\p{Lu}[\p{L}'.-]+,?( \p{Lu}[\p{L}'.-]*){1,3}"
_FORM = r"^[^\pL1-9]+|[.,]0+\s*$|[^\pL\pN]+"
"""Leading zeros, a final .0, and whatever is neither a letter nor a digit."""
_LOW_BYTES = np.array([2 ** (8 * i) - 1 for i in range(9)], dtype=np.uint64)


def personal_columns(
    header: Sequence[str], columns: Sequence[pa.Array], id_columns: Collection[int | None] = ()
) -> dict[str, str]:
    """What each suspect column seems to hold, by its header or a tenth of its first values."""
    found = {}
    for i, (name, column) in enumerate(zip(header, columns, strict=True)):
        kinds = [kind for kind, pattern in _HEADERS.items() if re.search(pattern, key(name))]
        sample = column[:_SAMPLE]
        for kind, pattern in (_VALUES | ({"names": _FULL_NAME} if i in id_columns else {})).items():
            hits = pc.match_substring_regex(sample, rf"^\s*({pattern})\s*$").true_count
            if hits and hits >= pc.not_equal(sample, "").true_count / 10:
                kinds.append(kind)
        if kinds:
            found[name] = kinds[-1]
    return found


def has_identifier(text: str) -> bool:
    return any(re.search(pattern, text[:1_000]) for pattern in _VALUES.values())


def printable_values(people: Mapping[str, int]) -> list[str]:
    """Values for a question, commonest first. One that could name a person is withheld."""
    shown = {
        FREE_TEXT if has_identifier(text) or (n == 1 and _ones_own(text)) else tidy(text): None
        for text, n in sorted(people.items(), key=lambda pair: (-pair[1], pair[0]))
    }
    return list(shown)[:MOST_VALUES]


def _ones_own(text: str) -> bool:
    """Like a note, a full name or a date."""
    pattern = rf"^{_FULL_NAME}$|\d+[-/.]\d+[-/.]\d+"
    return len(text) > 40 or pc.match_substring_regex(tidy(text), pattern).as_py()


def hash_keys(columns: Sequence[pa.Array], *, loose: bool = False) -> np.ndarray:
    """A 64-bit hash of each row of these columns, or 0 if any of its cells is blank or n/a.

    Case and surrounding spaces are ignored. So is the keys' form, if `loose`.
    """
    total, blank = np.zeros(len(columns[0]), np.uint64), np.zeros(len(columns[0]), bool)
    for column in columns:
        own = _hash(pc.replace_substring_regex(column, _FORM, "") if loose else column)
        total, blank = _mixed(total) ^ own, blank | np.isin(own, _blanks())
    total[blank] = 0
    return total


@cache
def _blanks() -> np.ndarray:
    return _hash(pa.array(["", "none", "unknown", *vocabulary().blank]))


def _hash(ids: pa.Array) -> np.ndarray:
    """This reads the array's bytes eight at a time. Making a Python string of each ID for pandas to
    hash takes longer than reading the whole file."""
    ids = pc.ascii_lower(pc.utf8_trim(ids, " \t\r\n\xa0\u200b\u200e\u200f\ufeff"))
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


def count_repeats(hashes: np.ndarray) -> int:
    """How many IDs repeat an earlier one."""
    ascending = np.sort(hashes)
    known = ascending[np.searchsorted(ascending, np.uint64(1)) :]
    return int(np.count_nonzero(known[1:] == known[:-1]))


def repeated(ascending: np.ndarray) -> np.ndarray:
    """Which of these sorted keys occur more than once."""
    again = ascending[1:] == ascending[:-1]
    return np.append(again, False) | np.append(False, again)


def highest(ascending: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """Which rows have the highest rank of their key. Where any is NaN, none can be ruled out."""
    starts = np.flatnonzero(np.append(True, ascending[1:] != ascending[:-1]))[: len(rank)]
    top = np.maximum.reduceat(rank, starts)
    return ~(rank < np.repeat(top, np.diff(starts, append=len(rank))))
