"""Erases players, and repeats an erasure in a database that has lost it.

One transaction logs the erasures and carries them out in the ledger. The sealed-seeds topic and the
archive's files follow. After a kill, running it again finishes them.
"""

import asyncio
import dataclasses
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import astuple, replace

from worker.core.errors import FairsettleError
from worker.core.events.erasure import Erasures, keyed_pseudonym
from worker.core.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.core.events.log_entry import Action, Author, Change, LogEntry
from worker.core.events.mentions import Renaming
from worker.services.caller.mirror import catch_up
from worker.services.controls.log import logged, read_log, restore_log
from worker.services.history.archive.upkeep import Upkeep
from worker.services.history.context import Context
from worker.services.history.findings import Difference, Kind
from worker.services.history.mender import Mender
from worker.services.history.turn import (
    Turn,
    require_quiet_ledger,
    start_turn,
    wait_until_announced,
)
from worker.services.vault.erasing import PSEUDONYM_SECRET, disown, open_erasures
from worker.services.vault.kept_secrets import KeptSecrets
from worker.stores.ledger import erasing, monitor, replay_runs
from worker.stores.ledger.archived_bets import player_hash, segments_of_players
from worker.stores.ledger.operator_log import read_entries, take_lock, write_entry, written_here
from worker.stores.ledger.players import Player
from worker.stores.ledger.tickets import draw_of_player
from worker.stores.postgres.database import Transaction, retry_races

MOST_PLAYERS = 1000
"""In one run. Its transaction keeps every other entry out of the log, so it must stay short."""


class Found(Struct):
    """Counts of the records that name a player."""

    verdicts: int
    adjustments: int
    alarms: int
    seeds: int
    archived_verdicts: int


def total(found: Collection[Found]) -> Found:
    return Found(*map(sum, zip(*map(astuple, found), strict=True)))


async def find(context: Context, players: Sequence[Player]) -> dict[Player, Found]:
    async with context.database.transaction(deadline=False) as tx:
        rows = {player: await erasing.count_rows(tx, player) for player in players}
        hashes = [player_hash(*player) for player in players]
        theirs = await segments_of_players(tx, hashes, EARLIEST_TIME, LATEST_TIME)
        store = await context.archive.open(tx) if theirs else None
    archived = Counter[Player]()
    for file in (file for segment in theirs for file in segment.files if file.kind == "verdicts"):
        if store:
            archived += await asyncio.to_thread(store.count, file, players)
    return {
        player: Found(n["verdicts"], n["adjustments"], n["alarms"], n["seeds"], archived[player])
        for player, n in rows.items()
    }


async def find_pseudonym(context: Context, player: Player) -> str | None:
    """The name that an erasure would give. None until the first erasure has made the secret."""
    secret = await _secrets(context).current(PSEUDONYM_SECRET)
    return keyed_pseudonym(secret.key, *player) if secret else None


async def erase(
    context: Context, players: Sequence[Player], author: Author
) -> tuple[dict[Player, Found], int]:
    """Erases all of the players, or none. Returns what it found of each, and the run's id."""
    cluster, database = context.cluster, context.database
    await require_quiet_ledger(cluster, database)
    await context.vault.check()
    await restore_log(cluster, database, whole=True)  # an altered log stops it before any seed ends
    await catch_up(cluster, database)
    async with database.transaction(deadline=False) as tx:
        await _require_no_tickets(tx, players)
    found = await find(context, players)
    secret = await retry_races(partial(_secrets(context).obtain, PSEUDONYM_SECRET))
    # By pseudonym, so that the log's order does not say who is who.
    named = dict(sorted((keyed_pseudonym(secret.key, *player), player) for player in players))
    renamings = [Renaming(*player, name) for name, player in named.items()]
    for player in named.values():
        await _close_seeds(context, player)
    # A verdict that is announced from an erased row would not tell the wallet whom to credit.
    marks = await wait_until_announced(context, "nothing was erased")
    for renaming in renamings:
        author = replace(author, reason=renaming.in_text(author.reason))

    async def describe(tx: Transaction, renaming: Renaming) -> Change:
        subject = {"wallet_id": renaming.wallet_id, "pseudonym": renaming.pseudonym}
        after = {
            "marks": {str(partition): list(place) for partition, place in marks.items()},
            "keyed_by": secret.commitment,
            "entries": await erasing.entries_naming(tx, renaming),
            "reads_binary": True,
        }
        return Change(Action.ERASE, subject, None, after)

    async def start() -> Turn:
        begin = partial(database.transaction, deadline=False)
        async with logged(cluster, database, begin) as tx:
            await replay_runs.take_lock(tx)
            await _require_no_tickets(tx, players)  # one may have been sold below the marks
            await monitor.take_lock(tx)
            await take_lock(tx)
            first, *others = [await describe(tx, renaming) for renaming in renamings]
            turn = await start_turn(context, tx, author, first, {"command": "erase"})
            for change in others:
                subject = {"run_id": turn.run.id, **change.subject}
                await write_entry(tx, author, replace(change, subject=subject))
            erasures = Erasures.from_log(await written_here(tx), {secret.commitment: secret.key})
            whose = {each.id: named[each.pseudonym] for each in erasures.all}
            await _carry_out(context, tx, erasures, whose, [])
        return turn

    turn = await retry_races(start)
    await retry_races(context.vault.flush)
    log = await read_log(cluster, database, [Action.ERASE])
    erasures = await open_erasures(_secrets(context), log)
    await Upkeep(dataclasses.replace(context, erasures=erasures), turn).erase(players)
    *others, last = named
    earlier = {each.pseudonym for player in players for each in erasures.of_player(*player)}
    await _log_finished(turn, [*await _unfinished(context, earlier - named.keys()), *others])
    await turn.finish(Action.ERASE_FINISHED, total(found.values()), None, {"pseudonym": last})
    return found, turn.run.id


