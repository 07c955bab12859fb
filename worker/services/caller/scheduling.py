"""Setting schedules, and opening their draws."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import msgspec

from worker.core.draws.refusals import (
    DrawConflictError,
    NoSuchDrawError,
    require_allowed,
    rules_for,
)
from worker.core.draws.schedules import Schedule, schedules_in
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
    rules: Rules, name: str | None, game: str, currency: str, price: int | None, every: timedelta
) -> Schedule:
    """Builds a schedule, checking its terms. By default it is named after its game and currency."""
    rules_for(rules, game, price, every)
    return Schedule(
        name=name or f"{game[:80]}-{currency}",
        game=game,
        currency=currency,
        price_minor=None if price is None else str(price),
        every_seconds=int(every.total_seconds()),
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
            price = int(schedule.price_minor) if schedule.price_minor else None
            require_allowed(rules, rules.catalog[schedule.game], schedule.currency, price)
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
    """Opens the schedule's current draw, unless that has been done."""
    draw_id, closes_at = schedule.next_draw(datetime.now(UTC))
    async with caller.database.transaction() as tx:
        if await store.find(tx, [draw_id]):
            return
    price = int(schedule.price_minor) if schedule.price_minor else None
    game = rules_for(rules, schedule.game, price, timedelta(seconds=schedule.every_seconds))
    await caller.open(game, schedule.currency, price, closes_at, (schedule.name, draw_id))
