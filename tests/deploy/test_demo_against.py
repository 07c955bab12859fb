"""What `demo --against` refuses. test_compose_runs.py has it bet."""

import secrets

import pytest
from click.testing import CliRunner

from worker.cli import demo
from worker.local.ports import HOST, free_port


def refusal(*arguments, wallet="demo"):
    env = {
        "FAIRSETTLE_KAFKA": f"{HOST}:{free_port()}",
        "FAIRSETTLE_WALLET_TOKENS": f"{wallet}={secrets.token_hex(16)}",
    }
    done = CliRunner().invoke(demo.command, ["--against", *arguments], env=env)
    assert done.exit_code
    return f"{done.exception} {done.stderr}"


@pytest.fixture
def url():
    return f"http://{HOST}:{free_port()}"


def test_a_real_wallets_token_places_no_bet(url):
    assert "only as the wallet 'demo'" in refusal(url, wallet="main")


def test_a_worker_that_is_down(url):
    assert "the worker did not answer" in refusal(url)


@pytest.mark.parametrize(
    "text", ["", f"{HOST}:8080", f"http://{HOST}:8080/v1", f"http://{HOST}:99999"]
)
def test_what_is_not_a_workers_url(text):
    assert "must be the worker's URL" in refusal(text)


@pytest.mark.parametrize("option", ["--keep", "--json", "--bets=5"])
def test_options_that_it_would_ignore(url, option):
    assert "takes no other option" in refusal(url, option)
