"""IDs, which are only ever hashed, and columns that look like personal identifiers."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditlib.results.questions import FREE_TEXT, MOST_VALUES
from auditlib.settings.vocabulary import key, tidy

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
_LOW_BYTES = np.array([2 ** (8 * i) - 1 for i in range(9)], dtype=np.uint64)


def personal_columns(
    header: Sequence[str], columns: Sequence[pa.Array], id_column: int | None
) -> dict[str, str]:
    """What each suspect column seems to hold, by its header or a tenth of its first values."""
    found = {}
    for i, (name, column) in enumerate(zip(header, columns, strict=True)):
        kinds = [kind for kind, pattern in _HEADERS.items() if re.search(pattern, key(name))]
        sample = column[:_SAMPLE]
        for kind, pattern in (_VALUES | ({"names": _FULL_NAME} if i == id_column else {})).items():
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


def hash_ids(ids: pa.Array) -> np.ndarray:
    """A 64-bit hash of each ID that is not blank, ignoring case and surrounding spaces.

    This reads the array's bytes eight at a time. Making a Python string of each ID for pandas to
    hash takes longer than reading the whole file.
    """
    ids = pc.ascii_lower(pc.ascii_trim_whitespace(ids))
    offsets = np.frombuffer(ids.buffers()[1], np.int32, len(ids) + 1)
    data = bytes(ids.buffers()[2] or b"") + bytes(8)
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    lengths = np.diff(offsets)
    starts, left = offsets[:-1][lengths > 0], lengths[lengths > 0]
    hashes, unfinished = np.zeros(len(left), np.uint64), np.arange(len(left))
    while len(unfinished):
        mixed = hashes[unfinished] ^ (words[starts] & _LOW_BYTES[np.minimum(left, 8)])
        for multiplier in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):  # MurmurHash3's finaliser
            mixed = (mixed ^ (mixed >> np.uint64(33))) * np.uint64(multiplier)
        hashes[unfinished] = mixed
        more = left > 8
        unfinished, starts, left = unfinished[more], starts[more] + 8, left[more] - 8
    return hashes


def count_repeats(hashes: list[np.ndarray]) -> int:
    """How many IDs repeat an earlier one."""
    joined = np.concatenate([np.empty(0, np.uint64), *hashes])
    joined.sort()
    return int(np.count_nonzero(joined[1:] == joined[:-1]))
