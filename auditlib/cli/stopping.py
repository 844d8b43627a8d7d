"""Stopping a command with Ctrl-C."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_asked: list[int] = []


@contextmanager
def stoppable() -> Iterator[None]:
    """Ctrl-C or SIGTERM ends in KeyboardInterrupt, even if a library wraps it in its own error."""

    def stop(number: int, _: object) -> None:
        _asked.append(number)
        raise KeyboardInterrupt

    heard = [n for n in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(n) != signal.SIG_IGN]
    before = {number: signal.signal(number, stop) for number in heard}
    try:
        yield
    except Exception as error:
        if _asked:
            raise KeyboardInterrupt from error
        raise
    finally:
        _asked.clear()
        for number, handler in before.items():
            signal.signal(number, handler)


def stop_if_asked() -> None:
    """An interrupt is lost if it lands in a finaliser, so a command looks between its steps."""
    if _asked and threading.current_thread() is threading.main_thread():
        raise KeyboardInterrupt
