"""Counted spellings become a Tally, with a record of how each was read."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import prod

import numpy as np
import pandas as pd
import pyarrow as pa

from auditlib import disclosure
from auditlib.errors import InputError
from auditlib.intake.answers import read_answers, value_questions
from auditlib.intake.batches import MAX_STRATA, refuse_too_many
from auditlib.intake.counted import KEPT, Counted
from auditlib.intake.group_questions import absent_questions, hispanic_questions, label_questions
from auditlib.intake.labels import GroupReader, plain_labels, says_hispanic
from auditlib.intake.row_keeping import keep_rows
from auditlib.intake.sifting import MAX_PEOPLE
from auditlib.intake.sorting import ascending
from auditlib.intake.table_questions import sum_questions
from auditlib.results.figures import Caution
from auditlib.results.questions import FREE_TEXT, Area, Doubt, Question
from auditlib.settings.audit_file import Columns
from auditlib.settings.columns import Stage, YesNo
from auditlib.settings.roles import Role
from auditlib.settings.vocabulary import key, tidy, vocabulary
from auditlib.tally import (
    LEFT,
    NO,
    NO_STRATUM,
    STAGE,
    UNKNOWN,
    YES,
    Applications,
    Directions,
    Scores,
    Tally,
    by_quarter,
    codes,
)
from auditlib.threads import two_at_a_time

NA = Doubt(
    "na.COLUMN",
    Area.GROUPS,
    "A job, place or employer is called NA, which may mean that it is not given.",
    "`where`",
)
RARE_CLASS = Doubt(
    "classes.tiers",
    Area.OUTCOMES,
    "With no `order`, under five people are in some class.",
    "`order`, `unknown`",
)
MAX_GROUPS = 200
MAX_TIERS = 20
MAX_EMPLOYERS = 500
MAX_TABLE_ROWS = 1_000
MAX_STRATUM_ROWS = 100_000
FAVOURABLE = "Favourable"


@dataclass(frozen=True)
class Reading:
    """How one spelling in one column was read."""

    column: str
    text: str
    meaning: str | None
    people: int
    tool: str = ""
    """Given only for a tool that has rows of its own."""

    @property
    def source(self) -> str:
        return f"{self.tool}: {self.column}" if self.tool else self.column

    def to_json(self) -> dict[str, object]:
        return {name: own for name, own in vars(self).items() if own or name != "tool"}


class Interpreter:
    """After `tally()`, `readings`, `warnings` and `questions` say what was done."""

    def __init__(
        self, counted: Counted, columns: Columns, groups: Mapping[str, GroupReader]
    ) -> None:
        self.counted, self.columns, self.groups = counted, columns, groups
        self.readings: list[Reading] = []
        self.warnings: list[Caution] = []
        self.questions: list[Question] = []
        self.repeats: Applications | None = None
        self.withheld: set[str] = set()
        """The keys of the values that the readings leave out."""
        self.yeses: dict[str, list[str]] = {}
        """For each yes/no outcome, the values that are its yes."""

    def frames(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The groups and the facts of each cell."""
        if self.counted.count.sum() > MAX_PEOPLE:
            raise InputError(f"The counts add up to over {MAX_PEOPLE:,} people, the limit.")
        groups = pd.DataFrame({name: self._attribute(name) for name in self.groups})
        if self.columns.method.unknowns == "all_tables":
            groups.loc[groups.isna().any(axis=1)] = None
        return groups, pd.DataFrame(self._facts(), index=groups.index)

    def tally(self, repeats: Applications | None, person: np.ndarray | None) -> Tally:
        self.repeats = repeats
        groups, facts = self.frames()
        columns, score = self.columns, self.columns.score
        directions = Directions(
            columns.higher_is_better,
            score.cutoff if score else None,
            columns.decision_is_favourable,
            columns.truth_is_favourable,
            bool(columns.tiers and columns.tiers.order),
            not columns.amount or columns.amount.higher,
        )
        rows = None
        if columns.variables:
            rows, asked = keep_rows(self.counted, columns, groups, person)
            self.questions += asked
        counts = self.counted.count, self._scores()
        terms = columns.terms.of_rows() if repeats else columns.terms
        tally = Tally(
            groups, facts, *counts, directions, columns.rules, terms, repeats=repeats, rows=rows
        )
        if score and score.cutoff is not None:
            if not self.columns.decision:
                return tally.with_cutoff(score.cutoff)
            self._check_cutoff(tally, score.cutoff)
        if tally.stages and not tally.has("decision"):
            return replace(tally, facts=facts.assign(decision=tally.stage_results()[-1]))
        return tally

    def _people(self, column: pd.Series, among: np.ndarray | bool = True) -> dict[str, int]:
        """How many people have each spelling."""
        sums = np.bincount(column.cat.codes, self.counted.count * among, len(column.cat.categories))
        return {text: int(n) for text, n in zip(column.cat.categories, sums, strict=True) if n}

    def _persons(self, column: pd.Series) -> dict[str, int]:
        """The same, with each person once."""
        everyone = Tally(pd.DataFrame(), pd.DataFrame(), self.counted.count, repeats=self.repeats)
        sums = disclosure.persons(everyone, codes(column), len(column.cat.categories))
        return {text: int(n) for text, n in zip(column.cat.categories, sums, strict=True) if n}

    def _withheld(self, column: pd.Series, vouched: Callable[[str], object]) -> set[str]:
        found = disclosure.withheld(
            {t: n for t, n in self._persons(column).items() if not vouched(t)}
        )
        self.withheld |= {*map(key, found)}
        return found

    def _note(
        self,
        column: str,
        people: Mapping[str, int],
        read: Mapping[str, str | None],
        withheld: Collection[str],
    ) -> None:
        merged: Counter[tuple[str, str | None]] = Counter()
        for text, count in people.items():
            merged[FREE_TEXT if text in withheld else tidy(text), read[text]] += count
        ranked = sorted(merged, key=lambda pair: (pair[1] is None, pair[1], -merged[pair], pair[0]))
        self.readings += [Reading(column, *pair, merged[pair]) for pair in ranked]

    def _refuse_ids(self, name: str, column: str, labels: Sequence[str], most: int | None) -> None:
        """A column with a label for nearly every row would also put those rows in the report."""
        rows = self.counted.rows[KEPT]
        refuse_too_many(name, column, len(labels), most)
        unique = len(labels) >= max(rows, 10) or len(labels) > max(rows / 2, 30)
        personal = key(column) in map(key, self.counted.personal) or any(
            map(disclosure.has_identifier, labels)
        )
        if personal or (unique and rows == self.counted.count.sum()):
            raise InputError(
                f'`{name}` names the column "{column}", which seems to identify individuals. '
                "Name a column of groups, or cut a number into groups with `bands`."
            )

    def _attribute(self, name: str) -> pd.Categorical:
        reader, setting = self.groups[name], f"attributes.{name}"
        cells, column = self.counted.cells[setting], reader.attribute.column
        people = self._people(cells)
        meant = {*filter(None, reader.groups(people)[0].values())}
        self._refuse_ids(setting, column, sorted(meant), MAX_GROUPS)
        persons, withheld = self._persons(cells), self._withheld(cells, reader.is_vouched_for)
        too_few = reader.too_few_for_groups(persons) | (withheld & {*reader.doubtful(people)})

        def groups(people: Mapping[str, int]) -> tuple[dict[str, str | None], list[str]]:
            read, labels = reader.groups({t: n for t, n in people.items() if t not in too_few})
            return dict.fromkeys(people) | read, labels

        read, labels = groups(people)
        self._note(column, people, read, withheld)
        self.questions += label_questions(name, reader, people)
        self._check_sums(setting, column, [*filter(reader.names_a_group, people)])
        if reader.attribute.hispanic:
            cells = self._with_ethnicity(name, cells, withheld)
            read, labels = groups(self._people(cells))
        if key(column) not in map(key, self.columns.having(Role.FILTER).values()):
            known = {text: n for text, n in self._people(cells).items() if read[text]}
            self.questions += absent_questions(name, reader, known)
        return _relabel(cells, read, labels)

    def _with_ethnicity(self, name: str, races: pd.Series, withheld: set[str]) -> pd.Series:
        reader, answers = self.groups[name], self.counted.cells[f"attributes.{name}.hispanic"]
        race, other = reader.attribute.column, reader.attribute.hispanic or ""
        people, label = self._people(answers), vocabulary().hispanic.label
        self._refuse_ids(f"attributes.{name}.hispanic", other, list(people), MAX_GROUPS)
        said = {text: reader.ethnicity(text) for text in people}
        meanings: dict[object, str] = {True: label, False: f"As in {race}"}
        read = {text: meanings.get(said[text], f"Not stated: as in {race}") for text in said}
        self._note(
            other,
            people,
            read,
            self._withheld(answers, lambda t: says_hispanic(t, other) is not None),
        )
        self.questions += hispanic_questions(name, reader, people)
        hispanic = answers.isin([text for text in people if said[text] is True]).to_numpy()
        moved = self._people(races, hispanic)
        self._note(f"{race}, where {other} says so", moved, dict.fromkeys(moved, label), withheld)
        return races.astype(object).mask(hispanic, label).astype("category")

    def _check_sums(self, name: str, column: str, exempt: Sequence[str]) -> None:
        cells, count = self.counted.cells, self.counted.count
        if self.columns.data and self.columns.data.count:
            outcomes = cells[[own for own in cells if own in ("decision", "above_median", "tiers")]]
            self.questions += sum_questions(column, cells[name], outcomes, count, exempt)

    def _facts(self) -> dict[str, object]:
        columns, cells = self.columns, self.counted.cells
        facts: dict[str, object] = {}
        if columns.decision:
            facts["decision"] = self._yes_no("decision", columns.decision)
        if "above_median" in cells:
            facts["above_median"] = (cells["above_median"] == "yes").to_numpy(np.int8)
        if columns.truth and not columns.truth.numeric:
            facts["truth"] = self._yes_no("truth", columns.truth)
        for i, stage in enumerate(columns.stages):
            facts[STAGE + (stage.name or stage.column)] = self._yes_no(f"stages.{i}", stage)
        if ladder := columns.furthest_stage:
            rung = self._classes("furthest_stage", ladder.column, ladder.order).codes
            for i, name in enumerate(ladder.order[1:], 1):
                facts[STAGE + name] = np.where(rung < 0, UNKNOWN, rung >= i).astype(np.int8)
        if columns.tiers:
            facts["tier"] = self._classes(
                "tiers", columns.tiers.column, columns.tiers.order, columns.tiers.unknown
            )
        if "month" in cells:
            months = sorted(set(self._people(cells["month"])) - {"NaT"})
            facts["month"] = month = cells["month"].cat.set_categories(months)
        strata = []
        for name, column in columns.by_settings.items():
            if name in cells:
                strata.append(self._places(name, column, MAX_STRATA))
            else:
                strata.append(
                    _with_remainder(month if key(column) == "month" else by_quarter(month))
                )
        if strata:
            facts["stratum"] = reduce(_crossed, strata)
        if columns.employer:
            facts["employer"] = self._places("data.employer", columns.employer, MAX_EMPLOYERS)
        return facts

    def _places(self, name: str, column: str, most: int) -> pd.Series:
        people = self._people(self.counted.cells[name])
        read, labels = plain_labels(column, people, literal=True)
        rare = self._withheld(self.counted.cells[name], lambda _: False)
        respelt = {t: n for t, n in people.items() if tidy(t) != read[t] and t not in rare}
        self._note(column, respelt, read, ())
        self._refuse_ids(name, column, labels, most)
        self._check_sums(name, column, [])
        if named_na := sum(n for text, n in people.items() if key(text) == "na"):
            seen = f'Column "{column}" has NA, which may mean "not given".'
            reading = "For now it is a name, as for North America, so those people count as alike."
            fix = "If it is not given, empty those cells, or leave the rows out with `data.where`."
            self.questions.append(NA(seen, reading, [fix], named_na, column, code="na_as_name"))
        return _with_remainder(pd.Series(_relabel(self.counted.cells[name], read, labels)))

    def _yes_no(self, name: str, setting: YesNo) -> np.ndarray:
        cells = self.counted.cells[name]
        people = self._people(cells)
        if name == "truth" and self.columns.decision and setting.favourable is None:
            stated = self.columns.decision.stated
            setting = setting.model_copy(update={"favourable": stated})
        answers = read_answers(name, setting, people)
        withheld = self._withheld(cells, lambda text: key(text) in map(key, setting.positive))
        self._refuse_ids(name, setting.column, [*{*people} - withheld], MAX_GROUPS)
        self.questions += value_questions(name, setting, answers, people)
        self.yeses[name] = (
            [text for text, said in answers.items() if said] or setting.positive or ["yes"]
        )
        favourable = setting.favourable is not False
        coded = {
            t: UNKNOWN if a is None else YES if a == favourable else NO for t, a in answers.items()
        }
        words = {YES: FAVOURABLE, NO: "Unfavourable", UNKNOWN: None}
        self._note(setting.column, people, {t: words[code] for t, code in coded.items()}, withheld)
        if isinstance(setting, Stage):
            coded = {
                t: LEFT if c == UNKNOWN and not vocabulary().is_blank(t) else c
                for t, c in coded.items()
            }
        by_code = [coded.get(text, UNKNOWN) for text in cells.cat.categories]
        return np.array(by_code, dtype=np.int8)[cells.cat.codes]

    def _classes(
        self, name: str, column: str, order: Sequence[str], unknown: Sequence[str] = ()
    ) -> pd.Categorical:
        cells = self.counted.cells[name]
        people = self._people(cells)
        classed = {text: n for text, n in people.items() if key(text) not in map(key, unknown)}
        self._refuse_ids(name, column, plain_labels(column, classed, order)[1], MAX_TIERS)
        withheld = self._withheld(cells, lambda text: key(text) in map(key, order))
        if rare := {text: classed.pop(text) for text in sorted(withheld & {*classed})}:
            seen = f'Column "{column}" has classes that under five people are in: {{values}}.'
            fix = "List the classes under `tiers.order`, or these under `tiers.unknown`."
            about = sum(rare.values()), column, disclosure.for_a_question(rare)
            self.questions.append(RARE_CLASS(seen, "For now they have no class.", [fix], *about))
        read, labels = plain_labels(column, classed, order)
        read = dict.fromkeys(people) | read
        if not any(read.values()):
            raise InputError(f'`{name}` names the column "{column}", which is empty.')
        self._note(column, people, read, withheld)
        return _relabel(cells, read, labels)

    def _scores(self) -> Scores | None:
        """All the pieces as one, sorted. Each array is let go as soon as it has been used."""
        if not self.columns.score or self.columns.published:
            return None
        value, row = map(self.counted.column, ("score", "row"))
        count = self.counted.column("count") if "count" in self.counted.each else None
        self.counted.each = {}
        pa.system_memory_pool().release_unused()  # the C library would keep the pieces' memory
        order = ascending(value)
        ones = np.broadcast_to(np.int64(1), len(order))
        columns = [*two_at_a_time(lambda own: own[order], [value, row])]
        return Scores(columns[0], columns[1], ones if count is None else count[order])

    def _check_cutoff(self, tally: Tally, cutoff: float) -> None:
        reaching = tally.scored.reaching(cutoff, higher_is_better=self.columns.higher_is_better)
        passed, decision = tally.people(reaching), tally.fact("decision")
        wrong = passed[decision == NO].sum() + (tally.people() - passed)[decision == YES].sum()
        if wrong:
            message = (
                f"For {wrong:,} of the {tally.unit}, the recorded decision contradicts the stated "
                f"cutoff of {cutoff:g}. Selection rates use the recorded decision."
            )
            self.warnings.append(Caution("decision_contradicts_cutoff", message))


