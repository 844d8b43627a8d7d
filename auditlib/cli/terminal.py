"""Text for the terminal. A label or a title is never read as markup or as a control code."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from textwrap import TextWrapper

from auditlib.escaping import printable


def say(text: str, *, bullet: str = "") -> None:
    width = min(shutil.get_terminal_size().columns, 110)
    wrapper = TextWrapper(
        width, bullet, " " * len(bullet), break_long_words=False, break_on_hyphens=False
    )
    print(wrapper.fill(printable(text)))


def as_typed(path: Path) -> str:
    """As one word of a command, in this system's shell."""
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))


def first_few(lines: list[str], most: int = 20) -> None:
    more = [f"... and {len(lines) - most:,} more."] if lines[most:] else []
    for line in lines[:most] + more:
        say(line, bullet="  - ")


def show_table(
    columns: Sequence[str], rows: Sequence[Sequence[str]], align: str = "", width: int = 240
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    sides = align.ljust(len(columns), "l")
    heads = (
        Column(name, justify="right" if side == "r" else "left", overflow="fold")
        for name, side in zip(columns, sides, strict=True)
    )
    table = Table(*heads, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = width  # for a log or a pipe
    console.print(table)
