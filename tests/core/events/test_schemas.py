import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from worker.core.events.answers import Source, encode_event
from worker.core.events.bet import Bet
from worker.core.events.decode import read_bet
from worker.core.events.schemas import SentBet2
from worker.core.events.seeds import Seed
from worker.core.settlement.decide import decide
from worker.core.settlement.facts import Facts, receive
from worker.files.seeds import read_seeds
from worker.services.vault.keyring import Keyring
from worker.settings import Settings
from worker.web.schemas import schema_files

ROOT = Path(__file__).parents[3]
BETS = (ROOT / "examples/bets.jsonl").read_bytes().splitlines()
NOW = datetime.now(UTC)


def fits(name, value):
    schema = json.loads((ROOT / f"schemas/{name}.schema.json").read_bytes())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema).is_valid(value)


def test_the_files_are_not_stale():
    files = {p.name: json.loads(p.read_bytes()) for p in ROOT.glob("schemas/*.schema.json")}
    fresh = {name: json.loads(text) for name, text in schema_files().items()}
    assert files == fresh, "run `make schemas`"


def test_the_bet_schema_has_every_field_that_is_read():
    assert set(SentBet2.__struct_fields__) == {*Bet.__struct_fields__, "contract", "type"}


def test_each_event_fits_its_own_schema_and_not_the_other():
    batch = [receive(Source(0, n), message) for n, message in enumerate([*BETS, b"\xff", None])]
    facts = Facts(seeds=dict(read_seeds(str(ROOT / "examples/seeds.jsonl"))))
    events = json.loads(encode_event(decide(batch, facts, Settings({}).rules(), NOW)))
    assert {(e["type"], fits("payout", e), fits("rejection", e)) for e in events} == {
        ("payout", True, False),
        ("rejection", False, True),
    }


def test_a_sealed_seed_fits():
    sealed = Keyring("ab" * 32).seal(Seed("main", "p-7", "secret"), NOW)
    assert fits("sealed-seed", json.loads(encode_event(sealed)))


@pytest.mark.parametrize(
    ("name", "allowed", "refused"),
    [
        ("stake_minor", [1, "1", 10**30, str(10**30), "9" * 30], [0, "0", 2.5, True, "2,50"]),
        ("stake_minor", [250.0], [10**30 + 1, str(10**30 + 1)]),
        ("nonce", [0, "0", 2**53 - 1, str(2**53 - 1), str(2**53 - 2)], [-1, 2**53, str(2**53)]),
        ("bet_id", ["x" * 128], ["", "x" * 129, "x\0", None]),
        ("client_seed", [" x" * 128], ["", "x" * 257]),
        ("currency", ["USDT"], ["E", "€€"]),
        ("server_seed_hash", ["f" * 64], ["f" * 63]),
        ("unknown", [{}], []),
    ],
)
def test_the_bet_schema_and_the_worker_agree_on_limits(name, allowed, refused):
    for expected, values in ((True, allowed), (False, refused)):
        for value in values:
            bet = json.loads(BETS[0]) | {name: value}
            assert fits("bet", bet) == expected, value
            assert isinstance(read_bet(json.dumps(bet).encode()), Bet) == expected, value
