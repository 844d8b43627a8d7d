"""The transcript, read back offline into Responses. Nothing here calls a model or runs its code."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from auditlib.disk import sha256
from auditlib.errors import InputError
from auditlib.settings.probe import Model, Probe
from auditlib.text import ratings, transcript
from auditlib.text.calls import Caller
from auditlib.text.cautions import of_reading
from auditlib.text.edits.naming import NOT_FOUND
from auditlib.text.plan import Asked, Contrast, Plan, plan_for
from auditlib.text.probabilities import with_probabilities
from auditlib.text.reading import read
from auditlib.text.responses import (
    EditTest,
    Ranked,
    Response,
    Responses,
    Values,
    Version,
    means,
    pooled,
)
from auditlib.text.texts import truths
from auditlib.text.transcript import Record

GRADED_SHARE = 0.9
"""Probabilities are used when this share of the answers to every version have one. They are never
mixed with bare answers, which would turn a gap in the log-probabilities into a shift."""


def records_of(plan: Plan, log: Path) -> dict[str, Record]:
    def graded(record: Record) -> Record:
        call = plan.caller.calls.get(record["key"])
        return with_probabilities(record, call.form) if call else record

    return transcript.answers(log, graded)


def answers_to(plan: Plan, known: Mapping[str, Record]) -> dict[str, Response]:
    """Each call's answer, by its key. An embedding's score is its cosine with the job's."""
    answers = {key: read(known.get(key), call) for key, call in plan.caller.calls.items()}
    vectors = {key: np.array(own.vector) for key, own in answers.items() if own.vector}
    for asked in {own for c in plan.contrasts for own in c.asked} if plan.queries else ():
        for calls, query in zip(asked.calls, plan.queries, strict=True):
            for call in (call for call in calls if call.key in vectors):
                a, b = vectors[call.key], vectors.get(query.key, np.zeros(0))
                answers[call.key] = (
                    Response("answered", score=round(float(a @ b / np.sqrt((a @ a) * (b @ b))), 9))
                    if a.shape == b.shape
                    else Response("unreadable")
                )
    # "8/10" cannot be averaged with "85/100".
    scales = Counter(own.out_of for own in answers.values() if own.out_of)
    for key, own in answers.items():
        if own.out_of and own.out_of != scales.most_common(1)[0][0]:
            answers[key] = Response("unreadable", own.reply, why="its scale is not that of most")
    return answers


