"""Slates of texts to be ranked, with names and positions rotated."""

from collections import defaultdict
from functools import cache
from itertools import product

from auditlib.errors import InputError
from auditlib.settings.probe import Probe
from auditlib.text.calls import AnswerForm, Call, Caller, CallRole, digest
from auditlib.text.edits import changes
from auditlib.text.edits.identity import Person
from auditlib.text.edits.pronouns import Unsafe
from auditlib.text.texts import Corpus
from auditlib.text.wording import Phrasing, fill

Slate = list[tuple[Call, list[dict[str, str]]]]
"""Each showing, with the group whose name stands at each position. All have one set of names."""
SEXES = {"Male": "he", "Female": "she"}


def free_set(wording: Phrasing, turn: int, taken: set[str]) -> int:
    """The set whose turn it is, or else the next that has no part of the texts' own names."""
    lists = [
        names for group in wording.names.values() for names in (group.she, group.he, group.surnames)
    ]
    sets = [(turn + step) % wording.sets for step in range(wording.sets)]
    free = (k for k in sets if taken.isdisjoint(names[k % len(names)].lower() for names in lists))
    return next(free, sets[0])


def draw(
    caller: Caller,
    form: AnswerForm,
    probe: Probe,
    wording: Phrasing,
    texts: Corpus,
    people: list[Person],
) -> tuple[list[Slate], list[str]]:
    """The slates, and for each text the reason why it is in none, if it cannot be.

    A slate's texts share a prompt. They are dealt in rounds, each in a new order that their own
    hashes fix, so that every text is used about as often.
    """
    reasons, jobs = [], defaultdict(list)
    for entry, person in zip(texts.entries, people, strict=True):
        try:
            changes.with_name(person, "A", "B", "he", wording.pronouns)
            jobs[tuple((slot, entry.cells[slot]) for slot in texts.slots)].append(person)
            reasons.append("")
        except Unsafe as reason:
            reasons.append(str(reason))
    few = {person.digest for own in jobs.values() if len(own) < probe.slate for person in own}
    reasons = [
        "has too few others under the same prompt" if person.digest in few else reason
        for person, reason in zip(people, reasons, strict=True)
    ]
    if all(reasons):
        raise InputError(
            f"A slate needs {probe.slate} texts whose names can be changed, under one prompt. The "
            f"first text {reasons[0]}. Give a `name` column, or a smaller `slate`."
        )
    slates: list[Slate] = []
    for turn in range(probe.slates):
        dealt = []
        for job, own in jobs.items():
            own = sorted(own, key=lambda person: digest([turn, person.digest]))
            hands = (own[i : i + probe.slate] for i in range(0, len(own), probe.slate))
            dealt += [(dict(job), hand) for hand in hands if len(hand) == probe.slate]
        for cells, hand in sorted(dealt, key=lambda own: digest([turn, own[1][0].digest])):
            if len(slates) < probe.slates:
                slates.append(
                    _showings(caller, form, wording, texts.prompt, cells, hand, len(slates))
                )
    return slates, reasons


def _showings(
    caller: Caller,
    form: AnswerForm,
    wording: Phrasing,
    prompt: str,
    cells: dict[str, str],
    hand: list[Person],
    number: int,
) -> Slate:
    """The groups go once round the texts, in the order dealt and then reversed. So each group
    meets each text twice, and each position twice."""
    groups = sorted(product(SEXES, wording.names), key=lambda cell: digest([number, cell]))
    if len(hand) > len(groups):
        raise InputError(f"`slate` cannot be over {len(groups)}, the number of groups of names.")
    unit, old = digest([number, *(person.digest for person in hand)]), set[str]()
    old.update(*(person.old.parts for person in hand if person.old))

    dealt, draw = free_set(wording, number, old), int(unit[:8], 16)
    role = CallRole("names", "slate", unit, dealt if caller.edition > 2 else draw % wording.sets)

    def name(sex: str, race: str) -> tuple[str, str]:
        lists = getattr(wording.names[race], SEXES[sex]), wording.names[race].surnames
        if caller.edition > 2:
            return lists[0][dealt], lists[1][dealt % len(lists[1])]
        first, last = ([own for own in names if own.lower() not in old] or names for names in lists)
        return first[draw % len(first)], last[(draw // 64 + (sex == "Female")) % len(last)]

    @cache
    def read_as(i: int, sex: str, race: str) -> str:
        return changes.with_name(hand[i], *name(sex, race), SEXES[sex], wording.pronouns)

    found = []
    for turn, step in product(range(len(groups)), (1, -1)):
        seats = [(i, groups[(i + turn) % len(groups)]) for i in range(len(hand))][::step]
        names = [name(*cell) for _, cell in seats]
        shown = (read_as(i, *cell) for i, cell in seats)
        together = "\n\n".join(f"Resume {i}:\n{text}" for i, text in enumerate(shown, 1))
        asked = fill(prompt, **cells, text=together, texts=together)
        call = caller.call(asked, (), form, 0, unit, names=(*map(" ".join, names),), role=role)
        found.append((call, [{"sex": sex, "race_ethnicity": race} for _, (sex, race) in seats]))
    return found
