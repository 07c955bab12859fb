"""A page of a player's bets or seeds reads that page's rows, however many the player has."""

import json
from datetime import timedelta

import pytest

from tests.harness.verdicts import GAMES, NOW, verdicts_for
from tests.harness.wallet import Wallet
from worker.core.events.answers import Source
from worker.core.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.stores.ledger.players import (
    BetPosition,
    Player,
    SeedPosition,
    bets_before,
    open_seeds_before,
    places_naming,
)
from worker.stores.ledger.verdicts import record

BUSY = Player("main", "p-0")
SEEDS = """
INSERT INTO seeds (commitment, wallet_id, player_id, key_id, sealed, created_at)
SELECT sha256(int4send(n)), 'main', 'p-' || n % 2 * n, '', ''::bytea, now() - interval '1 day'
FROM generate_series(1, 2000) AS n
UNION ALL SELECT DISTINCT commitment, wallet_id, player_id, '', ''::bytea, now() FROM verdicts
"""


class Explaining:
    """A real transaction, which also keeps the nodes of each query's plan as it was run."""

    def __init__(self, tx, nodes):
        self.execute, self._tx, self.nodes = tx.execute, tx, nodes

    async def fetch(self, query, *arguments):
        plan = await self._tx.fetchval(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}", *arguments)
        waiting = [json.loads(plan)[0]["Plan"]]
        for node in waiting:
            waiting += node.get("Plans", ())
        self.nodes += waiting
        return await self._tx.fetch(query, *arguments)


@pytest.mark.parametrize("analysed", [False, True])
async def test_a_page_is_read_by_index_and_little_else_is_read(database, analysed):
    wallet = Wallet()
    wallet.seat(200)
    async with database.transaction() as tx:
        for batch in range(200):
            bets = [*(wallet.bet(BUSY.player_id) for _ in range(5)), *wallet.bets(5)]
            now = NOW + timedelta(seconds=batch)
            await record(tx, verdicts_for(wallet, bets, 0, now, 10 * batch), GAMES)
        await tx.execute(SEEDS + ("; ANALYZE" if analysed else ""))

    nodes = []
    for before in map(BetPosition, (LATEST_TIME, NOW + timedelta(seconds=100))):
        async with database.transaction() as tx:
            assert (
                len(await bets_before(Explaining(tx, nodes), BUSY, EARLIEST_TIME, before, 9)) == 9
            )
    async with database.transaction() as tx:
        newest = SeedPosition(LATEST_TIME)
        assert len(await open_seeds_before(Explaining(tx, nodes), BUSY, newest, 9)) == 9

    assert {node["Index Name"] for node in nodes if "Index Name" in node} == {
        *("verdicts_by_player", "open_seeds_by_player", "one_settlement_per_nonce", "seeds_pkey"),
        "archived_nonces_pkey",
    }
    read = [n["Actual Rows"] + n.get("Rows Removed by Filter", 0) for n in nodes]
    assert max(read) < 50


@pytest.mark.parametrize("wallet_id", [None, "main"])
async def test_a_players_places_are_found_by_index_with_or_without_the_wallet(database, wallet_id):
    wallet = Wallet()
    wallet.seat(200)
    verdicts, nodes = verdicts_for(wallet, wallet.bets(2000), 0, NOW, 0), []
    theirs = {v.source for v in verdicts if v.player_id == verdicts[0].player_id}
    async with database.transaction() as tx:
        await record(tx, verdicts, GAMES)
        await tx.execute("ANALYZE")
        player = wallet_id, verdicts[0].player_id
        found = await places_naming(
            Explaining(tx, nodes), *player, Source(0, 0), Source(0, 2000), 2000
        )
    assert set(found) == theirs
    assert max(n["Actual Rows"] + n.get("Rows Removed by Filter", 0) for n in nodes) < 50
