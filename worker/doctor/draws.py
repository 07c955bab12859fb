"""Whether shared draws can run, and are running on time."""

from dataclasses import replace
from datetime import UTC, datetime

from worker.core.draws.schedules import schedules_in
from worker.core.errors import UnavailableError
from worker.core.events.log_entry import Action
from worker.core.money import as_money
from worker.doctor.report import Finding, Findings
from worker.services.caller.pots import pot_of
from worker.services.caller.relay import require_on_time
from worker.services.caller.showing import overdue_draws
from worker.services.controls.log import read_log
from worker.settings import Settings
from worker.settings.beacon import NO_RELAY, BeaconSettings
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.survey import operations_on
from worker.stores.ledger import draws as store
from worker.stores.ledger import tickets
from worker.stores.ledger.operator_log import read_controls
from worker.stores.ledger.pots import read_balances
from worker.stores.postgres.database import Database

_MOST_LISTED = 10


async def check_draws(cluster: Cluster, database: Database, settings: Settings) -> Findings:
    schedules = schedules_in(await read_log(cluster, database, [Action.DRAWS_SCHEDULE]))
    beacon = settings.beacon()
    async with database.transaction() as tx:
        is_used, unfinished = await store.any_opened(tx), await store.unfinished(tx)
        lacking = [d.draw_id for d in unfinished if await tickets.lacks_rows(tx, d.draw_id)]
    if not (is_used or schedules or beacon.relays):
        yield Finding("ok", "no shared draw has been opened")
        return
    bets, now = cluster.settings.topics.bets, datetime.now(UTC)
    if "Write" not in (await operations_on(cluster, bets) or {"Write"}):
        yield Finding("failed", f"no ticket can be paid; grant Write on the topic {bets}")
    for draw_id in lacking[:_MOST_LISTED]:
        repair = "run `fairsettle replay`, then again with --apply"
        yield Finding("failed", f"the ledger lacks tickets of draw {draw_id}; {repair}")
    for detail in overdue_draws(unfinished, now)[:_MOST_LISTED]:
        yield Finding("failed", detail)
    for schedule in schedules.values():
        if schedule.game not in settings.rules().names:
            lack = f"the schedule {schedule.name} needs the game {schedule.game}"
            yield Finding("failed", f"{lack}; add its file to FAIRSETTLE_GAMES_DIR")
        if not beacon.allows_draws:
            yield Finding("failed", f"the schedule {schedule.name} opens no draw: {NO_RELAY}")
    async for finding in _stranded_pots(database, settings):
        yield finding
    if beacon.is_waived:
        risk = "draws have no beacon, so an insider could foresee their balls"
        yield Finding("warning", f"{risk}; put a relay in FAIRSETTLE_BEACON_URL")
    elif not (beacon.relays or schedules):
        yield Finding("warning", f"no new draw can open: {NO_RELAY}")
    async for finding in _try_relays(beacon):
        yield finding
    yield Finding("ok", f"unfinished draws: {len(unfinished)}; schedules: {len(schedules)}")


async def _try_relays(beacon: BeaconSettings) -> Findings:
    for relay in beacon.relays:
        try:
            await require_on_time([relay], beacon.chain)
        except UnavailableError as error:
            yield Finding("failed" if len(beacon.relays) == 1 else "warning", str(error))


async def _stranded_pots(database: Database, settings: Settings) -> Findings:
    async with database.transaction() as tx:
        balances = await read_balances(tx)
        rules = replace(settings.rules(), controls=await read_controls(tx))
    offered = {
        pot_of(hall) for name, hall in rules.halls.items() if not rules.is_closed(None, name)
    }
    for pot, currency, amount_minor in balances:
        if amount_minor and pot not in offered:
            held = f"the jackpot of {pot} holds {as_money(amount_minor, currency, rules.decimals)}"
            mend = f'open its game again, or give another hall\'s [jackpot] the key pot = "{pot}"'
            yield Finding("warning", f"{held} for players, and no open game plays for it; {mend}")
