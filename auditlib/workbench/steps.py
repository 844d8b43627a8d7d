"""The steps that need no data: the framework, the system and auditor, and the method."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import combinations
from typing import Any

import ipywidgets as ui

from auditlib.publish.chapters import master
from auditlib.results import words as w
from auditlib.results.codes import WARNINGS
from auditlib.results.exhibits import Facts, Heading, Note
from auditlib.settings.described import setting
from auditlib.settings.framework import MODES, STATUSES, Framework, bundled_frameworks
from auditlib.workbench.draft import Draft
from auditlib.workbench.form import Form, offer
from auditlib.workbench.layout import laid_out
from auditlib.workbench.messages import attribute_title
from auditlib.workbench.widgets import Panel, hint, labelled

_bundled = cache(bundled_frameworks)


class FrameworkStep(ui.VBox):
    """A list for each mode, of which only one has a choice. They stay, and so keep the focus."""

    def __init__(self, form: Form, choose: Callable[[str], object]) -> None:
        self.draft, self.about, self.lists, self.quiet = form.draft, Panel(), [], False
        for mode, title in MODES.items():
            laws = [law for law in _bundled() if law.mode == mode]
            options = [(f"{f.name} · {f.jurisdiction} · {STATUSES[f.status]}", f.id) for f in laws]
            box = labelled(ui.Select, title, width=960, options=options, value=None, rows=len(laws))
            box.observe(self._picked, "value")
            self.lists.append(box)
        own = "Id, or your own file", "A path ends in .yml."
        self.typed: Any = form.field("framework", *own, write=choose)
        super().__init__([*self.lists, self.typed, self.about])

    def _picked(self, change: Any) -> None:
        if change.new and not self.quiet:
            self.typed.control.value = change.new

    def show(self, law: Framework | None) -> None:
        self.quiet, chosen = True, self.draft.get("framework")
        for box in self.lists:
            box.value = chosen if chosen in dict(box.options).values() else None
        self.quiet = False
        aside = [Note(text, warning=True) for text in set_aside(self.draft)]
        self.about.show([*aside, Heading(law.name), _facts(law)] if law else aside)


def set_aside(draft: Draft) -> Iterator[str]:
    """Answers that a saved file would not hold."""
    names = {law.id: law.name for law in _bundled()}
    for name, answers in ((name, own) for name, own in draft.answers.items() if own):
        yield (
            f"Your {w.counted(len(answers), 'answer')} to the obligations of "
            f"{names.get(name, name)} will not be in the saved file. Choose that framework again "
            "to get them back."
        )


def _facts(law: Framework) -> Facts:
    protects = [own.title or name.replace("_", " ") for name, own in law.attributes.items()]
    return Facts(
        {
            "Mode": MODES[law.mode],
            "Jurisdiction": law.jurisdiction,
            "Status": law.standing,
            "Description": law.description,
            "Attributes": w.capital("; ".join(protects)) or "Any",
            "Threshold": f"{law.threshold:g} ({law.threshold_basis})",
            "Small groups": f"No ratio under {law.min_share * 100:g}% of a table",
        }
    )


def system_step(form: Form, law: Framework) -> Iterator[ui.Widget]:
    yield hint("* Under this framework, a report that lacks these is marked as a draft.")
    yield from [form.field("title"), form.field("client", law.wording.client), form.field("date")]
    yield Panel(Heading(f"The {law.wording.tool}"))
    yield from form.block("system")
    yield Panel(Heading("The auditor"))
    yield from form.block("auditor")
    if "risk.accountable" in law.required_facts:
        yield form.field("risk.accountable")
    if law.obligations:
        yield form.fold("Obligations", partial(_obligations, form, law), "obligations")
    yield form.fold("Risk and mitigations", partial(_risk, form, law), "risk")
    yield form.fold(setting("report").label, partial(_report, form), "report")


def _obligations(form: Form, law: Framework) -> Iterator[ui.Widget]:
    for duty in law.obligations:
        computed = " The results answer this where they can." if duty.computed else ""
        yield Panel(Heading(duty.title))
        yield hint(f"{duty.question} ({duty.citation}){computed}")
        yield from form.block(("obligations", duty.id))


def _risk(form: Form, law: Framework) -> Iterator[ui.Widget]:
    parts = (name for name, own in setting("risk").parts.items() if not own.parts)
    yield from form.block("risk", *(n for n in parts if f"risk.{n}" not in law.required_facts))
    yield form.entries("risk.mitigations", "mitigation", form.block)


def _report(form: Form) -> Iterator[ui.Widget]:
    sections = {own.id: own.title for own in master() if own.takes_note}
    warnings = {code: about.when for kind in WARNINGS.values() for code, about in kind.items()}
    about = {"notes": sections, "reasons": warnings}
    return laid_out(form, ("report",), {k: partial(_remarks, form, k, about[k]) for k in about})


def _remarks(form: Form, key: str, about: Mapping[str, str]) -> Iterator[ui.Widget]:
    """The auditor's words on any of these sections or warnings."""
    shown: dict[str, ui.Widget] = {}
    box, section = ui.VBox(), labelled(ui.Dropdown, "Add a note on", width=760)

    def add(name: str) -> None:
        if name and name not in shown:
            shown[name] = form.field(("report", key, name), "Note", about.get(name, name))
            box.children = tuple(shown.values())

    for name in form.draft.block(f"report.{key}"):
        add(name)
    offer(section, dict(about), "")
    section.observe(lambda change: add(change.new), "value")
    form_of_words = "Markdown, or the name of a file of it." if key == "notes" else "Plain text."
    yield hint(f"{form_of_words} To remove a note, empty it.")
    yield from [section, box]


def method_step(
    form: Form, law: Framework, groups: Callable[[str], Sequence[str]]
) -> Iterator[ui.Widget]:
    usual = {"threshold": f"{law.threshold:g}", "min_share": f"{law.min_share * 100:g}%"}
    for name, value in usual.items():
        yield form.field(f"overrides.{name}", placeholder=f"{value}, as in the framework")
    yield from [form.field("overrides.reason"), form.field("exclusion_reason")]
    yield _intersections(form, law)

    def further() -> Iterator[ui.Widget]:
        yield hint(setting("method.reference").advice)
        for name in form.draft.block("attributes") | form.draft.block("method.reference"):
            label = f"Reference: {attribute_title(name)}"
            yield form.field(
                ("method", "reference", name), label, "", options=partial(groups, name)
            )
        yield from form.block("method")
        yield form.field("what_if")

    yield from laid_out(form, ("previous",))
    yield form.fold("Reference groups, and further choices", further, "method", "what_if")


def _intersections(form: Form, law: Framework) -> ui.Widget:
    names, given = [*form.draft.block("attributes")], form.draft.get("intersections")
    usual = [by for by in law.intersections if set(by) <= set(names)]
    chosen = [tuple(by) for by in (usual if given is None else given)]
    others = [by for by in combinations(names, 2) if set(by) not in map(set, chosen)]
    options = [(" and ".join(map(attribute_title, by)), by) for by in chosen + others]
    control = labelled(ui.SelectMultiple, "Intersections", options=options, value=chosen, rows=3)

    def write(crossed: list[tuple[str, ...]]) -> None:
        form.draft.set("intersections", list(map(list, crossed)))

    return form.bind("intersections", control, "Ctrl-click or ⌘-click to add or remove one.", write)
