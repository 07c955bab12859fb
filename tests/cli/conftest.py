import json
import sys

import pytest

from worker.cli import main


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs `fairsettle` in this process. Gives its exit code, stdout and stderr."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fairsettle", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or 0, *capsys.readouterr()

    return run


@pytest.fixture
def audit(cli, tmp_path):
    def audit(text, *options):
        (tmp_path / "rounds").write_text(text)
        code, out, err = cli("audit", tmp_path / "rounds", "--json", *options)
        return code, json.loads(out) if out else err

    return audit
