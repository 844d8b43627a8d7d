"""The rows that regressions and the search need, from what was counted."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from auditlib.errors import InputError
from auditlib.intake.counted import Counted
from auditlib.intake.factors import what_was_done
from auditlib.intake.variables import Cells
from auditlib.results.questions import Area, Doubt, Question
from auditlib.rows import Singles, Variable
from auditlib.settings.audit_file import Columns
from auditlib.settings.roles import LISTS, Role
from auditlib.settings.vocabulary import key
from auditlib.stats.repeats import Sample
from auditlib.tally import codes

AVERAGES = Doubt(
    "averages.KEY",
    Area.COUNTS,
    "A row with a `count` may hold its people's mean amount, or mean ground truth.",
)
SHARES_AS_PERCENT = Doubt(
    "scale.amount", Area.NUMBERS, "An amount in percent or points is always under 0.4.", "`unit`"
)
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
        role = columns.uses[setting].role
        cells = Cells(setting, role, rule, values, counted.spellings, count)
        done = what_was_done(columns.amount) if setting == "amount" and columns.amount else ""
        if done:
            cells.bands = {}  # a band was not multiplied, so it is a word among the numbers
        name = attributes.get(key(rule.column), "")
        if name and len(cells.numbers) <= len(groups[name].cat.categories) + 3:
            levels = [*groups[name].cat.categories]
            own = Variable(rule.column, codes(groups[name])[cell], levels, "the attribute's groups")
        else:
            own = cells.number() if cells.only_numbers else cells.variable(len(cell))
            own = replace(own, read_as=f"{own.read_as}, {done}") if done else own
        if role is Role.SEARCH and len(own.levels or ()) > MAX_SEARCH_LEVELS:
            raise InputError(
                f'`search` names the column "{own.name}", which has {len(own.levels or ()):,} '
                f"categories; the limit is {MAX_SEARCH_LEVELS}. Use a broader column."
            )
        read[setting] = replace(own, attribute=name or parts.get(key(rule.column), ""))
        asked += cells.questions
    lists = ([read[setting] for setting in columns.having(role)] for role in LISTS.values())
    score = counted.column("score") if "score" in counted.each else None
    rows = Singles(
        cell, Sample(count, person), score, read.get("amount"), read.get("truth"), *lists
    )
    return rows, [*asked, *_unit_questions(rows, columns), *_average_questions(rows)]


def _average_questions(rows: Singles) -> Iterator[Question]:
    """A row that stands for several people often holds their mean, which hides their spread."""
    for setting, own in (("amount", rows.amount), ("truth", rows.truth)):
        if own and (several := rows.sample.count[own.known & (rows.sample.count > 1)]).size:
            yield AVERAGES(
                f'Some rows stand for several people, with one value of "{own.name}".',
                "For now each of them has exactly that value. If it is their average, the "
                "intervals are far too narrow, and gaps may be established that are only chance.",
                ["If they are averages, ask for a row for each person."],
                int(several.sum()),
                own.name,
                about=setting,
            )


def _unit_questions(rows: Singles, columns: Columns) -> Iterator[Question]:
    amount = columns.amount
    in_percent = amount and re.search(r"(?i)%|percent|points", amount.unit)
    if amount and rows.amount and in_percent and 0 < np.nanmax(np.abs(rows.amount.values)) < 0.4:
        yield SHARES_AS_PERCENT(
            f'Every value of "{amount.column}" is under 0.4, so they may be shares: a '
            "spreadsheet keeps 6.5% as 0.065.",
            f"For now they are in {amount.unit}, and gaps may be 100 times too small.",
            ["If they are shares, change `amount.unit` to say so."],
            column=amount.column,
        )
