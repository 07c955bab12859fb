"""The servers, started when a part first needs them, and installations on them."""

import asyncio
import tempfile
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from operator import attrgetter
from pathlib import Path

import asyncpg

from benchmarks.bets import PARTITIONS
from benchmarks.peers.kafka_streams import KafkaStreams
from benchmarks.report import require
from tests.harness.site import Site
from worker.local.kafka import Kafka
from worker.local.postgres import Postgres
from worker.services.vault.keyring import Keyring
from worker.stores.kafka.seed_topic import seed_record

_SEEDS_AT_ONCE = 50_000
_SEED_COLUMNS = ("commitment", "wallet_id", "player_id", "key_id", "sealed", "created_at")
# The heap that Kafka's start script gives. On the local stack's small one, a broker under load
# pauses to collect garbage for over 1% of the time, and a p99 measures that pause. So it does with
# the script's pause goal of 20 ms, which on two cores makes pauses more frequent and no shorter.
_JAVA_OPTIONS = ("-Xms1g", "-Xmx1g")


class MeasuredSite(Site):
    """A site on one local broker, whose files can be looked at."""

    forks = False

    def __init__(self, kafka, *arguments, **settings):
        super().__init__(kafka, *arguments, **settings)
        self._broker = kafka.nodes[0]
        self._data = self._broker.directory / "data"

    @property
    def server_pids(self):
        return self.postgres.process.pid, self._broker.process.pid

    def topic_bytes(self, topic):
        return sum(segment.st_size for segment in self._segments(topic))

    def last_written_at(self, topic):
        """When the broker appended the topic's last record, or the commit that made it visible."""
        return max(segment.st_mtime for segment in self._segments(topic))

    def _segments(self, topic):
        return map(Path.stat, self._data.glob(f"{topic}-*/*.log"))


class Stack(ExitStack):
    @cached_property
    def directory(self):
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="fairsettle-bench-")))

    @cached_property
    def kafka(self):
        kafka = Kafka(self.directory / "kafka")
        kafka.nodes[0].java_options = _JAVA_OPTIONS
        return self.enter_context(kafka)

    @cached_property
    def postgres(self):
        return self.enter_context(Postgres(self.directory / "postgres"))

    @cached_property
    def kafka_streams(self):
        return self.enter_context(KafkaStreams(self.directory / "kafka-streams"))

    @contextmanager
    def site(self, seeds, partitions=PARTITIONS):
        """A fresh database and topics, with default settings and these seeds in the vault."""
        directory = Path(tempfile.mkdtemp(dir=self.directory))
        site = MeasuredSite(self.kafka, self.postgres, directory, partitions=partitions)
        del site.env["FAIRSETTLE_SESSION_SECONDS"]  # the harness shortens it for failovers
        with site:
            _store_seeds(site, iter(seeds.values()))
            yield site
        site.remove()


def preload(site, topic, records):
    producer = site.kafka.producer(linger_ms=50, **{"delivery.report.only.error": True})
    before, count = sum(site.kafka.ends(topic).values()), 0
    for key, value, *partition in records:
        if count % 10_000 == 0:
            while len(producer) > 50_000:
                producer.poll(0.01)
        producer.produce(topic, value, key, *partition)
        count += 1
    producer.flush(120)
    require(sum(site.kafka.ends(topic).values()) == before + count, f"{topic} lost records")


def _store_seeds(site, seeds):
    """What the vault would store, in both places, without its round trips."""
    keyring, now = Keyring(site.settings.vault_key()), datetime.now(UTC)
    site.sql("INSERT INTO vault_keys (key_id) VALUES ($1)", keyring.key_id)

    async def copy(sealed):
        others = attrgetter(*_SEED_COLUMNS[1:])
        rows = [(bytes.fromhex(seed.commitment), *others(seed)) for seed in sealed]
        connection = await asyncpg.connect(site.postgres.url(site.name))
        await connection.copy_records_to_table("seeds", records=rows, columns=_SEED_COLUMNS)
        await connection.close()

    def records():
        while sealed := [keyring.seal(seed, now) for seed in islice(seeds, _SEEDS_AT_ONCE)]:
            asyncio.run(copy(sealed))
            yield from map(seed_record, sealed)

    preload(site, site.topics.seeds, records())
    site.script("VACUUM ANALYZE seeds")
