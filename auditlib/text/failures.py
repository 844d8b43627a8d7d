"""What a server's error means for a run, and how to say it without a key in it."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from auditlib.errors import InputError
from auditlib.settings.probe import Model
from auditlib.text.transcript import Record

KEY_VARIABLES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
_FIXES = {
    r"top_logprobs|more than \d+ logprobs|max allowed": (
        "Set `top_logprobs: 5` under `model`, or else `logprobs: false`."
    ),
    r"log.?prob": "Set `logprobs: false` under `model`.",
    r"temperature": "Remove `temperature` under `model`.",
}
"""For a parameter that the server names in its refusal, the setting to change."""
_BLOCKED = r"content[_ ]filter|content_policy|ResponsibleAI|^invalid_prompt|\bmoderated\b"
"""How Azure, Anthropic, OpenAI and OpenRouter say that a filter stopped a prompt."""


class Failure(Exception):
    """A call that got no answer. `wait` is the pause that the server asked for, in seconds."""

    def __init__(self, message: str, *, retry: bool = True, wait: float = 0) -> None:
        super().__init__(message)
        self.retry, self.wait = retry, wait


def is_providers_own(model: Model) -> bool:
    address = urlsplit(model.base_url or "")
    return not model.base_url or address[:2] == ("https", f"api.{model.provider}.com")


def key_variables(model: Model) -> list[str]:
    """The environment variables whose values go to this model's server. A provider's default key
    goes to its own host alone."""
    if model.provider in KEY_VARIABLES:
        default = [KEY_VARIABLES[model.provider]] if is_providers_own(model) else []
        return [model.api_key_env] if model.api_key_env else default
    return list(model.headers_env.values())


def without_keys(content: Any, model: Model) -> Any:
    """A server or a function may echo a key, in an error or anywhere else."""
    if isinstance(content, str):
        for variable in (model.api_key_env or "", *key_variables(model), *KEY_VARIABLES.values()):
            *_, key = "", *os.environ.get(variable, "").split()  # "Bearer" is no secret
            content = content.replace(key, "[key]") if len(key) >= 8 else content
        return content
    if isinstance(content, list):
        return [without_keys(item, model) for item in content]
    if isinstance(content, dict):
        clean = {k: v if k == "logprobs" else without_keys(v, model) for k, v in content.items()}
        if clean.get("reply") != content.get("reply"):
            clean.pop("logprobs", None)  # they spell the reply out
        return clean
    return content


def of_status(status: int, body: str, headers: Mapping[str, str], model: Model) -> Record:
    """The record of a prompt that a filter blocked. Any other error is raised: as an InputError if
    every call would meet it, and otherwise as a Failure."""
    variables = (
        " and ".join(key_variables(model)) or f"`{'headers_env' if model.url else 'api_key_env'}`"
    )
    code, reason = _reason(without_keys(body, model))
    said = f"HTTP {status}: {reason}"
    if status in (400, 403) and re.search(_BLOCKED, f"{code} {reason}"):
        return {"reply": "", "version": "", "refused": True, "blocked": reason}
    if 300 <= status < 400:
        setting = "url" if model.url else "base_url"
        raise InputError(
            f"The server redirects the request (HTTP {status}). That is never followed, since the "
            f"key and the texts would go with it. Give its final address as `{setting}`."
        )
    if status == 401:  # the body may quote part of the key
        raise InputError(f"The server refused the key (HTTP 401). Check {variables}.")
    if status == 404:
        where = (
            "`url`"
            if model.url
            else "`name` and `base_url`, which for the OpenAI protocol usually ends in /v1"
        )
        raise InputError(
            f'The server does not serve "{model.name}" at that address ({said}) Check {where}.'
        )
    if status == 402 or "insufficient_quota" in code or "credit balance" in reason:
        raise InputError(f"The account is out of credit ({said}) Top it up, and run this again.")
    fix = next((fix for name, fix in _FIXES.items() if re.search(name, reason, re.I)), "")
    named = [name for name in model.extra if re.search(rf"\b{re.escape(name)}\b", reason)]
    fix = f"Check `{named[0]}` under `extra_body`." if named else fix
    if status in (400, 403, 422) and fix and not model.url and "context" not in reason:
        raise InputError(f"The server rejects a parameter ({said}) {fix}")
    if status == 403:
        raise InputError(f"The server forbids this ({said}) Check the account, and {variables}.")
    lasting = "too large" in reason  # llama.cpp says so with a 500
    again = status in (408, 409, 429) or (status >= 500 and not lasting)
    raise Failure(said, retry=again, wait=_wait(headers))


def _reason(body: str) -> tuple[str, str]:
    """An error's codes, and its message with any part of a key masked."""
    code, message = "", body
    with suppress(ValueError, TypeError, LookupError, AttributeError, RecursionError):
        error = (content := json.loads(body)).get("error", content)
        inner = error.get("innererror") or {}
        flagged = "moderated" if (error.get("metadata") or {}).get("reasons") else ""
        code, message = (
            f"{error.get('code')} {error.get('type')} {inner.get('code')} {flagged}",
            str(error["message"]),
        )
    return code, re.sub(r"\S*\*{3}\S*|\bsk-\S+", "[key]", " ".join(message.split()))[:300]


def _wait(headers: Mapping[str, str]) -> float:
    for name, each_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) / each_second
    return 0
