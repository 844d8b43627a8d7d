"""The favourable outcomes whose rates are compared: who had one, out of whom."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import Any, overload

import numpy as np
import pandas as pd

from auditlib.arguments import checked
from auditlib.errors import InputError
from auditlib.measures.clustering import Clustering, Cut, clustering, each_result
from auditlib.measures.tools import RATES, outcomes_of_each
from auditlib.measures.truth import follows_decision
from auditlib.results import words as w
from auditlib.results.figures import Caution, Estimate, Metric, Unit, Within, declare
from auditlib.results.views import BOTTOM_LINE
from auditlib.settings.columns import shortlist_size
from auditlib.stats.distributions import middle_pair, value_at
from auditlib.stats.intervals import Floats, Mask
from auditlib.tally import UNKNOWN, YES, Applications, Tally

_TABLE = "Medians and ties"
MEDIAN = declare(Metric("median_score", "Median score", "score", table=_TABLE))
AT_MEDIAN = declare(Metric("tied_with_median", "People at the median", "count", table=_TABLE))
AT_CUT = declare(Metric("tied_at_cut", "People tied at the end of the list", "count", table=_TABLE))


class Kind(StrEnum):
    """The kinds of rate. Each has its own set of metrics, such as `scoring_z`."""

    SELECTION = "selection"
    SCORING = "scoring"
    SHORTLIST = "shortlist"
    QUALIFIED = "qualified_shortlist"


def of_kind(kind: Kind, name: str, title: str, unit: Unit = "number", **rest: Any) -> Metric:
    """By default it belongs with its kind's rates."""
    rest.setdefault("table", f"{w.spaced(kind).split()[0]} rates")  # a sheet's name is short
    return declare(Metric(f"{kind}_{name}", f"{w.spaced(kind)} {title}", unit, **rest))


def for_each_kind(name: str, title: str, unit: Unit = "number", **rest: Any) -> dict[Kind, Metric]:
    return {kind: of_kind(kind, name, title, unit, **rest) for kind in Kind}


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    """For each row of a Tally, how many people were eligible and how many were favoured."""

    kind: Kind
    tally: Tally
    favoured: np.ndarray
    eligible: np.ndarray
    title: str = "Selection rate"
    heading: str = "Selected"
    """For the column of those who had it."""
    did: str = "were selected"
    """Completes "120 of 400 ..."."""
    within: Within = field(default_factory=dict)
    cut: float | None = None
    """The score that divides: the median, or the last on a shortlist."""
    tied: np.ndarray | None = None
    """The people exactly at `cut`, each of whom counts as `tied_share` of a favoured person."""
    tied_share: Fraction = Fraction(0)
    higher_is_better: bool = True
    clustered_as: "Outcome | None" = None
    """An outcome of the same people whose design effects stand in for its own."""
    harm: bool = True
    """Whether a low rate is harm. To land less often in a lower class is not."""
    adverse: bool = False
    """Whether what was recorded is its lack: a layoff, or a denial."""
    duplicate: bool = False
    """Whether it is another outcome under a second name."""
    note: str = ""
    figures: Sequence[Estimate] = ()
    warnings: Sequence[Caution] = ()
    """What a reader should know of the outcome itself, whatever the groups."""

    @property
    def examined(self) -> bool:
        """Whether its tables make claims."""
        return self.harm and not self.duplicate

    @property
    def same_in_parts(self) -> bool:
        """The top 100 of each job is a far longer list than the top 100 of them all."""
        return not isinstance(self.within.get("top"), int)

    @property
    def name(self) -> str:
        """Its title inside a sentence. A stage's is the user's, and stays as it was typed."""
        return self.title if "stage" in self.within else self.title[0].lower() + self.title[1:]

    @property
    def full_title(self) -> str:
        return f"{self.tally.tool}. {self.title}" if self.tally.tool else self.title

    @property
    def people(self) -> int:
        return int(self.eligible.sum())

    @property
    def ties(self) -> int:
        return 0 if self.tied is None else int(self.tied.sum())

    @property
    def overall(self) -> Estimate:
        """The rate among everyone, whether or not their group is known."""
        count = int(self.favoured.sum()) + int(self.ties * self.tied_share)
        rate = count / self.people if self.people else None
        return Estimate("", {}, self.within, rate, count=count, total=self.people)

    @property
    def by_score(self) -> Cut | None:
        if self.cut is None:
            return None
        return Cut(self.cut, self.higher_is_better, float(self.tied_share))

    @property
    def shares(self) -> np.ndarray:
        """The favoured of each row, with their share of any tied places."""
        return self.favoured + (0 if self.tied is None else self.tied * float(self.tied_share))

    @cached_property
    def clustering(self) -> Clustering:
        if self.clustered_as:
            return self.clustered_as.clustering
        return clustering(self.tally, self.shares, self.eligible, self.by_score)

    def results(self, rows: Applications) -> tuple[Mask, Floats]:
        """Whether each of these has the outcome at all, and 1 where it is favourable."""
        return each_result(rows, self.shares, self.eligible, self.by_score)

    def inside(self, **within: str) -> "Outcome":
        return replace(self, within={**within, **self.within})

    def __repr__(self) -> str:
        name = ", ".join(filter(None, (self.tally.tool, self.title)))
        return f"<{name}: {w.out_of(self.overall, self.tally.terms.people)} {self.did}>"


