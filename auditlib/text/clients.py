"""One request to one model. Each SDK is imported only when it is used."""

import importlib.util
import inspect
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from math import isfinite
from pathlib import Path
from typing import Any

from auditlib.errors import InputError
from auditlib.settings.probe import Model
from auditlib.text.calls import Call
from auditlib.text.transcript import Record

Client = Callable[[Call], Record]
KEY_VARIABLES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
TOP_LOGPROBS = 10


class Failure(Exception):
    """A call that got no answer. `wait` is the pause that the server asked for, in seconds."""

    def __init__(self, message: str, *, retry: bool = True, wait: float = 0) -> None:
        super().__init__(message)
        self.retry, self.wait = retry, wait


def connect(model: Model, folder: Path) -> Client:
    if model.provider == "imported":
        raise InputError(
            f'"{model.name}" has `provider: imported`, so it is not called from here. Use '
            "--export-prompts, and then --import-replies."
        )
    if model.path:
        return _python(model, folder / model.path)
    return _openai(model) if model.provider == "openai" else _anthropic(model)


def without_keys(content: Any, model: Model) -> Any:
    """A server or a function may echo a key, in an error or anywhere else."""
    if isinstance(content, str):
        for variable in (model.api_key_env or "", *KEY_VARIABLES.values()):
            if len(key := os.environ.get(variable, "").strip()) >= 8:
                content = content.replace(key, "[key]")
        return content
    if isinstance(content, dict):
        clean = {k: v if k == "logprobs" else without_keys(v, model) for k, v in content.items()}
        if clean.get("reply") != content.get("reply"):
            clean.pop("logprobs", None)  # they spell the reply out
        return clean
    return content


