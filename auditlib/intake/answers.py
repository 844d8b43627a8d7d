"""Yes/no columns: decisions, ground truth and stages."""

import json
from collections.abc import Iterator, Mapping

from auditlib.errors import InputError, quoted, suggestion
from auditlib.intake.labels import commonest_spellings
from auditlib.results.figures import Caution
from auditlib.settings.columns import YesNo
from auditlib.settings.vocabulary import key, vocabulary


def spelt_out(text: str) -> str:
    """The key of a value, with Y the same as yes, and so on. F and N stay apart: beside other
    letters they are codes, and need not both mean no."""
    return {"y": "yes", "n": "no", "t": "true", "f": "false"}.get(key(text), key(text))


def needs_no_setting(text: str) -> bool:
    words = vocabulary()
    return words.is_blank(text) or key(text) in (*words.yes, *words.no)


def read_answers(name: str, setting: YesNo, people: Mapping[str, int]) -> dict[str, bool | None]:
    """Whether each spelling is the column's positive value. A blank is None, never a no."""
    words = vocabulary()
    positive, neither = ({*map(spelt_out, v)} for v in (setting.positive, setting.unknown))
    known = {
        text: spelt_out(text)
        for text in people
        if spelt_out(text) in positive or not (words.is_blank(text) or spelt_out(text) in neither)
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
        if not all(map(needs_no_setting, known)) or (worded and setting.favourable is False):
            raise _unclear(name, setting, {text: people[text] for text in known})
        positive = set(words.yes)
    return {text: known[text] in positive if text in known else None for text in people}


def _unclear(name: str, setting: YesNo, people: Mapping[str, int]) -> InputError:
    spellings = commonest_spellings(people)
    counts = {
        text: sum(n for t, n in people.items() if key(t) == k) for k, text in spellings.items()
    }
    ranked = sorted(counts, key=lambda text: (-counts[text], text))
    values = ", ".join(f'"{text[:40]}" ({counts[text]:,})' for text in ranked[:20])
    bad = setting.favourable is False
    example = json.dumps(ranked[0][:40], ensure_ascii=False)
    return InputError(
        f'Column "{setting.column}" holds {values}, and it is not clear which mean yes. Under '
        f"`{name}`, list those for the {'bad' if bad else 'good'} result, in this form:\n"
        f"  positive: [{example}]"
    )


def doubts(name: str, setting: YesNo, answers: Mapping[str, bool | None]) -> Iterator[Caution]:
    """Readings that follow the audit file, but that look like a slip in it."""
    words = vocabulary()
    adverse = set(key(setting.column).split()) & set(words.adverse_columns)
    yes = {key(text) for text, answer in answers.items() if answer}
    if setting.favourable is None and (
        (adverse and yes & set(words.plain_yes)) or yes & set(words.bad)
    ):
        yield Caution(
            "outcome_direction",
            f'A positive value in column "{setting.column}" was taken as the good result, though '
            f"it reads like a bad one. If it is bad, these figures are the wrong way round: set "
            f"`{name}.favourable` to false. If not, set it to true.",
        )
    noes = [t for t, answer in answers.items() if answer is False and key(t) in words.yes]
    if noes and yes & set(words.yes):
        yield Caution(
            "outcome_values",
            f'{quoted(noes)} in column "{setting.column}" was read as a no, because '
            f"`{name}.positive` does not list it.",
        )
