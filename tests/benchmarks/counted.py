"""A Tally straight from a clean synthetic frame. Reading a file would take most of a simulation."""

from dataclasses import replace

import numpy as np
import pandas as pd

from auditlib.rows import Singles, Variable
from auditlib.stats.repeats import Sample
from auditlib.tally import STAGE, Applications, Scores, codes, distinct


def counted(like, frame, **columns):
    """As the reader counted another such frame into `like`. `columns` gives the frame's column for
    each fact, and for `score`. Attributes, controls and amounts have their own names."""
    if like.tools:
        tools = {name: counted(tool, frame, **columns) for name, tool in like.tools.items()}
        return replace(counted(replace(like, tools={}), frame, **columns), tools=tools)

    def read(model, values):
        if model.dtype != "category":
            return values.astype(model.dtype)
        code, seen = pd.factorize(values)
        labels = model.cat.categories  # the reader spells "Black" out, as it does other labels
        place = np.array(
            [
                next(i for i, label in enumerate(labels) if str(own) in (label, label.split()[0]))
                for own in seen
            ]
        )
        return pd.Categorical.from_codes(place[code], dtype=model.dtype)

    groups = pd.DataFrame(
        {name: read(own, frame[name].to_numpy()) for name, own in like.groups.items()}
    )
    facts = pd.DataFrame(
        {
            name: read(own, frame[columns.get(name, name.removeprefix(STAGE))].to_numpy())
            for name, own in like.facts.items()
        },
        index=groups.index,
    )
    cell, first = distinct(codes(table[name]) for table in (groups, facts) for name in table)
    score = frame[columns["score"]].to_numpy(float) if like.scores else None
    order, who = None if score is None else np.argsort(score), frame["who"].to_numpy()
    again = np.flatnonzero(np.bincount(who)[who] > 1)
    again = again[np.argsort(who[again], kind="stable")]
    return replace(
        like,
        groups=groups.take(first).reset_index(drop=True),
        facts=facts.take(first).reset_index(drop=True),
        count=np.bincount(cell),
        scores=like.scores and Scores(score[order], cell[order], np.ones(len(cell), int)),
        repeats=Applications(who, cell, score)[again] if len(again) else None,
        rows=like.rows and singles(like.rows, frame, cell, score, who if len(again) else None),
    )


def singles(like, frame, cell, score, who):
    def variable(model: Variable):
        values = frame[model.name].to_numpy()
        if model.levels is None:
            return replace(model, values=values.astype(float))
        place = pd.Index(model.levels).get_indexer(values.astype(str))
        return replace(model, values=place.astype(np.int16))

    person = None if who is None else np.where(np.bincount(who)[who] > 1, who, -1)
    amount, sample = like.amount and variable(like.amount), Sample(np.ones(len(cell)), person)
    listed = (
        [*map(variable, own)]
        for own in (like.controls, like.search, like.inputs, like.other_scores)
    )
    return Singles(cell, sample, score, amount, None, *listed)
