"""Columns and values that look like personal identifiers."""

import re
from collections.abc import Collection, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from auditlib.disclosure import IDENTIFIERS
from auditlib.settings.vocabulary import key, vocabulary, words_of

_SAMPLE = 2_000
_HEADERS = {
    "names": r"^((first|last|full|given|family|middle|sur|candidate|applicant|employee) ?)?name$"
    r"|(first|last|full) ?name",
    "e-mail addresses": r"\be ?mail( address)?$",
    "phone numbers": r"\b((tele)?phone|mobile)( number| no)?$",
    "social security numbers": r"\bssn\b|social security",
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
        for kind, pattern in (
            IDENTIFIERS | ({"names": _FULL_NAME} if i in id_columns else {})
        ).items():
            hits = pc.match_substring_regex(sample, rf"^\s*({pattern})\s*$").true_count
            if hits and hits >= pc.not_equal(sample, "").true_count / 10:
                kinds.append(kind)
        if kinds:
            found[name] = kinds[-1]
    return found


def is_named_as_id(column: str) -> bool:
    return bool(words_of(column) & {*vocabulary().id_words})
