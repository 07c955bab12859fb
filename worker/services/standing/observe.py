"""Gathers the evidence that `assess` judges. It changes nothing, and fences nobody.

It asks about all partitions together, so an idle partition costs no request of its own.
"""

from collections.abc import AsyncGenerator, Callable, Collection, Sequence
from contextlib import aclosing
from dataclasses import replace

from worker.core.events.answers import Source
from worker.core.events.log_entry import LogEntry
from worker.services.standing.assess import Evidence, output_positions
from worker.services.standing.outputs import find_floors
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.outputs import Answers, joint_id, read_answers
from worker.stores.ledger.marks import Marks, read_marks
from worker.stores.ledger.replay_rows import lacks_any
from worker.stores.ledger.verdicts import DamagedRowError, last_stray_offsets, verdict_pages
from worker.stores.postgres.database import Database

Observed = dict[int, tuple[Marks, Evidence]]


async def observe(
    cluster: Cluster,
    database: Database,
    *,
    closely: Collection[int] | None = None,
    log: Sequence[LogEntry] = (),
) -> Observed:
    """Returns the marks and evidence of every partition that the output topics have.

    Verdict rows and the bets topic's bounds are read only for the partitions in `closely`. By
    default that is all of them. The floors are right only if `log` has every `OUTPUTS` entry.
    """
    topics = cluster.settings.topics
    bets = await cluster.topic(topics.bets)
    output_topics = [await cluster.topic(name) for name in (topics.payouts, topics.rejected)]
    partitions = range(min(len(topic.partitions) for topic in output_topics))
    closely = partitions if closely is None else closely
    current_outputs = joint_id(*output_topics)

    committed = await cluster.committed(bets.partitions)
    known = await database.ask(read_marks)
    logs = await cluster.all_bounds(topics.bets, [p for p in bets.partitions if p in closely])
    payouts = await cluster.all_bounds(topics.payouts, partitions)
    rejected = await cluster.all_bounds(topics.rejected, partitions)

    found: Observed = {}
    for partition in partitions:
        marks = known.get(partition) or Marks(partition, bets.id, current_outputs)
        evidence = Evidence(
            topics=topics,
            topic_id=bets.id,
            log=logs.get(partition),
            outputs_id=current_outputs,
            outputs={topics.payouts: payouts[partition], topics.rejected: rejected[partition]},
            group=committed.get(partition),
            answered=(),
            latest_marks=marks,
            floors=find_floors(marks, committed.get(partition), current_outputs, log),
        )
        is_close = partition in closely
        found[partition] = marks, await _read_outputs(cluster, database, marks, evidence, is_close)

    ends = {p: log.stable for p, log in logs.items()}
    async with database.transaction() as tx:
        latest, strays = await read_marks(tx), await last_stray_offsets(tx, ends)
    return {
        p: (marks, replace(evidence, latest_marks=latest.get(p, marks), last_stray=strays.get(p)))
        for p, (marks, evidence) in found.items()
    }


async def _read_outputs(
    cluster: Cluster, database: Database, marks: Marks, evidence: Evidence, is_close: bool
) -> Evidence:
    """Adds to the evidence what the output topics hold from the `announced` mark on."""
    pending = []
    if is_close and marks.announced < marks.recorded:
        try:
            async with database.transaction() as tx:
                rows = verdict_pages(
                    tx, marks.partition, marks.epoch, marks.announced, marks.recorded
                )
                pending = [verdict.source async for page in rows for verdict in page]
        except DamagedRowError as error:
            evidence = replace(evidence, damaged_row=str(error))
    unseen, answered = dict.fromkeys(pending), []
    known = None if pending else marks.covers  # a timely answer then matters only if it is beyond
    for topic in evidence.outputs:
        beyond = None
        async with aclosing(_pages(cluster, topic, marks, evidence, known)) as pages:
            async for timely, late, _ in pages:
                for event in (*timely, *late):
                    unseen.pop(event.source, None)
                    if beyond is None and not marks.covers(event.source):
                        answered.append(beyond := event.source)
                late = [event for event in late if not marks.is_archived(event.source)]
                if late and not evidence.lacks_late_event:
                    # Replay records before it announces, so each of these once had a row.
                    async with database.transaction() as tx:
                        evidence = replace(evidence, lacks_late_event=await lacks_any(tx, late))
                if beyond is not None and not unseen:
                    break
    return replace(evidence, answered=answered, unseen=list(unseen))


def _pages(
    cluster: Cluster,
    topic: str,
    marks: Marks,
    evidence: Evidence,
    known: Callable[[Source], bool] | None,
) -> AsyncGenerator[Answers]:
    """Reads an output topic from the marks' position to its end, waiting for any open commit."""
    position = output_positions(evidence.topics, marks, evidence.outputs_id)[topic]
    start, _, end = evidence.outputs[topic]
    return read_answers(cluster, topic, marks.partition, max(start, position), end, known)
