"""Derives the rounds of refunded bets, to see whether refunds are aimed at winners.

The test is sound only for rounds that an honest refund picks blindly. So a round counts once,
whatever the game or picks, and not at all if its player could have known it: because it had been
played, or its seed revealed. A round that is played later still counts. The refund was blind, and
the later bet may have a smaller stake or other picks.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from worker.core.drift.checks import Alarm
from worker.core.drift.unplayed import observe_refunded, refunded_key
from worker.core.events.bet import Bet
from worker.core.events.decode import read_bet
from worker.core.events.seeds import SealedSeed, is_given_away
from worker.core.games.catalog import Game
from worker.services.monitor.damage import Damage, Subject, open_secrets
from worker.services.monitor.rests import aside, step
from worker.services.monitor.secret_state import secret_state
from worker.services.vault.keyring import Keyring
from worker.stores.ledger import monitor as store
from worker.stores.ledger import seeds
from worker.stores.ledger.acknowledgements import Acknowledged
from worker.stores.ledger.monitor import Refund, RoundId
from worker.stores.postgres.database import Transaction

# Refunds, settlements and reveals are timed by different machines. One that seems to come this soon
# after a refund may have come before it.
_CLOCK_MARGIN = timedelta(seconds=5)
_AT_ONCE = 250  # a message may have 64 KiB


class _Scope(NamedTuple):
    """Whose rounds are tested together."""

    game: str
    wallet_id: str
    imported: bool


class _Unplayed(NamedTuple):
    bet: Bet
    secret: str
    scope: _Scope
    refund: Refund

    @property
    def unknown_until(self) -> datetime:
        return self.refund.settled_at + _CLOCK_MARGIN


async def check_refunds(
    tx: Transaction,
    refunds: Sequence[Refund],
    games: Mapping[str, Game],
    keyring: Keyring,
    damage: Damage,
    acknowledged: Acknowledged,
    per_round: float,
) -> list[Alarm]:
    """Adds these refunds' rounds to the check, and returns the alarms that they raise."""
    derived: defaultdict[_Scope, list[tuple[int, int]]] = defaultdict(list)
    for start in range(0, len(refunds), _AT_ONCE):
        part = refunds[start : start + _AT_ONCE]
        counted = await _rounds_to_count(tx, part, games, keyring, damage)
        unplayed = [u for u in counted if not acknowledged.covers(refunded_key(*u.scope), u.refund)]
        if unplayed:
            for scope, found in (await aside(partial(_derive, unplayed, games))).items():
                derived[scope] += found
    if not derived:
        return []

    keyring = keyring.as_used(await seeds.keys_in_order(tx))
    alarms = []
    for (game, wallet_id, imported), found in derived.items():
        key, tables = refunded_key(game, wallet_id, imported), games[game].tables()
        index, pay100s = zip(*found, strict=True)
        async with (
            step(),
            damage.contained(Subject.STATE, game),
            secret_state(tx, key, game, keyring, damage) as state,
        ):
            alarms += observe_refunded(
                game, wallet_id, tables, index, pay100s, state, imported, per_round
            )
    return alarms


async def _rounds_to_count(
    tx: Transaction,
    refunds: Sequence[Refund],
    games: Mapping[str, Game],
    keyring: Keyring,
    damage: Damage,
) -> list[_Unplayed]:
    async with step():
        messages = await store.refunded_messages(tx, refunds)
    readings = await aside(lambda: list(map(read_bet, messages)))
    bets = [
        (bet, refund)
        for bet, refund in zip(readings, refunds, strict=True)
        if isinstance(bet, Bet) and bet.game in games and not games[bet.game].check_picks(bet.picks)
    ]
    async with step():
        stored = await seeds.find(tx, {bet.server_seed_hash for bet, _ in bets})
        secrets = await open_secrets(tx, keyring, stored)

    blind: dict[RoundId, _Unplayed] = {}
    for bet, refund in bets:
        if (seed := stored.get(bet.server_seed_hash)) is None:
            continue
        if (secret := secrets[seed.commitment]) is None:
            damage.note(Subject.SEED, bet.game, commitment=seed.commitment)
        elif _is_own_secret(bet, seed, secret, refund.settled_at + _CLOCK_MARGIN):
            # An old seed of unrecorded origin may have been imported.
            scope = _Scope(bet.game, bet.wallet_id, seed.imported is not False)
            round_id = RoundId(seed.commitment, bet.nonce, bet.client_seed)
            blind.setdefault(round_id, _Unplayed(bet, secret, scope, refund))
    async with step():
        times = {round_id: each.unknown_until for round_id, each in blind.items()}
        counted = await store.count_refunded_rounds(tx, times)
    return [each for round_id, each in blind.items() if round_id in counted]


def _is_own_secret(bet: Bet, seed: SealedSeed, secret: str, until: datetime) -> bool:
    """Whether the seed is the bettor's own, and was still kept from them at that time."""
    if (seed.wallet_id, seed.player_id) != (bet.wallet_id, bet.player_id) or is_given_away(secret):
        return False
    return seed.revealed_at is None or seed.revealed_at > until


def _derive(
    unplayed: Sequence[_Unplayed], games: Mapping[str, Game]
) -> dict[_Scope, list[tuple[int, int]]]:
    """Gives each round's table, by its index, and the multiplier that it would have paid."""
    by_scope: defaultdict[_Scope, list[_Unplayed]] = defaultdict(list)
    for each in unplayed:
        by_scope[each.scope].append(each)
    derived = {}
    for scope, rounds in by_scope.items():
        game = games[scope.game]
        index = {table.spots: number for number, table in enumerate(game.tables())}
        seeds = [(r.secret, r.bet.client_seed, r.bet.nonce) for r in rounds]
        picks = [r.bet.picks for r in rounds]
        _, pays = game.play_all(seeds, picks)
        tables = [index[game.table_for(picked).spots] for picked in picks]
        derived[scope] = list(zip(tables, pays, strict=True))
    return derived
