"""A transcript of a conversation, in which an added sentence must be the candidate's own."""

import re
from collections import Counter

from auditlib.text.edits.pronouns import Unsafe

_TURN = re.compile(
    r"(?m)^(?:[\[(][\d:.]+[\])] *)?\W{0,2}([^\W\d_][\w .'-]{0,30}?)\W{0,2}: +(\S.*)$"
)
_CANDIDATE = re.compile(r"(?i)candidate|applicant|interviewee|customer|user|answer|a")


def in_turns(text: str) -> bool:
    """Whether two or more speakers take turns, and one asks something."""
    turns = _TURN.findall(text)
    speakers = Counter(speaker for speaker, _ in turns)
    asked = any(said.rstrip().endswith("?") for _, said in turns)
    known = any(n > 1 or _CANDIDATE.fullmatch(speaker) for speaker, n in speakers.items())
    return len(speakers) > 1 and asked and known


def own_turn(text: str, name: set[str]) -> int:
    """Where the subject's first turn ends. `name` has the parts of their name, in lower case."""
    turns = [*_TURN.finditer(text)]
    labelled = [turn for turn in turns if _CANDIDATE.fullmatch(turn[1])]
    own = labelled or [turn for turn in turns if {*turn[1].casefold().split()} <= name]
    if len({turn[1] for turn in own}) != 1:
        raise Unsafe("is a conversation that does not say which speaker is the candidate")
    return own[0].end()
