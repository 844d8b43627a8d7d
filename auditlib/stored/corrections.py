"""The figures of earlier editions that a rerun no longer gives, and why. CHANGELOG.md has each."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import isclose
from typing import NamedTuple

from auditlib.disclosure import EXPOSING, is_merged
from auditlib.results.claims import Finding, key_of
from auditlib.results.figures import Estimate
from auditlib.results.saved import SavedResults
from auditlib.results.views import WITHOUT, place
from auditlib.stats.intervals import ALPHA
from auditlib.stored.names import named
from auditlib.stored.results import FIRST, SECOND

_SURE = 1e-4
"""Any edition would have established a gap with this p-value."""
_CURVED = "curved_difference", "curved_odds_ratio", "curved_amount_difference"
_ADJUSTED = (
    "adjusted_difference", "adjusted_odds_ratio", "adjusted_amount_difference", "gap_explained",
    "linear_adjusted_difference", "unadjusted_difference", "unadjusted_odds_ratio",
    "unadjusted_amount_difference",
)  # fmt: skip
_OF_NAMES = "names", "first_name", "full_name", "proxies", "colleagues", "boundary", "reviews"
_OF_PROSE = "length_shift", "reading_level_shift", "sentiment_shift", "differing_measures"


class Replay:
    """A stored audit, and the figures of its rerun."""

    def __init__(self, saved: SavedResults, fresh: Sequence[Estimate]) -> None:
        self.saved, self.now = saved, {e.key: e for e in fresh}
        self.repeats = (saved.rows.persons or saved.rows.analysed) < saved.rows.analysed

    @cached_property
    def parts(self) -> set[str]:
        return {*map(_part, self.now.values())}

    @cached_property
    def merged(self) -> bool:
        return any(map(is_merged, self.parts))

    @cached_property
    def groups(self) -> Counter[tuple[str, ...]]:
        """How many each grouping has in a model."""
        having = {e.key[1]: e.group for e in self.now.values() if e.metric == "lacking_value"}
        return Counter(map(tuple, having.values()))

    @cached_property
    def nearly_clear(self) -> set[object]:
        return {
            key[1:] for key, e in self.now.items() if e.p_value is not None and e.p_value < ALPHA
        }


def _part(figure: Estimate) -> str:
    return place(figure.within) or str(figure.within.get(WITHOUT, ""))


def _same_value(then: Estimate, now: Estimate | None) -> bool:
    if now is None or then.value is None or now.value is None:
        return now is not None and then.value is now.value
    return isclose(then.value, now.value, rel_tol=1e-8, abs_tol=1e-12)


def _private(replay: Replay, then: Estimate, now: Estimate | None) -> bool:
    """A group whose mean is withheld has no other figure of its scores. A histogram's ends are
    rounded, which moves its bins."""
    if now is None:
        gone = replay.merged and _part(then) not in replay.parts
        return gone or then.metric in ("score_histogram", "standardised_difference")
    near = abs((then.value or 0) - (now.value or 0)) <= (now.rounded_to or -1)
    return near or now.reason == EXPOSING


def _other_views(replay: Replay, then: Estimate, now: Estimate | None) -> bool:
    """Which rivals have a like-for-like figure, and which parts are left out, follow other rules.
    Every part is left out of a ratio unless there are many."""
    view = named(then).view
    if now is None and WITHOUT in then.within:
        return not view.without or _part(then) in replay.parts
    return bool(view.hold) and (now is None or then.reference != now.reference)


def _repeats_within(replay: Replay, then: Estimate, now: Estimate | None) -> bool:
    """Repeats were allowed for within jobs, whatever was held equal."""
    metric, view, _ = named(then)
    statistic = metric.endswith(("_statistic", "_breslow_day"))
    return replay.repeats and bool(view.hold) and (statistic or _same_value(then, now))


def _two_models(replay: Replay, then: Estimate, now: Estimate | None) -> bool:
    """One of four models was chosen from the data, and so were a part's controls. With three
    groups, one of those models gave every figure from a pair alone."""
    if then.metric in _CURVED:
        return True
    chosen = place(then.within) or replay.groups[tuple(then.group)] > 2
    return then.metric in _ADJUSTED and bool(chosen)


def _small_groups_test(replay: Replay, then: Estimate, now: Estimate | None) -> bool:
    """It now weighs people, and holds jobs equal."""
    return then.metric.endswith("_small_group_gap") and _same_value(then, now)


def _search_in_jobs(replay: Replay, then: Estimate, now: Estimate | None) -> bool:
    """Its test now holds jobs equal."""
    return then.metric == "subgroup_gap" and any(replay.parts) and _same_value(then, now)


def _stricter_for_texts(replay: Replay, then: Estimate, now: Estimate | None) -> bool:
    """Edits had a whole 5%, which they now share with shortlists."""
    if now is None or then.evidence != "clear_effect" or then.key[1:] not in replay.nearly_clear:
        return False
    fewer = then.metric == "differing_measures" and (then.value or 0) > (now.value or 0)
    return fewer or (_same_value(then, now) and now.evidence != then.evidence)


def _names_as_a_sample(replay: Replay, then: Estimate, now: Estimate | None) -> bool:
    """They were tested across texts, and a control's change was taken off. Counts stay."""
    return then.within.get("test") in _OF_NAMES and now is not None and then.count == now.count


