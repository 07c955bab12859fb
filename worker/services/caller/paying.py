"""Sends a decided draw's pay orders, and resends any that were read without getting a verdict."""

from worker.core.draws.record import FINISHED, Draw
from worker.polling import polling
from worker.services.caller.steps import Caller
from worker.stores.kafka.draw_topics import send_orders
from worker.stores.ledger.marks import read_marks
from worker.stores.ledger.tickets import pay_orders

_POLL_SECONDS = 0.1
_RESEND_SECONDS = 3


async def pay_out(caller: Caller, draw: Draw) -> None:
    """Sends pay orders until the draw is finished, however long a partition is held."""
    async for _ in polling(_RESEND_SECONDS):
        await _await_marks(caller, await _send(caller, draw))
        if (draw := await caller.finish(draw)).step == FINISHED:
            return


async def _send(caller: Caller, draw: Draw) -> dict[int, tuple[int, int]]:
    """Sends an order for each unanswered ticket.

    Returns, by partition, the epoch and offset that follow the last order.
    """
    kafka = caller.cluster.settings
    await caller.sync()
    count = len((await caller.cluster.topic(kafka.topics.bets)).partitions)
    orders: dict[int, list[bytes]] = {}
    async with caller.database.transaction() as tx:
        marks = await read_marks(tx)
        for partition, messages in (await pay_orders(tx, draw.draw_id)).items():
            orders.setdefault(partition % count, []).extend(messages)  # a new topic may have fewer
    ends = await send_orders(kafka, orders) if orders else {}
    return {p: (marks[p].epoch if p in marks else 0, end) for p, end in ends.items()}


async def _await_marks(caller: Caller, places: dict[int, tuple[int, int]]) -> None:
    async for _ in polling(_POLL_SECONDS):
        marks = await caller.database.ask(read_marks)
        places = {p: at for p, at in places.items() if p not in marks or marks[p].announced_to < at}
        if not places:
            return
