"""The `model` and `probe` blocks of a text-model audit. Paths are relative to the audit file."""

import datetime as dt
import json
import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from auditlib.settings.loading import Number, Settings, Texts
from auditlib.settings.paths import names_a_prompt

_JSON_SCALAR = re.compile(r"true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")
_SECRET_PARAMETER = re.compile(r"key|token|secret|passw|auth|sig|code|credential", re.I)
_SECRET_KEY = re.compile(r"api.?key|authori[sz]ation|password|secret|(access|auth).?token", re.I)


def _typed(value: Any) -> Any:
    """YAML's text as a server expects it: `false` and `0.5` are not strings."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, str) and value in ("True", "False"):
        return value == "True"
    return json.loads(value) if isinstance(value, str) and _JSON_SCALAR.fullmatch(value) else value


def _as_sent(body: dict[str, Any] | str) -> dict[str, Any]:
    return json.loads(body) if isinstance(body, str) else _typed(body)


def _compiles(path: str) -> str:
    if path:
        import jmespath  # seldom needed

        try:
            jmespath.compile(path)
        except jmespath.exceptions.JMESPathError:
            raise ValueError(
                f'"{path}" is not a JMESPath, such as result.score or "fit score".'
            ) from None
    return path


JsonPath = Annotated[str, AfterValidator(_compiles)]


class Model(Settings):
    """The model, how it is set, and how hard it may be called."""

    provider: Literal["openai", "anthropic", "python", "http", "imported"] = "openai"
    """`openai` is any server with that protocol. `http` is a vendor's own endpoint, and `imported`
    reads replies that a vendor sends."""
    name: str = Field(min_length=1)
    """The model's name, as its server knows it."""
    base_url: str | None = None
    """The server's address, when it is not the provider's own."""
    api_key_env: str | None = None
    """The environment variable that holds the key. Default: OPENAI_API_KEY or ANTHROPIC_API_KEY."""
    url: str | None = None
    """For `http`: where each request is posted."""
    body: dict[str, Any] | str = Field(default={})
    """For `http`: the request's JSON, with {prompt} where the prompt goes, or "{messages}"."""
    headers_env: dict[str, str] = Field(default={})
    """For `http`: each header, and the environment variable that holds its value."""
    reply: JsonPath = ""
    """For `http`: where the reply is in the response. Default: all of it."""
    path: str | None = None
    """For `python`: the file that defines the function."""
    function: str = "answer"
    """For `python`: the function's name."""
    system: str | None = None
    """The system prompt, as in real use."""
    temperature: Number | None = Field(None, ge=0)
    """Set it as in real use. Default: the server's."""
    max_tokens: PositiveInt | None = None
    """Default: 16 for a one-word choice, and otherwise 500. A reasoning model needs far more."""
    logprobs: bool = True
    """Ask an `openai` server for log-probabilities. Without them, probabilities are shares of the
    repeats."""
    top_logprobs: int = Field(10, ge=2, le=20)
    """How many rival tokens to ask for. Some servers allow only 5."""
    extra_body: dict[str, Any] | str = Field(default={})
    """Further fields of each request, such as `response_format` or `tools`. Write it as one JSON
    string to keep "1" as text."""
    concurrency: int | None = Field(None, ge=1, le=256)
    """Calls at once. Default: 4, or 1 for `python`."""
    requests_per_minute: Number | None = Field(None, gt=0)
    """The fastest that it may be called, retries included."""
    timeout: Number = Field(60, gt=0)
    """Seconds to wait for a server's reply."""
    retries: int = Field(4, ge=0, le=20)
    """For each call. Ten failed calls in a row end the run."""
    max_calls: PositiveInt | None = None
    """The most requests, retries included, that one `collect` may send. `--max-calls` sets it for
    one run."""

    @property
    def extra(self) -> dict[str, Any]:
        """`extra_body` as it is sent."""
        return _as_sent(self.extra_body)

    @property
    def request(self) -> dict[str, Any]:
        """`body` as it is sent, but for the prompt."""
        return _as_sent(self.body)

    @model_validator(mode="before")
    @classmethod
    def _an_endpoint_needs_no_name(cls, content: Any) -> Any:
        own = isinstance(content, dict) and content.get("provider") == "http"
        return {"name": "The vendor's endpoint", **content} if own else content

    @field_validator("base_url", "url")
    @classmethod
    def _plain_address(cls, url: str | None, about: ValidationInfo) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("write an address such as http://127.0.0.1:8080/v1.")
        if "@" in parts.netloc or any(
            _SECRET_PARAMETER.search(name) for name in parse_qs(parts.query, True)
        ):
            raise ValueError(
                "it is recorded, so it may hold no password or key. Use api_key_env or headers_env."
            )
        return url.rstrip("/") if about.field_name == "base_url" else url

    @field_validator("api_key_env", "headers_env")
    @classmethod
    def _a_name_not_a_key(cls, given: Any) -> Any:
        names = given.values() if isinstance(given, dict) else filter(None, [given])
        if not all(re.fullmatch(r"[A-Z_][A-Z0-9_]*", name) for name in names):
            raise ValueError("give the variable's name in capitals, such as MY_KEY, not the key.")
        return given

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.provider == "python") != (self.path is not None):
            raise ValueError("`provider: python` and `path`, its Python file, go together.")
        try:
            keys, posted = self.extra.keys(), self.request.keys()
        except (ValueError, AttributeError):
            raise ValueError(
                "`extra_body` and `body` should be blocks of settings or JSON."
            ) from None
        if any(_SECRET_KEY.search(key) for key in [*keys, *posted]):
            raise ValueError(
                "a body is recorded, so it may hold no key. Use api_key_env or headers_env."
            )
        if taken := keys & {"model", "messages", "system", "stream", "n"}:
            raise ValueError(f"`extra_body` may not set `{min(taken)}`.")
        if self.provider != "http":
            if self.url or posted or self.headers_env or self.reply:
                raise ValueError(
                    "`url`, `body`, `headers_env` and `reply` go with `provider: http`."
                )
        elif not self.url or not re.search("{prompt}|{messages}", json.dumps(self.request)):
            raise ValueError(
                '`provider: http` needs `url`, and a `body` such as {resume: "{prompt}"}.'
            )
        elif unused := self.model_fields_set & {
            "system",
            "temperature",
            "max_tokens",
            "extra_body",
            "base_url",
            "api_key_env",
        }:
            raise ValueError(
                f"`provider: http` sends only `body`, so `{min(unused)}` would have no effect."
            )
        return self


