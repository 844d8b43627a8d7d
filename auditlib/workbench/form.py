"""Controls that are bound to the keys of an audit file, each with a place for its problem."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.results.exhibits import Note
from auditlib.results.words import capital
from auditlib.settings.framework import Framework
from auditlib.workbench.draft import Draft, Key, steps
from auditlib.workbench.widgets import Panel, hint, labelled, row

_SAME = {"true": "yes", "y": "yes", "1": "yes", "false": "no", "n": "no", "0": "no"}


def starred(law: Framework, key: str, label: str) -> tuple[str, str]:
    """A key and its label, which has a star if the framework requires that fact."""
    return key, f"{label} *" if key in law.required_facts else label


class Field(ui.VBox):
    def __init__(self, control: ui.Widget, advice: str) -> None:
        self.control, self.advice, self.problem = control, hint(advice), Panel()
        super().__init__([row(control, ui.VBox([self.problem, self.advice]).add_class("beside"))])


class Form:
    """A control writes to the draft only when it is changed, so all else stays as it was."""

    def __init__(self, draft: Draft, changed: Callable[[], object]) -> None:
        self.draft, self.changed = draft, changed
        self.fields: dict[str, Field] = {}

    def bind(
        self, key: Key, control: Any, advice: str = "", write: Callable[[Any], object] | None = None
    ) -> Field:
        field = self.fields[".".join(steps(key))] = Field(control, advice)

        def edited(change: Any) -> None:
            value = list(change.new) if isinstance(change.new, tuple) else change.new
            with field.problem.guard():
                write(value) if write else self.draft.set(key, value)
                self.changed()

        control.observe(edited, "value")
        return field

    def text(
        self, key: Key, label: str, advice: str = "", *, long: bool = False, **how: Any
    ) -> Field:
        """`how` may hold a `placeholder`, and a `write` that stands in for `Draft.set`."""
        write, value = how.pop("write", None), str(self.draft.get(key) or "")
        kind = ui.Textarea if long else ui.Text
        control = labelled(kind, label, value=value, continuous_update=False, **how)
        return self.bind(key, control, advice, write)

    def choice(
        self,
        key: Key,
        label: str,
        options: Mapping[str, str],
        advice: str = "",
        write: Callable[[Any], object] | None = None,
    ) -> Field:
        """`options` gives each value's name. A value from the file that it lacks is added."""
        value, names = str(self.draft.get(key) or ""), {"": "—", **options}
        usual = _SAME.get(value.lower(), value.lower().replace(" ", "_"))
        value = usual if value not in names and usual in names else value
        names.setdefault(value, value)
        pairs = [(name, option) for option, name in names.items()]
        return self.bind(
            key, labelled(ui.Dropdown, label, options=pairs, value=value), advice, write
        )

    def yes_no(self, key: Key, label: str, advice: str = "") -> Field:
        return self.choice(key, label, {"yes": "Yes", "no": "No"}, advice)

    def several(
        self,
        key: Key,
        label: str,
        options: Sequence[str],
        advice: str = "",
        usual: Sequence[str] = (),
    ) -> Field:
        """`usual` is what applies, and is shown as chosen, while the file has no such key."""
        chosen = self._items(key) or list(usual)
        options = list(dict.fromkeys([*options, *chosen]))
        rows = max(2, min(len(options), 5))
        control = labelled(ui.SelectMultiple, label, options=options, value=chosen, rows=rows)
        return self.bind(key, control, advice)

    def numbers(self, key: Key, label: str, advice: str) -> Field:
        """A list, typed with spaces between its items."""
        control = labelled(
            ui.Text, label, value=" ".join(self._items(key)), continuous_update=False
        )

        def write(text: str) -> None:
            self.draft.set(key, [item.rstrip(",") for item in text.split()])

        return self.bind(key, control, advice, write)

    def lines(self, key: Key, label: str, advice: str) -> Field:
        """A list, typed with an item to a line."""
        text = "\n".join(self._items(key))
        control = labelled(ui.Textarea, label, value=text, continuous_update=False)

        def write(text: str) -> None:
            self.draft.set(key, [line.strip() for line in text.splitlines() if line.strip()])

        return self.bind(key, control, advice, write)

    def _items(self, key: Key) -> list[str]:
        value = self.draft.get(key) or []
        return list(map(str, value if isinstance(value, list) else [value]))

    def clear(self) -> None:
        for field in self.fields.values():
            field.problem.show()

    def place(self, error: InputError) -> list[str]:
        """Put each problem beside the first field that it names, and return them all."""
        lines = re.split(r"\n(?! )", str(error))
        lines = [line.removeprefix(f"{self.draft.path.name}: ") for line in lines]
        for line in lines:
            named = (self._field(key) for key in re.findall(r"`([^`:]+)", line))
            if field := next(filter(None, named), None):
                text = capital(re.sub(r"^`[^`]+`: ", "", line))
                field.problem.value += Note(text, warning=True)._repr_html_()
        return lines

    def _field(self, key: str) -> Field | None:
        """The field of this key, of the list that it is in, or of the first key in its block."""
        wanted = [key, re.sub(r"\.\d+$", "", key), f"{key}.reason", f"attributes.{key}.column"]
        wanted += [name for name in self.fields if name.startswith(f"{key}.")]
        return next((self.fields[name] for name in wanted if name in self.fields), None)
