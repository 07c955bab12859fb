"""Times a process through a backlog, the same way whichever it is, and checks its work.

The clock starts at the first verdict's own timestamp, which leaves start-up out. It stops when the
last payout becomes visible, which is read afterwards from the broker's files: watching for it would
take CPU from the contender. The group's offsets say only that the drain is over, since a process
may commit them late.

With a warm-up it times the steady state: from the first verdict after the warm-up, to the last.
That leaves out the wait for a last commit, which would penalise a long commit interval.
"""

import contextlib
import json
import re
import time
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from confluent_kafka import KafkaError, KafkaException, TopicPartition

from benchmarks.bets import Refused, Repeat
from benchmarks.report import require
from benchmarks.stack import preload

POLL_SECONDS = 0.1
_POLLS_A_READING = 5  # finding a process's children takes milliseconds
_STALL_SECONDS = 300
_SAMPLED_OFFSETS = 5000
_SAMPLE = "SELECT to_jsonb(t) - 'decided_at' FROM {} AS t WHERE source_offset < $1 ORDER BY 1"
_NEW_ROWS = """
unnest($1::integer[], $2::bigint[]) AS starts (partition, start) JOIN {}
ON source_partition = partition AND source_epoch = 0 AND source_offset >= start
"""
_WORK_DONE = f"""
SELECT count(*) FILTER (WHERE reason IS NULL), count(reason), coalesce(sum(length(lines)), 0),
       (SELECT count(*) FROM {_NEW_ROWS.format("settlement_lines")})
FROM {_NEW_ROWS.format("verdicts")}
"""
_STEADY = f"""
WITH times AS (
    SELECT extract(epoch FROM decided_at)::float8 AS at FROM {_NEW_ROWS.format("verdicts")}
), span AS (
    SELECT percentile_disc($3::float8) WITHIN GROUP (ORDER BY at) AS began, max(at) AS ended
    FROM times
)
SELECT began, ended, (SELECT count(*) FROM times WHERE at >= began AND at < ended) FROM span
"""


class Drained(NamedTuple):
    bets: int
    """Those that were answered on the clock. A repeat is not one."""
    seconds: float
    seconds_from_launch: float
    peak_mb: float
    cpu_seconds: tuple[float, ...]
    """Of the process, Postgres and the broker, on the clock."""

    @property
    def rate(self):
        return self.bets / self.seconds


def drain(site, records, peer=None, warm_up=0):
    """`peer` is a context that settles in place of a worker. `warm_up` is the untimed share."""
    topics, kinds = site.topics, Counter()
    starts = {t: site.kafka.ends(t) for t in (topics.bets, topics.payouts, topics.rejected)}
    preload(site, topics.bets, _counted(records, kinds))
    site.script("CHECKPOINT")  # nobody pays for the writes of whoever ran before
    launched, readings = time.time(), []
    with peer or working(site, ready=False) as process:
        for polls, left in enumerate(_bets_left(site, process)):
            if polls % _POLLS_A_READING == 0 or not left:
                readings.append((time.time(), *map(cpu_seconds, (process.pid, *site.server_pids))))
        peak = peak_mb(process.pid)

    paid, refused = check_rows(site, starts[topics.bets], kinds)
    for topic, expected in ((topics.payouts, paid), (topics.rejected, refused)):
        events = sum(1 for _ in _visible(site, topic, starts[topic]))
        require(events == expected, f"{topic} has {events} events for {expected} bets")
    partitions = zip(*starts[topics.bets].items(), strict=True)
    ((began, ended, bets),) = site.sql(_STEADY, *partitions, warm_up)
    visible = site.last_written_at(topics.payouts)
    if not warm_up:
        ended, bets = visible, paid + refused
    require(launched < began < ended <= visible < time.time(), "the drain's times are out of order")
    times, *used = zip(*readings, strict=True)
    cpu = tuple(np.interp(ended, times, each) - np.interp(began, times, each) for each in used)
    return Drained(bets, ended - began, visible - launched, peak, cpu)


@contextlib.contextmanager
def working(site, ready=True):
    worker = site.start_worker(ready=ready)
    try:
        yield worker
    finally:
        worker.stop()


def _counted(records, kinds):
    for record in records:
        kinds[type(record)] += 1
        yield record


def check_rows(site, starts, kinds):
    """Requires the rows of so many messages of each type. Returns how many are paid and refused."""
    expected = kinds.total() - kinds[Refused] - kinds[Repeat], kinds[Refused]
    ((*found, lines_won, line_rows),) = site.sql(_WORK_DONE, *zip(*starts.items(), strict=True))
    require(tuple(found) == expected, f"{found} bets were paid and refused, and not {expected}")
    require(line_rows == lines_won, f"{line_rows} rows for {lines_won} lines")
    return expected


def await_monitor(worker, timeout_seconds=120):
    worker.wait_until(lambda: worker.metric("monitor_lag_offsets") == {(): 0}, timeout_seconds)


def cpu_seconds(pid):
    """Of the process and its children, living or ended."""
    parent, total = psutil.Process(pid), 0
    for process in (parent, *parent.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def sample_answers(site, records):
    """The first rows and events that these records gave, less their times.

    They must be the same whoever wrote them.
    """
    offsets = min(_SAMPLED_OFFSETS, *Counter(partition for *_, partition in records).values())
    rows = [site.sql(_SAMPLE.format(table), offsets) for table in ("verdicts", "settlement_lines")]
    events = {}
    for topic, its_time in (
        (site.topics.payouts, "settled_at"),
        (site.topics.rejected, "rejected_at"),
    ):
        for partition in site.kafka.ends(topic):
            for message in islice(_visible(site, topic, {partition: 0}), offsets // 10):
                event = json.loads(message.value())
                del event[its_time]
                events[event["event_id"]] = message.key(), event
    return rows, events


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


def _bets_left(site, process):
    """Yields their number at each poll, until it is 0."""
    ends = site.kafka.ends(site.topics.bets)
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
            yield left


def _visible(site, topic, starts):
    unfinished = set(starts)
    options = {"enable.partition.eof": True, "fetch.queue.backoff.ms": 5}
    with contextlib.closing(site.kafka.consumer(**options)) as consumer:
        consumer.assign([TopicPartition(topic, *start) for start in starts.items()])
        while unfinished:
            for message in consumer.consume(10_000, 0.05):
                if error := message.error():
                    require(error.code() == KafkaError._PARTITION_EOF, error)
                    unfinished.discard(message.partition())
                else:
                    yield message
