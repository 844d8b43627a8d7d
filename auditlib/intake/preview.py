"""What a data file's columns seem to be, by their names and their values."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from auditlib.errors import InputError
from auditlib.intake.answers import is_an_answer
from auditlib.intake.batches import MAX_SPELLINGS
from auditlib.intake.directions import is_plain_gain
from auditlib.intake.files import open_sheets, reading
from auditlib.intake.group_questions import looks_like, refuse_headless
from auditlib.intake.identifiers import personal_columns
from auditlib.intake.labels import GroupReader, commonest_spellings, says_hispanic
from auditlib.intake.numbers import is_number
from auditlib.intake.sheet import Sheet, Wanted, is_a_group
from auditlib.intake.unused import MOST_TOOLS, is_named_as_tool
from auditlib.settings.columns import Attribute
from auditlib.settings.framework import Characteristic
from auditlib.settings.vocabulary import key, tidy, vocabulary, words_of

OUTCOME_ROLES = "decision", "score", "tiers", "amount"
_SAMPLE = 2_000
Seen = dict[str, Counter[str]]


@dataclass(frozen=True)
class Preview:
    values: dict[str, list[str]]
    """Each column's first values."""
    counts: Seen
    """Each column's values in every row, until there are too many for a column of labels."""
    attributes: dict[str, str]
    roles: dict[str, str]
    """The column for each role under `columns` in the vocabulary, and for `tool`."""
    personal: set[str] = field(default_factory=set)
    sheets: list[str] = field(default_factory=list)
    """Those that were read, if it is a workbook."""
    tools: dict[str, "Preview"] = field(default_factory=dict)
    """If a column names the tool, each tool's own rows."""

    def spellings(self, column: str) -> list[str]:
        """A column's different values that are not blank, commonest first."""
        counts = _given(self.counts[column])
        return sorted(commonest_spellings(counts).values(), key=lambda text: (-counts[text], text))


def preview(
    paths: Sequence[Path],
    sheets: Sequence[str] = (),
    names: Sequence[str] = (),
    encoding: str | None = None,
) -> Preview:
    """`names` are the columns', if there is no header. Files that are unchanged are read once."""
    files = tuple(
        (path, path.resolve(), path.stat().st_mtime_ns, path.stat().st_size) for path in paths
    )
    return _preview(files, tuple(sheets), tuple(names), encoding)


@lru_cache(maxsize=12)
def _preview(
    files: tuple[tuple[Path, Path, int, int], ...],
    sheets: tuple[str, ...],
    names: tuple[str, ...],
    encoding: str | None,
) -> Preview:
    wanted = Wanted(_names_of_columns(), (), sheets, [*names], encoding)
    first, tables, counts = None, list[Sheet](), defaultdict[str, Counter[str]](Counter)
    parts = defaultdict[str, defaultdict[str, Seen]](lambda: defaultdict(dict))
    for path, *_ in files:
        with reading(path):
            for table in open_sheets(path, wanted):
                for batch in table.batches():
                    tables += [] if table in tables[-1:] else [table]
                    first = first or [cells[:_SAMPLE] for cells in batch]
                    columns = dict(zip(table.header, batch, strict=True))
                    _add(counts, columns)
                    for name in (own for own in columns if _may_be_tools(own, counts[own])):
                        for text in columns[name].unique().to_pylist():
                            rows = pc.equal(columns[name], text)
                            own = {other: cells.filter(rows) for other, cells in columns.items()}
                            _add(parts[name][key(text)], own)
    if first is None:
        raise InputError(f"{path.name} has no rows under its header.")
    refuse_headless(table := tables[0], first)
    values = {name: own.to_pylist() for name, own in zip(table.header, first, strict=True) if name}
    attributes, roles = _guesses({name: counts[name] for name in values})
    tools = {}
    for name in [own for own in parts if _may_be_tools(own, counts[own])][:1]:
        for text in commonest_spellings(_given(counts[name])).values():
            filled = {n: own for n, own in parts[name][key(text)].items() if _given(own)}
            tools[text] = Preview({}, filled, *_guesses(filled))
        if len(tools) > 1 and all({*own.roles} & {*OUTCOME_ROLES} for own in tools.values()):
            roles["tool"] = name
    personal, tabs = {*personal_columns(table.header, first)}, [t.tab for t in tables if t.tab]
    tools = dict(sorted(tools.items())) if "tool" in roles else {}
    return Preview(values, dict(counts), attributes, roles, personal, tabs, tools)


