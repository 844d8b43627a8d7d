"""The keys of an audit file that name other files."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from auditlib.settings.report import with_files

_PATH_KEYS = ("path", "transcript", "previous", "bundle", "data", "texts", "pairs")
"""`data` and `texts` hold a path when they are written in their short form."""
_USERS_OWN = (
    *("accept", "attributes", "where", "reference", "obligations", "population", "values"),
    *("extra_body", "body", "headers_env"),
)
"""Blocks whose keys are the user's own names."""


def portable(path: str) -> str:
    """A path that says nothing of this machine: an absolute one is cut to the file's name."""
    return Path(path).name if Path(path).expanduser().is_absolute() else path


def names_a_prompt(value: str) -> bool:
    return bool(re.fullmatch(r"(?i)[^{}\n]+\.(txt|md)", value.strip()))


def with_paths(content: Any, change: Callable[[str], str]) -> Any:
    """An audit file's content, with each path in it changed."""
    if isinstance(content, list):
        return [with_paths(item, change) for item in content]
    if not isinstance(content, dict):
        return content

    def changed(key: str, value: Any) -> Any:
        if isinstance(value, str):
            own_framework = key == "framework" and value.lower().endswith((".yml", ".yaml"))
            own_prompt = key == "prompt" and names_a_prompt(value)
            return change(value) if key in _PATH_KEYS or own_framework or own_prompt else value
        if key == "report" and isinstance(value, dict):
            named = {k: with_paths(own, change) for k, own in value.items() if k == "supersedes"}
            return with_files(value, change) | named
        return value if key in _USERS_OWN else with_paths(value, change)

    return {key: changed(key, value) for key, value in content.items()}
