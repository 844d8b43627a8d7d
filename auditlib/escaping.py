"""Users' text made safe for a file name, a spreadsheet, a sentence or a terminal."""

import re

_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_NAME = f"[{_LETTERS}](?:[{_LETTERS} \\d\u200c\u200d/.,:&+\u2013-]*[{_LETTERS}])?"
RIGHT_TO_LEFT = re.compile(rf"{_NAME}(?: ?\({_NAME}\)(?: {_NAME})?)*(?: \d+\b(?![.,]\d|%| of ))?")
"""A name in Hebrew, Arabic or a script like them."""


def slug(title: str) -> str:
    """A title as the name of a file or folder."""
    return re.sub(r"\W+", "-", title.lower()).strip("-")[:50] or "audit"


def as_cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula. An apostrophe keeps it text."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def in_order(text: str) -> str:
    """Each right-to-left name set apart, or the figure after it would be drawn before it."""
    return RIGHT_TO_LEFT.sub("\N{LEFT-TO-RIGHT MARK}\u2067\\g<0>\u2069\N{LEFT-TO-RIGHT MARK}", text)


def printable(text: str) -> str:
    """Text with no control codes for a terminal to act on. Line breaks stay."""
    kept = "\n\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"  # the last two are part of spelling
    return "".join(letter if letter.isprintable() or letter in kept else " " for letter in text)
