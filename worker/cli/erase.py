"""`fairsettle erase`."""

from datetime import UTC, datetime

import click
import uvloop
from msgspec import Struct

from worker.cli.options import ID, TEXT, by_option
from worker.cli.output import json_option, print_json, printable, stdout
from worker.cli.replay.scanning import open_scan
from worker.cli.wiring import load_settings
from worker.core.events.log_entry import Author
from worker.services.history.erase import Found, erase, find, find_pseudonym
from worker.services.history.scope import Scope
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
    """Null after a dry run, if nobody has been erased yet."""
    found: Found
    on_kafka: list[StillHeld]
    elsewhere: str
    run_id: int | None
    """Null after a dry run."""


@click.command()
@click.option("--wallet", "wallet_id", type=ID, required=True, help="The player's wallet.")
@click.option("--player", "player_id", type=ID, required=True, help="The player's id.")
@click.option("--apply", is_flag=True, help="Erase permanently. Safe to kill and to repeat.")
@click.option("--reason", type=TEXT, default="not given", help="Why, for the record.")
@by_option
@json_option
def command(
    wallet_id: str, player_id: str, apply: bool, reason: str, by: str, as_json: bool
) -> None:
    """Remove what identifies a player, and keep the money.

    It changes nothing without --apply. The player's seeds are revealed and take no more bets. Their
    bets can no longer be derived again, adjusted or voided.
    """
    summary = uvloop.run(_run(Player(wallet_id, player_id), Author(by, reason) if apply else None))
    if as_json:
        print_json(summary)
    else:
        _print(summary)


async def _run(player: Player, author: Author | None) -> Summary:
    async with open_scan(load_settings(), Scope(), 1) as (context, _):
        if author:
            found, run_id = await erase(context, player, author)
        else:
            found, run_id = await find(context, player), None
        name = await find_pseudonym(context, player)
        return Summary(name, found, await _on_kafka(context.cluster), _BACKUPS, run_id)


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
    stdout.print(
        f"{verb} the player from {found.verdicts:,} verdicts in the ledger, "
        f"{found.archived_verdicts:,} in the archive, {found.adjustments:,} adjustments, "
        f"{found.seeds:,} seeds and {found.alarms:,} alarms.",
        style="bold",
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
        stdout.print("Nothing was changed. To erase the player, add --apply.")
