"""The report's first sentences: who is worse off, by how much, and how sure that is."""

from collections.abc import Iterator
from typing import NamedTuple

from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Words
from auditlib.results.exhibits import Headline
from auditlib.results.figures import defined, place
from auditlib.results.judge import Findings
from auditlib.settings.terms import Rules

_NONE = "No gap between groups is established, which does not show that there is none."


class Told(NamedTuple):
    claim: Claim
    said: Words


def headline(judged: Findings, rules: Rules) -> Iterator[Headline]:
    """The leading outcome's widest gap by one attribute, and then one that is wider still, or
    else another group's."""
    if not judged.tested:
        why = "nothing could be tested, so this audit says nothing about gaps."
        yield Headline(why, lead="Not assessed:")
        return
    about_groups = [claim for claim in judged.tested if claim.about_groups]
    upheld = _gaps([claim for claim in about_groups if judged.verdicts.established(claim.figure)])
    if not upheld:
        yield Headline(w.sentences(*_lowest(about_groups, judged, rules)), lead=_NONE)
        return
    leading = {claim for result in judged.results if result.leads for claim in result.claims}
    sized = sorted((gap for gap in upheld if gap.said.size is not None), key=_size)
    main = [gap for gap in sized if gap.claim in leading and gap.claim.family is Family.TABLES]
    first = [*(gap for gap in main if len(gap.claim.figure.group) == 1), *main, *sized, *upheld][0]
    unsized = [g for g in upheld if g.said.size is None and not place(g.claim.figure.within)]
    rest = [gap for gap in sized if gap is not first]
    group, size = first.claim.figure.group, first.said.size
    wider = [gap for gap in rest if size is not None and _size(gap) < size]
    elsewhere = [gap for gap in rest if not group.items() <= gap.claim.figure.group.items()]
    others = [gap for gap in wider if gap.claim.figure.group != group]
    told = [
        first,
        *[gap for gap in [*others, *wider, *elsewhere, *unsized] if gap is not first][:1],
    ]
    caveats = [judged.caveats.get(gap.claim.figure.key) for gap in told]
    if told[1:] and not any(caveats):
        text = [told[1].said.headline, "Both gaps are more than chance."]
    else:  # a verdict must not seem to be about the caveat
        parts = (
            (g.said.headline, "That is more than chance.", c)
            for g, c in zip(told, caveats, strict=True)
        )
        text = [sentence for own in parts for sentence in own if sentence][1:]
    if more := len(upheld) - len(told):
        text.append(f"The table below has {more:,} more.")
    yield Headline(" ".join(text), lead=first.said.headline)


def _gaps(claims: list[Claim]) -> list[Told]:
    return [Told(claim, claim.words(claim.figure)) for claim in claims]


def _size(gap: Told) -> float:
    return defined(gap.said.size)


def _lowest(claims: list[Claim], judged: Findings, rules: Rules) -> Iterator[str]:
    ratios = _gaps([c for c in claims if c.figure.status and not place(c.figure.within)])
    if flagged := [gap for gap in ratios if gap.claim.figure.status == "flag"]:
        lowest = min(flagged, key=_size)
        yield lowest.said.headline
        yield f"That is under {rules.limit}, so it is flagged, but it could be chance."
        yield judged.caveats.get(lowest.claim.figure.key, "")
    elif ratios:
        yield f"No group's ratio is under {rules.limit} in the data as a whole."
