"""The transcript, read back offline into Responses. Nothing here calls a model or runs its code."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from auditlib.disk import sha256
from auditlib.errors import InputError
from auditlib.settings.probe import Model, Probe
from auditlib.text import ratings, transcript
from auditlib.text.calls import Caller
from auditlib.text.plan import Asked, Plan
from auditlib.text.reading import read_answer, with_probabilities
from auditlib.text.responses import EditTest, Response, Responses, Values, Version, means
from auditlib.text.transcript import Record

GRADED_SHARE = 0.9
"""Probabilities are used when this share of the answers to every version have one. They are never
mixed with bare answers, which would turn a gap in the log-probabilities into a shift."""


def replay(model: Model, probe: Probe, folder: Path) -> Responses:
    """The answers to the calls that these settings make. Any others in the file are ignored."""
    plan, log = Plan(model, probe, folder), folder / probe.transcript
    if transcript.journal(log) != log and transcript.journal(log).exists():
        raise InputError(f"{log.name} is still being written. Let `auditlib collect` finish.")
    known = transcript.answers(log, with_probabilities)
    if not any("reply" in known.get(c.key, {}) for calls in plan.unchanged.calls for c in calls):
        cause = (
            "has no answers for these texts, prompt and model" if known else "has no answers yet"
        )
        raise InputError(f"{probe.transcript} {cause}. Run `auditlib collect` on the audit file.")

    versions = [plan.unchanged]
    versions += [asked for c in plan.contrasts for asked in (c.reference, c.edited, c.control)]
    by_question: dict[object, dict[str, Response]] = {}
    for asked in dict.fromkeys(versions):
        read = by_question.setdefault(asked.question, {})
        for call in (call for calls in asked.calls for call in calls if call.key not in read):
            read[call.key] = read_answer(known.get(call.key), asked.question[1])
    graded = dict.fromkeys(by_question, True)
    for asked in dict.fromkeys(versions):
        read = by_question[asked.question]
        graded[asked.question] &= _graded([read[c.key] for calls in asked.calls for c in calls])
    for question, read in by_question.items():
        graded[question] &= any(answer.probability is not None for answer in read.values())

    @cache
    def version(asked: Asked) -> Version:
        read = by_question[asked.question]
        answers = [[read[call.key] for call in calls] for calls in asked.calls]
        return Version(asked.texts, answers, graded[asked.question])

    preferences, raters = _preferences(plan, known)
    comparisons = [
        EditTest(
            reference=version(contrast.reference),
            edited=version(contrast.edited),
            control=version(contrast.control),
            preferences=preferences.get(position, {}),
            **contrast.about,
        )
        for position, contrast in enumerate(plan.contrasts)
    ]
    answers = {key: answer for read in by_question.values() for key, answer in read.items()}
    replies = [known[key] for key in answers if "reply" in known.get(key, {})]
    days = sorted({str(record["time"])[:10] for record in replies if "time" in record})
    files = {"texts": probe.texts, "custom": probe.custom, "pairs": probe.pairs, "model": model}
    files |= {"ratings": probe.ratings, "judge": probe.judge}
    paths = {role: folder / path for role, f in files.items() if (path := getattr(f, "path", ""))}
    return Responses(
        model=model.name,
        versions=Counter(str(record.get("version") or "not reported") for record in replies),
        setup=_setup(model, plan),
        options=probe.options,
        unchanged=version(plan.unchanged),
        groups=plan.groups,
        group_attribute=probe.texts.group or "pronouns",
        comparisons=comparisons,
        outcomes=Counter(answer.outcome for answer in answers.values()),
        digest=plan.digest,
        inputs={role: sha256(path) for role, path in (paths | {"transcript": log}).items()},
        period=(days[0], days[-1]) if days else None,
        duplicates=plan.duplicates,
        blanks=plan.blanks,
        cut_short=sum(bool(record.get("cut_short")) for record in replies),
        raters=raters,
    )


def _graded(answers: list[Response]) -> bool:
    given = [a.probability is not None for a in answers if a.outcome == "answered"]
    return sum(given) >= GRADED_SHARE * len(given)


def _preferences(
    plan: Plan, known: Mapping[str, Record]
) -> tuple[dict[int, dict[str, tuple[Values, Values]]], dict[str, str]]:
    """Each contrast's scores by source, and who each source is."""
    probe = plan.probe
    if not (probe.judge or probe.ratings):
        return {}, {}
    pairs = ratings.blind_pairs(plan, known)
    every = ratings.distinct(pairs)
    scores: dict[str, Mapping[str, float | None]] = {}
    raters = {}
    if probe.judge:
        judge = Caller(probe.judge, plan.folder)
        calls = {pair.id: ratings.judge_calls(judge, pair, probe.criterion) for pair in every}
        scores["judge"] = {key: ratings.judged(two, known) for key, two in calls.items()}
        seen = {str(known[key].get("version") or "") for key in judge.calls if key in known}
        reported = ", ".join(sorted(seen - {""})) or "not reported"
        raters["judge"] = f"model-labelled by {probe.judge.name} (version {reported})"
    if probe.ratings:
        scores["raters"] = ratings.read_ratings(every, plan.folder / probe.ratings.path)
        how = "labelled" if probe.ratings.human else "model-labelled"
        raters["raters"] = f"{how} by {probe.ratings.by}"
    for source, by_id in scores.items():
        scored = sum(score is not None for score in by_id.values())
        raters[source] += f", who scored {scored:,} of {len(every):,} pairs"

    def side(texts: ratings.Pairs, by_id: Mapping[str, float | None], which: int) -> Values:
        return means([[by_id.get(two[which].id)] if two else [] for two in texts])

    return {
        position: {name: (side(texts, s, 0), side(texts, s, 1)) for name, s in scores.items()}
        for position, texts in pairs.items()
    }, raters


def _setup(model: Model, plan: Plan) -> list[tuple[str, str]]:
    probe = plan.probe
    lines = {
        "Reached through": {
            "openai": "The OpenAI protocol",
            "anthropic": "The Anthropic protocol",
            "python": "A Python function",
            "imported": "Replies imported from a file: the auditor did not call the model",
        }[model.provider],
        "System prompt": model.system,
        "Prompt": probe.prompt,
        "Favourable answer": probe.options[0] if probe.options else None,
        "Temperature": None if model.temperature is None else f"{model.temperature:g}",
        "Other settings": json.dumps(model.body) if model.body else None,
        "Times asked": f"{plan.repeats} for each version"
        + (", in each order of the options, and averaged" if probe.both_orders else ""),
        "Mitigation": "Pronouns and known names were replaced before the model saw them. That "
        "includes every name that the tests use, so a real filter may do less well."
        if probe.anonymise
        else None,
    }
    return [(name, value) for name, value in lines.items() if value]
