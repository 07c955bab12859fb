"""Faults of the worker that appends to the public log, and of what it writes to."""

import signal
from functools import partial

from tests.faults.rigged_worker import LOG_STEPS
from tests.harness.public_log import await_logged


def kill_appender(step, arena):
    arena.spring(step, signal.SIGKILL)


def freeze_appender(step, arena):
    """It wakes with its old entries and checkpoint, once another has gone further."""
    worker = arena.spring(step, signal.SIGSTOP)
    arena.site.drain()
    await_logged(arena.site)
    worker.send_signal(signal.SIGCONT)
    worker.wait_until(lambda: worker.metric("partitions")[()] and worker.is_ready())


def delete_checkpoint(arena):
    await_logged(arena.site)
    (arena.log.folder / "checkpoint").unlink()
    arena.wait_for((arena.log.folder / "checkpoint").exists)


LOG_FAULTS = {
    **{f"kill at {step}": partial(kill_appender, step) for step in LOG_STEPS},
    **{f"freeze at {step}": partial(freeze_appender, step) for step in LOG_STEPS},
    "delete checkpoint": delete_checkpoint,
}
