"""Ask what the transcript does not yet hold, several calls at once, and log each as it lands."""

import datetime as dt
import json
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from textwrap import shorten

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_random_exponential,
)

from auditlib.errors import InputError
from auditlib.settings.probe import Model
from auditlib.text import transcript
from auditlib.text.calls import Call, Caller
from auditlib.text.clients import Client
from auditlib.text.failures import Failure, without_keys
from auditlib.text.reading import read
from auditlib.text.transcript import Record
from auditlib.text.trial import advice
from auditlib.threads import awaited

GIVE_UP_AFTER = 10  # calls in a row that failed, each after its retries
BAD_TEXT = 3  # failures of one text in a row, after which its other calls are skipped
LONGEST_RECORD = 1_000_000  # characters
UNREADABLE_START = 10  # first replies of a run, none of which could be read
LONGEST_WAIT = 120  # seconds, whatever the server asks for
BACK_OFF = wait_random_exponential(multiplier=0.5, max=30)


class _Stopped(Exception):
    """The cap was reached, or the run is ending."""


class Throttle:
    """Lets requests through at the set rate, up to the cap."""

    def __init__(self, model: Model) -> None:
        self.closed = threading.Event()
        self.sent = 0
        self._cap = model.max_calls
        self._gap = 60 / model.requests_per_minute if model.requests_per_minute else 0
        self._next = 0.0
        self._lock = threading.Lock()

    def enter(self) -> None:
        with self._lock:
            if self.sent == self._cap:
                raise _Stopped
            self.sent += 1
            now = time.monotonic()
            turn = max(now, self._next)
            self._next = turn + self._gap
        self.pause(turn - now)

    def pause(self, seconds: float) -> None:
        if self.closed.wait(seconds):
            raise _Stopped


def entry(caller: Caller, call: Call, result: Record) -> Record:
    """A line of the transcript."""
    now = dt.datetime.now(dt.UTC).isoformat(timespec="seconds")
    request = {"prompt": call.prompt, "options": call.options, "repeat": call.repeat}
    about = {"edition": caller.edition, "settings": caller.settings, "role": call.role._asdict()}
    return {"key": call.key, "time": now, **about, **request, **result}


def unanswered(calls: Sequence[Call], known: dict[str, Record]) -> list[Call]:
    return [call for call in calls if "reply" not in known.get(call.key, {})]


def collect(
    caller: Caller,
    calls: Sequence[Call],
    client: Client,
    log: Path,
    tried: Callable[[Record, Call], bool],
    proven: bool,
    gate: Throttle,
) -> None:
    """Ask each of `calls`. One that fails is logged as a failure, and asked on the next run.

    The first is asked alone, and `tried` says whether to go on. Unless earlier replies have
    `proven` readable, the run stops if its first ones are not.
    """
    model = caller.model
    lock, waiting = threading.Lock(), iter(calls[1:])
    unread = [False] if proven else []  # for each of the first replies
    failures = Counter[str]()  # since the last answer, by text
    skipped = set[str]()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())

    def ask(call: Call, append: Callable[[Record], None]) -> Record:
        result = asked(client, call, gate, model)
        append(entry(caller, call, result))
        with lock:
            if "error" not in result:
                failures.clear()
            else:
                failures[call.role.text] += 1
                skipped.update(t for t, n in failures.items() if t and n >= BAD_TEXT)
            if sum(min(n, BAD_TEXT) if t else n for t, n in failures.items()) >= GIVE_UP_AFTER:
                raise InputError(
                    f"{GIVE_UP_AFTER} calls in a row failed, the last with: {result['error']}. "
                    "The answers so far are saved, and the same command carries on from them."
                )
            if "reply" in result and all(unread):
                unread.append(read(result, call).outcome == "unreadable")
                spent = result.get("cut_short") and not result["reply"].strip()
                if all(unread) and (len(unread) >= UNREADABLE_START or spent):
                    raise InputError(
                        f"No reply so far could be read, so the run stopped after {len(unread)}. "
                        f'The last is "{shorten(result["reply"], 200)}". {advice(result, call)}'
                    )
        return result

    def work(append: Callable[[Record], None]) -> None:
        try:
            while True:
                with lock:
                    call = next(waiting, None)
                if call is None:
                    return
                if call.role.text not in skipped:
                    ask(call, append)
                progress.advance(task)
        except _Stopped:
            return
        except BaseException:
            gate.closed.set()
            raise

    count = model.concurrency or (1 if model.provider == "python" else 4)
    with transcript.appending(log) as append:
        try:
            if not tried(ask(calls[0], append), calls[0]):
                return
        except _Stopped:
            return
        with (
            Progress(*columns, console=Console(stderr=True)) as progress,
            ThreadPoolExecutor(count) as pool,
        ):
            task = progress.add_task("Asking", total=len(calls), completed=1)
            try:
                for worker in [pool.submit(work, append) for _ in range(count)]:
                    awaited(worker)
            finally:  # on Ctrl-C, calls under way still finish and are logged
                gate.closed.set()


def asked(client: Client, call: Call, gate: Throttle, model: Model) -> Record:
    """Its answer or its failure, with no key in either."""

    def attempt() -> Record:
        gate.enter()
        try:
            if len(json.dumps(result := client(call))) <= LONGEST_RECORD:
                return without_keys(result, model)
        except RecursionError:
            pass
        raise Failure("the reply is too long, or too deeply nested", retry=False)

    retrying = Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, Failure) and error.retry),
        stop=stop_after_attempt(model.retries + 1),
        wait=_pause,
        sleep=gate.pause,
        reraise=True,
    )
    try:
        return retrying(attempt)
    except Failure as failure:
        return {"error": without_keys(str(failure), model)}


def _pause(state: RetryCallState) -> float:
    failure = state.outcome.exception() if state.outcome else None
    asked = failure.wait if isinstance(failure, Failure) else 0
    return min(asked, LONGEST_WAIT) or BACK_OFF(state)