def _names_of_columns() -> list[str]:
    """Those that help to find the header. "Hispanic" and "Hired" can be values too."""
    words = vocabulary()
    known = [*words.columns.values(), *(own.columns for own in words.attributes.values())]
    return [name for own in known for name in own if not (is_an_answer(name) or is_a_group(name))]


def _add(counts: Seen, columns: dict[str, pa.Array]) -> None:
    for name, cells in columns.items():
        if name and len(seen := counts.setdefault(name, Counter())) <= MAX_SPELLINGS:
            for own in cells.value_counts()[: MAX_SPELLINGS + 1].to_pylist():
                seen[tidy(own["values"])] += own["counts"]


def _given(counts: Counter[str]) -> dict[str, int]:
    return {text: n for text, n in counts.items() if not vocabulary().is_blank(text)}


def _may_be_tools(name: str, counts: Counter[str]) -> bool:
    return len(counts) <= MOST_TOOLS and is_named_as_tool(name, counts)


def _guesses(counts: Seen) -> tuple[dict[str, str], dict[str, str]]:
    """The column for each attribute, and for each role."""
    words, free = vocabulary(), {key(name): name for name in counts}

    def claim(candidates: list[str]) -> str | None:
        return next((free.pop(name) for name in candidates if name in free), None)

    def only(fits: Callable[[str], object]) -> str | None:
        found = [name for name in free if fits(free[name])]
        return free.pop(found[0]) if len(found) == 1 else None

    def is_ethnicity(column: str) -> bool:
        given = {t: n for t, n in counts[column].items() if key(t) not in ("", *words.unknown)}
        said = {text: says_hispanic(text, column) for text in given}
        answered = sum(n for text, n in given.items() if said[text] is not None)
        return False in said.values() and 5 * answered >= 4 * sum(given.values())

    def attribute(name: str) -> str | None:
        known = words.attributes[name]
        reader = GroupReader(name, Attribute(column=name, hispanic=name), Characteristic())
        if (column := claim(known.columns)) or not known.aliases:
            return column
        column = only(lambda own: looks_like(reader, own, counts[own]))
        return column or only(lambda own: words_of(own) & {*known.columns})

    ethnicity = claim(words.columns["hispanic"]) or only(is_ethnicity)
    attributes = {name: column for name in words.attributes if (column := attribute(name))}
    roles = {"hispanic": ethnicity} if ethnicity else {}
    if ethnicity and "race_ethnicity" not in attributes:
        attributes["race_ethnicity"] = roles.pop("hispanic")
    wanted = {role: names for role, names in words.columns.items() if role != "hispanic"}
    roles |= {role: column for role, names in wanted.items() if (column := claim(names))}
    # Failing a whole name, a telling word will do: "Match Tier".
    telling: dict[str, Callable[[str], object]] = {
        "amount": is_plain_gain,
        "born": lambda column: words_of(column) & {"birth", "dob"},
        "tiers": lambda column: "tier" in words_of(column),
        "score": lambda column: "score" in words_of(column),
    }
    for role, fits in telling.items():
        if role not in roles and (column := only(fits)):
            roles[role] = column
    return attributes, _borne_out(roles, counts)


def _borne_out(roles: dict[str, str], counts: Seen) -> dict[str, str]:
    """Those whose values fit. In a payroll, a status, grade or rating is no tool's result."""

    def numbers(role: str) -> int:
        """How many different numbers it has, if it is mostly numbers."""
        given = _given(counts[roles[role]]) if role in roles else {}
        found = [n for text, n in given.items() if is_number(text.removesuffix("%"))]
        return len(found) if 5 * sum(found) >= 4 * sum(given.values()) else 0

    if numbers("decision") > 10:
        roles.setdefault("score", roles.pop("decision"))
    wrong = {role for role in ("score", "count", "amount") if not numbers(role)}
    answered = "decision" in roles and any(map(is_an_answer, _given(counts[roles["decision"]])))
    if "score" not in wrong and not answered and "status" in words_of(roles.get("decision", "")):
        wrong.add("decision")  # such as Completed
    if "amount" not in wrong and not answered:
        named = key(roles.get("score", "")) in vocabulary().columns["score"]
        wrong |= {"decision", "tiers", *(() if named else ["score"])}
    return {role: column for role, column in roles.items() if role not in wrong}