@checked
@outcomes_of_each("decision")
def selected(tally: Tally) -> Outcome:
    """The favourable decision, among people whose decision is known.

    >>> auditlib.selected(tally)
    <Selection rate: 800 of 2,000 people (40.0%) were selected>
    """
    word = tally.terms.selected
    found = _of_fact(tally, tally.fact("decision"), heading=w.capital(word), did=f"were {word}")
    if tally.directions.decision_is_good:
        return found
    note = (
        "The recorded decision is the bad result, so these rates are of the other outcome: a "
        f"person who was not given the bad result is called {word}."
    )
    return replace(found, note=note, adverse=True)


def _of_fact(tally: Tally, fact: np.ndarray, **about: Any) -> Outcome:
    favoured, known = tally.count * (fact == YES), tally.count * (fact != UNKNOWN)
    return Outcome(Kind.SELECTION, tally, favoured, known, **about)


@checked
@outcomes_of_each("score", "above_median")
def above_median(tally: Tally, *, higher_is_better: bool | None = None) -> Outcome:
    """A score strictly better than the median of everyone with a score (6 RCNY 5-300).

    "Better" is as the score was mapped, unless `higher_is_better` says.

    >>> auditlib.above_median(tally)
    <Scoring rate: 800 of 2,000 people (40.0%) scored above the median>
    """
    if tally.has("above_median"):
        words = {
            "title": "Scoring rate",
            "heading": "Above median",
            "did": "scored above the median",
        }
        return replace(_of_fact(tally, tally.fact("above_median"), **words), kind=Kind.SCORING)
    scores, scored, higher = tally.scored, tally.people(), tally.better(higher_is_better)
    better, tied, median, warnings = scored, scored, None, []
    if len(scores.value):
        lower, upper = middle_pair(scores.value, scores.count)
        # Nobody lies between the middle pair, so comparing with one of them needs no arithmetic.
        better, tied = _around(tally, lower if higher else upper, higher)
        median, tied = (lower + upper) / 2, tied if lower == upper else np.zeros_like(tied)
    side, ties, n = "above" if higher else "below", int(tied.sum()), int(scored.sum())
    if n and not better.any():
        message = (
            f"Nobody scores better than the median, {w.exact(median)}, so scoring rates cannot be "
            "compared."
        )
        hint = "Give the tool's real `cutoff` under `score` to compare selection rates."
        warnings = [Caution("nobody_above_median", message, hint)]
    note = f"The median score is {w.exact(median)}; {ties:,} scored exactly that."
    return Outcome(
        Kind.SCORING,
        tally,
        favoured=better,
        eligible=scored,
        title="Scoring rate",
        heading=f"{side.title()} median",
        did=f"scored {side} the median",
        cut=median,
        higher_is_better=higher,
        tied=tied,
        note=note if higher else f"{note} Lower scores are better here.",
        figures=[MEDIAN({}, {}, median, total=n), AT_MEDIAN({}, {}, ties, total=n)],
        warnings=warnings,
    )