def refuse_huge_tables(tally: Tally, groupings: Sequence[Sequence[str]]) -> None:
    sizes = [prod(len(tally.groups[name].cat.categories) for name in by) for by in groupings]
    for by, size in zip(groupings, sizes, strict=True):
        if size > MAX_TABLE_ROWS:
            raise InputError(
                f"Crossing {' with '.join(by)} makes {size:,} groups; the limit is "
                f"{MAX_TABLE_ROWS:,}. Merge groups with `labels`, or drop this intersection."
            )
    strata = len(tally.facts["stratum"].cat.categories) if tally.has("stratum") else 0
    if strata * sum(sizes) > MAX_STRATUM_ROWS:
        raise InputError(
            f"`by` makes {strata:,} sets of tables with {sum(sizes):,} groups each; the limit is "
            f"{MAX_STRATUM_ROWS:,} in all. Use a broader column, or `data.where`."
        )


def _relabel(cells: pd.Series, read: Mapping[str, str | None], labels: list[str]) -> pd.Categorical:
    place = {label: i for i, label in enumerate(labels)}
    places = [place.get(read.get(text) or "", UNKNOWN) for text in cells.cat.categories]
    return pd.Categorical.from_codes(np.array(places, dtype=np.int32)[cells.cat.codes], labels)


def _crossed(first: pd.Series, second: pd.Series) -> pd.Series:
    """The pairs of values that occur, each as "Sales / Albany"."""
    both = np.column_stack([first.cat.codes, second.cat.codes])
    pairs, which = np.unique(both, axis=0, return_inverse=True)
    labels = [f"{first.cat.categories[i]} / {second.cat.categories[j]}" for i, j in pairs]
    if len(labels) > MAX_STRATA:
        raise InputError(f"The columns of `by` have over {MAX_STRATA:,} combinations, the limit.")
    for label, times in Counter(labels).most_common(1):
        if times > 1:
            raise InputError(f'Two combinations of `by` would both be "{label}". Rename a value.')
    return pd.Series(pd.Categorical.from_codes(which, labels))


def _with_remainder(strata: pd.Series) -> pd.Series:
    """People with no job or date form a stratum of their own, so that nobody is dropped."""
    missing = strata.isna().any() and NO_STRATUM not in strata.cat.categories
    return strata.cat.add_categories(NO_STRATUM).fillna(NO_STRATUM) if missing else strata
