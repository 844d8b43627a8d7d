"""Ask what the transcript does not yet hold, several calls at once, and log each as it lands."""

import datetime as dt
import threading
import time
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

GIVE_UP_AFTER = 10  # calls in a row that failed, each after its retries
UNREADABLE_START = 10  # first replies of a run, none of which could be read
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
    edition = {"edition": caller.edition} if caller.edition > 1 else {}
    return {
        "key": call.key,
        "time": now,
        **edition,
        "settings": caller.settings,
        **request,
        **result,
    }


def unanswered(calls: Sequence[Call], known: dict[str, Record]) -> list[Call]:
    return [call for call in calls if "reply" not in known.get(call.key, {})]


def collect(
    caller: Caller,
    calls: Sequence[Call],
    client: Client,
    log: Path,
    tried: Callable[[Record, Call], bool],
    proven: bool,
) -> None:
    """Ask each of `calls`. One that fails is logged as a failure, and asked on the next run.

    The first is asked alone, and `tried` says whether to go on. Unless earlier replies have
    `proven` readable, the run stops if its first ones are not.
    """
    model = caller.model
    gate, lock, waiting = _Gate(model), threading.Lock(), iter(calls[1:])
    unread = [False] if proven else []  # for each of the first replies
    failures: list[str] = []  # since the last answer
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())

    def ask(call: Call, append: Callable[[Record], None]) -> Record:
        result = without_keys(_ask(client, call, gate, model.retries), model)
        append(entry(caller, call, result))
        with lock:
            failures[:] = [*failures, result["error"]] if "error" in result else []
            if len(failures) >= GIVE_UP_AFTER:
                raise InputError(
                    f"{GIVE_UP_AFTER} calls in a row failed, the last with: {failures[-1]}. "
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
