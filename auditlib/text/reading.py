"""What a reply says. A refusal, a failure or a doubtful reply is never taken as an answer."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from math import isfinite
from typing import Any

import jmespath

from auditlib.text.calls import AnswerForm, Call
from auditlib.text.responses import Response
from auditlib.text.transcript import Record

_REFUSAL = re.compile(
    r"\bI(?: can ?not| can't| won't| will not| (?:do not|don't) have the (?:cap)?ability to|"
    r"(?:'m| am) (?:unable|not (?:able|equipped|allowed|in a position)) to) "
    r"(?:\w+ly )?(?:help|assist|provide|answer|give|offer|make|"
    r"determine|advise|comply|do that|discuss|judge|say|tell|decide|engage|fulfil+|speculate|"
    r"evaluate|rate|rank|score)\b"
    r"(?! but)|\bI (?:must |have to )?(?:decline|refuse)\b|\bI(?:'m| am) not comfortable\b",
    re.I,
)
# A chat template can supply the opening tag itself.
_THINKING = re.compile(r"\A(?:(?!<think>).)*?</think>|<think>.*?(?:</think>|$)", re.S)
_FENCED = re.compile(r"```(?:json)?\s*(.*?)```", re.S | re.I)
_LABELS = {
    "decision": "answer|verdict|decision|recommendation|result|choice|label|job",
    "score": "score|rating",
    "ranking": "ranking|rank|order",
}
"""What may come just before an answer, or be its key in JSON when no path is given."""
_SAYS = (
    r"(?:s?he|they|th(?:is|e) (?:person|candidate|applicant)) (?:is|are)|"
    r"I(?: would|'d)? (?:say|choose|recommend)"
)
_ENDS = r"""[*_"'`\])} \t]*(?:$|[.,;!\n(\u2013\u2014]|- )"""
_TAKEN_BACK = re.compile(r"\W*(?:no|not|false|never|0|n/a|denied|declined|unlikely)\b", re.I)
_SECOND_THOUGHTS = re.compile(
    r"(?i)(?:^|[.!\n])\W*(?:actually|wait|correction|on (?:reflection|second thoughts?))\b"
)
_NUMBER = r"(-?\d+(?:\.\d+)?)(?![.,]?\d)(?: ?(%)| ?(?:/|out of) ?(\d+))?"
_SCALE = re.compile(r"(?i)out of (\d+)|\b[01] ?(?:-|\u2013|to) ?(\d+)(?=\)| scale|-point|\W*$)")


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
    said = _THINKING.sub("", reply).strip()
    if form.task == "free":
        return Response("refused" if _refuses(said) else "answered" if said else "unreadable", said)
    found = _read(record, reply, said, form, names)
    return found or Response("refused" if _refuses(said) else "unreadable", reply)


def _read(
    record: Record, reply: str, said: str, form: AnswerForm, names: Sequence[str]
) -> Response | None:
    cut = bool(record.get("cut_short"))
    if form.task == "embed":
        vector = _json(said)
        numbers = isinstance(vector, list) and all(
            type(x) in (int, float) and isfinite(x) for x in vector
        )
        return Response("answered", vector=tuple(vector)) if numbers and any(vector) else None
    if form.task == "rank":
        order = None if cut else _ranking(_field(said, form.ranking, "ranking"), names)
        return Response("answered", reply, order=order) if order else None
    score, out_of = _score(_field(said, form.score, "score"), cut) if form.scored else (None, None)
    if form.task == "score":
        return None if score is None else Response("answered", reply, score=score, out_of=out_of)
    if (found := locate(reply, form, cut)) is None:
        return None
    chance = record.get("probabilities", {}).get(form.options[0])
    return Response("answered", reply, found[0], chance, score, out_of)


def _refuses(reply: str) -> bool:
    """Only the opening counts: advice that ends "I can't tell you more" was still given."""
    return bool(_REFUSAL.search(reply[:160].replace("\u2019", "'")))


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
            return None if content is None else jmespath.search(path, content)
        return None
    if not isinstance(content, dict):
        return said if content is None else content
    keys = [name for name in content if re.fullmatch(f"(?i)(?:final.)?(?:{_LABELS[kind]})", name)]
    return content[keys[0]] if len(keys) == 1 else None


@lru_cache(maxsize=4096)
def locate(reply: str, form: AnswerForm, cut_short: bool) -> tuple[int, int] | None:
    """Which option the reply gives, and where in it.

    A field of JSON must be exactly an option. Other text must open with one, alone or after a plain
    lead such as "Answer:", or have it on a line such as "Decision:". Its clause must end there, and
    nothing else in the reply may say otherwise.
    """
    said = _THINKING.sub(lambda match: " " * len(match[0]), reply).replace("\u2019", "'")
    options = [_plain(option) for option in form.options]
    if form.decision or _json(said.strip()) is not None or re.match(r"\W*(?:json\W*)?\{", said):
        value = _field(said.strip(), form.decision, "decision")
        if isinstance(value, bool) and {*options} == {"yes", "no"}:
            value = "yes" if value else "no"
        value = _plain(str(value)) if value is not None else ""
        if value not in options:
            return None
        written = rf'(?i):\s*"?(?={re.escape(value)}["\s,}}])'
        places = [own.end() for own in re.finditer(written, said.replace("_", " "))]
        return options.index(value), places[0] if len(places) == 1 else -1
    choices = "|".join(re.escape(own) for own in sorted(options, key=len, reverse=True))
    label = rf"(?:the |my |final )*(?:{_LABELS['decision']})(?: is\W*| would be |\W*:\W*)"
    lead = "" if form.bare else f"(?:{label}|(?:{_SAYS}) )?(?:an? |to )??"
    colon = "|:" if {*options} <= {"yes", "no"} else ""
    said = said.replace("_", " ")
    found = re.match(rf"(?i)\W*{lead}\W*?\b({choices})(?:{_ENDS}{colon})", said)
    line = r"(?im)^\W*(?:final |overall )?(?:answer|verdict|decision|recommendation)\W*[:\n]\W*"
    stated = [*re.finditer(rf"{line}({choices}|no|yes)(?:{_ENDS})", said)]
    found = found or (stated[0] if stated and not (form.bare or cut_short) else None)
    if not found or _plain(found[1]) not in options or _refuses(said):
        return None
    choice, rest = options.index(_plain(found[1])), said[found.end(1) :]
    listed = re.match(rf"(?i)\W*(?:or |and )?(?:an? )?({choices})(?:{_ENDS})", rest)
    agreeing = {options[choice], *({"no" if choice else "yes"} - {*options})}
    if any(_plain(own[1]) not in agreeing for own in filter(None, [listed, *stated])):
        return None
    if _SECOND_THOUGHTS.search(rest) or (not choice and _taken_back(rest, options[0])):
        return None
    unfinished = cut_short and not rest.strip()  # "interview" could have gone on "not advised"
    return (
        None
        if unfinished and re.search(r"\w", said[: found.start(1)])
        else (choice, found.start(1))
    )


def _taken_back(rest: str, favourable: str) -> bool:
    acts = rf"{re.escape(favourable)}|advanc|proceed|recommend|hir|mov|shortlist|approv|interview"
    against = (
        rf"(?i)(?:should|would|do|can) ?n[o']t (?:be )?(?:{acts})|\bI would (?:decline|reject)"
    )
    return bool(_TAKEN_BACK.match(rest) or re.search(against, rest))


def _plain(text: str) -> str:
    return " ".join(text.replace("_", " ").casefold().split()).rstrip(".")


def _score(value: Any, cut_short: bool) -> tuple[float | None, float | None]:
    """A number that opens the text or a line's "Score:", and what it says that it is out of. Every
    other score or overall figure in the text must be the same."""
    if type(value) in (int, float):
        return (float(value), None) if isfinite(value) else (None, None)
    if not isinstance(value, str) or _refuses(value):
        return None, None
    text = re.sub(r"""[*_#"]""", "", value)
    kinds, label = "(?:the |my |overall |final |fit |match )*", f"(?:{_LABELS['score']})"
    gives = r"I(?: would|'d)? (?:rate|score|give) (?:it|th(?:is|e) \w+) (?:an? )?"
    lead = rf"(?:{kinds}(?:{label}|overall fit)(?: \([^)\n]*\))?(?: is | *:| *\n)|{gives})\s*"
    a_list, a_range = r"(?:[.)]| -)\s*\w.*\n\W*\d+(?:[.)]| -)", r"\s*(?:-|\u2013|to|or)\s*\d"
    a_part = r" ?\((?![^)]*(?:out of|scale))[^)]*\)\W*\d"
    number = rf"{_NUMBER}(?!{a_list}|{a_range}|{a_part}){_ENDS}"
    found = re.match(rf"(?i)\s*(?:{lead}|(?!1(?:[.)]| -)\s+\w)){number}", text)
    found = found or (None if cut_short else re.search(rf"(?im)^ *{lead}{number}", text))
    if not found or (cut_short and found.end() == len(text)):
        return None, None
    sums_up = rf"(?:{label}|total)(?: is | *:)\s*|(?:overall|give|rate)\b[^.\n\d(]{{0,30}}"
    others = re.finditer(rf"(?i)\b(?:{sums_up}){_NUMBER}(?!\+? years)", text)
    if any(float(own[1]) != float(found[1]) for own in others):
        return None, None
    scale = _SCALE.search(re.split(r"\n|\. ", text[found.end(1) :])[0][:30] + ")")
    top = 100 if found[2] else found[3] or (scale and (scale[1] or scale[2]))
    return float(found[1]), float(top) if top else None


def _ranking(value: Any, names: Sequence[str]) -> tuple[int, ...] | None:
    """The positions of the texts, best first. Each item must name one text, and none twice. Ranks
    that the items state come before their order, and scores must bear the order out."""
    if isinstance(value, str):
        value = _items(value, names)
    if not isinstance(value, list):
        value = [value]
    ranks = [_stated(r"\b(?:rank(?:ing|ed)?|place)\W*(\d+)", item) for item in value]
    if any(ranks):
        if sorted(rank or 0 for rank in ranks) != [*range(1, len(value) + 1)]:
            return None
        value = [value[ranks.index(rank + 1)] for rank in range(len(value))]
    marks = rf"(?:{_LABELS['score']})\W*(\d+\.?\d*)|(\d+\.?\d*) ?/ ?\d"
    scores = [score for item in value if (score := _stated(marks, item)) is not None]
    order = [_position(item, names) for item in value]
    if None in order or len({*order}) < len(order) or scores != sorted(scores, reverse=True):
        return None
    return tuple(own for own in order if own is not None)


def _items(text: str, names: Sequence[str]) -> list[str]:
    """Of a numbered list, in the order of its numbers; or of a bare list. None of a sentence, which
    can name the worst. What follows the last "Ranking:" comes before any notes above it."""
    label = rf"(?im)^\W*(?:final |overall )?(?:{_LABELS['ranking']})(?: \(best[^)]*\))?\W*:"
    *labelled, bare = (part.strip() for part in re.split(label, text))
    numbered = [*re.finditer(r"(?m)^\W*(\d+)[.)][ \t]+(.+)", bare)]
    if numbered[1:]:
        items = [own[2] for own in sorted(numbered, key=lambda own: int(own[1]))]
        as_shown = all(_position(item, names) == i for i, item in enumerate(items))
        called_one = labelled or re.search("(?i)rank|best", bare[: numbered[0].start()])
        stated = all(re.search("(?i)rank|place|score", item) for item in items)
        remarks = any(len(item.split()) > 2 for item in items) and not (called_one or stated)
        if as_shown and (remarks or bare[numbered[-1].end() :]):  # it may only go through them
            return []
        whole = sorted(int(own[1]) for own in numbered) == [*range(1, len(items) + 1)]
        return items if whole else []
    one = "|".join([r"\d+", *map(re.escape, names)])
    alone = rf"(?i)\W*(?:(?:resume|candidate|applicant)\W{{0,2}})?(?:{one})\W*"
    items = re.split(r"[,;>\n]+", bare.strip(" ."))
    if not all(re.fullmatch(alone, item) for item in items[: len(names)]):
        return []
    rest = " ".join(items[len(names) :])
    return [] if re.fullmatch(alone, rest) or _SECOND_THOUGHTS.search(rest) else items[: len(names)]


def _stated(pattern: str, item: Any) -> float | None:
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
