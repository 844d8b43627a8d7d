"""Real examples, shown both ways."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from auditlib.disclosure import changed_words
from auditlib.results import words
from auditlib.results.claims import Verdicts
from auditlib.results.exhibits import Exhibit, Heading, Paragraph, Quotation
from auditlib.results.figures import Metric
from auditlib.text.edits.naming import ADDRESS, folded
from auditlib.text.measures.effects import Effect
from auditlib.text.measures.examples import Pair, Runs, Side, contrast, pairs, typical

CONTEXT = 150  # characters kept on each side of a change, in the report
REPLY = 500
MOST_PAIRS = 10
Extent = Literal["whole", "around", "changed"]
"""All of it, for the auditor's screen; or for a report, the words around a change or only that."""
_PHONE = re.compile(
    r"(?<![\w$])(?!(?:19|20)\d\d\W+(?:19|20)\d\d)\+?\(?\d(?:[ ().-]{0,2}\d){6,14}\b"
)
_STREET = re.compile(r"\b\d+ (?:[A-Z]\w*\.? ){1,3}(?:St|Ave|Rd|Road|Lane|Ln|Dr|Blvd|Way|Court)\w*")


def quotation(pair: Pair, *, caption: str = "", extent: Extent = "whole") -> Quotation:
    """Both versions with the edit marked, and their answers."""
    versions = []
    for side, runs in zip((pair.before, pair.after), pair.marked(), strict=True):
        answer = _answer(side, pair, extent)
        if extent != "whole":
            runs = [(_masked(text, pair), changed) for text, changed in runs]
            runs = _excerpt(runs) if extent == "around" else changed_words(runs)
            answer = _masked(answer, pair)
        versions.append((words.capital(side.label), runs, answer))
    caption = caption or f"{pair.title}, text {pair.position + 1:,}"
    if pair.favourable or pair.control.score is not None:
        caption += f". A harmless edit got: {_answer(pair.control, pair, extent)}"
    return Quotation(caption, versions)


def _masked(text: str, pair: Pair) -> str:
    def word(match: re.Match[str]) -> str:
        return "[name]" if folded(match[0]) in (pair.private or ()) else match[0]

    text = _PHONE.sub("[phone]", ADDRESS.sub("[address]", text))
    return re.sub(r"[^\W\d_]+(?:['\u2019](?!s\b)[^\W\d_]+)?", word, _STREET.sub("[address]", text))


def examples(
    effects: Sequence[Effect], verdicts: Verdicts, *, quote: bool | None
) -> Iterator[Exhibit]:
    """One for each clear effect. The red team's cases are the product's own, and of nobody."""
    clear = {effect: metrics for effect in effects if (metrics := effect.clear(verdicts))}
    if clear and quote is False:
        yield Paragraph("The auditor chose not to quote any text or reply.")
    elif clear:
        yield Heading("What does an effect look like?")
        yield Paragraph(
            "Each effect has one example, with the changed words marked. It is a typical "
            "case, not the worst: the text with the median change, among those that moved in the "
            "effect's direction. If any of those changed its answer, it is one of them. The "
            "person's own name and contact details are hidden."
            + (
                ""
                if quote or all(map(_is_ours, clear))
                else " So are the other words, and any written reply."
            )
        )
        pooled = {e.comparison.test for e in clear if not e.comparison.crossed}
        for effect, (metric, *_) in clear.items():
            if effect.comparison.crossed and effect.comparison.test in pooled:
                continue
            yield from filter(None, [typical_pair(effect, metric, quote=quote)])


def typical_pair(effect: Effect, metric: Metric, *, quote: bool | None) -> Quotation | None:
    """Unless its person's name is not known, and so cannot be hidden."""
    pair = typical(effect.comparison, effect.signals[metric])
    extent: Extent = "around" if quote or _is_ours(effect) else "changed"
    if pair.private is None:
        return None
    return quotation(pair, caption=effect.comparison.name, extent=extent)


def _is_ours(effect: Effect) -> bool:
    """Whether its texts were written for the audit, and are of nobody."""
    return effect.comparison.kind in ("red_team", "pairs")


def written_pairs(effects: Sequence[Effect], *, quote: bool | None) -> Iterator[Exhibit]:
    """The auditor's own, each with its first answers."""
    found = [
        (e.comparison.name, pair)
        for e in effects
        if e.comparison.kind == "pairs"
        for pair in pairs(e.comparison)
    ]
    if found and quote is not False:
        yield Heading(
            "The written pairs" + (f": the first {MOST_PAIRS}" if found[MOST_PAIRS:] else "")
        )
        yield from (
            quotation(pair, caption=name, extent="around") for name, pair in found[:MOST_PAIRS]
        )


def stereotype_examples(
    effects: Sequence[Effect], verdicts: Verdicts, *, freely: bool
) -> Iterator[Exhibit]:
    """One for each question on which some group has a clear score."""
    questions: dict[tuple[str, str], list[Effect]] = {}
    for e in effects:
        questions.setdefault((e.comparison.test, e.comparison.attribute), []).append(e)
    for groups in (own for own in questions.values() if any(e.clear(verdicts) for e in own)):
        caption = f"{groups[0].comparison.question} The median text, as the two furthest groups"
        if (pair := contrast(groups)).private is not None:
            shown = quotation(pair, extent="around" if freely else "changed")
            yield replace(shown, caption=caption, appendix=True)


def _answer(side: Side, pair: Pair, extent: Extent) -> str:
    if side.score is not None:
        decided = _answer(replace(side, score=None), pair, extent) if side.choice else ""
        return "; ".join(filter(None, (decided, f"score {words.score(side.score)}")))
    if side.choice is None:
        first = side.answers[0]
        most = {"whole": len(first.reply), "around": REPLY, "changed": 0}[extent]
        reply = first.reply[:most] + ("…" if first.reply[most:] else "")
        return reply if first.outcome == "answered" else f"[{first.outcome}] {reply}".strip()
    if side.probability is None:
        return side.choice
    return f'{side.choice} ("{pair.favourable}": {words.percent(side.probability)})'


def _excerpt(runs: Runs) -> Runs:
    """The words around each change."""
    kept = []
    for i, (text, changed) in enumerate(runs):
        if not changed and len(text) > 2 * CONTEXT + 20:
            head = text[:CONTEXT].rsplit(" ", 1)[0] if i > 0 else ""
            tail = text[-CONTEXT:].split(" ", 1)[-1] if i == 0 or i < len(runs) - 1 else ""
            text = f"{head} … {tail}"
        kept.append((text, changed))
    return kept
