"""The third step: the data file, its first rows, and what its columns mean."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import ipywidgets as ui

from auditlib.errors import InputError, quoted
from auditlib.intake.answers import read_answers
from auditlib.intake.draft import draft_audit
from auditlib.intake.files import find_files
from auditlib.intake.numbers import is_number
from auditlib.intake.preview import Preview, preview
from auditlib.results import words as w
from auditlib.results.exhibits import Heading, Table, text_columns
from auditlib.settings.columns import YesNo
from auditlib.settings.framework import Framework, framework_path
from auditlib.settings.loading import validate
from auditlib.settings.vocabulary import key as spelling
from auditlib.settings.vocabulary import vocabulary
from auditlib.workbench.draft import Draft, Key, steps
from auditlib.workbench.files import keep, shown
from auditlib.workbench.form import Form, starred
from auditlib.workbench.source import settings_in
from auditlib.workbench.widgets import Panel, hint, labelled, row

GUESSED = ("attributes", "decision", "score", "truth", "tiers", "by")
_SURE = {"yes": "Yes", "no": "No", "unsure": "Not sure yet"}
GUESSED_IN_DATA = ("data.id", "data.date", "data.count")
MOST_VALUES = 50
Details = Callable[[], Iterable[ui.Widget]]


class DataStep:
    KEYS = (*GUESSED, "data.", "shortlists", "method.headline")
    """How the keys of its fields start."""

    def __init__(
        self, form: Form, rebuild: Callable[[], object], remapped: Callable[[], object]
    ) -> None:
        """`rebuild` is called when the file changes, and `remapped` when a column does."""
        self.form, self.draft, self.rebuild, self.remapped = form, form.draft, rebuild, remapped
        self.found: Preview | None = None
        self.unreadable = ""
        self.guess: list[Any] = [None] * len(self._mapping())
        self._look()

    def _mapping(self) -> list[Any]:
        return [self.draft.get(key) for key in GUESSED + GUESSED_IN_DATA]

    def _look(self, *, guess: bool = False) -> None:
        """Preview the file. Guesses replace earlier guesses, but never the user's own choices."""
        self.found, self.unreadable, draft = None, "", self.draft
        if not (name := draft.get("data.path")):
            return
        try:
            path, sheet = find_files(str(name), draft.path.parent)[0], draft.get("data.sheet")
            self.found = preview(path, sheet)
            if guess and self._mapping() == self.guess:
                law = str(framework_path(draft.get("framework"), draft.path.parent))
                drafted = settings_in(draft_audit(str(path), draft.path, law, sheet))
                for key in GUESSED + GUESSED_IN_DATA:
                    draft.set(key, Draft(drafted, draft.path).get(key))
                self.guess = self._mapping()
        except InputError as error:
            self.unreadable = str(error)

    def _set_source(self, key: str, value: str) -> None:
        self.draft.set(key, value.strip())
        self._look(guess=True)
        self.rebuild()

    def upload(self, name: str, body: bytes) -> None:
        path = keep(name, body).absolute()
        here = path.parents[1] == self.draft.path.parent
        self._set_source("data.path", shown(path) if here else str(path))
        self.form.changed()

    def widgets(self, law: Framework) -> Iterator[ui.Widget]:
        form, problem = self.form, Panel()
        upload = ui.FileUpload(description="Upload a file", layout={"width": "160px"})
        upload.layout.margin = "2px 2px 2px 210px"

        def uploaded(change: Any) -> None:
            with problem.guard():
                self.upload(change.new[0].name, bytes(change.new[0].content))

        upload.observe(uploaded, "value")
        yield row(
            upload, hint("CSV, TSV, xlsx or Parquet. Over 100 MB, give its path instead."), problem
        )
        folder = shown(self.draft.path.parent)
        where = f"Relative to {'the working folder' if folder == '.' else folder}."
        yield form.text(
            "data.path", "Data file", where, write=lambda v: self._set_source("data.path", v)
        )
        if self.draft.get("data.sheet") or "sheet" in self.unreadable:
            yield form.text(
                "data.sheet", "Sheet", write=lambda v: self._set_source("data.sheet", v)
            )
        if self.found:
            values = self.found.values
            rows = [
                [(v or "")[:60] for v in r]
                for r in zip(*(c[:5] for c in values.values()), strict=True)
            ]
            yield Panel(Table("The first five rows", rows, text_columns(*values)))
            yield from self._attributes(law)
            yield from self._outcomes()
            yield from self._others(law)

    def _column(self, key: Key, label: str, advice: str = "", details: Details = tuple) -> ui.VBox:
        """A choice of column, and under it the `details` that depend on the choice. Only those are
        made afresh: to replace the whole page would scroll it."""
        below, fields = ui.VBox(list(details())), self.form.fields

        def write(column: str) -> None:
            path = steps(key)
            block = path[:-1] if path[-1] == "column" else path
            self.draft.set(key if column else block, column)
            if path[0] in ("decision", "truth"):  # these were another column's values
                self.draft.set((*block, "positive"), None)
                self.draft.set((*block, "negative"), None)
                self.draft.set((*block, "unknown"), None)
            for name in [name for name, field in fields.items() if field in below.children]:
                del fields[name]
            below.children = list(details())
            self.remapped()

        columns = {name: name for name in (self.found.values if self.found else ())}
        return ui.VBox([self.form.choice(key, label, columns, advice, write), below])

    def _attributes(self, law: Framework) -> Iterator[ui.Widget]:
        required = [name for name, own in law.attributes.items() if own.required]
        names = list(dict.fromkeys([*required, *(self.draft.get("attributes") or {})])) or ["sex"]
        listed = ui.VBox([self._attribute(name, required=name in required) for name in names])
        known = [n for n in {**law.attributes, **vocabulary().attributes} if n not in names]
        more = labelled(ui.Combobox, "Add an attribute", options=known, continuous_update=False)
        more.placeholder = "Choose or type a name, then press Enter"

        def add(change: Any) -> None:
            if (name := change.new.strip()) and name not in names:
                names.append(name)
                listed.children += (self._attribute(name, required=False),)
            more.value = ""

        more.observe(add, "value")
        yield from [Panel(Heading("Which columns hold the groups?")), listed, more]

    def _attribute(self, name: str, *, required: bool) -> ui.Widget:
        own = ("attributes", name)

        def details() -> Iterator[ui.Widget]:
            values = self._values(self.draft.get((*own, "column")))
            if self.draft.get((*own, "bands")) or any(map(is_number, values)):
                advice = 'For a quantity: 40 gives "Under 40" and "40 and over".'
                yield self.form.numbers((*own, "bands"), "Cut at", advice)
            if name == "race_ethnicity" and self.draft.get(own):
                advice = "If Hispanic or Latino is a separate yes/no column."
                yield self._column((*own, "hispanic"), "Hispanic or Latino", advice)

        title = w.capital(vocabulary().attribute(name).title or name.replace("_", " "))
        advice = "The framework requires this." if required else ""
        return self._column((*own, "column"), title, advice, details)

    def _named(self, column: object) -> str | None:
        names = self.found.values if self.found and isinstance(column, str) else ()
        return next((name for name in names if spelling(name) == spelling(str(column))), None)

    def _values(self, column: object) -> list[str]:
        name = self._named(column)
        return self.found.spellings(name)[:MOST_VALUES] if self.found and name else []

    def _outcomes(self) -> Iterator[ui.Widget]:
        form = self.form
        yield Panel(Heading("What is measured?"))
        metrics = {"": "Automatic", "selection": "Selection rate", "scoring": "Scoring rate"}
        advice = "It leads the report. Selection needs a decision or a cutoff; scoring, a score."
        yield form.choice("method.headline", "Metric", metrics, advice)
        for role, label, advice, details in (
            ("decision", "Decision", "The tool's yes or no.", partial(self._yes_no, "decision")),
            ("score", "Score", "", self._score),
            ("tiers", "Class", "If the tool sorts people into classes.", self._classes),
            ("truth", "Ground truth", "What really happened.", partial(self._yes_no, "truth")),
        ):
            yield self._column(f"{role}.column", label, advice, details)
        advice = "Lists of the best scores, as sizes or shares: 250 10%"
        yield form.numbers("shortlists", "Shortlists", advice)

    def _score(self) -> Iterator[ui.Widget]:
        if self.draft.get("score"):
            yield self.form.text(
                "score.cutoff", "Cutoff", "This score or a better one is selected."
            )
            yield self.form.yes_no("score.higher_is_better", "Higher is better", "Yes, by default.")

    def _classes(self) -> Iterator[ui.Widget]:
        if classes := self._values(self.draft.get("tiers.column")):
            advice = f"If they are ranked: one to a line, best first. It has {quoted(classes)}."
            yield self.form.lines("tiers.order", "Order of the classes", advice)

    def _yes_no(self, role: str) -> Iterator[ui.Widget]:
        if self.draft.get(role):
            values = self._values(self.draft.get(f"{role}.column"))
            plain = set(map(spelling, values)) <= {*vocabulary().plain_yes, *vocabulary().plain_no}
            yes = [v for v in values if plain and spelling(v) in vocabulary().plain_yes]
            yield self.form.several(f"{role}.positive", "Values that mean yes", values, usual=yes)
            yield self.form.several(f"{role}.negative", "Other values that mean no", values)
            advice = 'Such as "pending". These people are left out.'
            yield self.form.several(f"{role}.unknown", "Values that mean neither", values, advice)
            advice = 'No, if yes is a result such as "flagged" or "denied".'
            yield self.form.choice(f"{role}.favourable", "Yes is the good result", _SURE, advice)

    def _period(self) -> Iterator[ui.Widget]:
        if self.draft.get("data.period") or not self.draft.get("data.date"):
            yield self.form.text("data.period.start", "From", placeholder="Year-month-day")
            yield self.form.text("data.period.end", "To", placeholder="Year-month-day")

    def _others(self, law: Framework) -> Iterator[ui.Widget]:
        form = self.form
        yield Panel(Heading("About the data"))
        if isinstance(self.draft.get("by"), list):
            yield form.lines("by", "Jobs or places", "A column to a line.")
        else:
            yield self._column("by", "Job", "Every table is repeated for each value.")
        yield self._column("data.id", "Identifier", "To find people who appear twice.")
        yield self._column("data.date", "Date", details=self._period)
        yield self._column("data.count", "Count", "If a row stands for several people.")
        yield form.text(*starred(law, "data.source", "Source"), long=True)
        kinds = {"historical": "Historical", "pooled": "Pooled with others'", "test": "Test data"}
        yield form.choice(*starred(law, "data.kind", "Kind"), kinds)
        advice = "Needed for pooled or test data."
        yield form.text("data.explanation", "Explanation", advice, long=True)
        yield form.yes_no("data.synthetic", "Synthetic", "Yes, if it describes no real people.")

    def check(self) -> None:
        """Say what the first rows already show: a missing column, and how yes and no are read."""
        fields = self.form.fields
        if self.unreadable and "data.path" in fields:
            fields["data.path"].problem.warn(self.unreadable)
        if not self.found:
            return
        # A column can also come from a joined file, which only reading the data shows.
        for key, field in () if self.draft.get("data.join") else fields.items():
            mapped = key.endswith((".column", ".hispanic")) or key in ("by", *GUESSED_IN_DATA)
            mapped = mapped and isinstance(field.control, ui.Dropdown)
            if mapped and field.control.value and not self._named(field.control.value):
                field.problem.warn(f'The file has no column "{field.control.value}".')
        for role in ("decision", "truth"):
            name, block = self._named(self.draft.get(f"{role}.column")), self.draft.get(role)
            if name and (values := fields.get(f"{role}.positive")):
                values.advice.show()
                with values.problem.guard():
                    setting = validate(
                        YesNo, block if isinstance(block, dict) else {"column": block}, role
                    )
                    read = read_answers(role, setting, Counter(self.found.values[name]))
                    yes, no = (
                        quoted(t for t in read if read[t] is a) or "none" for a in (True, False)
                    )
                    values.advice.say(f"In the first rows, read as yes: {yes}. As no: {no}.")