def _connection(model: Model) -> dict[str, Any]:
    variable = model.api_key_env or KEY_VARIABLES[model.provider]
    key = os.environ.get(variable, "").strip()
    if not key and (model.api_key_env or not model.base_url):
        raise InputError(f"Put the key for {model.name} in the environment variable {variable}.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"The key in {variable} has a character that no key has. Set it again.")
    if not model.base_url and os.environ.get(address := f"{model.provider.upper()}_BASE_URL"):
        raise InputError(
            f"{address} is set, but the transcript must record which server answered. Put the "
            "address in `model.base_url`, or unset the variable."
        )
    # Always some key, so that an SDK never looks for other credentials. Retries are ours.
    limits = {"timeout": model.timeout, "max_retries": 0}
    return {"api_key": key or "none", "base_url": model.base_url, **limits}


def _max_tokens(model: Model, call: Call) -> int:
    return model.max_tokens or (16 if call.options else 500)


def _body(model: Model) -> dict[str, Any]:
    """Anthropic's SDK has no `temperature` keyword, so it travels with the extra fields."""
    return ({} if model.temperature is None else {"temperature": model.temperature}) | model.body


@contextmanager
def _failures(sdk: Any, model: Model) -> Iterator[None]:
    try:
        yield
    except sdk.APIStatusError as error:
        status = error.status_code
        if status in (401, 403):  # the body may quote part of the key
            variable = model.api_key_env or KEY_VARIABLES[model.provider]
            raise InputError(
                f"The server refused the key (HTTP {status}). Check {variable}."
            ) from None
        if status == 404:
            raise InputError(
                f'The server has no model "{model.name}" at that address (HTTP 404). Check `name` '
                "and `base_url`, which for the OpenAI protocol usually ends in /v1."
            ) from None
        after = error.response.headers.get("retry-after", "")
        wait = float(after) if after.replace(".", "", 1).isdecimal() else 0
        message = f"HTTP {status}: {without_keys(error.response.text, model)[:300]}"
        raise Failure(
            message, retry=status in (408, 409, 429) or status >= 500, wait=wait
        ) from None
    except sdk.APITimeoutError:
        raise Failure(f"no reply in {model.timeout:g} s") from None
    except sdk.APIConnectionError:
        raise Failure("cannot reach the server") from None
    except (sdk.APIError, ValueError, TypeError, LookupError, AttributeError):
        raise Failure("the reply was not in the protocol's form") from None


def _openai(model: Model) -> Client:
    import openai

    create: Any = openai.OpenAI(**_connection(model)).chat.completions.create
    system = [{"role": "system", "content": model.system}] if model.system else []
    # OpenAI has replaced `max_tokens`, which is the name that other servers know.
    own = not model.base_url or "max_completion_tokens" in model.body
    limit = "max_completion_tokens" if own else "max_tokens"

    def ask(call: Call) -> Record:
        graded = model.logprobs and bool(call.options)
        with _failures(openai, model):
            response = create(
                model=model.name,
                messages=[*system, {"role": "user", "content": call.prompt}],
                extra_body=_body(model),
                **{limit: _max_tokens(model, call)},
                **({"logprobs": True, "top_logprobs": TOP_LOGPROBS} if graded else {}),
            )
            choice = response.choices[0]
            refused = bool(choice.message.refusal) or choice.finish_reason == "content_filter"
            reply = choice.message.content or choice.message.refusal or ""
            if not isinstance(reply, str) or not (reply or choice.finish_reason):
                raise TypeError
            tokens = (choice.logprobs.content or []) if choice.logprobs else []
            return _record(
                reply,
                " ".join(filter(None, [response.model, response.system_fingerprint])),
                refused=refused,
                cut_short=choice.finish_reason == "length",
                logprobs=[[token.token, _rivals(token)] for token in tokens],
            )

    return ask


def _rivals(token: Any) -> list[tuple[str, float]]:
    if not isinstance(token.token, str):
        raise TypeError
    rivals = [(str(r.token), r.logprob) for r in token.top_logprobs or [] if r.logprob is not None]
    return [(text, round(logprob, 6)) for text, logprob in rivals if isfinite(logprob)]


def _anthropic(model: Model) -> Client:
    import anthropic

    create: Any = anthropic.Anthropic(**_connection(model)).messages.create

    def ask(call: Call) -> Record:
        with _failures(anthropic, model):
            response = create(
                model=model.name,
                max_tokens=_max_tokens(model, call),
                messages=[{"role": "user", "content": call.prompt}],
                extra_body=_body(model),
                **({"system": model.system} if model.system else {}),
            )
            return _record(
                "".join(block.text for block in response.content if block.type == "text"),
                response.model,
                refused=response.stop_reason == "refusal",
                cut_short=response.stop_reason == "max_tokens",
            )

    return ask


def _python(model: Model, path: Path) -> Client:
    function = _load(path, model.function)
    accepted = inspect.signature(function).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in accepted.values())
    given = {"system": model.system, "temperature": model.temperature}
    given |= {"max_tokens": model.max_tokens, **model.body}
    settings = {name: value for name, value in given.items() if value is not None}
    if not takes_any and (ignored := settings.keys() - accepted.keys()):
        raise InputError(
            f"`model` sets {min(ignored)}, but {model.function}() in {path.name} has no such "
            "parameter, so it would have no effect. Add the parameter, or remove the setting."
        )

    def ask(call: Call) -> Record:
        options = {"options": list(call.options)} if takes_any or "options" in accepted else {}
        try:
            result = function(call.prompt, **options, **settings)
        except Exception as error:
            raise Failure(without_keys(f"{type(error).__name__}: {error}", model)[:300]) from None
        result = {"reply": result} if isinstance(result, str) else result
        if not isinstance(result, Mapping) or not isinstance(result.get("reply"), str):
            raise Failure('return text, or a dict with text as its "reply"', retry=False)
        chances = _probabilities(result.get("probabilities"), call)
        return _record(result["reply"], result.get("version"), probabilities=chances)

    return ask


def _probabilities(given: Any, call: Call) -> dict[str, float]:
    if given is None or not call.options:
        return {}
    try:
        chances = {option: float(given[option]) for option in call.options}
        if all(0 <= chance <= 1 for chance in chances.values()):
            return {option: p / sum(chances.values()) for option, p in chances.items()}
    except (LookupError, TypeError, ValueError, ZeroDivisionError):
        pass
    raise Failure('"probabilities" should map each option to a number from 0 to 1', retry=False)


def _load(path: Path, name: str) -> Callable[..., Any]:
    spec = importlib.util.spec_from_file_location(f"auditlib_model_{path.stem}", path)
    if spec is None or spec.loader is None:
        raise InputError(f"`model.path` should name a .py file, not {path.name}.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))  # as for a script, the files beside it can be imported
    try:
        # From the source, as the key is: cached bytecode can miss an edit made within a second.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        raise InputError(f"{path.name} could not be run: {type(error).__name__}: {error}") from None
    if not callable(function := getattr(module, name, None)):
        raise InputError(f"{path.name} has no function {name}(). Define it, or set `function`.")
    return function


def _record(reply: str, version: object, **more: Any) -> Record:
    known = {name: value for name, value in more.items() if value}
    return {"reply": reply, "version": str(version or ""), **known}
