"""One installation of fairsettle: a database, topics and a group of its own on shared servers."""

import asyncio
import itertools
import json
import os
import secrets
import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

import asyncpg
from click.testing import CliRunner

from tests.harness.forking import Forked
from tests.harness.kafka_client import KafkaClient
from tests.harness.past import Past
from tests.harness.wallet import Wallet, record
from tests.harness.worker import ForkedWorker, Worker
from worker.cli import fairsettle
from worker.cli.migrate import prepare
from worker.cli.wiring import open_vault
from worker.core.errors import FairsettleError
from worker.core.events.seeds import Seed
from worker.local.ports import HOST, free_port
from worker.local.process import holds_within
from worker.local.worker_process import clean_environment
from worker.settings import Settings

TOKENS = {name: secrets.token_hex(16) for name in ("main", "other", "operator")}
_MARKS = "SELECT partition, announced FROM partitions"


class Site:
    forks = True
    """Turn this off to measure a worker's memory or start: a fork has its imports for free."""

    def __init__(self, kafka, postgres, directory, **settings):
        self.name = f"site_{secrets.token_hex(4)}"
        self.directory = directory
        self.archive = directory / "archive"
        self.postgres = postgres
        self.kafka = KafkaClient(kafka.bootstrap)
        self.wallet = Wallet()
        self.workers = []
        self.commands_returned = []
        self._rigged_runs = itertools.count()
        self.env = {}
        self.configure(
            kafka=kafka.bootstrap,
            database_url=postgres.url(self.name),
            vault_key=secrets.token_hex(32),
            wallet_tokens=f"main={TOKENS['main']},other={TOKENS['other']}",
            operator_tokens=TOKENS["operator"],
            group=self.name,
            partitions=2,
            session_seconds=3,
            beacon_url="none",
            **{
                f"topic_{t}": f"{self.name}.{t}"
                for t in ("bets", "payouts", "rejected", "seeds", "games")
            },
        )
        self.configure(**settings)
        self.topics = self.settings.kafka().topics
        self.past = Past(self.kafka, self.topics)

    def __enter__(self):
        self.postgres.create_database(self.name)
        asyncio.run(prepare(self.settings))
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.kill()

    def remove(self):
        self.kafka.delete_topics(*self.kafka.existing(self.topics.all))
        self.postgres.drop_database(self.name)

    def configure(self, **settings):
        self.env |= _variables(settings)

    @property
    def settings(self):
        return Settings(self.env)

    @property
    def group(self):
        return self.env["FAIRSETTLE_GROUP"]

    def cli(self, *arguments, expect=0, **settings):
        done = subprocess.run(
            [sys.executable, "-m", "worker", *map(str, arguments)],
            env=clean_environment(self.env | _variables(settings)),
            capture_output=True,
            text=True,
            check=False,
        )
        assert expect in (None, done.returncode), done.stdout + done.stderr
        return done

    def replay(self, *arguments, expect=0, **settings):
        return self.ask("replay", *arguments, expect=expect, **settings)

    def doctor(self, expect=0, **settings):
        """Each check's findings, as lines of `status: detail`.

        Most tests leave wins uncapped, so a failure of `caps` is left out, of `expect` too.
        """
        report, found = self.ask("doctor", expect=None, **settings), {}
        failed = {line["check"] for line in report["checks"] if line["status"] == "failed"}
        assert (report["ok"], bool(failed - {"caps"})) == (not failed, expect == 1), report
        for line in report["checks"]:
            if (line["check"], line["status"]) == ("caps", "failed"):
                continue
            text = f"{line['status']}: {line['detail']}"
            found[line["check"]] = f"{found.get(line['check'], '')}\n{text}".strip()
        return found

    def ask(self, *arguments, expect=0, **settings):
        """A command's JSON, or for exit 2 its error. It runs in this process, to save time."""
        env = dict.fromkeys(name for name in os.environ if name.startswith("FAIRSETTLE_"))
        env |= self.env | _variables(settings)
        done = CliRunner().invoke(fairsettle, [*map(str, arguments), "--json"], env=env)
        self.commands_returned.append(datetime.now(UTC))
        if isinstance(done.exception, FairsettleError):
            assert expect == 2, done.exception
            return str(done.exception)
        if not isinstance(done.exception, SystemExit | None):
            raise done.exception
        assert expect in (None, done.exit_code), done.output
        return done.stderr if expect == 2 else json.loads(done.stdout)

    def start_worker(self, ready=True, program=("-m", "worker"), role="run", **settings):
        env = self.env | _variables({"http": f"{HOST}:{free_port()}"} | settings)
        kind = ForkedWorker if self.forks and program[0] == "-m" else Worker
        worker = kind(env, self.directory / f"worker-{len(self.workers)}.log", program, role)
        self.workers.append(worker)
        worker.start()
        if ready:
            worker.wait_until(worker.is_ready)
        return worker

    def rigged(self, trap, *arguments, **settings):
        """A command, not yet started, that signals itself at a step. See `rigged_replay`."""
        command = [sys.executable, "-m", "tests.services.history.rigged_replay", *arguments]
        env = clean_environment(self.env | _variables({"test_trap": trap} | settings))
        log = self.directory / f"{arguments[0]}-{next(self._rigged_runs)}.log"
        return Forked(arguments[0], command, log, env=env)

    def kill_at(self, step, *arguments, **settings):
        """Runs a command that dies at `step`."""
        with self.rigged(f"SIGKILL {step}", *arguments, **settings) as process:
            assert process.wait(120) == -signal.SIGKILL, process.output()

    def stop_workers(self):
        for worker in self.workers:
            if worker.running:
                assert worker.stop() == 0

    def import_seeds(self, rows):
        async def add():
            async with open_vault(self.settings) as (_, vault):
                await vault.add(
                    [Seed(r["wallet_id"], r["player_id"], r["server_seed"]) for r in rows]
                )

        asyncio.run(add())

    def reveal(self, commitment):
        async def reveal():
            async with open_vault(self.settings) as (_, vault):
                await vault.disclose(await vault.reveal(commitment, None))

        asyncio.run(reveal())

    def seat(self, players):
        self.import_seeds(self.wallet.seat(players))

    def place(self, bets, *partition, headers=None):
        self.send((record(bet, *partition) for bet in bets), headers=headers)
        return bets

    def send(self, records, producer=None, headers=None):
        self.kafka.send(self.topics.bets, records, producer, headers)

    def drain(self, timeout_seconds=120):
        """Waits until everything on the bets topic has been answered."""
        ends = self.kafka.ends(self.topics.bets)
        with self._connected() as call:  # once, since connecting costs far more than asking
            marks = partial(call, lambda connection: connection.fetch(_MARKS))
            assert holds_within(timeout_seconds, lambda: _reach(marks(), ends)), [
                worker.output()[-3000:] for worker in self.workers if worker.running
            ]

    def has_answered(self, ends):
        return _reach(self.sql(_MARKS), ends)

    def events(self, topic):
        return [json.loads(record.value) for record in self.kafka.read(topic)]

    def payouts(self):
        return self.events(self.topics.payouts)

    def rejections(self):
        return self.events(self.topics.rejected)

    def dump(self, *options):
        command = [self.postgres.program("pg_dump"), *options, self.postgres.url(self.name)]
        return subprocess.check_output(command)

    def restore(self, dump, database=None):
        """Replaces the database, cutting off whoever is connected to it."""
        database = database or self.name
        self.postgres.drop_database(database)
        self.postgres.create_database(database)
        psql = [self.postgres.program("psql"), "--single-transaction", "--set=ON_ERROR_STOP=1"]
        url = self.postgres.url(database)
        subprocess.run([*psql, "--file=-", url], input=dump, capture_output=True, check=True)

    def lose_database(self):
        """Leaves an empty one, migrated."""
        self.postgres.drop_database(self.name)
        self.postgres.create_database(self.name)
        asyncio.run(prepare(self.settings))

    def tamper(self, statements):
        """As a superuser can, with the triggers off."""
        self.script(f"SET session_replication_role = replica; {statements}")

    def sql(self, query, *arguments):
        with self._connected() as call:
            return call(lambda connection: connection.fetch(query, *arguments))

    def script(self, statements):
        with self._connected() as call:
            call(lambda connection: connection.execute(statements))

    @contextmanager
    def _connected(self):
        """Yields a function that runs `work(connection)` to its end."""
        with asyncio.Runner() as runner:
            connection = runner.run(asyncpg.connect(self.postgres.url(self.name)))
            try:
                yield lambda work: runner.run(work(connection))
            finally:
                runner.run(connection.close())


def _reach(marks, ends):
    announced = dict(marks)
    return all(announced.get(partition, 0) >= end for partition, end in ends.items())


def _variables(settings):
    return {f"FAIRSETTLE_{name.upper()}": str(value) for name, value in settings.items()}