def in_own_cells(outcome: Outcome, cell: np.ndarray) -> Clustering:
    """The outcome where each `cell` of rows has its own median or shortlist. Otherwise one with
    high scores would have nobody under the median. Rows in no cell have -1, and do not count."""
    tally, eligible = outcome.tally, outcome.eligible * (cell >= 0)
    if outcome.cut is None:
        return clustering(tally, outcome.shares * (cell >= 0), eligible, None, cell)
    scores, higher, size = tally.scored, outcome.higher_is_better, outcome.within.get("top")
    own = (cell + 1).astype(np.min_scalar_type(cell.max() + 1))  # small codes sort quickly
    n = np.bincount(own, tally.people()).astype(np.int64)
    places = n // 2 + 1 if size is None else _places(size, n)
    order = np.argsort(own[scores.row], kind="stable")
    rank = np.cumsum(n) - n + (n - places + 1 if higher else places)
    found = np.searchsorted(np.cumsum(scores.count[order]), rank)
    cut = scores.value[order[np.minimum(found, len(order) - 1)]][own]
    beyond = (np.greater if higher else np.less)(scores.value, cut[scores.row])
    better, tied = tally.people(beyond), tally.people(scores.value == cut[scores.row])
    share = np.zeros(len(cell))
    if size is not None:
        share = ((places - np.bincount(own, better)) / np.maximum(np.bincount(own, tied), 1))[own]
    favoured = (better + tied * share) * (eligible > 0)
    return clustering(tally, favoured, eligible, Cut(cut, higher, share), cell)


