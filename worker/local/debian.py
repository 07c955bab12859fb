"""Unpack Debian packages into a folder. It needs no root, installs nothing and starts no service.

apt is used as the site has set it up, with its mirrors and signature checks, but keeps its lists
and downloads in the folder.
"""

import math
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from worker.local.process import ChildProcess

_FONTS = "<fontconfig><dir>{0}/usr/share/fonts</dir><dir>/usr/share/fonts</dir></fontconfig>\n"


def is_available() -> bool:
    return all(map(shutil.which, ("apt-get", "dpkg-deb")))


def unpack(packages: Sequence[str], prefix: Path) -> None:
    """Unpack the packages into `prefix`, with whichever dependencies this system lacks."""
    work, log = prefix / "apt", prefix.with_name(f"{prefix.name}.log")
    for folder in ("lists", "archives"):
        (work / folder / "partial").mkdir(parents=True)
    apt = [
        "apt-get",
        f"--option=Dir::State::Lists={work / 'lists'}",
        f"--option=Dir::Cache={work}",
        "--option=Debug::NoLocking=true",  # the system's own state is only read
    ]
    download = ["install", "--download-only", "--reinstall", "--no-install-recommends", "--yes"]
    for arguments in (["update"], [*download, *packages]):
        ChildProcess("apt-get", [*apt, *arguments], log).run(timeout_seconds=math.inf)
    for archive in (work / "archives").glob("*.deb"):
        ChildProcess("dpkg-deb", ["dpkg-deb", "--extract", archive, prefix], log).run()
    shutil.rmtree(work)


def write_launcher(launcher: Path, program: Path, prefix: Path) -> None:
    """Write a script that runs `program` with the libraries and fonts unpacked beside it."""
    folders = sorted({str(library.parent) for library in prefix.glob("**/lib*.so*")})
    fonts = prefix / "fonts.conf"
    fonts.write_text(_FONTS.format(prefix))
    variables = {"LD_LIBRARY_PATH": ":".join(folders), "FONTCONFIG_FILE": str(fonts)}
    command = ["env", *map("=".join, variables.items()), str(program)]
    launcher.parent.mkdir(exist_ok=True)
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    launcher.chmod(0o755)
