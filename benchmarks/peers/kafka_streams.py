"""Builds and starts the Kafka Streams worker, whose source is beside this file."""

import json
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.bets import BINGO, KENO
from worker.core.games.bingo import LINES
from worker.core.games.catalog import builtin_games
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
_ALWAYS = {
    "processing.guarantee": "exactly_once_v2",
    "num.stream.threads": 2,
    "producer.batch.size": 256 * 1024,
    # The latency part stops the process between its turns, and it must stay in its group.
    "consumer.session.timeout.ms": 1_800_000,
    "consumer.max.poll.interval.ms": 1_800_000,
}
FOR_THROUGHPUT = {
    "commit.interval.ms": 1000,
    "producer.linger.ms": 100,
    "consumer.max.poll.records": 5000,
    "consumer.max.partition.fetch.bytes": 4 * 2**20,
    "buffered.records.per.partition": 10_000,
}


def for_latency(commit_ms):
    return {
        "commit.interval.ms": commit_ms,
        "poll.ms": max(1, commit_ms // 2),
        "producer.linger.ms": 100,  # a commit sends at once, and nothing is visible before it
        "producer.retry.backoff.ms": 1,
    }


class KafkaStreams:
    """Compiles the worker into `directory`."""

    def __init__(self, directory):
        jars = cache_directory() / f"kafka-streams-{KAFKA_VERSION}"
        fetch_jars(jars, f"{NAME} {KAFKA_VERSION}", _ARTIFACTS)
        self._java = [find_program("java"), "-cp", f"{directory}:{jars / 'libs' / '*'}"]
        javac = [find_program("java").resolve().with_name("javac"), *self._java[1:]]
        command = [*javac, "-d", directory, *Path(__file__).parent.glob("*.java")]
        ChildProcess("javac", command, directory / "javac.log").run()

    def start(self, site, seeds, tuning):
        """Settles the site's bets, in place of a worker."""
        url, games = urlsplit(site.postgres.url(site.name)), builtin_games()
        place = {
            "application.id": site.group,
            "bootstrap.servers": site.env["FAIRSETTLE_KAFKA"],
            "state.dir": site.directory / "state",
        }
        setup = {
            "streams": {name: str(value) for name, value in (place | _ALWAYS | tuning).items()},
            "topics": {t: getattr(site.topics, t) for t in ("bets", "payouts", "rejected")},
            "database": f"jdbc:postgresql://{url.hostname}:{url.port}{url.path}",
            "login": {"user": url.username, "password": url.password or ""},
            "seeds": {
                name: {"wallet_id": s.wallet_id, "player_id": s.player_id, "secret": s.secret}
                for name, s in seeds.items()
            },
            "games": {
                BINGO: _rules(games[BINGO], LINES),
                KENO: _rules(games[KENO], None),
            },
        }
        (file := site.directory / "peer.json").write_text(json.dumps(setup))
        quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
        command = [*self._java, *_JAVA_OPTIONS, quiet, "Settler", file]
        process = ChildProcess(NAME, command, site.directory / "peer.log")
        process.start()
        return process


def _rules(game, lines):
    pays = {table.spots or 0: table.pay100 for table in game.tables()}
    return {"pools": [pool._asdict() for pool in game.pools], "lines": lines, "pays": pays}
