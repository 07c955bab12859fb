"""A ledger that tests fill directly, as a worker would, and a monitor on it."""

from datetime import UTC, datetime

import pytest

from tests.faults.derive import derive
from tests.harness.verdicts import GAMES, verdicts_for
from tests.harness.wallet import Wallet
from worker.core.events.seeds import Seed
from worker.services.monitor.passes import Monitor
from worker.services.vault.keyring import Keyring
from worker.stores.ledger import seeds
from worker.stores.ledger.alarms import list_alarms
from worker.stores.ledger.marks import Advance, advance_recorded, open_partitions, read_marks
from worker.stores.ledger.verdicts import record

KEYRING = Keyring("5a" * 32)


class House:
    def __init__(self, database):
        self.database = database
        self.wallet = Wallet()

    def monitor(self):
        """A new one each time, as after a restart."""
        return Monitor(self.database, KEYRING, GAMES)

    async def seat(self, players):
        rows = self.wallet.seat(players)
        await self.store([Seed(r["wallet_id"], r["player_id"], r["server_seed"]) for r in rows])

    async def store(self, clear):
        async with self.database.transaction() as tx:
            await seeds.insert(tx, [KEYRING.seal(seed, datetime.now(UTC)) for seed in clear])

    def wins(self, bet):
        return derive(self.wallet.seeds[bet["server_seed_hash"]]["server_seed"], bet)[1] > 0

    async def settle(self, bets, partition=0, now=None):
        async with self.database.transaction() as tx:
            await open_partitions(tx, [partition], "bets", "outputs")
            marks = (await read_marks(tx))[partition]
            now = now or datetime.now(UTC)
            verdicts = verdicts_for(self.wallet, bets, partition, now, marks.recorded)
            await advance_recorded(tx, [Advance(marks, marks.recorded + len(bets))])
            await record(tx, verdicts, GAMES)
        return verdicts

    async def watch(self, most=20_000):
        """Passes until nothing is waiting. Returns the open alarms."""
        while await self.monitor().make_pass(most):
            pass
        async with self.database.transaction() as tx:
            return await list_alarms(tx)

    async def script(self, statements):
        async with self.database.transaction() as tx:
            await tx.execute(statements)


@pytest.fixture
async def house(database):
    house = House(database)
    await house.seat(5)
    return house
