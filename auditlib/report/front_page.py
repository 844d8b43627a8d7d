"""The summary's one page on gaps: the conclusions, a table, a picture, and what is left open."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from auditlib.measures.impact.result import leading
from auditlib.measures.impact.tables import RatioTable, Why
from auditlib.report.picture import front_picture
from auditlib.results import words as w
from auditlib.results.claims import Claim, Prominent, Verdict
from auditlib.results.conclusions import Conclusion, Focus
from auditlib.results.exhibits import Bullets, Exhibit, Headline, Paragraph
from auditlib.results.figures import Estimate, defined
from auditlib.results.judge import Findings
from auditlib.results.sentences import GapRow, gaps_table, sentence
from auditlib.results.views import place
from auditlib.settings.terms import Rules, Terms

MOST_SENTENCES, MOST_REMARKS, MOST_NAMES = 3, 3, 4
ToolsRatio = tuple[str, Estimate]


def in_order(conclusions: Sequence[Conclusion], lead: Sequence[str]) -> list[Conclusion]:
    """With the one that the auditor chose first."""
    chosen = [conclusion for conclusion in conclusions if lead and conclusion.is_about(lead)][:1]
    return [*dict.fromkeys([*chosen, *conclusions])]


class FrontPage:
    def __init__(
        self, judged: Findings, tables: Sequence[RatioTable], rules: Rules, lead: Sequence[str]
    ) -> None:
        self.judged, self.tables, self.rules = judged, tables, rules
        self.conclusions = in_order(judged.conclusions, lead)
        self._told = [conclusion.focus for conclusion in self.conclusions]
        self.alone = [*self._taken_alone()]
        claims = [*(conclusion.lead for conclusion in self.conclusions), *self.alone]
        self.lines: list[GapRow] = [*map(judged.line, claims)]

    def _is_new(self, claim: Claim) -> bool:
        """A flagged ratio is not told by a conclusion that has no ratio."""
        focus, flagged = Focus.of(claim), claim.shown.status == "flag"
        mute = [c.focus for c in self.conclusions if flagged and not c.lead.gap.outcome.threshold]
        told = Counter(self._told) - Counter(mute)
        return not any(focus == other or focus.steps_under(other) for other in told)

    def _of_the_whole(self, answer: Verdict) -> list[Claim]:
        """Those with this answer. One attribute comes before two."""
        found = (c for c in self.judged.tested if self.judged.verdicts.on(c.figure) is answer)
        whole = (claim for claim in found if not place(claim.figure.within))
        return sorted(whole, key=lambda claim: len(claim.figure.group))

    def _taken_alone(self) -> Iterator[Claim]:
        """Those that the other side will raise: flagged, or against a group named in advance."""
        for claim in self._of_the_whole(Verdict.ALONE):
            e = claim.figure
            named = e.reference and e.reference.items() <= self.rules.reference.items()
            raised = claim.shown.status == "flag" or (
                named and claim.gap.ahead.group == e.reference
            )
            if raised and self._is_new(claim):
                self._told.append(Focus.of(claim))
                yield claim

    def _answers(self, conclusion: Conclusion, later: Sequence[Prominent]) -> list[Prominent]:
        """The later remarks that are about one of its own findings."""
        own = [(c.figure.metric, c.gap.behind.group, c.figure.within) for c in conclusion.claims]
        return [f for f in later if (f.metric, f.group, f.within) in own]

    def headlines(self, later: Sequence[Prominent] = ()) -> Iterator[Exhibit]:
        if not self.judged.tested:
            why = "nothing could be tested, so this audit says nothing about gaps."
            yield Headline(why, lead="Not assessed:")
            return
        count = len(self.conclusions)
        if count:
            some = f" These are the first {MOST_SENTENCES}." if count > MOST_SENTENCES else ""
            yield Paragraph(f"{w.counted(count, 'gap is', 'gaps are')} more than chance.{some}")
        else:
            whom = "against a protected group" if self._unprotected else "between groups"
            yield Headline("", lead=f"No gap {whom} is shown to be more than chance.")
        for conclusion in self.conclusions[:MOST_SENTENCES]:
            first = sentence(conclusion.lead.gap)
            yield Headline(self.judged.text_of(conclusion).removeprefix(first).strip(), lead=first)
            yield from (Paragraph(remark.text) for remark in self._answers(conclusion, later))
        concluded = {conclusion.focus.tool for conclusion in self.conclusions}
        clear = [tool for tool in self._tools if tool not in concluded and any(concluded)]
        alone = "The table also has what would be more than chance only if taken alone."
        if text := w.sentences(
            f"No gap is shown in {w.listed(clear)}." if clear else "", alone if self.alone else ""
        ):
            yield Paragraph(text)

    @property
    def _tools(self) -> list[str]:
        tools = (claim.figure.within.get("tool") for claim in self.judged.tested)
        return [*dict.fromkeys(str(tool) for tool in tools if tool)]

    def figures(self) -> Iterator[Exhibit]:
        """A language model's picture is its typical pair of versions, if it has one."""
        if self.lines:
            yield gaps_table("The gaps", self.lines, self.judged.verdicts, self.judged.notes)
        leads = [conclusion.lead for conclusion in self.conclusions]
        others = [claim for conclusion in self.conclusions for claim in conclusion.claims[1:]]
        first = (claim for conclusion in self.conclusions[:1] for claim in conclusion.claims)
        examples = (result.example(claim) for claim in first for result in self.judged.results)
        if example := next(filter(None, examples), None):
            yield example
        else:
            yield from front_picture(self.tables, self.judged, [*leads, *others])

    def beside(self, later: Sequence[Prominent]) -> Iterator[Bullets]:
        """What is ruled out, what could not be told, and whatever changes how to read the rest."""
        flags = (claim for claim in self._of_the_whole(Verdict.NO) if claim.shown.status == "flag")
        told = {(focus.tool, focus.group) for focus in self._told}
        rest = [(tool, e) for tool, e in self._main_ratios() if (tool, e.key[1]) not in told]
        limit = self.tables[0].rules.limit if self.tables else self.rules.limit
        overall = " overall" if any(focus.part for focus in self._told) else ""
        lists = {
            f"Under {limit} in some table, but not shown to be more than chance": [
                (claim.gap.tool, claim.shown) for claim in flags if self._is_new(claim)
            ],
            f"Under {limit}, but not protected by the framework": self._unprotected,
            f"A true ratio under {limit} is ruled out{overall}": [
                (tool, e) for tool, e in rest if e.evidence == "above"
            ],
            f"A true ratio under {limit} is neither shown nor ruled out": [
                (tool, e)
                for tool, e in rest
                if e.evidence == "inconclusive" or e.reason is Why.SMALL
            ],
        }
        texts = [f"{lead}: {self._names(found)}." for lead, found in lists.items() if found]
        texts += self._bad_result(told)
        remarks = [f.text for f in self.judged.remarked if isinstance(f, Prominent)]
        said = [f for c in self.conclusions[:MOST_SENTENCES] for f in self._answers(c, later)]
        texts += [
            *(finding.text for finding in later if finding not in said),
            *remarks[:MOST_REMARKS],
        ]
        if more := len(remarks[MOST_REMARKS:]):
            texts.append(f"The first appendix has {w.counted(more, 'more remark')}.")
        if texts:
            yield Bullets(texts)

    def _bad_result(self, told: Collection[object]) -> Iterator[str]:
        """Where it is rare, a ratio near 1 for everyone else can hide a large gap in it."""
        said = []
        for table in (own for own in self.tables if len(own.by) == 1):
            tool = table.outcome.tally.tool
            ratios = (e for i, (_, e) in table.adverse.items() if table.rows[i].protected)
            if untold := [e for e in ratios if e.high and (tool, e.key[1]) not in told]:
                e = max(untold, key=lambda e: defined(e.high))
                said.append(
                    w.sentences(
                        f"{e.high:.1f} times as common for",
                        self._names([("", e)]),
                        tool and f"({tool})",
                    )
                )
        if said:
            yield f"The bad result could still be {'; '.join(said[:MOST_NAMES])}."

    def _main_ratios(self) -> Iterator[ToolsRatio]:
        """By one attribute at a time, in each tool's leading outcome."""
        for tool in dict.fromkeys(table.outcome.tally.tool for table in self.tables):
            main = leading([table for table in self.tables if table.outcome.tally.tool == tool])
            for table in [table for table in main if len(table.by) == 1] or main:
                rows = table.rows if table.reference and table.outcome.examined else []
                yield from (
                    (tool, r.ratio) for r in rows if r.protected and r.rate is not table.reference
                )

    @property
    def _unprotected(self) -> list[ToolsRatio]:
        return [
            (table.outcome.tally.tool, ratio)
            for table in self.tables
            for _, ratio, protected in table.rows
            if not protected and ratio.value is not None and ratio.value < table.rules.threshold
        ]

    def _names(self, found: Sequence[ToolsRatio]) -> str:
        """Intersections are only counted, if there are several."""
        said, terms = [], self.tables[0].outcome.tally.terms if self.tables else Terms()
        for tool in dict.fromkeys(tool for tool, _ in found):
            groups = {terms.label(e.group): len(e.group) for of, e in found if of == tool}
            crossed = [name for name, attributes in groups.items() if attributes > 1]
            names = [name for name in groups if name not in crossed]
            names += [f"{len(crossed):,} intersections"] if crossed[1:] else crossed
            said.append(w.sentences(tool and f"in “{tool}”,", w.groups(names, MOST_NAMES)))
        return ". ".join([*said[:1], *map(w.capital, said[1:])])
