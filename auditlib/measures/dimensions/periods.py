"""Parts that follow one another are shown as lines."""

from collections.abc import Sequence
from dataclasses import replace

from auditlib.disclosure import on_merging
from auditlib.measures.gaps.claims import rate_claims
from auditlib.measures.gaps.rates import ComparedRates
from auditlib.measures.impact import wording
from auditlib.results import words as w
from auditlib.results.charts import ratio_lines
from auditlib.results.claims import Family
from auditlib.results.exhibits import Exhibit, Paragraph, not_assessed
from auditlib.results.figures import Estimate
from auditlib.results.result import Section

MOST_PERIODS = 24


def over_periods(compared: Sequence[ComparedRates], undated: int) -> Section:
    periods = [*dict.fromkeys(rates.part for rates in compared)]
    if len(periods) < 2:
        return Section([not_assessed("the records lie within one period.")])
    name, rules = compared[0].table.outcome.title, compared[0].table.rules
    series: dict[str, list[Estimate | None]] = {}
    for table in (rates.table for rates in compared):
        series.setdefault(w.capital(wording.grouping(table)), []).append(table.lowest)
    chart = ratio_lines(
        periods,
        series,
        caption=f"{name}: the lowest impact ratio in each period, with its 95% interval",
        alt="The lowest impact ratio over time. The appendix has the figures.",
        axis=f"Period (dashed line: the {rules.limit} threshold)",
        threshold=rules.threshold,
        bands=True,
    )
    shown: list[Exhibit] = [chart]
    if merged := on_merging(periods, "period"):
        shown.append(Paragraph(merged))
    if undated:
        shown.append(Paragraph(f"Left out because they have no date: {undated:,}."))
    which = f"the last {MOST_PERIODS} periods" if periods[MOST_PERIODS:] else "each period"
    latest = [rates.table for rates in compared if rates.part in periods[-MOST_PERIODS:]]
    lowest = wording.lowest_ratios(
        f"{name}: the lowest ratios in {which}", latest, "Period", wording.place_of
    )
    return Section(
        [*shown, replace(lowest, appendix=True)],
        [e for rates in compared for e in (*rates.table.figures, *rates.figures)],
        [claim for rates in compared for claim in rate_claims(rates, Family.PERIODS)],
    )
