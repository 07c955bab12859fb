"""Earlier releases, taken from git's history, to write data that an upgrade must open."""

import io
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
from pathlib import Path

from worker.local.cache import CannotFetchError
from worker.local.worker_process import clean_environment

ROOT = Path(__file__).parents[2]
COMMITS = {"0.1.0": "9ac318a", "0.2.0": "22447a2"}
LAST = "0.2.0"

# Python puts a script's folder first on its path, ahead of the checkout however that is installed.
# The variables do the same for the processes that the release starts.
_LAUNCHER = """\
import os
from pathlib import Path

import worker.cli


def main():
    folder = Path(__file__).resolve().parent
    if not Path(worker.cli.__file__).resolve().is_relative_to(folder):
        raise SystemExit(f"{worker.cli.__file__} is not the release in {folder}")
    os.environ.update(PYTHONPATH=str(folder), PYTHONSAFEPATH="1")
    if os.environ.get("FAIRSETTLE_BEACON_URL") == "none":  # which 0.2.0 says by leaving it unset
        del os.environ["FAIRSETTLE_BEACON_URL"]
    worker.cli.main()


if __name__ == "__main__":
    main()
"""


class Release:
    """Exports the release into `directory`. Raises CannotFetchError if the clone lacks it."""

    def __init__(self, version, directory):
        self.directory = directory
        self.program = (str(directory / "launch.py"),)
        """Python's arguments in place of `-m worker`, as `Site.start_worker` takes them."""
        export(COMMITS[version], directory, f"release {version}")
        (directory / "launch.py").write_text(_LAUNCHER)
        _build_extensions(directory)

    def cli(self, env, *arguments, expect=0):
        """Runs one of its commands with these FAIRSETTLE_* variables, such as a site's `env`."""
        done = subprocess.run(
            [sys.executable, *self.program, *map(str, arguments)],
            env=clean_environment(env),
            capture_output=True,
            text=True,
            check=False,
        )
        assert expect in (None, done.returncode), done.stdout + done.stderr
        return done


def export(commit, directory, name):
    """Writes the source as it was at a commit. An error calls it `name`."""
    with tarfile.open(fileobj=io.BytesIO(_archive(commit, name))) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            path = directory / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())


def _archive(commit, name):
    command = ["git", "-C", ROOT, "archive", commit, "worker", "pyproject.toml"]
    try:
        return subprocess.run(command, capture_output=True, check=True).stdout
    except subprocess.CalledProcessError as error:
        why = error.stderr.decode(errors="replace").strip()
    except OSError as error:
        why = error
    remedy = "work in a git clone with its whole history (`git fetch --unshallow`)"
    raise CannotFetchError(name, why, remedy)


def _build_extensions(directory):
    """As an install would. Where there is no compiler, the release falls back to Python."""
    compiler = shlex.split(" ".join(sysconfig.get_config_vars("LDSHARED", "CFLAGS", "CCSHARED")))
    if not shutil.which(compiler[0]):
        return
    project = tomllib.loads((directory / "pyproject.toml").read_text())
    for module in project["tool"]["setuptools"]["ext-modules"]:
        built = module["name"].replace(".", "/") + sysconfig.get_config_var("EXT_SUFFIX")
        flags = [*module.get("extra-compile-args", ()), "-I", sysconfig.get_path("include")]
        command = [*compiler, *flags, *module["sources"], "-o", built]
        subprocess.run(command, cwd=directory, check=True)
