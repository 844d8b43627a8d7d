"""YAML files read as text, and validated with messages that name the cause and the fix."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    ValidationError,
)
from pydantic_core import CoreSchema, core_schema

from auditlib import descriptions
from auditlib.disk import read_text
from auditlib.errors import InputError, suggestion

MAX_YAML_BYTES = 1_000_000
MAX_YAML_DEPTH = 20
MAX_YAML_VALUES = 100_000


class Settings(BaseModel):
    """A block of settings. Unknown keys are errors; docstrings become the JSON Schema's text."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=descriptions.wanted,
        allow_inf_nan=False,
        defer_build=True,
    )


@dataclass(frozen=True)
class Shorthand:
    """Lets `name: value` stand for `name: {key: value}`."""

    key: str

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        def expand(value: object) -> object:
            return {self.key: value} if isinstance(value, str | list) else value

        return core_schema.no_info_before_validator_function(expand, handler(source))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        return {"anyOf": [{"type": ["string", "number", "boolean", "array"]}, handler(schema)]}


@dataclass(frozen=True)
class Label:
    """What the workbook calls a setting, if not its own name; and any special control for it."""

    text: str = ""
    control: Literal["", "column", "long", "file", "bundle"] = ""


def as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _as_fraction(value: object) -> object:
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", value.strip()):
        raise ValueError(f'write "{value}" with no comma: it could be thousands or a decimal.')
    text = value.strip().replace(",", ".")
    return f"{text[:-1].strip()}e-2" if text.endswith("%") else text


def as_date(value: str) -> dt.date:
    """Only year-month-day. Left alone, pydantic would read 2026 as seconds since 1970."""
    try:
        return dt.datetime.strptime(value.strip().replace("/", "-"), "%Y-%m-%d").date()
    except ValueError:
        raise ValueError(f'write "{value}" as year-month-day, such as 2026-03-31.') from None


def _as_date(value: object) -> object:
    return as_date(value) if isinstance(value, str) else value


def _as_bound(value: object) -> object:
    if not isinstance(value, str) or re.match(r"\d+[-/]", value):
        return _as_date(value)
    return float(str(_as_fraction(value)))


def _as_keyword(value: object) -> object:
    return "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else value


KEYWORD = BeforeValidator(_as_keyword, json_schema_input_type=str)
"""Lets `Partly met` stand for `partly_met`."""
Texts = Annotated[
    list[str], BeforeValidator(as_list, json_schema_input_type=str | float | bool | list[Any])
]
"""A list of text, where one item may be written without brackets."""
Number = Annotated[float, BeforeValidator(_as_fraction, json_schema_input_type=float | str)]
"""A number, which may be written 0.8, 0,8 or 80%."""

Date = Annotated[dt.date, BeforeValidator(_as_date)]

Bound = Annotated[float | dt.date, BeforeValidator(_as_bound, json_schema_input_type=float | str)]

