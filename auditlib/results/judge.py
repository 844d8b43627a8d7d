"""The one place that decides what an audit establishes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from auditlib.errors import InputError
from auditlib.results import words as w
from auditlib.results.charts import Chart, figures_chart
from auditlib.results.claims import (
    HEADINGS,
    Certainty,
    Claim,
    Family,
    Finding,
    Prominent,
    Verdict,
    Verdicts,
)
from auditlib.results.conclusions import Conclusion, conclude
from auditlib.results.exhibits import Bullets, Column, Exhibit, Paragraph, Table
from auditlib.results.figures import METRICS, Estimate, group_label
from auditlib.results.frames import frame
from auditlib.results.gaps import Footnote, coded
from auditlib.results.result import Result, Results, each, stamp_of
from auditlib.results.sentences import GapRow, gaps_table, in_full, sentence
from auditlib.results.views import BOTTOM_LINE, dimension_in, place
from auditlib.stats.intervals import ALPHA
from auditlib.stats.significance import holm

SHARES = {
    Family.TABLES: (55, "Impact ratios in the whole data"),
    Family.SHORTLISTS: (3, "Shortlists, and a model's own decisions"),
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
MOST_ROWS = 40
"""Of one conclusion's findings, in a table."""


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
    in_family, overall, answers = (
        dict[object, float](),
        dict[object, float](),
        dict[object, Verdict](),
    )
    strictest, allowances = {}, []
    for name, tested in families.items():
        share, tables = SHARES[name][0] / present, Counter(c.table or c for c in tested)
        adjusted = holm([c.p for c in tested], [1 / tables[c.table or c] for c in tested])
        for claim, p in zip(tested, adjusted, strict=True):
            key = claim.figure.key
            in_family[key], overall[key] = p, min(p / share, 1)
            answers[key] = answers[claim.shown.key] = _answer(claim, p < ALPHA * share)
        strictest[name] = ALPHA * share / len(tables)
        upheld = sum(answers[claim.figure.key] is Verdict.YES for claim in tested)
        allowances.append(Allowance(SHARES[name][1], len(tables), ALPHA * share, upheld))
    verdicts = Verdicts(True, answers, in_family, strictest)
    return Findings(measured, claims, verdicts, overall, allowances)


def _answer(claim: Claim, survives: bool) -> Verdict:
    if survives and claim.borne_out:
        return Verdict.YES
    alone = claim.p < ALPHA if claim.alone is None else claim.alone
    return Verdict.ALONE if alone else Verdict.NO


