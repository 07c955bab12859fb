"""`fairsettle seeds`: the vault, from the command line."""

import asyncio
from collections.abc import Callable, Iterator
from itertools import islice

import click

from worker.cli.options import TEXT, by_option
from worker.cli.output import json_option, print_json, printable
from worker.cli.wiring import load_settings, open_vault
from worker.core.errors import FairsettleError
from worker.core.events import fields
from worker.core.events.bet import DEFAULT_WALLET
from worker.core.events.log_entry import Author
from worker.core.events.seeds import Rotation, Seed, SeedPair, SeedView
from worker.files.seeds import read_new_seeds
from worker.files.source import can_reread
from worker.services.monitor.secret_state import reseal_state
from worker.services.vault.rekey import Rekeyed, rekey
from worker.services.vault.rotation import create_pair, rotate
from worker.services.vault.vault import CHUNK
from worker.stores.kafka.cluster import Cluster


def _read_by(
    reader: Callable[[object], object],
) -> Callable[[click.Context, click.Parameter, str | None], object]:
    """Builds a click callback that validates a value like the same field of a bet.

    Its errors never quote the value.
    """

    def callback(_: click.Context, parameter: click.Parameter, value: str | None) -> object:
        try:
            return None if value is None else reader(value)
        except fields.FieldError as error:
            name = parameter.opts[0] if isinstance(parameter, click.Option) else parameter.metavar
            raise FairsettleError(f"{name} {error}") from None

    return callback


_player_option = click.option(
    "--player",
    "--player-id",
    "player_id",
    required=True,
    callback=_read_by(fields.identifier),
    help="The only player who may bet on the seed.",
)
_wallet_option = click.option(
    "--wallet",
    "--wallet-id",
    "wallet_id",
    default=DEFAULT_WALLET,
    show_default=True,
    callback=_read_by(fields.identifier),
    help="The player's wallet.",
)
_after_nonce_option = click.option(
    "--after-nonce",
    metavar="N",
    callback=_read_by(fields.nonce),
    help="Refuse unless the bet with this nonce has its verdict.",
)


@click.group()
def command() -> None:
    """Create, import, reveal, rotate and rekey server seeds."""


@command.command()
@_player_option
@_wallet_option
@json_option
def create(player_id: str, wallet_id: str, as_json: bool) -> None:
    """Make a random seed and print its commitment."""
    view = asyncio.run(_create(wallet_id, player_id))
    if as_json:
        print_json(view)
    else:
        click.echo(view.commitment)


@command.command()
@_player_option
@_wallet_option
@json_option
def pair(player_id: str, wallet_id: str, as_json: bool) -> None:
    """Make a player's active seed and next seed, and print their commitments."""
    seeds = asyncio.run(_pair(wallet_id, player_id))
    if as_json:
        print_json(seeds)
    else:
        _print_pair(seeds)


@command.command("import")
@click.argument("file")
@json_option
def import_(file: str, as_json: bool) -> None:
    """Store the seeds in FILE. Safe to repeat.

    FILE is JSON Lines or CSV with server_seed, player_id and, optionally, wallet_id. It is checked
    whole before any seed is stored, unless it is a pipe or - for standard input. A seed has
    32 to 64 bytes. Whoever has seen FILE knows every round of its seeds.
    """
    if load_settings().seed_import() == "off":
        raise FairsettleError("FAIRSETTLE_SEED_IMPORT is off; use `fairsettle seeds create`")
    total = sum(1 for _ in read_new_seeds(file)) if can_reread(file) else None
    commitments, new = asyncio.run(_store(read_new_seeds(file), total))
    present = len(commitments) - new
    if as_json:
        print_json({"new": new, "already_present": present, "commitments": commitments})
    else:
        click.echo(f"{new} new, {present} already present")


