"""People in two halves, so that what is learnt on one is measured on the other."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from auditlib.measures.adjusted.controls import closeness, follows_outcome, too_close
from auditlib.measures.truth import follows_decision
from auditlib.measures.validity.result import is_restricted
from auditlib.rows import Singles, Variable
from auditlib.stats.additive import Predictor
from auditlib.stats.intervals import Floats
from auditlib.stats.repeats import Sample
from auditlib.tally import NO, UNKNOWN, YES, Tally, codes

MOST_FITTED = 100_000
"""Rows. A model is fitted to no more, and measured on all."""
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Half:
    """Some rows, in an order that is random, and does not depend on the file's."""

    rows: np.ndarray
    sample: Sample

    def __getitem__(self, which: np.ndarray | slice) -> "Half":
        return Half(self.rows[which], self.sample[which])

    @property
    def fitted(self) -> "Half":
        return self[:MOST_FITTED]


def _hashes(tally: Tally, rows: Singles) -> np.ndarray:
    """Of all that is known of each row."""
    counted = (codes(own[name]) for own in (tally.groups, tally.facts) for name in own)
    variables = (own.values for own in (*rows.inputs, *rows.other_scores, rows.truth) if own)
    mixed = np.zeros(len(rows.cell), dtype=np.uint64)
    for values in (*(own[rows.cell] for own in counted), *variables, rows.score, rows.sample.count):
        if values is not None:
            mixed = (mixed ^ mixed >> np.uint64(29)) * _SPREAD + (values * 1.0).view(np.uint64)
    return pd.util.hash_array(mixed)


def divide(tally: Tally, rows: Singles) -> tuple[Half, Half, Half]:
    """Everyone, and the two halves. Each person tosses a seeded coin, in the order of their hashes.
    So the people of one row of counts fall on both sides, and one person's rows on one."""
    hashes, rng = _hashes(tally, rows), np.random.default_rng(0)
    order = np.argsort(hashes)
    everyone = Half(order, rows.sample[order])
    count, person = everyone.sample.count, everyone.sample.person
    first: Floats = rng.binomial(count.astype(np.int64), 0.5).astype(float)
    if person is not None:
        _, earliest, who = np.unique(person, return_index=True, return_inverse=True)
        first = np.where(person >= 0, count * (first[earliest][who] > 0), first)
    a, b = (Half(order, Sample(own, person))[own > 0] for own in (first, count - first))
    return everyone, a, b


def column_of(variable: Variable) -> Predictor:
    """Having no category is one too."""
    if variable.levels is None:
        return Predictor(variable.values)
    return Predictor(variable.values + 1, len(variable.levels) + 1)


def yes_or_no(tally: Tally, rows: Singles, fact: str) -> Floats:
    """1 for the favourable result, 0 for the other, and NaN for none."""
    value = tally.fact(fact)[rows.cell] if fact in tally.facts else np.full(len(rows.cell), UNKNOWN)
    return np.select([value == YES, value == NO], [1.0, 0.0], np.nan)


def truth_of(tally: Tally, rows: Singles) -> Floats:
    """Higher is better."""
    if rows.truth:
        return rows.truth.values * (1 if tally.directions.truth_is_good else -1)
    return yes_or_no(tally, rows, "truth")


def indicative(tally: Tally, rows: Singles) -> str:
    """The caveat on restricted range, if it applies."""
    known = np.isfinite(truth_of(tally, rows))
    if rows.score is None or not known.any():
        restricted = follows_decision(tally)
    else:
        restricted = is_restricted(tally, rows, known)
    return "The truth is known mostly for the selected, so this is only indicative." * restricted


def disguised(tally: Tally, rows: Singles, everyone: Half) -> dict[str, str]:
    """Each input that gives an outcome away by itself, with the cause."""
    some, found = everyone.fitted, {}
    outcomes = {
        "the ground truth": (truth_of(tally, rows), not rows.truth),
        "the decision": (yes_or_no(tally, rows, "decision"), True),
        **({} if rows.score is None else {"the score": (rows.score, False)}),
    }
    for what, (y, binary) in outcomes.items():
        known = some[np.isfinite(y[some.rows])]
        for own in rows.inputs if known.sample.size else ():
            about = own[known.rows], y[known.rows], known.sample
            near = closeness(*about, binary) > too_close(own, binary)
            if near or (binary and follows_outcome(*about)):
                found[own.name] = f"the input “{own.name}” may be {what} in disguise"
    return found
