"""Work on a second core. NumPy and Arrow let go of the interpreter while they compute."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

_In = TypeVar("_In")
_Out = TypeVar("_Out")


def two_at_a_time(work: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
    with ThreadPoolExecutor(2) as pool:
        yield from pool.map(work, items)


def awaited(future: Future[_Out]) -> _Out:
    """Its result. On Windows, Ctrl-C does not end a wait that has no limit."""
    while not future.done():
        wait([future], timeout=0.1)
    return future.result()
