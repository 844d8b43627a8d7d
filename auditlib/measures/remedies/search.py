"""Choose an alternative on one half of the people, and test it on the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp
from typing import NamedTuple

import numpy as np

from auditlib.measures.contrasts import main_outcome, results_of
from auditlib.measures.gaps.views import cells_of, like_for_like_views
from auditlib.measures.impact.tables import large_enough
from auditlib.measures.remedies.candidates import Candidate, Trial, other_score, with_less
from auditlib.measures.remedies.halves import Half, disguised, divide, truth_of
from auditlib.measures.remedies.proxies import GOOD_FIT
from auditlib.results import words as w
from auditlib.results.figures import Group, defined
from auditlib.stats.intervals import Floats
from auditlib.tally import Tally, group_codes, group_list, group_sums

MOST_MISSING = 0.05
MOST_CHOSEN_ON = 50_000
"""Rows. The test is on all of the other half."""


class Tried(NamedTuple):
    """On the half that chooses."""

    candidate: Candidate
    lowest_ratio: float
    accuracy: float


class GroupRatio(NamedTuple):
    """To the highest group, on the half that tests."""

    group: Group
    before: float
    after: float
    harmed: bool
    """Whether it is selected clearly less often, and is then under the threshold."""


@dataclass(frozen=True)
class HeldOut:
    candidate: Candidate
    ratios: tuple[float, float]
    """Of the two groups in question, under the tool's score and under the candidate."""
    gain: tuple[float, float]
    """The interval of the factor by which that ratio grows."""
    accuracies: tuple[float, float]
    loss: tuple[float, float]
    groups: list[GroupRatio]


