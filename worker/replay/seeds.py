"""The vault as it should be: the database's seeds, with what only the topic has laid over them."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from worker.broker.seed_topic import read_seeds
from worker.errors import HoldError
from worker.events.seeds import SealedSeed, Seed
from worker.ledger import seeds as store
from worker.ledger.database import Transaction
from worker.replay.context import Context, chunks
from worker.replay.findings import Difference, Kind
from worker.replay.mender import Mender
from worker.vault.vault import MOST_OPENED


async def check_seeds(context: Context, mender: Mender | None) -> None:
    """Reports, and with a mender restores, what the database lacks."""
    await _spool_differing(context)
    for seeds in chunks(context.spool.all_seeds()):
        async with context.database.transaction() as tx:
            stored = await store.find(tx, [seed.commitment for seed in seeds])
        for seed in seeds:
            context.vault.keyring.open(seed)  # nothing is restored under the wrong key
        if mender:
            async with mender.transaction() as tx:
                for key_id in {seed.key_id for seed in seeds}:
                    await store.add_key(tx, key_id)
                await store.put_back(tx, seeds)
        for seed in seeds:
            context.findings.add(
                Difference(
                    kind=_difference(context, seed, stored.get(seed.commitment))
                    or Kind.ALTERED_SEED,
                    wallet_id=seed.wallet_id,
                    player_id=seed.player_id,
                    mended=bool(mender),
                    detail=f"seed {seed.commitment}",
                )
            )


def open_seeds(
    context: Context, commitments: Collection[str], stored: Mapping[str, SealedSeed]
) -> dict[str, Seed]:
    seeds = dict(stored)
    for name, seed in context.spool.seeds(commitments).items():
        revealed_at = seed.revealed_at or (stored[name].revealed_at if name in stored else None)
        seeds[name] = replace(seed, revealed_at=revealed_at)
    return {name: context.vault.keyring.open(seed) for name, seed in seeds.items()}


async def find_seeds(
    context: Context, tx: Transaction, commitments: Collection[str]
) -> dict[str, Seed]:
    """For deriving settled bets again, where it does not matter whether a seed is revealed."""
    known = context.secrets
    if len(known) > MOST_OPENED:
        known.clear()
    if others := [name for name in commitments if name not in known]:
        known |= open_seeds(context, others, await store.find(tx, others))
    return {name: known[name] for name in commitments if name in known}


async def _spool_differing(context: Context) -> None:
    cluster, spool = context.cluster, context.spool
    topic = await cluster.topic(cluster.settings.topics.seeds)
    async with context.database.transaction() as tx:
        context.vault.keyring.require(await store.key_ids(tx))
        # Workers have already compared what lies below the marks. A whole replay trusts nothing.
        marks = {} if context.scope.is_everything else await store.read_marks(tx, topic.id)
    for partition in topic.partitions:
        async for published, _ in read_seeds(cluster, partition, marks.get(partition, 0)):
            names = {seed.commitment for seed in published}
            async with context.database.transaction() as tx:
                stored = await store.find(tx, names)
            differing = spool.seeds(names)
            for seed in published:
                if earlier := differing.get(seed.commitment):
                    revealed_at = earlier.revealed_at or seed.revealed_at
                    differing[seed.commitment] = replace(seed, revealed_at=revealed_at)
                elif _difference(context, seed, stored.get(seed.commitment)):
                    differing[seed.commitment] = seed
            spool.add_seeds(differing.values())


def _difference(context: Context, published: SealedSeed, stored: SealedSeed | None) -> Kind | None:
    if stored is None:
        return Kind.MISSING_SEED
    if published.revealed_at and not stored.revealed_at:
        return Kind.MISSING_REVEAL
    try:
        if replace(published, revealed_at=stored.revealed_at) != stored:
            context.vault.keyring.open(stored)
    except HoldError:
        return Kind.ALTERED_SEED
    return None
