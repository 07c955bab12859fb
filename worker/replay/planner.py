"""Reads from Kafka, the ledger and the archive what `plan` needs to decide."""

import sys
from dataclasses import replace

from worker.broker.cluster import Cluster
from worker.errors import FairsettleError
from worker.events.answers import Event
from worker.events.decode import read_bet
from worker.events.lenient import read_as_released
from worker.ledger.marks import Marks
from worker.replay.context import Context
from worker.replay.evidence import Output
from worker.replay.plan import (
    NO_LOG,
    Hold,
    Plan,
    follow_workers,
    log_goes_on,
    narrow,
    outputs_are_original,
    reach_back,
    resume_on_new_log,
    resume_on_same_log,
)
from worker.replay.scope import place_at, place_of
from worker.replay.times import span_in_time
from worker.standing.assess import Evidence, assess, output_positions
from worker.standing.observe import observe


async def make_plans(context: Context) -> list[Plan]:
    """Makes a plan for every partition, selected or not.

    Evidence on an unselected partition can still bear on a selected one.
    """
    observed = await observe(context.cluster, context.database)
    if unknown := set(context.scope.partitions) - observed.keys():
        raise FairsettleError(f"there is no partition {min(unknown)}; the last is {max(observed)}")
    plans = []
    for marks, evidence in observed.values():
        original = outputs_are_original(marks, evidence.group, evidence.outputs_id)
        plan = await _up_to_announced(context.cluster, marks, evidence, original)
        if holds := assess(marks, evidence):
            resume = replace(marks, topic_id=evidence.topic_id, mending=False)
            resume = replace(resume, outputs_id=evidence.outputs_id, outputs_original=original)
            loss = next((hold.lost_evidence for hold in holds if hold.lost_evidence), None)
            plan = await _over_gap(context, plan, evidence, Hold(resume, loss))
        if in_time := await span_in_time(context, plan):
            in_time = reach_back(plan, in_time, evidence.answered)
        plans.append(narrow(plan, context.scope, in_time))
    return plans


async def _up_to_announced(
    cluster: Cluster, marks: Marks, evidence: Evidence, original: bool
) -> Plan:
    # Marks that have never been used say nothing of where the output topics stood.
    same_outputs = marks.outputs_id == evidence.outputs_id
    trusted = same_outputs and (marks.announced or marks.epoch or original)
    outputs, proofs = [], []
    for topic, position in output_positions(evidence.topics, marks, evidence.outputs_id).items():
        output = Output(cluster, topic, marks.partition, evidence.outputs[topic], position)
        outputs.append(output)
        proofs.append(await output.proof_from(marks, position if trusted else None, original))
    announced = place_at(marks.epoch, marks.announced)
    return Plan(
        marks,
        marks.epoch,
        evidence.log or NO_LOG,
        start=place_of(marks.archived),
        end=announced,
        worked=announced,
        outputs=(outputs[0], outputs[1]),
        proofs=(proofs[0], proofs[1]),
    )


async def _over_gap(context: Context, plan: Plan, evidence: Evidence, hold: Hold) -> Plan:
    group = evidence.group
    lasts = [event for o in plan.outputs if (event := await o.last_event(o.bounds.end))]
    last = max(lasts, key=lambda event: place_of(event.source), default=None)
    plan, hold = follow_workers(plan, hold, group, last.source if last else None)
    spool, partition = context.spool, plan.partition
    if log_goes_on(plan, hold.resume.topic_id) and await _is_on_log(context.cluster, plan, last):
        archived = spool.count_archived(partition, plan.reached.offset, plan.log.start)
        return resume_on_same_log(plan, hold, group, archived, evidence.last_stray)
    return resume_on_new_log(plan, hold, spool.last_archived(partition, sys.maxsize))


async def _is_on_log(cluster: Cluster, plan: Plan, event: Event | None) -> bool:
    """Checks that the event's bet is at its offset on the topic. True if there is no telling."""
    if event is None or event.source.epoch != plan.epoch or event.source.offset < plan.log.start:
        return True
    topic, offset = cluster.settings.topics.bets, event.source.offset
    found = [
        getattr(read(message.value), "bet_id", None)
        async for batch in cluster.read(topic, plan.partition, offset, offset + 1)
        for message in batch.messages
        for read in (read_bet, read_as_released)
    ]
    return event.bet_id in found
