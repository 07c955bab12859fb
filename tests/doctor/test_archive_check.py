"""What `doctor` and the metrics say of the archive and of Kafka's retention."""

import math
from datetime import timedelta
from pathlib import Path

import pytest

from tests.services.archive.steps import archive, forget_on_kafka, kafka_ends
from tests.services.history.steps import play
from worker.doctor.archive import WARNING_SHARE, judge_retention, safe_days
from worker.stores.kafka.fitness import DAY_MS

DAY = timedelta(days=1)


def said(kept, age, in_use=True):
    return [f"{s}: {text}" for s, text in judge_retention(["t"], kept, age, in_use=in_use)]


def test_retention_is_a_warning_once_three_quarters_are_used():
    assert said({"t": 20 * DAY}, 15 * DAY) == said({"t": None}, 999 * DAY) == []
    (warning,) = said({"t": 20 * DAY}, 15.1 * DAY)
    assert warning.startswith("warning: t keeps only 20.0 days")
    assert warning.endswith("a retention of 22 days or more is safe")


def test_a_limit_with_no_archive_and_a_hidden_limit_are_warnings():
    assert "no archive is in use" in said({"t": 20 * DAY}, DAY, in_use=False)[0]
    assert "grant DescribeConfigs" in said({}, DAY)[0]


@pytest.mark.parametrize("days", [0, 4.3, 14, 15.9, 400])
def test_the_retention_that_is_called_safe_stays_quiet_until_the_next_daily_run(days):
    assert said({"t": safe_days(days * DAY) * DAY}, (days + 1) * DAY) == []


def test_the_alert_fires_at_the_same_share():
    rules = Path(__file__).parents[2] / "deploy/prometheus/rules/alerts.yml"
    assert f"{WARNING_SHARE} * min by (installation, topic)" in rules.read_text()


def test_retention_is_watched_as_it_gains_on_the_archive(site, monkeypatch):
    worker, topics = site.start_worker(), site.topics
    assert worker.metric("oldest_unarchived_age_seconds") == {(): 0}
    play(site)
    assert worker.metric("archive_in_use") == {(): 0}
    assert site.doctor()["archive"].startswith("ok: no archive is in use")
    site.kafka.configure(topics.payouts, "retention.ms", 8 * DAY_MS)
    assert site.doctor()["archive"].startswith(f"warning: {topics.payouts} keeps 8.0 days and no")

    archive(site)
    assert worker.metric("archive_in_use") == {(): 1}
    assert worker.metric("oldest_unarchived_age_seconds") == {(): 0}
    ends = kafka_ends(site)
    site.place([*site.wallet.bets(12), site.wallet.bet(game="roulette")])
    site.drain()
    forget_on_kafka(site, ends)
    report = site.doctor()
    assert report["retention"].startswith("ok")
    assert report["archive"].startswith(f"ok: the archive at {site.archive} has all its files")
    assert report["archive"].endswith("a retention of 7 days or more is safe")

    elsewhere = site.doctor(1, archive=site.directory / "empty")["archive"]
    assert "does not hold this installation's archive" in elsewhere
    with monkeypatch.context() as patch:
        patch.setattr("worker.doctor.archive.find_spec", lambda name: None)
        assert "without pyarrow it is unchecked" in site.doctor()["archive"]

    site.script(
        "SET session_replication_role = replica;"
        "UPDATE verdicts SET decided_at = decided_at - interval '7 days' WHERE source_partition = 1"
    )
    assert 7 <= worker.metric("oldest_unarchived_age_seconds")[()] / DAY.total_seconds() < 7.1
    assert site.doctor()["archive"].startswith(f"warning: {topics.payouts} keeps only 8.0 days")
    retention = {
        ("bets", topics.bets): 30 * DAY.total_seconds(),
        ("answers", topics.payouts): 8 * DAY.total_seconds(),
        ("answers", topics.rejected): math.inf,
    }
    worker.wait_until(lambda: worker.metric("topic_retention_seconds") == retention)

    lost = {}
    for topic, status in (
        (topics.rejected, "failed:"),
        (topics.payouts, "failed:"),
        (topics.bets, "warning:"),
    ):
        site.past.expire(topic)
        lost[topic] = status
        lines = [line.split() for line in site.doctor(1)["archive"].splitlines()]
        assert {words[1]: words[0] for words in lines if words[2:4] == ["has", "lost"]} == lost
    archive(site)
    assert site.doctor()["archive"].startswith("ok")

    erase = ("erase", "--wallet", "main", "--player", "p-1", "--apply")
    site.kill_at("erasure committed", *erase)
    assert site.doctor(1)["archive"].startswith("failed: an erasure has not finished")
    site.ask(*erase)
    assert site.doctor()["archive"].startswith("ok")

    site.kafka.delete_topics(topics.rejected)
    del retention["answers", topics.rejected]
    worker.wait_until(lambda: worker.metric("topic_retention_seconds") == retention)
