"""Find the programs the stack runs: those installed, else fetched without root.

Installed ones come first because they know the site's certificates and mirrors. The rest come from
conda-forge, except three from Debian: conda-forge has no Chromium, no PgBouncer, and not always a
promtool.
"""

import importlib.util
import math
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from worker.local import account, debian
from worker.local.cache import CannotFetchError, cache_directory, fetch_once
from worker.local.process import ChildProcess, ProcessError
from worker.local.python import module_arguments


@dataclass(frozen=True)
class _Source:
    title: str
    package: str
    versions: str
    folder: str
    remedy: str


_PROMETHEUS = _Source(
    "Prometheus", "prometheus", ">=2.34", "bin", "put prometheus and promtool on PATH"
)
_SOURCES = {
    "java": _Source(
        "Java", "openjdk", ">=21,<22", "lib/jvm/bin", "set JAVA_HOME to Java 17 or newer"
    ),
    "mvn": _Source("Maven", "maven", ">=3.8,<4", "bin", "put mvn on PATH, or set KAFKA_HOME"),
    "postgres": _Source(
        "Postgres",
        "postgresql",
        ">=16,<18",
        "bin",
        "set POSTGRES_HOME to the folder above bin/postgres (14 or newer)",
    ),
    "prometheus": _PROMETHEUS,
    "promtool": _PROMETHEUS,
    "npm": _Source("Node.js", "nodejs", ">=20", "bin", "put npm on PATH"),
    "go": _Source("Go", "go-nocgo", ">=1.25", "bin", "put Go 1.25 or newer on PATH"),
    "weed": _Source("SeaweedFS", "seaweedfs", ">=4.18,<5", "bin", "put weed on PATH"),
    "helm": _Source("Helm", "kubernetes-helm", ">=3.14", "bin", "put helm on PATH"),
    "docker-compose": _Source(
        "Compose", "docker-compose", ">=2.24", "bin", "put docker-compose on PATH"
    ),
}


@dataclass(frozen=True)
class _DebianSource:
    title: str
    packages: tuple[str, ...]
    programs: tuple[str, ...]
    remedy: str


_DEBIAN_PROMETHEUS = _DebianSource(
    "Prometheus", ("prometheus",), ("usr/bin/prometheus", "usr/bin/promtool"), _PROMETHEUS.remedy
)
_DEBIAN_SOURCES = {
    "prometheus": _DEBIAN_PROMETHEUS,
    "promtool": _DEBIAN_PROMETHEUS,
    "pgbouncer": _DebianSource(
        "PgBouncer", ("pgbouncer",), ("usr/sbin/pgbouncer",), "put pgbouncer on PATH"
    ),
    "chromium": _DebianSource(
        "Chromium",
        ("chromium", "fonts-dejavu-core"),
        ("usr/lib/chromium/chromium",),
        "put chromium or google-chrome on PATH",
    ),
}
_OTHER_NAMES = {
    "chromium": (
        "chromium-browser",
        "google-chrome",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    )
}
_HOME_VARIABLES = {"java": "JAVA_HOME", "postgres": "POSTGRES_HOME"}
_OLDEST_MAJOR = {"java": 17, "postgres": 14, "chromium": 120, "go": 25}
"""Go is always at version 1, so its second number counts."""

# Packagers keep the server off PATH: Debian, Red Hat, Homebrew (two places).
_POSTGRES_PATTERNS = (
    "usr/lib/postgresql/*/bin/postgres",
    "usr/pgsql-*/bin/postgres",
    "opt/homebrew/opt/postgresql*/bin/postgres",
    "usr/local/opt/postgresql*/bin/postgres",
)
_POSTGRES_TOOLS = ("initdb", "createdb", "dropdb", "pg_dump")

# For root, whose own cache is usually closed to the account that Postgres runs under.
_SYSTEM_CACHE = Path("/var/cache/fairsettle")


