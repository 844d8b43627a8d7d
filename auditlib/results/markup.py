"""Blocks as escaped HTML, for the notebook, the widgets and the HTML report alike."""

import re
from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

PAYLOAD = "application/vnd.auditlib+json"


def _text(value: str) -> Markup:
    """Escaped text. JupyterLab cannot read $ or \\ as mathematics when each has its own element."""
    return Markup(re.sub(r"[$\\]", r"<span>\g<0></span>", str(escape(value))))


_templates = Environment(
    loader=PackageLoader("auditlib.results", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(text=_text, base64=lambda text: b64encode(text.encode()).decode())


def render_block(block: dict[str, Any], *, notebook: bool = False) -> Markup:
    """One block. A notebook has no style sheet of ours, so it gets a few inline styles."""
    return Markup(_templates.get_template("block.html.j2").render(b=block, notebook=notebook))
