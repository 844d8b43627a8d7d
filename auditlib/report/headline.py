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


class Gap(NamedTuple):
    claim: Claim
    said: Words


def headline(judged: Findings, rules: Rules) -> Iterator[Headline]:
    """The leading outcome's widest gap by one attribute, and then any that is wider still."""
    if not judged.tested:
        text = "nothing could be tested, so this audit says nothing about gaps."
        yield Headline(text, lead="Not assessed:")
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
    wider = [gap for gap in sized if first.said.size is not None and _size(gap) < _size(first)]
    others = [gap for gap in wider if gap.claim.figure.group != first.claim.figure.group]
    second = [gap for gap in [*others, *wider, *unsized] if gap is not first][:1]
    sure = "Both gaps are more than chance" if second else "That is more than chance"
    more = len(upheld) - 1 - len(second)
    rest = (
        f", and so {'is' if more == 1 else 'are'} {more:,} more in the table below" if more else ""
    )
    after = (_told(gap, judged) for gap in second)
    caveat = judged.caveats.get(first.claim.figure.key)
    yield Headline(w.sentences(caveat, *after, f"{sure}{rest}."), lead=first.said.headline)


def _gaps(claims: list[Claim]) -> list[Gap]:
    return [Gap(claim, claim.words(claim.figure)) for claim in claims]


def _size(gap: Gap) -> float:
    return defined(gap.said.size)


def _told(gap: Gap, judged: Findings) -> str:
    return w.sentences(gap.said.headline, judged.caveats.get(gap.claim.figure.key))


def _lowest(claims: list[Claim], judged: Findings, rules: Rules) -> Iterator[str]:
    ratios = _gaps([c for c in claims if c.figure.status and not place(c.figure.within)])
    if flagged := [gap for gap in ratios if gap.claim.figure.status == "flag"]:
        yield _told(min(flagged, key=_size), judged)
        yield f"That is under {rules.limit}, so it is flagged, but it could be chance."
    elif ratios:
        yield f"No group's ratio is under {rules.limit} in the data as a whole."
