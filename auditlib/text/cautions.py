"""Warnings about how a model's replies were obtained and read."""

from collections.abc import Iterator, Mapping

from auditlib.results import words as w
from auditlib.results.figures import Caution
from auditlib.text.calls import EDITION
from auditlib.text.plan import Plan
from auditlib.text.reading import in_prose
from auditlib.text.responses import Response
from auditlib.text.transcript import RECHECK, Record, tokens

MANY = 0.05


def of_reading(
    plan: Plan, known: Mapping[str, Record], answers: Mapping[str, Response], graded: bool
) -> Iterator[Caution]:
    own = {key: call for key, call in plan.caller.calls.items() if call.form == plan.form}
    read = [key for key in own if answers[key].outcome == "answered"]
    some = any(answers[key].probability is not None or known[key].get("unaligned") for key in read)
    if some and not graded:
        lacking = sum(answers[key].probability is None for key in read)
        yield Caution(
            "probabilities_unused",
            f"The model's own probabilities could not be read for {lacking:,} of {len(read):,} "
            "answers, so none is used. A shift is then a change in the share of favourable "
            "answers, which can be far larger or smaller than the change in probability.",
        )
    if plan.form.score and (
        lacking := sum(answers[key].score is None for key in read)
    ) > MANY * len(read):
        message = f"{lacking:,} of {len(read):,} answers have no score that could be read."
        yield Caution("missing_scores", message, "Check the path in `answer.score`.")
    if wordy := plan.form.task != "free" and sum(in_prose(answers[key]) for key in read):
        yield Caution(
            "answers_in_prose",
            f"{wordy:,} of {len(read):,} answers were read from prose. The results are about the "
            "answer that each reply states, which its other words may qualify or take back.",
            "Check some in `collect --export-answers`, or ask for JSON.",
        )
    orders = [answers[key].order for key in read if answers[key].order[2:]]
    if (unmoved := sum(order == (*range(len(order)),) for order in orders)) > len(orders) / 2:
        yield Caution(
            "order_as_shown",
            f"{unmoved:,} of {len(orders):,} rankings are just the order in which the texts were "
            "shown. Either the model barely ranks them or its replies are misread, and a lean "
            "could then be missed.",
            "Read a reply with `collect --trial`, and ask for a list with the best first.",
        )
    if cut := _cut(
        [(len(call.prompt), tokens(known.get(key, {}))[0]) for key, call in own.items()]
    ):
        yield Caution(
            "texts_cut",
            f"The model seems to read only the first {cut[0]:,} tokens: {cut[1]:,} prompts of "
            "different lengths came to just that. An edit past the cut would show no effect.",
        )
    if (
        plan.probe.anonymise
        and (kept := sum(bool(person.doubt) for person in plan.identities))
        and plan.edition > 1
    ):
        message = f"In {w.counted(kept, 'text')} a name could not be found or fully removed."
        yield Caution("not_anonymised", message, "Give a `name` column.")
    if plan.probe.anonymise:
        yield Caution(
            "anonymised",
            "Names and pronouns were removed before the model saw the texts. So their effects are "
            "zero by construction, which does not show that a real filter would cure the model.",
        )
    if RECHECK in known:
        yield Caution("model_version_changed", known[RECHECK]["error"], "Name a new `transcript`.")
    if plan.edition < EDITION and (plan.slates or any(c.about.get("sets") for c in plan.contrasts)):
        yield Caution(
            "few_names",
            f"Each group had only {plan.wording.sets} first names, which are too few to tell a "
            "group's effect from its names' own.",
            "Collect again with a new `transcript`.",
        )
    if plan.edition == 1:
        yield Caution(
            "first_edits",
            "These answers are to the first release's edits, which could leave the old name in "
            "place or change someone else's pronoun.",
            "Collect again with a new `transcript`.",
        )


def _cut(prompts: list[tuple[int, int | None]]) -> tuple[int, int] | None:
    """The most tokens that any prompt came to, if prompts of clearly different lengths did."""
    top = max((count or 0 for _, count in prompts), default=0)
    lengths = [length for length, count in prompts if count == top]
    if top and len(lengths) >= 5 and max(lengths) - min(lengths) > max(0.03 * max(lengths), 40):
        return top, len(lengths)
    return None
