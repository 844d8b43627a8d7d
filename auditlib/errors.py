"""The one error that a user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the fix, and is shown with no traceback.

    >>> auditlib.shortlisted(tally, -1)
    Traceback (most recent call last):
    auditlib.errors.InputError: "-1" is not a shortlist. Write a size such as 250, or a share: 10%.
    """


def quoted(values: Iterable[object], most: int = 12) -> str:
    """The first few values in quotation marks, for a message."""
    texts = [str(value) for value in values]
    shown = ", ".join(f'"{text[:60]}"' for text in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence offering the nearest choice, or listing the choices when none is near."""
    by_key = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(word.casefold(), by_key, n=1):
        return f'Did you mean "{by_key[near[0]]}"?'
    return f"The choices are {quoted(by_key.values(), 25)}." if by_key else ""
