"""The subgroup search, as a result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from auditlib.arguments import checked
from auditlib.errors import InputError
from auditlib.intake.labels import band_labels
from auditlib.measures import truth
from auditlib.measures.contrasts import main_outcome, results_of, rows_of
from auditlib.measures.error_rates.confusion import FNR, FPR
from auditlib.measures.gaps.views import leading_cells
from auditlib.measures.impact.tables import RATE
from auditlib.measures.subgroups.search import SMALLEST, Counts, Found, Lattice
from auditlib.measures.tools import of_each_tool
from auditlib.results import words as w
from auditlib.results.charts import interval_chart
from auditlib.results.claims import Claim, Family, Verdicts
from auditlib.results.exhibits import Column, Exhibit, Paragraph, Table, not_assessed
from auditlib.results.figures import METRICS, Estimate, Metric, declare, defined
from auditlib.results.gaps import Caveat, Measure, Party, StatedGap, turned
from auditlib.results.result import Result, Section
from auditlib.results.sentences import chance_column
from auditlib.results.views import View
from auditlib.rows import Singles, Variable
from auditlib.stats.intervals import ALPHA, Floats, Mask, gap_to_highest
from auditlib.stats.repeats import Sample
from auditlib.tally import NO, UNKNOWN, YES, By, Tally, codes, groupings

GAP = declare(Metric("subgroup_gap", "Subgroup's gap", "points", "larger", table="Subgroups"))
EXAMINED = declare(Metric("subgroups_examined", "Subgroups examined", "count", table="Subgroups"))
MAX_COLUMNS = 12


@dataclass(frozen=True)
class Rate:
    """One rate to search on."""

    name: str
    among: str
    """Completes "Of people who ...", if it is not of everyone."""
    did: str
    eligible: Mask
    bad: Floats
    shown_as_bad: bool = True
    favours: bool = False
    """Whether it is a mistake in the person's favour."""


@dataclass(frozen=True)
class Subgroup:
    figure: Estimate
    rate: Rate
    who: str
    rest: Estimate
    peers: Estimate | None
    p: float
    about_groups: bool
    has_table: bool
    """Whether another section compares this very group."""

    @property
    def own(self) -> Estimate:
        return replace(self.figure, value=defined(self.figure.count) / defined(self.figure.total))

    @property
    def what(self) -> str:
        rate = self.rate
        return (
            f"Of those who {rate.among}, the share who {rate.did}"
            if rate.among
            else f"The share who {rate.did}"
        )

    def stated(self, tally: Tally) -> StatedGap:
        rate, people = self.rate, tally.terms.persons or tally.terms.people
        worse = w.sentences(
            rate.among and f"and who {rate.among}",
            f"{rate.did} {'more' if rate.shown_as_bad else 'less'} often",
        )
        title = METRICS[rate.name].title
        return StatedGap(
            tally.tool,
            Measure(title, worse, w.points, unit="points"),
            View(),
            "",
            self.figure,
            behind=Party(self.figure.group, f"{people} whose {self.who}", self.own),
            ahead=Party({}, "the rest", self.rest),
            size=turned(self.figure, 1 if rate.shown_as_bad else -1),
        )


