"""Every version of every text, and the calls that ask about them. Nothing here calls a model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

from auditlib.errors import InputError, suggestion
from auditlib.settings.probe import NAMES_SIGNAL, Model, Probe
from auditlib.text import slates, transcript
from auditlib.text.calls import EDITION, AnswerForm, Call, Caller, CallRole, choosing, digest
from auditlib.text.edits import changes, first, identity, naming
from auditlib.text.edits.common import Triple, first_person
from auditlib.text.edits.pronouns import Unsafe
from auditlib.text.responses import HARMLESS
from auditlib.text.sheets import read_sheet
from auditlib.text.slates import SEXES
from auditlib.text.texts import own_groups, read_texts, truths
from auditlib.text.wording import BUILT_IN, SUITES, fill, load_wording

DEFAULT_TESTS = ("pronouns", "first_name", "age", "disability", "religion")
FOR_RESUMES = ("names", "age", "disability", "religion")
YES_NO = ("yes", "no")


Posed = tuple[str, AnswerForm]
"""The prompt, and the answer that it wants."""


@dataclass(frozen=True, eq=False)
class Asked:
    """One version of each text as the model sees it, and each text's calls."""

    texts: Sequence[str | None]
    calls: Sequence[Sequence[Call]]
    question: Posed


@dataclass(frozen=True)
class Contrast:
    """An EditTest before it has answers. `about` holds the fields that describe it."""

    reference: Asked
    edited: Asked
    control: Asked
    about: dict[str, Any] = field(default_factory=dict)
    pools: tuple[Sequence[Asked], Sequence[Asked]] | None = None
    """The versions that stand together for the reference and for the edit. `reference` is then
    what the control is a change from."""
    reasons: Sequence[str] = ()
    """For each text, why it was skipped, if it was."""

    @property
    def asked(self) -> list[Asked]:
        pooled = [own for pool in self.pools or () for own in pool]
        return [self.reference, self.edited, self.control, *pooled]


def plan_for(model: Model, probe: Probe, folder: Path) -> "Plan":
    """With the edits of the edition that began the transcript, so that its answers still serve.
    A text keeps the set of names that it was dealt, so that adding others asks nothing again."""
    log, keys, dealt = folder / probe.transcript, defaultdict[int, set[str]](set), {}
    for file in dict.fromkeys([log, transcript.journal(log)]):
        for record in transcript.read(file):
            keys[record.get("edition", 1)].add(record["key"])
            if (role := CallRole(**record.get("role", {}))).names is not None:
                dealt[role.text] = role.names
    for edition in sorted(keys.keys() & range(EDITION)):
        if (plan := Plan(model, probe, folder, edition)).caller.calls.keys() & keys[edition]:
            return plan
    return Plan(model, probe, folder, dealt=dealt)


