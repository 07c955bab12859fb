import base64
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from worker.core.errors import FairsettleError, HoldError
from worker.core.events.seeds import Seed
from worker.services.vault.keyring import Keyring

KEY = bytes(range(200, 232))
SEED = Seed("main", "p-1", "a secret é")
NOW = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [KEY.hex().upper(), base64.b64encode(KEY).decode(), base64.urlsafe_b64encode(KEY).decode()],
)
def test_a_seed_opens_with_its_key_in_any_spelling(text):
    assert Keyring(text).open(Keyring(KEY.hex()).seal(SEED, NOW)) == SEED


def test_sealing_never_reuses_a_nonce():
    keyring = Keyring(KEY.hex())
    assert len({keyring.seal(SEED, NOW).sealed[:12] for _ in range(100)}) == 100


@pytest.mark.parametrize(
    "change", [{"wallet_id": "x"}, {"player_id": "x"}, {"commitment": "0" * 64}, {"sealed": b""}]
)
def test_a_sealed_seed_is_bound_to_its_commitment_and_owner(change):
    keyring = Keyring(KEY.hex())
    with pytest.raises(HoldError, match="does not open"):
        keyring.open(replace(keyring.seal(SEED, NOW), **change))


def test_another_key_holds():
    with pytest.raises(HoldError) as caught:
        Keyring("11" * 32).open(Keyring(KEY.hex()).seal(SEED, NOW))
    assert caught.value.reason == "wrong_vault_key"


@pytest.mark.parametrize("text", ["hunter2", "ab" * 16, "zz" * 32, "é" * 44])
def test_a_bad_key_is_refused_without_being_shown(text):
    with pytest.raises(FairsettleError, match="must be 32 bytes") as caught:
        Keyring(text)
    assert text not in str(caught.value)


def test_a_seed_does_not_print_its_secret():
    assert SEED.secret not in f"{SEED} {[SEED]!r}"
