"""Applies the checks to played rounds, and updates the RTP figures."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from worker.core.drift.checks import Alarm
from worker.core.drift.rounds import Rounds
from worker.core.drift.states import State, damaged_keys
from worker.core.drift.watch import observe, state_keys
from worker.core.games.catalog import Game
from worker.services.monitor.books import keep_books
from worker.services.monitor.damage import Damage, Subject
from worker.services.monitor.rests import PausingState, aside, step
from worker.stores.ledger import monitor as store
from worker.stores.ledger.acknowledgements import Acknowledged
from worker.stores.ledger.monitor import Round
from worker.stores.postgres.database import Transaction


async def check_played(
    tx: Transaction,
    rows: list[Round],
    games: Mapping[str, Game],
    damage: Damage,
    acknowledged: Acknowledged,
    per_round: float,
) -> list[Alarm]:
    by_game: defaultdict[str, list[Round]] = defaultdict(list)
    for row in rows:
        by_game[row.game].append(row)
    alarms = []
    for game, played in by_game.items():
        batch = await aside(partial(_Batch, games[game], played, per_round))
        keys = await aside(partial(state_keys, batch.rounds))
        try:
            async with store.savepoint(tx):
                before = await _sound_state(tx, keys, game, damage)
                changed, found = await aside(partial(batch.check, keys, before, acknowledged))
                async with step():
                    await store.write_state(tx, changed)
            alarms += found
        except store.DamagedDataError as error:
            damage.note(Subject.STATE, game, cause=str(error))
            await store.forget_state(tx, keys)
        await keep_books(tx, batch.rounds, [row.settled_at for row in played], damage)
    return alarms


async def _sound_state(tx: Transaction, keys: set[str], game: str, damage: Damage) -> State:
    async with step():
        state = await store.read_state(tx, keys)
        for key in damaged_keys(state):
            damage.note(Subject.STATE, game)
            del state[key]
    return state


class _Batch:
    """One game's rounds of one pass."""

    def __init__(self, game: Game, rows: list[Round], per_round: float) -> None:
        self._game, self._rows, self._per_round = game, rows, per_round
        index = {table.spots: number for number, table in enumerate(game.tables())}
        self.rounds = Rounds(
            game=game.id,
            wallet_ids=[row.wallet_id for row in rows],
            player_ids=[row.player_id for row in rows],
            currencies=[row.currency for row in rows],
            stakes_minor=[int(row.stake_minor) for row in rows],
            payouts_minor=[int(row.payout_minor) for row in rows],
            tables=game.tables(),
            table_index=[index[row.spots] for row in rows],
        )

    def check(
        self, keys: set[str], before: State, acknowledged: Acknowledged
    ) -> tuple[State, list[Alarm]]:
        """Gives the state that has changed, and the alarms.

        A key whose alarm was acknowledged takes its result from the later rounds alone.
        """
        changed, alarms = self._observe(before)
        for later, some in self._later_rounds(keys, acknowledged).items():
            part = _Batch(self._game, [self._rows[place] for place in later], self._per_round)
            afresh, found = part._observe(before)
            changed = {key: value for key, value in changed.items() if key not in some}
            changed |= {key: afresh[key] for key in some & afresh.keys()}
            alarms = [a for a in alarms if a.key not in some] + [a for a in found if a.key in some]
        return changed, alarms

    def _observe(self, before: State) -> tuple[State, list[Alarm]]:
        state = PausingState(before)
        alarms = observe(self.rounds, state, self._per_round)
        for alarm in alarms:
            alarm.evidence["source"] = self._rows[alarm.round].source
        return dict(state.items() - before.items()), alarms

    def _later_rounds(
        self, keys: set[str], acknowledged: Acknowledged
    ) -> dict[tuple[int, ...], set[str]]:
        """Finds the keys that must skip acknowledged rounds, grouped by the rounds they keep."""
        if not (concerned := keys & acknowledged.by_key.keys()):
            return {}
        rows = self._rows
        groups: defaultdict[tuple[int, ...], set[str]] = defaultdict(set)
        # An acknowledgement covers a partition up to some row. So for most keys it is enough to
        # look at each partition's first and last rows.
        firsts = {row.partition: row for row in reversed(rows)}.values()
        lasts = {row.partition: row for row in rows}.values()
        for key in concerned:
            covered = partial(acknowledged.covers, key)
            if all(map(covered, lasts)):
                groups[()].add(key)
            elif any(map(covered, firsts)):
                groups[tuple(place for place, row in enumerate(rows) if not covered(row))].add(key)
        return groups
