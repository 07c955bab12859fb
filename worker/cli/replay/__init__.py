"""`fairsettle replay`."""

import contextlib
import os
import sqlite3
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import uvloop
from msgspec.structs import astuple
from rich.progress import MofNCompleteColumn, Progress

from worker.broker.cluster import Cluster
from worker.cli.options import ID, TEXT, TIME, who
from worker.cli.output import json_option, print_json, stderr
from worker.cli.replay.report import print_summary
from worker.cli.wiring import load_settings, open_vault, relax_collector
from worker.errors import FairsettleError
from worker.files.table import write_table
from worker.ledger.migrate import require_latest_schema
from worker.registry import known_games
from worker.replay.context import Context
from worker.replay.crew import Crew
from worker.replay.findings import Difference, Findings, Summary
from worker.replay.run import replay
from worker.replay.scope import Permissions, Scope
from worker.replay.spool import Spool
from worker.settings import Settings

_OFFSET = click.IntRange(0, 2**47)
_MOST_JOBS = 4
_NEED_APPLY = (
    *("reason", "by", "claw_back", "acknowledge_loss"),
    *("resend_to", "resend_rejections_to", "trust_ledger"),
)


@click.command()
@click.option("--since", type=TIME, help="2026-01-31T03:00Z, a date in UTC, or 2h for 2 hours ago.")
@click.option("--until", type=TIME, help="Bets stamped or decided before this time.")
@click.option(
    "--partition", "partitions", type=click.IntRange(0), multiple=True, help="Repeatable."
)
@click.option("--from-offset", type=_OFFSET, help="The first offset.")
@click.option("--to-offset", type=_OFFSET, help="The last offset, included.")
@click.option("--wallet", "wallet_id", type=ID, help="Only this wallet's bets.")
@click.option("--player", "player_id", type=ID, help="Only this player's bets.")
@click.option("--game", type=ID, help="Only bets on this game.")
@click.option("--archive", metavar="FILE", help="`kcat -J` output, for bets the topic has lost.")
@click.option("--out", type=Path, metavar="FILE", help="Write every difference, as .csv or .jsonl.")
@click.option("--jobs", type=click.IntRange(1, 64), help="Processes.  [default: a core each, to 4]")
@click.option("--apply", is_flag=True, help="Mend what is found. Safe to kill and to repeat.")
@click.option("--reason", type=TEXT, help="Why, for the record.")
@click.option("--by", type=TEXT, help="Who, for the record.  [default: user@host]")
@click.option("--claw-back", is_flag=True, help="Also take back what players were overpaid.")
@click.option("--acknowledge-loss", is_flag=True, help="Accept that bets are gone, and resume.")
@click.option("--resend-to", metavar="TOPIC", help="Send the range's payouts there again.")
@click.option("--resend-rejections-to", metavar="TOPIC", help="The same for its rejections.")
@click.option("--trust-ledger", is_flag=True, help="Resend rows that nothing else bears out.")
@json_option
def command(out: Path | None, jobs: int | None, apply: bool, as_json: bool, **options: Any) -> None:
    """Derive bets again, and compare with the ledger and the events.

    With no range it checks everything. It changes nothing without --apply.
    Exit 0: no differences, or all mended. Exit 1: some remain, or a partition is held.
    """
    granted = {name: value for name in _NEED_APPLY if (value := options.pop(name))}
    if granted and not apply:
        raise click.UsageError(f"--{next(iter(granted)).replace('_', '-')} needs --apply")
    scope = Scope(**options)
    if scope.since and scope.until and scope.since >= scope.until:
        raise click.UsageError("--since must be before --until")
    if scope.to_offset is not None and (scope.from_offset or 0) > scope.to_offset:
        raise click.UsageError("--from-offset must not be above --to-offset")
    if out and scope.archive and out.resolve() == Path(scope.archive).resolve():
        raise click.UsageError("--out would overwrite the archive")
    permissions = replace(Permissions(who(), "not given"), **granted) if apply else None

    with contextlib.ExitStack() as stack:
        write = out and stack.enter_context(write_table(out, Difference.__struct_fields__))
        findings = Findings(lambda difference: write and write(astuple(difference)))
        summary = uvloop.run(run_replay(load_settings(), scope, permissions, findings, jobs))
    if as_json:
        print_json(summary)
    else:
        print_summary(summary)
    if summary.differences != summary.mended:
        raise SystemExit(1)


async def run_replay(
    settings: Settings,
    scope: Scope,
    permissions: Permissions | None,
    findings: Findings,
    jobs: int | None = None,
) -> Summary:
    progress = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=stderr)

    def start_stage(name: str, total: int) -> Callable[[int], object]:
        for earlier in progress.tasks:  # offsets that held no message were never counted off
            progress.update(earlier.id, completed=earlier.total)
        return partial(progress.advance, progress.add_task(name, total=total, visible=total > 0))

    crew = Crew(jobs or min(os.cpu_count() or 1, _MOST_JOBS), partial(_open, settings, scope))
    async with _open(settings, scope) as context:
        with progress:
            context = replace(context, findings=findings, start_stage=start_stage)
            return await replay(context, crew, permissions)


@contextlib.asynccontextmanager
async def _open(settings: Settings, scope: Scope) -> AsyncIterator[Context]:
    rules = settings.rules()
    relax_collector()
    async with open_vault(settings) as (database, vault), Cluster(settings.kafka()) as cluster:
        await require_latest_schema(database)
        rules = replace(rules, games=await known_games(cluster, database, rules.games))
        with contextlib.closing(Spool()) as spool:
            try:
                yield Context(cluster, database, vault, rules, scope, spool)
            except sqlite3.OperationalError as error:
                raise FairsettleError(f"cannot write scratch space: {error}; set TMPDIR") from None
