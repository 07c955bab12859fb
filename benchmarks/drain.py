"""Times a process through a backlog, the same way whichever it is, and checks its work.

The clock starts at the first verdict's own timestamp, which leaves start-up out. It stops when the
last payout becomes visible, which is read afterwards from the broker's files: watching for it would
take CPU from the contender. The group's offsets say only that the drain is over, since a process
may commit them late.
"""

import contextlib
import re
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import psutil
from confluent_kafka import KafkaError, KafkaException, TopicPartition

from benchmarks.report import require
from benchmarks.stack import preload

POLL_SECONDS = 0.1
_STALL_SECONDS = 300
_SAMPLED_OFFSETS = 1000
# Nulls are left out, since the last release's schema lacks any optional column added after it.
_SAMPLE = """
SELECT jsonb_strip_nulls(to_jsonb(t)) - 'decided_at' FROM {} AS t
WHERE source_offset < $1 ORDER BY 1
"""
_RANGE = "source_partition = partition AND source_epoch = 0 AND source_offset >= start"
_WORK_DONE = f"""
SELECT * FROM unnest($1::integer[], $2::bigint[]) AS starts (partition, start), LATERAL (
    SELECT count(*) FILTER (WHERE reason IS NULL) AS settled,
           extract(epoch FROM min(decided_at))::float8 AS began,
           coalesce(sum(length(lines)), 0) AS lines_won,
           (SELECT count(*) FROM settlement_lines WHERE {_RANGE}) AS line_rows
    FROM verdicts WHERE {_RANGE}
) AS done
"""


class Drained(NamedTuple):
    bets: int
    seconds: float
    seconds_from_launch: float
    peak_mb: float

    @property
    def rate(self):
        return self.bets / self.seconds


def drain(site, records, launch=None):
    """`launch` starts the process, by default a worker."""
    starts = site.kafka.ends(site.topics.bets)
    payouts_from = site.kafka.ends(site.topics.payouts)
    preload(site, site.topics.bets, records)
    ends = site.kafka.ends(site.topics.bets)
    site.script("CHECKPOINT")  # nobody pays for the writes of whoever ran before
    launched = time.time()
    process = launch() if launch else site.start_worker(ready=False)
    try:
        _await_commits(site, process, ends)
        peak = peak_mb(process.pid)
    finally:
        process.stop()
    began, finished = check_rows(site, starts, ends), site.last_written_at(site.topics.payouts)
    require(launched < began < finished < time.time(), "the drain's times are out of order")
    bets = sum(ends.values()) - sum(starts.values())
    payouts = _count_visible(site, site.topics.payouts, payouts_from)
    require(payouts == bets, f"{payouts} payouts for {bets} bets")
    return Drained(bets, finished - began, finished - launched, peak)


def check_rows(site, starts, ends):
    """Requires a settlement and its lines for each offset. Returns the time of the first."""
    partitions = site.sql(_WORK_DONE, list(starts), list(starts.values()))
    for done in partitions:
        expected = ends[done["partition"]] - done["start"]
        require(done["settled"] == expected, f"rows are missing: {done}")
        require(done["line_rows"] == done["lines_won"], f"lines are missing: {done}")
    return min(done["began"] for done in partitions if done["began"])


def sample_rows(site, records):
    """The first rows that these records gave, which must be the same whoever wrote them."""
    offsets = min(_SAMPLED_OFFSETS, *Counter(partition for *_, partition in records).values())
    return [site.sql(_SAMPLE.format(table), offsets) for table in ("verdicts", "settlement_lines")]


def peak_mb(pid):
    """Of the process and its children. Only Linux keeps a peak: elsewhere, this is the present."""
    total = 0
    with contextlib.suppress(psutil.Error, OSError):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            status = Path(f"/proc/{process.pid}/status")
            peak = re.search(r"VmHWM:\s*(\d+)", status.read_text() if status.exists() else "")
            total += int(peak[1]) * 1024 if peak else process.memory_info().rss
    return total / 1e6


def _await_commits(site, process, ends):
    wanted = [TopicPartition(site.topics.bets, partition) for partition in ends]
    left, moved_at = None, time.monotonic()
    # It never subscribes, so it reads the group's offsets without joining.
    options = {"group.id": site.group, "isolation.level": "read_uncommitted"}
    with contextlib.closing(site.kafka.consumer(**options)) as observer:
        while left != 0:
            time.sleep(POLL_SECONDS)
            try:
                committed = observer.committed(wanted, timeout=60)
            except KafkaException:  # a new broker has no coordinator for a moment
                committed = wanted
            now_left = sum(ends[tp.partition] - max(0, tp.offset) for tp in committed)
            if now_left != left:
                left, moved_at = now_left, time.monotonic()
            if not process.running or time.monotonic() - moved_at > _STALL_SECONDS:
                require(False, f"{process.name} left {left} bets:\n{process.output()[-3000:]}")


def _count_visible(site, topic, starts):
    unfinished, count = set(starts), 0
    options = {"enable.partition.eof": True, "fetch.queue.backoff.ms": 5}
    with contextlib.closing(site.kafka.consumer(**options)) as consumer:
        consumer.assign([TopicPartition(topic, *start) for start in starts.items()])
        while unfinished:
            for message in consumer.consume(10_000, 0.05):
                if error := message.error():
                    require(error.code() == KafkaError._PARTITION_EOF, error)
                    unfinished.discard(message.partition())
                else:
                    count += 1
    return count
