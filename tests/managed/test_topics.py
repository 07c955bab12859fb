"""Topics that someone else made."""

import pytest

from worker.local.process import holds_within
from worker.settings import Topics
from worker.stores.kafka.fitness import DAY_MS, TopicFacts, judge_topic

TOPICS = Topics("bets", "payouts", "rejected", "seeds", "games")
SOUND = {
    "cleanup.policy": "delete",
    "retention.ms": "-1",
    "retention.bytes": "-1",
    "min.insync.replicas": "2",
    "unclean.leader.election.enable": "false",
    "max.message.bytes": "1048588",
}
COMPACT, BOTH = {"cleanup.policy": "compact"}, {"cleanup.policy": "compact, delete"}
WEEK = {"retention.ms": str(7 * DAY_MS)}


def harms(name, config, replicas=3, brokers=3):
    return [flaw.harm for flaw in judge_topic(TopicFacts(name, replicas, brokers, config), TOPICS)]


@pytest.mark.parametrize(
    ("name", "changes", "expected"),
    [
        ("bets", WEEK, []),
        ("bets", {"retention.ms": str(DAY_MS)}, ["risk"]),
        ("bets", {"retention.ms": "0"}, ["risk"]),
        ("bets", {"retention.bytes": "1000000"}, ["risk"]),
        ("bets", COMPACT, ["loss"]),
        ("bets", {"max.message.bytes": "1000"}, ["risk"]),
        ("bets", WEEK | {"message.timestamp.type": "CreateTime"}, ["loss"]),
        ("bets", WEEK | {"message.timestamp.type": "LogAppendTime"}, []),
        ("bets", {"message.timestamp.type": "CreateTime"}, ["risk"]),
        ("payouts", {"message.timestamp.type": "CreateTime"}, []),
        ("payouts", {}, []),
        ("payouts", WEEK, ["risk"]),
        ("rejected", BOTH, ["loss"]),
        ("payouts", {"max.message.bytes": "524288"}, []),
        ("payouts", {"max.message.bytes": "524287"}, ["fault"]),
        ("payouts", {"min.insync.replicas": "1"}, ["loss"]),
        ("payouts", {"min.insync.replicas": "3"}, ["risk"]),
        ("payouts", {"unclean.leader.election.enable": "true"}, ["loss"]),
        ("seeds", COMPACT | WEEK, []),
        ("seeds", BOTH, []),
        ("seeds", BOTH | WEEK, ["loss"]),
        ("games", {"retention.bytes": "1000000"}, ["loss"]),
        ("games", {}, ["risk"]),
        ("seeds", COMPACT | {"max.compaction.lag.ms": str(2**63 - 1)}, ["risk"]),
        ("games", COMPACT | {"max.compaction.lag.ms": str(2**63 - 1)}, []),
    ],
)
def test_a_setting_is_judged_by_its_harm(name, changes, expected):
    assert harms(name, SOUND | changes) == expected


def test_three_flaws_come_with_the_setting_that_corrects_them():
    unsafe = {
        "message.timestamp.type": "CreateTime",
        "min.insync.replicas": "1",
        "unclean.leader.election.enable": "true",
    }
    flaws = judge_topic(TopicFacts("bets", 3, 3, SOUND | WEEK | unsafe), TOPICS)
    corrections = dict(flaw.correction for flaw in flaws)
    assert corrections.keys() == unsafe.keys()
    assert harms("bets", SOUND | WEEK | corrections) == []


def test_replicas_are_judged_against_the_brokers_there_are():
    alone = SOUND | {"min.insync.replicas": "1"}
    assert harms("bets", alone, replicas=1, brokers=3) == ["risk"]
    assert harms("bets", alone, replicas=1, brokers=1) == []
    assert harms("seeds", {}) == []  # a service that shows none of these settings


@pytest.mark.parametrize(("in_sync", "expected"), [(0, ["fault"]), (1, ["fault"]), (2, [])])
def test_a_topic_that_takes_no_writes_now_is_a_fault(in_sync, expected):
    flaws = judge_topic(TopicFacts("payouts", 3, 3, SOUND, in_sync), TOPICS)
    assert [flaw.harm for flaw in flaws] == expected


def test_what_would_lose_data_is_refused_and_the_rest_is_a_warning(site):
    theirs = {"topic_seeds": f"{site.name}.their-seeds", "topic_games": f"{site.name}.new-games"}
    site.kafka.create_topic(theirs["topic_seeds"], 1)  # a broker's default: deleted after a week
    assert "their-seeds deletes records" in site.ask("migrate", expect=2, **theirs)
    assert "no topic" in site.doctor(expect=1, **theirs)["topics"]  # nothing was created

    site.kafka.configure(site.topics.bets, "cleanup.policy", "compact")
    site.kafka.configure(site.topics.payouts, "max.message.bytes", 100_000)
    assert "is compacted" in site.cli("run", expect=2).stderr
    report = site.doctor(expect=1)
    assert report["retention"].startswith(f"failed: {site.topics.bets} is compacted")
    assert report["topics"].startswith(f"failed: {site.topics.payouts} has max.message.bytes")

    site.kafka.configure(site.topics.bets, "cleanup.policy", "delete")
    (warning,) = site.ask("migrate")["warnings"]
    assert warning in site.start_worker().output()


def test_run_refuses_topics_that_can_lose_a_message_and_migrate_corrects_them(site):
    bets, payouts = site.topics.bets, site.topics.payouts
    site.kafka.configure(bets, "message.timestamp.type", "CreateTime")
    site.kafka.configure(bets, "retention.ms", 9 * DAY_MS)
    for topic in (bets, payouts):
        site.kafka.configure(topic, "unclean.leader.election.enable", "true")
    worker = site.start_worker(ready=False)
    assert holds_within(60, lambda: not worker.running or worker.is_ready())
    assert worker.returncode == 2
    assert "run `fairsettle migrate`" in worker.output()
    assert f"{payouts} allows unclean elections" in worker.output()

    # A flaw that it does not correct suggests somebody else's topic, so it then changes nothing.
    site.kafka.configure(site.topics.rejected, "cleanup.policy", "compact")
    assert "is compacted" in site.ask("migrate", expect=2)
    assert site.kafka.setting(bets, "message.timestamp.type") == "CreateTime"
    site.kafka.configure(site.topics.rejected, "cleanup.policy", "delete")

    clean = {"unclean.leader.election.enable": "false"}
    stamped = {"message.timestamp.type": "LogAppendTime"}
    assert site.ask("migrate")["corrected"] == {bets: stamped | clean, payouts: clean}
    assert site.kafka.setting(bets, "retention.ms") == str(9 * DAY_MS)
    assert site.ask("migrate")["corrected"] == {}
    site.start_worker()
