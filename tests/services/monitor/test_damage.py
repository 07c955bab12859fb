"""Whatever is wrong with the data, the monitor raises an alarm and goes on."""

import pytest

from tests.services.monitor.test_alarms import GAPS_COME_DUE, insider, ringing
from worker.core.errors import HoldError
from worker.core.events.seeds import Seed
from worker.stores.ledger.figures import windows

HUGE = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 200) AS n)"
NAN = "'\\x000000000000f87f'::bytea"


def rows(change):
    return f"UPDATE verdicts SET {change} WHERE bet_id = 'b-41'"


def adjustment(amount="1", wallet="wallet_id", outcome="""'{"balls": []}'"""):
    return f"""
        INSERT INTO adjustments SELECT encode(event_id, 'hex'), {wallet}, bet_id, player_id, game,
            currency, {amount}, 'underpaid', 1, 0, {outcome}, now(), source_partition, source_epoch,
            source_offset, 1
        FROM verdicts WHERE bet_id = 'b-41'
    """


def gap(game="'bingo75.v1'", picks="NULL"):
    return f"""
        INSERT INTO nonce_gaps SELECT commitment, 999, wallet_id, {game}, 'c', {picks}, '2020-01-01'
        FROM seeds WHERE player_id = 'idle'
    """


DAMAGE = {
    "seed": "UPDATE seeds SET sealed = 'x' WHERE player_id <> 'p-3'",
    "seed with a missing nonce": f"{gap()}; UPDATE seeds SET sealed = '' WHERE player_id = 'idle'",
    "picks of a missing nonce": gap("'keno80.v1'", "'\\xff'"),
    "stake not a number": rows("stake_minor = 'NaN'"),
    "payout not a number": rows("payout_minor = 'NaN'"),
    "huge stake": rows("stake_minor = 1e39"),
    "huge payout": rows("payout_minor = 1e39"),
    "endless time": rows("decided_at = 'infinity'"),
    "distant time": rows("decided_at = '20000-01-01'"),
    "distant placing": rows("placed_at = '20000-01-01'"),
    "lowest nonce": rows("nonce = -9223372036854775808"),
    "huge player": rows("player_id = repeat('x', 6400)"),  # its index takes only what compresses
    "huge currency": rows(f"currency = {HUGE}"),
    "huge game": rows(f"game = {HUGE}"),
    "unknown game": rows("game = 'nothing.v1'"),
    "unknown picks": rows("picks = '\\x0102'"),
    "unknown reason": rows("reason = 'whim', payout_minor = NULL"),
    "game definition": "INSERT INTO games VALUES ('odd.v1', '', 'not [a game', now())",
    "adjustment not a number": adjustment("'NaN'"),
    "adjustment of a huge wallet": adjustment(wallet="repeat('w', 200)"),
    "adjustment with no outcome": adjustment(outcome="'7'") + ";" + rows("payout_minor = 7777"),
    "state not a number": f"""
        UPDATE watch_state SET state = overlay(state PLACING {NAN} FROM 17)
        WHERE key = 'outcomes/bingo75.v1'
    """,
    "state cut short": "UPDATE watch_state SET state = 'abc'",
    "encrypted state": f"""
        {gap()}; INSERT INTO watch_state VALUES ('missing_nonces/bingo75.v1/main', 'x')
    """,
    "bucket not a number": "UPDATE rtp_buckets SET stake_minor = 'NaN' WHERE span = 'all'",
    "bucket full": "UPDATE rtp_buckets SET rounds = 9223372036854775807",
}


@pytest.mark.parametrize("damage", DAMAGE)
async def test_damage_is_an_alarm_and_the_watch_goes_on(house, damage, monkeypatch):
    # The sample of old rows is random: this makes it the last row.
    monkeypatch.setattr("random.randrange", lambda end: end - 1)
    await house.settle(house.wallet.bets(40))
    assert await house.watch() == []
    await house.store([Seed("main", "idle", "never played")])
    await house.settle([house.wallet.bet("p-0")])
    await house.script(f"SET LOCAL session_replication_role = replica; {DAMAGE[damage]}")
    alarms = await house.watch()
    assert "rederivation" in {alarm.check for alarm in alarms}
    assert {alarm.game for alarm in alarms} <= {"bingo75.v1", "keno80.v1", "unknown"}

    await house.settle(insider(house, 200))
    await house.script(GAPS_COME_DUE)
    assert "p-3" in {alarm.player_id for alarm in await house.watch()}


async def test_the_rows_beside_a_forged_one_are_counted_and_metrics_go_on(house):
    await house.settle([house.wallet.bet(currency="EUR") for _ in range(100)])
    forged = DAMAGE["stake not a number"]
    await house.script(f"SET LOCAL session_replication_role = replica; {forged}")
    await house.watch(most=7)
    await house.script("UPDATE watch_state SET state = 'abc'")
    async with house.database.transaction() as tx:
        assert (await windows(tx))["bingo75.v1", "EUR"]["all"].rounds == 99
    assert await ringing(house) == {"rederivation"}


async def test_a_worker_that_lacks_the_key_leaves_the_pass_to_another(house):
    await house.settle(house.wallet.bets(5))
    await house.script(f"INSERT INTO vault_keys VALUES ('another'); {DAMAGE['seed']}")
    with pytest.raises(HoldError, match="FAIRSETTLE_VAULT_KEY"):
        await house.watch()
    assert await ringing(house) == set()