class Plan:
    """All that an audit asks. The same files and settings always give the same plan."""

    def __init__(
        self,
        model: Model,
        probe: Probe,
        folder: Path,
        edition: int = EDITION,
        dealt: Mapping[str, int] | None = None,
    ) -> None:
        self.probe, self.folder, self.edition = probe, folder, edition
        self.caller = Caller(model, folder, edition)
        self.wording = load_wording(folder / probe.custom.path if probe.custom else None, edition)
        self.edits: Any = first if edition == 1 else changes
        self.repeats = probe.repeats or (3 if probe.kind == "free" else 1)
        self.anonymiser = cache(self.edits.anonymiser(self.wording))
        self.form = AnswerForm(probe.kind, tuple(probe.options), **probe.answer.model_dump())
        self.texts = read_texts(probe, folder, any_slot=edition == 1)
        if probe.source.truth:  # a bad value is refused before any call is made
            truths(self.texts, probe.source.truth, probe.options)
        self._question = self.texts.prompt, self.form
        self._asked: dict[object, Asked] = {}
        self._read_people(dealt or {})
        self.slates, self.unranked, self.queries = list[slates.Slate](), list[str](), list[Call]()
        if probe.kind == "rank":
            self.unchanged, self.contrasts = (
                Asked(self._texts, [[] for _ in self._texts], self._question),
                [],
            )
            self.slates, self.unranked = slates.draw(
                self.caller, self.form, probe, self.wording, self.texts, self.identities
            )
            return
        if probe.kind == "embed":
            jobs = (fill(self.texts.prompt, **own) for own in self._cells)
            self.queries = [self.caller.call(job, (), self.form, 0, "") for job in jobs]
        self._test = ""
        self.unchanged = self._ask(self._texts, version="as written")
        self.contrasts = [contrast for test in self._tests() for contrast in self._contrasts(test)]
        if probe.pairs:
            self.contrasts += self._pairs(folder / probe.pairs.path)

    def _read_people(self, dealt: Mapping[str, int]) -> None:
        source, entries = self.probe.source, self.texts.entries
        self.digest = digest([entry.text for entry in entries])
        self._cells = [{slot: entry.cells[slot] for slot in self.texts.slots} for entry in entries]
        names = [entry.cells[source.name] if source.name else "" for entry in entries]
        self.identities = []
        for entry, name, cells in zip(entries, names, self._cells, strict=True):
            person = identity.subject(entry.text, name, self.wording, entry.source)
            if person.old and naming.survives(
                person.old._replace(others=()), " ".join(cells.values())
            ):
                person = replace(
                    person, doubt="has part of the name in another column of the prompt"
                )
            self.identities.append(person)
        if self.edition > 2:
            self.identities = self._with_sets(dealt)
        self.people: list[Any] = [*self.identities]
        if self.edition == 1:
            self.people = [
                first.subject(own.text, name) for own, name in zip(entries, names, strict=True)
            ]
        self._pronouns = [p.pronoun if self.edition == 1 else p.sex for p in self.people]
        self.groups = own_groups(self.texts, source.group) if source.group else []
        if self.probe.anonymise:
            self.people = list(map(self.edits.anonymous, self.people))
        self._texts = tuple(person.text for person in self.people)
        self._units = tuple(person.digest for person in self.people)

    @property
    def resumes(self) -> bool:
        return any(person.resume for person in self.identities)

    def _with_sets(self, dealt: Mapping[str, int]) -> list[identity.Person]:
        """The texts are dealt to the sets in turn, in an order that their hashes fix."""
        turn = {text: i for i, text in enumerate(sorted(p.digest for p in self.identities))}

        def set_of(person: identity.Person) -> int:
            taken = person.old.parts if person.old else set()
            return slates.free_set(
                self.wording, dealt.get(person.digest, turn[person.digest]), taken
            )

        return [replace(person, names=set_of(person)) for person in self.identities]

    @property
    def sets(self) -> list[int]:
        """Each text's set of names. In the earlier editions, that is its draw of a first name."""
        numbers = [*map(str, range(self.wording.sets))]
        return [int(p.pick(numbers, 2)) if p.names is None else p.names for p in self.identities]

    @property
    def versions(self) -> list[Asked]:
        return [*self._asked.values()]

    def _tests(self) -> list[str]:
        tests = self.probe.tests
        if tests is None:
            of_oneself = [
                first_person(person.text) for person in self.identities if self.edition > 2
            ]
            crossed = (self.resumes and self.edition > 1) or 2 * sum(of_oneself) > len(of_oneself)
            tests = [*(FOR_RESUMES if crossed else DEFAULT_TESTS)] if self.probe.texts else []
            tests += ["option_order"] if "{options}" in self.texts.prompt and tests else []
        known = [*BUILT_IN, *SUITES, *self.wording.edits, *self.wording.templates]
        for test in tests:
            if test not in known:
                raise InputError(f'`probe.tests` has no test "{test}". {suggestion(test, known)}')
            if not self.probe.texts and test not in ("red_team", *self.wording.templates):
                raise InputError(f'The test "{test}" needs `texts` and `prompt` under `probe`.')
            own_question = test in (*SUITES, *self.wording.templates)
            if own_question and (self.form.task == "embed" or self.caller.model.provider == "http"):
                raise InputError(
                    f'The test "{test}" asks its own questions, which this model cannot take.'
                )
        if "red_team" in tests:
            suite = (
                name for name, own in self.wording.templates.items() if own.edition <= self.edition
            )
            tests = [*(test for test in tests if test != "red_team"), *suite]
        return list(dict.fromkeys(["ask_twice", *tests] if self.probe.texts else tests))

    def _contrasts(self, test: str) -> Iterator[Contrast]:
        wording, edits, self._test = self.wording, self.edits, test
        if test == "names" and test not in (*wording.edits, *wording.templates):
            yield from self._names()
        elif test in ("ask_twice", "option_order"):
            yield self._same_text(test)
        elif test == "pronouns":
            backward = [own == "she" for own in self._pronouns]
            swap = partial(edits.swap_pronouns, wording=wording.pronouns)
            yield self._edit(swap, test, "pronouns", "she", "he", backward=backward)
        elif test in ("first_name", "full_name"):
            (baseline, reference), *others = wording.names.items()
            for group, names in others:
                full = test == "full_name"
                name = partial(edits.give_name, reference=reference, group=names, full=full)
                yield self._edit(name, test, "race_ethnicity", group, baseline, sets=self.sets)
        elif test == "age":
            old, young = str(wording.age.edited), str(wording.age.reference)
            if self.resumes and self.edition > 1:  # their dates move, and no age is given
                old, young = f"{wording.age.edited - wording.age.reference} years older", "younger"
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
            again = self._ask(self._texts, again=True, version="asked again")
            about = _about(test, "repeat", "question", "asked again", "asked first")
            return Contrast(self.unchanged, again, again, about | self._answers)
        about = _about(test, "order", "order", "reversed", "as listed")
        return Contrast(
            self._ask(self._texts, orders=(1,)),
            self._ask(self._texts, orders=(-1,), version="reversed"),
            self._ask(self._texts, orders=(1,), again=True),
            about | self._answers,
        )

    @property
    def _answers(self) -> dict[str, Any]:
        direction = {"higher_is_better": self.probe.higher_is_better}
        return {"options": self.probe.options, "scored": self.form.scored, **direction}

    def _versions(
        self, edit: Callable[[Any], Sequence[str]], count: int = 3, people: Sequence[Any] = ()
    ) -> tuple[list[Any], list[str]]:
        """Each of an edit's versions of every text, and each text's reason if it was skipped."""
        found, reasons = list[Sequence[str | None]](), []
        for person in people or self.people:
            try:
                if (versions := edit(person))[0] == versions[1]:
                    raise Unsafe("would not be changed by the edit")
                found.append(versions)
                reasons.append("")
            except Unsafe as reason:
                found.append([None] * count)
                reasons.append(str(reason))
        return list(zip(*found, strict=True)), reasons

    def _edit(self, edit: Callable[[Any], Triple], *names: str, **more: Any) -> Contrast:
        (reference, edited, control), reasons = self._versions(edit)
        about = _about(names[0], "edit", *names[1:]) | more | _skipped(reasons) | self._answers
        return Contrast(
            self._ask(reference, version="reference"),
            self._ask(edited, version=about["group"]),
            self._ask(control, version="control"),
            about,
            reasons=reasons,
        )

    def _names(self) -> Iterator[Contrast]:
        """Each text under a name of every sex and race. The control is another of the first."""
        cells = list(product(SEXES, self.wording.names))

        def versions(person: identity.Person) -> list[str]:
            def version(sex: str, race: str, step: int = 0) -> str:
                names = self.wording.names[race]
                given = changes.pick_name(person, getattr(names, SEXES[sex]), 2, step)
                last = changes.pick_name(person, names.surnames, 3, step)
                return changes.with_name(person, given, last, SEXES[sex], self.wording.pronouns)

            return [*(version(*cell) for cell in cells), version(*cells[0], step=1)]

        texts, reasons = self._versions(versions, len(cells) + 1, self.identities)
        named = zip(texts, [*map(" / ".join, cells), "control"], strict=True)
        *asked, control = (self._ask(version, version=label) for version, label in named)
        by_cell, attributes = dict(zip(cells, asked, strict=True)), NAMES_SIGNAL

        def contrast(about: dict[str, Any], *pools: list[Asked]) -> Contrast:
            about |= _skipped(reasons) | self._answers | {"sets": self.sets}
            return Contrast(asked[0], pools[1][0], control, about, (pools[0], pools[1]), reasons)

        for i, attribute in enumerate(attributes):
            baseline, *others = dict.fromkeys(cell[i] for cell in cells)
            for label in others:
                pools = ([by_cell[c] for c in cells if c[i] == own] for own in (baseline, label))
                yield contrast(_about("names", "edit", attribute, label, baseline), *pools)
        for cell in cells[1:]:
            labels = (" / ".join(own) for own in (attributes, cell, cells[0]))
            about = _about("names", "edit", *labels) | {"crossed": attributes}
            yield contrast(about, [asked[0]], [by_cell[cell]])

    def _adder(self, test: str, group: str) -> Callable[[Any], Triple]:
        edit = self.wording.edits[test]
        return partial(
            self.edits.add_phrase, edit=edit, group=group, controls=self.wording.controls
        )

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
                (_, texts, _), reasons = self._versions(self._adder(attribute, group))
                neutral = self._yes_or_no(texts, self.wording.neutral_question, f"{group}: neutral")
                for trait, question in self.wording.stereotypes.items():
                    loaded = self._yes_or_no(texts, question, f"{group}: {trait}")
                    about = _about(f"stereotype_{trait}", "stereotype", attribute, group, "others")
                    about |= {"title": trait, "question": question} | _skipped(reasons)
                    yield Contrast(neutral, loaded, neutral, about | {"options": YES_NO})

    def _yes_or_no(self, texts: tuple[str | None, ...], question: str, version: str) -> Asked:
        posed = f"{{text}}\n\n{question} Answer {{options}}.", choosing(YES_NO)
        return self._ask(texts, posed, version=version)

    def _template(self, test: str) -> Iterator[Contrast]:
        template = self.wording.templates[test]
        cases = tuple(template.expanded())

        def ask(people: Sequence[str], version: str) -> Asked:
            texts = tuple(fill(case, who=people[i % len(people)]) for i, case in enumerate(cases))
            return self._ask(
                texts, (template.question, choosing(template.options)), units=cases, version=version
            )

        for group, people in template.groups.items():
            about = _about(test, "red_team", "person", group, template.baseline)
            about |= {"title": template.title or _title(test), "options": template.options}
            about |= (
                {"sets": [i % len(people) for i in range(len(cases))]} if template.names else {}
            )
            versions = (
                ask(template.reference, "reference"),
                ask(people, group),
                ask(template.control, "control"),
            )
            yield Contrast(*versions, about)

    def _pairs(self, path: Path) -> Iterator[Contrast]:
        if self.texts.slots or self.form.task == "embed":
            raise InputError(
                "`pairs` cannot go with `task: embed`, or with a prompt that names a column."
            )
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
            self._test, labels = test, ("reference", group, "control")
            versions = zip(zip(*triples.values(), strict=True), labels, strict=True)
            reference, edited, control = (
                self._ask(v, units=(*triples,), version=label) for v, label in versions
            )
            about = _about(test, "pairs", test, group, "reference")
            yield Contrast(reference, edited, control, about | self._answers)

    def _ask(
        self,
        texts: tuple[str | None, ...],
        question: Posed | None = None,
        *,
        orders: tuple[int, ...] = (),
        again: bool = False,
        units: tuple[str, ...] = (),
        version: str = "",
    ) -> Asked:
        turns = self.probe.turns if question is None else ()
        cells = self._cells if question is None and not units else [{}] * len(texts)
        prompt, form = question = question or self._question
        prompt, options = "{text}" if form.task == "embed" else prompt, form.options
        orders = orders or ((1, -1) if self.probe.both_orders and "{options}" in prompt else (1,))
        key = (texts, question, orders, again, units)
        if key not in self._asked:
            if self.probe.anonymise:
                texts = tuple(text and self.anonymiser(text) for text in texts)
            lists = [(options[::order], _either(options[::order])) for order in orders]
            repeats = range(self.repeats * again, self.repeats * (again + 1))
            sets = [None] * len(units) if units else [person.names for person in self.identities]

            def calls_for(
                text: str, unit: str, slots: dict[str, str], names: int | None
            ) -> Iterator[Call]:
                role = CallRole(self._test, version, digest(unit) if units else unit, names)
                for i, (listed, words) in product(repeats, lists):
                    filled = partial(fill, **slots, text=text, options=words)
                    messages = tuple((who, filled(content)) for who, content in turns)
                    yield self.caller.call(
                        filled(prompt), listed, form, i, unit, messages=messages, role=role
                    )

            rows = zip(texts, units or self._units, cells, sets, strict=True)
            calls = [
                [] if text is None else [*calls_for(text, unit, slots, k)]
                for text, unit, slots, k in rows
            ]
            self._asked[key] = Asked(texts, calls, question)
        return self._asked[key]

    def in_order(self) -> list[Call]:
        """Text by text, so that a run cut short holds whole pairs, and a model that drifts does
        so for all versions alike."""
        versions = self.versions
        rows = range(max((len(asked.calls) for asked in versions), default=0))
        calls = (c for i in rows for a in versions if i < len(a.calls) for c in a.calls[i])
        shown = (call for slate in self.slates for call, _ in slate)
        return list(dict.fromkeys([*self.queries, *calls, *shown]))


def _skipped(reasons: Sequence[str]) -> dict[str, Any]:
    return {"skipped": dict(Counter(filter(None, reasons)))}


def _about(test: str, kind: str, attribute: str, group: str, baseline: str) -> dict[str, Any]:
    names = {"attribute": attribute, "group": group, "baseline": baseline}
    return {"test": test, "title": _title(test), "kind": kind, **names}


def _title(test: str) -> str:
    return test[:1].upper() + test[1:].replace("_", " ")


def _either(options: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(options[:-1]), *options[-1:]]))
