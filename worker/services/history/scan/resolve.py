"""Judges the spooled cases a chunk at a time and, under --apply, repairs them."""

from collections.abc import AsyncIterator, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, partial

from msgspec import structs

from worker.core.events.answers import Adjustment, Event, Payout, Reason, Rejection, Source, Verdict
from worker.core.events.bet import Bet, Malformed, PayOrder, Reading, Ticket, Wager
from worker.core.events.framing import frame_of
from worker.core.events.identity import conflict_id, verdict_id
from worker.core.settlement.amounts import require_right_amounts
from worker.core.settlement.decide import decide
from worker.core.settlement.facts import Facts, Received, all_readings, keys_of, receive
from worker.services.history.context import CHUNK, Context, chunks
from worker.services.history.findings import Kind
from worker.services.history.mender import Mender
from worker.services.history.scan.derive import derive_payouts
from worker.services.history.scan.judge import (
    Judge,
    Knowledge,
    Mend,
    as_corrected,
    credit,
    describe,
    own_bet,
    subject,
)
from worker.services.history.scan.plan import Plan
from worker.services.history.scan.readings import open_frames, read_all_as_decided
from worker.services.history.scan.seeds import open_seeds
from worker.services.history.scan.spool import Case
from worker.services.history.scope import place_of
from worker.stores.kafka.outputs import read_answers
from worker.stores.ledger import money_sums, replay_rows
from worker.stores.ledger import seeds as store
from worker.stores.ledger.archived_bets import find_once_lost
from worker.stores.ledger.operator_log import ControlsCache
from worker.stores.ledger.taken import find_taken, load_facts
from worker.stores.ledger.totals import count_adjustments
from worker.stores.ledger.verdicts import record, rival_verdicts
from worker.stores.postgres.database import Transaction, retry_races

_CASES_PER_CHUNK = 1000


async def widen_evidence(context: Context, plans: Sequence[Plan]) -> None:
    """Searches the whole of the output topics for verdicts on the unannounced cases' bets.

    A replay of part of a topic must not pay a bet whose id or nonce was answered elsewhere.
    """
    spool = context.spool
    for plan in plans:
        async for cases in spooled_cases(context, plan):
            unannounced = [case for case in cases if not case.events]
            readings = all_readings(await _receive(context, [c for c in unannounced if not c.row]))
            async with context.database.transaction() as tx:
                recorded = {verdict_id(*key) for key in await find_taken(tx, keys_of(readings))}
            # A repeat of a ticket or verdict that the ledger or the scan has found needs no search.
            for names in filter(None, map(_names, readings)):
                if names[0] not in recorded and not spool.recall(names[0], None):
                    spool.want(names)
            for row in (case.row for case in unannounced if case.row):
                spool.want(_names(row))
    if not spool.wants():
        return
    outputs = [output for plan in plans for output in plan.outputs]
    advance = context.start_stage("Searching", sum(o.bounds.end - o.bounds.start for o in outputs))
    for output in outputs:
        start, _, end = output.bounds
        async for answers in read_answers(
            context.cluster, output.topic, output.partition, start, end
        ):
            events = [e for e in (*answers.timely, *answers.late) if not isinstance(e, Adjustment)]
            spool.remember(e for e in events if (names := _names(e)) and spool.wants(*names))
            advance(len(events))


async def _readings(context: Context, cases: Iterable[Case]) -> dict[Source, Reading]:
    """Reads the message of each case that has one."""
    sent = (
        (case.source, case.message, case.schema_header, subject(case))
        for case in cases
        if case.message is not None
    )
    return await read_all_as_decided(context.schemas, sent)


async def _receive(
    context: Context, cases: Collection[Case], *, keep: bool = False
) -> list[Received]:
    frames = {c.source: frame for c in cases if (frame := frame_of(c.message, c.schema_header))}
    binaries = await open_frames(context.schemas, frames, keep=keep)
    return [
        receive(c.source, c.message or b"", c.traceparent, binaries.get(c.source)) for c in cases
    ]


def _names(account: Reading | Verdict) -> list[str]:
    """The keys on which another verdict could clash with this bet: its id, then its nonce."""
    if isinstance(account, Malformed) or account.wallet_id is None or account.bet_id is None:
        return []
    name = verdict_id(account.wallet_id, account.bet_id)
    if isinstance(account, Ticket | PayOrder):
        return [name]
    return [name, f"{account.server_seed_hash}/{account.nonce}"]


