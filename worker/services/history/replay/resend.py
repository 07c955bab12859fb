"""Sends a range again, with the same event ids, to topics that a wallet names."""

from collections.abc import Sequence
from dataclasses import replace

from worker.core.errors import FairsettleError
from worker.core.events.answers import Event, Rejection, position_of
from worker.services.history.context import Context
from worker.services.history.scan import streams
from worker.services.history.scan.plan import Plan
from worker.services.history.scope import Permissions, source_at
from worker.stores.kafka.announcer import Announcer
from worker.stores.ledger.replay_rows import adjustments_between


async def check_destinations(context: Context, permissions: Permissions) -> None:
    for topic in filter(None, (permissions.resend_to, permissions.resend_rejections_to)):
        if topic in context.cluster.settings.topics.all:
            raise FairsettleError(
                f"{topic} is one of fairsettle's own topics, where each event appears once; "
                "resend to another"
            )
        if not await context.cluster.find_topic(topic):
            raise FairsettleError(f"the topic {topic} does not exist; create it first")


async def resend(context: Context, plans: Sequence[Plan], topic: str, *, rejections: bool) -> None:
    """Sends the range's rejections, or else its payouts and adjustments, to `topic`.

    They come from the ledger, which has just been checked, so this works after the original events
    have expired.
    """
    settings = context.cluster.settings
    count = len((await context.cluster.topic(topic)).partitions)
    redirected = replace(settings, topics=replace(settings.topics, payouts=topic, rejected=topic))
    advance = context.start_stage(f"Resending to {topic}", context.findings.checked)
    async with Announcer.start(redirected, "resend", late=True) as announcer:
        for plan in plans:
            async for page in streams.rows(context, plan):
                start, end = page[0][1].source, source_at(plan.partition, page[-1][0] + 1)
                async with context.database.transaction() as tx:
                    adjustments = await adjustments_between(tx, start, end)
                everything: list[Event] = [*(verdict for _, verdict in page), *adjustments]
                events = [
                    event
                    for event in sorted(everything, key=lambda event: position_of(event.source))
                    if isinstance(event, Rejection) == rejections and context.scope.admits(event)
                ]
                await announcer.announce({plan.partition % count: events})
                context.findings.resent += len(events)
                advance(len(page))
