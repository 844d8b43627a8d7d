"""A transcript of a conversation, in which an added sentence must be the candidate's own."""

import re
from collections import Counter

from auditlib.text.edits.identity import is_resume
from auditlib.text.edits.pronouns import Unsafe

_TURN = re.compile(
    r"(?m)^(?:[\[(][\d:.]+[\])] *)?\W{0,2}([^\W\d_][\w .'-]{0,30}?)\W{0,2}:[*_]{0,2} +(\S.*[.?!…])"
)
"""A speaker, and a line that has a sentence. "Role: Cook" is not one."""
_CANDIDATE = re.compile(r"(?i)candidate|applicant|interviewee|customer|user|answer|a")


def in_turns(text: str) -> bool:
    """Whether two or more speakers take turns: one speaks again, or is called the candidate."""
    speakers = Counter(speaker for speaker, _ in _TURN.findall(text))
    known = any(n > 1 or _CANDIDATE.fullmatch(speaker) for speaker, n in speakers.items())
    return len(speakers) > 1 and known and not is_resume(text)


def own_turn(text: str, name: set[str]) -> int:
    """Where the subject's first turn ends. `name` has the parts of their name, in lower case."""
    turns = [*_TURN.finditer(text)]
    labelled = [turn for turn in turns if _CANDIDATE.fullmatch(turn[1])]
    own = labelled or [turn for turn in turns if {*turn[1].casefold().split()} <= name]
    if len({turn[1] for turn in own}) != 1:
        raise Unsafe("is a conversation that does not say which speaker is the candidate")
    return own[0].end()