@checked
@of_each_tool()
def worst_subgroups(tally: Tally, *, shown: By = ()) -> Result:
    """The subgroups that are worst off in the decision and, with a ground truth, in each error.

    Every conjunction of up to three conditions on the attributes and the tally's `search` columns
    is set against everyone else, if it has 30 people. Its p-value allows for how many there were.
    `shown` are groupings that have tables of their own, so that their groups make no second claim.

    >>> worst = auditlib.worst_subgroups(tally).estimates[0]
    >>> worst.group, worst.within, round(worst.value, 2)
    ({'sex': 'Female'}, {'rate': 'selection_rate'}, -0.2)
    """
    if not (outcome := main_outcome(tally)):
        return Section([not_assessed("the search for subgroups needs a decision or a score.")])
    rows = rows_of(tally, scored=outcome.by_score is not None)
    columns = [
        Variable(name, codes(own)[rows.cell], [*own.cat.categories], attribute=name)
        for name, own in tally.groups.items()
    ]
    allowed = [
        np.array([tally.rules.protects({c.name: x}) for x in c.levels or ()], bool) for c in columns
    ]
    given = [own for own in rows.search if not own.attribute]
    further = [_binned(own, rows.sample) for own in given]
    further = [
        replace(c, name=f"{c.name} (column)") if c.name in tally.groups else c for c in further
    ]
    if len(columns + further) > MAX_COLUMNS:
        why = f"the search takes up to {MAX_COLUMNS} attributes and `search` columns together"
        if further:
            raise InputError(f"{w.capital(why)}. Name fewer.")
        return Section([not_assessed(f"{why}.")])
    allowed += [np.ones(len(own.levels or ()), dtype=bool) for own in further]
    known, y = results_of(outcome, rows)
    main = Rate(RATE[outcome.kind].name, "", outcome.did, known, 1 - y, shown_as_bad=False)
    tables, found, examined = {*map(frozenset, groupings(shown) if shown else ())}, [], []
    for rate in [main, *_errors(tally, rows, known, y)]:
        if (sample := rows.sample[rate.eligible]).size:
            own = [column[rate.eligible] for column in columns + further]
            cut = enumerate(given, len(columns))
            numbers = {j: c.values[rate.eligible] for j, c in cut if c.levels is None}
            alike = partial(_alike, tally, rows.cell[rate.eligible])
            search = Lattice(
                own, len(columns), allowed, rate.bad[rate.eligible], sample, numbers, alike
            )
            worst = [*search.worst()]
            worst += [
                plain
                for plain in search.clearest(with_attribute=False)
                if plain.p < ALPHA
                and not any({*plain.conditions} < {*f.conditions} and f.p < ALPHA for f in worst)
            ]
            found += [_described(tally, search, f, rate, tables) for f in worst]
            examined.append(EXAMINED({}, {"rate": rate.name}, search.examined))
    names = [tally.terms.grouping([own.name]) for own in columns] + [own.name for own in further]
    return Subgroups(tally, names, found, examined)


def _alike(tally: Tally, row: np.ndarray, first: Floats, second: Floats) -> np.ndarray:
    counts = (np.bincount(row, n, len(tally.count)) for n in (first, second))
    return leading_cells(tally, *counts)[row]


def _binned(column: Variable, sample: Sample) -> Variable:
    """Numbers in quarters, cut at three significant figures; or each of up to four alone."""
    if column.levels is not None:
        return column
    known = column.known
    values, code = column.values[known], np.full(len(known), -1, dtype=np.int16)
    if len(points := np.unique(values)) <= 4:
        edges, levels = points[1:], [*map(w.exact, points)]
    else:
        cuts = sample[known].quantiles(values, [0.25, 0.5, 0.75])
        edges = np.unique([float(f"{cut:.3g}") for cut in cuts])
        edges = edges if len(edges) == len({*cuts}) else np.unique(cuts)
        edges = np.unique(np.maximum(edges, points[1]))
        levels = [w.lower_first(label) for label in band_labels(edges.tolist(), w.exact)]
    code[known] = np.searchsorted(edges, values, side="right")
    return replace(column, values=code, levels=levels)


def _errors(tally: Tally, rows: Singles, known: Mask, y: Floats) -> Iterator[Rate]:
    if not tally.has("decision", "truth") or truth.follows_decision(tally):
        return
    t, actual, good = tally.terms, tally.fact("truth")[rows.cell], tally.directions.truth_is_good
    known = known & (actual != UNKNOWN)
    deserving = t.qualified or ("were qualified" if good else "did not have the bad outcome")
    others = t.unqualified or ("were not qualified" if good else "had the bad outcome")
    refused = f"were {t.rejected or f'not {t.selected}'}"
    yield Rate((FNR if good else FPR).name, deserving, refused, known & (actual == YES), 1 - y)
    yield Rate(
        (FPR if good else FNR).name,
        others,
        f"were {t.selected}",
        known & (actual == NO),
        y,
        favours=True,
    )


