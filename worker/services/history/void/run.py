"""A void from start to end.

It takes a replay's right to write and scans as a replay does, so it learns from Kafka itself which
voids have been announced. It records first and announces second, and is safe to kill and repeat.
"""

from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import asdict

from worker.core.errors import FairsettleError
from worker.core.events.answers import Acceptance, Payout, Source
from worker.core.events.bet import BetKey
from worker.core.events.log_entry import Action
from worker.services.history.archive.check import segments_in_scope
from worker.services.history.archive.upkeep import Upkeep
from worker.services.history.context import Context
from worker.services.history.erase import redo_erasures
from worker.services.history.mender import Mender
from worker.services.history.scan import streams
from worker.services.history.scan.crew import Crew
from worker.services.history.scan.lookups import pick_player
from worker.services.history.scan.plan import Plan, Span, cover
from worker.services.history.scan.planner import unheld_plans
from worker.services.history.scan.resolve import spooled_cases
from worker.services.history.scan.spool import Case
from worker.services.history.scope import Permissions, place_of
from worker.services.history.turn import wait_until_announced
from worker.services.history.void.purchases import find_purchases
from worker.services.history.void.rulings import Request, Ruling, VoidSummary, VoidSums, rule
from worker.stores.ledger.marks import read_marks
from worker.stores.ledger.replay_rows import add_adjustments
from worker.stores.ledger.taken import is_archived
from worker.stores.ledger.verdicts import verdicts_of_ids
from worker.stores.ledger.waiting import all_waiting

OnRuling = Callable[[Ruling], object]
OnWaiting = Callable[[Acceptance], object]


class _Selection(NamedTuple):
    request: Request
    plans: list[Plan]
    waiting: dict[BetKey, Acceptance]
    purchases_expired: bool


async def void(
    context: Context,
    crew: Crew,
    request: Request,
    permissions: Permissions | None,
    on_ruling: OnRuling,
    on_waiting: OnWaiting,
) -> VoidSummary:
    """Runs a void. Without `permissions` it is a dry run, which changes nothing."""
    # Checked before the run starts, since starting it would stop a replay in progress.
    selection = await _select(context, request)
    if permissions is None:
        return await _void_all(context, crew, selection, None, on_ruling, on_waiting)
    arguments = {
        **{name: value for name, value in vars(request.scope).items() if value not in (None, ())},
        **({"funding": request.funding} if request.funding else {}),
        "bet_ids": sorted(request.bet_ids),
        "payouts_only": request.payouts_only,
    }
    async with Mender.start(context, permissions, Action.VOID, arguments) as mender:
        await Upkeep(context, mender).catch_up(always=False)
        await redo_erasures(context, mender)
        selection = await _select(context, request)  # again, now that the last run is fenced
        summary = await _void_all(context, crew, selection, mender, on_ruling, on_waiting)
        after = asdict(summary)
        before = {name: after.pop(name) for name in ("stake_minor", "paid_minor", "voided_before")}
        await mender.finish(Action.VOID_FINISHED, summary, before, after)
    return summary


async def _select(context: Context, request: Request) -> _Selection:
    marks = await context.database.ask(read_marks)
    request = replace(request, epochs={partition: m.epoch for partition, m in marks.items()})
    # In this order, a ticket that is being paid is either waiting or within the plans.
    tickets = all_waiting(context.database)
    waiting = {(t.wallet_id, t.bet_id): t async for t in tickets if request.admits_ticket(t)}
    await wait_until_announced(context, "nothing was voided")  # a plan ends at that mark
    plans = [plan for plan in await unheld_plans(context, "nothing was voided") if plan.selected]
    bought, expired = await find_purchases(context, request)
    plans = [_reach(plan, bought) for plan in plans]
    if request.bet_ids:
        plans = _narrow(plans, await _find_bets(context, request, waiting))
    return _Selection(replace(request, bought=bought), plans, waiting, expired)