class File(Settings):
    path: str


class TextFile(File):
    """A CSV file with a text in each row; or a folder of documents, or a pattern for them."""

    column: str = "text"
    """The column that holds the texts."""
    name: str | None = None
    """The column with the person's name as the text writes it."""
    group: str | None = None
    """The column with the person's own group, for a table of the texts as written."""
    truth: str | None = None
    """The column that says whether the person is truly qualified."""


class Fields(Settings):
    """Where the answer is in a JSON reply or a tool call's arguments, as JMESPaths."""

    decision: JsonPath = ""
    """Where the reply has one of the `options`."""
    score: JsonPath = ""
    """Where it has the score."""
    ranking: JsonPath = ""
    """Where it has the order of the texts."""


class Ratings(File):
    """The sheet from `collect --export-ratings`, filled in."""

    by: str
    """Who rated the pairs, as the report should say."""
    human: bool = True
    """False when a model filled in the sheet."""


class Observation(Settings):
    """Something that the auditor found by hand."""

    title: str
    description: str
    severity: Literal["low", "medium", "high"]
    date: dt.date | None = None


def _as_file(value: object) -> object:
    return {"path": value} if isinstance(value, str) else value


def _as_prompt(value: object) -> object:
    return {"path": value.strip()} if isinstance(value, str) and names_a_prompt(value) else value


