"""Parts that follow one another are shown as lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from auditlib.disclosure import on_merging
from auditlib.measures.gaps.claims import rate_claims
from auditlib.measures.gaps.rates import ComparedRates
from auditlib.measures.impact import wording
from auditlib.results import words as w
from auditlib.results.charts import Chart, ratio_lines
from auditlib.results.claims import Family, Verdicts
from auditlib.results.exhibits import Exhibit, Paragraph
from auditlib.results.figures import Estimate
from auditlib.results.result import Result

MOST_PERIODS = 24


class Periods(Result):
    def __init__(self, compared: Sequence[ComparedRates], undated: int) -> None:
        self.compared, self.undated = compared, undated
        self.estimates = [e for rates in compared for e in (*rates.table.figures, *rates.figures)]
        self.claims = [*rate_claims(compared, Family.PERIODS)]
        self.periods = [*dict.fromkeys(rates.part for rates in compared)]
        self.chart = _lines(compared, self.periods)

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        yield from filter(None, [self.chart])
        if merged := on_merging(self.periods, "period"):
            yield Paragraph(merged)
        if self.undated:
            yield Paragraph(f"Left out because they have no date: {self.undated:,}.")
        which = f"the last {MOST_PERIODS} periods" if self.periods[MOST_PERIODS:] else "each period"
        latest = [
            rates.table for rates in self.compared if rates.part in self.periods[-MOST_PERIODS:]
        ]
        caption = f"{latest[0].outcome.title}: the lowest ratios in {which}"
        answers = wording.Answers(verdicts, self.claims)
        lowest = wording.lowest_ratios(caption, latest, "Period", wording.place_of, answers)
        yield replace(lowest, appendix=True, printed=False)


def _lines(compared: Sequence[ComparedRates], periods: list[str]) -> Chart:
    name, rules = compared[0].table.outcome.title, compared[0].table.rules
    series: dict[str, list[Estimate | None]] = {}
    for table in (rates.table for rates in compared):
        series.setdefault(w.capital(wording.grouping(table)), []).append(table.lowest)
    return ratio_lines(
        periods,
        series,
        caption=f"{name}: the lowest impact ratio in each period, with its 95% interval",
        alt="The lowest impact ratio over time. The spreadsheet has the figures.",
        axis=f"Period (dashed line: the {rules.limit} threshold)",
        threshold=rules.threshold,
        bands=True,
    )
