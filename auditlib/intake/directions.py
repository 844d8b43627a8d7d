"""Which way is good. It is stated, or positively recognised, and otherwise it is a question.

An outcome is recognised by a plainly good word, by the standard layout, or by agreeing with an
outcome whose direction is known. Nothing is ever turned round because it disagrees.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

import numpy as np

from auditlib.intake.answers import is_good_news
from auditlib.results.figures import defined
from auditlib.results.questions import Area, Doubt, Question, answer, listing
from auditlib.settings.audit_file import Columns
from auditlib.settings.columns import Amount, Score, YesNo
from auditlib.settings.vocabulary import key, vocabulary, words_of
from auditlib.tally import NO, STAGE, YES, Tally, codes

DIRECTION = Doubt(
    "direction.KEY",
    Area.OUTCOMES,
    "Which way a decision, a ground truth, a stage, a score or an amount is good is "
    "[neither stated nor recognised](audit-file.md#which-way-is-good).",
    "`favourable`, `higher_is_better`",
    acceptable=False,
)
OPPOSED = Doubt(
    "order.KEY",
    Area.OUTCOMES,
    "The direction that is stated looks reversed: the score runs against the decision, or the "
    "tiers against either, or they run from Low to High.",
    "`higher_is_better`, `order`",
)
_FIRST, _LAST = ("a", "high", "gold", "green"), ("low", "bronze", "red", "reject", "rejected")
_Z = 2.58
"""For 99%. Unrelated columns lean one way or the other by chance."""

Sides = tuple[np.ndarray, np.ndarray]
"""How many of each row of the Tally did well by one outcome, and how many badly."""


def is_plain_gain(column: str) -> bool:
    words = vocabulary()
    allowed = [*words.gain_words, *words.good_words, *words.chosen_words]
    return bool(words_of(column) & {*words.gain_words}) and words.says_only(column, allowed)


def is_standard_score(column: str) -> bool:
    return key(column) == vocabulary().columns["score"][0]


def direction_questions(
    tally: Tally, columns: Columns, yeses: Mapping[str, Sequence[str]]
) -> Iterator[Question]:
    """`yeses` has, for each yes/no outcome, the values that were read as its yes."""
    parts, leans = columns.outcome_columns, _leans(tally, columns)
    stated = {name for name, part in parts.items() if _is_stated(part)}
    known = stated | {name for name in parts if _is_plain(name, columns, yeses.get(name, ()))}
    while agreeing := {b for (a, b), lean in leans.items() if a in known and lean > 0} - known:
        known |= agreeing
    opposed = {pair for pair, lean in leans.items() if lean < 0 and {*pair} <= known}
    for name, part in parts.items():
        against = any(b == name and a in known and lean < 0 for (a, b), lean in leans.items())
        unsure = isinstance(part, YesNo) and part.favourable == "unsure"
        if name not in stated and (name not in known or unsure or (against and name != "decision")):
            yield _question(name, columns, against, int(tally.count.sum()))
    if columns.score and "score" in stated and ("decision", "score") in opposed:
        yield OPPOSED(
            "Better scores go with worse decisions, so one may be read the wrong way round.",
            "For now both are read as the audit file says.",
            ["If one is wrong, change `score.higher_is_better` or `decision.favourable`."],
            int(tally.count.sum()),
            columns.score.column,
            about="score",
            code="outcome_direction",
        )
    if columns.tiers and (order := columns.tiers.order):
        beside = [lean for (a, b), lean in leans.items() if b == "tiers" and a in known and lean]
        if min(beside) < 0 if beside else _looks_reversed(columns.tiers.column, order):
            yield OPPOSED(
                f'`tiers.order` makes "{order[0]}" the best class and "{order[-1]}" the worst.',
                "For now that order is used. If it is wrong, the findings name the wrong groups.",
                [answer("If it is the other way round", "tiers", f"order: {listing(order[::-1])}")],
                int(tally.count.sum()),
                columns.tiers.column,
                about="tiers",
                code="outcome_direction",
            )


def _is_stated(part: object) -> bool:
    """An order states itself, as does a published scoring rate. Unordered classes have none."""
    if isinstance(part, Score) and part.count_above_median:
        return True
    if isinstance(part, Score | Amount):
        return "higher_is_better" in part.model_fields_set and part.higher_is_better is not None
    return not isinstance(part, YesNo) or part.stated is not None


def _is_plain(name: str, columns: Columns, yeses: Sequence[str]) -> bool:
    part = columns.outcome_columns[name]
    if isinstance(part, Score):
        return is_standard_score(part.column)
    if isinstance(part, Amount):
        return is_plain_gain(part.column)
    if not isinstance(part, YesNo) or (name == "truth" and not columns.truth_is_favourable):
        return False
    return any(is_good_news(value, part.column) for value in yeses)


def _looks_reversed(column: str, order: Sequence[str]) -> bool:
    """Of a risk, "low" is the best class and "high" the worst."""
    swap = {"low": "high", "high": "low"} if "risk" in words_of(column) else {}
    best, worst = (swap.get(key(own), key(own)) for own in (order[0], order[-1]))
    return best in _LAST or worst in _FIRST


def _leans(tally: Tally, columns: Columns) -> dict[tuple[str, str], int]:
    """For each pair of outcomes, as they are read for now: 1 if the second agrees with the first,
    -1 if it runs against it, and 0 if that is unclear.

    An amount takes no part, since a better score can go with a higher price. Nor does a stage
    vouch for what follows it: only those who passed can have a yes there, good or bad.
    """
    sides, stages = dict(_sides(tally, columns)), [f"stages.{i}" for i in range(len(tally.stages))]
    leans = {}
    for a, b in permutations(sides, 2):
        later = [*stages[stages.index(a) :], "decision"] if a in stages else []
        good, bad = sides[a]
        if b not in later:
            leans[a, b] = _lean((good, tally.count - good if a in stages else bad), sides[b], tally)
    if (rows := tally.rows) and rows.truth and rows.score is not None:
        known = rows.truth.known & ~np.isnan(rows.score)
        r = rows.sample[known].correlation(rows.score[known], rows.truth.values[known])
        r *= 1 if columns.higher_is_better == columns.truth_is_favourable else -1
        margin = 0.05 + _Z / max(rows.sample.count[known].sum(), 1) ** 0.5
        leans["score", "truth"] = leans["truth", "score"] = int(r > margin) - int(r < -margin)
    return leans


def _sides(tally: Tally, columns: Columns) -> Iterator[tuple[str, Sides]]:
    facts = {f"stages.{i}": STAGE + name for i, name in enumerate(tally.stages)}
    facts |= {name: name for name in ("decision", "truth") if name in tally.facts}
    for name, fact in facts.items():
        if name in columns.outcome_columns:
            results = tally.fact(fact)
            yield name, (tally.count * (results == YES), tally.count * (results == NO))
    if columns.tiers and columns.tiers.order:
        tier, middle = codes(tally.facts["tier"]), (len(columns.tiers.order) - 1) / 2
        yield (
            "tiers",
            (tally.count * ((tier >= 0) & (tier < middle)), tally.count * (tier > middle)),
        )
    if tally.has("score") and len(scores := tally.scored.value):
        upper = tally.people(tally.scored.reaching(scores.mean(), higher_is_better=True))
        lower = tally.people() - upper
        yield "score", (upper, lower) if columns.higher_is_better else (lower, upper)


def _lean(first: Sides, second: Sides, tally: Tally) -> int:
    """By the odds ratio, whose whole interval must lie a tenth away from 1. In a row of the Tally
    one of the two outcomes is the same for everyone, so the four counts are exact."""
    (a, b), (c, d) = ([(x / tally.count) @ y for y in second] for x in first)
    cells = np.array([a, d, b, c]) + 0.5
    log_odds, margin = np.log(cells) @ [1, 1, -1, -1], 0.1 + _Z * np.sqrt((1 / cells).sum())
    return int(log_odds > margin) - int(log_odds < -margin or (a == d == 0 and b * c > 0))


def _question(name: str, columns: Columns, against: bool, people: int) -> Question:
    part = columns.outcome_columns[name]
    what, setting = "a yes in", "favourable"
    if isinstance(part, Score | Amount) or name in columns.variables:
        what, setting = "a higher number in", setting if name == "truth" else "higher_is_better"
    good = {
        "truth": columns.truth_is_favourable,
        "amount": name == "amount" and defined(columns.amount).higher,
    }.get(name, True)
    why = "It runs against the other results. " if against else ""
    return DIRECTION(
        f'Nothing says whether {what} column "{part.column}" is good for the person. {why}'.strip(),
        f"For now it is {'good' if good else 'bad'}. If that is wrong, the figures that use it "
        "are the wrong way round.",
        [
            answer("If it is good", name, f"{setting}: true"),
            answer("If it is bad", name, f"{setting}: false"),
        ],
        people,
        part.column,
        about=name,
        code="truth_direction" if name == "truth" else "outcome_direction",
    )
