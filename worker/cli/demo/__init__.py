"""`fairsettle demo`."""

import asyncio
import contextlib
import shlex
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import aiohttp
import click
from rich.progress import MofNCompleteColumn, Progress

from worker.cli.demo.against import play_against
from worker.cli.demo.hall import play_hall
from worker.cli.demo.receipt import check_own_receipt
from worker.cli.demo.report import DemoReport, build_report, print_addresses, print_report
from worker.cli.migrate import prepare
from worker.cli.output import json_option, print_json, stderr
from worker.cli.replay import run_replay
from worker.cli.transparency import log_key
from worker.cli.wiring import load_settings, open_database
from worker.core.errors import FairsettleError
from worker.core.events.log_entry import Author, Change
from worker.core.settlement.controls import Controls, Limit, LimitScope
from worker.local.demo_tally import DemoCounts
from worker.local.demo_wallet import CURRENCY, DemoWallet
from worker.local.stack import Stack
from worker.local.worker_process import WorkerProcess
from worker.services.controls.changes import change_controls
from worker.services.controls.plans import allow_currencies, set_limit
from worker.services.history.findings import Findings
from worker.services.history.scope import Scope
from worker.settings import Settings
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.publisher import Publisher

_BETS = 100_000
_PLAYERS = 500
_LIMIT = Limit(min_stake_minor=10, max_win_minor=1_000_000)
_BETS_PER_SEND = 5000
_KEEP_BETS_PER_SECOND = 200
_POLL_SECONDS = 0.2
_STALL_SECONDS = 90


@click.command()
@click.option(
    "--bets", type=click.IntRange(min=1), default=_BETS, show_default=True, help="Bets to place."
)
@click.option("--keep", is_flag=True, help="Stay up and keep betting, until Ctrl-C.")
@click.option(
    "--against",
    metavar="URL",
    help="Start nothing, and bet at this worker until Ctrl-C. Never use it in production. Needs "
    "FAIRSETTLE_KAFKA, and demo=TOKEN in FAIRSETTLE_WALLET_TOKENS.",
)
@json_option
def command(bets: int, keep: bool, against: str | None, as_json: bool) -> None:
    """Settle bets on a local Kafka and Postgres, and check the result.

    It fetches any program that is missing, and leaves nothing running.
    """
    if against is not None:
        if keep or as_json or bets != _BETS:
            raise click.UsageError("--against bets until it is stopped, and takes no other option")
        asyncio.run(play_against(against, load_settings()))
        return
    with _running_site() as (env, worker):
        report = asyncio.run(_play(env, worker, bets, keep, as_json))
    if not report.passed:
        raise SystemExit(1)


@contextlib.contextmanager
def _running_site() -> Iterator[tuple[dict[str, str], WorkerProcess]]:
    stderr.print("Starting Kafka, Postgres and the worker")
    with (
        tempfile.TemporaryDirectory(prefix="fairsettle-demo-") as directory,
        Stack(Path(directory), load_settings().installation()) as stack,
    ):
        env = stack.env()
        exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in env.items())
        (stack.directory / "env").write_text(exports)  # the directory is this user's alone
        asyncio.run(prepare(Settings(env)))
        with WorkerProcess(env, stack.directory / "worker.log") as worker:
            worker.wait_until(worker.is_ready)
            yield env, worker


async def _play(
    env: dict[str, str], worker: WorkerProcess, bets: int, keep: bool, as_json: bool
) -> DemoReport:
    settings = Settings(env)
    kafka, games = settings.kafka(), settings.rules().games
    token = next(token for token, wallet_id in settings.tokens().items() if wallet_id)
    async with (
        aiohttp.ClientSession(
            worker.url,
            headers={"Authorization": f"Bearer {token}"},
            connector=aiohttp.TCPConnector(limit=8),
        ) as http,
        contextlib.aclosing(Publisher(kafka, kafka.topics.bets)) as publisher,
        open_database(settings) as database,
        Cluster(kafka) as cluster,
    ):
        await change_controls(cluster, database, Author("demo", "launch"), _launch_controls)
        wallet, tally = DemoWallet(http, publisher), DemoCounts(cluster, database, games)
        await wallet.seat_players(min(_PLAYERS, bets))
        started = time.monotonic()
        await _settle(wallet, tally, worker, bets)
        seconds = time.monotonic() - started
        replayed = await run_replay(settings, Scope(), None, Findings(lambda _: None))
        hall = await play_hall(settings, cluster, wallet)
        receipt = partial(check_own_receipt, http, await log_key(settings))
        report = await build_report(wallet, tally, games, bets, seconds, replayed, hall, receipt)
        if as_json:
            print_json(report)
        else:
            print_report(report)
        if keep:
            print_addresses(env, worker, report.best)
            while True:
                await wallet.place_bets(round(_KEEP_BETS_PER_SECOND * _POLL_SECONDS))
                await asyncio.sleep(_POLL_SECONDS)
    return report


def _launch_controls(controls: Controls) -> list[Change]:
    limit = set_limit(controls, LimitScope(CURRENCY, None, None), _LIMIT)
    return [*allow_currencies(controls, None, [CURRENCY]), *limit]


async def _settle(wallet: DemoWallet, tally: DemoCounts, worker: WorkerProcess, bets: int) -> None:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=stderr) as progress:
        placing, settling = (progress.add_task(name, total=bets) for name in ("Placed", "Settled"))
        placed, moved_at = 0, time.monotonic()
        while (before := tally.payouts) < bets:
            if count := min(_BETS_PER_SEND, bets - placed):
                await wallet.place_bets(count)
                placed += count
            else:
                await asyncio.sleep(_POLL_SECONDS)
            await tally.catch_up()
            progress.update(placing, completed=placed)
            progress.update(settling, completed=tally.payouts)
            if tally.payouts > before:
                moved_at = time.monotonic()
            elif not worker.running or time.monotonic() - moved_at > _STALL_SECONDS:
                last_words = worker.output().strip().rpartition("\n")[2]
                raise FairsettleError(f"the worker stopped after {before} bets: {last_words}")
