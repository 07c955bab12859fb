"""Checks archived verdicts: against their checksums, their seeds, and the events that remain."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from worker.core.events.answers import VOIDED, Adjustment, Event, Payout, Verdict
from worker.core.events.erasure import is_erased
from worker.core.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.services.controls.log import read_log
from worker.services.history.archive import catalogue
from worker.services.history.archive.upkeep import Upkeep
from worker.services.history.context import Context
from worker.services.history.findings import Kind
from worker.services.history.scan import streams
from worker.services.history.scan.derive import derive_payouts, require_games
from worker.services.history.scan.judge import describe, subject
from worker.services.history.scan.plan import Plan
from worker.services.history.scan.spool import Case, Spool
from worker.services.history.scan.streams import Stream
from worker.services.history.scope import Place, place_of, source_at
from worker.stores.archive.access import DamagedFileError
from worker.stores.ledger import segments
from worker.stores.ledger.archived_bets import find_used
from worker.stores.ledger.segments import Segment

if TYPE_CHECKING:
    from worker.stores.archive.store import Store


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


async def check_archive(upkeep: Upkeep, plans: Sequence[Plan]) -> None:
    context = upkeep.context
    wanted = [s for s in await segments_in_scope(context) if s.name not in upkeep.spoilt]
    due = (
        [] if context.scope.skip_archived else [s for s in wanted if s.name not in upkeep.supplied]
    )
    if skipped := sum(s.verdicts for s in wanted) - sum(s.verdicts for s in due):
        context.findings.notes.append(
            f"{skipped:,} archived verdicts were not derived again; `fairsettle replay` does that"
        )
    if not due:
        return
    log = await read_log(context.cluster, context.database, catalogue.ACTIONS)
    store = await context.database.ask(context.archive.open)
    await catalogue.require_id(store, catalogue.last_run(log)["archive_id"])
    manifests = (await catalogue.survey(store, context.database, log)).manifests
    advance = context.start_stage("Checking the archive", sum(s.verdicts for s in due))
    for plan in plans:
        if own := [segment for segment in due if segment.start.partition == plan.partition]:
            start, end = place_of(own[0].start), place_of(own[-1].end)
            with contextlib.closing(Spool()) as spool:
                below = replace(plan, start=start, end=end, catches_up=False, picked=None)
                check = _Check(replace(context, spool=spool), below, store, advance)
                await check.run(own)
            for segment, kind, damage in check.spoilt:
                await upkeep.mend(store, manifests, segment, kind, damage, is_stored=True)


@dataclass
class _Check:
    """Reads one partition's segments beside its events, as a scan reads the ledger's rows."""

    context: Context
    plan: Plan
    store: "Store"
    advance: Callable[[int], object]
    spoilt: list[tuple[Segment, Kind, str]] = field(default_factory=list)
    _read: list[range] = field(default_factory=list)
    _adjustments: defaultdict[Place, list[Adjustment]] = field(
        default_factory=lambda: defaultdict(list)
    )

    async def run(self, due: Sequence[Segment]) -> None:
        context, plan = self.context, self.plan
        async with contextlib.AsyncExitStack() as stack:
            pages = [self._rows(due), *(streams.events(context, plan, o) for o in plan.outputs)]
            accounts = [await stack.enter_async_context(Stream(each)) for each in pages]
            async for _, _, (rows, payouts, rejections) in streams.side_by_side(plan, accounts):
                await self._compare(rows, rejections | payouts)
        for case, has_row in context.spool.cases(plan.partition):
            verdict = subject(case) or next(iter(case.adjustment_events), None)
            if self._covers(place_of(case.source), verdict) and await self._differs(case, has_row):
                difference = describe(Kind.ARCHIVED_WRONG, case, verdict)
                difference.detail = "the archive differs from the events on Kafka"
                context.findings.add(difference)

    async def _rows(self, due: Sequence[Segment]) -> streams.Pages[Verdict]:
        scrub = self.context.erasures.scrub
        for segment in due:
            try:
                contents = await asyncio.to_thread(self.store.contents, segment.files)
            except DamagedFileError as error:
                self.spoilt.append((segment, Kind.DAMAGED_FILE, str(error)))
                self.advance(segment.verdicts)
                continue
            self._read.append(range(place_of(segment.start), place_of(segment.end)))
            for adjustment in contents.all_adjustments():
                self._adjustments[place_of(adjustment.source)].append(scrub(adjustment))
            is_clean = True
            for page in contents.pages():
                clean = [scrub(verdict) for verdict in page]
                is_clean &= clean == page
                yield [(place_of(verdict.source), verdict) for verdict in clean]
                self.advance(len(page))
            if not is_clean:
                damage = f"segment {segment.name} of the archive names an erased player"
                self.spoilt.append((segment, Kind.MISSING_ERASURE, damage))
            elif damage := await self._manifest_damage(segment):
                self.spoilt.append((segment, Kind.DAMAGED_FILE, damage))

    async def _manifest_damage(self, segment: Segment) -> str:
        path = segment.manifest_path
        try:
            is_same = await asyncio.to_thread(self.store.read, path) == segment.manifest
        except DamagedFileError as error:
            return str(error)
        return "" if is_same else f"the archive's file {path} has been changed"

    async def _compare(self, rows: dict[Place, Verdict], events: dict[Place, Verdict]) -> None:
        cases = [
            Case(
                source_at(self.plan.partition, place),
                row=rows.get(place),
                events=[events[place]] if place in events else [],
                adjustment_rows=self._adjustments.pop(place, []),
            )
            for place in sorted(rows.keys() | events.keys())
            if self._covers(place, rows.get(place) or events[place])
        ]
        self.context.findings.checked += len(cases)
        await _check_rounds(self.context, cases)
        self.context.spool.add_cases(c for c in cases if c.adjustment_rows or self._is_odd(c))

    def _covers(self, place: Place, about: Event | None) -> bool:
        return self.context.scope.admits(about) and any(place in span for span in self._read)

    def _is_odd(self, case: Case) -> bool:
        """Whether the row and the events differ, other than by an event that may have expired."""
        if case.events or case.row is None:
            return case.events != [case.row]
        return place_of(case.source) >= self.plan.proofs[0 if isinstance(case.row, Payout) else 1]

    async def _differs(self, case: Case, has_row: bool) -> bool:
        told, kept = case.adjustment_events, case.adjustment_rows
        if any(each not in kept for each in told):
            return True
        if has_row:
            is_whole = place_of(case.source) >= self.plan.proofs[0]
            return self._is_odd(case) or (is_whole and len(kept) > len(told))
        # A late verdict among expired ones, whose row was passed over. The index can vouch for it.
        ids = {event.event_id for event in case.events if event.bet_id}
        async with self.context.database.transaction() as tx:
            return ids != (await find_used(tx, list(ids))).keys()


async def _check_rounds(context: Context, cases: Sequence[Case]) -> None:
    due = [
        (case.row, case.adjustment_rows)
        for case in cases
        if isinstance(case.row, Payout)
        and not (is_erased(case.row) and context.erasures.covers(case.row))
    ]
    payouts = [payout for payout, _ in due]
    require_games(payouts, context.rules.games)
    rights = await derive_payouts(context, [(payout, None) for payout in payouts])
    for payout, own in due:
        right = rights.get(payout.source)
        if right and own and own[-1].reason == VOIDED:
            continue  # a void is final, whatever the round gives
        events: list[Payout | Adjustment] = [payout, *own]
        last, paid = events[-1], sum(int(event.amount_minor) for event in events)
        owed = int(right.amount_minor) - paid if right else 0
        if not right or owed or (last.outcome, last.pay100) != (right.outcome, right.pay100):
            case = Case(payout.source, row=payout, adjustment_rows=own)
            context.findings.add(describe(Kind.ARCHIVED_WRONG, case, payout, right, owed))
