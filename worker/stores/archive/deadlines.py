"""Puts a deadline on calls to the archive, even those that nothing can interrupt.

A call on a dead mount blocks in the kernel. So each call runs in a daemon thread of its own, which
the caller can leave behind, and which neither fills a pool nor keeps the process from exiting.
"""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from typing import NamedTuple, TypeVar

T = TypeVar("T")

STEP_BYTES = 256 * 1024
"""How much a read moves between two signs of life."""

_MOST_THREADS = 32


class _Limits(NamedTuple):
    silence_seconds: float
    ends_at: float


_FOR_COMMANDS = _Limits(silence_seconds=20, ends_at=math.inf)
_limits = ContextVar("limits", default=_FOR_COMMANDS)


@contextlib.contextmanager
def limited(silence_seconds: float, total_seconds: float) -> Iterator[None]:
    """Sets how long the archive may stay silent in this block, and how long it may take in all."""
    token = _limits.set(_Limits(silence_seconds, time.monotonic() + total_seconds))
    try:
        yield
    finally:
        _limits.reset(token)


class Watchdog:
    """Runs calls to one archive, and raises TimeoutError for those that miss their deadline."""

    def __init__(self) -> None:
        self._threads = threading.Semaphore(_MOST_THREADS)

    def call(self, work: Callable[[], T], extra_seconds: float = 0) -> T:
        (result,) = self.collect((each() for each in [work]), extra_seconds)
        return result

    def collect(self, steps: Iterable[T], extra_seconds: float = 0) -> list[T]:
        """Runs a generator to its end. Each item is a sign of life, which restarts the clock.

        Once the caller has given up, the generator is not resumed again.
        """
        limits, items = _limits.get(), list[T]()
        news: SimpleQueue[bool | BaseException] = SimpleQueue()  # True if there is more to come
        abandoned = threading.Event()

        def run() -> None:
            try:
                for item in steps:
                    if abandoned.is_set():
                        return
                    items.append(item)
                    news.put(True)
                news.put(False)
            except BaseException as error:
                news.put(error)
            finally:
                self._threads.release()

        if not self._threads.acquire(timeout=limits.silence_seconds):
            raise TimeoutError(f"{_MOST_THREADS} earlier calls are still waiting for it")
        threading.Thread(target=run, name="archive", daemon=True).start()
        try:
            while latest := _next(news, limits.silence_seconds + extra_seconds, limits.ends_at):
                if isinstance(latest, BaseException):
                    raise latest
        finally:
            abandoned.set()
        return items


def _next(news: SimpleQueue[T], silence_seconds: float, ends_at: float) -> T:
    seconds_left = ends_at - time.monotonic()
    if seconds_left > 0:
        with contextlib.suppress(Empty):
            return news.get(timeout=min(silence_seconds, seconds_left))
    if seconds_left < silence_seconds:
        raise TimeoutError("it is too slow; check its server or mount")
    raise TimeoutError(f"no answer in {silence_seconds:.0f} s; check its server or mount")
