"""Derives the nonces that never got a verdict, to see whether winners are being dropped.

Such a nonce can still be played, so how its round goes is as secret as the seed. The check's state
is encrypted for that reason: otherwise one could skip a nonce and watch which way the state moved.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from worker.fair.draw import draw
from worker.games.catalog import Game
from worker.ledger import monitor as store
from worker.ledger import seeds
from worker.ledger.database import Transaction
from worker.ledger.monitor import Round
from worker.monitor.damage import Damage, Subject, find_secrets
from worker.monitor.rests import step
from worker.vault.keyring import Keyring
from worker.watch.checks import Alarm, Check
from worker.watch.states import State, key_of
from worker.watch.watch import missing_key, observe_missing

GRACE_SECONDS = 10
_WIDEST_GAP = 20  # a wider one is a wallet that does not count its nonces
_MOST_WAITING = 10_000
_MOST_PER_PASS = 200


async def check_missing(
    tx: Transaction,
    rounds: Sequence[Round],
    games: Mapping[str, Game],
    keyring: Keyring,
    damage: Damage,
) -> list[Alarm]:
    played = {(r.commitment, r.nonce) for r in rounds}
    firsts = [(seed, nonce) for seed, nonce in played if (seed, nonce - 1) not in played]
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
        table = game.table(len(picks) if picks else None)
        async with step():
            outcome = game.outcome(draw(secret, gap.client_seed, gap.nonce, game.pools), picks)
        unplayed[gap.game, gap.wallet_id].append(
            (game.tables().index(table), game.pay100(outcome, table.spots))
        )

    keyring = keyring.as_used(await seeds.keys_in_order(tx))
    alarms = []
    for (game_id, wallet_id), found in unplayed.items():
        async with damage.contained(Subject.GAP, game_id):
            stored = await store.read_state(tx, [missing_key(game_id, wallet_id)])
            state = _decrypted(stored, keyring)
            if state.keys() != stored.keys():
                damage.note(Subject.STATE, game_id)
            table_index, pay100s = zip(*found, strict=True)
            tables = games[game_id].tables()
            rung = observe_missing(game_id, wallet_id, tables, table_index, pay100s, state)
            await _write_encrypted(tx, state, keyring)
            alarms += rung
    return alarms


async def reseal_state(tx: Transaction, keyring: Keyring) -> None:
    """Moves the check's state to the keyring's own key."""
    await store.wait_turn(tx)
    stored = await store.read_state_under(tx, key_of(Check.MISSING_NONCES, ""))
    await _write_encrypted(tx, _decrypted(stored, keyring), keyring)


def _decrypted(stored: State, keyring: Keyring) -> State:
    return {key: clear for key, data in stored.items() if (clear := keyring.decrypt(key, data))}


async def _write_encrypted(tx: Transaction, state: State, keyring: Keyring) -> None:
    await store.write_state(tx, {key: keyring.encrypt(key, data) for key, data in state.items()})
