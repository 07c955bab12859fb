"""Which refunded rounds the monitor counts, and what it shows of them."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.services.monitor.conftest import KEYRING
from tests.services.monitor.test_alarms import GAPS_COME_DUE, ringing, samples
from worker.services.monitor.secret_state import reseal_state
from worker.services.vault.keyring import Keyring
from worker.stores.ledger.alarms import acknowledge

EXPIRED = {"contract": 2, "game": "bingo75.v1", "expires_at": "2020-01-01T00:00:00Z"}
CHECK = "refunded_rounds"


def winners(house, count):
    found = []
    while len(found) < count:
        found += filter(house.wins, [house.wallet.bet()])
    return found


def expired(bets, again=0):
    return [bet | EXPIRED | {"bet_id": f"{bet['bet_id']}/{again}"} for bet in bets]


async def fetch(house, query):
    async with house.database.transaction() as tx:
        return [tuple(row) for row in await tx.fetch(query)]


async def counted(house):
    """How many rounds the check's own state has seen."""
    states = await fetch(house, f"SELECT * FROM watch_state WHERE starts_with(key, '{CHECK}')")
    return sum(memoryview(KEYRING.decrypt(*state)).cast("d")[1] for state in states)


async def rings(house, most=20_000):
    return CHECK in {alarm.check for alarm in await house.watch(most)}


@pytest.mark.parametrize("change", [EXPIRED, {"stake_minor": 10**17}], ids=["expiry", "limit"])
async def test_refunded_winners_ring_and_ring_again_once_acknowledged(house, change, monkeypatch):
    monkeypatch.setattr("worker.core.settlement.rules.Rules.stake_range", lambda *_: (1, 1000))
    for _ in range(2):
        for partition in (0, 1):
            await house.settle([bet | change for bet in winners(house, 32)], partition)
        (alarm,) = await house.watch(most=14)
        assert (alarm.check, alarm.wallet_id, alarm.player_id) == (CHECK, "main", None)
        assert list(alarm.evidence) == ["summary"]
        assert await ringing(house) == {CHECK}
        async with house.database.transaction() as tx:
            await acknowledge(tx, [alarm.id], "on call", "looked")
        assert await house.watch() == []


async def test_blind_refunds_of_either_game_are_counted_and_quiet(house):
    keno = [house.wallet.keno_bet() | EXPIRED | {"game": "keno80.v1"} for _ in range(300)]
    await house.settle(expired(house.wallet.bets(700)) + keno)
    assert await house.watch() == []
    assert await counted(house) == 1000


async def test_a_winner_counts_once_however_often_it_is_refunded_and_although_played_later(house):
    bets = winners(house, 3)
    for again in range(0, 60, 20):
        await house.settle([bet for n in range(20) for bet in expired(bets, again + n)])
        assert await house.watch() == []
    await house.settle(bets, now=datetime.now(UTC) + timedelta(minutes=1))
    await house.settle(expired(bets, 99))
    assert await house.watch() == []
    assert await counted(house) == 3


async def test_a_player_who_sends_known_winners_again_rings_nothing(house):
    bets = house.wallet.bets(400)
    won = [bet | {"bet_id": f"{bet['bet_id']}/2"} for bet in bets if house.wins(bet)]
    await house.settle(bets + won)
    await house.settle(expired(won), partition=1)
    assert await house.watch() == []
    assert await counted(house) == 0


@pytest.mark.parametrize(("revealed", "ring"), [("-1 minute", False), ("1 minute", True)])
async def test_a_revealed_seed_counts_only_for_refunds_before_the_reveal(house, revealed, ring):
    await house.settle(expired(winners(house, 64)))
    await house.script(f"UPDATE seeds SET revealed_at = now() + interval '{revealed}'")
    assert await rings(house) is ring


async def test_the_rounds_of_another_players_seed_are_not_counted(house, monkeypatch):
    monkeypatch.setattr("worker.core.settlement.rules.Rules.stake_range", lambda *_: (5000, 5000))
    await house.settle([bet | {"player_id": "stranger"} for bet in winners(house, 64)])
    assert await house.watch() == []
    assert await counted(house) == 0


@pytest.mark.parametrize(
    ("change", "check"),
    [
        (EXPIRED, CHECK),
        ({"currency": "?"}, "missing_nonces"),
        (EXPIRED | {"client_seed": "another"}, "missing_nonces"),
    ],
)
async def test_a_refused_nonce_is_missing_unless_its_round_was_tested(house, change, check):
    bets = house.wallet.bets(600)
    await house.settle([b | change if b["nonce"] % 2 and house.wins(b) else b for b in bets])
    await house.watch()
    await house.script(GAPS_COME_DUE)
    assert {alarm.check for alarm in await house.watch()} & {CHECK, "missing_nonces"} == {check}


async def test_a_refunded_winner_leaves_the_same_traces_as_a_loser(house):
    async def traces():
        states = await fetch(house, "SELECT key, length(state) FROM watch_state")
        varying = ("fairsettle_rejections", "fairsettle_monitor_last_pass")
        return states, [s for s in await samples(house) if not s.name.startswith(varying)]

    await house.settle(expired([next(b for b in house.wallet.bets(50) if not house.wins(b))]))
    await house.watch()
    before = await traces()
    await house.settle(expired(winners(house, 1)))
    await house.watch()
    assert await traces() == before
    assert await counted(house) == 2  # which only the vault's key can read


async def test_the_state_moves_to_a_new_vault_key(house):
    await house.settle(expired(house.wallet.bets(1)))
    await house.watch()
    async with house.database.transaction() as tx:
        await reseal_state(tx, Keyring(f"{'6b' * 32}, {'5a' * 32}"))
    ((key, state),) = await fetch(house, "SELECT * FROM watch_state")
    assert Keyring("6b" * 32).decrypt(key, state)


@pytest.mark.parametrize(
    "damage", ["UPDATE watch_state SET state = 'x'", "UPDATE seeds SET sealed = 'x'"]
)
async def test_damage_under_a_refund_is_an_alarm(house, damage):
    await house.settle(expired(house.wallet.bets(1)))
    await house.watch()
    await house.script(f"SET LOCAL session_replication_role = replica; {damage}")
    await house.settle(expired(house.wallet.bets(1)))
    assert [alarm.check for alarm in await house.watch()] == ["rederivation"]
