"""Users' text made safe for a file name, a spreadsheet, a sentence or a terminal."""

import re

_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}](?:[{_LETTERS} \u200c\u200d-]*[{_LETTERS}])?")
"""A name in Hebrew, Arabic or a script like them."""


def slug(title: str) -> str:
    """A title as the name of a file or folder."""
    return re.sub(r"\W+", "-", title.lower()).strip("-")[:50] or "audit"


def as_cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula. An apostrophe keeps it text."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def in_order(text: str) -> str:
    """Digits after a right-to-left name would be set before it, unless a mark ends the name."""
    return RIGHT_TO_LEFT.sub("\\g<0>\N{LEFT-TO-RIGHT MARK}", text)


def printable(text: str) -> str:
    """Text with no control codes for a terminal to act on. Line breaks stay."""
    kept = "\n\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"  # the last two are part of spelling
    return "".join(letter if letter.isprintable() or letter in kept else " " for letter in text)
