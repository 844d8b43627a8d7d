"""Columns and values that look like personal identifiers."""

import re
from collections.abc import Collection, Mapping, Sequence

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
