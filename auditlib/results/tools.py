"""One measure of several tools, as one result. Each figure gains its tool, as `within.tool`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast

import pandas as pd

from auditlib.errors import InputError
from auditlib.results.charts import Chart
from auditlib.results.claims import Claim, Finding, Verdict, Verdicts
from auditlib.results.exhibits import Exhibit, Heading, Table
from auditlib.results.figures import Caution, Estimate
from auditlib.results.gaps import StatedGap
from auditlib.results.result import Result, Results, each

R = TypeVar("R", bound=Result)


def by_tool(parts: Mapping[str, R]) -> R:
    """An audit's only tool has no name, and its result needs no wrapping."""
    return parts[""] if [*parts] == [""] else cast(R, ByTool(parts))


def unwrapped(results: Results) -> list[Result]:
    """The results, with each tool's own in place of one that has several."""
    parts = (own.tools.values() if isinstance(own, ByTool) else [own] for own in each(results))
    return [result for own in parts for result in own]


def _of(tool: str, figure: Estimate) -> Estimate:
    return replace(figure, within={"tool": tool, **figure.within})


def _key(tool: str, key: Any) -> object:
    metric, group, within = key
    return metric, group, within | {("tool", tool)}


def _without(tool: str, key: Any) -> object:
    """The key as that tool's own result has it, or None if it is another tool's."""
    metric, group, within = key
    return (metric, group, within - {("tool", tool)}) if ("tool", tool) in within else None


def _stated(tool: str, claim: Claim) -> StatedGap:
    return replace(claim.gap, tool=tool)


def answer_in(tool: str, verdicts: Verdicts) -> Callable[[Estimate], Verdict]:
    """The judge's answer on a figure as one tool's own result holds it."""
    return lambda figure: verdicts.on(_of(tool, figure) if tool else figure)


def parts_of(result: Result, verdicts: Verdicts) -> Iterable[tuple[str, Result, Verdicts]]:
    """Each tool's own result, with the verdicts under the keys that it knows its figures by."""
    return result._parts(verdicts) if isinstance(result, ByTool) else [("", result, verdicts)]


class ByTool(Result):
    """`tools` has each tool's own result, by its name."""

    def __init__(self, tools: Mapping[str, Result]) -> None:
        self.tools, named = tools, tools.items()
        self.estimates = [_of(tool, e) for tool, own in named for e in own.estimates]
        self.claims = [
            replace(
                claim,
                figure=_of(tool, claim.figure),
                beside=claim.beside and _of(tool, claim.beside),
                state=partial(_stated, tool, claim),
                table=claim.table and (tool, claim.table),
            )
            for tool, own in named
            for claim in own.claims
        ]
        self.footnotes = [(_key(t, k), note) for t, own in named for k, note in own.footnotes]
        self.bases = [basis for own in tools.values() for basis in own.bases]
        self.leads = any(own.leads for own in tools.values())

    def __getattr__(self, name: str) -> Any:
        """A sole tool's result also answers for its own attributes, such as `ratios`."""
        if name.startswith("_") or name == "tools":
            raise AttributeError(name)
        if len(self.tools) > 1:
            raise AttributeError(f"{name}: this result has several tools. Take one from `.tools`.")
        return getattr(next(iter(self.tools.values())), name)

    def _parts(self, verdicts: Verdicts) -> Iterator[tuple[str, Result, Verdicts]]:
        """A result also reads the verdicts on its tool's figures in other results."""
        for tool, own in self.tools.items():
            answers = {k: a for key, a in verdicts.answers.items() if (k := _without(tool, key))}
            p = {k: p for key, p in verdicts.in_family.items() if (k := _without(tool, key))}
            yield tool, own, replace(verdicts, answers=answers, in_family=p)

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        for tool, own, seen in self._parts(verdicts):
            shown = list(own.exhibits(seen))
            if body := [exhibit for exhibit in shown if not exhibit.appendix]:
                yield Heading(tool, printed=any(exhibit.printed for exhibit in body))
            for exhibit in shown:
                if isinstance(exhibit, Table | Chart):
                    exhibit = replace(exhibit, caption=f"{tool}. {exhibit.caption}")
                yield exhibit

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        for tool, own, seen in self._parts(verdicts):
            for found in own.remarks(seen):
                within = {"tool": tool, **(found.within or {})}
                yield replace(found, text=f"{tool}. {found.text}", within=within)

    def cautions(self, verdicts: Verdicts) -> Iterator[Caution]:
        for tool, own, seen in self._parts(verdicts):
            yield from (replace(c, message=f"{tool}. {c.message}") for c in own.cautions(seen))

    def to_frame(self) -> pd.DataFrame:
        """Each tool's own frame, with a first column for the tool."""
        frames = {tool: own.to_frame() for tool, own in self.tools.items()}
        found = pd.concat(frames, names=["tool"]).reset_index("tool")
        return found if any(found.index.names) else found.reset_index(drop=True)

    def drawn(self) -> Chart | None:
        first, *others = self.tools.values()
        if others:
            raise InputError('This result has several tools. Plot one: `.tools["NAME"].plot()`.')
        return first.drawn()
