"""The third step: the data, and what its columns and their values mean."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.intake.batches import MAX_SPELLINGS
from auditlib.intake.numbers import is_number
from auditlib.results import words as w
from auditlib.results.exhibits import Heading, Note, Table, text_columns
from auditlib.settings.described import setting, trail
from auditlib.settings.vocabulary import vocabulary
from auditlib.workbench import values
from auditlib.workbench.file_fields import FileField, sheets
from auditlib.workbench.form import Build, Form
from auditlib.workbench.layout import laid_out
from auditlib.workbench.messages import attribute_title, check_cutoff, in_words, title_of
from auditlib.workbench.sources import DATA, Sources
from auditlib.workbench.values import At
from auditlib.workbench.widgets import Fold, Panel, button, fill, hint, indented, labelled

_READING = "encoding", "columns", "date_order", "date_format", "match", "unknown_keys"
_NOT_OF_THE_COLUMN = "name", "hispanic", "hispanic_codes"
"""These stay when their block is given another column."""
_MOST_CODES = 30
"""A column with more different numbers holds quantities."""
_PLAIN = re.compile(r"\d+(\.\d+)?")
Details = Callable[[At, Mapping[str, int]], Iterable[ui.Widget]]

_LISTED = {"controls": "control", "search": "column to search", "inputs": "input"}


class DataStep(ui.VBox):
    def __init__(self, form: Form, remapped: Callable[[], object]) -> None:
        """`remapped` is called when a column is chosen."""
        self.form, self.draft, self.remapped = form, form.draft, remapped
        self.sources, self.rest = Sources(form.draft), ui.VBox()
        form.columns = self.sources.columns
        advice = "CSV, TSV, xlsx or Parquet. Over 100 MB, give its path instead."
        self.file = FileField(form, (*DATA, "path"), "Upload a file", advice, self._new_file)
        self.upload, self._ticked = self.file.upload, list[list[str]]()
        self.aside = Panel()
        super().__init__([self.file, self.aside, self.rest])

    def _new_file(self) -> None:
        """It is read from the same sheets if it has them, or else from those last ticked in it."""
        self.sources.look()
        held = {*self.sources.main.sheets}
        self._ticked.append(self.draft.items("data.sheet"))
        self.draft.set(
            "data.sheet", next((own for own in self._ticked[::-1] if own and {*own} <= held), None)
        )
        self._new_columns()

    def set_aside(self) -> Iterator[Note]:
        """Settings that the present file has no columns for, and nothing stands in for."""
        keys = (tuple(name.split(".", 1)) for name, own in self.draft.shelved.items() if own)
        names = w.listed(f"“{title_of(key)}”" for key in keys if not self.draft.get(key))
        if names and self.sources.main.found:
            yield Note(f"{names}, since this file lacks their columns.", "Set aside:", warning=True)

    def _new_columns(self) -> None:
        self.sources.look()
        self.sources.refit()
        self.build()

    def build(self) -> None:
        fill(self.rest, [*self._widgets()])
        self.remapped()

    def _widgets(self) -> Iterator[ui.Widget]:
        form, main = self.form, self.sources.main
        yield from sheets(form, DATA, main, self._new_columns)
        if main.found:
            cells = zip(*(own[:5] for own in main.found.values.values()), strict=True)
            rows = [[(text or "")[:60] for text in own] for own in cells]
            yield Panel(Table("The first five rows", rows, text_columns(*main.columns)))
        if self.draft.get("data.path"):
            keys = (f"data.{name}" for name in (*_READING, "decimal", "percent"))
            yield form.fold("How the file is read", self._reading, *keys)
        if not main.found:
            return
        joins = partial(form.entries, "data.join", "file", self._join, self._joins_changed)
        yield form.fold("Join other files", lambda: [joins()], "data.join")
        yield from self._attributes()
        yield Panel(Heading("What is measured?"))
        yield from self._outcomes(())
        yield form.words("shortlists", "Lists of the best scores, as sizes or shares: 250 10%")
        tools = partial(form.entries, "tools", "tool", self._tool)
        several = form.fold(
            "Several tools", lambda: [hint(in_words(setting("tools").advice)), tools()], "tools"
        )
        several.selected_index = 0 if self.draft.get("tools") else None  # it has the outcomes
        yield several
        yield form.fold("Controls, inputs and columns to search", self._controls, *_LISTED)
        alternatives = partial(laid_out, form, ("alternatives",))
        yield form.fold("Alternatives with less impact", alternatives, "alternatives")
        yield from self._about()

    def _reading(self) -> Iterator[ui.Widget]:
        def encoded(name: str) -> None:
            self.draft.set("data.encoding", name.strip())
            self._new_columns()

        def headed(text: str) -> None:
            self.draft.set("data.columns", [own.strip() for own in text.split(",") if own.strip()])
            self._new_columns()

        yield self.form.field("data.encoding", write=encoded)
        names = labelled(ui.Text, setting("data.columns").label, continuous_update=False)
        names.value = ", ".join(self.draft.items("data.columns"))
        yield self.form.bind(
            "data.columns", names, "If the file has no header. Use commas.", headed
        )
        yield from self.form.block(DATA, *_READING[2:], "decimal", "percent")

    def _joins_changed(self) -> None:
        self.sources.look()
        self.form.reread()

    def _join(self, at: At) -> Iterator[ui.Widget]:
        form, below = self.form, ui.VBox()

        def its_columns() -> list[str]:
            return own.columns if (own := self.sources.files.get(at)) else []

        def changed() -> None:
            self._joins_changed()
            fill(below, [*sheets(form, at, self.sources.files[at], changed)])

        changed()
        yield FileField(form, (*at, "path"), "Upload a file to join", "", changed)
        yield from [below, form.field((*at, "key"))]
        yield from (form.field((*at, name), options=its_columns) for name in ("its_key", "latest"))
        yield from form.block(at, "match", "unknown_keys", "date_order", "name")

    def _column(self, key: At, label: str, details: Details, advice: str | None = None) -> ui.VBox:
        """A choice of column, and under it the `details` that depend on the choice. Only those are
        made afresh: to replace the whole page would scroll it."""
        below, block = ui.VBox(), key[:-1] if key[-1] == "column" else key
        said: dict[str, Any] = {}
        staying: dict[str, Any] = {}

        def show() -> None:
            column = self.draft.get(key)
            counts = self.sources.counts(column)
            words = {text: n for text, n in counts.items() if not is_number(text)}
            fill(
                below,
                [
                    *(
                        details(block, words if len(counts) > MAX_SPELLINGS else counts)
                        if column
                        else ()
                    )
                ],
            )

        def write(column: str) -> None:
            listed, draft = trail(block)[-1][0].shape == "list", self.draft
            own = block if block != key else (*key[:-1], f"{key[-1]}_codes")
            if block != key and draft.get(block):
                staying.update({name: draft.get((*block, name)) for name in _NOT_OF_THE_COLUMN})
            said[draft.get(key)] = draft.get(own)  # it was about that column, which may come back
            draft.set(own, said.get(column) or ({} if listed else None))
            draft.set(key, column)
            for name, value in staying.items() if column or listed else ():
                draft.set((*block, name), value)
            show()
            self.remapped()

        show()
        return ui.VBox([self.form.field(key, label, advice, write=write), below])

    def _attributes(self) -> Iterator[ui.Widget]:
        law = self.draft.framework()
        required = [name for name, own in law.attributes.items() if own.required]
        names = list(dict.fromkeys([*required, *self.draft.block("attributes")])) or ["sex"]

        def one(name: str) -> ui.Widget:
            advice = "The framework requires this." if name in required else ""
            at = "attributes", name
            column = self._column((*at, "column"), attribute_title(name), self._groups, advice)
            if not vocabulary().attribute(name).most:
                return column
            born = self.form.fold("From a date of birth", partial(self._born, at), (*at, "born"))
            return ui.VBox([column, born])

        listed = ui.VBox([*map(one, names)])
        known = {
            attribute_title(n): n
            for n in {**law.attributes, **vocabulary().attributes}
            if n not in names
        }
        more = labelled(ui.Combobox, "Add an attribute", options=[*known], continuous_update=False)
        more.placeholder = "Choose or type a name, then press Enter"

        def add(change: Any) -> None:
            if (name := known.get(change.new.strip(), change.new.strip())) and name not in names:
                names.append(name)
                listed.children += (one(name),)
            more.value = ""

        more.observe(add, "value")
        yield from [Panel(Heading("Which columns hold the groups?")), listed, more]

    def _born(self, at: At) -> Iterator[ui.Widget]:
        def write(column: str) -> None:
            self.draft.set((*at, "born"), column)
            self.draft.set((*at, "column"), None)
            self.form.reread()

        yield self.form.field((*at, "born"), write=write)
        yield self.form.field((*at, "at"))
        yield self.form.words((*at, "bands"), '40 gives "Under 40" and "40 and over".')

    def _groups(self, at: At, counts: Mapping[str, int]) -> Iterator[ui.Widget]:
        name, every = at[1], self.sources.counts(self.draft.get((*at, "column")))
        quantity = sum(map(is_number, every)) > _MOST_CODES
        with suppress(InputError):
            quantity = quantity or bool(values.reader_of(self.draft, name).edges)
        known = vocabulary().attribute(name)
        if quantity or (any(map(is_number, every)) and (known.most or not known.aliases)):
            yield self.form.words(
                (*at, "bands"), 'For a quantity: 40 gives "Under 40" and "40 and over".'
            )
        listed = {text: n for text, n in counts.items() if not (quantity and is_number(text))}
        yield values.groups(self.form, name, listed)
        yield self.form.field((*at, "inferred"))
        if vocabulary().hispanic.label in known.aliases:

            def ethnicity(_: At, own: Mapping[str, int]) -> Iterator[ui.Widget]:
                yield values.ethnicities(self.form, name, own)

            yield self._column((*at, "hispanic"), "", ethnicity, "If that is a separate column.")

    def labels(self, name: str) -> list[str]:
        """An attribute's groups, as far as they are known."""
        with suppress(InputError):
            reader = values.reader_of(self.draft, name)
            counts = self.sources.counts(reader.attribute.column)
            return reader.listed if reader.edges else reader.groups(counts)[1][:MAX_SPELLINGS]
        return []

    def _outcomes(self, under: At) -> Iterator[ui.Widget]:
        details = {"decision": self._yes_no, "score": self._score, "tiers": self._classes}
        details |= {"amount": self._amount, "truth": self._truth}
        for role, own in details.items():
            said = setting(role)
            yield self._column((*under, role, "column"), said.label, own, said.advice)
        keys = (*under, "stages"), (*under, "furthest_stage")
        title = f"Stages of tool {int(under[1]) + 1}" if under else "Stages"
        yield self.form.fold(title, partial(self._stages, *keys), *keys)

    def _tool(self, at: At) -> Iterator[ui.Widget]:
        yield self.form.field((*at, "name"))
        title, where = f"Rows of tool {int(at[1]) + 1}", (*at, "where")
        yield self.form.fold(title, partial(self._filters, where), where)
        yield from self._outcomes(at)

    def _stages(self, stages: At, furthest: At) -> Iterator[ui.Widget]:
        def stage(at: At) -> Iterator[ui.Widget]:
            yield self._column((*at, "column"), "Passed it", self._yes_no, "A yes or no.")
            yield self.form.field((*at, "name"))

        def ladder(at: At, counts: Mapping[str, int]) -> Iterator[ui.Widget]:
            yield values.ranks(self.form, (*at, "order"), counts, "where everyone starts")

        yield hint(
            "Give a column for each stage, in order; or one with the furthest stage reached."
        )
        yield self.form.entries(stages, "stage", stage)
        yield self._column((*furthest, "column"), setting("furthest_stage").label, ladder, "")

    def _yes_no(self, at: At, counts: Mapping[str, int]) -> Iterator[ui.Widget]:
        if not self.draft.get((*at, "count")):
            yield from values.answers(self.form, at, counts)
        yield self.form.field((*at, "favourable"))

    def _truth(self, at: At, counts: Mapping[str, int]) -> Iterator[ui.Widget]:
        numbers = sum(map(is_number, self.sources.counts(self.draft.get((*at, "column")))))
        if numbers > 2:
            yield self.form.field((*at, "numeric"))
        if numbers > _MOST_CODES:
            yield self.form.field((*at, "favourable"), "Higher is better", "")
        else:
            yield from self._yes_no(at, counts)

    def _score(self, at: At, _: object) -> Iterator[ui.Widget]:
        yield from self.form.block(at, "cutoff", "higher_is_better", "unknown")

    def _classes(self, at: At, counts: Mapping[str, int]) -> Iterator[ui.Widget]:
        yield values.ranks(self.form, (*at, "order"), counts, "the best", (*at, "unknown"))

    def _amount(self, at: At, counts: Mapping[str, int]) -> Iterator[ui.Widget]:
        yield values.missing(self.form, at, counts, keeps=False)
        yield from self.form.block(at, "unit", "higher_is_better")
        keys = (*at, "times"), (*at, "per")
        yield self.form.fold("Put it on one scale", partial(self._scale, *keys), *keys)

    def _scale(self, times: At, per: At) -> Iterator[ui.Widget]:
        def factors(at: At, counts: Mapping[str, int]) -> Iterator[ui.Widget]:
            for text in (text for text in counts if text and not is_number(text)):
                yield self.form.field((*at, "values", text), f"For “{text}”", "")

        yield self._column((*times, "column"), "", factors)
        yield self.form.field((*per, "column"))
        yield hint(setting((*per, "where")).advice)
        yield from self._filters((*per, "where"))

    def _controls(self) -> Iterator[ui.Widget]:
        def details(at: At, counts: Mapping[str, int]) -> Iterator[ui.Widget]:
            yield values.missing(self.form, at, counts, keeps=True)
            yield self.form.field((*at, "categorical"))

        def one(label: str, at: At) -> Iterator[ui.Widget]:
            yield self._column((*at, "column"), f"{label} {int(at[1]) + 1}", details, "")

        for name, noun in _LISTED.items():
            yield hint(setting(name).advice)
            yield self.form.entries(name, noun, partial(one, w.capital(noun)))

    def _about(self) -> Iterator[ui.Widget]:
        form, period, jobs = self.form, ui.VBox(), ui.VBox()

        typed = [self.draft.get("data.period")]

        def dated(column: str | None) -> None:
            """A column of dates gives the period, so one that was typed is put by."""
            if column != self.draft.get("data.date"):
                typed[0] = self.draft.get("data.period") or typed[0]
                self.draft.set("data.period", None if column else typed[0])
                self.draft.set("data.date", column)
            fill(period, [] if column else [*form.block("data.period")])

        def listed(column: str) -> ui.Widget:
            counts = self.sources.counts(column)
            title = f"The {w.counted(len(counts), 'value')} of “{column}”"
            return Fold(title, lambda: [values.kept_rows(form, (*DATA, "where", column), counts)])

        def divided(columns: object) -> None:
            """A filter outlasts its column's part as the job, so it stays in sight."""
            self.draft.set("by", columns)
            now = [own for own in self.draft.items("by") if self.sources.has(own)]
            left = [own for own in ever if own not in now and self.draft.get((*DATA, "where", own))]
            ever.update(dict.fromkeys(now))
            notes = [
                Note(f"Some values of “{own}” are still left out.", warning=True) for own in left
            ]
            fill(jobs, [Panel(*notes), *map(listed, now + left)])

        ever: dict[str, None] = {}
        dated(self.draft.get("data.date"))
        divided(self.draft.get("by"))
        yield Panel(Heading("About the data"))
        yield from [form.field("by", write=divided), jobs, form.field("data.id")]
        yield from [form.field("data.date", write=dated), period]
        yield from form.block(DATA, "source", "kind", "explanation", "synthetic")
        folds: list[tuple[str, Build, list[str]]] = [
            ("Keep only some rows", partial(self._filters, (*DATA, "where")), ["data.where"]),
            ("People who apply again", self._repeats, ["data.person", "data.one_per"]),
            ("Tables of counts, and pooled data", self._counts, ["data.count", "data.employer"]),
        ]
        yield from (form.fold(title, build, *keys) for title, build, keys in folds)

    def _repeats(self) -> Iterator[ui.Widget]:
        def merged(columns: object) -> None:
            self.draft.set("data.one_per.columns" if columns else "data.one_per", columns)

        yield self.form.field("data.person")
        yield self.form.field("data.one_per.columns", write=merged)
        yield from self.form.block("data.one_per", "keep", "date")

    def _counts(self) -> Iterator[ui.Widget]:
        yield from self.form.block(DATA, "count", "employer")
        yield from map(self.form.field, ("decision.count", "score.count_above_median"))

    def _filters(self, where: At) -> Iterator[ui.Widget]:
        def one(column: str) -> ui.Widget:
            counts, at = self.sources.counts(column), (*where, column)
            few = 0 < len(counts) <= 4 * _MOST_CODES
            listed = [values.kept_rows(self.form, at, counts)] if few else []
            ranges = self.form.block(at, *([] if few else ["include", "exclude"]), "min", "max")
            title = Panel(Heading(column, level=4))
            remove = button("Remove this filter", partial(drop, column), title, once=True)
            return ui.VBox([title, *listed, *ranges, indented(remove)])

        def drop(column: str) -> None:
            self.draft.set((*where, column), None)
            names.remove(column)
            fill(listed, [*map(one, names)])
            self.form.changed()

        names = [*self.draft.block(where)]
        listed = ui.VBox([*map(one, names)])
        more = labelled(ui.Dropdown, "Filter by", options=["—", *self.sources.columns()])

        def add(change: Any) -> None:
            if more.index and change.new not in names:
                names.append(change.new)
                listed.children += (one(change.new),)
            more.index = 0

        more.observe(add, "value")
        yield from [listed, more]

    def check(self) -> None:
        """Say which files cannot be read, and which columns they lack."""
        fields = self.form.fields
        self.aside.show(self.set_aside())
        for at, source in self.sources.files.items():
            field = fields.get(".".join((*at, "path")))
            if source.problem and field and not (source.sheets and "`sheet" in source.problem):
                field.problem.warn(source.problem)
        for key, field in fields.items() if self.sources.main.found else ():
            column = getattr(field.control, "value", "")
            of_columns = any(own.control == "column" for own, _ in trail(key.split("."))[-1:])
            dated = key.startswith("by") and column in ("month", "quarter")
            if of_columns and column and not (dated or self.sources.has(column)):
                field.problem.warn(f'The file has no column "{column}".')
            if key.endswith("score.cutoff"):
                scores = self.sources.counts(self.draft.get(key.replace("cutoff", "column")))
                with field.problem.guard():
                    check_cutoff(column, (float(own) for own in scores if _PLAIN.fullmatch(own)))
