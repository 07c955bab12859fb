"""A replay from start to end."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from worker.core.errors import FairsettleError
from worker.core.events.log_entry import Action
from worker.files.dump import read_dump
from worker.services.caller.mirror import catch_up
from worker.services.history.archive.check import check_archive, segments_in_scope
from worker.services.history.archive.upkeep import Upkeep
from worker.services.history.context import Context
from worker.services.history.erase import redo_erasures
from worker.services.history.findings import UNMENDABLE, Difference, Findings, Kind, Summary
from worker.services.history.mender import Mender
from worker.services.history.replay.resend import check_destinations, resend
from worker.services.history.replay.totals import check_totals
from worker.services.history.scan.crew import Crew
from worker.services.history.scan.draws import check_draws, report_lost_tickets
from worker.services.history.scan.lookups import pick_player
from worker.services.history.scan.losses import use_up_lost_ids
from worker.services.history.scan.plan import Plan
from worker.services.history.scan.planner import make_plans, require_partitions
from worker.services.history.scan.resolve import Resolver, remove_strays, widen_evidence
from worker.services.history.scan.seeds import check_seeds
from worker.services.history.scan.streams import size_of
from worker.services.history.scope import Permissions
from worker.services.registry import offer_games
from worker.services.writer_schemas import sync_schemas
from worker.stores.kafka.topics import grow_outputs
from worker.stores.ledger import games
from worker.stores.ledger.marks import read_marks
from worker.stores.ledger.replay_rows import quarantined_by_unfinished_runs
from worker.stores.ledger.replay_runs import follows_broken_replay
from worker.stores.postgres.database import retry_races

_KINDS_OF_DOUBTFUL_ROW = {
    *(Kind.MISSING_ROW, Kind.ALTERED_ROW, Kind.FORGED_ROW, Kind.CANNOT_TELL, Kind.UNANNOUNCED)
}
_KINDS_THAT_MOVE_TOTALS = {*_KINDS_OF_DOUBTFUL_ROW, Kind.UNDERPAID, Kind.OVERPAID}
_NOT_CHECKED = (
    "only what came after the backup was checked. The backup's own rows, totals and seeds were "
    "not: once betting is back, run `fairsettle replay` with no range"
)
_TOO_OLD = (
    "the database is older than the archive, an erasure or a draw, so nothing else was compared. "
    "With --apply it is first brought up to those, and then replayed"
)
_ERASED = "the bets of erased players have no client seed, and were not derived again"


async def replay(context: Context, crew: Crew, permissions: Permissions | None) -> Summary:
    """Runs a replay. Without `permissions` it is a dry run, which changes nothing."""
    if archive := context.scope.archive:
        context.spool.add_dump(read_dump(archive, context.cluster.settings.topics.bets))
    if permissions is None:
        await _dry_run(context, crew)
        return context.findings.summary(None)

    await check_destinations(context, permissions)
    await grow_outputs(context.cluster)
    await require_partitions(context)
    arguments = {"scope": context.scope, "permissions": permissions}
    async with Mender.start(context, permissions, Action.REPLAY, arguments) as mender:
        await _check_games(context, mender)
        await sync_schemas(context.cluster, context.database)
        upkeep = Upkeep(context, mender, permissions.acknowledge_loss)
        await upkeep.catch_up(always=not context.scope.skip_archived)
        await redo_erasures(context, mender)
        await check_draws(context, mender)
        plans = [await pick_player(context, plan) for plan in await _seize_held(context, mender)]
        await _compare(context, crew, plans, mender)
        await report_lost_tickets(context, mended=True)
        await _check_files(upkeep, plans)
        await _resend(context, [plan for plan in plans if plan.selected], permissions)
        summary = context.findings.summary(mender.run.id)
        done = {name: getattr(summary, name) for name in ("mended", "net_minor", "resent", "notes")}
        found = {"differences": summary.differences}
        await mender.finish(Action.REPLAY_FINISHED, summary, found, done)
    return summary


async def _dry_run(context: Context, crew: Crew) -> None:
    upkeep = Upkeep(context, None)
    await upkeep.catch_up(always=not context.scope.skip_archived)
    checks = _check_games, redo_erasures, check_draws
    lacks_more = [await check(context, None) for check in checks]
    await report_lost_tickets(context, mended=False)
    if context.findings.found[Kind.MISSING_SEGMENT] or any(lacks_more):
        context.findings.notes.append(_TOO_OLD)
        return
    plans = [await pick_player(context, plan) for plan in await make_plans(context)]
    await _compare(context, crew, plans, None)
    await _check_files(upkeep, plans)
    await redo_erasures(context, None)  # raises if a player was erased meanwhile
    marks = await context.database.ask(read_marks)
    if any(marks.get(p.partition, p.marks).archived != p.marks.archived for p in plans):
        raise FairsettleError("rows were archived while they were being compared; run this again")


async def _check_games(context: Context, mender: Mender | None) -> bool:
    """Reports altered rows of `games`, and returns whether there are any. A mender repairs them."""
    altered = left = await context.database.ask(games.altered)
    if mender:
        await offer_games(context.cluster, context.database, {})
        left = await context.database.ask(games.altered)
    for name in altered:
        context.findings.add(Difference(kind=Kind.ALTERED_GAME, game=name, mended=name not in left))
    return bool(altered)


async def _check_files(upkeep: Upkeep, plans: Sequence[Plan]) -> None:
    await check_archive(upkeep, plans)
    if not upkeep.context.scope.skip_archived:
        await upkeep.sweep()


async def _seize_held(context: Context, mender: Mender) -> list[Plan]:
    """Takes the partitions that this run will release from the workers, and returns the plans.

    The plans are made after the last partition is taken, so no worker can outdate them.
    """
    seized: set[int] = set()
    while True:
        plans = await make_plans(context)
        if not (due := [p for p in plans if _releases(p, mender) and p.partition not in seized]):
            break
        await mender.seize([plan.marks for plan in due])
        seized.update(plan.partition for plan in due)
    # Until it was fenced, a worker could acknowledge a ticket. That one plays, and gets no refund.
    await catch_up(context.cluster, context.database, fenced=seized)
    # A loss on a partition that is not held can explain a message on one that is.
    for plan in plans:
        if seized and not plan.hold:
            await use_up_lost_ids(context, mender, plan)
    # Where a hold must stay, nothing beyond the marks is touched.
    return [
        await use_up_lost_ids(context, mender, plan)
        if _releases(plan, mender)
        else replace(plan, end=min(plan.end, plan.announced))
        for plan in plans
    ]


def _releases(plan: Plan, mender: Mender | None) -> bool:
    if not (mender and plan.hold):
        return False
    return not plan.hold.loss or mender.permissions.acknowledge_loss


async def _compare(
    context: Context, crew: Crew, plans: Sequence[Plan], mender: Mender | None
) -> None:
    # Releasing a partition moves its marks past every late event, so none may be left out.
    plans = [replace(plan, catches_up=plan.hold is not None) for plan in plans]
    selected = [plan for plan in plans if plan.selected]
    await check_seeds(context, mender)

    advance = context.start_stage("Comparing", sum(map(size_of, selected)))
    await crew.scan(context, selected, advance)
    if not context.scope.is_everything or any(p.hold and not _releases(p, mender) for p in plans):
        await widen_evidence(context, plans)

    advance = context.start_stage("Repairing" if mender else "Judging", context.spool.count_cases())
    for plan in selected:
        await remove_strays(context, plan, mender)
        await Resolver(context, plan, mender, plans).resolve(advance)
    # Wrong totals are not reported separately if rows that differ can explain them.
    explained = context.findings.found.keys() & _KINDS_THAT_MOVE_TOTALS
    for partition in await _to_recount(context, selected, mender):
        differ = await retry_races(partial(check_totals, context, partition, mender))
        if differ and not explained:
            found = Difference(kind=Kind.WRONG_TOTALS, partition=partition, mended=bool(mender))
            context.findings.add(found)
    # Last, so that no worker resumes while any partition's rows are still missing.
    for plan in selected:
        await _end_hold(context, plan, mender)
    for plan in plans:
        if plan.left_held:
            _report_left_held(context.findings, plan)
    if context.erasures.all:
        context.findings.notes.append(_ERASED)
    if context.scope.since_backup:
        context.findings.notes.append(_NOT_CHECKED)


async def _to_recount(context: Context, plans: Sequence[Plan], mender: Mender | None) -> list[int]:
    """The partitions whose totals are compared with all of their rows."""
    scope, partitions = context.scope, [plan.partition for plan in plans]
    if not mender:
        return partitions if scope.is_everything else []
    if replace(scope, partitions=()).is_everything:
        return partitions
    # A row is added to the totals as it is written. But there is no telling whether a row that was
    # quarantined or had gone missing had been added, unless it went with a restore. An unanswered
    # bet may have had such a row. A run that did not finish may have mended one, and not recounted.
    async with context.database.transaction() as tx:
        doubtful = await quarantined_by_unfinished_runs(tx)
        one_broke = await follows_broken_replay(tx, mender.run)
    found_a_row = context.findings.found.keys() & {*_KINDS_OF_DOUBTFUL_ROW, Kind.UNANSWERED}
    if not scope.since_backup and (found_a_row or one_broke):
        return partitions
    return [partition for partition in partitions if partition in doubtful]


async def _end_hold(context: Context, plan: Plan, mender: Mender | None) -> None:
    if (hold := plan.hold) is None:
        return
    if mender and _releases(plan, mender):
        await mender.release(hold)
    if hold.loss:
        context.findings.notes.append(f"partition {plan.partition}: {hold.loss}")
    context.findings.add(
        Difference(
            kind=Kind.LOST_BETS if hold.loss else Kind.HELD_PARTITION,
            partition=plan.partition,
            mended=_releases(plan, mender),
            detail=hold.loss or f"work resumes at offset {hold.resume.recorded}",
        )
    )


def _report_left_held(findings: Findings, plan: Plan) -> None:
    detail = (
        f"partition {plan.partition} is held, and this range or filter leaves out part of its gap, "
        f"so nothing from offset {plan.marks.announced} on was checked; --since-backup covers "
        "every gap"
    )
    findings.notes.append(detail)
    findings.left_held.append(plan.partition)
    findings.add(Difference(kind=Kind.HELD_PARTITION, partition=plan.partition, detail=detail))


async def _resend(context: Context, plans: Sequence[Plan], permissions: Permissions) -> None:
    for topic, rejections in (
        (permissions.resend_to, False),
        (permissions.resend_rejections_to, True),
    ):
        if topic:
            if await segments_in_scope(context):
                raise FairsettleError(
                    "nothing was resent: part of the range is archived; choose a later one, and "
                    "use `fairsettle export` for the rest"
                )
            _require_trusted(context.findings, permissions)
            await resend(context, plans, topic, rejections=rejections)


def _require_trusted(findings: Findings, permissions: Permissions) -> None:
    """Refuses to resend rows that may be false, since a wallet would pay them."""
    if any(findings.found[kind] for kind in UNMENDABLE):
        raise FairsettleError(
            "nothing was resent: the range has rows that cannot be checked or repaired; "
            "list them with --out, and choose a range without them"
        )
    if findings.unbacked and not permissions.trust_ledger:
        raise FairsettleError(
            f"nothing was resent: {findings.unbacked:,} rows have no bet or event left to compare "
            "with, so a forged one would pass; supply their bets with --archive, choose a later "
            "range, or add --trust-ledger if nobody can have altered the ledger"
        )
