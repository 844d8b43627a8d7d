"""The library's messages, which name the audit file's keys, in the form's own words."""

import re
from collections.abc import Iterable, Sequence

from auditlib.errors import InputError
from auditlib.results.words import capital
from auditlib.settings.described import every_setting, trail
from auditlib.settings.vocabulary import vocabulary

_NO_KEY = {
    "`data` is missing": "Give a data file, in step 3.",
    "`attributes` is missing": "Choose the column of at least one attribute, in step 3.",
    "there is no outcome": "Choose the column of a decision, a score or another outcome.",
    "with `tools`, each": "With several tools, clear the outcomes under “What is measured?”, "
    "and choose each under its own tool.",
}
"""Where a message's advice is all about the file's layout."""


def attribute_title(name: str) -> str:
    return capital(vocabulary().attribute(name).title or name.replace("_", " "))


def title_of(key: Sequence[str]) -> str:
    """Such as "Stages 2: Stage name". It is empty if there is no such setting."""
    names = []
    for own, pick in trail(key):
        if own.name == "attributes" and pick:
            names.append(attribute_title(pick))
        elif pick:
            names.append(f"{own.label} {int(pick) + 1 if own.shape == 'list' else f'({pick})'}")
        elif (own.name != "column" or not names) and (own.name != "data" or not key[1:]):
            names.append(own.label)
    nested = key[0] in ("attributes", "tools", "stages", "decision", "truth", "score", "amount")
    return ": ".join(names if nested or any(map(str.isdigit, key)) else names[-1:])


def check_cutoff(typed: str, scores: Iterable[float]) -> None:
    if typed.strip().endswith("%") and (highest := max(scores, default=0)) > 1:
        raise InputError(
            f"60% means 0.6, but these scores go up to {highest:g}. Type a score, with no % sign."
        )


def in_words(message: str) -> str:
    """Each key becomes its label, and advice on what to type in the file is left out."""
    line = re.sub(r"^(?:[^:`\n]+\.ya?ml|The controls): ", "", message.partition("\n  ")[0])
    if said := next((words for start, words in _NO_KEY.items() if line.startswith(start)), None):
        return said
    line = re.sub(
        r"\[([\w, ]+)\]", lambda own: " with ".join(map(attribute_title, own[1].split(", "))), line
    )
    roots = {key.split(".")[0] for key in re.findall(r"`([\w.]+)`", line)}

    def named(found: re.Match[str]) -> str:
        key = found[1].partition(":")[0].strip()
        ends = [name for name, _ in every_setting() if name.endswith(f".{key}")]
        ends.sort(key=lambda name: name.split(".")[0] not in roots)
        own = title_of(key.split(".")) or (ends and trail(ends[0].split("."))[-1][0].label)
        return f"“{own or attribute_title(key)}”"

    first, *others = re.split(r"(?<=[.?]) (?=[A-Z`])", line)
    kept = [
        own for own in others if not re.search(r"`[^`]*[: ][^`]*`|in this form|audit file", own)
    ]
    return capital(re.sub(r"`([^`]+)`", named, " ".join([first, *kept])))
