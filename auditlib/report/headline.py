"""The report's first sentences: who is worse off, by how much, and how sure that is."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from auditlib.measures.adjusted.models import ADJUSTED_AMOUNT, CURVED_AMOUNT
from auditlib.report.listed import repeated_in_periods
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Words
from auditlib.results.exhibits import Headline
from auditlib.results.figures import METRICS, Estimate, defined
from auditlib.results.judge import Findings
from auditlib.results.views import place
from auditlib.settings.terms import Rules
from auditlib.stored.names import named
from auditlib.tally import is_named

_NONE = "No gap between groups is established, which does not show that there is none."
_ACCURACY = Family.ERRORS, Family.VALIDITY


class Told(NamedTuple):
    claim: Claim
    said: Words
    caveat: str = ""

    @property
    def doubtful(self) -> bool:
        """Whether it is of one place, and has a caveat."""
        return bool(self.caveat and place(self.figure.within))

    @property
    def unnamed(self) -> bool:
        """Whether it is of the records that name no job or employer."""
        return not is_named(place(self.figure.within))

    @property
    def figure(self) -> Estimate:
        return self.claim.figure


def headline(judged: Findings, rules: Rules) -> Iterator[Headline]:
    """The main gap, and then the one that adds most to it."""
    if not judged.tested:
        why = "nothing could be tested, so this audit says nothing about gaps."
        yield Headline(why, lead="Not assessed:")
        return
    about_groups = [claim for claim in judged.tested if claim.about_groups]
    upheld = _gaps([c for c in about_groups if judged.verdicts.established(c.figure)], judged)
    if not upheld:
        yield Headline(w.sentences(*_lowest(about_groups, judged, rules)), lead=_NONE)
        return
    echoes = repeated_in_periods(judged)
    upheld = [gap for gap in upheld if gap.figure.key not in echoes]
    leading = {claim for result in judged.results if result.leads for claim in result.claims}
    sized = sorted((gap for gap in upheld if gap.said.size is not None), key=_order)
    single = [gap for gap in sized if len(gap.figure.group) == 1]
    flags = [gap for gap in single if gap.claim in leading and gap.claim.shown.status == "flag"]
    edits = [gap for gap in upheld if gap.claim.family is Family.EDITS]
    amounts = sorted((gap for gap in upheld if gap.claim.family is Family.AMOUNTS), key=_weight)
    upheld = [*(gap for gap in upheld if gap.claim.family is not Family.AMOUNTS), *amounts]
    upheld.sort(
        key=lambda gap: (bool(place(gap.figure.within)), gap.doubtful, gap.unnamed, -_local(gap))
    )
    first = [*flags, *edits, *(gap for gap in sized if not _instance(gap, sized)), *upheld][0]
    told = [first, *islice(_further(first, upheld, sized, edits, rules), 1)]
    if amounts and not any(gap in amounts for gap in told):  # it is an outcome of its own
        told.append(amounts[0])
    said = {gap.figure.key for gap in told}
    caveats = [w.sentences(gap.caveat, *_once_adjusted(gap, judged, said)) for gap in told]
    if told[1:] and not any(caveats):
        each = "All three" if told[2:] else "Both"
        text = [*(gap.said.headline for gap in told[1:]), f"{each} gaps are more than chance."]
    else:  # a verdict must not seem to be about the caveat
        parts = (
            (g.said.headline, "That is more than chance.", c)
            for g, c in zip(told, caveats, strict=True)
        )
        text = [sentence for own in parts for sentence in own if sentence][1:]
    if more := sum(gap.figure.key not in said for gap in upheld):
        text.append(f"The table below has {more:,} more.")
    yield Headline(" ".join(text), lead=first.said.headline)


def _further(
    first: Told, upheld: list[Told], sized: list[Told], edits: list[Told], rules: Rules
) -> Iterator[Told]:
    """In order: another group that is far behind; a gap in errors or amounts that harms; the same
    people's wider gap in one job or intersection; and any other group's, in rates first."""
    group, size = first.figure.group.items(), first.said.size
    others = [gap for gap in [*edits, *sized] if not group & gap.figure.group.items()]
    single = [gap for gap in others if len(gap.figure.group) == 1]
    yield from (
        g for g in single if g in edits and g.figure.group.keys() != first.figure.group.keys()
    )
    yield from (gap for gap in single if gap.claim.shown.status == "flag" or gap in edits)
    yield from (g for g in single if _like_for_like(g) and _size(g) < rules.threshold)
    adverse = [gap for gap in upheld if gap.said.adverse and gap is not first]
    again = sorted((gap for gap in adverse if _same_amount(gap, first)), key=_weight)
    new = [gap for gap in adverse if gap not in again]
    new += [gap for gap in again if _wider_part(gap, first)]
    yield from sorted(new, key=lambda gap: bool(gap.caveat))
    yield from (g for g in again if _adjusted(first) and not place(g.figure.within))
    alike = (gap for gap in sized if group <= gap.figure.group.items() and size is not None)
    narrower = (
        gap for gap in alike if gap.figure.group.items() != group or place(gap.figure.within)
    )
    yield from (
        gap
        for gap in narrower
        if _surely(gap) < defined(size) + 0.05 and _size(gap) < defined(size)
    )
    yield from others
    wrongly = (g for g in upheld if g.claim.family in _ACCURACY and not place(g.figure.within))
    apart = (gap for gap in wrongly if first.said.who not in gap.said.who)
    yield from sorted(apart, key=lambda gap: gap.claim.p)


def _weight(gap: Told) -> tuple[bool, int, float]:
    """Of gaps in an amount: adjusted first, one attribute before two, and the most surely wide."""
    e = gap.figure
    return not _adjusted(gap), len(e.group), -_at_least(e)


def _local(gap: Told) -> float:
    """How wide a gap in an amount, in one place, surely is."""
    of_amount = METRICS[gap.figure.metric].table == ADJUSTED_AMOUNT.table
    return _at_least(gap.figure) if of_amount and place(gap.figure.within) else 0


def _at_least(gap: Estimate) -> float:
    return min(abs(defined(gap.low)), abs(defined(gap.high)))


def _adjusted(gap: Told | Claim) -> bool:
    return named(gap.figure).metric in (ADJUSTED_AMOUNT.name, CURVED_AMOUNT.name)


def _same_amount(gap: Told, first: Told) -> bool:
    """Whether both say that the same people are behind in an amount."""
    a, b = (
        (METRICS[g.figure.metric].table, g.figure.group, g.said.who, _tool(g)) for g in (gap, first)
    )
    return a == b and a[0] == ADJUSTED_AMOUNT.table


def _tool(gap: Told) -> object:
    return gap.figure.within.get("tool")


def _wider_part(gap: Told, first: Told) -> bool:
    """Whether it is of one place, and says more than the `first` does."""
    wider = _at_least(gap.figure) > abs(defined(first.figure.value))
    other = place(first.figure.within) or (first.caveat and not _adjusted(first) and _adjusted(gap))
    return bool(place(gap.figure.within) and (wider or other))


def _once_adjusted(gap: Told, judged: Findings, said: set[tuple[object, ...]]) -> Iterator[str]:
    """A raw gap in an amount must not be taken for the one that the controls leave. That follows,
    with whatever caveat is new, unless it is among those `said`. It then joins them."""
    for own in judged.tested if gap.claim.family is Family.AMOUNTS else ():
        e = own.figure
        if _adjusted(own) and e.key[1:] == gap.figure.key[1:] and e.key not in said:
            said.add(e.key)
            sure = judged.verdicts.established(e)
            yield own.words(e).headline
            yield "That is more than chance." if sure else "That could be chance."
            caveat = re.split(r"(?<=\.) (?=[A-Z])", judged.caveats.get(e.key, ""))
            yield from (sentence for sentence in caveat if sentence not in gap.caveat)


def _instance(gap: Told, sized: list[Told]) -> bool:
    """Whether it is of one place, and not clearly wider than the group's gap over all of them."""
    same = (own for own in sized if own.figure.group == gap.figure.group)
    whole = (own for own in same if not place(own.figure.within))
    return bool(place(gap.figure.within)) and any(_size(own) <= _surely(gap) for own in whole)


