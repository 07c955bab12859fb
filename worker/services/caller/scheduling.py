"""Setting schedules, and opening their draws."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import msgspec
from msgspec.structs import asdict

from worker.core.draws.refusals import (
    LONGEST_SALE,
    MOST_AHEAD,
    DrawConflictError,
    DrawRefusedError,
    NoSuchDrawError,
    require_allowed,
    rules_for,
)
from worker.core.draws.schedules import Schedule, Terms, schedules_in
from worker.core.events.log_entry import Action, Author, Change
from worker.core.settlement.rules import Rules
from worker.services.caller.steps import Caller
from worker.services.controls.log import logged
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger import draws as store
from worker.stores.ledger import operator_log
from worker.stores.postgres.database import Database, Transaction


async def read_schedules(tx: Transaction) -> dict[str, Schedule]:
    return schedules_in(await operator_log.read_entries(tx, [Action.DRAWS_SCHEDULE]))


def new_schedule(
    rules: Rules, name: str | None, terms: Terms, every: timedelta, ahead: int
) -> Schedule:
    """Builds a schedule, checking its terms. By default it is named after its game and currency."""
    rules_for(rules, terms, every)
    if not 1 <= ahead <= MOST_AHEAD or every * ahead > LONGEST_SALE:
        raise DrawRefusedError(
            f"a schedule sells from 1 to {MOST_AHEAD} draws ahead, and none over 7 days away"
        )
    return Schedule(
        **asdict(terms),
        name=name or f"{terms.game[:80]}-{terms.currency}",
        every_seconds=int(every.total_seconds()),
        ahead=ahead,
    )


async def set_schedule(
    cluster: Cluster,
    database: Database,
    rules: Rules,
    author: Author,
    name: str,
    schedule: Schedule | None,
) -> None:
    """Sets a schedule or, with None, stops it. A draw that it has already opened goes on."""
    async with logged(cluster, database) as tx:
        await operator_log.take_lock(tx)
        if (earlier := (await read_schedules(tx)).get(name)) is None and schedule is None:
            raise NoSuchDrawError("no schedule has this name; see `fairsettle draws schedule`")
        if schedule:
            rules = replace(rules, controls=await operator_log.read_controls(tx))
            require_allowed(rules, rules.catalog[schedule.game], schedule.currency, schedule.price)
        if earlier and schedule and earlier != schedule:
            raise DrawConflictError(
                f"the schedule {name} has other terms; to run both, give the new one a name, and "
                f"to replace it, first run `fairsettle draws schedule --stop {name}`"
            )
        if earlier != schedule:
            before, after = msgspec.to_builtins((earlier, schedule))
            change = Change(Action.DRAWS_SCHEDULE, {"name": name}, before, after)
            await operator_log.write_entry(tx, author, change)


async def open_next(caller: Caller, rules: Rules, schedule: Schedule) -> None:
    """Opens the soonest of the schedule's next draws that has not been opened."""
    due = schedule.next_draws(datetime.now(UTC))
    async with caller.database.transaction() as tx:
        opened = await store.find(tx, due)
    if draw_id := next((each for each in due if each not in opened), None):
        game = rules_for(rules, schedule, timedelta(seconds=schedule.every_seconds))
        await caller.open(game, schedule, due[draw_id], (schedule.name, draw_id))
