"""A command loads only the libraries that it needs, since loading is most of a short run."""

import subprocess
import sys

import pytest

from worker.cli import COMMANDS

LOADED = """
import sys
from worker.cli import fairsettle
for arguments in sys.argv[1:]:
    fairsettle.main([*arguments.split(), "--help"], standalone_mode=False)
print(*sys.modules)
"""
SERVE_HTTP = {"run", "serve", "demo"}


@pytest.mark.parametrize(
    ("commands", "spared"),
    [
        ([""], {"faust", "aiohttp", "aiokafka", "asyncpg", "numpy", "rich"}),
        (sorted(COMMANDS.keys() - SERVE_HTTP), {"faust", "pyarrow"}),
        (["games", "limits", "replay", "void", "archive", "erase", "migrate"], {"aiohttp"}),
    ],
)
def test_a_command_loads_no_library_that_it_does_not_need(commands, spared):
    command = [sys.executable, "-c", LOADED, *commands]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    loaded = output.splitlines()[-1].split()
    assert "click" in loaded
    assert not spared.intersection(loaded)