def _like_for_like(gap: Told) -> bool:
    """Over all jobs, or all employers."""
    return bool(gap.claim.gap and gap.claim.gap.view.hold and not gap.claim.gap.part)


def _surely(gap: Told) -> float:
    """The top of a ratio's interval. The lowest of many ratios looks worse than it is."""
    is_ratio = METRICS[gap.figure.metric].unit == "ratio"
    return gap.figure.high if is_ratio and gap.figure.high is not None else 1


def _order(gap: Told) -> tuple[bool, bool, bool, float, float]:
    """One attribute before two; last a period, or one place's gap that a caveat qualifies; and then
    the gap that is most surely wide."""
    e = gap.figure
    return len(e.group) > 1, "period" in e.within, gap.doubtful, _surely(gap), _size(gap)


def _gaps(claims: list[Claim], judged: Findings) -> list[Told]:
    return [Told(c, c.words(c.figure), judged.caveats.get(c.figure.key, "")) for c in claims]


def _size(gap: Told) -> float:
    return defined(gap.said.size)


def _lowest(claims: list[Claim], judged: Findings, rules: Rules) -> Iterator[str]:
    tables = (c for c in claims if c.shown.status and not place(c.figure.within))
    ratios = [Told(c, c.words(c.shown), judged.caveats.get(c.figure.key, "")) for c in tables]
    whole = (e for e in judged.figures if e.status == "pass" and not place(e.within))
    exempt = [e for e in whole if defined(e.value) < rules.threshold]
    if flagged := [gap for gap in ratios if gap.claim.shown.status == "flag"]:
        lowest = min(flagged, key=_size)
        yield lowest.said.headline
        yield f"That is under {rules.limit}, so it is flagged, but it could be chance."
        yield lowest.caveat
    elif ratios:
        which = "protected group" if exempt else "group"
        yield f"No {which}'s ratio is under {rules.limit} in the data as a whole."
    if exempt:
        low = min(exempt, key=lambda e: defined(e.value))
        yield (
            f"For {low.label} it is {rules.ratio(low.value)}, which was not tested: the framework "
            "does not treat a lower rate for that group as harm."
        )
