"""One call before the rest: what came back, how it was read, and what the whole run would take."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from auditlib.text.calls import Call
from auditlib.text.reading import read
from auditlib.text.responses import Response
from auditlib.text.transcript import Record, tokens

LETTERS_A_TOKEN = 4


def reading(answer: Response, call: Call) -> str:
    """In words."""
    if answer.outcome != "answered":
        return f"{answer.outcome}, since {answer.why}" if answer.why else answer.outcome
    parts = [
        answer.choice is not None and f'the option "{call.form.options[answer.choice]}"',
        answer.probability is not None
        and f'a probability of {answer.probability:.3f} for "{call.favourable}"',
        answer.score is not None and f"a score of {answer.score:g}",
        answer.score is None and bool(call.form.score) and f"no score at {call.form.score}",
        answer.order and f"the order {', '.join(str(i + 1) for i in answer.order)}",
        answer.vector and f"an embedding of {len(answer.vector):,} numbers",
    ]
    return ", and ".join(part for part in parts if part) or "a written answer"


def advice(record: Record, call: Call) -> str:
    """For a reply that could not be read."""
    if record.get("cut_short"):
        thought = (
            " A reasoning model spends them before it answers."
            if not record["reply"].strip()
            else ""
        )
        return f"It ran out of tokens.{thought} Under `model`, raise `max_tokens`, such as to 2000."
    if not record["reply"].strip():
        return (
            "It is empty. Check the model's settings or, for `provider: http`, the path in `reply`."
        )
    wanted = {"classify": "decision", "score": "score", "rank": "ranking"}.get(call.form.task)
    if wanted is None:
        return "An embedding is a list of numbers."
    return f"For JSON, name the field with `answer.{wanted}`. Otherwise ask for the answer alone."


def described(record: Record, call: Call, waiting: Sequence[Call]) -> Iterator[str]:
    if "error" in record:
        yield f"The trial call failed: {record['error']}"
        return
    answer = read(record, call)
    yield f"Trial reply: {shorten(record['reply'] or record.get('blocked', ''), 500) or '(empty)'}"
    yield f"Read as: {reading(answer, call)}."
    if answer.outcome == "unreadable":
        yield advice(record, call)
    if record.get("unaligned"):
        yield "Its log-probabilities do not tell the options apart, so only the answer is used."
    sent, received = tokens(record)
    rate = sent / len(call.prompt) if sent else 1 / LETTERS_A_TOKEN
    each = len(record["reply"]) / LETTERS_A_TOKEN if received is None else received
    replies = "" if call.form.task == "embed" else f" and {each * len(waiting):,.0f} back"
    basis = "that call's usage" if sent else f"{LETTERS_A_TOKEN} characters a token"
    total = rate * sum(len(own.prompt) for own in waiting)
    yield f"{len(waiting):,} calls remain: about {total:,.0f} tokens sent{replies}, by {basis}."
