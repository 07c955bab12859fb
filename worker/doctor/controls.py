"""Which controls are in force, and whether they leave players a fair game."""

from dataclasses import replace

from worker.core.settlement.controls import Controls
from worker.core.settlement.rules import Rules
from worker.doctor.report import Finding, Findings
from worker.services.controls.listing import list_controls, warnings_about
from worker.services.controls.log import read_log
from worker.services.controls.wallets import is_known
from worker.settings import Settings
from worker.stores.kafka.cluster import Cluster
from worker.stores.postgres.database import Database

_MOST_WARNINGS = 20
_TO_OPEN = {
    "setting": "take it out of FAIRSETTLE_DISABLED_GAMES",
    "command": "run `fairsettle games open`",
}


async def check_controls(
    cluster: Cluster, database: Database, rules: Rules, settings: Settings
) -> Findings:
    rules = replace(rules, controls=Controls.from_log(await read_log(cluster, database)))
    listing, warnings = list_controls(rules), warnings_about(rules)
    for each in listing.closed:
        whom = "every wallet" if each.wallet_id is None else f"wallet {each.wallet_id!r}"
        mend = _TO_OPEN[each.set_by]
        yield Finding("warning", f"{each.game} is closed for {whom}; to open it, {mend}")
    for wallet_id in sorted(rules.controls.wallets):
        if not await is_known(settings, database, wallet_id):
            stray = f"a control names the wallet {wallet_id!r}, which has no token, seed or bet"
            yield Finding("warning", f"{stray}; if it is misspelt, set it again and lift this one")
    for warning in warnings[:_MOST_WARNINGS]:
        yield Finding("warning", warning)
    if warnings[_MOST_WARNINGS:]:
        yield Finding("warning", "there are more; see `fairsettle limits list`")
    yield Finding(
        "ok",
        f"no game is closed; limits: {len(listing.limits)}; "
        f"lists of allowed currencies: {len(listing.currencies)}",
    )
