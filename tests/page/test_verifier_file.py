"""Building the public verifier, and the setting that says where it is hosted."""

import hashlib
import json

import pytest
from click.testing import CliRunner

from worker.cli import fairsettle
from worker.core.errors import FairsettleError
from worker.settings import Settings
from worker.web.bundle import bundle


def test_the_command_names_its_games_and_the_files_hash(tmp_path):
    out = tmp_path / "verify.html"
    arguments, env = ["verifier", "--json", "--out"], {"FAIRSETTLE_GAMES_DIR": "examples/games"}
    report = json.loads(CliRunner().invoke(fairsettle, [*arguments, str(out)], env=env).stdout)
    assert {"bingo75.v1", "keno40-low.v1", "bingo30.v1"} <= set(report["games"])
    assert report["sha256"] == hashlib.sha256(out.read_bytes()).hexdigest()
    failed = CliRunner().invoke(fairsettle, [*arguments, str(tmp_path / "no/verify.html")])
    assert "cannot be written" in str(failed.exception)


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ('import a from "./a.js";\n', "cannot be bundled"),
        ('import { a as b } from "./a.js";\n', "cannot be bundled"),
        ("export let changing = 1;\n", "cannot be bundled"),
        ('const a = await import("./a.js");\n', "cannot be bundled"),
        ('import { a } from "./main.js";\n', "imports itself"),
    ],
)
def test_a_module_that_would_not_work_in_one_script_is_refused(tmp_path, source, complaint):
    (tmp_path / "main.js").write_text(source)
    with pytest.raises(ValueError, match=complaint):
        bundle(tmp_path / "main.js", tmp_path)


@pytest.mark.parametrize(
    "url", ["example.test/v", "javascript:void(0)", "https://a.test/#v", "https://me:pw@a.test/"]
)
def test_an_address_that_cannot_start_a_link_is_refused(url):
    with pytest.raises(FairsettleError, match="FAIRSETTLE_VERIFIER_URL must be"):
        Settings({"FAIRSETTLE_VERIFIER_URL": url}).verifier_url()
