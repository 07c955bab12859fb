"""One pass of the monitor: one transaction, by whichever replica gets the turn."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import structlog

from worker.games.catalog import Game
from worker.ledger import monitor as store
from worker.ledger.alarms import raise_alarm
from worker.ledger.database import Database, Transaction
from worker.ledger.figures import damaged_games
from worker.ledger.monitor import Refund, Round
from worker.ledger.wallet_figures import refresh_wallet_figures
from worker.monitor.books import correct_books, keep_books
from worker.monitor.damage import UNKNOWN_GAME, Damage, Subject
from worker.monitor.follow import next_rounds
from worker.monitor.missing import check_missing
from worker.monitor.rederive import check_sample
from worker.monitor.refunds import check_refunds
from worker.monitor.rests import PausingState, aside, step
from worker.settings import DEFAULT_METRICS_WALLETS
from worker.vault.keyring import Keyring
from worker.watch.budget import PER_ROUND
from worker.watch.checks import Alarm
from worker.watch.rounds import Rounds
from worker.watch.states import damaged_keys
from worker.watch.watch import observe, state_keys

ROUNDS_PER_PASS = 20_000

log = structlog.get_logger()


@dataclass(frozen=True)
class Monitor:
    database: Database
    keyring: Keyring
    games: Mapping[str, Game]
    per_round: float = PER_ROUND
    """The false-alarm budget."""
    metrics_wallets: int = DEFAULT_METRICS_WALLETS

    async def make_pass(self, most: int = ROUNDS_PER_PASS) -> bool:
        """Whether more rounds are waiting."""
        async with self.database.transaction() as tx:
            if (serial := await store.take_turn(tx)) is None:
                return False
            unread = await store.unread(tx)
            damage = Damage(tx)
            # After the marks, so it has their games.
            games = damage.games = {**self.games, **await _recorded_games(tx, damage)}
            async with step():
                rows, more = await next_rounds(tx, unread, most)
                rounds = [row for row in rows if isinstance(row, Round)]
                refunds = [row for row in rows if isinstance(row, Refund)]
            rounds, ends = _real_rounds(rounds, games, damage), [end for _, end in unread]
            alarms = await _watch(tx, rounds, games, damage, self.per_round)
            alarms += await check_refunds(tx, refunds, games, self.keyring, damage, self.per_round)
            alarms += await check_missing(tx, rounds, games, self.keyring, damage, self.per_round)
            alarms += await check_sample(tx, rounds, ends, games, self.keyring, damage)
            corrections = await store.corrections(tx, serial, most)
            await correct_books(tx, corrections, damage)
            for game in await damaged_games(tx):
                damage.note(Subject.FIGURES, game)
            async with damage.contained(Subject.FIGURES, UNKNOWN_GAME):
                await refresh_wallet_figures(tx, self.metrics_wallets)
            await store.note_pass(tx, corrections[-1].serial if corrections else serial)
            alarms += damage.alarms.values()
            raised = [(alarm_id, a) for a in alarms if (alarm_id := await raise_alarm(tx, a))]
        for alarm_id, alarm in raised:
            log.error(
                "alarm",
                id=alarm_id,
                check=alarm.check.value,
                game=alarm.game,
                wallet_id=alarm.wallet_id,
                player_id=alarm.player_id,
                detail=alarm.evidence["summary"],
            )
        return more


async def _recorded_games(tx: Transaction, damage: Damage) -> dict[str, Game]:
    games = {}
    for name, game in (await store.played_games(tx)).items():
        if game:
            games[name] = game
        else:
            damage.note(Subject.GAME, name, id=name)
    return games


def _real_rounds(rows: list[Round], games: Mapping[str, Game], damage: Damage) -> list[Round]:
    playable = {(game.id, table.spots) for game in games.values() for table in game.tables()}
    real = []
    for row in rows:
        if row.is_plausible and (row.game, row.spots) in playable:
            real.append(row)
        else:
            damage.note(Subject.ROW, row.game, source=row.source)
    return real


async def _watch(
    tx: Transaction, rows: list[Round], games: Mapping[str, Game], damage: Damage, per_round: float
) -> list[Alarm]:
    by_game: defaultdict[str, list[Round]] = defaultdict(list)
    for row in rows:
        by_game[row.game].append(row)
    alarms = []
    for game, played in by_game.items():
        rounds = await aside(partial(_columns, games[game], played))
        keys = await aside(partial(state_keys, rounds))
        try:
            async with store.savepoint(tx):
                found = await _observe(tx, rounds, keys, damage, per_round)
        except store.DamagedDataError as error:
            damage.note(Subject.STATE, game, cause=str(error))
            await store.forget_state(tx, keys)
            found = []
        for alarm in found:
            alarm.evidence["source"] = played[alarm.round].source
        alarms += found
        await keep_books(tx, rounds, [row.settled_at for row in played], damage)
    return alarms


async def _observe(
    tx: Transaction, rounds: Rounds, keys: set[str], damage: Damage, per_round: float
) -> list[Alarm]:
    async with step():
        before = await store.read_state(tx, keys)
        for key in damaged_keys(before):
            damage.note(Subject.STATE, rounds.game)
            del before[key]
    state = PausingState(before)
    alarms = await aside(partial(observe, rounds, state, per_round))
    async with step():
        await store.write_state(tx, dict(state.items() - before.items()))
    return alarms


def _columns(game: Game, rows: list[Round]) -> Rounds:
    index = {table.spots: number for number, table in enumerate(game.tables())}
    return Rounds(
        game=game.id,
        wallet_ids=[row.wallet_id for row in rows],
        player_ids=[row.player_id for row in rows],
        currencies=[row.currency for row in rows],
        stakes_minor=[int(row.stake_minor) for row in rows],
        payouts_minor=[int(row.payout_minor) for row in rows],
        tables=game.tables(),
        table_index=[index[row.spots] for row in rows],
    )
