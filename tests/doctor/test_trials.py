"""What doctor finds by trying it on a broker with Kafka's own limits."""

import asyncio
from contextlib import closing

import pytest

from tests.harness.site import Site
from worker.core.errors import UnavailableError
from worker.local.kafka import Kafka
from worker.local.process import holds_within
from worker.settings import Settings
from worker.stores.kafka import trials
from worker.stores.kafka.announcer import Announcer
from worker.stores.kafka.cluster import Committed

STOCK = {
    "group.min.session.timeout.ms": "6000",
    "offsets.topic.replication.factor": "3",
    "transaction.state.log.replication.factor": "3",
    "transaction.state.log.min.isr": "2",
}


def test_one_broker_with_stock_settings(kafka_installed, postgres, tmp_path, monkeypatch):
    with (
        Kafka(tmp_path / "kafka", overrides=STOCK) as stock,
        Site(stock, postgres, tmp_path, session_seconds=5) as site,
    ):
        with monkeypatch.context() as patch:
            patch.setattr(trials, "_PATIENCE_SECONDS", 1)
            report = site.doctor(1)
        assert report["transactions"].startswith("failed")
        assert "transaction.state.log.replication.factor" in report["transactions"]
        assert report["group"].startswith("failed")
        assert "offsets.topic.replication.factor" in report["group"]
        assert report["holds"].startswith("skipped")

        stock.kill()
        with Kafka(tmp_path / "kafka", overrides={"group.min.session.timeout.ms": "6000"}):
            assert holds_within(60, lambda: site.kafka.ends(site.topics.bets))
            assert "SESSION_SECONDS=5" in site.doctor(1)["group"]
            assert site.doctor(session_seconds=6)["group"].startswith("ok")


def test_a_timeout_fails_exactly_where_a_workers_would(site):
    async def start(timeout_seconds):
        settings = Settings(site.env | {"FAIRSETTLE_TIMEOUT_SECONDS": str(timeout_seconds)})
        async with Announcer.start(settings.kafka(), 0):
            pass

    asyncio.run(start(450))
    assert site.doctor(timeout_seconds=450)["transactions"].startswith("ok")
    with pytest.raises(UnavailableError):
        asyncio.run(start(451))
    assert "transaction.max.timeout.ms" in site.doctor(1, timeout_seconds=451)["transactions"]
    assert "SESSION_SECONDS=1801" in site.doctor(1, session_seconds=1801)["group"]


def test_no_worker_is_fenced_and_the_group_is_not_rebalanced(site):
    async def announce_around_doctors():
        async with Announcer.start(site.settings.kafka(), 0) as announcer:
            await announcer.commit_offsets({0: Committed(0, "")})
            await asyncio.gather(*(asyncio.to_thread(site.cli, "doctor") for _ in range(2)))
            await announcer.commit_offsets({0: Committed(0, "")})

    assignments = []
    options = {"group.id": site.group, "heartbeat.interval.ms": 100}
    with closing(site.kafka.consumer(**options)) as member:
        member.subscribe([site.topics.bets], on_assign=lambda _, given: assignments.append(given))
        assert holds_within(60, lambda: member.poll(0.1) or assignments)
        asyncio.run(announce_around_doctors())
        groups = site.kafka.admin.describe_consumer_groups([site.group])
        assert groups[site.group].result().state.name == "STABLE"
        member.poll(0)
        assert len(assignments) == 1
