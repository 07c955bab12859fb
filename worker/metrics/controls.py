"""The controls in force. An empty `wallet` or `game` label stands for all."""

from dataclasses import replace

from prometheus_client.core import GaugeMetricFamily, Metric

from worker.core.errors import HoldError
from worker.core.settlement.controls import Limit
from worker.core.settlement.rules import Rules
from worker.services.controls.listing import list_controls
from worker.stores.ledger.operator_log import read_controls
from worker.stores.postgres.database import Database


async def control_metrics(database: Database, rules: Rules) -> list[Metric]:
    try:
        rules = replace(rules, controls=await database.ask(read_controls))
    except HoldError:  # an altered log, which the metric `held` reports
        return []
    listing = list_controls(rules)
    closed = _gauge("game_closed", "1 while its bets are refunded.", "game", "wallet")
    for game in sorted({*rules.names, *(each.game for each in listing.closed)}):
        closed.add_metric([game, ""], rules.is_closed(None, game))
    for each in listing.closed:
        if each.wallet_id:
            closed.add_metric([each.game, each.wallet_id], 1)

    labels = ("bound", "currency", "wallet", "game", "set_by")
    limits = _gauge("limit_minor", "A limit on stakes or wins, in minor units.", *labels)
    for limit in listing.limits:
        scope = [limit.currency, limit.wallet_id or "", limit.game or "", limit.set_by]
        for bound in Limit._fields:
            if amount := getattr(limit, bound):
                limits.add_metric([bound.removesuffix("_minor"), *scope], int(amount))

    allowed = _gauge("currency_allowed", "1 for each on a list.", "currency", "wallet")
    for entry in listing.currencies:
        for currency in entry.currencies:
            allowed.add_metric([currency, entry.wallet_id or ""], 1)
    return [closed, limits, allowed]


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"fairsettle_{name}", meaning, labels=labels)
