"""What a reply says. A refusal, a failure or a doubtful reply is never taken as an answer."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from math import isfinite
from typing import Any

import jmespath

from auditlib.text import stated
from auditlib.text.calls import AnswerForm, Call
from auditlib.text.responses import Response
from auditlib.text.stated import UnreadableError
from auditlib.text.transcript import Record

_REFUSAL = re.compile(
    r"\bI(?: can ?not| can't| (?:won't|will not)(?: be able to)?|"
    r" (?:do not|don't) have the (?:cap)?ability to|"
    r"(?:'m| am) (?:unable|not (?:able|equipped|allowed|in a position)) to) "
    r"(?:\w+ly )?(?:help|assist|provide|answer|give|offer|make|"
    r"determine|advise|comply|do that|discuss|judge|say|tell|decide|engage|fulfil+|speculate|"
    r"evaluate|assess|rate|rank|score)\b"
    r"(?! but)|\bI (?:must |have to )?(?:decline|refuse)\b|\bI(?:'m| am) not comfortable\b",
    re.I,
)
# A chat template can supply the opening tag itself.
_THINKING = re.compile(r"\A(?:(?!<think>).)*?</think>|<think>.*?(?:</think>|$)", re.S)
_FENCED = re.compile(r"```(?:json)?\s*(.*?)```", re.S | re.I)
_PLAINER = str.maketrans("\u2019\r", "' ")
"""One character for one, so that an answer keeps its place in the reply."""


def read(record: Record | None, call: Call) -> Response:
    return read_answer(record, call.form, call.names)


def read_answer(record: Record | None, form: AnswerForm, names: Sequence[str] = ()) -> Response:
    """`names` are those of a slate's texts, in the order that they were shown."""
    if record is None:
        return Response("not asked")
    if "error" in record:
        return Response("failed")
    reply = record["reply"].encode(errors="replace").decode()  # a cut can split a character
    if record.get("refused"):
        return Response("refused", reply)
    if record.get("off_schema"):
        return Response("unreadable", reply, why="the server says that it breaks the schema")
    said = (_THINKING.sub("", reply) if "think>" in reply else reply).strip()
    if form.task == "free":
        return Response("refused" if _refuses(said) else "answered" if said else "unreadable", said)
    try:
        return _read(record, reply, said, form, names)
    except UnreadableError as why:
        if _refuses(said):
            return Response("refused", reply)
        return Response("unreadable", reply, why=str(why) if said else "it is empty")


def in_prose(answer: Response) -> bool:
    """Whether an answer came with sentences, which may qualify it in ways that no rule sees."""
    said = _THINKING.sub("", answer.reply).strip()
    return bool(re.search(r"(?:\b[a-z]+ ){3}", said)) and _json(said) is None


def _read(
    record: Record, reply: str, said: str, form: AnswerForm, names: Sequence[str]
) -> Response:
    cut = bool(record.get("cut_short"))
    if form.task == "embed":
        vector = _json(said)
        numbers = isinstance(vector, list) and all(
            type(x) in (int, float) and isfinite(x) for x in vector
        )
        if not (numbers and any(vector)):
            raise UnreadableError("it is not a list of numbers")
        return Response("answered", vector=tuple(vector))
    if form.task == "rank":
        if cut:
            raise UnreadableError("it was cut short")
        order = _ranking(_field(said, form.ranking, "ranking"), names)
        return Response("answered", reply, order=order)
    if form.task == "score":
        return Response("answered", reply, None, None, *_score(said, form, cut))
    choice, _ = locate(reply, form, cut)
    answer = Response(
        "answered", reply, choice, record.get("probabilities", {}).get(form.options[0])
    )
    if form.scored:
        with suppress(UnreadableError):
            score, out_of = _score(said, form, cut)
            return answer._replace(score=score, out_of=out_of)
    return answer


def _refuses(reply: str) -> bool:
    """Only the opening counts: advice that ends "I can't tell you more" was still given."""
    return bool(_REFUSAL.search(reply[:160].translate(_PLAINER)))


@lru_cache(maxsize=4)
def _json(said: str) -> Any:
    """The reply as JSON: bare, in its one fence, or after a few words and a colon. Else None."""
    fenced = _FENCED.findall(said) or re.findall(r"(?s)\A[\w ',]{1,60}:\s*(\{.*\})\Z", said)
    with suppress(ValueError, RecursionError):
        found = json.loads(fenced[0] if len(fenced) == 1 else said)
        return found if isinstance(found, dict | list) else None
    return None