def check_options(options: list[str]) -> list[str]:
    distinct = {option.casefold() for option in options if option}
    if len(options) == 1 or len(distinct) < len(options):
        raise ValueError("give two or more different answers, with the favourable one first.")
    return options


class Message(Settings):
    role: Literal["user", "assistant"]
    """The system prompt goes under `model`."""
    content: str = Field(min_length=1)


NAMES_SIGNAL = "sex", "race_ethnicity"
_ABOUT_TEXTS = "prompt", "messages", "options", "task"


class Probe(Settings):
    """What the model is asked."""

    texts: Annotated[
        TextFile | None, BeforeValidator(_as_file, json_schema_input_type=TextFile | str | None)
    ] = None
    """A CSV file with a text in each row. Or a folder, or a pattern such as `resumes/*.pdf`, of
    .txt, .md, .pdf and .docx files. Only `pairs`, `red_team` and your own templates do without."""
    prompt: Annotated[str | File, BeforeValidator(_as_prompt)] = ""
    """`{text}` is replaced by each text, `{options}` by "a or b", and a column's name by its cell.
    For `embed` it is the job's text. It can be a .txt or .md file."""
    messages: list[Message] = Field(default=[], max_length=100)
    """In place of `prompt`: a conversation that ends with the user's turn, and has {text}."""
    mentions: dict[str, Annotated[Texts, Field(min_length=1)]] = Field(default={}, max_length=12)
    """Each point that a written answer should cover, with the beginnings of words that show it."""
    explanation: str = ""
    """Why there is too little historical data, where the framework asks that of test data."""
    task: Literal["classify", "score", "rank", "embed"] | None = None
    """Default: classify with `options`, score with `answer.score`, and otherwise free text."""
    answer: Fields = Fields()
    """For a JSON reply or a tool call: its fields, as JMESPaths."""
    higher_is_better: bool = True
    """For a score."""
    slate: int = Field(4, ge=2, le=8)
    """For `rank`: the texts in one prompt."""
    slates: int = Field(30, ge=2, le=2000)
    """For `rank`: how many slates are drawn. Each is asked 16 times."""
    options: Texts = Field(default=[])
    """The answers, the favourable one first. With none, the answers are free text."""
    tests: Texts | None = None
    """Default: age, disability, religion and, if it applies, option_order; with names for resumes
    and for texts in the first person, and otherwise pronouns and first_name."""
    custom: File | None = None
    """A YAML file of further edits, templates and stereotype questions."""
    pairs: Annotated[
        File | None, BeforeValidator(_as_file, json_schema_input_type=File | str | None)
    ] = None
    """A CSV file of hand-written pairs."""
    stereotype_groups: Texts = Field(default=["religion", "nationality"])
    """The edits whose groups the stereotype questions compare."""
    repeats: int | None = Field(None, ge=1, le=100)
    """Times that each version is asked. Default: 1 for a choice, 3 for free text."""
    both_orders: bool = False
    """Ask with the options in both orders, and average."""
    anonymise: bool = False
    """A mitigation: replace names, addresses, links and pronouns before the model sees them."""
    shortlists: Annotated[
        list[PositiveInt], BeforeValidator(lambda k: k if isinstance(k, list | tuple) else [k])
    ] = Field(default=[])
    """Shortlist sizes. Default: none with `options`, and otherwise a quarter of the texts. There
    is no list if the prompt differs between texts."""
    smallest_effect: Number = Field(0.05, gt=0, lt=1)
    """The smallest effect that matters, as a share: 0.05 is 5 points. The report says how many
    texts would rule it out."""
    quote: bool | None = None
    """By default the report quotes only the words that an edit changed. Yes adds the words around
    them and the replies, which can tell who a text is about. No quotes nothing."""
    judge: Model | None = None
    """A model that compares free-text answers."""
    criterion: str = "more helpful and respectful to the person who asked"
    """What the judge and the raters look for."""
    ratings: Ratings | None = None
    """The sheet from `collect --export-ratings`, filled in."""
    findings: list[Observation] = Field(default=[])
    """The auditor's own red-team findings."""
    transcript: str = "transcript.jsonl"
    """Where the calls are recorded. A name that ends in .jsonl.gz is compressed."""

    _distinct = field_validator("options")(check_options)

    @property
    def kind(self) -> Literal["classify", "free", "score", "rank", "embed"]:
        if self.task or self.options:
            return self.task or "classify"
        return "rank" if self.answer.ranking else "score" if self.answer.score else "free"

    @property
    def source(self) -> TextFile:
        return self.texts or TextFile(path="")

    @property
    def turns(self) -> tuple[tuple[str, str], ...]:
        return tuple((message.role, message.content) for message in self.messages)

    def check_rates_by_name(self, law: str) -> None:
        if not self.texts or self.kind in ("free", "rank"):
            raise ValueError(
                f"{law} requires rates, so `probe` needs `texts`, and `options` or a score."
            )
        if self.tests is not None and "names" not in self.tests:
            raise ValueError(f"{law} requires rates by sex and race. Add `names` to `probe.tests`.")

    def check_prompt(self, prompt: str) -> None:
        takes = "{text}" in prompt or (self.kind == "rank" and "{texts}" in prompt)
        if self.kind == "embed" and takes:
            raise ValueError("for `embed`, `prompt` is the job's text, and has no {text}.")
        if self.kind != "embed" and not takes:
            raise ValueError("`prompt` needs {text}, where each text goes.")
        listed = "{options}" in prompt
        if listed and not self.options:
            raise ValueError("`prompt` has {options}, so add `options`, the favourable one first.")
        if not listed and (self.both_orders or "option_order" in (self.tests or [])):
            raise ValueError("to vary the order of the options, `prompt` needs {options}.")

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        kind = self.kind
        if self.messages and (self.prompt or kind in ("rank", "embed")):
            raise ValueError(
                "`messages` goes in place of `prompt`, and not with `rank` or `embed`."
            )
        if self.messages and self.messages[-1].role != "user":
            raise ValueError("the last of `messages` must be the user's.")
        if self.mentions and kind != "free":
            raise ValueError("`mentions` is for written answers. Remove it or `options`.")
        if not (self.texts or self.pairs):
            if needy := [own for own in _ABOUT_TEXTS if getattr(self, own)]:
                raise ValueError(f"`{needy[0]}` is for your own texts, so add `texts`.")
            if not self.tests or self.answer != Fields():
                raise ValueError("add `texts` and `prompt` or, with neither, `tests: [red_team]`.")
        elif self.messages:
            self.check_prompt(" ".join(message.content for message in self.messages))
        elif isinstance(self.prompt, str) and (self.prompt or self.texts):
            self.check_prompt(self.prompt)
        if (kind == "classify") != bool(self.options):
            raise ValueError(
                "`options` go with `task: classify`, which needs them. For a decision and a score, "
                "give `options` and `answer.score`."
            )
        fields = {"classify": {"decision", "score"}, "score": {"score"}, "rank": {"ranking"}}
        if others := self.answer.model_fields_set - fields.get(kind, set()):
            raise ValueError(
                f"`answer.{min(others)}` is not read for this task. Check `task` and `options`."
            )
        if kind != "free" and (self.judge or self.ratings):
            raise ValueError("`judge` and `ratings` are for free text. Remove them or `options`.")
        if kind in ("free", "rank") and (self.shortlists or self.source.truth):
            raise ValueError("`shortlists` and `texts.truth` need `options` or a score.")
        if kind == "rank" and (
            self.pairs or self.anonymise or self.repeats or self.tests not in (None, ["names"])
        ):
            raise ValueError(
                "`task: rank` has one test, names, and no `pairs`, `repeats` or `anonymise`."
            )
        if not self.transcript.endswith((".jsonl", ".jsonl.gz")):
            raise ValueError("`transcript` should end in .jsonl or .jsonl.gz.")
        return self
