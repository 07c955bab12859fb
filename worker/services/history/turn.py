"""The right to change history, which one run has at a time: a replay, void, archive or erase."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from worker.core.errors import FairsettleError
from worker.core.events.answers import Position
from worker.core.events.log_entry import Action, Author, Change
from worker.polling import polling
from worker.services.controls.log import logged, read_unread
from worker.services.history.context import Context
from worker.services.standing.holds import check_ledger, require_erasures_done, require_no_mending
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger import replay_runs
from worker.stores.ledger.marks import read_marks
from worker.stores.ledger.operator_log import Logged, write_entry
from worker.stores.ledger.replay_runs import Run
from worker.stores.postgres.database import Database, Transaction

_POLL_SECONDS = 0.1
_PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Turn:
    cluster: Cluster
    database: Database
    author: Author
    run: Run

    @contextlib.asynccontextmanager
    async def transaction(self, *, deadline: bool = True) -> AsyncIterator[Transaction]:
        """Opens a transaction, or raises if a later run has started.

        No other run can start until the transaction ends.
        """
        async with self.database.transaction(deadline=deadline) as tx:
            await replay_runs.require_latest(tx, self.run)
            yield tx

    def long_transaction(self) -> contextlib.AbstractAsyncContextManager[Transaction]:
        return self.transaction(deadline=False)

    async def finish(
        self, action: Action, summary: object, before: dict[str, Any] | None, after: dict[str, Any]
    ) -> None:
        change = Change(action, {"run_id": self.run.id}, before, after)
        async with logged(self.cluster, self.database, self.transaction) as tx:
            await replay_runs.finish_run(tx, self.run, summary)
            await write_entry(tx, self.author, change)


async def start_turn(
    context: Context, tx: Logged, author: Author, change: Change, arguments: object
) -> Turn:
    """Records a run in `replay_runs` and logs its `change`, which fences every earlier run.

    Only a replay or a void may follow an unfinished one, since they announce what it left.
    """
    if change.action not in (Action.REPLAY, Action.VOID):
        await replay_runs.require_none_unfinished(tx)
    run = await replay_runs.start_run(tx, change.action, author, arguments)
    await write_entry(tx, author, replace(change, subject={"run_id": run.id, **change.subject}))
    return Turn(context.cluster, context.database, author, run)


async def wait_until_announced(context: Context, refusal: str) -> dict[int, Position]:
    """Waits for the `announced` marks, which workers save a moment late, to reach `recorded`.

    Returns how far each partition had been recorded when this was called.
    """
    marks = await context.database.ask(read_marks)
    recorded = {p: m.recorded_to for p, m in marks.items() if context.scope.selects(p)}
    async for _ in polling(_POLL_SECONDS, _PATIENCE_SECONDS):
        marks |= await context.database.ask(read_marks)
        late = [p for p in recorded if marks[p].announced_to < recorded[p]]
        if not late:
            return recorded
    raise FairsettleError(
        f"{refusal}: partition {min(late)} has verdicts that may not have been announced; "
        "start a worker or lift its hold, then run this again"
    )


async def require_quiet_ledger(cluster: Cluster, database: Database) -> None:
    """Raises if a replay is unfinished, or the ledger lacks an answer or an erasure."""
    async with database.transaction() as tx:
        await replay_runs.require_none_unfinished(tx)
    await require_no_mending(database)
    await check_ledger(cluster, database)
    await require_erasures_done(database, await read_unread(cluster, database))
