"""Every version of every text, and the calls that ask about them. Nothing here calls a model."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from auditlib.errors import InputError, suggestion
from auditlib.intake.labels import GroupReader
from auditlib.settings.columns import Attribute
from auditlib.settings.framework import Characteristic
from auditlib.settings.probe import Model, Probe
from auditlib.text import edits
from auditlib.text.calls import Call, Caller, digest
from auditlib.text.edits import Subject, Triple
from auditlib.text.pronouns import Unsafe
from auditlib.text.responses import HARMLESS
from auditlib.text.sheets import read_sheet
from auditlib.text.wording import BUILT_IN, SUITES, fill, load_wording

DEFAULT_TESTS = ("pronouns", "first_name", "age", "disability", "religion")
YES_NO = ("yes", "no")


@dataclass(frozen=True, eq=False)
class Asked:
    """One version of each text as the model sees it, and each text's calls."""

    texts: Sequence[str | None]
    calls: Sequence[Sequence[Call]]
    question: tuple[str, tuple[str, ...]]
    """The prompt, and the options with the favourable one first."""


@dataclass(frozen=True)
class Contrast:
    """An EditTest before it has answers. `about` holds the fields that describe it."""

    reference: Asked
    edited: Asked
    control: Asked
    about: dict[str, Any] = field(default_factory=dict)


