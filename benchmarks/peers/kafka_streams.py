"""Builds and runs the Kafka Streams worker, whose source is beside this file.

One Java process serves every turn, so that it compiles its hot paths once and off the clock.
"""

import json
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.bets import BINGO, KENO
from worker.core.games.catalog import builtin_games
from worker.core.games.shapes import BINGO_75
from worker.local.cache import cache_directory
from worker.local.kafka_jars import KAFKA_VERSION, fetch_jars
from worker.local.process import ChildProcess
from worker.local.programs import find_program

NAME = "Kafka Streams"
_ARTIFACTS = (
    f"org.apache.kafka:kafka-streams:{KAFKA_VERSION}",
    "com.fasterxml.jackson.core:jackson-databind:2.21.7",
    "org.postgresql:postgresql:42.7.7",
    "org.slf4j:slf4j-simple:1.7.36",
)
# The collector that has the most throughput. On this heap its pauses are rare and short.
_JAVA_OPTIONS = ("-Xms2g", "-Xmx2g", "-XX:+UseParallelGC", "-XX:-UsePerfData")
_QUIET = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
_AT_REST = "settler at rest"
_ALWAYS = {
    "processing.guarantee": "exactly_once_v2",
    "producer.batch.size": 256 * 1024,
    "producer.linger.ms": 100,  # a commit sends at once, and nothing is visible before it
}
FOR_THROUGHPUT = {
    "num.stream.threads": 2,
    "commit.interval.ms": 1000,
    "consumer.max.poll.records": 5000,
    "consumer.max.partition.fetch.bytes": 4 * 2**20,
    "buffered.records.per.partition": 10_000,
}
FOR_LATENCY = {
    f"{threads} thread{'s' * (threads > 1)}, committing every {commit_ms} ms": {
        "num.stream.threads": threads,
        "commit.interval.ms": commit_ms,
        "poll.ms": 1,
        "producer.retry.backoff.ms": 1,
    }
    for threads in (2, 1)
    for commit_ms in (10, 4, 1)
}
"""Which of them is best depends on the machine, so the benchmark tries them all."""


class KafkaStreams(ChildProcess):
    """Compiles the worker into `directory`. Once started, it rests until it is given a site."""

    def __init__(self, directory):
        jars = cache_directory() / f"kafka-streams-{KAFKA_VERSION}"
        fetch_jars(jars, f"{NAME} {KAFKA_VERSION}", _ARTIFACTS)
        java, classes = find_program("java"), ("-cp", f"{directory}:{jars / 'libs' / '*'}")
        javac, sources = java.resolve().with_name("javac"), Path(__file__).parent.glob("*.java")
        command = [javac, *classes, "-d", directory, *sources]
        ChildProcess("javac", command, directory / "javac.log").run()
        self._setup = directory / "setup.json"
        command = [java, *classes, *_JAVA_OPTIONS, _QUIET, "Settler", self._setup]
        super().__init__(NAME, command, directory / "settler.log")

    @contextmanager
    def settling(self, site, seeds, tuning):
        """Settles the site's bets meanwhile, in place of a worker."""
        rests, draft = self.output().count(_AT_REST), self._setup.with_suffix(".draft")
        draft.write_text(json.dumps(_setup(site, seeds, tuning)))
        draft.rename(self._setup)
        yield self
        self._setup.unlink()
        self.wait_until(lambda: self.output().count(_AT_REST) > rests)


def _setup(site, seeds, tuning):
    url, games = urlsplit(site.postgres.url(site.name)), builtin_games()
    place = {
        "application.id": site.group,
        "bootstrap.servers": site.env["FAIRSETTLE_KAFKA"],
        "state.dir": site.directory / "state",
    }
    return {
        "streams": {name: str(value) for name, value in (place | _ALWAYS | tuning).items()},
        "topics": {t: getattr(site.topics, t) for t in ("bets", "payouts", "rejected")},
        "database": f"jdbc:postgresql://{url.hostname}:{url.port}{url.path}",
        "login": {"user": url.username, "password": url.password or ""},
        "seeds": {
            name: {"wallet_id": s.wallet_id, "player_id": s.player_id, "secret": s.secret}
            for name, s in seeds.items()
        },
        "games": {BINGO: _rules(games[BINGO], BINGO_75.lines), KENO: _rules(games[KENO], None)},
    }


def _rules(game, lines):
    pays = {table.spots or 0: table.pay100 for table in game.tables()}
    return {"pools": [pool._asdict() for pool in game.pools], "lines": lines, "pays": pays}