async def spooled_cases(context: Context, plan: Plan) -> AsyncIterator[list[Case]]:
    for chunk in chunks(context.spool.cases(plan.partition), _CASES_PER_CHUNK):
        # A case that has only late events was not spooled by the scan, which found either agreement
        # or nothing there. Its row has yet to be read.
        passed = {case.source: case for case, walked in chunk if not walked}
        earlier = {source for source in passed if plan.is_earlier(source)}
        async with context.database.transaction() as tx:
            for row in await replay_rows.verdicts_at(tx, list(passed)):
                case = passed[row.source]
                if row.source not in earlier:
                    context.spool.require_compared(row)
                case.row = row
                # Below the range, the row stands for its event unless that was sent late.
                if not (row.source in earlier and case.events):
                    case.events.insert(0, row)
            for adjustment in await replay_rows.adjustments_at(tx, list(earlier)):
                passed[adjustment.source].adjustment_rows.append(adjustment)
        cases = [case for case, _ in chunk]
        if context.scope.filters:
            readings = await _readings(context, cases)
            cases = [
                case
                for case in cases
                if context.scope.admits(
                    readings.get(case.source), case.row, *case.events, *case.adjustment_rows
                )
            ]
        yield cases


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
                await money_sums.outdate(tx, sources)
        for row in strays:
            difference = describe(Kind.FORGED_ROW, Case(row.source, row=row), row)
            difference.mended = bool(mender)
            context.findings.add(difference)
        start = Source(plan.partition, strays[-1].source.offset + 1, strays[-1].source.epoch)


