import json

import msgspec
import pytest

from tests.harness.verdicts import GAMES
from tests.harness.wallet import Wallet
from worker.core.errors import FairsettleError
from worker.metrics.ledger import ledger_metrics
from worker.stores.ledger.alarms import acknowledge, list_alarms
from worker.web.rtp import rtp_body

GAPS_COME_DUE = "UPDATE nonce_gaps SET found_at = found_at - interval '1 hour'"


def insider(house, count):
    """Raises the stake on every winner."""
    bets = [house.wallet.bet("p-3", currency="EUR") for _ in range(count)]
    return [bet | {"stake_minor": 5000 if house.wins(bet) else 10} for bet in bets]


async def samples(house):
    return [s for family in await ledger_metrics(house.database, GAMES) for s in family.samples]


async def ringing(house):
    alarms = [s for s in await samples(house) if s.name == "fairsettle_drift_alarm"]
    return {sample.labels["check"] for sample in alarms if sample.value}


async def test_honest_play_rings_nothing_even_with_nonces_lost_at_random(house):
    await house.settle(
        [bet for bet in house.wallet.bets(2000) if house.wallet.random.random() > 0.1]
    )
    await house.watch()
    await house.script(GAPS_COME_DUE)
    assert await house.watch() == []
    assert await ringing(house) == set()


async def test_an_alarm_names_the_player_holds_until_acknowledged_and_can_ring_again(house):
    bets = insider(house, 150)
    for start in range(0, 150, 10):  # the evidence must add up across restarts
        await house.settle(bets[start : start + 10])
        alarms = await house.watch()
    (alarm,) = [alarm for alarm in alarms if alarm.check == "player"]
    assert (alarm.wallet_id, alarm.player_id) == ("main", "p-3")
    assert (alarm.currency, alarm.bet_id) in {("EUR", bet["bet_id"]) for bet in bets}
    assert "leaked" in alarm.likely_cause
    assert "Odds against chance" in {figure.name for figure in alarm.figures}
    assert "p-3" not in str(await samples(house))
    assert alarm in (await rtp_body(house.database, GAMES, "main"))["alarms"]
    assert (await rtp_body(house.database, GAMES, "other"))["alarms"] == []

    await house.settle(house.wallet.bets(500))
    assert alarm in await house.watch()
    assert "player" in await ringing(house)

    async with house.database.transaction() as tx:
        await acknowledge(tx, [each.id for each in await list_alarms(tx)], "on call", "rotated")
        with pytest.raises(FairsettleError, match="no open alarm"):
            await acknowledge(tx, [alarm.id], "on call", "again")
        kept = {each.id: each for each in await list_alarms(tx, acknowledged_too=True)}[alarm.id]
    assert (kept.evidence, kept.reason) == (alarm.evidence, "rotated")
    assert await house.watch() == []
    assert await ringing(house) == set()

    await house.settle(insider(house, 150))
    assert "player" in {each.check for each in await house.watch()}


async def test_dropped_winners_ring_and_nothing_of_an_unplayed_round_is_shown(house):
    await house.settle([b for b in house.wallet.bets(600) if b["nonce"] % 2 or not house.wins(b)])
    assert "missing_nonces" not in {alarm.check for alarm in await house.watch()}
    await house.script(GAPS_COME_DUE)

    (alarm,) = [alarm for alarm in await house.watch() if alarm.check == "missing_nonces"]
    shown = msgspec.json.encode(alarm).decode()
    assert not any(commitment in shown for commitment in house.wallet.seeds)
    assert "nonce" not in json.loads(shown)["evidence"]
    assert (alarm.bet_id, alarm.currency, alarm.figures) == (None, None, [])
    evidence = [s for s in await samples(house) if s.name == "fairsettle_drift_evidence_ratio"]
    assert evidence
    assert "missing_nonces" not in {sample.labels["check"] for sample in evidence}


async def test_winners_that_were_only_late_are_not_missing(house):
    bets = house.wallet.bets(600)
    late = [bet for bet in bets if bet["nonce"] % 2 and house.wins(bet)]
    await house.settle([bet for bet in bets if bet not in late])
    await house.watch()
    await house.settle(late, partition=1)
    await house.script(GAPS_COME_DUE)
    assert "missing_nonces" not in {alarm.check for alarm in await house.watch()}


@pytest.mark.parametrize("change", ["payout_minor = payout_minor + 1", "balls = '\\x01'"])
async def test_one_row_that_does_not_derive_again_is_an_alarm(house, change):
    (payout,) = await house.settle([house.wallet.bet()])
    assert await house.watch() == []
    await house.script(
        f"SET LOCAL session_replication_role = replica; UPDATE verdicts SET {change}"
    )
    (alarm,) = await house.watch()
    assert (alarm.check, alarm.evidence["bet_id"]) == ("rederivation", payout.bet_id)
    assert (alarm.bet_id, alarm.currency) == (payout.bet_id, payout.currency)
    assert [figure.name for figure in alarm.figures] == ["Paid"] * ("payout_minor" in change)
    assert await house.watch() == [alarm]


async def test_a_check_over_many_rounds_gives_figures_and_blames_no_bet(house):
    await house.settle([bet for bet in house.wallet.bets(1000) if not house.wins(bet)])
    alarm = next(each for each in await house.watch() if each.check == "outcomes")
    assert (alarm.bet_id, alarm.currency) == (None, None)
    assert "dropped" in alarm.likely_cause
    assert {f.name: f.value for f in alarm.figures}["Wins in them"].startswith("0, against ")


async def test_a_second_wallets_wrong_row_raises_its_own_alarm(house):
    for wallet_id in ("acme", "row"):  # "row" also names a kind of damage
        house.wallet = Wallet(wallet_id=wallet_id)
        await house.seat(1)
        await house.settle(house.wallet.bets(2))
    await house.script(
        "SET LOCAL session_replication_role = replica;"
        "UPDATE verdicts SET payout_minor = payout_minor + 1"
    )
    found = sorted((a.wallet_id or "") for a in await house.watch() if a.check == "rederivation")
    assert found == ["acme", "row"]
