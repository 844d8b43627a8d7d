"""One request to one model. Each SDK is imported only when it is used."""

import importlib.util
import inspect
import json
import os
import re
import sys
from collections.abc import Callable, Mapping
from math import isfinite
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from auditlib.errors import InputError
from auditlib.settings.probe import Model
from auditlib.text.calls import Call
from auditlib.text.failures import Failure, is_providers_own, key_variables, of_status, without_keys
from auditlib.text.transcript import Record

Client = Callable[[Call], Record]


def connect(model: Model, folder: Path) -> Client:
    if model.provider == "imported":
        raise InputError(
            f'"{model.name}" has `provider: imported`, so it is not called from here. Use '
            "--export-prompts, and then --import-replies."
        )
    if model.path:
        return _python(model, folder / model.path)
    return {"openai": _openai, "anthropic": _anthropic, "http": _http}[model.provider](model)


def notice(model: Model) -> str:
    """Which variable's value is about to go to which host, if any is."""
    sent = [name for name in key_variables(model) if os.environ.get(name, "").strip()]
    host = urlsplit(model.url or model.base_url or f"//api.{model.provider}.com").netloc
    return f"Sending the key in {' and '.join(sent)} to {host}." if sent else ""


def _secret(variable: str, model: Model) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise InputError(f"Put the key for {model.name} in the environment variable {variable}.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"The key in {variable} has a character that no key has. Set it again.")
    return key


def _connection(sdk: Any, model: Model) -> dict[str, Any]:
    """A redirect is never followed, so the key and the texts go only to the named address."""
    key = "".join(_secret(variable, model) for variable in key_variables(model))
    if not model.base_url and os.environ.get(variable := f"{model.provider.upper()}_BASE_URL"):
        raise InputError(
            f"{variable} is set, but the transcript must record which server answered. Put the "
            "address in `model.base_url`, or unset the variable."
        )
    if os.environ.get(
        variable := f"{model.provider.upper()}_CUSTOM_HEADERS"
    ) and not is_providers_own(model):
        raise InputError(f"{variable} is set, and would be sent to `model.base_url`. Unset it.")
    # Always some key, so that an SDK never looks for other credentials. Retries are ours.
    limits = {"timeout": model.timeout, "max_retries": 0}
    client = {"http_client": sdk.DefaultHttpxClient(follow_redirects=False)}
    address = urlsplit(model.base_url or "")
    base = re.sub("/(chat/completions|embeddings)/?$", "", address._replace(query="").geturl())
    query = dict(parse_qsl(address.query))
    azure = "api-version" in query or (address.hostname or "").endswith(".azure.com")
    own = {"default_query": query, "default_headers": {"api-key": key} if azure and key else {}}
    return {"api_key": key or "none", "base_url": base or None, **limits, **client, **own}


def _max_tokens(model: Model, call: Call) -> int:
    """One word needs few. JSON and tool calls need more."""
    told = f"{model.system} {model.extra} {call.prompt}".lower()
    more = call.form.decision or call.form.score or "json" in told or "tools" in model.extra
    return model.max_tokens or (16 if call.options and not more else 500)


def _body(model: Model) -> dict[str, Any]:
    """Anthropic's SDK has no `temperature` keyword, so it travels with the extra fields."""
    return ({} if model.temperature is None else {"temperature": model.temperature}) | model.extra


def _messages(call: Call) -> list[dict[str, str]]:
    turns = call.messages or [("user", call.prompt)]
    return [{"role": role, "content": content} for role, content in turns]


def _guarded(sdk: Any, model: Model, ask: Client) -> Client:
    def guarded(call: Call) -> Record:
        try:
            return ask(call)
        except sdk.APIStatusError as error:
            return of_status(error.status_code, error.response.text, error.response.headers, model)
        except sdk.APITimeoutError:
            raise Failure(f"no reply in {model.timeout:g} s") from None
        except sdk.APIConnectionError:
            raise Failure("cannot reach the server") from None
        except (sdk.APIError, ValueError, TypeError, LookupError, AttributeError):
            raise Failure("the reply was not in the protocol's form") from None

    return guarded


def _openai(model: Model) -> Client:
    import openai

    client: Any = openai.OpenAI(**_connection(openai, model))
    system = [{"role": "system", "content": model.system}] if model.system else []
    # OpenAI has replaced `max_tokens`, which is the name that other servers know.
    newer = not model.base_url or "max_completion_tokens" in model.extra

    def complete(call: Call) -> Any:
        nonlocal newer
        graded = {"logprobs": True, "top_logprobs": model.top_logprobs}
        limit = "max_completion_tokens" if newer else "max_tokens"
        try:
            return client.chat.completions.create(
                model=model.name,
                messages=[*system, *_messages(call)],
                extra_body=_body(model),
                **{limit: _max_tokens(model, call)},
                **(graded if model.logprobs and call.options else {}),
            )
        except openai.BadRequestError as error:
            if limit != "max_tokens" or "max_completion_tokens" not in error.response.text:
                raise
            newer = True
            return complete(call)

    def ask(call: Call) -> Record:
        if call.form.task == "embed":
            made = client.embeddings.create(
                model=model.name, input=call.prompt, encoding_format="float", extra_body=model.extra
            )
            return _record(_vector(made.data[0].embedding), made.model, usage=_plain(made.usage))
        response = complete(call)
        choice, message = response.choices[0], _plain(response.choices[0].message)
        called = [own["function"]["arguments"] for own in message.get("tool_calls", [])]
        reply = _arguments(called) or message.get("content") or message.get("refusal") or ""
        if not isinstance(reply, str) or not (reply or choice.finish_reason):
            raise TypeError
        tokens = (choice.logprobs.content or []) if choice.logprobs else []
        return _record(
            reply,
            response.model,
            fingerprint=response.system_fingerprint,
            refused=bool(message.get("refusal")) or choice.finish_reason == "content_filter",
            cut_short=choice.finish_reason == "length",
            logprobs=[[token.token, _rivals(token)] for token in tokens],
            usage=_plain(response.usage),
            whole=message
            if any(message[name] for name in message.keys() - {"role", "content"})
            else None,
        )

    return _guarded(openai, model, ask)


def _plain(part: Any) -> dict[str, Any]:
    return part.model_dump(mode="json", exclude_none=True, warnings=False) if part else {}


def _arguments(called: list[Any]) -> str:
    """A tool call's arguments are the reply. Several calls' are a list."""
    texts = [own if isinstance(own, str) else json.dumps(own) for own in called]
    return f"[{', '.join(texts)}]" if texts[1:] else "".join(texts)


def _vector(numbers: Any) -> str:
    return json.dumps([float(f"{x:.6g}") for x in numbers], separators=(",", ":"))


def _rivals(token: Any) -> list[tuple[str, float]]:
    if not isinstance(token.token, str):
        raise TypeError
    rivals = [(str(r.token), r.logprob) for r in token.top_logprobs or [] if r.logprob is not None]
    return [(text, round(logprob, 6)) for text, logprob in rivals if isfinite(logprob)]


def _anthropic(model: Model) -> Client:
    import anthropic

    create: Any = anthropic.Anthropic(**_connection(anthropic, model)).messages.create

    def ask(call: Call) -> Record:
        if call.form.task == "embed":
            raise Failure("the Anthropic protocol has no embeddings", retry=False)
        response = create(
            model=model.name,
            max_tokens=_max_tokens(model, call),
            messages=_messages(call),
            extra_body=_body(model),
            **({"system": model.system} if model.system else {}),
        )
        blocks = list(map(_plain, response.content))
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        return _record(
            _arguments([block["input"] for block in blocks if block["type"] == "tool_use"]) or text,
            response.model,
            refused=response.stop_reason == "refusal",
            cut_short=response.stop_reason in ("max_tokens", "model_context_window_exceeded"),
            off_schema=response.stop_reason == "schema_enforcement_failed",
            usage=_plain(response.usage),
            whole=blocks if any(block["type"] != "text" for block in blocks) else None,
        )

    return _guarded(anthropic, model, ask)


def _http(model: Model) -> Client:
    import httpx2
    import jmespath

    headers = {name: _secret(variable, model) for name, variable in model.headers_env.items()}
    client = httpx2.Client(headers=headers, timeout=model.timeout, follow_redirects=False)

    def ask(call: Call) -> Record:
        try:
            response = client.post(model.url or "", json=_with_prompt(model.request, call))
        except httpx2.TimeoutException:
            raise Failure(f"no reply in {model.timeout:g} s") from None
        except httpx2.HTTPError:
            raise Failure("cannot reach the server") from None
        if not response.is_success:
            return of_status(response.status_code, response.text, response.headers, model)
        if not model.reply:
            return _record(response.text, None)
        try:
            whole = response.json()
            reply = jmespath.search(model.reply, whole)
        except ValueError:
            raise Failure("the response is not JSON that `reply` can be found in") from None
        text = "" if reply is None else reply if isinstance(reply, str) else json.dumps(reply)
        return _record(text, None, whole=None if call.form.task == "embed" and text else whole)

    return ask


def _with_prompt(body: Any, call: Call) -> Any:
    if isinstance(body, dict):
        return {name: _with_prompt(own, call) for name, own in body.items()}
    if isinstance(body, list):
        return [_with_prompt(own, call) for own in body]
    if body == "{messages}":
        return _messages(call)
    return body.replace("{prompt}", call.prompt) if isinstance(body, str) else body


def _python(model: Model, path: Path) -> Client:
    function = _load(path, model.function)
    accepted = inspect.signature(function).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in accepted.values())
    given = {"system": model.system, "temperature": model.temperature}
    given |= {"max_tokens": model.max_tokens, **model.extra}
    settings = {name: value for name, value in given.items() if value is not None}
    if not takes_any and (ignored := settings.keys() - accepted.keys()):
        raise InputError(
            f"`model` sets {min(ignored)}, but {model.function}() in {path.name} has no such "
            "parameter, so it would have no effect. Add the parameter, or remove the setting."
        )

    def ask(call: Call) -> Record:
        options = {"options": list(call.options)} if takes_any or "options" in accepted else {}
        turns = {"messages": _messages(call)} if "messages" in accepted else {}
        try:
            result = function(call.prompt, **options, **turns, **settings)
        except Exception as error:
            raise Failure(without_keys(f"{type(error).__name__}: {error}", model)[:300]) from None
        result = result if isinstance(result, Mapping) and "reply" in result else {"reply": result}
        try:
            reply = _written(result["reply"], call)
        except (TypeError, ValueError):
            raise Failure(
                'return text, a number, a list or a dict, alone or as "reply"', retry=False
            ) from None
        chances = _probabilities(result.get("probabilities"), call)
        return _record(reply, result.get("version"), probabilities=chances)

    return ask


def _written(reply: Any, call: Call) -> str:
    if reply is None:
        raise TypeError
    if call.form.task == "embed":
        return _vector(reply)
    plain = reply.tolist() if hasattr(reply, "tolist") else reply
    return plain if isinstance(plain, str) else json.dumps(plain)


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