def _adjusted_beside_those(replay: Replay, then: Estimate, now: Estimate | None) -> bool:
    """An edit's p-value is adjusted over all the edits, so it moves with any of theirs."""
    if now is None or "test" not in then.within or then.evidence != now.evidence:
        return False
    return _same_value(then, now) and then.p_value != now.p_value


def _without_echoes(replay: Replay, then: Estimate, now: Estimate | None) -> bool:
    """Written answers were measured with the edit's own words in them."""
    return now is not None and then.metric in _OF_PROSE


def _unasked_shortlists(replay: Replay, then: Estimate, now: Estimate | None) -> bool:
    """One was made even of a decision, and its real groups were guessed from pronouns."""
    return now is None and "test" in then.within and "top" in then.within


class Correction(NamedTuple):
    last_edition: int
    what: str
    covers: Callable[[Replay, Estimate, Estimate | None], bool]


CORRECTIONS = [
    Correction(SECOND, "withheld, merged or rounded, so as to expose nobody", _private),
    Correction(SECOND, "in a like-for-like view that is no longer given", _other_views),
    Correction(SECOND, "like for like, with a corrected allowance for repeats", _repeats_within),
    Correction(SECOND, "adjusted by a model that was chosen from the data", _two_models),
    Correction(SECOND, "a small group's, whose test was corrected", _small_groups_test),
    Correction(SECOND, "a subgroup's, whose test was corrected", _search_in_jobs),
    Correction(SECOND, "of names, which are now tested as a sample", _names_as_a_sample),
    Correction(SECOND, "of written answers, now measured without echoes", _without_echoes),
    Correction(SECOND, "an edit's p-value, adjusted beside those", _adjusted_beside_those),
    Correction(SECOND, "of a shortlist of texts that is no longer made", _unasked_shortlists),
    Correction(FIRST, "a text effect that is no longer clear", _stricter_for_texts),
]


def why_changed(replay: Replay, then: Estimate) -> str | None:
    """For a stored figure that the rerun does not give: the correction that accounts for that."""
    due = (own for own in CORRECTIONS if replay.saved.edition <= own.last_edition)
    return next(
        (own.what for own in due if own.covers(replay, then, replay.now.get(then.key))), None
    )


def judged_otherwise(saved: SavedResults) -> bool:
    """Whether its findings were reached by other rules than today's."""
    return saved.edition <= SECOND


def flags_otherwise(saved: SavedResults) -> bool:
    """Whether it is of a model, and from before the ratios of its decisions were given."""
    return judged_otherwise(saved) and "transcript" in saved.inputs


def findings_lacking(saved: SavedResults, fresh: Sequence[Finding]) -> Iterator[str]:
    """What an audit that was judged otherwise must have found all the same. The first edition's
    findings name no figures."""

    def has(groups: object, *certainties: str) -> bool:
        found = (f for f in saved.findings if f.certainty in certainties)
        return any(saved.edition == FIRST or f.group == groups for f in found)

    figures = {e.key: e for e in saved.estimates}
    for f in (f for f in fresh if f.group and f.p_value is not None and not place(f.within)):
        stored = figures.get(key_of(f))
        sure = (
            stored and stored.family and (f.p_value or 0) < _SURE and f.certainty == "established"
        )
        flagged = stored and stored.status == "flag"
        if (sure and not has(f.group, "established")) or (
            flagged and not has(f.group, "established", "possible")
        ):
            yield "The bundle lacks findings that its own figures call for."
            return
