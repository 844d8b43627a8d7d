"""Questions about a table of counts: totals among its rows, and columns that may be counts."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np
import pandas as pd

from auditlib.results.questions import Area, Doubt, Question, answer, listing, typed
from auditlib.settings.audit_file import Columns
from auditlib.tally import NO, YES, Tally, group_sums

TOTAL = Doubt(
    "total.COLUMN",
    Area.COUNTS,
    "In any column, one label's counts are the sum of the others.",
    "`where`",
)
MARGINS = Doubt(
    "rows.margins", Area.COUNTS, "Rows that lack an attribute look like subtotals.", "`where`"
)
COUNTS = Doubt(
    "counts.KEY",
    Area.COUNTS,
    "The outcome's column may be a count, or may not.",
    "`count`, `column`",
)


def sum_questions(
    column: str, labels: pd.Series, others: pd.DataFrame, count: np.ndarray, exempt: Sequence[str]
) -> Iterator[Question]:
    """A label whose count is the sum of the other labels', for each value of the `others`."""
    rest = [pd.factorize(own)[0] for _, own in others.items()] or [np.zeros(len(count))]
    by_label = pd.Series(count).groupby([labels.to_numpy(object), *rest]).sum()
    table = by_label.unstack(0, fill_value=0)
    for label in table if table.shape[1] > 2 or "" in table else ():
        if label not in exempt and (2 * table[label] == table.sum(axis=1)).all():
            where = f"where: {{{typed(column)}: {{exclude: {listing([label])}}}}}"
            yield TOTAL(
                f'In column "{column}", the counts for {{values}} are the sum of all the others.',
                "For now they are counted as further people.",
                [answer("If that is a total", "data", where)],
                int(table[label].sum()),
                column,
                [label or "(blank)"],
            )


def _has_margins(tally: Tally) -> bool:
    """Whether nobody has every attribute; or whether, in some group, those who lack another
    attribute are as many as those who have it, or a few more, as suppressed cells would leave."""
    known = tally.groups.notna()
    if known.shape[1] > 1 and known.any().all() and not known.all(axis=1).any():
        return True
    for name, other in permutations(tally.groups, 2):
        counts = tally.count * known[other].to_numpy(), tally.count * ~known[other].to_numpy()
        having, lacking = group_sums(tally, [name], *counts)[:, :-1]
        if np.any((having >= 20) & (having <= lacking) & (lacking <= 1.1 * having)):
            return True
    return False


def table_questions(tally: Tally, audit: Columns, rows: int) -> Iterator[Question]:
    """Tables of counts that may be laid out otherwise than the audit file says."""
    everyone = int(tally.count.sum())
    if not (audit.data and audit.data.count):
        return
    if _has_margins(tally):
        yield MARGINS(
            "Rows that lack an attribute look like subtotals, or like one table under another.",
            "For now they are different people, each with some attribute unknown.",
            ["If they are the same people, keep one table, in the file or with `data.where`."],
            everyone,
        )
    kinds = len(tally.groups.join(tally.facts.filter(["stratum", "month"])).drop_duplicates())
    name = audit.published or "decision"
    if name not in audit.outcome_columns:
        return
    column = audit.outcome_columns[name].column
    if not audit.published and kinds == len(tally.count) and rows < everyone:
        yield COUNTS(
            f'Each group has a single value in "{column}", as if that column counted people.',
            "For now it is the one decision that all the row's people got.",
            [f"If it counts those selected, write `decision: {{count: {typed(column)}}}`."],
            everyone,
            column,
            about=name,
        )
    elif audit.published and rows == 2 * kinds:
        given = YES if audit.decision_is_favourable else NO
        fact = tally.fact("decision" if audit.decision else "above_median")
        if tally.count[fact == given].sum() == kinds:
            yield COUNTS(
                f'Each group has two rows, and a 1 in "{column}", as if that were a yes or a no.',
                "For now it is a number of people.",
                [f"If it is a yes or a no, write `decision: {{column: {typed(column)}}}` instead."],
                everyone,
                column,
                about=name,
            )