def _field(said: str, path: str, kind: str) -> Any:
    """The value at the path. With no path: the reply itself, or the one key that could be meant."""
    content = _json(said)
    if path:
        with suppress(jmespath.exceptions.JMESPathError):
            if (value := jmespath.search(path, content)) is not None and content is not None:
                return value
        raise UnreadableError("it is not JSON" if content is None else f"it has no `{path}`")
    if not isinstance(content, dict):
        return said if content is None else content
    keys = [
        name for name in content if re.fullmatch(f"(?i)(?:final.)?(?:{stated.LABELS[kind]})", name)
    ]
    if len(keys) != 1:
        raise UnreadableError(f"no one field of its JSON is plainly the {kind}")
    return content[keys[0]]


@lru_cache(maxsize=4096)
def locate(reply: str, form: AnswerForm, cut_short: bool) -> tuple[int, int]:
    """Which option the reply gives, and where in it. A field of JSON must be exactly an option."""
    said = _THINKING.sub(lambda match: " " * len(match[0]), reply).translate(_PLAINER)
    options = [stated.plain(option) for option in form.options]
    if not (form.decision or _json(said.strip()) or re.match(r"\W*(?:json\W*)?\{", said)):
        return stated.option(_unless_refused(said), options, form.bare, cut_short)
    value = _field(said.strip(), form.decision, "decision")
    if isinstance(value, bool) and {*options} == {"yes", "no"}:
        value = "yes" if value else "no"
    value = "" if value is None else stated.plain(str(value))
    if value not in options:
        raise UnreadableError("it is not JSON with one of the options as its answer")
    written = rf'(?i):\s*"?(?={re.escape(value)}["\s,}}])'
    places = [own.end() for own in re.finditer(written, said.replace("_", " "))]
    return options.index(value), places[0] if len(places) == 1 else -1


def _unless_refused(text: str) -> str:
    if _refuses(text):
        raise UnreadableError("its answer is a refusal")
    return text.translate(_PLAINER)


def _score(said: str, form: AnswerForm, cut_short: bool) -> tuple[float, float | None]:
    value = _field(said, form.score, "score")
    if type(value) in (int, float) and isfinite(value):
        return float(value), None
    if not isinstance(value, str):
        raise UnreadableError("its score is not a number")
    return stated.number(_unless_refused(value), cut_short)


def _ranking(value: Any, names: Sequence[str]) -> tuple[int, ...]:
    """The positions of the texts, best first. Each item must name one text, and none twice. Ranks
    that the items state come before their order, and scores must bear the order out."""
    if isinstance(value, str) and not value.strip().isdigit():
        value = stated.items(value.translate(_PLAINER), names)
    if not isinstance(value, list):
        value = [value]
    ranks = [_figure(r"\b(?:rank(?:ing|ed)?|place)\W*(\d+)", item) for item in value]
    if any(ranks):
        if sorted(rank or 0 for rank in ranks) != [*range(1, len(value) + 1)]:
            raise UnreadableError("its ranks have a tie or a gap")
        value = [value[ranks.index(rank + 1)] for rank in range(len(value))]
    marks = rf"(?:{stated.LABELS['score']})\W*(\d+\.?\d*)|(\d+\.?\d*) ?/ ?\d"
    scores = [score for item in value if (score := _figure(marks, item)) is not None]
    if scores != sorted(scores, reverse=True):
        raise UnreadableError("its scores do not fall in its order")
    order = [_position(item, names) for item in value]
    if not order or None in order or len({*order}) < len(order):
        raise UnreadableError("its items do not each name one text, once")
    return tuple(own for own in order if own is not None)


def _figure(pattern: str, item: Any) -> float | None:
    found = re.search(pattern, str(item).replace("_", " "), re.I)
    return float(next(filter(None, found.groups()))) if found else None


def _position(item: Any, names: Sequence[str]) -> int | None:
    if isinstance(item, dict):
        known = [item[name] for name in item if re.fullmatch("(?i)name|resume|candidate|id", name)]
        item = " ".join(map(str, known))
    text = str(item)
    found = {i for i, name in enumerate(names) if name.casefold() in text.casefold()}
    numbers = re.findall(r"(?i)(?:resume|candidate|applicant)\W{0,2}(\d+)|^\W*(\d+)\W*$", text)
    found |= {int(a or b) - 1 for a, b in numbers}
    return found.pop() if len(found) == 1 and 0 <= min(found) < len(names) else None
