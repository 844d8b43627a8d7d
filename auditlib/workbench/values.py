"""Every value of a column with its count, and a control for what it means."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.intake.answers import legend, read_answers, spelt_out, value_questions
from auditlib.intake.labels import GroupReader
from auditlib.intake.numbers import is_number
from auditlib.settings.columns import Attribute, Stage
from auditlib.settings.framework import Characteristic
from auditlib.settings.loading import validate
from auditlib.settings.vocabulary import key, vocabulary
from auditlib.workbench.draft import Draft
from auditlib.workbench.form import Form, offer
from auditlib.workbench.widgets import Fold, Panel, fill, hint, labelled

AT_ONCE = 25
UNKNOWN, OWN, NAMED = "Unknown", "A group of its own", "Another name…"
At = tuple[str, ...]
People = Mapping[str, int]


class ValueList(ui.VBox):
    """`read` gives the meanings on offer, and each value's present one: "" if it is in doubt."""

    def __init__(
        self,
        form: Form,
        counts: People,
        read: Callable[[], tuple[Sequence[str], Mapping[str, str]]],
        choose: Callable[[str, str], object],
    ) -> None:
        self.form, self.counts, self.read, self.choose = form, counts, read, choose
        self.controls: dict[str, ui.Dropdown] = {}
        self.problem, self.naming, self.quiet = Panel(), ui.VBox(), False
        super().__init__([*self._page([*counts]), self.naming, self.problem])
        self.add_class("values")

    def _page(self, values: Sequence[str]) -> Iterator[ui.Widget]:
        for value in values[:AT_ONCE]:
            name = f"“{value}”" if value else "(blank)"
            control = self.controls[value] = labelled(
                ui.Dropdown, f"{name} ({self.counts[value]:,})", width=640, indent=340
            )
            control.observe(lambda change, value=value: self._chosen(value, change.new), "value")
            yield control
        self._reread()
        if rest := values[AT_ONCE:]:
            yield Fold(f"{len(rest):,} more values", lambda: self._page(rest))

    def _reread(self) -> None:
        self.quiet = True
        with self.problem.guard():
            options, meanings = self.read()
            for value, control in self.controls.items():
                offer(control, {own: own for own in options}, meanings.get(value, ""), "Choose…")
                (control.remove_class if control.value else control.add_class)("open")
        self.quiet = False

    def _chosen(self, value: str, meaning: str) -> None:
        if self.quiet:
            return
        fill(self.naming, [])
        if meaning == NAMED:
            name = labelled(ui.Text, f"Name for “{value}”", width=640, indent=340)
            name.continuous_update, name.placeholder = False, "Type it, then press Enter"
            name.observe(lambda change: self._chosen(value, change.new.strip()), "value")
            fill(self.naming, [name])
            return
        with self.problem.guard():
            self.choose(value, meaning)
            self._reread()
            self.form.changed()


def _move(draft: Draft, value: str, lists: Mapping[str, At], meaning: str) -> None:
    """Take a value out of each list, and put it in that of its meaning."""
    for name, at in lists.items():
        others = [own for own in draft.items(at) if key(own) != key(value)]
        draft.set(at, [*others, value] if name == meaning else others)


def reader_of(draft: Draft, name: str) -> GroupReader:
    law = draft.framework().attributes.get(name, Characteristic())
    attribute = validate(Attribute, draft.block(("attributes", name)), "The controls")
    return GroupReader(name, attribute, law)


def groups(form: Form, name: str, counts: People) -> ValueList:
    at, draft = ("attributes", name), form.draft

    def read() -> tuple[list[str], dict[str, str]]:
        reader = reader_of(draft, name)
        labels, doubtful = reader.groups(counts)[0], reader.doubtful(counts)
        kept = {*map(key, reader.attribute.keep)}
        meanings = {
            text: "" if text in doubtful else OWN if key(text) in kept else labels[text] or UNKNOWN
            for text in counts
        }
        listed = [
            *(reader.listed or reader.known.aliases),
            *reader.attribute.labels,
            *meanings.values(),
        ]
        named = (own for own in dict.fromkeys(listed) if own not in ("", OWN, UNKNOWN))
        return [*named, UNKNOWN, OWN, NAMED], meanings

    def choose(value: str, meaning: str) -> None:
        lists: dict[str, At] = {
            own: (*at, "labels", own) for own in [*draft.block((*at, "labels")), meaning]
        }
        lists |= {UNKNOWN: (*at, "unknown"), OWN: (*at, "keep")}
        _move(draft, value, {own: where for own, where in lists.items() if own}, meaning)

    return ValueList(form, counts, read, choose)


def ethnicities(form: Form, name: str, counts: People) -> ValueList:
    at, label = ("attributes", name, "hispanic_codes"), vocabulary().hispanic.label
    words: dict[object, str] = {True: label, False: f"Not {label}", None: "No answer"}
    lists = dict(zip(words.values(), ("positive", "negative", "unknown"), strict=True))

    def read() -> tuple[list[str], dict[str, str]]:
        reader = reader_of(form.draft, name)
        return [*lists], {text: words.get(reader.ethnicity(text), "") for text in counts}

    def choose(value: str, meaning: str) -> None:
        _move(form.draft, value, {own: (*at, part) for own, part in lists.items()}, meaning)

    return ValueList(form, counts, read, choose)