@command.command()
@click.argument("commitment", metavar="HASH", callback=_read_by(fields.seed_hash))
@_after_nonce_option
@json_option
def reveal(commitment: str, after_nonce: int | None, as_json: bool) -> None:
    """Close a seed to play permanently, and print it.

    Bets on it that are still on their way are refused and refunded.
    """
    view = asyncio.run(_reveal(commitment, after_nonce))
    secret = view.server_seed or ""
    if as_json:
        print_json(view)
    elif click.get_binary_stream("stdout").isatty():
        click.echo(printable(secret))
    else:
        click.echo(secret.encode())  # as bytes, or click would strip what looks like colour


@command.command("rotate")
@click.argument("commitment", metavar="HASH", callback=_read_by(fields.seed_hash))
@click.option(
    "--next",
    "next_commitment",
    metavar="HASH",
    required=True,
    callback=_read_by(fields.seed_hash),
    help="The next commitment that the player was shown.",
)
@_after_nonce_option
@json_option
def rotate_(commitment: str, next_commitment: str, after_nonce: int | None, as_json: bool) -> None:
    """Reveal a seed, activate the next one, and commit to another. Safe to repeat.

    Bets on the revealed seed that are still on their way are refused and refunded.
    """
    rotation = asyncio.run(_rotate(commitment, next_commitment, after_nonce))
    if as_json:
        print_json(rotation)
    else:
        click.echo(f"revealed {printable(rotation.revealed.server_seed or '')}")
        _print_pair(rotation)


def _print_pair(seeds: SeedPair) -> None:
    click.echo(f"active   {seeds.active.commitment}")
    click.echo(f"next     {seeds.next.commitment}")


@command.command("rekey")
@click.option("--reason", type=TEXT, default="not given", help="Why, for the record.")
@by_option
@json_option
def rekey_(reason: str, by: str, as_json: bool) -> None:
    """Seal every seed again with the first key in FAIRSETTLE_VAULT_KEY.

    First give every worker FAIRSETTLE_VAULT_KEY=NEW,OLD. Afterwards the old key can be taken away.
    Safe beside running workers, and safe to kill and to repeat.
    """
    done = asyncio.run(_rekey(Author(by, reason)))
    if as_json:
        print_json(done)
        return
    click.echo(f"{done.resealed} seeds resealed; the vault needs only key {done.key_id}")
    if done.retired:
        click.echo(f"Retired: {', '.join(done.retired)}. Keep a copy while older backups exist.")
    elif not done.resealed:
        click.echo("To change it, put a new key first: FAIRSETTLE_VAULT_KEY=NEW,OLD")


async def _rekey(author: Author) -> Rekeyed:
    def show(done: int, total: int) -> None:
        click.echo(f"resealed {done} of {total}", err=True)

    settings = load_settings()
    async with open_vault(settings) as (database, vault), Cluster(settings.kafka()) as cluster:
        return await rekey(cluster, database, vault, reseal_state, show, author)


async def _create(wallet_id: str, player_id: str) -> SeedView:
    async with open_vault(load_settings()) as (_, vault):
        return SeedView.of(await vault.create(wallet_id, player_id))


async def _pair(wallet_id: str, player_id: str) -> SeedPair:
    async with open_vault(load_settings()) as (_, vault):
        return await create_pair(vault, wallet_id, player_id)


async def _rotate(commitment: str, next_commitment: str, after_nonce: int | None) -> Rotation:
    async with open_vault(load_settings()) as (database, vault):
        return await rotate(database, vault, commitment, next_commitment, None, after_nonce)


async def _store(seeds: Iterator[Seed], total: int | None) -> tuple[list[str], int]:
    """Stores the seeds. Returns their commitments in the file's order, and how many were new."""
    commitments: list[str] = []
    new = 0
    out_of = "" if total is None else f" of {total}"
    async with open_vault(load_settings()) as (_, vault):
        await vault.check()
        while chunk := list(islice(seeds, CHUNK)):
            stored, added = await vault.add(chunk)
            commitments.extend(seed.commitment for seed in stored)
            new += added
            click.echo(f"stored {len(commitments)}{out_of}", err=True)
    return commitments, new


async def _reveal(commitment: str, after_nonce: int | None) -> SeedView:
    async with open_vault(load_settings()) as (_, vault):
        return await vault.view(await vault.reveal(commitment, None, after_nonce))
