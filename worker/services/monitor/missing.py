"""Derives the nonces that never got a verdict, to see whether winners are being dropped."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from worker.core.drift.checks import Alarm
from worker.core.drift.unplayed import missing_key, observe_missing
from worker.core.games.catalog import Game
from worker.services.monitor.damage import Damage, Subject, find_secrets
from worker.services.monitor.rests import step
from worker.services.monitor.secret_state import secret_state
from worker.services.vault.keyring import Keyring
from worker.stores.ledger import monitor as store
from worker.stores.ledger import seeds
from worker.stores.ledger.acknowledgements import Acknowledged
from worker.stores.ledger.monitor import Round
from worker.stores.postgres.database import Transaction

GRACE_SECONDS = 10
_WIDEST_GAP = 20  # a wider gap means that the wallet's nonces are not consecutive
_MOST_WAITING = 10_000
_MOST_PER_PASS = 200
_MOST_SEEDS = 100_000


class LastNonces:
    """Remembers the last round that was read of each recent seed.

    The round after it has no gap below it, so the ledger need not be searched for one.
    """

    def __init__(self) -> None:
        self._by_seed: dict[bytes, int] = {}

    def out_of_step(self, rounds: Sequence[Round]) -> list[Round]:
        """Notes these rounds, and returns those whose previous nonce is not known to be played."""
        last, found = self._by_seed, []
        if len(last) > _MOST_SEEDS:
            last.clear()
        for r in rounds:
            if r.nonce != last.get(r.commitment, -1) + 1:
                found.append(r)
            last[r.commitment] = r.nonce
        return found


async def check_missing(
    tx: Transaction,
    out_of_step: Sequence[Round],
    games: Mapping[str, Game],
    keyring: Keyring,
    damage: Damage,
    acknowledged: Acknowledged,
    per_round: float,
) -> list[Alarm]:
    firsts = [
        (r.commitment, r.nonce)
        for r in out_of_step
        if not (acknowledged.by_key and acknowledged.covers(missing_key(r.game, r.wallet_id), r))
    ]
    async with step():
        await store.note_gaps(tx, firsts, _WIDEST_GAP, _MOST_WAITING)
    if not (gaps := await store.take_due_gaps(tx, GRACE_SECONDS, _MOST_PER_PASS)):
        return []

    secrets = await find_secrets(tx, keyring, {gap.commitment for gap in gaps})
    unplayed: defaultdict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for gap in gaps:
        game, picks = games.get(gap.game), tuple(gap.picks) if gap.picks else None
        if gap.commitment not in secrets or game is None or game.check_picks(picks):
            damage.note(Subject.GAP, gap.game)
            continue
        if (secret := secrets[gap.commitment]) is None:
            damage.note(Subject.SEED, gap.game, commitment=gap.commitment)
            continue
        async with step():
            _, pay100 = game.play((secret, gap.client_seed, gap.nonce), picks)
        unplayed[gap.game, gap.wallet_id].append(
            (game.tables().index(game.table_for(picks)), pay100)
        )

    keyring = keyring.as_used(await seeds.keys_in_order(tx))
    alarms = []
    for (game_id, wallet_id), found in unplayed.items():
        key, tables = missing_key(game_id, wallet_id), games[game_id].tables()
        table_index, pay100s = zip(*found, strict=True)
        async with (
            damage.contained(Subject.GAP, game_id),
            secret_state(tx, key, game_id, keyring, damage) as state,
        ):
            alarms += observe_missing(
                game_id, wallet_id, tables, table_index, pay100s, state, per_round
            )
    return alarms