@dataclass(frozen=True)
class Resolver:
    context: Context
    plan: Plan
    mender: Mender | None
    plans: Sequence[Plan]
    """The plans of all partitions."""

    @cached_property
    def history_is_whole(self) -> bool:
        """Whether every event ever announced, on any partition, can still be read."""
        return not any(proof for plan in self.plans for proof in plan.proofs)

    async def resolve(self, advance: Callable[[int], object]) -> None:
        context, mender = self.context, self.mender
        async for cases in spooled_cases(context, self.plan):
            if mender:
                unannounced = (case for case in cases if not case.events)
                await mender.use_games((await _readings(context, unannounced)).values())
            mend = await retry_races(partial(self._judge_and_record, cases))
            if mender and mend.events:
                await mender.announcer.announce({self.plan.partition: mend.events})
            # A dry run records nothing. Remember its verdicts, to recognise later repeats.
            if not mender:
                context.spool.remember(e for e in mend.events if not isinstance(e, Adjustment))
            context.findings.checked += sum(self.plan.is_earlier(case.source) for case in cases)
            context.findings.unverified += mend.unverified
            context.findings.unbacked += mend.unbacked
            for difference in mend.differences:
                difference.mended &= bool(mender)
                context.findings.add(difference)
            advance(len(cases))

    async def _judge_and_record(self, cases: list[Case]) -> Mend:
        context, mender, now = self.context, self.mender, datetime.now(UTC)
        # An erased bet no longer fits its message, and its round is taken on trust.
        erased = {case.source: as_corrected(case) for case in cases if self._is_erased(case)}
        cases = [
            structs.replace(case, message=None) if case.source in erased else case for case in cases
        ]
        readings = await _readings(context, cases)
        paid = [
            (verdict, own_bet(verdict, readings.get(case.source)))
            for case in cases
            if case.source not in erased and isinstance(verdict := subject(case), Payout)
        ]
        rights = await derive_payouts(context, paid)
        claw_back = bool(mender and mender.permissions.claw_back)
        mend = Mend()
        async with mender.transaction() if mender else context.database.transaction() as tx:
            rivals = await self._rivals(tx, cases, mend)
            for case in cases:
                known = self._knowledge(case, readings, rights, case.source in rivals)
                if case.source in erased:
                    known = replace(known, right=erased[case.source], message_is_kept=False)
                judge = Judge(case, known, mend, claw_back, now)
                if self.plan.is_earlier(case.source):
                    judge.catch_up()
                else:
                    judge.rule()
            await self._decide(tx, mend, now)
            if mender:
                await _write(tx, mender, mend)
        return mend

    def _is_erased(self, case: Case) -> bool:
        """Whether the case's verdict is an erased player's.

        A row that provably has no event does not count: it is forged, whichever player it names.
        """
        verdict = subject(case)
        if verdict is None or not self.context.erasures.covers(verdict):
            return False
        proof = self.plan.proofs[0 if isinstance(verdict, Payout) else 1]
        is_scrubbed = self.context.erasures.scrub(verdict) == verdict
        return is_scrubbed and (bool(case.events) or place_of(case.source) < proof)

    def _knowledge(
        self,
        case: Case,
        readings: dict[Source, Reading],
        rights: dict[Source, Payout],
        answered_elsewhere: bool,
    ) -> Knowledge:
        plan, source, place = self.plan, case.source, place_of(case.source)
        return Knowledge(
            reading=readings.get(source),
            right=rights.get(source),
            never_paid=place >= plan.proofs[0],
            never_refused=place >= plan.proofs[1],
            message_is_kept=source.epoch == plan.epoch
            and plan.log.start <= source.offset < plan.log.end,
            is_pending=place >= plan.announced,
            answered_elsewhere=answered_elsewhere,
        )

    async def _rivals(self, tx: Transaction, cases: list[Case], mend: Mend) -> set[Source]:
        """Finds the cases whose verdict has the same id or nonce as another verdict.

        An event is checked against the ledger, and a row with no event against Kafka's events.
        """
        missing = [case.events[0] for case in cases if case.events and case.events[0] != case.row]
        holders: dict[str, Source] = {}
        for row in await rival_verdicts(tx, missing):
            if self._is_false(row):
                mend.quarantine_rows.append(row.source)  # in this chunk, to free its unique keys
            else:
                holders |= dict.fromkeys(_claims(row), row.source)
        rivals = set()
        for event in missing:
            if any(holders.get(name, event.source) != event.source for name in _claims(event)):
                rivals.add(event.source)
            else:
                holders |= dict.fromkeys(_claims(event), event.source)
        for row in (case.row for case in cases if case.row and not case.events):
            nonce = (row.server_seed_hash, row.nonce) if isinstance(row, Payout) else None
            if self.context.spool.recall(row.event_id, nonce):
                rivals.add(row.source)
        return rivals

    def _is_false(self, row: Verdict) -> bool:
        """Whether this row, which clashes with an event, is known not to be what was announced."""
        case = self.context.spool.case_at(row.source)
        if case.row != row:
            return False
        if case.events:
            return row not in case.events
        (plan,) = (plan for plan in self.plans if plan.partition == row.source.partition)
        return place_of(row.source) >= max(plan.proofs)

    async def _decide(self, tx: Transaction, mend: Mend, now: datetime) -> None:
        """Decides the messages that have no verdict, as a worker would today.

        Only a worker sells or pays a ticket. So one that was never accepted is refunded, and a pay
        order is passed over: the worker sends it again.
        """
        context, plan = self.context, self.plan
        cases = {case.source: case for case in mend.undecided if not plan.is_lost(case.source)}
        batch = await _receive(context, cases.values(), keep=bool(self.mender))
        commitments = _commitments(batch)
        find = store.lock_for_play if self.mender else store.find
        facts = Facts(open_seeds(context, commitments, await find(tx, commitments)))
        facts.learn(mend.rows)
        for bet in (reading for reading in all_readings(batch) if isinstance(reading, Wager)):
            nonce = (bet.server_seed_hash, bet.nonce) if isinstance(bet, Bet) else None
            facts.learn(context.spool.recall(verdict_id(bet.wallet_id, bet.bet_id), nonce))
            facts.learn(context.spool.recall(conflict_id(bet), None))
        bets = [item.reading for item in batch if isinstance(item.reading, Bet)]
        await load_facts(tx, batch, bets, facts, ignoring=set(mend.quarantine_rows))

        rules = context.rules
        if self.mender and batch:
            rules = replace(rules, controls=await ControlsCache().for_batch(tx))
        verdicts = decide(batch, facts, rules, now)
        require_right_amounts(verdicts, context.rules.games)
        silenced = await self._silenced(tx, verdicts)
        for verdict in (each for each in verdicts if each.source not in silenced):
            case, place = cases[verdict.source], place_of(verdict.source)
            # If a worker saw the message and sent no answer, it took it for a repeat. That can be
            # ruled out only if every event ever announced can still be read.
            if place >= max(plan.proofs) and (place >= plan.worked or self.history_is_whole):
                difference = describe(Kind.UNANSWERED, case, verdict, verdict, credit(verdict))
                difference.mended = True
                mend.rows.append(verdict)
                mend.events.append(verdict)
            else:
                difference = describe(Kind.CANNOT_TELL, case, verdict)
            mend.differences.append(difference)
        mend.events.sort(key=_in_order)

    async def _silenced(self, tx: Transaction, verdicts: Sequence[Verdict]) -> set[Source]:
        """Finds the conflicts that a worker has rightly passed over.

        While a verdict is lost, any message under its id is a repeat. It stays one if a restore
        brings the verdict back, and so shows that the two differ.
        """
        ids = {
            each.source: verdict_id(each.wallet_id, each.bet_id)
            for each in verdicts
            if isinstance(each, Rejection) and each.reason is Reason.BET_ID_CONFLICT
            if each.wallet_id and each.bet_id and place_of(each.source) < self.plan.worked
        }
        lost = await find_once_lost(tx, list(set(ids.values()))) if ids else set()
        return {source for source, name in ids.items() if name in lost}


def _in_order(event: Event) -> int:
    return place_of(event.source)


def _claims(verdict: Verdict) -> list[str]:
    """The unique keys that the verdict takes in the ledger."""
    nonce = [f"{verdict.server_seed_hash}/{verdict.nonce}"] if isinstance(verdict, Payout) else []
    return [verdict.event_id, *nonce]


def _commitments(batch: Sequence[Received]) -> set[str]:
    return {item.reading.server_seed_hash for item in batch if isinstance(item.reading, Bet)}


async def _write(tx: Transaction, mender: Mender, mend: Mend) -> None:
    run_id = mender.run.id
    await replay_rows.quarantine(tx, run_id, ["settlement_lines", "verdicts"], mend.quarantine_rows)
    await replay_rows.quarantine(tx, run_id, ["adjustments"], mend.quarantine_adjustments)
    rows = [mender.context.erasures.scrub(row) for row in mend.rows]
    await record(tx, rows, mender.context.rules.games)
    await money_sums.outdate(tx, [*mend.quarantine_rows, *(row.source for row in rows)])
    await replay_rows.add_adjustments(tx, run_id, mend.adjustment_rows)
    await count_adjustments(tx, mend.adjustment_rows)
