"""The arguments of public functions, checked against their annotations."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import ParamSpec, TypeVar

from pydantic import ConfigDict, ValidationError, validate_call

from auditlib.errors import InputError, suggestion

P = ParamSpec("P")
R = TypeVar("R")
_CONFIG = ConfigDict(arbitrary_types_allowed=True, defer_build=True)


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Read "no" as False and "0.8" as 0.8, and refuse an argument of another kind."""
    validated, names = validate_call(config=_CONFIG)(function), [*signature(function).parameters]

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return validated(*args, **kwargs)
        except ValidationError as error:
            fault = error.errors()[0]
            if error.title != function.__qualname__ or "positional" in fault["type"]:
                raise
            at = fault["loc"][0]
            name = names[at] if isinstance(at, int) else at
            if name not in names:
                hint = suggestion(name, (own for own in names if own != "self"))
                raise InputError(f"`{name}` is not an argument. {hint}") from None
            # The message never shows the value, which could be a frame of people's records.
            raise InputError(f"`{name}`: {fault['msg']}.") from None

    return call