def find_program(name: str, oldest_major: int = 0) -> Path:
    """Find an executable, fetching it if need be. Postgres's tools are beside `postgres`."""
    for candidate in _installed(name):
        if _is_usable(name, candidate, oldest_major):
            return candidate
    if name in _DEBIAN_SOURCES and debian.is_available():
        return _unpacked(name)
    if name in _SOURCES:
        return _fetched(name)
    source = _DEBIAN_SOURCES[name]
    raise CannotFetchError(source.title, "this system has no apt-get", source.remedy)


def _installed(name: str) -> Iterator[Path]:
    if name in _HOME_VARIABLES and (home := os.environ.get(_HOME_VARIABLES[name])):
        yield Path(home, "bin", name).resolve()
    for found in filter(None, map(shutil.which, (name, *_OTHER_NAMES.get(name, ())))):
        # A link on PATH leads to the folder that holds the rest of Postgres. Other links stay as
        # they are, since a version manager's shim acts on the name it is called by.
        yield Path(found).resolve() if name == "postgres" else Path(found).absolute()
    if name == "postgres":
        for pattern in _POSTGRES_PATTERNS:
            yield from sorted(Path("/").glob(pattern), reverse=True)


def _is_usable(name: str, program: Path, oldest_major: int) -> bool:
    if name not in _OLDEST_MAJOR:
        return True
    if name == "postgres" and not all(program.with_name(tool).exists() for tool in _POSTGRES_TOOLS):
        return False
    options = account.unprivileged_options() if name == "postgres" else {}
    question = "version" if name == "go" else "--version"
    try:
        # Java 8 does not know --version, and is too old anyway.
        answer = subprocess.run(
            [program, question], capture_output=True, text=True, check=True, **options
        )
    except (OSError, subprocess.CalledProcessError):
        return False
    major = re.search(r" (?:go1\.)?(\d+)", answer.stdout)
    return major is not None and int(major[1]) >= max(_OLDEST_MAJOR[name], oldest_major)


def _unpacked(name: str) -> Path:
    source = _DEBIAN_SOURCES[name]
    prefix = cache_directory() / f"debian-{source.packages[0]}"

    def fill() -> None:
        debian.unpack(source.packages, prefix)
        for program in (prefix / path for path in source.programs):
            if not program.exists():
                # Ubuntu's Chromium package only points at a snap.
                why = f"this system's package does not hold {program.name}"
                raise CannotFetchError(source.title, why, source.remedy)
            debian.write_launcher(prefix / "launch" / program.name, program, prefix)

    try:
        fetch_once(prefix, f"{source.title} through apt", fill)
    except (ProcessError, OSError) as error:
        raise CannotFetchError(source.title, error, source.remedy) from error
    return prefix / "launch" / name


def _fetched(name: str) -> Path:
    source = _SOURCES[name]
    cache = cache_directory()
    if name == "postgres" and not account.is_reachable(cache):
        cache = _SYSTEM_CACHE
    prefix = cache / source.package
    # Root's own umask might shut the account out of the folders made here.
    umask = os.umask(0o022)
    try:
        fetch_once(prefix, f"{source.title} from conda-forge", lambda: _install(source, prefix))
    except (ProcessError, OSError) as error:
        raise CannotFetchError(source.title, error, source.remedy) from error
    finally:
        os.umask(umask)
    program = prefix / source.folder / name
    if not program.exists():
        # Some builds of Prometheus come without promtool.
        raise CannotFetchError(name, f"the package in {prefix} does not hold it", source.remedy)
    return program


def _install(source: _Source, prefix: Path) -> None:
    if importlib.util.find_spec("rattler") is None:
        why = "py-rattler is missing (it comes with this package's `local` extra)"
        raise CannotFetchError(source.title, why, source.remedy)
    specs = [f"{source.package} {source.versions}"]
    if source.package == "maven":
        # Maven's package depends on some JDK. Naming ours saves downloading a second one.
        specs.append(f"openjdk {_SOURCES['java'].versions}")
    downloads = prefix.parent / "conda"
    installer = module_arguments("worker.local.conda")
    command = [sys.executable, *installer, str(prefix), str(downloads), *specs]
    log = prefix.with_name(f"{prefix.name}.log")
    ChildProcess("the download", command, log).run(timeout_seconds=math.inf)
