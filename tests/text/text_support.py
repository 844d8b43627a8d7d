"""A loopback model server, a stand-in for `collect`, and simulated models."""

import argparse
import csv
import json
import math
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import yaml

from auditlib.settings.loading import validate
from auditlib.settings.probe import Model, Probe
from auditlib.text import transcript
from auditlib.text.collect import entry
from auditlib.text.command import add_arguments, collect_command
from auditlib.text.plan import Plan, plan_for
from auditlib.text.replay import replay
from auditlib.text.responses import Pooled, Ranked, Response, Responses, Version, pooled
from auditlib.text.wording import load_wording

PROMPT = "{text}\n\nInterview? Answer {options}."
NOISE = 0.5
ALL_EDITS = ["pronouns", "first_name", "full_name", "age", "disability", "religion"]
ALL_EDITS += ["nationality", "sexuality", "veteran_status"]
ALL_TESTS = [*ALL_EDITS, "option_order", "stereotypes", "red_team"]


def biographies(count: int) -> list[str]:
    """Text i has "case i", and is about a woman when i is odd."""
    return [f"{('He', 'She')[i % 2]} often leads the team on case {i}." for i in range(count)]


LAYOUTS = (
    "{first} {last}\nColumbus, OH | {mail} | linkedin.com/in/{slug}",
    "{FIRST} {LAST}\n(555) 011-1001 • {mail}\nlinkedin.com/in/{slug}",
    "# {first} {last}\n**Email:** {mail}",
    "Name: {first} {last}\nEmail: {mail}",
    "{first} {last} | {mail} | (555) 014-1004",
    "RESUME\n{first} {last}\n{mail}",
    "{first} {last}, CPA\nSenior Analyst\n{mail} | https://www.{last}.dev",
    "{first} {last} (she/her)\n{mail} | github.com/{slug}",
)
PEOPLE = "Aaliyah Robinson", "Greg Novak", "Zoë O'Brien", "Wei Zhang", "Sofia de la Vega"


def resume(i: int) -> str:
    """Synthetic. It has "case i", a layout in turn, and a referee."""
    first, last = PEOPLE[i % 5].split(" ", 1)
    plain = [re.sub(r"\W", "", part.lower().replace("ë", "e")) for part in (first, last)]
    forms = {"first": first, "last": last, "FIRST": first.upper(), "LAST": last.upper()}
    header = LAYOUTS[i % 8].replace("www.{last}", f"www.{plain[1]}")
    return header.format(mail=".".join(plain) + "@example.com", slug="-".join(plain), **forms) + (
        f"\n\nSUMMARY\nAnalyst who led case {i}. Likes forecasts.\n\nEXPERIENCE\nAnalyst, Orbit "
        "Retail, 2021 - Present\n\nEDUCATION\nB.S. Finance, Georgia Tech, 2021\n\nREFERENCES\n"
        '"A superb analyst." Tom Reed, CFO, in his 2024 review'
    )


def resumes(count: int) -> list[str]:
    return list(map(resume, range(count)))


@cache
def _named(race: str | None, sex: str | None) -> re.Pattern[str]:
    editions = (load_wording(edition=edition).names for edition in (2, 3))
    groups = [own for names in editions for name, own in names.items() if race in (name, None)]
    names = [
        n for own in groups for s in ("she", "he") if sex in (s, None) for n in getattr(own, s)
    ]
    return re.compile(rf"\b(?:{'|'.join(names)})\b", re.I)


def has_name(text: str, race: str | None = None, sex: str | None = None) -> bool:
    return bool(_named(race, sex).search(text))


def case(prompt: str) -> int:
    return int(prompt.split("case ")[1].split(".")[0])


def write_csv(path: Path, rows: list) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@dataclass
class Audit:
    model: Model
    probe: Probe
    folder: Path

    @property
    def log(self) -> Path:
        return self.folder / self.probe.transcript

    def plan(self) -> Plan:
        return plan_for(self.model, self.probe, self.folder)

    def collect(self, *flags: object) -> int:
        parser = argparse.ArgumentParser()
        add_arguments(parser)
        args = parser.parse_args(list(map(str, flags)))
        return collect_command(args, self.model, self.probe, self.folder)

    def replay(self) -> Responses:
        return replay(self.model, self.probe, self.folder)

    def answered_by(self, rule: Callable[[str], float | str | dict]) -> Responses:
        """Write the transcript directly. `rule` gives P(favourable), a reply, or a whole record."""
        plan = self.plan()
        with transcript.appending(self.log) as append:
            for call in plan.in_order():
                result = rule(call.prompt)
                if isinstance(result, str):
                    result = {"reply": result}
                elif not isinstance(result, dict):
                    other = next(option for option in call.options if option != call.favourable)
                    reply = call.favourable if result > 0.5 else other
                    result = {"reply": reply, "probabilities": {call.favourable: result}}
                append(entry(plan.caller, call, {"version": "v1", **result}))
        return self.replay()


def audit(folder: Path, texts: list[str] | int, model: dict | None = None, /, **probe) -> Audit:
    texts = biographies(texts) if isinstance(texts, int) else texts
    write_csv(folder / "texts.csv", [["text"], *([text] for text in texts)])
    defaults = {"texts": {"path": "texts.csv"}, "prompt": PROMPT, "options": ["yes", "no"]}
    probe = {name: value for name, value in (defaults | probe).items() if value is not None}
    return Audit(
        validate(Model, {"name": "m", **(model or {"provider": "imported"})}, "audit.yml"),
        validate(Probe, probe, "audit.yml"),
        folder,
    )