async def redo_erasures(context: Context, turn: Turn | None) -> bool:
    """Reports the erasures that the database has lost, and returns whether there are any.

    With a `turn` it also carries them out again. Call it before restoring anything that came after
    the backup: it takes every seed of the player's in this database for one that was erased.
    """
    log = await read_log(context.cluster, context.database, [Action.ERASE])
    if Erasures.from_log(log).all != context.erasures.all:
        raise FairsettleError("a player was erased meanwhile; run this again")
    async with context.database.transaction() as tx:
        lost = Erasures(await erasing.not_done(tx, context.erasures), context.erasures.keys)
    if turn and lost.all:
        _require_keys(context, turn, lost)
        await catch_up(context.cluster, context.database)  # so that no ticket comes back later
        async with context.database.transaction(deadline=False) as tx:
            players = await erasing.find_players(tx, lost)
        for player in set(players.values()):
            await _close_seeds(context, player)
        log = await read_log(context.cluster, context.database)
        async with turn.long_transaction() as tx:
            await monitor.take_lock(tx)
            await _carry_out(context, tx, lost, players, log)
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


def _secrets(context: Context) -> KeptSecrets:
    return KeptSecrets(context.database, context.cluster, context.vault)


def _require_keys(context: Context, turn: Turn, erasures: Erasures) -> None:
    """Refuses to pass over an erasure whose player cannot be recognised, unless it is told to."""
    for each in erasures.all:
        if each.keyed_by and erasures.keys[each.keyed_by] is None:
            loss = (
                f"the erasure of {each.at:%Y-%m-%d %H:%M:%SZ} in wallet {each.wallet_id!r} cannot "
                "be repeated, since neither the database nor the sealed-seeds topic has its secret"
            )
            if not (isinstance(turn, Mender) and turn.permissions.acknowledge_loss):
                raise FairsettleError(
                    f"{loss}; restore a later backup, or run `fairsettle replay --apply "
                    "--acknowledge-loss` and then erase that player again"
                )
            context.findings.notes.append(f"{loss}; erase that player again")


async def _require_no_tickets(tx: Transaction, players: Collection[Player]) -> None:
    for player in players:
        if draw_id := await draw_of_player(tx, *player):
            raise FairsettleError(
                f"nothing was erased: the player {player.player_id!r} has a ticket in draw "
                f"{draw_id}, and must be named in its answer; run this again when that draw has "
                "been paid"
            )


async def _close_seeds(context: Context, player: Player) -> None:
    """Reveals the player's seeds, so that no bet settles on them any more."""
    async with context.database.transaction(deadline=False) as tx:
        commitments = await erasing.seeds_of(tx, player)
    for commitment in commitments:
        await retry_races(partial(context.vault.reveal, commitment, None))


async def _carry_out(
    context: Context,
    tx: Transaction,
    erasures: Erasures,
    players: Mapping[str, Player],
    log: list[LogEntry],
) -> None:
    """Erases the players in the ledger and the vault.

    `players` has each erasure's player, by the erasure's id, and `log` has the entries that were
    rewritten the first time. `tx` must have the monitor's lock, so that no monitor pass has a
    player's id in memory.
    """
    await erasing.note_done(tx, erasures.all)
    await erasing.take_rewritten(tx, log)
    for erasure in (each for each in erasures.all if each.id in players):
        seeds = await erasing.seeds_of(tx, players[erasure.id])
        if not all(seeds.values()):
            raise FairsettleError(
                "nothing was erased: the wallet has just made a new seed for the player "
                f"{players[erasure.id].player_id!r}; close the account, and run this again"
            )
        await erasing.erase_player(tx, players[erasure.id], erasure, seeds)
        await disown(tx, context.vault.keyring, seeds, erasure.pseudonym)
    await erasing.erase_unattributed(tx, erasures)


async def _unfinished(context: Context, pseudonyms: Collection[str]) -> list[str]:
    """Finds which of these names were given by erasures that were killed, as 0.2.0's may be."""
    if not pseudonyms:
        return []
    reading = partial(read_entries, actions=[Action.ERASE, Action.ERASE_FINISHED])
    log = await context.database.ask(reading)
    last = {(e.subject | (e.after or {}))["pseudonym"]: e.action for e in log}
    return sorted(name for name in pseudonyms if last[name] == Action.ERASE)


async def _log_finished(turn: Turn, pseudonyms: Sequence[str]) -> None:
    async with logged(turn.cluster, turn.database, turn.long_transaction) as tx:
        for name in pseudonyms:
            subject, after = {"run_id": turn.run.id}, {"pseudonym": name}
            await write_entry(tx, turn.author, Change(Action.ERASE_FINISHED, subject, None, after))
