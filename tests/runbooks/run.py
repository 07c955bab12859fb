"""A site with its wallet and its operator, who tell the model all that they do and see."""

import itertools
import json
import random
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from tests.faults.history import read_draw_records
from tests.faults.log_watch import LogWatch
from tests.faults.prizes import GAMES_DIR
from tests.harness.forking import Forked
from tests.harness.public_log import await_logged, entries
from tests.harness.wallet import record
from tests.runbooks.model import Model, id_of
from worker.local.worker_process import clean_environment

PARTITIONS = (0, 1)
WAIT_SECONDS = 120
_FAULTS_SHOWN = 8


class Done(NamedTuple):
    status: int
    output: str


class Backup(NamedTuple):
    """The database and the archive, as they were after a step."""

    name: str
    dump: Path
    archive: Path
    in_database: set


def require(faults, *context):
    if found := list(faults):
        raise AssertionError("\n".join([f"{len(found)} found:", *found[:_FAULTS_SHOWN], *context]))


def events_in(path):
    return pq.read_table(path)["event_id"].to_pylist()


def client_seed(player):
    return player.replace("guest", "charm")


class Run:
    def __init__(self, site, seed):
        self.site, self.model, self.chance = site, Model(), random.Random(seed)
        self.story, self.backups, self.players = [], [], []
        self.ticket_buyers = []
        """Players who have no seed, so that only their tickets name them."""
        self.has_archived = False
        self._numbers = itertools.count(1)
        self.worker = None
        self.log = LogWatch(site)

    def begin(self):
        self.site.configure(games_dir=GAMES_DIR)
        self.site.archive.mkdir()
        self.back_up()
        for _ in range(3):
            self.seat()
            self.ticket_buyers.append(self.name("guest"))
        self.worker = self.site.start_worker()

    def note(self, line):
        self.story.append(line)
        print(line, flush=True)

    def name(self, kind):
        """A name that is part of no other, and that no hash or number can spell by chance."""
        return f"{kind}-{next(self._numbers)}-zq"

    # The wallet

    def seat(self):
        player, wallet = self.name("guest"), self.site.wallet
        self.site.import_seeds([row := wallet.new_seed(player)])
        self.model.secrets[wallet.current[player]] = row["server_seed"]
        self.players.append(player)

    def bet(self, player=None):
        player, wallet = player or self.chance.choice(self.players), self.site.wallet
        make = self.chance.choice([wallet.bet, wallet.keno_bet])
        return make(player_id=player, client_seed=client_seed(player))

    def place(self, messages, partitions=PARTITIONS, refund=False):
        self.model.send(messages, refund)
        self.site.send(record(message, self.chance.choice(partitions)) for message in messages)

    def settle(self):
        """Waits until a new bet is answered on each partition, which shows that work goes on.

        A partition's last message then has an event, so the model need not follow messages that
        get none.
        """
        for partition in PARTITIONS:
            self.place([self.bet()], [partition])
        self.site.drain(WAIT_SECONDS)
        self.listen()

    def listen(self):
        topics = self.site.topics
        for topic in (topics.payouts, topics.rejected):
            records = self.site.kafka.read(topic)
            self.model.read(topic, {(r.partition, r.offset): json.loads(r.value) for r in records})
        self.model.accepted |= {id_of(event): event for event in self.site.events(topics.accepted)}
        self.model.read_draws(read_draw_records(self.site))
        require(self.model.check_money())

    # The operator

    def command(self, *arguments, kill_within=0):
        """Runs a command to its end. With `kill_within`, a first try dies at a random step."""
        words = [*map(str, arguments)]
        if kill_within:
            trap = f"SIGKILL {self.chance.randint(1, kill_within)}"
            # The short deadline is for the Kafka transaction that the kill may leave open.
            self._finish(self.site.rigged(trap, *words, timeout_seconds=4), [*words, f"({trap})"])
        log = self.site.directory / f"{self.name(words[0])}.log"
        program = [sys.executable, "-m", "worker", *words]
        env = clean_environment(self.site.env | {"COLUMNS": "200"})
        return self._finish(Forked(words[0], program, log, env=env), words)

    def succeed(self, *arguments, **options):
        done = self.command(*arguments, **options)
        assert done.status == 0, f"{arguments[0]} exited {done.status}:\n{done.output}"

    def _finish(self, process, words):
        with process:
            status = process.wait(WAIT_SECONDS)
        self.note(f"       {' '.join(words)}: exit {status}")
        return Done(status, process.output())

    def archived(self):
        """The events in the archive's files."""
        return {each for path in self.site.archive.rglob("*.parquet") for each in events_in(path)}

    def back_up(self):
        name = f"backup-{len(self.backups)}"
        folder = self.site.directory / name
        shutil.copytree(self.site.archive, folder / "archive")
        (folder / "dump.sql").write_bytes(self.site.dump())
        in_database = self.model.event_ids() - self.archived()
        self.backups.append(Backup(name, folder / "dump.sql", folder / "archive", in_database))

    # The judge

    def judge(self):
        """Checks all that must hold between two steps, and leaves a backup."""
        self.listen()
        require(self.model.check_answered())
        require(self.model.check_draws())
        shown = self.site.ask("draws", "list", "--limit", len(self.model.draws) + 1)["draws"]
        require(self.model.check_pots_shown(shown))
        self.back_up()
        require(self.model.check_erased(_texts(self.backups[-1])))
        out = self.site.directory / "export.jsonl"
        self.site.ask("export", "--out", out)
        rows = [json.loads(line) for line in out.read_text().splitlines()]
        require(self.model.check_export(rows))
        self.model.read_export(rows)
        await_logged(self.site, WAIT_SECONDS)

    def judge_log(self):
        """Only a verdict whose loss was acknowledged may be in the public log alone."""
        lost = {id_of(e) for e in self.model.told() if e["event_id"] in self.model.forgiven}
        require(self.log.faults(lost))
        logged = sum(entry[:1] in (b"V", b"A") for entry in entries(self.log.folder))
        assert logged == len(self.model.event_ids()), "the log lacks events, or has others"


def _texts(backup):
    texts = {"the database": backup.dump.read_text()}
    for path in filter(Path.is_file, backup.archive.rglob("*")):
        is_table = path.suffix == ".parquet"  # which is compressed
        texts[str(path)] = str(pq.read_table(path).to_pylist() if is_table else path.read_bytes())
    return texts
