"""Jobs, employers and periods: each is a list of views."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, Literal

from auditlib.arguments import checked
from auditlib.errors import InputError
from auditlib.measures.dimensions.periods import Periods
from auditlib.measures.dimensions.result import InParts
from auditlib.measures.error_rates.confusion import Mistakes
from auditlib.measures.gaps.rates import Rates
from auditlib.measures.gaps.views import gaps, like_for_like_views, views_of
from auditlib.measures.outcomes import every_outcome
from auditlib.measures.tools import of_each_rated_tool
from auditlib.measures.truth import follows_decision
from auditlib.results.exhibits import not_assessed
from auditlib.results.result import Result, Section
from auditlib.results.views import EMPLOYER, JOB, PERIOD, Dimension
from auditlib.tally import By, Tally, by_quarter, groupings

MOST_MONTHS = 24


@of_each_rated_tool
def in_parts(
    tally: Tally, dimension: Dimension, by: By, shortlists: Sequence[int | str] = (), **rules: Any
) -> Result:
    """Every rate: with the dimension held equal, in each of its parts, and without each. Errors
    are compared in each part too."""
    used, names = tally.rules_but(**rules), groupings(by)
    views = [*like_for_like_views(tally), *views_of(tally, dimension)]
    rates = gaps(tally, Rates(partial(every_outcome, shortlists=shortlists), used), names, views)
    mistakes = Mistakes(used.min_share, tally.directions.truth_is_good, not follows_decision(tally))
    each = [view for view in views if view.each and tally.has("decision", "truth")]
    return InParts(dimension, rates, gaps(tally, mistakes, names, each))


@checked
def like_for_like(
    tally: Tally, by: By, *, shortlists: Sequence[int | str] = (), **rules: Any
) -> Result:
    """Every table again within each job or place, and those comparisons combined into one.

    Each job has its own median and its own `shortlists`. Those with under ten people are shown
    merged, but are combined as they are. `rules` are `impact_ratios`'s.

    >>> figures = auditlib.like_for_like(tally, "sex").to_frame()
    >>> figures[figures.metric == "selection_mantel_haenszel_ratio"].value.round(2).tolist()[0]
    0.6
    """
    if not tally.has(JOB.key):
        raise InputError("This needs jobs or places. Name their column with `by`.")
    return in_parts(tally, JOB, by, shortlists, **rules)


@checked
def without_each_employer(
    tally: Tally, by: By, *, shortlists: Sequence[int | str] = (), **rules: Any
) -> Result:
    """What `like_for_like` gives for jobs, for employers: among them, every ratio again with each
    of the 30 largest left out in turn, and the median and the reference found anew.

    >>> mapped = {"decision": "hired", "count": "people", "employer": "job"}
    >>> pooled = auditlib.tally_frame(frame, "sex", **mapped)
    >>> auditlib.without_each_employer(pooled, "sex").to_frame().without.nunique()
    2
    """
    if not tally.has(EMPLOYER.key):
        raise InputError("This needs employers. Name their column with `employer`.")
    if tally.facts[EMPLOYER.key].nunique() < 2:
        return Section([not_assessed("the records name under two employers.")])
    return in_parts(tally, EMPLOYER, by, shortlists, **rules)


@checked
@of_each_rated_tool
def over_time(
    tally: Tally, by: By, *, unit: Literal["month", "quarter"] | None = None, **rules: Any
) -> Result:
    """The impact ratios of the decision, or else of the first other outcome, in each period.

    By default periods are months if there are at most 24 of them and they average 1,000 people, or
    if the data lies within two quarters. `rules` are `impact_ratios`'s.

    >>> auditlib.over_time(tally, "sex", unit="quarter").to_frame().period.unique().tolist()
    ['2026 Q1', '2026 Q2']
    """
    if not tally.has("month"):
        raise InputError("This needs dates. Name their column with `date`.")
    month = tally.facts["month"]
    quarter, months = by_quarter(month), len(month.cat.categories)
    plenty = months <= MOST_MONTHS and tally.count.sum() >= 1000 * months
    monthly = unit == "month" if unit else plenty or len(quarter.cat.categories) <= 2
    tally = replace(tally, facts=tally.facts.assign(**{PERIOD.key: month if monthly else quarter}))
    first = Rates(
        lambda part: islice(every_outcome(part), 1),
        tally.rules_but(**rules),
        scored=not tally.has("decision"),
    )
    found = gaps(tally, first, groupings(by), like_for_like_views(tally, PERIOD))
    if len({rates.part for rates in found}) < 2:
        return Section([not_assessed("the records lie within one period.")])
    return Periods(found, undated=int(tally.count[month.isna()].sum()))