def _places(size: int | str, n: np.ndarray) -> np.ndarray:
    """On a shortlist of n people. A percentage is rounded up."""
    if isinstance(size, int):
        return np.minimum(n, size)
    share = Fraction(size.rstrip("%")) / 100
    return -(-n.astype(object) * share.numerator // share.denominator).astype(np.int64)


@overload
def shortlisted(
    tally: Tally, size: int | str, *, higher_is_better: bool | None = ...
) -> Outcome: ...
@overload
def shortlisted(
    tally: Tally, size: list[int | str], *, higher_is_better: bool | None = ...
) -> list[Outcome]: ...
@checked
@outcomes_of_each("score")
def shortlisted(tally: Tally, size: Any, *, higher_is_better: bool | None = None) -> Any:
    """A place among the best `size` scores, or the best "10%" rounded up to a whole person.

    Those tied at the cut share the remaining places equally, so the order of rows never matters.
    A list of sizes gives each shortlist and, with a ground truth, each among the qualified.

    >>> auditlib.shortlisted(tally, "10%")
    <Top 10%: 200 of 2,000 people (10.0%) made the top 10%>
    """
    higher = tally.better(higher_is_better)
    if not isinstance(size, list | tuple):
        return _shortlist(tally, shortlist_size(size), higher)
    lists = [_shortlist(tally, own, higher) for own in dict.fromkeys(map(shortlist_size, size))]
    if not tally.has("truth"):
        return lists
    if lists and follows_decision(tally):
        why = (
            "Rates among the qualified are not assessed: the ground truth depends on the decision."
        )
        return [*lists[:-1], replace(lists[-1], note=w.sentences(lists[-1].note, why))]
    return lists + list(map(_among_qualified, lists))


def _shortlist(tally: Tally, size: int | str, higher: bool) -> Outcome:
    scores, scored = tally.scored, tally.people()
    n, words = int(scored.sum()), (f"Top {size}", "On the list", f"made the top {size}")
    places = int(_places(size, np.array([n]))[0])
    found = Outcome(Kind.SHORTLIST, tally, np.zeros_like(scored), scored, *words, {"top": size})
    if not places:
        return replace(found, figures=[AT_CUT({}, found.within, 0, count=0)])
    cut = float(value_at(scores.value, scores.count, [n - places + 1 if higher else places])[0])
    better, tied = _around(tally, cut, higher)
    left, ties = places - int(better.sum()), int(tied.sum())
    shared = (
        f", where {ties:,} {tally.unit} tie for {w.counted(left, 'place')}" if left < ties else ""
    )
    return replace(
        found,
        favoured=better,
        cut=cut,
        higher_is_better=higher,
        tied=tied,
        tied_share=Fraction(left, ties),
        note=f"The top {size} ends at a score of {w.exact(cut)}{shared}.",
        figures=[AT_CUT({}, found.within, ties, count=left)],
    )


def _around(tally: Tally, cut: float, higher_is_better: bool) -> tuple[np.ndarray, np.ndarray]:
    """The people strictly better than a score, and those exactly at it."""
    scores = tally.scored
    better = scores.reaching(cut, higher_is_better=higher_is_better, strictly=True)
    tied = slice(*(np.searchsorted(scores.value, cut, side) for side in ("left", "right")))
    return tally.people(better), tally.people(tied)


def _among_qualified(outcome: Outcome) -> Outcome:
    """The same list, counting only people whom the ground truth shows to deserve a place."""
    qualified = outcome.tally.fact("truth") == YES
    return replace(
        outcome,
        kind=Kind.QUALIFIED,
        favoured=outcome.favoured * qualified,
        eligible=outcome.eligible * qualified,
        tied=None if outcome.tied is None else outcome.tied * qualified,
        title=f"{outcome.title}, qualified only",
        did=f"who were qualified {outcome.did}",
        note="",
        figures=(),
    )


@checked
@outcomes_of_each("tier")
def in_tiers(tally: Tally) -> list[Outcome]:
    """Being put in each class and, when they are ordered best first, in a class or a better one.

    >>> [outcome.title for outcome in auditlib.in_tiers(tally)]
    ['Class A', 'Class B', 'Class C', 'Class B or better']
    """
    if not tally.has("tier"):
        raise InputError("This needs classes. Name their column with `tiers`.")
    tier: pd.Categorical = tally.facts["tier"].array
    names, ordered = list(tier.categories), tally.directions.tiers_ordered

    def placed(inside: np.ndarray, name: str, *, harm: bool) -> Outcome:
        fact = np.where(tier.codes == UNKNOWN, UNKNOWN, inside)
        words = {
            "title": f"Class {name}",
            "heading": "In class",
            "did": f"were put in class {name}",
        }
        return _of_fact(tally, fact, within={"tier": name}, harm=harm, **words)

    first, *lower = (placed(tier.codes == i, name, harm=False) for i, name in enumerate(names))
    if not ordered:
        note = (
            "The classes were given no order, so a low ratio shows a difference but not who is "
            "worse off. The summary draws no findings from them."
        )
        return [replace(first, note=note), *lower]
    note = (
        "To land less often in a lower class is no harm in itself. So the findings come from the "
        "best class, and from each class together with those above it."
    )
    middle = range(1, len(names) - 1)
    better = [placed(tier.codes <= i, f"{names[i]} or better", harm=True) for i in middle]
    return [replace(first, harm=True, note=note), *lower, *better]


@checked
@outcomes_of_each("stages")
def through_stages(tally: Tally) -> list[Outcome]:
    """Passing each stage among those who reached it, and then passing the whole process.

    >>> auditlib.through_stages(tally)[1]
    <offer: 650 of 800 people (81.3%) passed the stage “offer”>
    """
    if not tally.has("stages"):
        raise InputError("This needs stages. Name their columns with `stages`.")

    def passed(result: np.ndarray, name: str, did: str) -> Outcome:
        return _of_fact(
            tally, result, title=name, heading="Passed", did=did, within={"stage": name}
        )

    *each, overall = tally.stage_results()
    named = zip(each, tally.stages, strict=True)
    stages = [passed(result, name, f"passed the stage “{name}”") for result, name in named]
    same = tally.has("decision") and np.array_equal(overall, tally.fact("decision"))
    return [
        *stages,
        replace(passed(overall, BOTTOM_LINE, "passed the whole process"), duplicate=same),
    ]


def every_outcome(tally: Tally, shortlists: Sequence[int | str] = ()) -> Iterator[Outcome]:
    """The outcomes that an audit of this tally has, with the decision first."""
    if not any(map(tally.has, (*RATES, "amount"))):
        raise InputError("This needs a `decision`, a `score`, `tiers` or `stages`.")
    if tally.has("decision"):
        yield selected(tally)
    if tally.has("score") or tally.has("above_median"):
        yield above_median(tally)
    if tally.has("tier"):
        yield from in_tiers(tally)
    if tally.has("stages"):
        yield from through_stages(tally)
    if shortlists and (tally.has("score") or not tally.tool):
        yield from shortlisted(tally, list(shortlists))
