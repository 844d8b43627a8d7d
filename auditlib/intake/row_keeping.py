"""The rows that regressions and the search need, from what was counted."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from auditlib.errors import InputError
from auditlib.intake.counted import Counted
from auditlib.intake.variables import Cells
from auditlib.results.questions import Question, answer
from auditlib.rows import Singles, Variable
from auditlib.settings.audit_file import Columns
from auditlib.settings.vocabulary import key, vocabulary, words_of
from auditlib.stats.repeats import Sample
from auditlib.tally import codes

MAX_SEARCH_LEVELS = 60


def people_of(person: np.ndarray) -> np.ndarray:
    """From hashes, a number for each person who has several rows, and -1 for the rest."""
    number = pd.factorize(person)[0].astype(np.int32)
    return np.where((np.bincount(number)[number] > 1) & (person != 0), number, -1)


def keep_rows(
    counted: Counted, columns: Columns, groups: pd.DataFrame, person: np.ndarray | None
) -> tuple[Singles, list[Question]]:
    cell, read, asked = counted.column("row"), dict[str, Variable](), list[Question]()
    count = counted.column("count") * 1.0 if "count" in counted.each else np.ones(len(cell))
    attributes = {key(own.column): name for name, own in columns.attributes.items()}
    parts = {key(own.hispanic): name for name, own in columns.attributes.items() if own.hispanic}
    for setting, rule in columns.variables.items():
        values = counted.column(setting)
        del counted.each[setting]
        cells = Cells(setting, rule, values, counted.spellings, count)
        name = attributes.get(key(rule.column), "")
        if name and len(cells.numbers) <= len(groups[name].cat.categories) + 3:
            levels = [*groups[name].cat.categories]
            own = Variable(rule.column, codes(groups[name])[cell], levels, "the attribute's groups")
        else:
            own = cells.variable(len(cell)) if "." in setting else cells.number()
        if setting.startswith("search") and len(own.levels or ()) > MAX_SEARCH_LEVELS:
            raise InputError(
                f'`search` names the column "{own.name}", which has {len(own.levels or ()):,} '
                f"categories; the limit is {MAX_SEARCH_LEVELS}. Use a broader column."
            )
        read[setting] = replace(own, attribute=name or parts.get(key(rule.column), ""))
        asked += cells.questions
    controls, search = (
        [own for setting, own in read.items() if setting.startswith(kind)]
        for kind in ("controls", "search")
    )
    score = counted.column("score") if "score" in counted.each else None
    outcomes = read.get("amount"), read.get("truth")
    rows = Singles(cell, Sample(count, person), score, *outcomes, controls, search)
    return rows, [*asked, *_direction_questions(rows, columns), *_average_questions(rows)]


def _average_questions(rows: Singles) -> Iterator[Question]:
    """A row that stands for several people often holds their mean, which hides their spread."""
    for setting, own in (("amount", rows.amount), ("truth", rows.truth)):
        if own and (several := rows.sample.count[own.known & (rows.sample.count > 1)]).size:
            yield Question(
                f"averages.{setting}",
                f'Some rows stand for several people, with one value of "{own.name}".',
                "For now each of them has exactly that value. If it is their average, the "
                "intervals are far too narrow, and gaps may be established that are only chance.",
                ["If they are averages, ask for a row for each person."],
                int(several.sum()),
                own.name,
            )


def _direction_questions(rows: Singles, columns: Columns) -> Iterator[Question]:
    if (amount := columns.amount) and rows.amount and amount.higher_is_better is None:
        words = words_of(amount.column)
        gains = words & {*vocabulary().gain_words}
        if not gains or words - gains - {*vocabulary().gain_qualifiers}:
            side = "higher" if amount.higher else "lower"
            yield Question(
                "direction.amount",
                f'Nothing says whether more of "{amount.column}" is good for the person.',
                f"For now {side} is better. If that is wrong, the findings name the wrong groups.",
                [
                    answer("If it is, as with pay", "amount", "higher_is_better: true"),
                    answer("If it is a cost", "amount", "higher_is_better: false"),
                ],
                int(rows.sample.count[rows.amount.known].sum()),
                amount.column,
            )
    in_percent = amount and re.search(r"(?i)%|percent|points", amount.unit)
    if amount and rows.amount and in_percent and 0 < np.nanmax(np.abs(rows.amount.values)) < 0.4:
        yield Question(
            "scale.amount",
            f'Every value of "{amount.column}" is under 0.4, so they may be shares: a '
            "spreadsheet keeps 6.5% as 0.065.",
            f"For now they are in {amount.unit}, and gaps may be 100 times too small.",
            ["If they are shares, change `amount.unit` to say so."],
            column=amount.column,
        )
    if rows.truth and rows.score is not None and columns.truth and columns.truth.stated is None:
        known = rows.truth.known & ~np.isnan(rows.score)
        r = rows.sample[known].correlation(rows.score[known], rows.truth.values[known])
        r *= 1 if columns.higher_is_better == columns.truth_is_favourable else -1
        if r < -0.05 - 2.58 / max(people := int(rows.sample.count[known].sum()), 1) ** 0.5:
            yield Question(
                "direction.truth",
                "The tool's scores run against the ground truth.",
                f"For now a {'higher' if columns.truth_is_favourable else 'lower'} ground truth is "
                "better. If that is wrong, the figures that use it are the wrong way round.",
                [
                    answer("If higher is good for the person", "truth", "favourable: true"),
                    answer("If it is bad", "truth", "favourable: false"),
                ],
                people,
                rows.truth.name,
                code="truth_direction",
            )
