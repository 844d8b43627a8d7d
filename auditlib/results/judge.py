"""The one place that decides what an audit establishes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from auditlib.errors import InputError
from auditlib.results import words as w
from auditlib.results.charts import Chart, figures_chart
from auditlib.results.claims import HEADINGS, Certainty, Claim, Family, Finding, Verdicts, Words
from auditlib.results.exhibits import Bullets, Column, Exhibit, Paragraph, Table
from auditlib.results.figures import Estimate
from auditlib.results.frames import frame
from auditlib.results.gaps import Footnote, coded
from auditlib.results.result import Result, Results, each
from auditlib.results.views import place
from auditlib.stats.intervals import ALPHA
from auditlib.stats.significance import holm

SHARES = {
    Family.TABLES: (55, "Impact ratios in the whole data"),
    Family.SHORTLISTS: (3, "Shortlists"),
    Family.SMALL_GROUPS: (3, "Groups too small for a ratio"),
    Family.ERRORS: (7, "Error rates, and gaps that widen"),
    Family.COMBINED: (10, "Like for like, where the groups seldom meet"),
    Family.STRATA: (9, "Each job, place or employer alone"),
    Family.PERIODS: (2, "Each period alone"),
    Family.EDITS: (9, "Edits to texts"),
    Family.ADJUSTED: (10, "Gaps among people who are alike"),
    Family.AMOUNTS: (15, "Amounts"),
    Family.VALIDITY: (5, "What a score means"),
    Family.SUBGROUPS: (5, "The search for subgroups"),
    Family.FURTHER: (2, "Further measures"),
}
"""Each family's parts of the 5%, fixed in advance, and its title."""
MOST_SENTENCES = 100


class Allowance(NamedTuple):
    """What one family was allowed, and what it showed."""

    title: str
    tests: int
    level: float
    established: int


def judge(results: Results) -> "Findings":
    """Decide which gaps are more than chance, in one result, a list or a dictionary of them.

    Each family of tests that is present gets a fixed share of one 5%, and Holm's method is used
    within it. So at most 5% of audits of a fair tool establish anything, and a smaller p-value
    never removes a finding. Judge all of an audit's results together: each call spends 5% anew.

    >>> findings = auditlib.judge(auditlib.impact_ratios(auditlib.selected(tally), "sex"))
    >>> findings.to_frame()[["certainty", "group"]]
         certainty   group
    0  established  Female
    """
    measured = [result for result in each(results) if not isinstance(result, Findings)]
    measured.sort(key=lambda result: not result.leads)
    claims = _once(claim for result in measured for claim in result.claims)
    families = {name: own for name in SHARES if (own := [c for c in claims if c.family is name])}
    present = sum(SHARES[name][0] for name in families)
    in_family, overall = dict[object, float](), dict[object, float]()
    strictest, weighed, upheld = {}, [], set[object]()
    for name, own in families.items():
        share, tables = SHARES[name][0] / present, Counter(c.table or c for c in own)
        adjusted = holm([c.p for c in own], [1 / tables[c.table or c] for c in own])
        before = len(upheld)
        for claim, p in zip(own, adjusted, strict=True):
            key = claim.figure.key
            in_family[key], overall[key] = p, min(p / share, 1)
            if p < ALPHA * share and claim.borne_out:
                upheld.add(key)
        strictest[name] = ALPHA * share / len(tables)
        weighed.append(Allowance(SHARES[name][1], len(tables), ALPHA * share, len(upheld) - before))
    behind = (c.shown for c in claims if c.beside and c.figure.key in upheld)
    upheld |= {figure.key for figure in behind if figure.value is not None and figure.value < 1}
    verdicts = Verdicts(True, frozenset(upheld), in_family, strictest)
    return Findings(measured, claims, verdicts, overall, weighed)


def _once(claims: Iterable[Claim]) -> list[Claim]:
    """A figure that two results hold is one test."""
    first: dict[object, Claim] = {}
    for claim in claims:
        if first.setdefault(claim.figure.key, claim).figure != claim.figure:
            said = claim.words(claim.figure)
            raise InputError(
                f"Two results have different figures for {said.who} ({said.measure}). Judge "
                "together only the results of one set of data and settings."
            )
    return list(first.values())


