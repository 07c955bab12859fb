"""Reads from Kafka, the ledger and the archive what `plan` needs to decide."""

import sys
from dataclasses import replace

from worker.core.errors import FairsettleError
from worker.core.events.answers import Event
from worker.core.events.decode import read_bet
from worker.core.events.lenient import read_as_released
from worker.core.events.log_entry import Action
from worker.services.controls.log import read_log
from worker.services.history.context import Context
from worker.services.history.scan.evidence import Output
from worker.services.history.scan.losses import logged_losses
from worker.services.history.scan.plan import (
    NO_LOG,
    Gap,
    Plan,
    follow_workers,
    log_goes_on,
    narrow,
    reach_back,
    resume_on_new_log,
    resume_on_same_log,
)
from worker.services.history.scan.readings import open_frames
from worker.services.history.scan.times import span_in_time
from worker.services.history.scope import place_at, place_of
from worker.services.standing.assess import Evidence, assess, output_positions
from worker.services.standing.observe import observe
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.records import frames_in
from worker.stores.ledger.marks import Marks


async def make_plans(context: Context) -> list[Plan]:
    """Makes a plan for every partition, selected or not.

    Evidence on an unselected partition can still bear on a selected one.
    """
    await require_partitions(context)
    log = await read_log(context.cluster, context.database, [Action.OUTPUTS, Action.VERDICTS_LOST])
    plans = []
    for marks, evidence in (await observe(context.cluster, context.database, log=log)).values():
        plan = await _up_to_announced(context.cluster, marks, evidence)
        lost = logged_losses(log, plan.partition)
        plan = replace(plan, lost=lost, is_narrow=not context.scope.is_everything)
        if holds := assess(marks, evidence):
            original = all(output.floor == 0 for output in plan.outputs)
            resume = replace(marks, topic_id=evidence.topic_id, mending=False)
            resume = replace(resume, outputs_id=evidence.outputs_id, outputs_original=original)
            loss = next((hold.lost_evidence for hold in holds if hold.lost_evidence), None)
            plan = await _over_gap(context, plan, evidence, Gap(resume, loss, bool(loss)))
        if in_time := await span_in_time(context, plan):
            in_time = reach_back(plan, in_time, evidence.answered)
        plans.append(narrow(plan, context.scope, in_time))
    return plans


async def unheld_plans(context: Context, refusal: str) -> list[Plan]:
    plans = await make_plans(context)
    if held := [plan.partition for plan in plans if plan.hold or plan.left_held]:
        raise FairsettleError(
            f"{refusal}: partition {min(held)} is held, so the ledger may lack answers; "
            "run `fairsettle replay --apply` first"
        )
    return plans


async def require_partitions(context: Context) -> None:
    topic = await context.cluster.topic(context.cluster.settings.topics.payouts)
    if unknown := set(context.scope.partitions) - set(topic.partitions):
        last = max(topic.partitions)
        raise FairsettleError(f"there is no partition {min(unknown)}; the last is {last}")


async def _up_to_announced(cluster: Cluster, marks: Marks, evidence: Evidence) -> Plan:
    # Marks that have never been used say nothing of where the output topics stood.
    trusted = marks.outputs_id == evidence.outputs_id and (marks.announced or marks.epoch)
    positions = output_positions(evidence.topics, marks, evidence.outputs_id)
    outputs, proofs = [], []
    for (topic, position), found in zip(positions.items(), evidence.floors.places, strict=True):
        floor = place_of(found) if found else None
        output = Output(cluster, topic, marks.partition, evidence.outputs[topic], position, floor)
        outputs.append(output)
        proofs.append(await output.proof_from(marks, position if trusted else None))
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
        outputs_id=evidence.outputs_id,
    )


async def _over_gap(context: Context, plan: Plan, evidence: Evidence, hold: Gap) -> Plan:
    group = evidence.group
    lasts = [event for o in plan.outputs if (event := await o.last_event(o.bounds.end))]
    last = max(lasts, key=lambda event: place_of(event.source), default=None)
    plan, hold = follow_workers(plan, hold, group, last.source if last else None)
    spool, partition = context.spool, plan.partition
    if log_goes_on(plan, hold.resume.topic_id) and await _is_on_log(context, plan, last):
        archived = spool.count_dumped(partition, plan.reached.offset, plan.log.start)
        return resume_on_same_log(plan, hold, group, archived, evidence.last_stray)
    return resume_on_new_log(plan, hold, spool.last_dumped(partition, sys.maxsize))


async def _is_on_log(context: Context, plan: Plan, event: Event | None) -> bool:
    """Checks that the event's bet is at its offset on the topic. True if there is no telling."""
    if event is None or event.source.epoch != plan.epoch or event.source.offset < plan.log.start:
        return True
    topic, offset = context.cluster.settings.topics.bets, event.source.offset
    batches = context.cluster.read(topic, plan.partition, offset, offset + 1)
    messages = [message async for batch in batches for message in batch.messages]
    readings = [read(m.value) for m in messages for read in (read_bet, read_as_released)]
    if event.bet_id in (getattr(reading, "bet_id", None) for reading in readings):
        return True
    binaries = (await open_frames(context.schemas, frames_in(messages))).values()
    return event.bet_id in (getattr(read_bet(None, each), "bet_id", None) for each in binaries)
