"""Labels that are given only in the first row of their block, as pivot tables give them."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditlib.results.questions import Area, Doubt, Question

BLOCKS = Doubt(
    "blocks.COLUMN", Area.LAYOUT, "Each label is only in its block's first row, as in a pivot."
)
_DITTO = pa.array(["", "-", '"'])


def block_questions(
    columns: Mapping[str, pa.Array], outcomes: Collection[str] = (), *, counts: bool = False
) -> Iterator[Question]:
    """For a sheet's first rows, by column name, before any filter has broken up the blocks."""
    cells = {name: _blanked(texts) for name, texts in columns.items()}
    table = pa.table(cells).to_pandas().fillna("").drop_duplicates() if counts else None
    for name, labels in cells.items():
        if not labels.null_count or pc.count_distinct(labels).as_py() < 2:
            continue
        # One outcome is often blank because of another, as after a failed stage.
        others = [other for other in cells if name not in outcomes or other not in outcomes]
        if _heads_runs(labels) or (counts and _heads_combinations(table, name, others)):
            yield BLOCKS(
                f'Column "{name}" seems to have labels only where a block of rows begins: '
                f"{labels.null_count:,} of the first {len(labels):,} rows have none.",
                "For now a blank is unknown.",
                ["If a blank means the same as the row above, fill the labels down in the file."],
                column=name,
            )


def _blanked(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_trim_whitespace(texts)
    return pc.if_else(pc.is_in(texts, _DITTO), None, texts)


def _heads_runs(labels: pa.Array) -> bool:
    """The first row has a label, most have none, and labels hardly ever repeat the one before, as
    they would if they were missing at random. Among a few labels, four in five must be missing."""
    given = labels.drop_null()
    repeats = pc.equal(given[1:], given[:-1]).true_count
    sparse = len(labels) >= (2 if len(given) >= 10 else 5) * len(given)
    by_chance = (np.asarray(given.value_counts().field("counts")) ** 2).sum() / len(given)
    return labels[0].is_valid and sparse and 5 * repeats <= by_chance


def _heads_combinations(table: pd.DataFrame, name: str, others: Collection[str]) -> bool:
    """Blank rows go on to further values of another column, and either each label occurs once or
    all of them stand beside that column's first value."""
    given, blank = table[table[name] != ""], table[table[name] == ""]
    return any(
        given[name].is_unique or given[other].nunique() == 1
        for other in others
        if given[other].ne("").all() and {*blank[other]} - {"", given[other].iloc[0]}
    )
