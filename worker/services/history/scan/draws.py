"""A replay's part in shared draws: restoring their records and tickets, and deriving payouts."""

from typing import Any

from worker.core.draws.record import FINISHED
from worker.core.errors import FairsettleError
from worker.core.events.answers import Acceptance
from worker.core.events.bet import BetKey
from worker.services.caller.mirror import catch_up, still_waiting
from worker.services.history.context import Context, chunks
from worker.services.history.findings import Difference, Kind
from worker.services.history.mender import Mender
from worker.services.history.turn import Turn
from worker.stores.kafka.draw_topics import records_in, tickets_in
from worker.stores.ledger import draws as store
from worker.stores.ledger import tickets
from worker.stores.mirror import DRAWS, TICKETS


async def check_draws(context: Context, mender: Mender | None) -> bool:
    """Reports where the ledger differs from the two topics of draws, and returns whether it does.

    With a `mender` it also repairs the ledger. Workers have already compared what lies below the
    marks, so that is read again only by a whole replay, or if tickets' rows are damaged.
    """
    whole = context.scope.is_everything
    differed = await _check_records(context, mender)
    if differed and not mender:
        return True
    differed |= await _check_tickets(context, mender, whole)
    if mender:
        await catch_up(context.cluster, context.database)
    elif differed:
        return True
    for draw_id in await _damaged_draws(context):
        if not whole:
            differed |= await _check_tickets(context, mender, whole := True)
        if mender or not differed:
            await _give_up_the_rest(context, mender, draw_id)
    return differed


async def _check_records(context: Context, turn: Turn | None) -> bool:
    cluster, database, whole = context.cluster, context.database, context.scope.is_everything
    unseen, reported = await _published_keys(context) if whole else set(), set[str]()
    # Called after the keys are read, so that the range includes the record of every key.
    unread = await DRAWS.look(cluster, database, whole=whole)
    async for _, batch in unread.batches():
        records = records_in(batch)
        unseen -= records.keys()
        async with database.transaction() as tx:
            stored = await store.read_values(tx, records)
        differing = {key: value for key, value in records.items() if stored.get(key) != value}
        if turn and differing:
            async with turn.transaction() as tx:
                await store.take_lock(tx)
                await store.note_published(tx, differing, overwrite=True)
        for key in sorted(differing.keys() - reported):
            kind = Kind.ALTERED_DRAW if key in stored else Kind.MISSING_DRAW
            context.findings.add(Difference(kind=kind, mended=bool(turn), detail=f"record {key}"))
        reported |= differing.keys()
    for key in sorted(unseen):
        detail = f"record {key} is not on the draws topic; find out who wrote it"
        context.findings.add(Difference(kind=Kind.CANNOT_TELL, detail=detail))
    return bool(reported)


async def _published_keys(context: Context) -> set[str]:
    """Reads the keys that the ledger says are on the draws topic.

    If the topic has been recreated there are none, until a worker has filled it again.
    """
    if (await DRAWS.look(context.cluster, context.database)).lost:
        return set()
    return await context.database.ask(store.published_keys, deadline=False)


async def _check_tickets(context: Context, turn: Turn | None, whole: bool) -> bool:
    cluster, database = context.cluster, context.database
    unread = await TICKETS.look(cluster, database, whole=whole)
    differing: dict[BetKey, tuple[Acceptance, Kind]] = {}
    async for _, batch in unread.batches():
        # An erased player's tickets have all been answered, and must not be put back.
        kept = [ticket for ticket in tickets_in(batch) if not context.erasures.covers(ticket)]
        async with database.transaction("REPEATABLE READ") as tx:
            waiting = await still_waiting(tx, kept)
            verdicts = await tickets.compare(tx, waiting)
        for ticket, is_same in zip(waiting, verdicts, strict=True):
            key = ticket.wallet_id, ticket.bet_id
            differing.pop(key, None)
            if not is_same:
                differing[key] = ticket, Kind.MISSING_DRAW if is_same is None else Kind.ALTERED_DRAW
    for chunk in chunks(differing.values()):
        if turn:
            async with turn.transaction() as tx:
                await store.take_lock(tx)
                await tickets.note_acknowledged(tx, await still_waiting(tx, [t for t, _ in chunk]))
        for t, kind in chunk:
            ids = {name: getattr(t, name) for name in ("wallet_id", "bet_id", "player_id", "game")}
            detail = f"ticket {t.nonce} of draw {t.draw_id}"
            context.findings.add(Difference(kind=kind, mended=bool(turn), detail=detail, **ids))
    return bool(differing)


async def _damaged_draws(context: Context) -> list[str]:
    async with context.database.transaction("REPEATABLE READ", deadline=False) as tx:
        unfinished = await store.find(tx, [each.draw_id for each in await store.unfinished(tx)])
        return [
            name
            for name, draw in unfinished.items()
            if await tickets.lacks_rows(tx, name)
            or await tickets.altered(tx, name)
            or (await tickets.unhonoured(tx, draw)).unpayable
        ]


async def _give_up_the_rest(context: Context, mender: Mender | None, draw_id: str) -> None:
    """Deals with the damage to a draw's tickets that the accepted topic could not repair.

    Their messages would be refunded next, and some may have won. So a loss must be acknowledged.
    """
    async with (mender or context.database).transaction(deadline=False) as tx:
        if mender:
            await store.take_lock(tx)
        if (draw := (await store.find(tx, [draw_id]))[draw_id]).step == FINISHED:
            return
        altered = await tickets.altered(tx, draw_id)
        if mender:
            await tickets.remove(tx, altered)
        unpayable = (await tickets.unhonoured(tx, draw)).unpayable
        loss = f"draw {draw_id} has tickets that can no longer be restored or paid"
        is_lost = bool(unpayable) or await tickets.lacks_rows(tx, draw_id)
        if mender and is_lost:
            if not (mender.permissions.acknowledge_loss and context.scope.is_everything):
                raise FairsettleError(
                    f"{loss}; restore a backup that has them, or replay with --acknowledge-loss "
                    "and no range, which refunds their stakes and leaves any prize of theirs for "
                    "you to pay"
                )
            await tickets.give_up(tx, draw, unpayable)
    findings, mended = context.findings, bool(mender)
    for wallet_id, bet_id in altered:
        detail = f"a ticket of draw {draw_id} that the accepted topic does not have"
        ids: dict[str, Any] = {"wallet_id": wallet_id, "bet_id": bet_id, "detail": detail}
        findings.add(Difference(kind=Kind.ALTERED_DRAW, mended=mended, **ids))
    if is_lost:
        findings.notes.append(loss)
        context.lost_tickets.append((draw, loss, unpayable))


async def report_lost_tickets(context: Context, *, mended: bool) -> None:
    """Names the listed tickets that cannot be paid. Call it once the verdicts are restored."""
    for draw, loss, numbers in context.lost_tickets:
        async with context.database.transaction() as tx:
            unpaid = await tickets.without_payout(tx, draw, numbers)
        detail = f"{loss}; on its list they are {unpaid}" if unpaid else loss
        context.findings.add(Difference(kind=Kind.LOST_BETS, mended=mended, detail=detail))
