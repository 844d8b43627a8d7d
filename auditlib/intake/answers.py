"""Yes/no columns: decisions, ground truth and stages."""

import re
from collections.abc import Iterator, Mapping

from auditlib.disclosure import for_a_question
from auditlib.errors import InputError, quoted, suggestion
from auditlib.intake.labels import commonest_spellings
from auditlib.intake.numbers import is_number
from auditlib.results.questions import Area, Doubt, Question, answer, listing
from auditlib.settings.columns import Stage, YesNo
from auditlib.settings.vocabulary import key, vocabulary

OUTCOMES = Doubt(
    "outcomes.KEY",
    Area.OUTCOMES,
    "A value is neither listed nor a plain rejection, and the column has over two values, or "
    "`negative` is given, or the value sounds undecided or like a yes; or every value is a yes "
    'or blank (`""`).',
    "`positive`, `negative`, `unknown`",
    acceptable=False,
)
_OPPOSITES = {"y": "n", "n": "y", "t": "f", "f": "t"}


def spelt_out(text: str) -> str:
    """The key of a value, with Y the same as yes, and so on. F and N stay apart: beside other
    letters they are codes, and need not both mean no."""
    return {"y": "yes", "n": "no", "t": "true", "f": "false"}.get(key(text), key(text))


def needs_no_setting(text: str) -> bool:
    words = vocabulary()
    return words.is_blank(text) or key(text) in (*words.yes, *words.no)


def read_answers(name: str, setting: YesNo, people: Mapping[str, int]) -> dict[str, bool | None]:
    """Whether each spelling is the column's positive value. A blank is None, unless listed."""
    words = vocabulary()
    positive, neither = ({*map(spelt_out, v)} for v in (setting.positive, setting.unknown))
    listed = positive | {*map(spelt_out, setting.negative)}
    known = {
        text: spelt_out(text)
        for text in people
        if spelt_out(text) in listed or not (words.is_blank(text) or spelt_out(text) in neither)
    }
    if positive:
        nobody_won = set(known.values()) <= set(words.no) and positive <= set(words.yes)
        for value in setting.positive:
            if spelt_out(value) not in known.values() and not nobody_won:
                hint = suggestion(value, commonest_spellings(people).values())
                raise InputError(
                    f'`{name}.positive` lists "{value}", but no row has that value in column '
                    f'"{setting.column}". {hint}'
                )
    else:
        worded = set(known.values()) & {*words.good, *words.bad}
        unlisted = (text for text in known if known[text] not in map(spelt_out, setting.negative))
        if not all(map(needs_no_setting, unlisted)) or (worded and setting.favourable is False):
            raise _unclear(name, setting, {text: people[text] for text in known})
        positive = set(words.yes)
    return {text: known[text] in positive if text in known else None for text in people}


def legend(column: str) -> str:
    """What a public file's codes mean, if a column has that file's name for them."""
    codes = vocabulary().codes.get(key(column), {})
    meanings = "; ".join(f"{code} {meaning}" for code, meaning in codes.items())
    return f"In the public file that has this column, the codes are: {meanings}." if codes else ""


def _unclear(name: str, setting: YesNo, people: Mapping[str, int]) -> InputError:
    counts = {
        text: sum(n for t, n in people.items() if key(t) == own)
        for own, text in commonest_spellings(people).items()
    }
    shown = [text for text in for_a_question(counts) if text in counts]
    values = ", ".join(f'"{text[:40]}" ({counts[text]:,})' for text in shown) or "free text"
    lines = [
        f'Column "{setting.column}" holds {values}, and it is not clear which mean yes. Under '
        f"`{name}`, list those for the {'bad' if setting.favourable is False else 'good'} result, "
        "in this form:",
        "  positive: [A VALUE, ANOTHER]",
        legend(setting.column),
    ]
    if name == "decision" and all(text.isdigit() for text in counts) and not lines[-1]:
        lines.append(f"If it counts people, write `decision: {{count: {setting.column}}}`.")
    if name == "truth" and len(counts) > 2 and any(map(is_number, counts)):
        lines.append("If it is a number to set against a score, such as a rating: `numeric: true`.")
    return InputError("\n".join(filter(None, lines)))


