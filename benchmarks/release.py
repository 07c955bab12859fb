"""The last release as a contender, with a compiled kernel of its own."""

import shlex
import subprocess
import sys
import sysconfig

from benchmarks.report import require
from tests.harness.release import Release
from worker.fair.batch import ENGINE_NAME

_SHOW_ENGINE = "from worker.fair.batch import ENGINE_NAME; print(ENGINE_NAME)"


def export_release(directory):
    """Exports it, and makes sure of its kernel: drawing in Python, it would be no rival."""
    release = Release(directory)
    if ENGINE_NAME != "python":
        if not any(directory.glob("worker/fair/_kernel*.so")):
            _compile_kernel(directory / "worker/fair")
        engine = _run([sys.executable, "-c", _SHOW_ENGINE], directory).strip()
        require(engine != "python", "the release cannot load its compiled kernel")
    return release


def _compile_kernel(folder):
    linker, *flags, suffix = sysconfig.get_config_vars(
        "LDSHARED", "CFLAGS", "CCSHARED", "EXT_SUFFIX"
    )
    compiler = shlex.split(" ".join([linker, *flags, "-O3 -fvisibility=hidden"]))
    headers = f"-I{sysconfig.get_path('include')}"
    _run([*compiler, headers, *folder.glob("c/*.c"), "-o", f"_kernel{suffix}"], folder)


def _run(command, directory):
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    require(done.returncode == 0, f"{command[0]} failed on the release:\n{done.stderr[-3000:]}")
    return done.stdout
