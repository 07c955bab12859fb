"""Finds what names a player in the ledger's tables, and takes an erased player out of them.

`events.erasure` and `events.mentions` have the rules.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

import msgspec
from msgspec.structs import asdict

from worker.core.drift.states import escaped
from worker.core.events.answers import decode_acceptance, encode_event
from worker.core.events.erasure import Erasure, Erasures, erased
from worker.core.events.log_entry import LogEntry
from worker.core.events.mentions import Renaming, mentioned
from worker.stores.ledger import operator_log
from worker.stores.ledger.players import Player
from worker.stores.ledger.verdicts import read_verdict
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
_PAGE = 500


async def not_done(tx: Transaction, erasures: Erasures) -> list[Erasure]:
    """Returns the erasures that this database has not carried out, as after a restore."""
    ids = [erasure.id for erasure in erasures.all]
    done = {row[0] for row in await tx.fetch(_SQL["done"], ids)} if ids else set()
    return [erasure for erasure in erasures.all if erasure.id not in done]


async def any_not_done(tx: Transaction) -> bool:
    """Whether the ledger's log has an erasure that this database has not carried out."""
    return bool(await tx.fetchval(_SQL["any_not_done"]))


async def note_done(tx: Transaction, erasures: Collection[Erasure]) -> None:
    """Records the erasures as done, which lets this transaction alone update historical rows."""
    await tx.execute(_SQL["note_done"], [erasure.id for erasure in erasures])


async def find_players(tx: Transaction, erasures: Erasures) -> dict[str, Player]:
    """Finds the player of each erasure, by the erasure's id, if this database names them at all."""
    found: dict[str, Player] = {}

    def look_at(players: Iterable[Player]) -> None:
        for player in players:
            for erasure in erasures.of_player(*player):
                # An unkeyed pseudonym is its own, and must not hide the id that it stands for.
                if erasure.id not in found or player.player_id != erasure.pseudonym:
                    found[erasure.id] = player

    wallets = list({each.wallet_id for each in erasures.all})
    await tx.execute(_SQL["allow_scans"])
    everyone = await tx.cursor(_SQL["everyone"], wallets)
    while page := await everyone.fetch(_PAGE):
        look_at(Player(*row) for row in page)
    records = [asdict(entry) for entry in await operator_log.read_entries(tx)]
    for table in ("alarms", "runs"):
        records += (await _read_records(tx, table, "")).values()
    ids = {each.pseudonym for each in erasures.all}.union(*map(mentioned, records))
    look_at(Player(wallet_id, player_id) for wallet_id in wallets for player_id in ids)
    return found


async def count_rows(tx: Transaction, player: Player) -> Counter[str]:
    """Counts the rows that name the player, by table."""
    await tx.execute(_SQL["allow_scans"])
    return Counter({row[0]: row[1] for row in await tx.fetch(_SQL["count"], *player)})


async def seeds_of(tx: Transaction, player: Player) -> dict[str, bool]:
    """Lists the commitments of the player's seeds, each with whether the seed is revealed."""
    await tx.execute(_SQL["allow_scans"])
    return {row[0]: row[1] for row in await tx.fetch(_SQL["seeds"], *player)}


async def entries_naming(tx: Transaction, renaming: Renaming) -> list[str]:
    """Lists the ids of the log's entries that this renaming would change."""
    ids = [row[0] for row in await tx.fetch(_SQL["entries"], renaming.player_id)]
    return [e.id for e in renaming.in_log(await operator_log.read_entries(tx, (), also=ids))]


async def erase_player(
    tx: Transaction, player: Player, erasure: Erasure, commitments: Collection[str]
) -> None:
    """Erases all that can be found by the player's id or their seeds, but not the seeds.

    Of the log it rewrites only the entries that the erasure lists. Any other that names the id is
    about a later player.
    """
    places = [erasure.marks.get(p, (0, 0)) for p in range(max(erasure.marks, default=0) + 1)]
    await tx.execute(_SQL["quarantine"], *player, erasure.pseudonym)
    for table in ("verdicts", "adjustments"):
        await tx.execute(_SQL[table], *player, erasure.pseudonym, *zip(*places, strict=True))
    await _erase_tickets(tx, player, erasure)
    await tx.execute(_SQL["watch_state"], *map(escaped, player))
    await tx.execute(_SQL["late_bets"], *player)
    await tx.execute(_SQL["unplayed_rounds"], list(map(bytes.fromhex, commitments)))

    renaming = Renaming(*player, erasure.pseudonym)
    listed = await operator_log.read_entries(tx, (), also=erasure.entries)
    for entry in renaming.in_log(listed):
        await operator_log.replace_entry(tx, entry)
    later = {row[0] for row in await tx.fetch(_SQL["later_alarms"], *player)}
    await _rename(tx, "alarms", renaming, later)
    await _rename(tx, "runs", renaming)


async def erase_unattributed(tx: Transaction, erasures: Erasures) -> None:
    """Erases the players from the messages that named no wallet, or no player."""
    rows = await tx.cursor(_SQL["unattributed"])
    while page := await rows.fetch(_PAGE):
        for verdict in map(read_verdict, page):
            if (scrubbed := erasures.scrub(verdict)) != verdict:
                at = verdict.source
                place = at.partition, at.epoch, at.offset
                await tx.execute(_SQL["scrub_unattributed"], *place, scrubbed.player_id)


async def take_rewritten(tx: Transaction, log: Collection[LogEntry]) -> None:
    """Replaces the ledger's entries by those of `log`, where an erasure has changed them."""
    own = await operator_log.read_entries(tx, (), also=[entry.id for entry in log])
    stored = {entry.id: entry for entry in own}
    for entry in log:
        if stored.get(entry.id, entry) != entry:
            await operator_log.replace_entry(tx, entry)


async def _erase_tickets(tx: Transaction, player: Player, erasure: Erasure) -> None:
    """Erases tickets that a restore has brought back. They were answered before the erasure.

    Their rows stay until their draw is finished again, since the draw's list is made from them.
    """
    for bet_id, text in await tx.fetch(_SQL["tickets"], *player):
        try:
            ticket = decode_acceptance(text)
        except msgspec.DecodeError:
            text = ""  # damaged, and it stays so
        else:
            if not erasure.reaches(ticket.source):
                continue
            text = encode_event(erased(ticket, erasure.pseudonym)).decode()
        await tx.execute(_SQL["scrub_ticket"], player.wallet_id, bet_id, erasure.pseudonym, text)


async def _read_records(tx: Transaction, table: str, player_id: str) -> dict[int, dict[str, Any]]:
    return {row[0]: msgspec.json.decode(row[1]) for row in await tx.fetch(_SQL[table], player_id)}


async def _rename(
    tx: Transaction, table: str, renaming: Renaming, spared: Collection[int] = ()
) -> None:
    for row_id, record in (await _read_records(tx, table, renaming.player_id)).items():
        clean = renaming.in_fields(record)
        if reason := record["reason"]:
            # A run's summary says what it found, and not whom it was about.
            clean["reason"] = renaming.in_reason(reason, record | {"summary": None})
        if clean != record and row_id not in spared:
            await tx.execute(_SQL[f"scrub_{table}"], row_id, msgspec.json.encode(clean).decode())
