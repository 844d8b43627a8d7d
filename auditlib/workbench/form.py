"""Controls that are made from the settings' descriptions and bound to a draft's keys."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.results import words as w
from auditlib.results.exhibits import Heading, Note
from auditlib.settings.described import Setting, setting
from auditlib.workbench.draft import Draft, Key, as_items, steps
from auditlib.workbench.messages import in_words
from auditlib.workbench.widgets import Fold, Panel, button, fill, hint, indented, labelled, row

_SAME = {"true": "yes", "y": "yes", "1": "yes", "false": "no", "n": "no", "0": "no"}
Build = Callable[[], Iterable[ui.Widget]]
Write = Callable[[Any], object]


class Field(ui.VBox):
    """A control, with a place for its problem. `reread` shows the draft's value in it again."""

    def __init__(self, control: ui.Widget, advice: str, reread: Callable[[], object]) -> None:
        self.control, self.advice, self.problem = control, hint(advice), Panel()
        self.reread, self.quiet = reread, False
        beside = ui.VBox([self.problem, self.advice]).add_class("beside")
        super().__init__([row(control, beside)])


class Form:
    """A control writes to the draft only when it is changed, so all else stays as it was."""

    def __init__(self, draft: Draft, changed: Callable[[], object]) -> None:
        self.draft, self.changed = draft, changed
        self.columns: Callable[[], Sequence[str]] = list
        self.required: Sequence[str] = ()
        self._fields: dict[str, Field] = {}
        self._unfolded: set[str] = set()

    @property
    def fields(self) -> dict[str, Field]:
        self._fields = {key: field for key, field in self._fields.items() if field.comm}
        return self._fields

    def bind(
        self,
        key: Key,
        control: Any,
        advice: str = "",
        write: Write | None = None,
        reread: Callable[[], object] = lambda: None,
    ) -> Field:
        field = self._fields[".".join(steps(key))] = Field(control, advice, reread)

        def edited(change: Any) -> None:
            if not field.quiet:
                with field.problem.guard():
                    write(change.new) if write else self.draft.set(key, change.new)
                    self.changed()

        reread()
        control.observe(edited, "value")
        return field

    def reread(self) -> None:
        for field in self.fields.values():
            field.quiet = True
            field.reread()
            field.quiet = False

    def field(
        self,
        key: Key,
        label: str = "",
        advice: str | None = None,
        *,
        options: Callable[[], Sequence[str]] | None = None,
        write: Write | None = None,
        placeholder: str = "",
    ) -> ui.Widget:
        """The control that suits this setting. With `write`, text counts only once it is whole."""
        own = setting(steps(key))
        label = (label or own.label) + (" *" if ".".join(steps(key)) in self.required else "")
        advice = in_words(own.advice) if advice is None else advice
        if own.control == "column" and own.shape == "list":
            return self._several(key, label, advice, options or self.columns, write)
        if options or own.choices or own.control == "column":
            return self._choice(key, own, label, advice, options, write)
        if own.shape == "list":
            control = labelled(ui.Textarea, label, value="\n".join(self.draft.items(key)))
            control.placeholder = "One to a line"
            return self.bind(key, control, advice, lambda text: self.draft.set(key, _lines(text)))
        kind, value = ui.Textarea if own.control == "long" else ui.Text, self.draft.get(key)
        control = labelled(kind, label, value=str(value or ""), placeholder=placeholder)
        control.continuous_update = write is None
        return self.bind(key, control, advice, write)

    def block(self, key: Key, *names: str) -> Iterator[ui.Widget]:
        """The fields of these parts of a block, or of all that are not blocks themselves."""
        parts = setting(steps(key)).parts
        plain = (name for name, own in parts.items() if not own.parts and own.shape != "named")
        yield from (self.field((*steps(key), name)) for name in names or plain)

    def _choice(
        self,
        key: Key,
        own: Setting,
        label: str,
        advice: str,
        options: Callable[[], Sequence[str]] | None,
        write: Write | None,
    ) -> Field:
        """A value from the file that is not on offer is added."""
        control = labelled(ui.Dropdown, label)

        def reread() -> None:
            names = {name: w.spaced(name) for name in own.choices}
            names = names or {name: name for name in (options or self.columns)()}
            value = str(self.draft.get(key) or "")
            usual = _SAME.get(value.lower(), value.lower().replace(" ", "_"))
            offer(control, names, usual if value not in names and usual in own.choices else value)

        return self.bind(key, control, advice, write, reread)

    def _several(
        self,
        key: Key,
        label: str,
        advice: str,
        options: Callable[[], Sequence[str]],
        write: Write | None,
    ) -> ui.Widget:
        """A choice for each column of a list, and an empty one after them."""
        box = ui.VBox()

        def one(i: int) -> Field:
            control = labelled(ui.Dropdown, f"{label}, and" if i else label)

            def reread() -> None:
                offer(control, {o: o for o in options()}, "".join(self.draft.items(key)[i : i + 1]))

            def choose(column: str) -> None:
                chosen = self.draft.items(key)
                chosen[i : i + 1] = [column] if column else []
                value = chosen[0] if len(chosen) == 1 else chosen
                write(value) if write else self.draft.set(key, value)
                show()
                self.reread()

            return self.bind(
                (*steps(key), str(i)) if i else key, control, "" if i else advice, choose, reread
            )

        def show() -> None:
            count = len(self.draft.items(key)) + 1
            fill(box, [*box.children[:count], *map(one, range(len(box.children), count))])

        show()
        return box

    def words(self, key: Key, advice: str) -> Field:
        """A list that is typed with spaces between its items."""
        control = labelled(
            ui.Text, setting(steps(key)).label, value=" ".join(self.draft.items(key))
        )

        def write(text: str) -> None:
            self.draft.set(key, [item.rstrip(",") for item in text.split()])

        return self.bind(key, control, advice, write)

    def fold(self, title: str, build: Build, *keys: Key) -> Fold:
        """Made only when it is opened. Its title says whether any of `keys` is set."""

        def opened() -> Iterable[ui.Widget]:
            self._unfolded.add(title)
            return build()

        used = " (in use)" if any(self.draft.get(key) for key in keys) else ""
        return Fold(title + used, opened, unfolded=title in self._unfolded)

    def entries(
        self,
        key: Key,
        noun: str,
        build: Callable[[tuple[str, ...]], Iterable[ui.Widget]],
        then: Callable[[], object] = lambda: None,
    ) -> ui.VBox:
        """A list of blocks, to add to and remove from. `then` follows either."""
        box, problem = ui.VBox(), Panel()

        def change(place: int, value: Mapping[str, str] | None) -> None:
            self.draft.set((*steps(key), str(place)), value)
            then()
            show()
            self.changed()

        def one(i: int) -> ui.Widget:
            remove = button(f"Remove {noun} {i + 1}", lambda: change(i, None), problem, once=True)
            title = Panel(Heading(f"{w.capital(noun)} {i + 1}", level=4))
            return ui.VBox([title, *build((*steps(key), str(i))), indented(remove)])

        def show() -> None:
            count = len(as_items(self.draft.get(key)))
            add = button(f"Add a {noun}", lambda: change(count, {}), problem, once=True)
            fill(box, [*map(one, range(count)), indented(add), problem])

        show()
        return box

    def clear(self) -> None:
        for field in self.fields.values():
            field.problem.show()

    def place(self, error: InputError) -> list[str]:
        """Put each problem beside the first field that it names, and return them all."""
        lines = [
            own.removeprefix(f"{self.draft.path.name}: ")
            for own in re.split(r"\n(?! )", str(error))
        ]
        for line in lines:
            tools = (f"tools.{i}." for i in range(len(self.draft.items("tools"))))
            names = {at: self.draft.get(f"{at}name") for at in tools}
            of_tool = (at for at, name in names.items() if f'the tool "{name}"' in line)
            under = next(of_tool, "")
            named = (self._field(under + key) for key in re.findall(r"`([^`:]+)", line))
            if field := next(filter(None, named), None):
                own = re.sub(r"^`[^`]+` is missing\. Add it(?=[.,])", "This is needed", line)
                text = in_words(re.sub(r"^`[^`]+`: ", "", own))
                field.problem.value += Note(text, warning=True)._repr_html_()
        return [*map(in_words, lines)]

    def _field(self, key: str) -> Field | None:
        """The field of this key, of the list that it is in, or of the first key in its block."""
        wanted = [key, re.sub(r"\.\d+$", "", key), f"{key}.reason", f"attributes.{key}.column"]
        wanted += [name for name in self.fields if name.startswith(f"{key}.")]
        return next((self.fields[name] for name in wanted if name in self.fields), None)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def offer(control: ui.Dropdown, names: Mapping[str, str], value: str, none: str = "—") -> None:
    """`names` has what each value is called."""
    pairs = tuple(
        (name, own)
        for own, name in {"": none, **names, value: names.get(value, value or none)}.items()
    )
    with control.hold_sync():
        if control.options != pairs:
            control.options = pairs
        control.value = value
