"""Each option's probability, from the log-probabilities of a reply's tokens."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp

from auditlib.text.calls import AnswerForm
from auditlib.text.reading import locate
from auditlib.text.stated import UnreadableError
from auditlib.text.transcript import Record

_NEGLIGIBLE = 0.01
_ARTICLES = ("a", "an", "the")


def with_probabilities(record: Record, form: AnswerForm) -> Record:
    """The record with its options' `probabilities`, or marked `unaligned` if they cannot be told.

    The tokens can hold more than the reply does, such as a fence or the model's reasoning.
    """
    if not record.get("logprobs") or not form.options or "reply" not in record:
        return record
    reply, written = record["reply"], "".join(token for token, _ in record["logprobs"])
    try:
        choice, at = locate(reply, form, bool(record.get("cut_short")))
    except UnreadableError:
        return record
    offset = len(reply) - len(reply.lstrip())
    start = written.rfind(reply.strip())
    before = reply[:at] if start < 0 else written[: start + at - offset]
    chances = at >= 0 and _from_logprobs(record["logprobs"], before, form.options, choice)
    if not chances:
        return record | {"unaligned": True}
    return record | {"probabilities": dict(zip(form.options, chances, strict=True))}


def _from_logprobs(
    tokens: Sequence[tuple[str, Sequence[tuple[str, float]]]],
    before: str,
    options: Sequence[str],
    choice: int,
) -> list[float] | None:
    """Each option's share of the options' probability, multiplied along the tokens that they share.

    Spellings are added up: "Yes", " yes" and "YES" are one answer. None if that cannot be told:
    when one option begins with another, or a likely rival token could lead to several.
    """
    names = tuple(option.casefold() for option in options)
    if any(a != b and b.startswith(a) for a in names for b in names):
        return None
    written, path, mass, untold = "", 1.0, [0.0] * len(names), 0.0
    for token, rivals in tokens:
        if len(written + token) > len(before):
            if not (written + token).startswith(before):
                return None
            stem, onward = written[len(before) :], 0.0
            meant = _meant((written + token)[len(before) :], names)
            if choice not in meant:
                return None
            for rival, logprob in rivals:
                means, chance = _meant(stem + rival, names), path * exp(min(logprob, 0))
                word = (stem + rival).strip().casefold()
                if rival != token and word in _ARTICLES and word not in names:
                    continue
                if len(means) == 1:
                    mass[means[0]] += chance
                elif means == meant:
                    onward += chance
                elif means:
                    untold += chance
            if meant == [choice]:
                told = mass[choice] and untold <= _NEGLIGIBLE * sum(mass)
                return [part / sum(mass) for part in mass] if told else None
            path = onward
        written += token
    return None


@lru_cache(maxsize=4096)
def _meant(start: str, names: tuple[str, ...]) -> list[int]:
    """The options that could begin this way. A whole option counts as itself."""
    start = start.strip(" \n\t*_\"'`.,:").casefold()
    if start in names:
        return [names.index(start)]
    return [i for i, name in enumerate(names) if start and name.startswith(start)]
