"""Has the result changed over time?"""

from dataclasses import replace
from typing import Any, Literal

from auditlib.arguments import checked
from auditlib.disclosure import on_merging, shown_parts
from auditlib.errors import InputError
from auditlib.measures.impact import wording
from auditlib.measures.impact.tables import ratio_tables
from auditlib.measures.outcomes import every_outcome
from auditlib.measures.tools import of_each_rated_tool
from auditlib.results import words as w
from auditlib.results.charts import ratio_lines
from auditlib.results.claims import Family
from auditlib.results.exhibits import Exhibit, Paragraph, not_assessed
from auditlib.results.figures import Estimate
from auditlib.results.result import Section
from auditlib.tally import By, Tally, by_quarter, groupings

MOST_PERIODS = 24


@checked
@of_each_rated_tool
def over_time(
    tally: Tally, by: By, *, unit: Literal["month", "quarter"] | None = None, **rules: Any
) -> Section:
    """The impact ratios of the decision, or else of the first other outcome, in each period.

    By default periods are months if there are at most 24 of them and they average 1,000 people, or
    if the data lies within two quarters. `rules` are `impact_ratios`'s.

    >>> auditlib.over_time(tally, "sex", unit="quarter").to_frame().period.unique().tolist()
    ['2026 Q1', '2026 Q2']
    """
    if not tally.has("month"):
        raise InputError("This needs dates. Name their column with `date`.")
    used, periods = tally.rules_but(**rules), _periods(tally, unit)
    if len(periods) < 2:
        return Section([not_assessed("the records lie within one period.")])
    outcomes = [next(every_outcome(own)).inside(period=name) for name, own in periods.items()]
    tables, name = ratio_tables(outcomes, groupings(by), used), outcomes[0].title
    series: dict[str, list[Estimate | None]] = {}
    for table in tables:
        series.setdefault(w.capital(wording.grouping(table)), []).append(table.lowest)
    chart = ratio_lines(
        list(periods),
        series,
        caption=f"{name}: the lowest impact ratio in each period, with its 95% interval",
        alt="The lowest impact ratio over time. The appendix has the figures.",
        axis=f"Period (dashed line: the {used.limit} threshold)",
        threshold=used.threshold,
        bands=True,
    )
    shown: list[Exhibit] = [chart]
    if merged := on_merging(periods, "period"):
        shown.append(Paragraph(merged))
    if undated := int(tally.count.sum() - sum(own.count.sum() for own in periods.values())):
        shown.append(Paragraph(f"Left out because they have no date: {undated:,}."))
    which = f"the last {MOST_PERIODS} periods" if outcomes[MOST_PERIODS:] else "each period"
    latest = [table for table in tables if table.outcome in outcomes[-MOST_PERIODS:]]
    lowest = wording.lowest_ratios(
        f"{name}: the lowest ratios in {which}", latest, "Period", wording.place_of
    )
    return Section(
        [*shown, replace(lowest, appendix=True)],
        [e for table in tables for e in table.figures],
        [claim for table in tables for claim in wording.ratio_claims(table, Family.PERIODS)],
    )


def _periods(tally: Tally, unit: str | None) -> dict[str, Tally]:
    month = tally.facts["month"]
    quarter, months = by_quarter(month), len(month.cat.categories)
    plenty = months <= MOST_PERIODS and tally.count.sum() >= 1000 * months
    monthly = unit == "month" if unit else plenty or len(quarter.cat.categories) <= 2
    periods = shown_parts(tally, month if monthly else quarter)
    if tally.has("decision"):  # the scores are not needed, and are slow to split
        tally = replace(tally, scores=None)
    return tally.split(periods)
