"""A measure is written for one tool. These decorators apply it to each tool of an audit."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, TypeVar, cast

from auditlib.results.result import Basis, Section
from auditlib.results.tools import R, by_tool
from auditlib.tally import Tally

F = TypeVar("F", bound=Callable[..., Any])
RATES = "decision", "score", "above_median", "tier", "stages"


def based(result: R, tally: Tally, given: Mapping[str, Any]) -> R:
    """The result, with a record of what it was given: these keywords, or else the tally's rules."""
    rules = vars(tally.rules) | {name: v for name, v in given.items() if v is not None}
    rules = {name: rules[name] for name in vars(tally.rules)}
    result.bases = [Basis(tally.tool, int(tally.count.sum()), tally.imagined, rules)]
    return result


def of_each_tool(*needs: str) -> Callable[[F], F]:
    """For a function from a Tally to a result. Tools that lack any of `needs` are passed over."""

    def decorate(measure: F) -> F:
        @wraps(measure)
        def call(tally: Tally, *args: Any, **kwargs: Any) -> Any:
            tools = {name: own for name, own in tally.tools.items() if own.has(*needs)}
            tools = tools or {tally.tool: tally}
            found = {
                name: based(measure(own, *args, **kwargs), own, kwargs)
                for name, own in tools.items()
            }
            return by_tool(found)

        return cast(F, call)

    return decorate


def of_each_rated_tool(measure: F) -> F:
    """For a measure of rates. A tool that gives only an amount is passed over."""

    @wraps(measure)
    def call(tally: Tally, *args: Any, **kwargs: Any) -> Any:
        tools = tally.tools or {tally.tool: tally}
        rated = {
            name: based(measure(own, *args, **kwargs), own, kwargs)
            for name, own in tools.items()
            if any(map(own.has, RATES)) or not own.has("amount")
        }
        return by_tool(rated) if rated else Section([])

    return cast(F, call)


def outcomes_of_each(*any_of: str) -> Callable[[F], F]:
    """For a function from a Tally to outcomes. With several tools it gives them all, in a list."""

    def decorate(outcomes: F) -> F:
        @wraps(outcomes)
        def call(tally: Tally, *args: Any, **kwargs: Any) -> Any:
            if not (tools := [own for own in tally.tools.values() if any(map(own.has, any_of))]):
                return outcomes(tally, *args, **kwargs)
            found = (outcomes(own, *args, **kwargs) for own in tools)
            return [one for own in found for one in (own if isinstance(own, list) else [own])]

        return cast(F, call)

    return decorate