def is_good_news(value: str, column: str) -> bool:
    """Whether this answer in this column is plainly good: "Hired", or a 1 under "hired"."""
    words = vocabulary()
    either = [*words.good_words, *words.chosen_words]
    if key(value) in words.plain_yes:
        return words.says_only(column, either) or key(column) == words.columns["decision"][0]
    if words.says_only(value, words.chosen_words):
        return words.says_only(f"{column} {value}", either)
    return words.says_only(value, either)


def is_an_answer(text: str) -> bool:
    """Whether it reads like a decision, either way."""
    return needs_no_setting(text) or key(text) in vocabulary().rejections or is_good_news(text, "")


def _stray_letters(answers: Mapping[str, bool | None], setting: YesNo) -> set[str]:
    """A letter means yes or no beside its opposite. Beside N alone, F is a code of something."""
    given = {key(text): said for text, said in answers.items() if said is not None}
    listed = {*map(spelt_out, [*setting.positive, *setting.negative])}
    letters = [text for text in given if text in _OPPOSITES and spelt_out(text) not in listed]
    return {
        letter
        for letter in letters
        if _OPPOSITES[letter] not in given
        and any(given[other] == given[letter] for other in letters if other != letter)
    }


def value_questions(
    name: str, setting: YesNo, answers: Mapping[str, bool | None], people: Mapping[str, int]
) -> Iterator[Question]:
    """A value that is read as no only because nothing lists it. With two values, one of them
    positive, the other can only be the no, unless its own words say otherwise."""
    words = vocabulary()
    noes = [text for text, said in answers.items() if said is False]
    yeses = [text for text, said in answers.items() if said]
    names = [setting.column, setting.name] if isinstance(setting, Stage) else [setting.column]
    offered = any(re.search(words.offer, key(text)) for text in (*names, *yeses))
    two_readings = {*words.either_side} if offered or len({*map(spelt_out, noes)}) > 1 else set()
    plain = {*map(spelt_out, [*words.no, *words.rejections])} - two_readings
    plain |= {*map(spelt_out, setting.negative)}
    strays = _stray_letters(answers, setting)
    unlisted = {text: people[text] for text in noes if spelt_out(text) not in plain}
    unlisted |= {text: people[text] for text in answers if key(text) in strays}
    values = {spelt_out(text) for text, said in answers.items() if said is not None}
    wanted_no = setting.stated is False or any(spelt_out(text) in plain for text in yeses)
    hopeful = not wanted_no and any(key(t) in words.yes or is_good_news(t, "") for t in unlisted)
    odd = hopeful or strays or any(re.search(words.undecided, key(text)) for text in unlisted)
    declined = bool(two_readings & {*map(key, unlisted)})
    blank = {t: n for t, n in people.items() if not key(t)}
    if name == "decision" and values and blank and not noes and "" not in setting.unknown:
        yield OUTCOMES(
            f'Column "{setting.column}" has only yeses and blanks.',
            "For now a blank is unknown, so every rate is 100%.",
            [answer("If a blank is a no", name, 'negative: [""]')],
            sum(blank.values()),
            setting.column,
            about=name,
        )
    if unlisted and (len(values) > 2 or setting.negative or odd or declined):
        shown, hint = for_a_question(unlisted), legend(setting.column)
        if declined:
            hint = "If it was the applicant who declined, it is not a rejection."
        yield OUTCOMES(
            f'Column "{setting.column}" has {{values}}, which no setting lists. {hint}'.strip(),
            f"For now each is read as a {'yes' if all(map(answers.get, unlisted)) else 'no'}.",
            [
                answer(
                    "For those that are a no",
                    name,
                    f"negative: {listing([*setting.negative, *shown])}",
                ),
                answer(
                    "For those that are neither",
                    name,
                    f"unknown: {listing([*setting.unknown, *shown])}",
                ),
                f"List any that is a yes under `positive`, beside {quoted(yeses)}."
                if yeses and not setting.positive
                else "Add any that is a yes to `positive`.",
            ],
            sum(unlisted.values()),
            setting.column,
            shown,
            about=name,
            code="outcome_values" if hopeful else None,
        )