def _once(claims: Iterable[Claim]) -> list[Claim]:
    """A figure that two results hold is one test."""
    first: dict[object, Claim] = {}
    for claim in claims:
        if (e := first.setdefault(claim.figure.key, claim).figure) != claim.figure:
            raise InputError(
                f"Two results have different figures for {e.label or 'everyone'} "
                f"({METRICS[e.metric].title}). Judge together only the results of one set of data "
                "and settings."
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

    @cached_property
    def stamp(self) -> str:
        return stamp_of(sorted(result.stamp for result in self.results))

    @cached_property
    def upheld(self) -> list[Claim]:
        """The established claims that are about groups."""
        return [c for c in self.tested if c.about_groups and self.verdicts.established(c.figure)]

    @cached_property
    def conclusions(self) -> list[Conclusion]:
        main = {claim for result in self.results if result.leads for claim in result.claims}
        return conclude(self.upheld, main.__contains__)

    def line(self, claim: Claim) -> GapRow:
        """With the same group's adjusted gap, if it has one and this is not it."""
        gap = claim.gap
        for other in self._adjusted if not (gap.view.controls or gap.part) else ():
            same = (other.gap.tool, other.gap.outcome.kind) == (gap.tool, gap.outcome.kind)
            pair = other.figure.group, other.figure.reference
            if same and (
                gap.behind.group == pair[0] or (gap.ahead.group, gap.behind.group) == pair
            ):
                return GapRow(claim, other)
        return GapRow(claim)

    @cached_property
    def _adjusted(self) -> list[Claim]:
        modelled = (c for c in self.tested if c.family in (Family.ADJUSTED, Family.AMOUNTS))
        return [claim for claim in modelled if claim.gap.view.controls]

    def text_of(self, conclusion: Conclusion) -> str:
        """Its sentence, and whether the gap remains when things are held equal."""
        (lead, closest), said = self.line(conclusion.lead), sentence(conclusion.lead.gap)
        held = f"It remains among those {lead.gap.held}." if lead.gap.held not in said else ""
        if closest:
            held = f"Like for like, {self._fate(lead, closest)}."
        alone = (
            "That accounts for the gap overall: elsewhere, none is shown."
            if conclusion.is_all
            else ""
        )
        stages = {c.figure.within.get("stage"): None for c in conclusion.claims[1:]}
        named = [f"“{stage}”" for stage in stages if stage not in (None, BOTTOM_LINE)]
        where = f"It is seen at the stage {w.listed(named)}." if named else ""
        return w.sentences(said, where, held, alone)

    def _fate(self, raw: Claim, adjusted: Claim) -> str:
        """An adjusted gap is to the reference, which need not be the group that is ahead."""
        shown, gap = self.verdicts.established(adjusted.figure), adjusted.gap
        same = gap.behind.group == raw.gap.behind.group
        other = (gap.ahead if same else gap.behind).group
        if other != raw.gap.ahead.group:
            return f"a gap behind {group_label(other)} is {'' if same and shown else 'not '}shown"
        return (
            f"it {'remains' if same else 'is reversed'}" if shown else "it is not shown to remain"
        )

    @cached_property
    def about_figures(self) -> dict[Claim, Finding]:
        """Every established claim, and every other flag in the whole data. That data is first."""
        found = {}
        for claim in sorted(self.tested, key=lambda claim: bool(dimension_in(claim.figure.within))):
            if certainty := self._certainty(claim):
                e, key = claim.shown if certainty == "possible" else claim.figure, claim.figure.key
                text = in_full(claim, self.verdicts.on(claim.figure), self.notes[key])
                about = e.metric, e.group, e.within, self.p_values[key], coded(self.notes[key])
                found[claim] = Finding(certainty, text, *about)
        return found

    def _certainty(self, claim: Claim) -> Certainty | None:
        if self.verdicts.established(claim.figure):
            return "established" if claim.about_groups else "context"
        flagged = claim.shown.status == "flag" and not place(claim.figure.within)
        return "possible" if flagged else None

    @cached_property
    def remarked(self) -> list[Finding]:
        """The findings that are no row of a table of gaps."""
        found: list[Finding] = [
            Prominent(**vars(f)) for f in self.about_figures.values() if f.certainty == "context"
        ]
        return found + [
            remark for result in self.results for remark in result.remarks(self.verdicts)
        ]

    @cached_property
    def items(self) -> list[Finding]:
        """Every finding, the most certain first."""
        found = [f for f in self.about_figures.values() if f.certainty != "context"] + self.remarked
        return sorted(found, key=lambda finding: list(HEADINGS).index(finding.certainty))

    @cached_property
    def figures(self) -> list[Estimate]:
        """Every result's figures, once each, and with its family and answer if it was tested."""
        family = {e.key: c.family.value for c in self.tested for e in (c.figure, c.shown)}
        found = {e.key: e for result in self.results for e in result.as_judged(self.verdicts)}
        return [
            replace(e, family=family[key], chance=self.verdicts.on(e).value) if key in family else e
            for key, e in found.items()
        ]

    def saved(self, conclusion: Conclusion) -> dict[str, object]:
        """As results.json has it."""
        lead = conclusion.lead
        return {
            "text": self.text_of(conclusion),
            "metric": lead.figure.metric,
            "group": lead.gap.behind.group,
            "within": lead.figure.within,
            "findings": [
                self._positions[id(self.about_figures[claim])] for claim in conclusion.findings
            ],
        }

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {id(finding): i for i, finding in enumerate(self.items)}

    def drawn(self) -> Chart | None:
        return figures_chart([claim.figure for claim in self.upheld or self.tested])

    def to_frame(self) -> pd.DataFrame:
        """A row for each finding."""
        return frame(self.items, Finding)

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if not self.upheld and self.families:
            yield Paragraph("No gap is shown to be more than chance.")
        if self.conclusions:
            yield Bullets([*map(self._what_stands_behind, self.conclusions)], lead="Conclusions")
        for certainty, heading in HEADINGS.items():
            if texts := [
                finding.text for finding in self.remarked if finding.certainty == certainty
            ]:
                yield Bullets(texts, lead=heading, appendix=True)
        for number, conclusion in enumerate(self.conclusions, 1):
            if (claims := conclusion.findings)[1:]:
                some = f": the first {MOST_ROWS} of {len(claims):,}" if claims[MOST_ROWS:] else ""
                caption, lines = (
                    f"The findings behind conclusion {number}{some}",
                    map(GapRow, claims[:MOST_ROWS]),
                )
                table = gaps_table(caption, [*lines], self.verdicts, self.notes)
                yield replace(table, appendix=True, printed=False)
        columns = [
            Column("Family of tests", "title"),
            Column("Tests", "tests", w.number),
            Column("Its share of the 5%", lambda family: f"{family.level * 100:.3g}%", str),
            Column("More than chance", "established", w.number),
        ]
        note = "A table of ratios is one test, and can show a gap for several groups."
        if any(claim.family is Family.EDITS for claim in self.tested):
            note += " An edit has a test for each of its measures, and one for unusable replies."
        if self.families:
            yield Table("What was tested", self.families, columns, note, appendix=True)

    def _what_stands_behind(self, conclusion: Conclusion) -> str:
        """Its text, and where else the gap is seen."""
        lead, others = conclusion.lead.gap, conclusion.findings[1:]
        where = {
            c.gap.outcome.title: None for c in others if c.gap.outcome.title != lead.outcome.title
        }
        seen = [f"“{title}”" for title in where]
        parts = {
            (dimension_in(c.figure.within), c.gap.part) for c in others if c.gap.part != lead.part
        }
        counts = Counter(dimension.noun for dimension, _ in parts if dimension)
        crossed = {
            frozenset(c.gap.behind.group.items())
            for c in others
            if len(c.gap.behind.group) > len(lead.behind.group)
        }
        seen += [w.counted(n, noun) for noun, n in sorted(counts.items())]
        seen += [w.counted(len(crossed), "intersection")] if crossed else []
        return w.sentences(
            self.text_of(conclusion), f"It is also seen in {w.listed(seen, 8)}." if seen else ""
        )

    def __repr__(self) -> str:
        lines = [*map(self.text_of, self.conclusions)] or [
            f"{f.certainty}: {f.text}" for f in self.items
        ]
        more = [f"And {len(lines) - 5:,} more, in to_frame()."] if lines[5:] else []
        return "\n".join(lines[:5] + more) or "No findings."

    def _ipython_display_(self) -> None:
        for result in self.results:
            result.show_again(self.verdicts)
        super()._ipython_display_()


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
