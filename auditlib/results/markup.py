"""Blocks as escaped HTML, for the notebook, the widgets and the HTML report alike."""

import re
from base64 import b64encode
from functools import lru_cache
from math import ceil
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from auditlib.escaping import RIGHT_TO_LEFT
from auditlib.results.widths import least_width

PAYLOAD = "application/vnd.auditlib+json"
STEPS = range(30, 151, 10)
"""Widths, in digits, under which the report's style sheet sets a table out as a list of cards."""


def _words(value: str) -> Markup:
    """Escaped text. JupyterLab cannot read $ or \\ as mathematics when each has its own element."""
    return Markup(re.sub(r"[$\\]", r"<span>\g<0></span>", str(escape(value))))


@lru_cache(4096, typed=True)  # a long table repeats its cells
def _text(value: str) -> Markup:
    """The same, where a name in Arabic or Hebrew must not take the figure beside it along."""
    words = _words(value)
    return words if value.isascii() else Markup(RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", str(words)))


def _labels(columns: list[str]) -> str:
    """The headings as CSS strings, for the cards. Only letters and digits go unescaped."""
    coded = (re.sub(r"[^\w ]", lambda c: f"\\{ord(c[0]):x} ", name) for name in columns)
    return ";".join(f"--c{i}:'{name}'" for i, name in enumerate(coded, 1))


_templates = Environment(
    loader=PackageLoader("auditlib.results", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    words=_words,
    text=_text,
    labels=_labels,
    step=lambda table: min(max(ceil(least_width(table) / 10) * 10, STEPS[0]), STEPS[-1]),
    base64=lambda text: b64encode(text.encode()).decode(),
    share=lambda part: f"{part * 100:.1f}%",
)


def render_block(block: dict[str, Any], *, notebook: bool = False) -> Markup:
    """One block. A notebook has no style sheet of ours, so it gets a few inline styles."""
    return Markup(_templates.get_template("block.html.j2").render(b=block, notebook=notebook))
