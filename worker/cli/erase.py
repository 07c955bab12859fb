"""`fairsettle erase`."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import click
import uvloop
from msgspec import Struct
from msgspec.structs import astuple

from worker.cli.options import ID, TEXT, by_option
from worker.cli.output import json_option, print_json, printable, stdout
from worker.cli.replay.scanning import open_scan
from worker.cli.wiring import load_settings
from worker.core.events.log_entry import Author
from worker.files.players import read_players
from worker.services.controls.wallets import is_known, unknown_wallet
from worker.services.history.context import Context
from worker.services.history.erase import MOST_PLAYERS, Found, erase, find, find_pseudonym, total
from worker.services.history.scope import Scope
from worker.settings import Settings
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.retention import gone_after
from worker.stores.kafka.survey import topic_facts
from worker.stores.ledger.players import Player

_BACKUPS = (
    "Backups of Postgres and copies of the archive that were made before now hold all of it, until "
    "you delete them. So may earlier exports, the workers' logs, and a bucket's old versions."
)


class StillHeld(Struct):
    topic: str
    holds: str
    until: datetime | None
    """Null if the topic's settings give no time, or are hidden from this user."""


class Summary(Struct):
    pseudonym: str | None
    """Null after a dry run, if nobody has been erased yet. Null for a file of players."""
    players: int
    found: Found
    lines_not_found: list[int]
    """The lines of the file whose player nothing names."""
    on_kafka: list[StillHeld]
    elsewhere: str
    run_id: int | None
    """Null after a dry run."""


@click.command()
@click.option("--wallet", "wallet_id", type=ID, help="The player's wallet.")
@click.option("--player", "player_id", type=ID, help="The player's id.")
@click.option(
    "--players",
    "path",
    metavar="FILE",
    help="CSV or JSON Lines with player_id, and wallet_id unless --wallet is given. - is stdin.",
)
@click.option("--apply", is_flag=True, help="Erase permanently. Safe to kill and to repeat.")
@click.option("--reason", type=TEXT, default="not given", help="Why, for the record.")
@by_option
@json_option
def command(
    wallet_id: str | None,
    player_id: str | None,
    path: str | None,
    apply: bool,
    reason: str,
    by: str,
    as_json: bool,
) -> None:
    """Remove what identifies a player, and keep the money.

    It changes nothing without --apply. The player's seeds are revealed and take no more bets. Their
    bets can no longer be derived again, adjusted or voided.
    """
    lines: dict[Player, int | None]
    if path is not None and player_id is None:
        read = read_players(path, wallet_id, MOST_PLAYERS)
        lines = {Player(*player): line for player, line in read.items()}
    elif path is None and wallet_id and player_id:
        lines = {Player(wallet_id, player_id): None}
    else:
        raise click.UsageError("give either --wallet and --player, or --players")
    # Arrow's own allocator keeps tens of megabytes that it has been given back.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    summary = uvloop.run(_run(lines, Author(by, reason) if apply else None))
    if as_json:
        print_json(summary)
    else:
        _print(summary)


async def _run(lines: Mapping[Player, int | None], author: Author | None) -> Summary:
    """`lines` has each player's line in the file, if they are from one."""
    players, settings = list(lines), load_settings()
    async with open_scan(settings, Scope(), 1) as (context, _):
        if lines[players[0]]:
            await _require_known_wallets(settings, context, players)
        if author:
            found, run_id = await erase(context, players, author)
        else:
            found, run_id = await find(context, players), None
        return Summary(
            None if lines[players[0]] else await find_pseudonym(context, players[0]),
            len(players),
            total(found.values()),
            [line for player, line in lines.items() if line and not any(astuple(found[player]))],
            await _on_kafka(context.cluster),
            _BACKUPS,
            run_id,
        )


async def _require_known_wallets(
    settings: Settings, context: Context, players: Sequence[Player]
) -> None:
    """Refuses a wallet that is unknown, unless there is some record of one of these players."""
    for wallet_id in sorted({player.wallet_id for player in players}):
        theirs = [player for player in players if player.wallet_id == wallet_id]
        if not (
            await is_known(settings, context.database, wallet_id)
            or any(context.erasures.has_erased(*player) for player in theirs)
            or any(astuple(total((await find(context, theirs)).values())))
        ):
            raise unknown_wallet(settings, wallet_id)


async def _on_kafka(cluster: Cluster) -> list[StillHeld]:
    topics, now = cluster.settings.topics, datetime.now(UTC).replace(microsecond=0)
    holds = {
        topics.bets: "the player's bets, whole",
        topics.payouts: "the id, client seeds and metadata",
        topics.rejected: "the id, metadata and raw messages",
        topics.accepted: "the id, client seeds and metadata of any tickets",
        topics.seeds: "the id, in older records of the seeds",
        topics.log: "the id, in older records of any entry that named it",
    }
    return [
        StillHeld(facts.name, holds[facts.name], None if left is None else now + left)
        for facts in await topic_facts(cluster)
        if facts.name in holds
        for left in [gone_after(facts)]
    ]


def _print(summary: Summary) -> None:
    found, verb = summary.found, "Erased" if summary.run_id else "Would erase"
    whom = "the player" if summary.players == 1 else f"{summary.players:,} players"
    stdout.print(
        f"{verb} {whom} from {found.verdicts:,} verdicts in the ledger, "
        f"{found.archived_verdicts:,} in the archive, {found.adjustments:,} adjustments, "
        f"{found.seeds:,} seeds and {found.alarms:,} alarms.",
        style="bold",
        soft_wrap=True,
    )
    if summary.lines_not_found:
        lines = ", ".join(map(str, summary.lines_not_found))
        stdout.print(
            f"Nothing names the players on these lines (misspelt, or already erased): {lines}",
            style="yellow",
            soft_wrap=True,
        )
    name = f"the name {summary.pseudonym}" if summary.pseudonym else "a pseudonym"
    stdout.print(f"The amounts stay, under {name}.", soft_wrap=True)
    stdout.print("Kafka still holds:")
    for each in summary.on_kafka:
        until = f"until {each.until:%Y-%m-%d}" if each.until else "with no known time limit"
        stdout.print(f"  {printable(each.topic)}: {each.holds}, {until}", soft_wrap=True)
    stdout.print(summary.elsewhere, soft_wrap=True)
    if summary.run_id:
        stdout.print(f"Recorded as run {summary.run_id}.")
    else:
        stdout.print(f"Nothing was changed. To erase {whom}, add --apply.")
