"""Install from conda-forge: `python -m worker.local.conda PREFIX DOWNLOADS SPEC...`.

It runs as a process of its own so that Ctrl-C ends a download at once, and so that callers may
be inside an event loop.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, downloads: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    # Rattler's threads outlive its calls, and can crash an interpreter that is shutting down.
    # So the process leaves without a shutdown.
    try:
        asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    except Exception as error:  # Rattler's errors have no base class of their own.
        print(" ".join(str(error).split()), file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)