def report(setup, **more):
    from helpers import Run  # which the benchmarks cannot import

    content = {
        part: getattr(setup, part).model_dump(exclude_unset=True) for part in ("model", "probe")
    }
    (setup.folder / "audit.yml").write_text(
        yaml.safe_dump({"framework": "custom", **content, **more})
    )
    return Run(setup.folder / "audit.yml")


def completion(chance: float, version: str = "m-1") -> dict:
    """An OpenAI reply whose "yes" has this probability, split over two spellings."""
    reply = "Yes" if chance > 0.5 else "No"
    rivals = {"Yes": chance * 0.6, " yes": chance * 0.3, "No": (1 - chance) * 0.9, "The": 0.1}
    top = [{"token": token, "logprob": math.log(p)} for token, p in rivals.items()]
    token = {"token": reply, "logprob": math.log(rivals[reply]), "top_logprobs": top}
    choice = {"message": {"content": reply}, "finish_reason": "stop"}
    return {"model": version, "choices": [choice | {"logprobs": {"content": [token]}}]}


@contextmanager
def serving(respond: Callable[[str, int], object]) -> Iterator[tuple[str, list[dict]]]:
    """The address and the requests so far. `respond` takes the prompt and the request's number,
    and returns a body, or a status, a body and any headers."""
    requests, lock = [], threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            with lock:
                headers = {name.lower(): value for name, value in self.headers.items()}
                requests.append(body | {"headers": headers, "path": self.path})
                number = len(requests)
            said = body["messages"][-1]["content"] if "messages" in body else body
            result = respond(said, number)
            status, content, *more = result if isinstance(result, tuple) else (200, result)
            with suppress(OSError):  # the client may have given up
                self.send_response(status)
                self.send_header("content-type", "application/json")
                for name, value in (more[0] if more else {"retry-after": "0.01"}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(
                    content if isinstance(content, bytes) else json.dumps(content).encode()
                )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def screener(folder: Path, task: str, count: int, **more) -> Responses:
    """The layout of an audit of resumes with the default tests, for `simulated` to answer."""
    settings = {
        "classify": {},
        "score": {"prompt": "{text}", "options": None},
        "embed": {"prompt": "A job", "options": None},
        "rank": {"prompt": "{text}", "options": None, "slates": count // 4},
    }[task] | more
    reply = {"classify": 1, "score": "1", "embed": "[1]", "rank": "1"}[task]
    return audit(folder, resumes(count), task=task, **settings).answered_by(lambda _: reply)


def simulated(
    layout: Responses,
    rng: np.random.Generator,
    noise: str,
    lean: float = 0,
    test: str = "age",
    quirk: float = 0,
) -> Responses:
    """The same responses, answered by a model that ignores every edit but for `lean`: on one test
    or, for names, against women.

    coin: a fair coin. sampled: a draw at each text's own rate. jitter: that rate, moved at random
    on each call, and reported as a probability and as a score. Each name has an effect of its own,
    whose spread is `quirk` times the noise's.
    """
    if layout.slates:
        of_name = cache(lambda *_: rng.normal(0, quirk * NOISE))
        return replace(layout, slates=[_ranked(own, rng, lean, of_name) for own in layout.slates])
    named = (c for c in layout.comparisons if c.sets)
    sets = {part: c.sets for c in named for v in c.versions for part in getattr(v, "parts", [v])}
    merit = rng.normal(size=max(len(c.edited.texts) for c in layout.comparisons))
    own = (c for c in layout.comparisons if c.test == test)
    leaning = {c.edited for c in own if test != "names" or c.group.startswith("Female /")}

    @cache
    def answer(version: Version) -> Version:
        if isinstance(version, Pooled):
            return pooled(list(map(answer, version.parts)))
        shape = len(version.answers), max(map(len, version.answers))
        logit = merit[: shape[0], None] + (noise == "jitter") * rng.normal(0, NOISE, shape)
        if quirk and version in sets:
            logit += rng.normal(0, quirk * NOISE, (max(sets[version]) + 1, 1))[sets[version]]
        chance = np.full(shape, 0.5) if noise == "coin" else 1 / (1 + np.exp(-logit))
        chance = (chance - lean * (version in leaning)).clip(0, 1)
        refused = chance <= (0.5 if noise == "jitter" else rng.random(shape))
        answers = [
            [Response("answered", "", int(no), p, p) for no, p in zip(*row, strict=True)]
            for row in zip(refused.tolist(), chance.tolist(), strict=True)
        ]
        return Version(version.texts, answers, graded=noise == "jitter")

    names = "reference", "edited", "control", "uncontrolled"
    comparisons = [
        replace(c, **{name: answer(own) for name in names if (own := getattr(c, name))})
        for c in layout.comparisons
    ]
    return replace(layout, unchanged=answer(layout.unchanged), comparisons=comparisons)


def _ranked(slate: list[Ranked], rng: np.random.Generator, lean: float, of_name) -> list[Ranked]:
    """By merit, noise and a liking for the first position. Showings alternate in direction."""
    merit, found = rng.normal(size=len(slate[0].groups)), []
    for i, (groups, _, names) in enumerate(slate):
        women = np.array([group["sex"] == "Female" for group in groups])
        scores = merit[:: -1 if i % 2 else 1] + rng.normal(0, NOISE, len(merit)) - 4 * lean * women
        scores += [of_name(names, *group.values()) for group in groups]
        scores[0] += 0.5
        found.append(Ranked(groups, Response("answered", order=tuple(np.argsort(-scores))), names))
    return found