def _described(
    tally: Tally, search: Lattice, found: Found, rate: Rate, tables: set[frozenset[str]]
) -> Subgroup:
    columns = [(search.columns[j], level) for j, level in found.conditions]
    group: dict[str, str | None] = {own.name: defined(own.levels)[level] for own, level in columns}
    titles = (tally.terms.grouping([own.name]) if own.attribute else own.name for own, _ in columns)
    who = w.listed(
        f"{title} is “{label}”" for title, label in zip(titles, group.values(), strict=True)
    )

    def as_rate(counts: Counts) -> Estimate:
        n, x = (
            round(float(counts.n)),
            round(float(counts.bad if rate.shown_as_bad else counts.n - counts.bad)),
        )
        return Estimate("", group, {}, x / n, count=x, total=n)

    (x, n), (rest_x, rest_n) = search.effective(found.own), search.effective(found.rest)
    gap = np.array(gap_to_highest(float(rest_x), float(rest_n), np.array([x]), np.array([n])))
    value, low, high = (gap if rate.shown_as_bad else -gap[[0, 2, 1]]).tolist()
    own = as_rate(found.own)
    figure = GAP(
        group, {"rate": rate.name}, value, low, high, own.count, own.total, p_value=found.p
    )
    attributes = [own.attribute for own, _ in columns]
    peers = as_rate(found.peers) if any(attributes) and not all(attributes) else None
    about = found.p, any(attributes), frozenset(group) in tables
    return Subgroup(figure, rate, who, as_rate(found.rest), peers, *about)


class Subgroups(Result):
    def __init__(
        self, tally: Tally, names: list[str], found: Sequence[Subgroup], examined: list[Estimate]
    ) -> None:
        self.names, self.found, self.examined = names, found, examined
        self.estimates = [*(own.figure for own in found), *examined]
        self.claims = [
            Claim(
                own.figure,
                min(own.p * len(examined), 1),
                Family.SUBGROUPS,
                partial(own.stated, tally),
                table="subgroups",
                alone=False,  # it was picked by looking
                about_groups=own.about_groups,
                notes=(Caveat.WORST_OF_MANY(), *([Caveat.FAVOURS()] if own.rate.favours else [])),
            )
            for own in found
            if not own.has_table
        ]
        rows: list[tuple[str, Estimate | None]] = []
        for what in dict.fromkeys(own.what for own in found):
            rows += [
                (what, None),
                *((w.capital(own.who), own.figure) for own in found if own.what == what),
            ]
        if rows:
            self.chart = interval_chart(
                rows,
                caption="The worst subgroups, against everyone else. Left of the dashed line means "
                "less often, and right more often. The worst of many lies some way from it, even "
                "for a fair tool.",
                alt="Each subgroup's gap to everyone else. The table has the figures.",
                axis="Gap, in percentage points",
                line=0,
                scale=100,
            )

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if not (total := sum(int(defined(e.value)) for e in self.examined)):
            yield not_assessed(
                f"no subgroup has {SMALLEST} people, with as many to set it against."
            )
            return
        rates = f" on {len(self.examined)} rates" if self.examined[1:] else ""
        yield Paragraph(f"The search made {total:,} comparisons{rates}, by {w.listed(self.names)}.")
        yield from [replace(self.chart, printed=False)] if self.chart else []

        def result(own: Subgroup) -> str:
            if own.has_table:
                return "See its own table"
            answer = verdicts.on(own.figure)
            return answer if own.about_groups else f"{answer}; no protected group"

        columns = [
            Column("Subgroup", lambda own: w.capital(own.who)),
            Column("Its rate", "own", w.out_of),
            Column("The rest", "rest.value", w.percent),
            Column("Its peers", "peers", lambda e: w.percent(e.value) if e else ""),
            Column("Gap in points", "figure", lambda e: w.with_interval(e, w.points)),
            chance_column(result),
        ]
        note = (
            "Its peers are the other groups who meet the same further conditions. A subgroup must "
            "stand out from them too. The 95% interval in brackets does not allow for the "
            f"search, and the last column does. No subgroup has under {SMALLEST} people."
        )
        if self.found:
            yield Table("The worst subgroups", self.found, columns, note, band=lambda own: own.what)
