"""Fonts for the PDF and the charts, so that no name turns into empty boxes."""

import re
import unicodedata
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_LATIN = 0x250
"""The report's own fonts have every printable character below this."""


def bundled_fonts() -> list[Path]:
    """DejaVu Sans, from matplotlib, which also measures the charts' text with it."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"
    return [folder / f"DejaVuSans{style}.ttf" for style in ("", "-Bold", "-Oblique")]


def fonts_for(text: str) -> tuple[list[Path], set[str]]:
    """The font files to set this text in, and the characters that no font here has."""
    needed = {
        c for c in set(text) if ord(c) >= _LATIN and unicodedata.category(c) not in ("Cf", "Zs")
    }
    needed -= set("“”†…\N{MINUS SIGN}\N{EN DASH}")
    if not needed:
        return bundled_fonts(), set()
    from matplotlib import font_manager  # slow to import, and seldom needed

    fonts = bundled_fonts()
    for path in [fonts[0], *sorted(map(Path, font_manager.findSystemFonts()), key=_plainest)]:
        if has := {c for c in needed if ord(c) in _characters(path)}:
            fonts, needed = [*fonts, path], needed - has
        if not needed:
            break
    return list(dict.fromkeys(fonts)), needed


def _plainest(font: Path) -> tuple[bool, bool, Path]:
    styled = re.search("(?i)bold|italic|oblique|light|thin|black|mono|condensed", font.stem)
    return bool(styled), "sans" not in font.stem.lower(), font


@cache
def _characters(path: Path) -> frozenset[int]:
    from matplotlib.ft2font import FT2Font

    with suppress(RuntimeError, OSError):  # a damaged font is only one font fewer
        font = FT2Font(str(path))
        if "lastresort" not in font.family_name.lower().replace(" ", ""):
            return frozenset(font.get_charmap())
    return frozenset()
