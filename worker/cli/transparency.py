"""`fairsettle transparency`: the public log's key, and the auditor's check."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Callable
from datetime import date, tzinfo
from pathlib import Path

import click
import msgspec

from worker.cli.options import DATE_OR_TIME, ZONE, span_of
from worker.cli.output import json_option, print_json, printable, stdout, warn
from worker.cli.wiring import load_settings, open_vault
from worker.core.errors import FairsettleError
from worker.core.transparency.entries import ALL_TIME, second_at
from worker.core.transparency.notes import Key
from worker.files.receipts import read_checkpoint
from worker.files.table import write_table
from worker.services.transparency.audit import Audit, Summary
from worker.services.transparency.comparison import Difference
from worker.services.transparency.log import PublicLog, find_keys, obtain_keys
from worker.services.vault.kept_secrets import KeptSecrets
from worker.settings import Settings
from worker.settings.transparency import TransparencySettings
from worker.stores.archive.access import Archive
from worker.stores.kafka.cluster import Cluster
from worker.stores.transparency.files import LogFiles

_MOST_SHOWN = 100


@click.group()
def command() -> None:
    """Check the public log, or print its key."""


@command.command()
def key() -> None:
    """Print the log's verifier key, for witnesses, auditors and players."""
    click.echo(str(asyncio.run(log_key(load_settings()))))


async def log_key(settings: Settings) -> Key:
    async with _opened(settings) as (secrets, wanted):
        return (await obtain_keys(secrets, wanted)).signer.key


@command.command()
@click.option("--checkpoint", "kept", metavar="FILE", help="One that you kept from before.")
@click.option("--since", type=DATE_OR_TIME, help="Compare only what was decided from this time.")
@click.option("--until", type=DATE_OR_TIME, help="Compare only what was decided before this time.")
@click.option("--timezone", "zone", type=ZONE, default="UTC", show_default=True, help="Of dates.")
@click.option("--out", type=Path, metavar="FILE", help="Every difference, as .csv or .jsonl.")
@json_option
def check(
    kept: str | None,
    since: date | None,
    until: date | None,
    zone: tzinfo,
    out: Path | None,
    as_json: bool,
) -> None:
    """Show that the log has only grown, and that ledger and archive hold just what it has.

    Exits 1 if it finds a difference. It changes nothing.
    """
    start, end = map(second_at, span_of(since, until, zone))
    seconds = range(start, end if until else ALL_TIME.stop)
    old = None if kept is None else read_checkpoint(kept)
    shown, counts = list[Difference](), Counter[str]()
    with contextlib.ExitStack() as stack:
        columns = Difference.__struct_fields__
        write = out and stack.enter_context(write_table(out, columns, whole=True))

        def report(difference: Difference) -> None:
            counts[difference.kind] += 1
            if len(shown) < _MOST_SHOWN:
                shown.append(difference)
            if write:
                write(msgspec.to_builtins(msgspec.structs.astuple(difference)))

        summary = asyncio.run(_audit(load_settings(), seconds, old, report))
    (_print_json if as_json else _print_text)(summary, old is not None, counts, shown)
    click.get_current_context().exit(1 if counts else 0)


@contextlib.asynccontextmanager
async def _opened(settings: Settings) -> AsyncIterator[tuple[KeptSecrets, TransparencySettings]]:
    if (wanted := settings.transparency()) is None:
        raise FairsettleError(
            "there is no public log; set FAIRSETTLE_TRANSPARENCY_URL and "
            "FAIRSETTLE_TRANSPARENCY_ORIGIN, as for the workers"
        )
    async with open_vault(settings) as (database, vault), Cluster(settings.kafka()) as cluster:
        yield KeptSecrets(database, cluster, vault), wanted


async def _audit(
    settings: Settings, seconds: range, kept: bytes | None, report: Callable[[Difference], None]
) -> Summary:
    async with _opened(settings) as (secrets, wanted):
        if (keys := await find_keys(secrets, wanted)) is None:
            raise FairsettleError(
                "the vault has no key for a public log; start a worker with these settings, "
                "or after a restore run `fairsettle replay --apply`"
            )
        log, archive = PublicLog(keys, LogFiles(wanted.url)), Archive(settings.archive())
        return await Audit(log, secrets, archive, seconds, report).run(kept)


def _print_json(summary: Summary, _: bool, counts: Counter[str], shown: list[Difference]) -> None:
    checkpoint = summary.checkpoint
    print_json(
        {
            "ok": not counts,
            "checkpoint": checkpoint and str(checkpoint),
            "entries": checkpoint and checkpoint.size,
            "begun_at": summary.begun_at,
            "copied_at": summary.copied_at,
            "compared": summary.compared,
            "log_is_behind": summary.is_behind,
            "counts": counts,
            "differences": shown,
        }
    )


def _print_text(
    summary: Summary, has_kept: bool, counts: Counter[str], shown: list[Difference]
) -> None:
    lines = []
    if summary.checkpoint and summary.begun_at:
        origin, size, *_ = summary.checkpoint
        lines.append(f"The log {origin} has {size:,} entries.")
        lines.append(
            f"It began at {summary.begun_at:%Y-%m-%d %H:%M:%S} UTC, and proves nothing earlier."
        )
        if has_kept and not counts["log_altered"]:
            lines.append("It has only grown since the checkpoint that you kept.")
    lines += [
        f"At {at:%Y-%m-%d %H:%M:%S} UTC it took events from the ledger that Kafka had lost."
        for at in summary.copied_at
    ]
    lines += map(_describe, shown)
    if counts:
        more = "; --out lists them all" if counts.total() > len(shown) else ""
        lines.append(
            f"Differences: {', '.join(f'{n:,} {kind}' for kind, n in counts.items())}{more}."
        )
    else:
        held = f"{summary.compared:,} verdicts, adjustments and steps of draws"
        lines.append(f"The ledger and the archive hold just what it has: {held}.")
    for line in lines:
        stdout.print(printable(line), soft_wrap=True)
    if summary.is_behind and counts["not_in_log"]:
        warn("the log is not up to date, so what is not in it may only be waiting for a worker")
    if not has_kept:
        warn("without --checkpoint, nothing shows that the log itself was not written again")


def _describe(each: Difference) -> str:
    facts = (
        each.bet_id and f"bet {each.bet_id} of wallet {each.wallet_id}",
        each.draw_id and f"draw {each.draw_id}",
        each.decided_at and f"{each.decided_at:%Y-%m-%d %H:%M:%S} UTC",
        each.index is not None and f"entry {each.index}",
        each.held_in,
    )
    where = ", ".join(fact for fact in facts if isinstance(fact, str))
    return f"{each.kind}: {each.detail}" + (f" ({where})" if where else "")
