"""The check on the stored seeds. It decrypts every one of them, and changes nothing."""

from collections import Counter

from worker.core.events.seeds import MAX_VAULT_SEED_BYTES, SealedSeed, is_given_away
from worker.doctor.report import Finding, Findings
from worker.services.vault.keyring import Keyring
from worker.stores.ledger import seeds as store
from worker.stores.postgres.database import Database

_PAGE = 5000
_MOST_NAMED = 20

_ALTERED = Finding(
    "failed", "an altered row; run `fairsettle replay --apply` to restore it from Kafka"
)
_GIVEN_AWAY = Finding(
    "failed",
    f"over {MAX_VAULT_SEED_BYTES} bytes, so its commitment gives its rounds away and new bets on "
    "it are refunded; give the player a new seed, and run `fairsettle seeds reveal` on this one",
)
_UNPROVED = Finding(
    "warning",
    "closed, with no proof that the vault revealed it. A running worker proves an older "
    "release's reveals; if this stays, the flag was set in SQL: find out by whom, and run "
    "`fairsettle seeds reveal` on it",
)


async def check_seeds(database: Database, keyring: Keyring) -> Findings:
    counts: Counter[Finding] = Counter()
    after, total = "", 0
    while True:
        async with database.transaction() as tx:
            keyring.require(await store.key_ids(tx))
            if not (seeds := await store.page(tx, after, _PAGE)):
                break
        after, total = seeds[-1].commitment, total + len(seeds)
        for seed in seeds:
            if problem := _problem(seed, keyring):
                counts[problem] += 1
                if counts[problem] <= _MOST_NAMED:
                    name = f"seed {seed.commitment} of wallet {seed.wallet_id!r}"
                    yield Finding(problem.status, f"{name}: {problem.detail}")
    for problem, count in counts.items():
        if count > _MOST_NAMED:
            yield Finding(problem.status, f"{count - _MOST_NAMED} more, each: {problem.detail}")
    if not counts:
        yield Finding("ok", f"all {total} open, and none in play is given away by its commitment")


def _problem(seed: SealedSeed, keyring: Keyring) -> Finding | None:
    if not keyring.is_intact(seed):
        return _ALTERED
    if seed.revealed_at:
        return None if keyring.is_revealed(seed) else _UNPROVED
    return _GIVEN_AWAY if is_given_away(keyring.open(seed).secret) else None