@dataclass(eq=False, repr=False)
class Findings(Result):
    """The judge's answer. Showing it also brings the verdicts into the results shown above it."""

    results: list[Result]
    tested: list[Claim]
    verdicts: Verdicts
    p_values: dict[object, float]
    families: list[Allowance]

    def __post_init__(self) -> None:
        self.notes: dict[object, list[Footnote]] = {c.figure.key: [*c.notes] for c in self.tested}
        for key, note in (pair for result in self.results for pair in result.footnotes):
            self.notes.setdefault(key, []).append(note)
        self.caveats = {key: w.sentences(*map(str, n)) for key, n in self.notes.items() if n}

    @cached_property
    def about_figures(self) -> list[tuple[Finding, Words]]:
        """Every established claim, and every other flag in the whole data. That data is first."""
        caveats, found = self.caveats, []
        for claim in sorted(self.tested, key=lambda claim: bool(place(claim.figure.within))):
            certainty, key = self._certainty(claim), claim.figure.key
            if certainty:
                e = claim.shown if certainty == "possible" else claim.figure
                said = claim.words(e)
                verdict = "could be" if certainty == "possible" else "is more than"
                text = w.sentences(
                    said.sentence,
                    f"The difference {verdict} chance.",
                    said.aside,
                    caveats.get(key),
                )
                about = e.metric, e.group, e.within, self.p_values[key], coded(self.notes[key])
                measure = ". ".join(filter(None, (said.measure, caveats.get(key))))
                found.append((Finding(certainty, text, *about), said._replace(measure=measure)))
        return found

    def _certainty(self, claim: Claim) -> Certainty | None:
        if self.verdicts.established(claim.figure):
            return "established" if claim.about_groups else "context"
        flagged = claim.shown.status == "flag" and not place(claim.figure.within)
        return "possible" if flagged else None

    @cached_property
    def items(self) -> list[Finding]:
        """Every finding, the most certain first."""
        found = [finding for finding, _ in self.about_figures]
        found += [remark for result in self.results for remark in result.remarks(self.verdicts)]
        return sorted(found, key=lambda finding: list(HEADINGS).index(finding.certainty))

    @cached_property
    def figures(self) -> list[Estimate]:
        """Every result's figures, once each, and with its family if it was tested."""
        family = {e.key: c.family.value for c in self.tested for e in (c.figure, c.shown)}
        found = {e.key: e for result in self.results for e in result.as_judged(self.verdicts)}
        return [replace(e, family=family[key]) if key in family else e for key, e in found.items()]

    def drawn(self) -> Chart | None:
        upheld = [claim for claim in self.tested if self.verdicts.established(claim.figure)]
        return figures_chart([claim.figure for claim in upheld or self.tested])

    def to_frame(self) -> pd.DataFrame:
        """A row for each finding."""
        return frame(self.items, Finding)

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        columns = [
            Column("Family of tests", "title"),
            Column("Tests", "tests", w.number),
            Column("Its share of the 5%", lambda own: f"{own.level * 100:.3g}%", str),
            Column("Established", "established", w.number),
        ]
        note = "A table of ratios is one test, and can establish a gap for several groups."
        if any(claim.family is Family.EDITS for claim in self.tested):
            note += " An edit has a test for each of its measures, and one for unusable replies."
        if self.families:
            yield Table("What was tested", self.families, columns, note)
        if not any(finding.certainty == "established" for finding in self.items) and self.families:
            yield Paragraph("No gap is established, which does not show that there is none.")
        for certainty, heading in HEADINGS.items():
            if texts := [finding.text for finding in self.items if finding.certainty == certainty]:
                yield Bullets(_first_of(texts), lead=heading, appendix=True)

    def __repr__(self) -> str:
        lines = [f"{finding.certainty}: {finding.text}" for finding in self.items]
        more = [f"And {len(lines) - 5:,} more, in to_frame()."] if lines[5:] else []
        return "\n".join(lines[:5] + more) or "No findings."

    def _ipython_display_(self) -> None:
        for result in self.results:
            result.show_again(self.verdicts)
        super()._ipython_display_()


def _first_of(texts: Sequence[str]) -> list[str]:
    more = [f"And {len(texts) - MOST_SENTENCES:,} more, in the spreadsheet of results."]
    return [*texts[:MOST_SENTENCES], *(more if texts[MOST_SENTENCES:] else [])]


def findings_in(results: Results) -> Findings:
    """The judge's answer among these results, which must cover every figure that they hold."""
    found = [result for result in each(results) if isinstance(result, Findings)]
    measured = [result for result in each(results) if result.estimates or result.claims]
    if len(found) != 1 or {*measured} != {r for r in found[0].results if r.estimates or r.claims}:
        raise InputError(
            "Some of these results have not been judged. After the last measure, run "
            '`results["findings"] = judge(results)`.'
        )
    return found[0]
