"""A replay's part in the archive: bringing a restored ledger up to it, and checking its files."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from worker.archive import catalogue
from worker.archive.access import DamagedFileError
from worker.controls.log import read_log
from worker.events.answers import VOIDED, Adjustment, Payout, Source
from worker.events.erasure import is_erased
from worker.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.events.log_entry import Action
from worker.ledger import replay_rows, segments
from worker.ledger.segments import Segment
from worker.replay.context import CHUNK, Context
from worker.replay.derive import as_settled, bet_of, derive, require_games
from worker.replay.draws import derive_tickets
from worker.replay.findings import Difference, Kind
from worker.replay.judge import describe
from worker.replay.mender import Mender
from worker.replay.plan import Plan
from worker.replay.seeds import find_seeds
from worker.replay.spool import Case
from worker.replay.turn import Turn

if TYPE_CHECKING:
    from worker.archive.store import Store


async def catch_up_with_archive(context: Context, turn: Turn | None) -> set[str]:
    """Reports the segments that the ledger lacks, and returns their names.

    With a `turn` it also adds them to the ledger. The archive is opened only if the log has an
    archive or erase run that this ledger did not see finish.
    """
    log = await read_log(context.cluster, context.database)
    runs = [entry for entry in log if entry.action in (Action.ARCHIVE, Action.ERASE)]
    places = [entry.subject for entry in runs if entry.action == Action.ARCHIVE]
    place = await context.database.ask(segments.read_place)
    if not places or (place and place.synced_to == runs[-1].id):
        return set()
    store = await context.archive.open_at(places[-1]["to"])
    await catalogue.require_id(store, places[-1]["archive_id"])
    if turn:
        learnt = await catalogue.learn(store, turn.long_transaction, context.rules.games)
        await catalogue.tidy(store, turn.long_transaction)
        async with turn.transaction() as tx:
            await segments.set_place(tx, places[-1]["to"])
            if runs[-1].subject["run_id"] != turn.run.id:  # an erasure has yet to change its files
                await segments.set_synced(tx, runs[-1].id)
        names = [segment.name for segment in learnt]
    else:
        names = (await catalogue.look(store, context.database.transaction)).unknown
    for name in names:
        context.findings.add(Difference(kind=Kind.MISSING_SEGMENT, mended=bool(turn), detail=name))
    return set(names)


async def segments_in_scope(context: Context) -> list[Segment]:
    scope = context.scope
    if scope.since_backup:
        return []
    async with context.database.transaction() as tx:
        span = scope.since or EARLIEST_TIME, scope.until or LATEST_TIME
        found = await segments.read_segments(tx, *span)
    return [
        segment
        for segment in found
        if scope.selects(segment.start.partition)
        and (scope.from_offset or 0) < segment.end.offset
        and (scope.to_offset is None or segment.start.offset <= scope.to_offset)
    ]


async def check_archive(context: Context, just_read: Collection[str]) -> None:
    """Verifies the checksums of the range's files, and derives their rounds again."""
    wanted = await segments_in_scope(context)
    due = [] if context.scope.skip_archived else [s for s in wanted if s.name not in just_read]
    if skipped := sum(s.verdicts for s in wanted) - sum(s.verdicts for s in due):
        context.findings.notes.append(
            f"{skipped:,} archived verdicts were not derived again; `fairsettle replay` does that"
        )
    if not due:
        return
    async with context.database.transaction() as tx:
        store = await context.archive.open(tx)
    advance = context.start_stage("Checking the archive", sum(s.verdicts for s in due))
    for segment in due:
        try:
            await _check_segment(context, store, segment)
        except DamagedFileError as error:
            partition, detail = segment.start.partition, str(error)
            context.findings.add(
                Difference(kind=Kind.DAMAGED_FILE, partition=partition, detail=detail)
            )
            context.findings.notes.append(detail)
        advance(segment.verdicts)


async def _check_segment(context: Context, store: "Store", segment: Segment) -> None:
    contents = await asyncio.to_thread(store.contents, segment.files)
    adjustments: defaultdict[Source, list[Adjustment]] = defaultdict(list)
    for adjustment in contents.all_adjustments():
        adjustments[adjustment.source].append(adjustment)
    for page in contents.pages():
        verdicts = [v for v in page if not context.scope.filters or context.scope.admits(v)]
        context.findings.checked += len(verdicts)
        payouts = [verdict for verdict in verdicts if isinstance(verdict, Payout)]
        due = [p for p in payouts if not (is_erased(p) and context.erasures.covers(p))]
        await _check_rounds(context, due, adjustments)
    path = catalogue.manifest_path(segment)
    if await asyncio.to_thread(store.read, path) != segment.manifest:
        raise DamagedFileError(
            f"the archive's file {path} has been changed; delete it, and the next "
            "`fairsettle archive --apply` will write it again"
        )


async def _check_rounds(
    context: Context, payouts: Sequence[Payout], adjustments: dict[Source, list[Adjustment]]
) -> None:
    require_games(payouts, context.rules.games)
    async with context.database.transaction() as tx:
        seeds = await find_seeds(context, tx, {payout.server_seed_hash for payout in payouts})
    bets = [as_settled(payout, bet_of(payout)) for payout in payouts if not payout.draw_id]
    rights = derive(bets, seeds, context.rules.games, datetime.now(UTC))
    rights |= await derive_tickets(context, payouts)
    for payout in payouts:
        right, own = rights.get(payout.source), adjustments.get(payout.source, [])
        if right and own and own[-1].reason == VOIDED:
            continue  # a void is final, whatever the round gives
        events: list[Payout | Adjustment] = [payout, *own]
        last, paid = events[-1], sum(int(event.amount_minor) for event in events)
        owed = int(right.amount_minor) - paid if right else 0
        if not right or owed or (last.outcome, last.pay100) != (right.outcome, right.pay100):
            case = Case(payout.source, row=payout, adjustment_rows=own)
            context.findings.add(describe(Kind.ARCHIVED_WRONG, case, payout, right, owed))


async def remove_strays(context: Context, plan: Plan, mender: Mender | None) -> None:
    """Reports rows below the `archived` mark, which no worker can have written.

    With a `mender` it also quarantines them.
    """
    start, end = Source(plan.partition, 0), plan.marks.archived
    while True:
        async with context.database.transaction() as tx:
            strays = await replay_rows.verdict_page(tx, start, end, CHUNK)
        if not strays:
            return
        if mender:
            tables = ("settlement_lines", "verdicts", "adjustments")
            sources = [row.source for row in strays]
            async with mender.transaction() as tx:
                await replay_rows.quarantine(tx, mender.run.id, tables, sources)
        for row in strays:
            difference = describe(Kind.FORGED_ROW, Case(row.source, row=row), row)
            difference.mended = bool(mender)
            context.findings.add(difference)
        start = Source(plan.partition, strays[-1].source.offset + 1, strays[-1].source.epoch)
