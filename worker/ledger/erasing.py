"""Takes an erased player out of the ledger's tables. `events.erasure` has the rule."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import msgspec

from worker.events.erasure import Erasure, Erasures
from worker.ledger import operator_log
from worker.ledger.database import Transaction
from worker.ledger.players import Player
from worker.ledger.queries import load_queries
from worker.ledger.verdicts import read_verdict
from worker.watch.states import escaped

_TEMPLATES = load_queries("erasing")
_SQL = {name: text.format(**_TEMPLATES) for name, text in _TEMPLATES.items()}
_PAGE = 500


class Rows(NamedTuple):
    verdicts: int
    adjustments: int
    alarms: int


async def not_done(tx: Transaction, erasures: Erasures) -> list[Erasure]:
    """Returns the erasures that this database has not carried out, as after a restore."""
    done = {row[0] for row in await tx.fetch(_SQL["done"])} if erasures.all else set()
    return [erasure for erasure in erasures.all if erasure.id not in done]


async def note_done(tx: Transaction, erasures: Collection[Erasure]) -> None:
    """Records the erasures as done, which lets this transaction alone update historical rows."""
    await tx.execute(_SQL["note_done"], [erasure.id for erasure in erasures])


async def find_players(tx: Transaction, erasures: Erasures) -> dict[Player, Erasure]:
    """Finds the ids behind the erasures' pseudonyms, among the players that this database knows."""
    found: dict[Player, Erasure] = {}
    owners = await tx.cursor(_SQL["owners"], list({each.wallet_id for each in erasures.all}))
    while page := await owners.fetch(_PAGE):
        for player in (Player(*row) for row in page):
            erasure = next(erasures.find(*player), None)
            if erasure and erasure.pseudonym != player.player_id:
                found[player] = erasure
    return found


async def seeds_of(tx: Transaction, player: Player, until: datetime) -> list[str]:
    await tx.execute("SET LOCAL enable_seqscan = on")
    return [row[0] for row in await tx.fetch(_SQL["seeds"], *player, until)]


async def count_rows(tx: Transaction, player: Player) -> Rows:
    (row,) = await tx.fetch(_SQL["count"], *player)
    return Rows(*row)


async def erase_player(
    tx: Transaction, player: Player, erasure: Erasure, commitments: Collection[str]
) -> None:
    """Erases all that can be found by the player's id or their seeds, but not the seeds."""
    places = [erasure.marks.get(p, (0, 0)) for p in range(max(erasure.marks, default=0) + 1)]
    await tx.execute(_SQL["quarantine"], *player, erasure.pseudonym)
    for table in ("verdicts", "adjustments"):
        await tx.execute(_SQL[table], *player, erasure.pseudonym, *zip(*places, strict=True))
    await tx.execute(_SQL["watch_state"], *map(escaped, player))
    await tx.execute(_SQL["late_bets"], *player)
    await tx.execute(_SQL["unplayed_rounds"], list(map(bytes.fromhex, commitments)))


async def erase_mentions(tx: Transaction, erasures: Erasures) -> None:
    """Erases the players from unreadable messages, alarms, past runs and the operators' log."""
    rows = await tx.cursor(_SQL["unattributed"])
    while page := await rows.fetch(_PAGE):
        for verdict in map(read_verdict, page):
            if (scrubbed := erasures.scrub(verdict)) != verdict:
                at = verdict.source
                place = at.partition, at.epoch, at.offset
                await tx.execute(_SQL["scrub_unattributed"], *place, scrubbed.player_id)
    for read, write in (("alarms", "scrub_alarm"), ("runs", "scrub_run")):
        for row_id, made_at, text in await tx.fetch(_SQL[read]):
            record = msgspec.json.decode(text)
            if (clean := erasures.scrub_record(record, made_at)) != record:
                await tx.execute(_SQL[write], row_id, msgspec.json.encode(clean).decode())
    for entry in await operator_log.read_entries(tx):
        if (clean_entry := erasures.scrub_entry(entry)) != entry:
            await operator_log.replace_entry(tx, clean_entry)