def answers(form: Form, at: At, counts: People) -> Iterator[ui.Widget]:
    """Of a decision, a ground truth or a stage."""
    draft, neither = form.draft, "Neither: leave them out"
    lists = {"Yes": (*at, "positive"), "No": (*at, "negative"), neither: (*at, "unknown")}

    def read() -> tuple[list[str], dict[str, str]]:
        blanks = {text: neither for text in counts if vocabulary().is_blank(text)}
        listed = {spelt_out(own): name for name in lists for own in draft.items(lists[name])}
        meanings = blanks | {t: listed[spelt_out(t)] for t in counts if spelt_out(t) in listed}
        with suppress(InputError):  # until a yes is chosen, the rest cannot be told
            own = {name: v for name, v in draft.block(at).items() if name in Stage.model_fields}
            setting = validate(Stage, own, "The controls")
            said = read_answers(at[-1], setting, counts)
            asked = any(value_questions(at[-1], setting, said, counts))
            plain = {*map(spelt_out, [*vocabulary().no, *vocabulary().rejections])}
            plain -= {*vocabulary().either_side}
            for text, yes in said.items():
                if yes or (yes is False and (not asked or spelt_out(text) in plain)):
                    meanings[text] = "Yes" if yes else "No"
        return [*lists], meanings

    def choose(value: str, meaning: str) -> None:
        if not draft.get(lists["Yes"]):  # a list of yeses takes the place of the usual ones
            draft.set(lists["Yes"], [text for text, own in read()[1].items() if own == "Yes"])
        _move(draft, value, lists, meaning)

    yield ValueList(form, counts, read, choose)
    if codes := legend(str(draft.get((*at, "column")))):
        yield hint(codes)


def ranks(form: Form, at: At, counts: People, first: str, unknown: At = ()) -> ValueList:
    """Of classes, or of the furthest stage. `first` describes the top of the order, and `unknown`
    is the list, if there is one, of the values that have no place in it."""
    ranked = {text: n for text, n in counts.items() if not vocabulary().is_blank(text)}
    places = [f"1: {first}", *map(str, range(2, len(ranked) + 1))]
    chosen = {key(text): i for i, text in enumerate(form.draft.items(at))}
    lists = {UNKNOWN: unknown} if unknown else {}

    def read() -> tuple[list[str], dict[str, str]]:
        own = {text: chosen[key(text)] for text in ranked if key(text) in chosen}
        meanings = {text: places[min(i, len(places) - 1)] for text, i in own.items()}
        none = {*map(key, form.draft.items(unknown))} if unknown else set()
        return [*places, *lists], meanings | {t: UNKNOWN for t in ranked if key(t) in none}

    def choose(value: str, meaning: str) -> None:
        """A value that had the place trades places with this one."""
        before = chosen.pop(key(value), None)
        _move(form.draft, value, lists, meaning)
        if meaning in places:
            for other in [own for own, i in chosen.items() if i == places.index(meaning)]:
                del chosen[other]
                chosen.update({} if before is None else {other: before})
            chosen[key(value)] = places.index(meaning)
        spelt = {key(text): text for text in [*form.draft.items(at), *ranked]}
        form.draft.set(at, [spelt[own] for own in sorted(chosen, key=lambda own: chosen[own])])

    return ValueList(form, ranked, read, choose)


def kept_rows(form: Form, at: At, counts: People) -> ValueList:
    draft, out = form.draft, "Leave out"

    def read() -> tuple[list[str], dict[str, str]]:
        only, never = ({*map(key, draft.items((*at, own)))} for own in ("include", "exclude"))
        gone = {text for text in counts if key(text) in never or (only and key(text) not in only)}
        return ["Keep", out], {text: out if text in gone else "Keep" for text in counts}

    def choose(value: str, meaning: str) -> None:
        meanings = read()[1] | {value: meaning}
        only = draft.get((*at, "include")) and [t for t in counts if meanings[t] != out]
        draft.set((*at, "include"), only or None)
        draft.set((*at, "exclude"), None if only else [t for t in counts if meanings[t] == out])

    return ValueList(form, counts, read, choose)


def missing(form: Form, at: At, counts: People, *, keeps: bool) -> ValueList:
    """Of an amount or a control. Where there are many numbers, only the other values are listed."""
    if sum(map(is_number, counts)) > AT_ONCE:
        listed = {*map(key, form.draft.items((*at, "unknown")))}
        counts = {t: n for t, n in counts.items() if not is_number(t) or key(t) in listed}
    lists, usual = {"No value": (*at, "unknown")}, {"", *vocabulary().blank, *vocabulary().unknown}

    def read() -> tuple[list[str], dict[str, str]]:
        none = usual - {*map(key, form.draft.items((*at, "keep")))}
        none |= {*map(key, form.draft.items((*at, "unknown")))}
        return ["A value", *lists], {t: "No value" if key(t) in none else "A value" for t in counts}

    def choose(value: str, meaning: str) -> None:
        kept = {"A value": (*at, "keep")} if keeps and key(value) in usual else {}
        _move(form.draft, value, lists | kept, meaning)

    return ValueList(form, counts, read, choose)
