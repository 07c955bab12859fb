"""Describes a crash without the values involved, since any of them may be a seed or a key."""

import traceback
from collections.abc import Iterator

from worker.core.errors import FairsettleError

_LAST_WORD = (
    "fairsettle: crashed, and the job was not done. Unless memory ran out or the installation is "
    "damaged, this is a bug; report it with the lines above"
)


def describe_crash(error: BaseException) -> str:
    """Formats a traceback with source lines and error types, and only our own errors' messages."""
    return "".join(_tracebacks(error, set())) + _LAST_WORD


def _tracebacks(error: BaseException, seen: set[int]) -> Iterator[str]:
    if id(error) in seen:
        return
    seen.add(id(error))
    if cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        yield from _tracebacks(cause, seen)
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from _tracebacks(member, seen)
    yield "Traceback (most recent call last):\n"
    yield from traceback.format_tb(error.__traceback__)
    yield f"{type(error).__name__}{_safe_detail(error)}\n\n"


def _safe_detail(error: BaseException) -> str:
    if isinstance(error, FairsettleError):
        return f": {error}"
    if isinstance(error, ImportError) and error.name:
        return f": {error.name}"
    return ""
