"""One pass of the monitor: one transaction, by whichever replica gets the lock."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import structlog

from worker.core.drift.budget import PER_ROUND
from worker.core.games.catalog import Game
from worker.services.monitor.books import correct_books
from worker.services.monitor.damage import UNKNOWN_GAME, Damage, Subject
from worker.services.monitor.follow import next_rounds
from worker.services.monitor.missing import LastNonces, check_missing
from worker.services.monitor.played import check_played
from worker.services.monitor.rederive import check_sample
from worker.services.monitor.refunds import check_refunds
from worker.services.vault.keyring import Keyring
from worker.settings import DEFAULT_METRICS_WALLETS
from worker.stores.ledger import monitor as store
from worker.stores.ledger.acknowledgements import acknowledged_among
from worker.stores.ledger.alarms import raise_alarm
from worker.stores.ledger.figures import damaged_games
from worker.stores.ledger.monitor import Refund, Round
from worker.stores.ledger.wallet_figures import refresh_wallet_figures
from worker.stores.postgres.database import Database, Transaction

ROUNDS_PER_PASS = 20_000
_LONGEST_PAUSE = timedelta(seconds=5)

log = structlog.get_logger()


@dataclass
class Monitor:
    database: Database
    keyring: Keyring
    games: Mapping[str, Game]
    per_round: float = PER_ROUND
    """The false-alarm budget."""
    metrics_wallets: int = DEFAULT_METRICS_WALLETS
    behind: timedelta = field(default=timedelta(), init=False)
    """The age of the oldest round of the last pass, if that pass left others waiting."""
    _last_nonces: LastNonces = field(default_factory=LastNonces, init=False)

    async def is_due(self) -> bool:
        """Whether to make a pass. With no new bets, it still samples old rows now and then."""
        return await self.database.ask(lambda tx: store.is_due(tx, _LONGEST_PAUSE))

    async def make_pass(self, most: int = ROUNDS_PER_PASS) -> bool:
        """Checks the next rounds, up to `most`. Returns whether more are waiting."""
        self.behind = timedelta()
        async with self.database.transaction() as tx:
            if (serial := await store.try_lock(tx)) is None:
                return False
            unread = await store.unread(tx)
            damage = Damage(tx)
            # Games are read after the marks, so that every round below the marks has its game.
            games = damage.games = {**self.games, **await _recorded_games(tx, damage)}
            rows, more = await next_rounds(tx, unread, most)
            rounds = [row for row in rows if isinstance(row, Round)]
            refunds = [row for row in rows if isinstance(row, Refund)]
            rounds, ends = _real_rounds(rounds, games, damage), [end for _, end in unread]
            terms = await acknowledged_among(tx, rows), self.per_round
            alarms = await check_played(tx, rounds, games, damage, *terms)
            alarms += await check_refunds(tx, refunds, games, self.keyring, damage, *terms)
            out_of_step = self._last_nonces.out_of_step(rounds)
            alarms += await check_missing(tx, out_of_step, games, self.keyring, damage, *terms)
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
        if more and rows:
            self.behind = datetime.now(UTC) - rows[0].settled_at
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
