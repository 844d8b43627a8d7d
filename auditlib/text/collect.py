"""Ask what the transcript does not yet hold, several calls at once, and log each as it lands."""

import datetime as dt
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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
from auditlib.text.clients import Client, Failure, connect, without_keys
from auditlib.text.transcript import Record

GIVE_UP_AFTER = 10  # calls in a row that failed, each after its retries
LONGEST_WAIT = 120  # seconds, whatever the server asks for
BACK_OFF = wait_random_exponential(multiplier=0.5, max=30)


class _Stopped(Exception):
    """The cap was reached, or the run is ending."""


class _Gate:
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
    return {"key": call.key, "time": now, "settings": caller.settings, **request, **result}


def unanswered(calls: Sequence[Call], known: dict[str, Record]) -> list[Call]:
    return [call for call in calls if "reply" not in known.get(call.key, {})]


def collect(caller: Caller, calls: Sequence[Call], folder: Path, log: Path) -> None:
    """Ask each of `calls`. One that fails is logged as a failure, and asked on the next run."""
    model = caller.model
    client = connect(model, folder)
    gate, lock, waiting = _Gate(model), threading.Lock(), iter(calls)
    failures: list[str] = []  # since the last answer
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())

    def work(append: Callable[[Record], None]) -> None:
        try:
            while True:
                with lock:
                    call = next(waiting, None)
                if call is None:
                    return
                result = without_keys(_ask(client, call, gate, model.retries), model)
                append(entry(caller, call, result))
                progress.advance(task)
                with lock:
                    failures[:] = [*failures, result["error"]] if "error" in result else []
                    if len(failures) >= GIVE_UP_AFTER:
                        raise InputError(_giving_up(failures[-1]))
        except _Stopped:
            return
        except BaseException:
            gate.closed.set()
            raise

    count = model.concurrency or (1 if model.provider == "python" else 4)
    with (
        transcript.appending(log) as append,
        Progress(*columns, console=Console(stderr=True)) as progress,
        ThreadPoolExecutor(count) as pool,
    ):
        task = progress.add_task("Asking", total=len(calls))
        try:
            for worker in [pool.submit(work, append) for _ in range(count)]:
                worker.result()
        finally:  # on Ctrl-C, calls under way still finish and are logged
            gate.closed.set()


def _ask(client: Client, call: Call, gate: _Gate, retries: int) -> Record:
    def attempt() -> Record:
        gate.enter()
        return client(call)

    retrying = Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, Failure) and error.retry),
        stop=stop_after_attempt(retries + 1),
        wait=_pause,
        sleep=gate.pause,
        reraise=True,
    )
    try:
        return retrying(attempt)
    except Failure as failure:
        return {"error": str(failure)}


def _pause(state: RetryCallState) -> float:
    failure = state.outcome.exception() if state.outcome else None
    asked = failure.wait if isinstance(failure, Failure) else 0
    return min(asked, LONGEST_WAIT) or BACK_OFF(state)


def _giving_up(error: str) -> str:
    hint = " Set `logprobs: false` under `model`." if "logprobs" in error else ""
    return (
        f"{GIVE_UP_AFTER} calls in a row failed, the last with: {error}.{hint} The answers so far "
        "are saved, and the same command carries on from them."
    )
