"""Checks the database's seeds against the sealed-seeds topic, and opens seeds for a replay.

Where the two differ, the replay uses the topic's version.
"""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from worker.core.events.seeds import SealedSeed, Seed
from worker.services.history.context import Context, chunks
from worker.services.history.findings import Difference, Kind
from worker.services.history.mender import Mender
from worker.services.vault.keyring import Keyring
from worker.services.vault.vault import MOST_OPENED, changes_origin, unproved_reveal
from worker.stores.kafka.seed_topic import seeds_in
from worker.stores.ledger import seeds as store
from worker.stores.mirror import SEEDS
from worker.stores.postgres.database import Transaction


async def check_seeds(context: Context, mender: Mender | None) -> None:
    """Reports the seeds that are missing or altered in the database. A `mender` restores them."""
    keyring = context.vault.keyring
    for seed in await _spool_differing(context):
        # The seed is marked as revealed, with no proof. Reopening it is unsafe, as an older release
        # may have disclosed it, and whether to reveal it is the operator's decision.
        _report(context, Kind.ALTERED_SEED, seed, unproved_reveal(seed.commitment), mended=False)
    for seeds in chunks(context.spool.all_seeds()):
        async with context.database.transaction() as tx:
            stored = await store.find(tx, [seed.commitment for seed in seeds])
        kinds = {}
        for seed in seeds:
            keyring.open(seed)  # nothing is restored under the wrong key
            kind = _difference(keyring, seed, stored.get(seed.commitment))
            kinds[seed.commitment] = kind or Kind.ALTERED_SEED
        if mender:
            proved = [keyring.reveal(s, s.revealed_at) if s.revealed_at else s for s in seeds]
            altered = [name for name, kind in kinds.items() if kind is Kind.ALTERED_SEED]
            async with mender.transaction() as tx:
                for key_id in {seed.key_id for seed in seeds}:
                    await store.add_key(tx, key_id)
                await store.put_back(tx, proved)
                # An altered seed is published again, since its last record may be a bad one.
                await store.queue_for_publishing(tx, altered)
        for seed in seeds:
            name = seed.commitment
            _report(context, kinds[name], seed, f"seed {name}", mended=bool(mender))


def _report(context: Context, kind: Kind, seed: SealedSeed, detail: str, *, mended: bool) -> None:
    context.findings.add(
        Difference(
            kind=kind,
            wallet_id=seed.wallet_id,
            player_id=seed.player_id,
            mended=mended,
            detail=detail,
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
    """Finds and decrypts seeds, through a cache.

    The `revealed` flags may be out of date, which does not matter for deriving settled bets again.
    """
    known = context.secrets
    if len(known) > MOST_OPENED:
        known.clear()
    if others := [name for name in commitments if name not in known]:
        known |= open_seeds(context, others, await store.find(tx, others))
    return {name: known[name] for name in commitments if name in known}


async def _spool_differing(context: Context) -> list[SealedSeed]:
    """Spools the topic's seeds that differ from the database's.

    Returns the seeds that the database marks as revealed, with no proof and no reveal on the topic.
    """
    spool, keyring = context.spool, context.vault.keyring
    keyring.require(await context.database.ask(store.key_ids))
    # Workers have already compared what lies below the marks. A whole replay trusts nothing.
    unread = await SEEDS.look(context.cluster, context.database, whole=context.scope.is_everything)
    forged: dict[str, SealedSeed] = {}
    async for _, batch in unread.batches():
        published = seeds_in(batch)
        names = {seed.commitment for seed in published}
        async with context.database.transaction() as tx:
            stored = await store.find(tx, names)
        differing = spool.seeds(names)
        for seed in published:
            name, row = seed.commitment, stored.get(seed.commitment)
            if earlier := differing.get(name):
                differing[name] = _merge(keyring, earlier, seed)
            elif _difference(keyring, seed, row):
                differing[name] = seed
            if seed.revealed_at:
                forged.pop(name, None)
            elif row and _is_unproved(keyring, row, seed):
                forged[name] = seed
        spool.add_seeds(differing.values())
    return list(forged.values())


def _is_unproved(keyring: Keyring, row: SealedSeed, published: SealedSeed) -> bool:
    if row.revealed_at is None or keyring.is_revealed(row):
        return False
    # The row may be damaged too, and its proof good once the rest is restored.
    mended = replace(published, revealed_at=row.revealed_at, reveal_proof=row.reveal_proof)
    return not keyring.is_revealed(mended)


def _merge(keyring: Keyring, earlier: SealedSeed, later: SealedSeed) -> SealedSeed:
    """Merges two of the topic's records of one seed.

    The later one wins unless it is damaged. A reveal or an `imported` mark that it has dropped is
    kept from the earlier one.
    """
    can_tell = keyring.has(later.key_id) or keyring.find_secret(later)
    seed = earlier if can_tell and not keyring.is_intact(later) else later
    if seed.imported is None and seed.created_at == earlier.created_at:
        seed = replace(seed, imported=earlier.imported, origin_proof=earlier.origin_proof)
    return replace(seed, revealed_at=earlier.revealed_at or later.revealed_at)


def _difference(keyring: Keyring, published: SealedSeed, stored: SealedSeed | None) -> Kind | None:
    if stored is None:
        return Kind.MISSING_SEED
    if published.revealed_at and not stored.revealed_at:
        return Kind.MISSING_REVEAL
    if published == stored:
        return None
    if not keyring.is_intact(stored):
        return Kind.ALTERED_SEED
    if changes_origin(published, stored) and keyring.is_intact(published):
        return Kind.ALTERED_SEED
    if keyring.is_revealed(published) and not keyring.is_revealed(stored):
        return Kind.MISSING_REVEAL
    return None
