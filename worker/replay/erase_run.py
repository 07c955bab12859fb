"""Erases a player, and repeats an erasure in a database that has lost it.

One transaction logs the erasure and carries it out in the ledger. The sealed-seeds topic and the
archive's files follow. After a kill, running it again finishes them.
"""

import asyncio
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from worker.archive import catalogue
from worker.caller.mirror import catch_up
from worker.controls.log import read_log, restore_log, sync_log
from worker.errors import FairsettleError
from worker.events.erasure import Erasure, Erasures, pseudonym, without_id
from worker.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.events.log_entry import Action, Author, Change
from worker.ledger import erasing, monitor, replay_runs, segments
from worker.ledger.archived_bets import NOBODY, player_hash, segments_of_players
from worker.ledger.database import Transaction, retry_races
from worker.ledger.operator_log import read_entries, write_entry
from worker.ledger.players import Player
from worker.ledger.tickets import draw_of_player
from worker.replay.archived import catch_up_with_archive
from worker.replay.context import Context
from worker.replay.findings import Difference, Kind
from worker.replay.turn import Turn, require_quiet_ledger, wait_until_announced
from worker.vault.erasing import disown


class Found(Struct):
    """Counts of the records that name the player."""

    verdicts: int
    adjustments: int
    alarms: int
    seeds: int
    archived_verdicts: int


async def find(context: Context, player: Player) -> Found:
    async with context.database.transaction(deadline=False) as tx:
        rows = await erasing.count_rows(tx, player)
        seeds = await erasing.seeds_of(tx, player, LATEST_TIME)
        theirs = await segments_of_players(tx, [player_hash(*player)], EARLIEST_TIME, LATEST_TIME)
        store = await context.archive.open(tx) if theirs else None
    archived = 0
    for file in (file for segment in theirs for file in segment.files if file.kind == "verdicts"):
        if store:
            events = await asyncio.to_thread(
                store.find_events, file, "player_id", [player.player_id]
            )
            archived += sum(event.wallet_id == player.wallet_id for event in events)
    return Found(*rows, len(seeds), archived)


async def erase(context: Context, player: Player, author: Author) -> tuple[Found, int]:
    """Erases the player. Returns the counts of what was erased, and the run's id."""
    cluster, database, name = context.cluster, context.database, pseudonym(*player)
    await require_quiet_ledger(cluster, database)
    await context.vault.check()
    await restore_log(cluster, database)
    await _require_no_tickets(context, player)
    found, seeds_until = await find(context, player), datetime.now(UTC)
    seeds = await _close_seeds(context, player, seeds_until)
    # A verdict that is announced from an erased row would not tell the wallet whom to credit.
    marks = await wait_until_announced(context, "nothing was erased")
    author = replace(author, reason=without_id(author.reason, player.player_id, name))

    async def start() -> tuple[Turn, Erasures]:
        async with database.transaction(deadline=False) as tx:
            await replay_runs.require_none_unfinished(tx)
            run = await replay_runs.start_run(tx, author.by, author.reason, {"command": "erase"})
            await monitor.wait_turn(tx)
            subject = {"run_id": run.id, "wallet_id": player.wallet_id, "pseudonym": name}
            places = {str(partition): list(place) for partition, place in marks.items()}
            after = {"seeds_until": seeds_until.isoformat(), "marks": places}
            entry = await write_entry(tx, author, Change(Action.ERASE, subject, None, after))
            erasures = Erasures.from_log([entry])
            await _carry_out(context, tx, erasures, {player: (erasures.all[0], seeds)})
        return Turn(cluster, database, author, run), erasures

    turn, erasures = await retry_races(start)
    await retry_races(context.vault.flush)
    await sync_log(cluster, database)
    await _erase_in_archive(context, turn, player, erasures)
    await turn.finish(Action.ERASE_FINISHED, found, None, {"pseudonym": name})
    return found, turn.run.id


async def redo_erasures(context: Context, turn: Turn | None) -> bool:
    """Reports the erasures that the database has lost, and returns whether there are any.

    With a `turn` it also carries them out again.
    """
    logged = Erasures.from_log(await read_log(context.cluster, context.database))
    if logged.all != context.erasures.all:
        raise FairsettleError("a player was erased meanwhile; run this again")
    async with context.database.transaction(deadline=False) as tx:
        lost = Erasures(await erasing.not_done(tx, logged))
        players = await erasing.find_players(tx, lost) if turn and lost.all else {}
    if turn and lost.all:
        seeds = {
            player: (erasure, await _close_seeds(context, player, erasure.seeds_until))
            for player, erasure in players.items()
        }
        async with turn.long_transaction() as tx:
            await monitor.wait_turn(tx)
            await _carry_out(context, tx, lost, seeds)
        await retry_races(context.vault.flush)
    for erasure in lost.all:
        context.findings.add(
            Difference(
                kind=Kind.MISSING_ERASURE,
                wallet_id=erasure.wallet_id,
                player_id=erasure.pseudonym,
                mended=bool(turn),
            )
        )
    return bool(lost.all)


async def _require_no_tickets(context: Context, player: Player) -> None:
    await catch_up(context.cluster, context.database)
    async with context.database.transaction() as tx:
        if draw_id := await draw_of_player(tx, *player):
            raise FairsettleError(
                f"nothing was erased: the player has a ticket in draw {draw_id}, and must be named "
                "in its answer; run this again when that draw has been paid"
            )


async def _close_seeds(context: Context, player: Player, until: datetime) -> list[str]:
    """Reveals the player's seeds, so that no bet settles on them any more."""
    async with context.database.transaction(deadline=False) as tx:
        commitments = await erasing.seeds_of(tx, player, until)
    for commitment in commitments:
        await retry_races(partial(context.vault.reveal, commitment, None))
    return commitments


async def _carry_out(
    context: Context,
    tx: Transaction,
    erasures: Erasures,
    players: Mapping[Player, tuple[Erasure, list[str]]],
) -> None:
    """Erases the players in the ledger and the vault.

    `tx` must have the monitor's turn, so that no monitor pass has a player's id in memory.
    """
    await erasing.note_done(tx, erasures.all)
    await erasing.erase_mentions(tx, erasures)
    for player, (erasure, commitments) in players.items():
        await erasing.erase_player(tx, player, erasure, commitments)
        await disown(tx, context.vault.keyring, commitments, erasure.pseudonym)


async def _erase_in_archive(
    context: Context, turn: Turn, player: Player, erasures: Erasures
) -> None:
    async with context.database.transaction() as tx:
        if not await read_entries(tx, [Action.ARCHIVE]):
            return
    await catch_up_with_archive(context, turn)
    async with context.database.transaction() as tx:
        store, players = await context.archive.open(tx), [player_hash(*player), NOBODY]
        candidates = await segments_of_players(tx, players, EARLIEST_TIME, LATEST_TIME)
    for segment in candidates:
        erase_file = partial(
            store.erase, segment.name, player_id=player.player_id, erasures=erasures
        )
        files = tuple([await asyncio.to_thread(erase_file, file) for file in segment.files])
        if files != segment.files:
            revised = replace(segment, revision=segment.revision + 1, files=files)
            async with turn.transaction() as tx:
                await segments.replace_segment(tx, revised)
    await catalogue.tidy(store, turn.long_transaction)  # writes manifests, deletes replaced files
    async with turn.transaction() as tx:
        await segments.set_synced(tx, erasures.all[0].id)
