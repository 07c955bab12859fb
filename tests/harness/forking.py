"""Starts `python -m` programs as forks of a process that has already imported the worker.

The imports are most of what a worker costs in a short test, and the tests start hundreds. A fork is
a real process all the same, with its own session, environment, log and exit status.
"""

import multiprocessing
import os
import runpy
import sys
import threading
import time
from contextlib import suppress

from worker.local.process import ChildProcess

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload([__name__, "worker.cli.run", "worker.cli.replay"])
# An exit status can be read only once, and starting one child polls all the others.
_LOCK = threading.Lock()


class Forked(ChildProcess):
    """Its command must begin with Python and `-m`."""

    def _spawn(self):
        python, flag, module, *arguments = self.command
        assert (python, flag) == (sys.executable, "-m")
        return _Fork(module, arguments, self._options["env"], self.log)


class _Fork:
    """The part of Popen that ChildProcess uses."""

    def __init__(self, *arguments):
        self._process = _SERVER.Process(target=_become, args=arguments)
        with _LOCK:
            self._process.start()
        self.pid = self._process.pid
        # Signals go to its process group, so it must have one before it is handed over.
        with suppress(ProcessLookupError):
            while os.getpgid(self.pid) != self.pid:
                time.sleep(0.002)

    def poll(self):
        with _LOCK:
            return self._process.exitcode


def _become(module, arguments, env, log):
    os.setsid()
    with log.open("ab") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__", alter_sys=True)
