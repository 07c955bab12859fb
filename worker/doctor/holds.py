"""What would make a worker hold, found without fencing anyone or moving a mark."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from worker.core.errors import HoldError, HoldReason
from worker.core.games.catalog import solo_games
from worker.core.settlement.rules import Rules
from worker.doctor.report import Finding, Findings
from worker.services.controls.log import read_log
from worker.services.registry import known_games
from worker.services.standing.assess import CATCH_UP, assess
from worker.services.standing.holds import require_erasures_done
from worker.services.standing.observe import observe
from worker.services.vault.vault import lacks
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.seed_topic import seeds_in
from worker.stores.ledger import seeds
from worker.stores.ledger.games import read_games
from worker.stores.ledger.marks import Marks
from worker.stores.mirror import SEEDS
from worker.stores.postgres.database import Database

# Reading to the end of an output topic waits for any transaction that a dead worker left open.
_PATIENCE_SECONDS = 15


async def check_holds(cluster: Cluster, database: Database, rules: Rules) -> Findings:
    found: list[Finding] = []

    async def note(check: Coroutine[Any, Any, None]) -> None:
        try:
            await check
        except HoldError as hold:
            found.append(Finding("failed", f"{hold.reason}: {hold}"))

    async def check_games() -> None:
        known = solo_games(await known_games(cluster, database, rules.catalog))
        async with database.transaction() as tx:
            fixed = await read_games(tx)
        for name in sorted(known.keys() - rules.games - fixed.keys()):
            mend = "add its file to FAIRSETTLE_GAMES_DIR"
            found.append(Finding("warning", f"game_missing: a bet on {name} would hold; {mend}"))

    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await note(check_games())
            await note(_check_vault(cluster, database))
            log = await read_log(cluster, database)
            await note(require_erasures_done(database, log))
            for marks, evidence in (await observe(cluster, database, log=log)).values():
                holds = assess(marks, evidence)
                found += [Finding("failed", f"{h.reason}: {h.detail}") for h in holds[:1]]
                if not holds and evidence.log and evidence.log.stable > marks.recorded:
                    await note(_read_next_bet(cluster, marks))
    except TimeoutError:
        cause = "a transaction is still open, or there is much to read"
        found.append(Finding("warning", f"not all were looked for, as {cause}; ask again"))
    for finding in found or [Finding("ok", "Kafka and the ledger agree")]:
        yield finding


async def _read_next_bet(cluster: Cluster, marks: Marks) -> None:
    """Reads the partition's next unrecorded bet, and raises if its record batch is unreadable."""
    topic, start = cluster.settings.topics.bets, marks.recorded
    async for _ in cluster.read(topic, marks.partition, start, start + 1):
        pass


async def _check_vault(cluster: Cluster, database: Database) -> None:
    """Raises a hold if Kafka has a seed or a reveal that the database lacks.

    This is the vault's own check, except that it saves no mark and queues nothing.
    """
    async for _, batch in (await SEEDS.look(cluster, database)).batches():
        published = seeds_in(batch)
        async with database.transaction() as tx:
            stored = await seeds.find(tx, {seed.commitment for seed in published})
        if any(lacks(stored.get(seed.commitment), seed) for seed in published):
            raise HoldError(
                HoldReason.VAULT_BEHIND, f"the database lacks a seed or a reveal; {CATCH_UP}"
            )
