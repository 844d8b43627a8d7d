"""The sections that no control changes, and the Python that gives what is on the screen."""

from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as ui

import auditlib
from auditlib.results.claims import Verdicts
from auditlib.settings.audit import Audit
from auditlib.tally import Tally
from auditlib.workbench.draft import Draft
from auditlib.workbench.files import AUDITS, keep, shown
from auditlib.workbench.widgets import Fold, Panel, hint

_SECTIONS = {
    "adjusted_gaps": "Does the gap remain among people who are alike?",
    "amount_gaps": "Do groups get different amounts?",
    "score_validity": "Does a score mean the same for every group?",
    "worst_subgroups": "Is there a subgroup that the averages hide?",
    "proxies": "Could an input stand in for a group?",
    "alternatives": "Would another score do as well, with less impact?",
}


def opening_lines(draft: Draft, tool: str) -> list[str]:
    """Python that reads this draft's data. A draft that is not on disk as it is gets a copy."""
    path = draft.path
    if not path.is_file() or Draft.open(path).content != draft.content:
        name = Path("explored-in-python.yml")
        path = keep(name.name, draft.text(AUDITS / name).encode())
    own = f".tools[{tool!r}]" if tool else ""
    return [
        "import auditlib",
        "",
        f"audit = auditlib.open_audit({shown(path)!r})",
        f"tally = audit.tally{own}",
    ]


def as_cell(lines: list[str]) -> str:
    """`auditlib lab` makes the button work. Elsewhere it is hidden."""
    code = escape("\n".join(lines)).replace("$", "<span>$</span>")
    copy = '<button class="audit-to-cell jupyter-button">Copy into a cell</button>'
    return f"<div><pre>{code}</pre>{copy}</div>"


def further_sections(draft: Draft, audit: Audit, tally: Tally) -> Iterator[ui.Widget]:
    """Each is worked out when it is opened, since a regression can take seconds."""
    decided = tally.has("decision") or tally.has("score")
    possible = {
        "adjusted_gaps": decided and tally.has("controls"),
        "amount_gaps": tally.has("amount"),
        "score_validity": tally.has("score", "truth") or tally.has("score", "numeric_truth"),
        "worst_subgroups": decided and (tally.has("search") or audit.uncrossed),
        "proxies": tally.has("inputs"),
    }
    possible["alternatives"] = bool(audit.alternatives) and possible["score_validity"]

    def section(name: str) -> Callable[[], Iterator[ui.Widget]]:
        given: dict[str, Any] = {"by": [[own] for own in audit.attributes]}
        given = {"shown": audit.groupings} if name == "worst_subgroups" else given
        if name == "alternatives" and audit.alternatives:
            given = {"by": audit.groupings, "tolerated_loss": audit.alternatives.tolerated_loss}

        def build() -> Iterator[ui.Widget]:
            result = getattr(auditlib, name)(tally, **given)
            yield hint(
                "This is of the whole data, as recorded. A report says what is more than chance."
            )
            yield Panel(*(own for own in result.exhibits(Verdicts()) if not own.appendix))
            arguments = ", ".join(f"{key}={value!r}" for key, value in given.items())
            lines = [*opening_lines(draft, tally.tool), f"auditlib.{name}(tally, {arguments})"]
            yield Fold("The Python for this", lambda: [ui.HTML(as_cell(lines))])

        return build

    yield from (Fold(title, section(name)) for name, title in _SECTIONS.items() if possible[name])
