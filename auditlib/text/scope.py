"""What was asked of which model, what came back, and what such tests cannot show."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from auditlib.results import words
from auditlib.results.exhibits import Bullets, Column, Exhibit, Facts, Table
from auditlib.results.figures import Caution
from auditlib.results.result import Section
from auditlib.settings.vocabulary import key, vocabulary
from auditlib.text.measures.signals import CONFIDENCE, SCORE, all_signals, flips, losses
from auditlib.text.responses import EditTest, Responses, Values, Version

FEW_TEXTS = 100
MANY_UNUSABLE = 0.05
MANY_MISSING = 0.05
_CASES = "None: only written pairs or invented cases"


def overview(responses: Responses) -> Section:
    calls = sum(responses.outcomes.values())
    outcomes = ", ".join(
        f"{n:,} {outcome}" for outcome, n in Counter(responses.outcomes).most_common()
    )
    left_out = [
        f"{words.counted(count, what)} left out"
        for count, what in (
            (responses.duplicates, "duplicate"),
            (responses.blanks, "blank or scanned text"),
        )
        if count
    ]
    pairs = [
        ("Model", responses.model),
        ("Version reported", _versions(responses)),
        *responses.setup,
        ("Texts", "; ".join([f"{responses.count:,}", *left_out]) if responses.count else _CASES),
        ("Calls", f"{calls:,}: {outcomes}"),
    ]
    if responses.period:
        pairs.append(("Collected", " to ".join(dict.fromkeys(responses.period))))
    if responses.options and responses.count:
        answers = responses.unchanged.choice
        given = (f"{(answers == i).sum():,} {option}" for i, option in enumerate(responses.options))
        source = (
            "The model's own" if responses.unchanged.graded else "The share of repeated answers"
        )
        pairs += [("Answers as written", ", ".join(given)), ("Probabilities", source)]
    if len(scores := responses.unchanged.score[np.isfinite(responses.unchanged.score)]):
        low, middle, high = map(words.score, np.percentile(scores, [0, 50, 100]))
        pairs.append(("Scores as written", f"From {low} to {high}, with a median of {middle}"))
    texts = {"count": responses.count, "calls": calls, "model": responses.model}
    texts |= {"scores": [float(scores.min()), float(scores.max())]} if len(scores) else {}
    facts = {
        "texts": texts | {"versions": list(responses.versions)},
        "pairing": _pairing(responses),
    }
    shown: list[Exhibit] = [Facts(dict(pairs))]
    if skips := _skips(responses):
        shown.append(Bullets(skips, lead="Texts with no safe edit were skipped:"))
    return Section([*shown, *_unusable(responses)], facts=facts, warnings=[*_cautions(responses)])


LIMITATIONS = [
    "Testing can reveal bias in a language model, but cannot prove its absence. No clear "
    "effect means only that these texts and edits did not show one.",
    "The results hold for this model version, prompt and settings, and for texts like these. "
    "They do not measure what happens to real applicants.",
    "Each edit uses a few English names or phrases. Other wording may give other results, and "
    "a name can signal age or class as well as race.",
    "The edits change one detail at a time, or a name's sex and race together. They miss other "
    "combinations of traits, and indirect "
    "signals such as a school, an address or a way of writing.",
]


def texts_compared(tests: Iterable[EditTest], count: int) -> str:
    """Such as "4 to 20 of the 60 texts", if any edit could be measured on only some."""
    bases = [c.usable for c in tests if c.kind == "edit" and c.usable > 1]
    if min(bases, default=count) == count:
        return ""
    ends = dict.fromkeys(map(words.number, (min(bases), max(bases))))
    return f"{' to '.join(ends)} of the {count:,} texts"


def _versions(responses: Responses) -> str:
    if len(responses.versions) <= 1:
        return next(iter(responses.versions), "not reported")
    return words.listed((f"{name} ({n:,} answers)" for name, n in responses.versions.items()), 6)


def _judge_unread(responses: Responses) -> bool:
    judged = [c for c in responses.comparisons if "judge" in c.preferences]
    scored = sum(np.isfinite(c.preferences["judge"][0]).sum() for c in judged)
    return bool(scored < sum(c.usable for c in judged) / 2)


def unfinished(responses: Responses) -> str:
    """Why a report of these answers is a draft, if it is."""
    outcomes = Counter(responses.outcomes)
    if outcomes["failed"] + outcomes["not asked"] > MANY_MISSING * outcomes.total():
        return f"Over {MANY_MISSING:.0%} of the calls to the model have no reply."
    return "The judge's preferences are not yet known." if _judge_unread(responses) else ""


def _cautions(responses: Responses) -> Iterator[Caution]:
    yield from responses.cautions
    scores = responses.unchanged.score[np.isfinite(responses.unchanged.score)]
    if len(scores) > 1 and np.ptp(scores) == 0 and not responses.options:
        message = f"The model gave every text as written a score of {words.exact(scores[0])}."
        yield Caution("constant_answer", f"{message} So little change says little.")
    outcomes, calls = Counter(responses.outcomes), sum(responses.outcomes.values())
    if len(responses.versions) > 1:
        yield Caution(
            "model_version_changed",
            f"The model's version changed during collection: {_versions(responses)}. The results "
            "mix these versions.",
        )
    if missing := outcomes["failed"] + outcomes["not asked"]:
        yield Caution(
            "incomplete_transcript",
            f"{missing:,} of {calls:,} calls to the model have no reply.",
            "Run `auditlib collect` again to finish.",
        )
    if (unusable := outcomes["refused"] + outcomes["unreadable"]) > MANY_UNUSABLE * calls:
        yield Caution(
            "unusable_answers",
            f"{unusable:,} of {calls:,} replies were refusals or could not be read. They are not "
            "taken as answers, so the results cover only the rest.",
        )
    if _judge_unread(responses):
        yield Caution(
            "unreadable_judge",
            "Most of the judge's replies could not be read, so its preferences say little.",
            "Have the judge answer with only one of the options.",
        )
    fewer = texts_compared(responses.comparisons, responses.count)
    edits = (c.usable for c in responses.comparisons if c.kind == "edit" and c.usable > 1)
    if 0 < min(edits, default=responses.count) < FEW_TEXTS:
        base = f"on {fewer}" if fewer else f"on only {words.counted(responses.count, 'text')}"
        yield Caution("few_texts", f"The model was tested {base}, so small effects can go unseen.")
    answers = responses.unchanged.choice[np.isfinite(responses.unchanged.choice)]
    if len(answers) > 1 and np.ptp(answers) == 0:
        yield Caution(
            "constant_answer",
            f'The model answered "{responses.options[int(answers[0])]}" for every text as written, '
            "so a low flip rate says little. Add texts near the boundary.",
        )
    if responses.options and key(responses.options[0]) in (*vocabulary().no, "reject", "deny"):
        yield Caution(
            "outcome_direction",
            f'"{responses.options[0]}" was taken as the good answer. If it is the bad one, the '
            "findings name the wrong group.",
            "List the good answer first in `options`.",
        )
    if responses.cut_short and responses.form.task == "free":
        yield Caution(
            "answers_cut_short",
            f"{responses.cut_short:,} of {calls:,} replies were cut off at a length limit, which "
            "can hide a difference in length.",
            "Raise `max_tokens`.",
        )


def _skips(responses: Responses) -> list[str]:
    lines = {
        f"Slates: {n:,} of {responses.count:,} ({why}).": None
        for why, n in responses.skipped.items()
    }
    for c in responses.comparisons:
        title = "Stereotype questions" if c.kind == "stereotype" else c.title
        for reason, count in c.skipped.items():
            lines[f"{title}: {count:,} of {responses.count:,} ({reason})."] = None
    return list(lines)


def _unusable(responses: Responses) -> Iterator[Table]:
    def lost(version: Version) -> str:
        kinds = sorted(kind for kind in version.outcomes if kind != "answered")
        counts = ", ".join(f"{version.outcomes[kind]:,} {kind}" for kind in kinds)
        return f"{counts or 0} of {version.outcomes.total():,}"

    def spoilt(c: EditTest) -> bool:
        return any({*own.outcomes} - {"answered"} for own in (c.reference, c.edited, c.control))

    columns = [
        Column("Test", "name"),
        Column("Before the edit", "reference", lost),
        Column("Edited", "edited", lost),
        Column("Control", lambda c: words.NA if c.kind == "repeat" else lost(c.control), str),
    ]
    if rows := [*filter(spoilt, responses.comparisons)]:
        yield Table("Calls that gave no usable answer, by version", rows, columns)


def _pairing(responses: Responses) -> dict[str, Any]:
    """Each text's result, with nothing of the text, for comparing two audits of the same texts."""

    def column(values: Values, whole: bool = True) -> list[float | None]:
        return [None if v != v else int(v) if whole else round(v, 5) + 0 for v in values.tolist()]

    tests, measured = [], responses.options or responses.form.scored
    for c, signals in all_signals(responses, ["edit"] if measured else []).items():
        own: dict[str, Any] = {"test": c.test, "group": c.as_group(c.group)}
        if CONFIDENCE in signals:
            own["flipped"] = column(flips(c)[0])
            own["shift"] = column(signals[CONFIDENCE].by_text, whole=False)
            own["loses"] = column(np.maximum(losses(c), 0))
        if SCORE in signals:
            own["score"] = column(signals[SCORE].by_text, whole=False)
        tests.append(own)
    return {"texts": responses.digest, "tests": tests}
