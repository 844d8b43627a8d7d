"""The open questions about the data, each with the controls that answer it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import ipywidgets as ui

from auditlib.results import words as w
from auditlib.results.exhibits import Note, Paragraph
from auditlib.results.questions import Question, Remedy
from auditlib.settings.audit_file import ToolColumns
from auditlib.workbench.draft import Draft, as_items
from auditlib.workbench.form import Form
from auditlib.workbench.messages import in_words
from auditlib.workbench.source import settings_in
from auditlib.workbench.sources import columns_under
from auditlib.workbench.widgets import Panel, button, fill, hint, indented

_BY_VALUE = "labels.", "ethnicity.", "outcomes."
"""The list of values under the column answers these."""


class Questions(ui.VBox):
    def __init__(self, form: Form, applied: Callable[[], object]) -> None:
        self.form, self.applied, self.problem = form, applied, Panel()
        self.shown: dict[str, tuple[Question, Panel, ui.Widget]] = {}
        self.put_by: set[str] = set()
        super().__init__([self.problem])

    def settle(self, questions: Sequence[Question]) -> bool:
        """A reason holds only while its question is asked, and of the values that it was given for.
        Otherwise it is put by. Returns whether the draft changed."""
        draft, now = self.form.draft, {own.id: [*own.values] for own in questions}
        before = draft.block("accept")
        for name, reason in before.items():
            values, old = draft.reasons.get(name, ([], None))
            fresh = reason != old
            draft.reasons[name] = now.get(name, values) if fresh else values, reason
        for name, (values, reason) in [*draft.reasons.items()]:
            holds = name in now and {*now[name]} <= {*values}
            if holds and name not in before and name in self.shown and name not in self.put_by:
                del draft.reasons[name]  # the user has just cleared it
                continue
            draft.set(("accept", name), reason if holds else None)
            (self.put_by.discard if holds else self.put_by.add)(name)
        return draft.block("accept") != before

    def show(self, asked: Sequence[Question], accepted: Sequence[Question]) -> None:
        """One that is already on the page keeps its controls, since a reason may be half typed."""
        every = {question.id: question for question in (*asked, *accepted)}
        kept = {name: own for name, own in self.shown.items() if every.get(name) == own[0]}
        for name, question in every.items():
            if name not in kept:
                note = Panel()
                kept[name] = question, note, ui.VBox([note, *self._answers(name, question)])
            seen = in_words(question.with_values(question.values))
            lead = "Open question." if question in asked else "Accepted."
            kept[name][1].show(
                [Note(seen, lead, warning=True) if question in asked else Paragraph(seen, lead)]
            )
        self.shown = kept
        fill(self, [*(own[2] for own in kept.values()), self.problem])

    def _answers(self, name: str, question: Question) -> Iterator[ui.Widget]:
        if name.startswith(_BY_VALUE):
            yield indented(hint(f"In step 3, choose what each value of “{question.column}” means."))
        else:
            for said in question.answers:
                if isinstance(said, Remedy) and (at := _place(self.form.draft, said, question)):
                    label = w.capital(said.when.partition(", ")[0].removeprefix("If "))
                    apply = partial(self._apply, at, said)
                    yield indented(button(label, apply, self.problem, once=True))
                else:
                    yield indented(
                        hint(
                            in_words(
                                re.sub(r"under `[^`]+` add (`[\w.]+):[^`]*`", r"set \1`", said)
                            )
                        )
                    )
        if name.startswith("sheet."):
            accept = partial(self._accept, name, "This sheet holds no records.")
            yield indented(button("It is not data", accept, self.problem))
        if question.doubt.acceptable:
            advice = "If it is right as it is. The report prints this."
            yield self.form.field(("accept", name), advice=advice)

    def _accept(self, name: str, reason: str) -> None:
        self.form.fields[f"accept.{name}"].control.value = reason

    def _apply(self, at: tuple[str, ...], remedy: Remedy) -> None:
        for name, value in settings_in(remedy.line).items():
            merged = (
                self.form.draft.block((*at, name)) | value if isinstance(value, dict) else value
            )
            self.form.draft.set((*at, name), merged)
        self.applied()


def _place(draft: Draft, remedy: Remedy, question: Question) -> tuple[str, ...] | None:
    """Where its line goes. None if that is not certain, or if the line has a blank to fill in."""
    at = tuple(remedy.under.split("."))
    if re.search(r"\b(?:ITS|YOUR) [A-Z]", remedy.line):
        return None
    places = [at]
    if at == ("data", "join"):
        places = [(*at, i) for i in draft.block(at)]
    elif at[0] in ToolColumns.model_fields and not draft.get(at[:1]):
        tools = (("tools", str(i), *at) for i in range(len(as_items(draft.get("tools")))))
        places = [own for own in tools if question.column in [*columns_under(draft, own)]]
    return places[0] if len(places) == 1 else None
