import pickle
import re
from pathlib import Path

import pytest

from worker.core.errors import FairsettleError
from worker.settings import Pools, Settings, Topics
from worker.settings.environment import NAMES

TOKEN = "hush" * 4
TLS = {"KAFKA": "a:1", "KAFKA_SECURITY": "ssl"}
SASL = {
    "KAFKA": "a:1",
    "KAFKA_SECURITY": "SASL_SSL",
    "KAFKA_SASL_MECHANISM": "SCRAM-sha-512",
    "KAFKA_USERNAME": "worker",
    "KAFKA_PASSWORD": TOKEN,
}


def settings(**values):
    return Settings({f"FAIRSETTLE_{name}": str(value) for name, value in values.items()})


def test_defaults():
    kafka = settings(KAFKA="a:9092, [::1]:9093").kafka()
    assert kafka.bootstrap == "a:9092,[::1]:9093"
    names = ("bets.placed", "bets.payouts", "bets.rejected", "seeds.sealed", "games.defined")
    assert kafka.topics == Topics(*names)
    assert settings().http() == ("127.0.0.1", 8080)
    assert settings().tokens() == {}


def test_the_pool_is_split_so_that_settlement_always_has_its_own():
    assert settings().pools() == Pools(settlement=5, upkeep=5, api=6)
    assert settings(POOL_SIZE=9).pools() == Pools(settlement=5, upkeep=2, api=2)
    assert settings(POOL_SIZE=40).pools() == Pools(settlement=5, upkeep=6, api=29)
    with pytest.raises(FairsettleError, match="FAIRSETTLE_POOL_SIZE must be at least 9"):
        settings(POOL_SIZE=8).pools()


def test_a_login_survives_pickling_and_shows_no_password():
    kafka = settings(**SASL).kafka()
    assert kafka.security.protocol == "sasl_ssl"
    assert pickle.loads(pickle.dumps(kafka)).security.login.password == TOKEN
    assert "hush" not in repr(kafka)


def test_every_setting_is_documented():
    page = (Path(__file__).parents[1] / "docs" / "configuration.md").read_text()
    first_cells = "".join(re.findall(r"^\| (.*?) \|", page, re.MULTILINE))
    assert set(re.findall(r"`([A-Z_]+)`", first_cells)) == set(NAMES)


def test_a_misspelt_variable_is_matched_and_others_are_let_be():
    ours = settings(KAFKA="", KAFKA_CA_FILE="", CACHE="", SERVICE_HOST="", PORT_8080_TCP_ADDR="")
    assert ours.strangers() == {}
    assert settings(KAFKA_PASWORD="", VAULT_KEYFILE="", http="", COLOUR="").strangers() == {
        "FAIRSETTLE_KAFKA_PASWORD": "FAIRSETTLE_KAFKA_PASSWORD",
        "FAIRSETTLE_VAULT_KEYFILE": "FAIRSETTLE_VAULT_KEY_FILE",
        "FAIRSETTLE_http": "FAIRSETTLE_HTTP",
        "FAIRSETTLE_COLOUR": None,
    }


def test_a_port_alone_stays_on_loopback():
    assert settings(HTTP=":9000").http() == ("127.0.0.1", 9000)


def test_a_secret_may_be_in_a_file_saved_on_windows(tmp_path):
    (tmp_path / "key").write_bytes(b"\xef\xbb\xbfsecret\r\n")
    assert settings(VAULT_KEY_FILE=tmp_path / "key").vault_key() == "secret"


def test_tokens_map_to_their_wallets():
    found = settings(WALLET_TOKENS=f"main={TOKEN}==\nb = {TOKEN}b", OPERATOR_TOKENS=TOKEN).tokens()
    assert found == {f"{TOKEN}==": "main", f"{TOKEN}b": "b", TOKEN: None}


def test_a_games_own_stake_limit_wins():
    rules = settings(STAKE_LIMITS="eur=10..500, bingo75.v1/EUR=..90, GBP=5..").rules()
    assert rules.stake_range("bingo75.v1", "EUR") == (1, 90)
    assert rules.stake_range("another", "EUR") == (10, 500)
    assert rules.stake_range("bingo75.v1", "GBP") == (5, 10**30)
    assert rules.stake_range("bingo75.v1", "USD") == (1, 10**30)


@pytest.mark.parametrize(
    ("method", "values", "problem"),
    [
        ("kafka", {}, "FAIRSETTLE_KAFKA is not set"),
        ("kafka", {"KAFKA": "broker"}, "FAIRSETTLE_KAFKA must be host:port"),
        ("kafka", {"KAFKA": "a:1", "TOPIC_BETS": "bets.payouts"}, "name one topic"),
        ("kafka", {"KAFKA": "a:1", "TOPIC_BETS": "a b"}, "FAIRSETTLE_TOPIC_BETS may hold"),
        ("kafka", SASL | {"KAFKA_SECURITY": TOKEN}, "KAFKA_SECURITY must be one of"),
        ("kafka", SASL | {"KAFKA_SECURITY": "ssl"}, "KAFKA_PASSWORD is set, but"),
        ("kafka", SASL | {"KAFKA_SASL_MECHANISM": ""}, "MECHANISM must be one of"),
        ("kafka", SASL | {"KAFKA_PASSWORD": ""}, "KAFKA_PASSWORD is not set"),
        ("kafka", {"KAFKA": "a:1", "KAFKA_CA": "x"}, "KAFKA_CA is set, but"),
        ("kafka", TLS | {"KAFKA_CA": "/etc/ça.pem"}, "name a PEM file in FAIRSETTLE_KAFKA_CA_FILE"),
        ("kafka", TLS | {"KAFKA_KEY": TOKEN}, "both or neither"),
        ("kafka", TLS | {"KAFKA_CERT": "x", "KAFKA_KEY": TOKEN}, "not a pair"),
        ("database_url", {"DATABASE_URL": " "}, "FAIRSETTLE_DATABASE_URL is not set"),
        ("vault_key", {"VAULT_KEY": TOKEN, "VAULT_KEY_FILE": "key"}, "keep one"),
        ("vault_key", {"VAULT_KEY_FILE": TOKEN}, "cannot read the file"),
        ("http", {"HTTP": "localhost:65536"}, "FAIRSETTLE_HTTP must be host:port"),
        ("batch_size", {"BATCH_SIZE": 0}, "FAIRSETTLE_BATCH_SIZE must be from 1"),
        ("log_level", {"LOG_LEVEL": "loud"}, "FAIRSETTLE_LOG_LEVEL must be"),
        ("tokens", {"WALLET_TOKENS": TOKEN}, "wallet=token"),
        ("tokens", {"WALLET_TOKENS": "main=hush"}, "under 16 characters"),
        ("tokens", {"OPERATOR_TOKENS": f"CHANGE-ME-{TOKEN}"}, "is a placeholder"),
        ("tokens", {"WALLET_TOKENS": f"main={TOKEN}", "OPERATOR_TOKENS": TOKEN}, "share a token"),
        ("rules", {"DISABLED_GAMES": "bingo"}, "the games are: bingo75.v1"),
        ("rules", {"STAKE_LIMITS": "EUR=9..1"}, "cannot read"),
        ("rules", {"STAKE_LIMITS": "EUR=0.10..5.00"}, "in minor units"),
        ("rules", {"STAKE_LIMITS": "EUR=1..5,eur=1..6"}, "contradicts"),
    ],
)
def test_a_bad_setting_is_explained_and_no_secret_is_shown(method, values, problem):
    with pytest.raises(FairsettleError, match=problem) as refusal:
        getattr(settings(**values), method)()
    assert "hush" not in str(refusal.value)
