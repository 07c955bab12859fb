"""Reads from Kafka, the ledger and the archive what `plan` needs to decide."""

import sys
from dataclasses import replace

from worker.broker.cluster import Cluster, Committed
from worker.broker.outputs import outputs_id
from worker.errors import FairsettleError
from worker.events.answers import Event
from worker.events.decode import read_bet
from worker.ledger.marks import Marks, read_marks
from worker.ledger.verdicts import last_stray_offset
from worker.replay.context import Context
from worker.replay.evidence import Output
from worker.replay.held import find_held
from worker.replay.plan import (
    NO_LOG,
    Hold,
    Plan,
    follow_workers,
    log_goes_on,
    narrow,
    outputs_are_original,
    resume_on_new_log,
    resume_on_same_log,
)
from worker.replay.scope import place_at, place_of
from worker.replay.times import span_in_time
from worker.standing.holds import output_positions


async def make_plans(context: Context) -> list[Plan]:
    """For every partition: evidence on one that is not selected can still bear on one that is."""
    cluster, topics = context.cluster, context.cluster.settings.topics
    bets, outputs = await cluster.topic(topics.bets), await outputs_id(cluster)
    partitions = (await cluster.topic(topics.payouts)).partitions
    if unknown := set(context.scope.partitions) - set(partitions):
        raise FairsettleError(f"there is no partition {min(unknown)}; the last is {partitions[-1]}")
    # The group's offsets come first. A live worker records before it commits, so an offset above
    # marks that were read later is never its doing.
    committed = await cluster.committed()
    async with context.database.transaction() as tx:
        known = await read_marks(tx)
    everyone = [known.get(p) or Marks(p, bets.id, outputs) for p in partitions]
    held = await find_held(cluster, context.database, everyone, committed)

    plans = []
    for marks in everyone:
        group = committed.get(marks.partition)
        original = outputs_are_original(marks, group, outputs)
        plan = await _up_to_announced(cluster, marks, outputs, original)
        if marks.partition in held:
            resume = replace(marks, topic_id=bets.id, mending=False)
            resume = replace(resume, outputs_id=outputs, outputs_original=original)
            plan = await _over_gap(context, plan, group, Hold(resume, held[marks.partition]))
        plans.append(narrow(plan, context.scope, await span_in_time(context, plan)))
    return plans


async def _up_to_announced(
    cluster: Cluster, marks: Marks, outputs_now: str, original: bool
) -> Plan:
    bets, partition = cluster.settings.topics.bets, marks.partition
    log = NO_LOG
    if partition in (await cluster.topic(bets)).partitions:
        log = await cluster.bounds(bets, partition)
    # Marks that have never been used say nothing of where the output topics stood.
    trusted = marks.outputs_id == outputs_now and (marks.announced or marks.epoch or original)
    outputs, proofs = [], []
    for topic, position in output_positions(cluster, marks, outputs_now).items():
        output = Output(cluster, topic, partition, await cluster.bounds(topic, partition))
        outputs.append(output)
        proofs.append(await output.proof_from(marks, position if trusted else None, original))
    announced = place_at(marks.epoch, marks.announced)
    return Plan(
        marks,
        marks.epoch,
        log,
        start=0,
        end=announced,
        worked=announced,
        outputs=(outputs[0], outputs[1]),
        proofs=(proofs[0], proofs[1]),
    )


async def _over_gap(context: Context, plan: Plan, group: Committed | None, hold: Hold) -> Plan:
    lasts = [event for o in plan.outputs if (event := await o.last_event(o.bounds.end))]
    last = max(lasts, key=lambda event: place_of(event.source), default=None)
    plan, hold = follow_workers(plan, hold, group, last.source if last else None)
    spool, partition = context.spool, plan.partition
    if log_goes_on(plan, hold.resume.topic_id) and await _is_on_log(context.cluster, plan, last):
        archived = spool.count_archived(partition, plan.reached.offset, plan.log.start)
        async with context.database.transaction() as tx:
            stray = await last_stray_offset(tx, partition, plan.log.stable)
        return resume_on_same_log(plan, hold, group, archived, stray)
    return resume_on_new_log(plan, hold, spool.last_archived(partition, sys.maxsize))


async def _is_on_log(cluster: Cluster, plan: Plan, event: Event | None) -> bool:
    """False if the topic has another message where this event's bet stood."""
    if event is None or event.source.epoch != plan.epoch or event.source.offset < plan.log.start:
        return True
    topic, offset = cluster.settings.topics.bets, event.source.offset
    found = [
        getattr(read_bet(message.value), "bet_id", None)
        async for batch in cluster.read(topic, plan.partition, offset, offset + 1)
        for message in batch.messages
    ]
    return found == [event.bet_id]