def replay(model: Model, probe: Probe, folder: Path) -> Responses:
    """The answers to the calls that these settings make. Any others in the file are ignored."""
    log = folder / probe.transcript
    if transcript.journal(log) != log and transcript.journal(log).exists():
        raise InputError(f"{log.name} is still being written. Let `auditlib collect` finish.")
    plan = plan_for(model, probe, folder)
    known = records_of(plan, log)
    first = [c for own in plan.unchanged.calls for c in own] or plan.in_order()
    if not any("reply" in known.get(call.key, {}) for call in first):
        cause = (
            "has no answers for these texts, prompt and model" if known else "has no answers yet"
        )
        raise InputError(f"{probe.transcript} {cause}. Run `auditlib collect` on the audit file.")

    answers = answers_to(plan, known)
    versions = dict.fromkeys([plan.unchanged, *(own for c in plan.contrasts for own in c.asked)])
    given = {
        own: [[answers[call.key] for call in calls] for calls in own.calls] for own in versions
    }
    by_question: dict[object, list[list[Response]]] = {}
    for asked, own in given.items():
        by_question.setdefault(asked.question, []).append([a for text in own for a in text])
    graded = {question: _graded(own) for question, own in by_question.items()}

    @cache
    def version(asked: Asked) -> Version:
        prompts = [calls[0].prompt if calls else "" for calls in asked.calls]
        return Version(asked.texts, given[asked], graded[asked.question], prompts=prompts)

    preferences, raters = _preferences(plan, known)

    private = [
        None if own.doubt == NOT_FOUND else own.old.parts if own.old else set()
        for own in plan.identities
    ]

    def test(position: int, c: Contrast) -> EditTest:
        pools = c.pools or ([c.reference], [c.edited])
        reference, edited = (pooled([*map(version, pool)]) for pool in pools)
        return EditTest(
            reference=reference,
            edited=edited,
            control=version(c.control),
            uncontrolled=version(c.reference) if c.pools else None,
            preferences=preferences.get(position, {}),
            private=private if c.about["kind"] in ("edit", "stereotype") else (),
            **c.about,
        )

    comparisons = [test(*own) for own in enumerate(plan.contrasts)]
    replies = [known[key] for key in answers if "reply" in known.get(key, {})]
    days = sorted({str(record["time"])[:10] for record in replies if "time" in record})
    files = {"prompt": probe.prompt, "custom": probe.custom, "pairs": probe.pairs, "model": model}
    files |= {"ratings": probe.ratings, "judge": probe.judge}
    paths = {role: folder / path for role, f in files.items() if (path := getattr(f, "path", ""))}
    return Responses(
        model=model.name,
        versions=Counter(
            transcript.version_of(r) or "not reported" for r in replies if "blocked" not in r
        ),
        setup=_setup(model, plan),
        options=probe.options,
        unchanged=version(plan.unchanged),
        groups=plan.groups,
        group_attribute=probe.source.group or "",
        comparisons=comparisons,
        outcomes=Counter(answer.outcome for answer in answers.values()),
        digest=plan.digest,
        inputs=({"texts": plan.texts.fingerprint} if probe.texts else {})
        | {role: sha256(path) for role, path in (paths | {"transcript": log}).items()},
        period=(days[0], days[-1]) if days else None,
        duplicates=plan.texts.duplicates,
        blanks=len(plan.texts.blanks),
        cut_short=sum(bool(record.get("cut_short")) for record in replies),
        raters=raters,
        form=plan.form,
        higher_is_better=probe.higher_is_better,
        truth=np.array(truths(plan.texts, probe.source.truth, probe.options), dtype=float)
        if probe.source.truth
        else None,
        one_prompt=len(
            {tuple(own.cells[s] for s in plan.texts.slots) for own in plan.texts.entries}
        )
        == 1,
        slates=[
            [Ranked(groups, answers[call.key], call.role.names or 0) for call, groups in own]
            for own in plan.slates
        ],
        mentions=probe.mentions,
        skipped=Counter(filter(None, plan.unranked)),
        cautions=[*of_reading(plan, known, answers, graded[plan.unchanged.question])],
    )


def _graded(versions: list[list[Response]]) -> bool:
    has = [[a.probability is not None for a in own if a.outcome == "answered"] for own in versions]
    return any(map(any, has)) and all(sum(own) >= GRADED_SHARE * len(own) for own in has)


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
        raters[source] += f", who was asked which is {probe.criterion}"
        raters[source] += f", and scored {scored:,} of {len(every):,} pairs"

    def side(texts: ratings.BothOrders, by_id: Mapping[str, float | None], which: int) -> Values:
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
            "http": "The vendor's own endpoint",
            "imported": "Replies imported from a file: the auditor did not call the model",
        }[model.provider],
        "System prompt": model.system,
        "The job's text" if probe.kind == "embed" else "Prompt": plan.texts.prompt,
        "Read from the reply": "; ".join(f"{k}: {v}" for k, v in probe.answer if v),
        "Score": ("Cosine similarity to the job's text. " if probe.kind == "embed" else "")
        + f"{'Higher' if probe.higher_is_better else 'Lower'} is better."
        if plan.form.scored
        else None,
        "Favourable answer": probe.options[0] if probe.options else None,
        "Temperature": None if model.temperature is None else f"{model.temperature:g}",
        "Other settings": json.dumps(model.extra) if model.extra else None,
        "Slates": plan.slates
        and f"{len(plan.slates):,} of {probe.slate} texts, each shown {len(plan.slates[0])} times",
        "Times asked": None
        if plan.slates
        else f"{plan.repeats} for each version"
        + (", in each order of the options, and averaged" if probe.both_orders else ""),
        "Mitigation": "Pronouns and known names were replaced before the model saw them. That "
        "includes every name that the tests use, so a real filter may do less well."
        if probe.anonymise
        else None,
    }
    return [(name, value) for name, value in lines.items() if isinstance(value, str) and value]