def _reach(plan: Plan, payouts: Collection[Source]) -> Plan:
    """Widens a plan to take in the payouts of tickets that were bought in its range."""
    places = [place_of(source) for source in payouts if source.partition == plan.partition]
    spans = [Span(place, place + 1) for place in places if place < plan.announced]
    start, end = cover([Span(plan.start, plan.end), *spans])
    return replace(plan, start=start, end=end)


def _narrow(plans: list[Plan], sources: list[Source]) -> list[Plan]:
    narrowed = []
    for plan in plans:
        if places := [place_of(s) for s in sources if s.partition == plan.partition]:
            start, end = max(plan.start, min(places)), min(plan.end, max(places) + 1)
            narrowed.append(replace(plan, start=start, end=end, is_narrow=True))
    return narrowed


async def _find_bets(
    context: Context, request: Request, waiting: Collection[BetKey]
) -> list[Source]:
    async with context.database.transaction() as tx:
        verdicts = await verdicts_of_ids(tx, request.bet_ids, request.scope.wallet_id)
        missing = request.bet_ids - {verdict.bet_id for verdict in verdicts}
        for bet_id in sorted(missing - {bet_id for _, bet_id in waiting}):
            if await is_archived(tx, request.scope.wallet_id, bet_id):
                raise FairsettleError(f"bet {bet_id!r} is archived, and can no longer be voided")
    for bet_id in sorted(request.bet_ids):
        found = [verdict for verdict in verdicts if verdict.bet_id == bet_id]
        wallets = {v.wallet_id for v in found} | {w for w, ticket in waiting if ticket == bet_id}
        if len(wallets) > 1:
            raise FairsettleError(f"several wallets have a bet {bet_id!r}; add --wallet")
        if not wallets:
            raise FairsettleError(
                f"no bet {bet_id!r} has a verdict in the ledger; check its id and --wallet"
            )
        if found and not isinstance(found[0], Payout):
            raise FairsettleError(f"bet {bet_id!r} was refunded, so there is nothing to void")
    return [verdict.source for verdict in verdicts]


async def _void_all(
    context: Context,
    crew: Crew,
    selection: _Selection,
    mender: Mender | None,
    on_ruling: OnRuling,
    on_waiting: OnWaiting,
) -> VoidSummary:
    request, plans, waiting, purchases_expired = selection
    plans = [await pick_player(context, plan) for plan in plans]
    size = sum(map(streams.size_of, plans))
    await crew.scan(context, plans, context.start_stage("Comparing", size))
    advance, tally = context.start_stage("Voiding" if mender else "Adding up", size), VoidSums()
    for plan in plans:
        async for cases in _all_cases(context, plan):
            now = datetime.now(UTC)
            rulings = [ruling for case in cases if (ruling := rule(case, request, now))]
            if mender:
                await _apply(mender, plan.partition, rulings)
            for ruling in rulings:
                waiting.pop((ruling.payout.wallet_id, ruling.payout.bet_id), None)  # just paid
                tally.add(ruling)
                on_ruling(ruling)
            advance(len(cases))
    for ticket in waiting.values():
        on_waiting(ticket)
    summary = tally.summary(mender.run.id if mender else None)
    summary.waiting, summary.purchases_expired = len(waiting), purchases_expired
    summary.reaches_archive = not request.bet_ids and bool(await segments_in_scope(context))
    return summary


async def _all_cases(context: Context, plan: Plan) -> AsyncIterator[list[Case]]:
    """Yields the spooled cases, then a case for each row that the scan found to match its event."""
    async for cases in spooled_cases(context, plan):
        yield cases
    async for page in streams.rows_as_compared(context, plan, plan.end):
        spooled = context.spool.places(plan.partition, page[0][0], page[-1][0] + 1)
        yield [Case(row.source, row=row, events=[row]) for at, row in page if at not in spooled]


async def _apply(mender: Mender, partition: int, rulings: list[Ruling]) -> None:
    due = [(ruling.adjustment, ruling.is_recorded) for ruling in rulings if ruling.adjustment]
    if not due:
        return
    async with mender.transaction() as tx:
        await add_adjustments(tx, mender.run.id, [each for each, recorded in due if not recorded])
    await mender.announcer.announce({partition: [each for each, _ in due]})
