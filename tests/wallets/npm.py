"""Runs npm, and keeps what it downloads in the cache."""

import math
import os
import subprocess

from tests.harness.wallet import sha256
from worker.local.cache import CannotFetchError, cache_directory, fetch_once
from worker.local.process import ChildProcess, ProcessError
from worker.local.programs import find_program
from worker.local.worker_process import clean_environment


def with_node(env):
    """The environment, with the folder of npm and node first on PATH."""
    return env | {"PATH": f"{find_program('npm').parent}{os.pathsep}{os.environ['PATH']}"}


def fetch_with_npm(folder, what, arguments, files=()):
    """The cache's folder in which npm has run once, beside copies of the files. No time limit."""
    target = cache_directory() / folder

    def fill():
        target.mkdir()
        for file in files:
            (target / file.name).write_bytes(file.read_bytes())
        command = [find_program("npm"), *arguments, "--ignore-scripts", "--cache=npm"]
        env = with_node(dict(os.environ))
        ChildProcess("npm", command, target / "log", env=env, cwd=target).run(math.inf)

    try:
        fetch_once(target, f"{what} with npm", fill)
    except (ProcessError, OSError) as error:
        raise CannotFetchError(what, error, "put a working npm on PATH") from error
    return target


def install(project, name, what):
    """Returns a `node_modules` with the packages of the project's lock file."""
    files = [project / each for each in ("package-lock.json", "package.json", ".npmrc")]
    folder = fetch_with_npm(f"{name}-{sha256(files[0].read_text())[:12]}", what, ["ci"], files)
    with_node({})  # fetches Node, if the packages were cached without it
    return folder / "node_modules"


def npm(copy, *arguments, expect_failure=False, **env):
    done = subprocess.run(
        ["npm", "--silent", *arguments],
        cwd=copy,
        env=with_node(clean_environment(env)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert bool(done.returncode) == expect_failure, done.stdout + done.stderr
    return done.stdout