class ScoreSearch:
    """`lacking` says what could not be tried, and why."""

    def __init__(self, tally: Tally, behind: Group, ahead: Group, tolerated_loss: float) -> None:
        self.tally, self.rows, self.tolerated = tally, defined(tally.rows), tolerated_loss
        self.behind, self.ahead, self.lacking = behind, ahead, list[str]()
        self.score = defined(self.rows.score) * (1 if tally.better() else -1)
        self.own = Candidate("the tool's own score", self.score.__getitem__)
        self.everyone, first, second = divide(tally, self.rows)
        self.choosing, self.testing = self._trial(first[:MOST_CHOSEN_ON]), self._trial(second)
        self.tried: list[Tried] = []
        if self.choosing.can_be_scored and self.testing.can_be_scored:
            self.as_it_is = self._try(self.own)
            self.tried = [*map(self._try, [*self._other_scores(), *self._with_less()])]
        else:
            self.lacking.append("too few people have a ground truth")

    def _trial(self, half: Half) -> Trial:
        tally, rows = self.tally, self.rows
        decided, selected = results_of(defined(main_outcome(tally)), rows)
        half = half[(decided & ~np.isnan(self.score))[half.rows]]
        *_, cell = cells_of(tally, like_for_like_views(tally)).values()
        about = cell[rows.cell] + 1, selected, truth_of(tally, rows)
        cell, selected, truth = (own[half.rows] for own in about)
        return Trial(half, cell, selected, truth, bool(rows.truth))

    def _other_scores(self) -> list[Candidate]:
        found, half = [], self.choosing.half
        for own in self.rows.other_scores:
            if (missing := 1 - half.sample.mean(own.known[half.rows] * 1.0)) > MOST_MISSING:
                self.lacking.append(f"“{own.name}”, which {missing:.0%} of the people lack")
            else:
                found.append(other_score(own, self.choosing))
        return found

    def _with_less(self) -> list[Candidate]:
        if not (inputs := self.rows.inputs):
            return []
        whys = [*disguised(self.tally, self.rows, self.everyone).values()]
        whys += [
            f"the input “{own.name}” is a protected attribute" for own in inputs if own.attribute
        ]
        explained, candidates = with_less(inputs, self.score, self.choosing.half)
        if explained < GOOD_FIT:
            whys.append(f"the inputs explain only {w.percent(explained)} of the score")
        self.lacking += [f"the score with less of each input, since {why}" for why in whys[:1]]
        return [] if whys else [*candidates]

    def _code(self, trial: Trial, by: Sequence[str]) -> np.ndarray:
        return group_codes(self.tally, by)[self.rows.cell[trial.half.rows]]

    def _ratios(self, trial: Trial, chosen: Floats, by: Sequence[str]) -> dict[int, float]:
        """Of each group that is large enough, to the highest."""
        people = group_sums(self.tally, by, self.tally.count)[0, :-1]
        rates = trial.rates(chosen, self._code(trial, by), len(people))
        large = np.flatnonzero(large_enough(people, self.tally.rules.min_share)).tolist()
        return {i: float(rates[i] / (rates[large].max() or 1)) for i in large}

    def _try(self, candidate: Candidate) -> Tried:
        trial, by = self.choosing, [*self.behind]
        score, groups = candidate.score(trial.half.rows), group_list(self.tally, by)
        ratios = self._ratios(trial, trial.selects(score), by)
        protected = (ratio for i, ratio in ratios.items() if self.tally.rules.protects(groups[i]))
        return Tried(candidate, min(protected, default=1), trial.accuracy(score).value)

    def chosen(self) -> Tried | None:
        """The best lowest ratio within the tolerated loss, if it beats the tool's."""
        least, ratio = self.as_it_is.accuracy - self.tolerated, self.as_it_is.lowest_ratio
        better = (own for own in self.tried if own.accuracy >= least and own.lowest_ratio > ratio)
        return max(better, key=lambda own: own.lowest_ratio, default=None)

    def follows_score(self) -> float:
        """The share of the tool's decisions that its score alone would make."""
        trial = self.testing
        chosen = trial.selects(self.own.score(trial.half.rows))
        return 1 - trial.half.sample.mean(np.abs(chosen - trial.selected))

    def held_out(self, candidate: Candidate, groupings: Sequence[Sequence[str]]) -> HeldOut:
        trial, by = self.testing, [*self.behind]
        scores = [own.score(trial.half.rows) for own in (self.own, candidate)]
        chosen, accuracies = [*map(trial.selects, scores)], [*map(trial.accuracy, scores)]
        places = map(group_list(self.tally, by).index, (self.behind, self.ahead))
        behind, ahead = (self._code(trial, by) == i for i in places)
        before, after = (trial.log_rate(own, behind) - trial.log_rate(own, ahead) for own in chosen)
        low, high = trial.interval(after - before)
        return HeldOut(
            candidate,
            (exp(before.value), exp(after.value)),
            (exp(low), exp(high)),
            (accuracies[0].value, accuracies[1].value),
            trial.interval(accuracies[0] - accuracies[1]),
            [row for names in groupings for row in self._every_group(names, *chosen)],
        )

    def _every_group(self, by: Sequence[str], before: Floats, after: Floats) -> list[GroupRatio]:
        trial, rules, groups = self.testing, self.tally.rules, group_list(self.tally, by)
        code, found = self._code(trial, by), []
        then, now = (self._ratios(trial, own, by) for own in (before, after))
        for i in then:
            harmed = now[i] < min(rules.threshold, then[i]) and rules.protects(groups[i])
            if harmed:
                change = trial.log_rate(after, code == i) - trial.log_rate(before, code == i)
                harmed = trial.interval(change)[1] < 0
            found.append(GroupRatio(groups[i], then[i], now[i], harmed))
        return found

    def why_not(self, test: HeldOut) -> str:
        """Why the chosen candidate is not found to be better, if it is not."""
        if test.gain[0] <= 1:
            return "its ratio was not clearly better"
        if test.loss[1] >= self.tolerated:
            return "it could lose more accuracy than is tolerated"
        harmed = [self.tally.terms.members(own.group) for own in test.groups if own.harmed]
        return f"{w.listed(harmed, 3)} would be clearly worse off" if harmed else ""
