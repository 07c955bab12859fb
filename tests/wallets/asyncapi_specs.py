"""AsyncAPI's own JSON Schema of its format, which its makers publish as an npm package."""

import json
import os
import shutil
import sys
import tarfile
from pathlib import Path

from worker.local.cache import CannotFetchError, cache_directory, fetch_once
from worker.local.process import ChildProcess, ProcessError

_RELEASE = "6.11.1"


def meta_schema(version):
    target = cache_directory() / f"asyncapi-specs-{_RELEASE}"

    def fill():
        target.mkdir()
        npm = _npm()
        env = os.environ | {"PATH": f"{npm.parent}{os.pathsep}{os.environ['PATH']}"}
        pack = [npm, "pack", "--ignore-scripts", "--cache=npm", f"@asyncapi/specs@{_RELEASE}"]
        ChildProcess("npm", pack, target / "log", env=env, cwd=target).run()

    try:
        fetch_once(target, "AsyncAPI's schemas with npm", fill)
    except (ProcessError, OSError) as error:
        raise CannotFetchError("AsyncAPI's schemas", error, "put a working npm on PATH") from error
    with tarfile.open(target / f"asyncapi-specs-{_RELEASE}.tgz") as package:
        return json.load(package.extractfile(f"package/schemas/{version}-without-$id.json"))


def _npm():
    if installed := shutil.which("npm"):
        return Path(installed)
    cache = cache_directory()
    prefix = cache / "nodejs"
    install = [sys.executable, "-m", "worker.local.conda", prefix, cache / "conda", "nodejs >=20"]
    download = ChildProcess("the download", install, cache / "nodejs.log")
    fetch_once(prefix, "Node.js from conda-forge", download.run)
    return prefix / "bin/npm"