S = TypeVar("S", bound=BaseModel)


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML mapping whose scalars stay text, so that `no`, `010` and `1.10` survive.

    A key with no value is left out, as if it had not been written.
    """
    try:
        text = read_text(path, MAX_YAML_BYTES).replace("\N{NO-BREAK SPACE}", " ")  # as pasted
        _check_depth(text)
        content = _plain(yaml.compose(text, yaml.CBaseLoader), path.name)
    except RecursionError:
        raise InputError(f"{path.name} is nested over {MAX_YAML_DEPTH} levels deep.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path.name}, line {line}: this is not valid YAML ({error.problem}). Indent with "
            "spaces, and put single quotation marks around text that holds : # \\ or brackets."
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{path.name} is not a YAML text file.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path.name} should hold YAML lines such as `framework: custom`.")
    return content


def _check_depth(text: str) -> None:
    """Before the parser recurses into it."""
    depth = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_YAML_DEPTH:
            raise RecursionError


def _plain(root: yaml.Node | None, name: str) -> Any:
    budget = iter(range(MAX_YAML_VALUES))

    def convert(node: yaml.Node, depth: int) -> Any:
        if depth > MAX_YAML_DEPTH:  # through aliases
            raise RecursionError
        if next(budget, None) is None:
            raise InputError(f"{name} expands to over {MAX_YAML_VALUES:,} values, the limit.")
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in ("", "~", "null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, depth + 1) for item in node.value]
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            where = f"{name}, line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{where}: put quotation marks around text that starts with {{.")
            if key.value in mapping:
                raise InputError(f"{where}: `{key.value}` is given twice. Keep one.")
            mapping[key.value] = convert(value, depth + 1)
        return {key: value for key, value in mapping.items() if value is not None}

    return None if root is None else convert(root, 0)


def validate(model: type[S], content: object, source: str) -> S:
    """`content` as a `model`, or an InputError with a line for each fault."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        faults = error.errors()
        # A misspelt key also makes the right one look missing.
        misspelt = [fault for fault in faults if fault["type"] == "extra_forbidden"]
        lines = [f"{source}: {_explain(model, fault)}" for fault in (misspelt or faults)[:8]]
        raise InputError("\n".join(dict.fromkeys(lines))) from None


_BLOCK = "It should be a block of `key: value` settings, with a space after each colon"
_PLAINER = {
    **dict.fromkeys(["model_type", "dict_type"], _BLOCK),
    **dict.fromkeys(["float_parsing", "finite_number"], "It should be a number"),
    "int_parsing": "It should be a whole number",
    "bool_parsing": "It should be yes or no",
    "too_short": "It needs at least {min_length}",
    "too_long": "It can have at most {max_length}",
    "string_too_short": "It cannot be empty",
    "string_too_long": "It can have at most {max_length} characters",
}


def _explain(model: type[BaseModel], fault: Mapping[str, Any]) -> str:
    path = [str(part) for part in fault["loc"]]
    key, kind, given = ".".join(path), fault["type"], fault["input"]
    if kind == "extra_forbidden":
        return f"`{key}` is not a setting. {_where_it_belongs(model, path)}"
    if kind == "missing":
        block = f", unless you clear the rest of `{'.'.join(path[:-1])}`" if path[2:] else ""
        return f"`{key}` is missing. Add it{block}."
    if kind == "value_error":
        return (f"`{key}`: " if key else "") + str(fault["ctx"]["error"])
    wanted = fault["msg"].replace("Input should", "It should")
    wanted = _PLAINER[kind].format(**fault.get("ctx", {})) if kind in _PLAINER else wanted
    if kind.startswith("less_than") and max(fault["ctx"].values()) <= 1:
        wanted += ". For a percentage, add the % sign"
    return f'`{key}` is "{str(given)[:60]}". {wanted}.'


def _where_it_belongs(model: type[BaseModel], path: list[str]) -> str:
    known = list(_keys(model))
    siblings = [key[-1] for key in known if _matches(key[:-1], path[:-1])]
    beside = suggestion(path[-1], siblings)
    if beside.startswith("Did"):
        return beside
    homes = {key[-1]: ".".join(key) for key in sorted(known, key=len, reverse=True)}
    elsewhere = suggestion(path[-1], homes)
    if elsewhere.startswith("Did"):
        home = homes[elsewhere.split('"')[1]]
        return f"{elsewhere} It is written as `{home}`."
    return beside


def _matches(key: tuple[str, ...], path: list[str]) -> bool:
    return len(key) == len(path) and all(a in (b, "*") for a, b in zip(key, path, strict=True))


def _keys(kind: Any, prefix: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Every key path under a type, with * for a list position or a name of the user's."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield (*prefix, name)
            yield from _keys(field.annotation, (*prefix, name))
    else:
        container = getattr(kind, "__origin__", None) in (list, dict)
        for argument in get_args(kind):
            yield from _keys(argument, (*prefix, "*") if container else prefix)
