"""Finds bets wherever they are: in the ledger, or more slowly in the archive."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from worker.core.events.answers import Adjustment, Event, Payout, Rejection, Verdict
from worker.stores.archive.access import Archive, recorded_url
from worker.stores.ledger.archived_bets import player_hash, segment_of, segments_of_players
from worker.stores.ledger.marks import is_announced, read_marks
from worker.stores.ledger.players import BetPosition, Player, bets_before
from worker.stores.ledger.replay_rows import adjustments_of
from worker.stores.ledger.segments import Segment
from worker.stores.ledger.verdicts import first_verdicts
from worker.stores.postgres.database import Database, Transaction

if TYPE_CHECKING:
    from worker.stores.archive.store import Store

Gate = Callable[[], AbstractAsyncContextManager[None]]
"""Entered for each read of the archive, while no database connection is held."""


class Answered(NamedTuple):
    verdict: Verdict
    adjustments: list[Adjustment]


class Lookup:
    def __init__(self, database: Database, archive: Archive) -> None:
        self._database = database
        self._archive = archive

    async def bet(
        self, wallet_id: str, bet_id: str, gate: Gate, *, announced: bool = False
    ) -> Answered | None:
        """Finds the id's verdict, wherever it is.

        With `announced`, a verdict counts only once it is on Kafka, where no restore can undo it.
        Every archived one is. Adjustments are given as recorded.
        """
        async with self._database.transaction("REPEATABLE READ") as tx:
            if found := await first_verdicts(tx, [(wallet_id, bet_id)]):
                if announced and not is_announced(found[0].source, await read_marks(tx)):
                    return None
                return (await _with_adjustments(tx, wallet_id, found))[0]
            if not (segment := await segment_of(tx, (wallet_id, bet_id))):
                return None
            url = await recorded_url(tx)
        return next(iter(await self._read(gate, url, segment, wallet_id, "bet_id", bet_id)), None)

    async def history(
        self, player: Player, since: datetime, before: BetPosition, limit: int, gate: Gate
    ) -> list[Answered]:
        """Gives a player's bets before that position, newest first."""
        async with self._database.transaction("REPEATABLE READ") as tx:
            verdicts = await bets_before(tx, player, since, before, limit)
            page = await _with_adjustments(tx, player.wallet_id, verdicts)
            span = _oldest_wanted(page, since, limit), before.decided_at
            if not (segments := await segments_of_players(tx, [player_hash(*player)], *span)):
                return page
            url = await recorded_url(tx)
        for segment in sorted(segments, key=_last_verdict_at, reverse=True):
            if _last_verdict_at(segment) < _oldest_wanted(page, since, limit):
                break
            found = await self._read(
                gate, url, segment, player.wallet_id, "player_id", player.player_id
            )
            page += [x for x in found if since <= _position(x).decided_at and _position(x) < before]
            page = sorted(page, key=_position, reverse=True)[:limit]
        return page

    async def _read(
        self, gate: Gate, url: str, segment: Segment, wallet_id: str, column: str, value: str
    ) -> list[Answered]:
        def read(store: "Store") -> list[Event]:
            return [e for file in segment.files for e in store.find_events(file, column, [value])]

        async with gate():
            events = [e for e in await self._archive.read(url, read) if e.wallet_id == wallet_id]
        verdicts = [
            e for e in events if isinstance(e, Payout) or (isinstance(e, Rejection) and e.refund)
        ]
        return _pair(verdicts, [event for event in events if isinstance(event, Adjustment)])


async def _with_adjustments(
    tx: Transaction, wallet_id: str, verdicts: Sequence[Verdict]
) -> list[Answered]:
    paid = [verdict.bet_id for verdict in verdicts if isinstance(verdict, Payout)]
    return _pair(verdicts, await adjustments_of(tx, wallet_id, *paid))


def _pair(verdicts: Iterable[Verdict], adjustments: Iterable[Adjustment]) -> list[Answered]:
    by_bet: dict[str | None, list[Adjustment]] = {}
    for adjustment in sorted(adjustments, key=lambda each: each.sequence):
        by_bet.setdefault(adjustment.bet_id, []).append(adjustment)
    return [Answered(verdict, by_bet.get(verdict.bet_id, [])) for verdict in verdicts]


def _position(answered: Answered) -> BetPosition:
    return BetPosition.of(answered.verdict)


def _oldest_wanted(page: Sequence[Answered], since: datetime, limit: int) -> datetime:
    """The earliest time that can still get onto the page: its last bet's, once it is full."""
    return _position(page[-1]).decided_at if len(page) >= limit else since


def _last_verdict_at(segment: Segment) -> datetime:
    return max(file.last_at for file in segment.files if file.kind == "verdicts")
