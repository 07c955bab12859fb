"""The manual's wallet, and a client that is generated from `schemas/openapi.yaml`."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import needing
from tests.docs.manual import ROOT, blocks, section
from tests.harness.site import TOKENS
from tests.harness.wallet import sha256
from tests.wallets.npm import install, npm
from worker.local.worker_process import clean_environment

CLIENT = Path(__file__).with_name("client")


def test_the_manuals_wallet_runs_as_it_is_written(site, tmp_path):
    (shown,) = blocks(section("docs/wallets.md", "A first bet"), "console")
    command, *lines = shown.splitlines()
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / ".fairsettle").mkdir()
    settings = {"FAIRSETTLE_WALLET_TOKENS": site.env["FAIRSETTLE_WALLET_TOKENS"]}
    printed = subprocess.check_output(
        [sys.executable, "-S", *command.removeprefix("$ python ").split()],  # with no packages
        env=clean_environment(settings | {"FAIRSETTLE_HTTP": site.start_worker().address}),
        cwd=tmp_path,
        input="my lucky words\n",
        text=True,
    )
    patterns = [re.sub(r"[0-9a-f]*…", ".+", re.escape(line)) for line in lines]
    assert re.fullmatch("\n".join(patterns), printed.replace(": ", ": my lucky words").strip())

    (payout,) = site.payouts()
    assert f"{payout['outcome']['card']} pays {payout['amount_minor']}\n" in printed
    assert f"p-7 has {1000 - 250 + int(payout['amount_minor'])}\n" in printed
    assert sha256(printed.split()[-1]) == payout["server_seed_hash"]


@pytest.mark.slow
def test_a_generated_client_places_a_bet_and_reads_the_feed(site, tmp_path):
    with needing("npm"):
        modules = install(CLIENT, "generated-client", "the client's generator")
    shutil.copytree(ROOT / "schemas", tmp_path / "schemas")
    copy = shutil.copytree(CLIENT, tmp_path / "client")
    (copy / "node_modules").symlink_to(modules)
    npm(copy, "run", "build")
    told = json.loads(npm(copy, "start", site.start_worker().url, TOKENS["main"]))
    (payout,) = site.payouts()
    assert told == {"amount": payout["amount_minor"], "events": [payout], "more": False}
