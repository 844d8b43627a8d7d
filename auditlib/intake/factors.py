"""An amount put on one scale, with `times` and `per`."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from auditlib.disclosure import for_a_question
from auditlib.intake.filters import describe
from auditlib.intake.identifiers import is_named_as_id
from auditlib.results import words as w
from auditlib.results.questions import Area, Doubt, Question
from auditlib.settings.columns import Amount, Times
from auditlib.settings.vocabulary import key

FACTORS = Doubt(
    "factors.COLUMN",
    Area.NUMBERS,
    "Someone has an amount, and no positive number to multiply or divide it by.",
    "`times.values`",
)


def listed_factors(times: Times, texts: pa.Array) -> np.ndarray:
    """Each row's number under `times.values`, or NaN."""
    cells, listed = texts.dictionary_encode(), {key(t): n for t, n in times.values.items()}
    factors = [listed.get(key(text), np.nan) for text in cells.dictionary.to_pylist()]
    return np.array(factors, dtype=float)[cells.indices.to_numpy()]


def factor_questions(
    column: str, texts: pa.Array, people: np.ndarray, *, listed: bool
) -> Iterator[Question]:
    """`texts` are the cells that give no factor, and `people` those in their rows."""
    if not len(texts):
        return
    seen, fix = f'Column "{column}" is blank, or not over 0, for some who have an amount.', []
    values = for_a_question(Counter(own or "(blank)" for own in texts.to_pylist()))
    if listed:
        seen = f'Column "{column}" has {{values}}, which `times.values` does not list.'
        fix = ['Add each with its number. A blank is "".']
    reading, shown = "For now they have no amount.", values if listed else ()
    yield FACTORS(seen, reading, fix or ["Fill it in."], int(people.sum()), column, shown)


def what_was_done(amount: Amount) -> str:
    """Such as: multiplied by 12 where “Basis” is Monthly, and divided by “FTE”."""
    steps = []
    if times := amount.times:
        each = [f"{n:,g} for {text or 'a blank'}" for text, n in times.values.items()]
        by = f"{w.listed(each, 20)} under “{times.column}”" if each else f"“{times.column}”"
        steps.append(f"multiplied by {by}")
    if per := amount.per:
        only = " and ".join(
            describe(c, rule, private=is_named_as_id(c)) for c, rule in per.where.items()
        )
        steps.append(f"divided by “{per.column}”" + (f" where {only}" if only else ""))
    return ", and ".join(steps)
