"""Users' text made safe for a file name, a spreadsheet or a terminal."""

import re


def slug(title: str) -> str:
    """A title as the name of a file or folder."""
    return re.sub(r"\W+", "-", title.lower()).strip("-")[:50] or "audit"


def as_cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula. An apostrophe keeps it text."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def printable(text: str) -> str:
    """Text with no control codes for a terminal to act on. Line breaks stay."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)
