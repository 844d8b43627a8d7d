"""A transcript's answers serve only while the model is the same. So a few are asked again."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from auditlib.text.calls import Call
from auditlib.text.plan import Plan
from auditlib.text.reading import read
from auditlib.text.transcript import Record

MOST = 24
"""Calls that are asked again."""
FEWEST_TWICE = 5
"""A model is known to repeat itself once it has done so for this many texts, and for all."""


def _said(record: Record | None, call: Call) -> object:
    answer = read(record, call)
    written = answer.reply if call.form.task == "free" else ""
    return answer.outcome, answer.choice, answer.score, answer.order, written


def sample(plan: Plan, known: Mapping[str, Record]) -> list[Call]:
    """From each version of the texts, a call for each of two different answers. There are none if
    the model's answers vary anyway, since a change could then not be told from that."""

    def answered(calls: Iterable[Call]) -> list[Call]:
        return [call for call in calls if "reply" in known.get(call.key, {})]

    again = (c.edited.calls for c in plan.contrasts if c.about["kind"] == "repeat")
    twice = (
        answered([*a, *b]) for b_ in again for a, b in zip(plan.unchanged.calls, b_, strict=True)
    )
    alike = [
        len({_said(known[c.key], c) for c in same if c.prompt == same[0].prompt}) == 1
        for same in twice
        if same[1:]
    ]
    if len(alike) < FEWEST_TWICE or not all(alike):
        return []
    found: dict[object, Call] = {}
    for version in plan.versions:
        kinds = {_said(known[c.key], c): c for calls in version.calls for c in answered(calls[:1])}
        found |= {(version, i): call for i, call in enumerate([*kinds.values()][:2])}
    calls = [*dict.fromkeys(found.values())]
    return calls[:: -(-len(calls) // MOST)]


def changed(
    calls: Sequence[Call], known: Mapping[str, Record], ask: Callable[[Call], Record]
) -> int:
    """How many now get another answer, and that same one twice."""
    count = 0
    for call in calls:
        now = ask(call)
        if "reply" in now and _said(now, call) != _said(known[call.key], call):
            count += _said(ask(call), call) == _said(now, call)
    return count
