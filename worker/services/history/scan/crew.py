"""Scans partitions on several cores.

A scan only reads, and all that it finds goes to its spool. So a helper process scans into a spool
of its own and hands that over. Judging and repairing stay in the main process.
"""

import asyncio
import contextlib
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

import uvloop

from worker.core.errors import FairsettleError
from worker.services.history.context import Context
from worker.services.history.scan.compare import scan
from worker.services.history.scan.plan import Plan
from worker.services.history.scan.streams import size_of

# With fewer offsets than this, starting a helper costs more time than it saves.
_OFFSETS_PER_HELPER = 25_000

Advance = Callable[[int], object]
OpenContext = Callable[[], AbstractAsyncContextManager[Context]]


@dataclass(frozen=True)
class Crew:
    jobs: int
    open_context: OpenContext
    """Opens a helper's own context. It is pickled, and called in the helper."""

    async def scan(self, context: Context, plans: Sequence[Plan], advance: Advance) -> None:
        queue = deque(sorted(plans, key=size_of, reverse=True))
        # Helpers cannot see this process's spool. So none is used if it holds a dump, or
        # seeds that the database lacks.
        alone = context.scope.archive or next(context.spool.all_seeds(), None)
        worthwhile = sum(map(size_of, plans)) // _OFFSETS_PER_HELPER
        helpers = 0 if alone else min(self.jobs - 1, len(plans) - 1, worthwhile)
        work = [_scan_here(context, queue, advance)]
        work += [self._scan_in_helper(context, queue, advance) for _ in range(helpers)]
        tasks = list(map(asyncio.create_task, work))
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _scan_in_helper(self, context: Context, queue: deque[Plan], advance: Advance) -> None:
        handlers: dict[str, Callable[..., object]] = {
            "advance": advance,
            "spooled": context.spool.take_in,
            "note": context.findings.notes.append,
        }
        with _helper(self.open_context) as pipe:
            while queue:
                pipe.send(queue.popleft())
                while (message := await _receive(pipe))[0] in handlers:
                    handlers[message[0]](*message[1:])
                if message[0] == "failed":
                    raise FairsettleError(message[1])
                context.findings.checked += message[1]


async def _scan_here(context: Context, queue: deque[Plan], advance: Advance) -> None:
    while queue:
        await scan(context, queue.popleft(), advance)


@contextlib.contextmanager
def _helper(open_context: OpenContext) -> Iterator[Connection]:
    spawning = multiprocessing.get_context("spawn")
    ours, theirs = spawning.Pipe()
    process = spawning.Process(target=_serve, args=(theirs, open_context))
    with theirs, _safe_path():
        process.start()
    try:
        yield ours
    finally:
        process.kill()
        process.join()
        ours.close()


@contextlib.contextmanager
def _safe_path() -> Iterator[None]:
    """Keeps a Python that is started in the block from importing out of the current folder.

    A helper would otherwise do so until it has been sent this process's own path.
    """
    name = "PYTHONSAFEPATH"
    before, os.environ[name] = os.environ.get(name), "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before


async def _receive(pipe: Connection) -> Any:
    try:
        return await asyncio.to_thread(pipe.recv)
    except (EOFError, OSError):
        raise FairsettleError("a helper process died; try again with --jobs 1") from None


def _serve(pipe: Connection, open_context: OpenContext) -> None:
    """Runs in a helper process, and scans each plan that arrives on the pipe.

    The main process kills it. If that process has died, the helper exits when it next uses the
    pipe.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with (
        contextlib.suppress(EOFError, ConnectionError),
        asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner,
    ):
        try:
            while True:
                runner.run(_scan_for(pipe, open_context, pipe.recv()))
        except FairsettleError as error:
            pipe.send(("failed", str(error)))


async def _scan_for(pipe: Connection, open_context: OpenContext, plan: Plan) -> None:
    async with open_context() as context, plan.outputs[0].cluster:
        await scan(context, plan, lambda steps: pipe.send(("advance", steps)))
        for part in context.spool.hand_over():
            pipe.send(("spooled", *part))
        for note in context.findings.notes:
            pipe.send(("note", note))
        pipe.send(("done", context.findings.checked))