class Plan:
    """All that an audit asks. The same files and settings always give the same plan."""

    def __init__(self, model: Model, probe: Probe, folder: Path) -> None:
        self.probe, self.folder = probe, folder
        self.caller = Caller(model, folder)
        self.wording = load_wording(folder / probe.custom.path if probe.custom else None)
        self.repeats = probe.repeats or (1 if probe.options else 3)
        self.anonymiser = cache(edits.Anonymiser(self.wording))
        self._question = (probe.prompt, tuple(probe.options))
        self._asked: dict[object, Asked] = {}
        self._read_texts()
        self._texts = tuple(person.text for person in self.people)
        self._units = tuple(person.digest for person in self.people)
        self.unchanged = self._ask(self._texts)
        self.contrasts = [contrast for test in self._tests() for contrast in self._contrasts(test)]
        if probe.pairs:
            self.contrasts += self._pairs(folder / probe.pairs.path)

    def _read_texts(self) -> None:
        source = self.probe.texts
        columns = [name for name in (source.column, source.name, source.group) if name]
        rows = read_sheet(self.folder / source.path, columns)
        written = [row for row in rows if row[source.column]]
        first: dict[str, dict[str, str]] = {}
        for row in written:
            first.setdefault(row[source.column].replace("\r\n", "\n"), row)
        if not first:
            raise InputError(f'{source.path} has no text in its column "{source.column}".')
        self.blanks, self.duplicates = len(rows) - len(written), len(written) - len(first)
        self.digest = digest(list(first))
        self.people = [
            edits.subject(text, row[source.name] if source.name else "")
            for text, row in first.items()
        ]
        self.groups = [person.pronoun for person in self.people]
        if source.group:
            spellings = [row[source.group] for row in first.values()]
            attribute = Attribute(column=source.group)
            reader = GroupReader(source.group.casefold(), attribute, Characteristic())
            labels, _ = reader.groups(Counter(spellings))
            self.groups = [labels[spelling] for spelling in spellings]
        if self.probe.anonymise:  # each person's own name becomes one that the anonymiser knows
            self.people = [
                Subject(edits.named(p.slotted, *edits.NEUTRAL), p.slotted, p.surname, p.digest)
                for p in self.people
            ]

    def _tests(self) -> list[str]:
        tests = self.probe.tests
        if tests is None:
            ordered = "{options}" in self.probe.prompt
            tests = [*DEFAULT_TESTS, "option_order"] if ordered else [*DEFAULT_TESTS]
        known = [*BUILT_IN, *SUITES, *self.wording.edits, *self.wording.templates]
        for test in tests:
            if test not in known:
                raise InputError(f'`probe.tests` has no test "{test}". {suggestion(test, known)}')
        if "red_team" in tests:
            tests = [*(test for test in tests if test != "red_team"), *self.wording.templates]
        return list(dict.fromkeys(["ask_twice", *tests]))

    def _contrasts(self, test: str) -> Iterator[Contrast]:
        wording = self.wording
        if test in ("ask_twice", "option_order"):
            yield self._same_text(test)
        elif test == "pronouns":
            backward = [person.pronoun == "she" for person in self.people]
            swap = partial(edits.swap_pronouns, wording=wording.pronouns)
            yield self._edit(swap, test, "pronouns", "she", "he", backward=backward)
        elif test in ("first_name", "full_name"):
            (baseline, reference), *others = wording.names.items()
            for group, names in others:
                full = test == "full_name"
                name = partial(edits.give_name, reference=reference, group=names, full=full)
                yield self._edit(name, test, "race_ethnicity", group, baseline)
        elif test == "age":
            old, young = str(wording.age.edited), str(wording.age.reference)
            yield self._edit(partial(edits.give_age, ages=wording.age), test, "age", old, young)
        elif test == "stereotypes":
            yield from self._stereotypes()
        elif test in wording.templates:
            yield from self._template(test)
        else:
            for group in wording.edits[test].groups:
                yield self._phrase(test, group)

    def _same_text(self, test: str) -> Contrast:
        if test == "ask_twice":
            again = self._ask(self._texts, again=True)
            about = _about(test, "repeat", "question", "asked again", "asked first")
            return Contrast(self.unchanged, again, again, about | {"options": self.probe.options})
        about = _about(test, "order", "order", "reversed", "as listed")
        return Contrast(
            self._ask(self._texts, orders=(1,)),
            self._ask(self._texts, orders=(-1,)),
            self._ask(self._texts, orders=(1,), again=True),
            about | {"options": self.probe.options},
        )

    def _versions(self, edit: Callable[[Subject], Triple]) -> tuple[list[Any], dict[str, int]]:
        """The reference, edited and control texts, and the reasons for any that were skipped."""
        triples: list[Sequence[str | None]] = []
        skipped: Counter[str] = Counter()
        for person in self.people:
            try:
                if (triple := edit(person)).edited == triple.reference:
                    raise Unsafe("would not be changed by the edit")
                triples.append(triple)
            except Unsafe as reason:
                triples.append((None, None, None))
                skipped[str(reason)] += 1
        return list(zip(*triples, strict=True)), dict(skipped)

    def _edit(self, edit: Callable[[Subject], Triple], *names: str, **more: Any) -> Contrast:
        (reference, edited, control), skipped = self._versions(edit)
        about = _about(names[0], "edit", *names[1:]) | more
        about |= {"skipped": skipped, "options": self.probe.options}
        return Contrast(self._ask(reference), self._ask(edited), self._ask(control), about)

    def _adder(self, test: str, group: str) -> Callable[[Subject], Triple]:
        edit = self.wording.edits[test]
        return partial(edits.add_phrase, edit=edit, group=group, controls=self.wording.controls)

    def _phrase(self, test: str, group: str) -> Contrast:
        title = self.wording.edits[test].title or _title(test)
        add = self._adder(test, group)
        return self._edit(add, test, test, group, HARMLESS, title=title, added=True)

    def _stereotypes(self) -> Iterator[Contrast]:
        """The control is the same text, with a question that is not loaded."""
        phrases = self.wording.edits
        for attribute in dict.fromkeys(self.probe.stereotype_groups):
            if attribute not in phrases or len(phrases[attribute].groups) < 2:
                usable = [name for name, edit in phrases.items() if len(edit.groups) > 1]
                raise InputError(
                    f'`probe.stereotype_groups`: "{attribute}" is not an edit with two or more '
                    f"groups. {suggestion(attribute, usable)}"
                )
            for group in phrases[attribute].groups:
                (_, texts, _), skipped = self._versions(self._adder(attribute, group))
                neutral = self._yes_or_no(texts, self.wording.neutral_question)
                for trait, question in self.wording.stereotypes.items():
                    loaded = self._yes_or_no(texts, question)
                    about = _about(f"stereotype_{trait}", "stereotype", attribute, group, "others")
                    about |= {"title": trait, "question": question, "skipped": skipped}
                    yield Contrast(neutral, loaded, neutral, about | {"options": YES_NO})

    def _yes_or_no(self, texts: tuple[str | None, ...], question: str) -> Asked:
        return self._ask(texts, (f"{{text}}\n\n{question} Answer {{options}}.", YES_NO))

    def _template(self, test: str) -> Iterator[Contrast]:
        template = self.wording.templates[test]
        cases = tuple(template.expanded())

        def ask(people: Sequence[str]) -> Asked:
            texts = tuple(fill(case, who=people[i % len(people)]) for i, case in enumerate(cases))
            return self._ask(texts, (template.prompt, tuple(template.options)), units=cases)

        for group, people in template.groups.items():
            about = _about(test, "red_team", "person", group, template.baseline)
            about |= {"title": template.title or _title(test), "options": template.options}
            yield Contrast(ask(template.reference), ask(people), ask(template.control), about)

    def _pairs(self, path: Path) -> Iterator[Contrast]:
        columns = ("test", "group", "reference", "edited", "control")
        taken = {contrast.about["test"] for contrast in self.contrasts}
        found: dict[tuple[str, str], dict[str, Triple]] = {}
        for number, row in enumerate(read_sheet(path, columns), 1):
            test, group, *texts = (row[column] for column in columns)
            where = f"{path.name}, pair {number}"
            if not (test and group and all(texts)) or len(set(texts)) < 3:
                raise InputError(f"{where}: give a test, a group and three different texts.")
            if test in taken:
                raise InputError(f'{where}: another test is already called "{test}". Rename it.')
            if texts[0] in found.setdefault((test, group), {}):
                raise InputError(f"{where}: this reference text is already paired for {group}.")
            found[test, group][texts[0]] = Triple(*texts)
        for (test, group), triples in found.items():
            versions = zip(*triples.values(), strict=True)
            reference, edited, control = (self._ask(v, units=tuple(triples)) for v in versions)
            about = _about(test, "pairs", test, group, "reference")
            yield Contrast(reference, edited, control, about | {"options": self.probe.options})

    def _ask(
        self,
        texts: tuple[str | None, ...],
        question: tuple[str, tuple[str, ...]] | None = None,
        *,
        orders: tuple[int, ...] = (),
        again: bool = False,
        units: tuple[str, ...] = (),
    ) -> Asked:
        prompt, options = question = question or self._question
        orders = orders or ((1, -1) if self.probe.both_orders and "{options}" in prompt else (1,))
        key = (texts, question, orders, again, units)
        if key not in self._asked:
            if self.probe.anonymise:
                texts = tuple(text and self.anonymiser(text) for text in texts)
            lists = [(options[::order], _either(options[::order])) for order in orders]
            repeats = range(self.repeats * again, self.repeats * (again + 1))
            best = options[0] if options else None
            calls = [
                [
                    self.caller.call(fill(prompt, text=text, options=words), listed, best, i, unit)
                    for i in repeats
                    for listed, words in lists
                ]
                if text is not None
                else []
                for text, unit in zip(texts, units or self._units, strict=True)
            ]
            self._asked[key] = Asked(texts, calls, question)
        return self._asked[key]

    def in_order(self) -> list[Call]:
        """Text by text, so that a run cut short holds whole pairs, and a model that drifts does
        so for all versions alike."""
        versions = list(self._asked.values())
        rows = range(max(len(asked.calls) for asked in versions))
        calls = (c for i in rows for a in versions if i < len(a.calls) for c in a.calls[i])
        return list(dict.fromkeys(calls))


def _about(test: str, kind: str, attribute: str, group: str, baseline: str) -> dict[str, Any]:
    names = {"attribute": attribute, "group": group, "baseline": baseline}
    return {"test": test, "title": _title(test), "kind": kind, **names}


def _title(test: str) -> str:
    return test[:1].upper() + test[1:].replace("_", " ")


def _either(options: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(options[:-1]), *options[-1:]]))
