import json

import pytest

from worker.core.events.seeds import Seed
from worker.core.fair.draw import commitment
from worker.files.seeds import read_seeds
from worker.files.source import FileError

DOUBTFUL = ["1E+63", "1,23457E+63", "71", "123456789012345" + "0" * 49, " abc", "abc\xa0", "'007"]
DOUBTFUL += ["#NAME?", "ab\ncd", "ab\u200bcd", "caf\ufffd"]


@pytest.mark.parametrize("secret", ["0" * 63 + "1", "12e4" + "5" * 60, "AbC", "a b, c", "e\u0301"])
def test_a_cell_is_taken_exactly(saved, secret):
    path = saved(f'Server Seed,Player,Wallet\n"{secret}", p-7 ,\n')
    assert list(read_seeds(path)) == [(commitment(secret), Seed("main", "p-7", secret))]


@pytest.mark.parametrize("secret", DOUBTFUL)
def test_a_doubtful_cell_is_refused_without_being_shown(saved, secret):
    path = saved(f'server_seed,player_id\n"{secret}",p-7\n')
    with pytest.raises(FileError, match=r"line 2: server_seed .* JSON Lines") as refusal:
        list(read_seeds(path))
    assert secret.strip() not in str(refusal.value).removeprefix(path)


@pytest.mark.parametrize("secret", DOUBTFUL)
def test_json_can_give_any_seed(saved, secret):
    path = saved(json.dumps({"server_seed": secret, "player_id": 7, "wallet_id": "other"}))
    assert list(read_seeds(path)) == [(commitment(secret), Seed("other", "7", secret))]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("hush,p-7\n", "add a first line: server_seed,player_id"),
        ("server_seed,player_id\nhush,p-7\nhush,p-7\nhush,p-8", "line 4: line 2 gives"),
        (f"server_seed,player_id,commitment\nhush,p-7,{'a' * 64}", "does not hash to"),
        (f"server_seed,player_id\n{'hush' * 257},p-7", "1 to 1024 bytes"),
        (b"server_seed,player_id\nhush\xe9,p-7", "server_seed is not UTF-8"),
        ('{"server_seed": hush}', "not JSON"),
        ('{"server_seed": 1E+63, "player_id": "p-7"}', "server_seed must be a string"),
    ],
    ids=lambda value: str(value)[-20:].replace("hush", ""),
)
def test_no_refusal_shows_the_seed(saved, content, problem):
    with pytest.raises(FileError, match=problem) as refusal:
        list(read_seeds(saved(content)))
    assert "hush" not in str(refusal.value)
