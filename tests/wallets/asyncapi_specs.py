"""AsyncAPI's own JSON Schema of its format, which its makers publish as an npm package."""

import json
import math
import os
import tarfile

from worker.local.cache import CannotFetchError, cache_directory, fetch_once
from worker.local.process import ChildProcess, ProcessError
from worker.local.programs import find_program

_RELEASE = "6.11.1"


def meta_schema(version):
    target = cache_directory() / f"asyncapi-specs-{_RELEASE}"

    def fill():
        target.mkdir()
        npm = find_program("npm")
        env = os.environ | {"PATH": f"{npm.parent}{os.pathsep}{os.environ['PATH']}"}
        pack = [npm, "pack", "--ignore-scripts", "--cache=npm", f"@asyncapi/specs@{_RELEASE}"]
        ChildProcess("npm", pack, target / "log", env=env, cwd=target).run(math.inf)

    try:
        fetch_once(target, "AsyncAPI's schemas with npm", fill)
    except (ProcessError, OSError) as error:
        raise CannotFetchError("AsyncAPI's schemas", error, "put a working npm on PATH") from error
    with tarfile.open(target / f"asyncapi-specs-{_RELEASE}.tgz") as package:
        return json.load(package.extractfile(f"package/schemas/{version}-without-$id.json"))
