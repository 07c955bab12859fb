"""Metrics read from the ledger at each scrape: they survive restarts and agree on every replica."""

from collections.abc import Iterator, Mapping

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from worker.events.answers import Reason
from worker.games.catalog import Game
from worker.ledger.database import Database
from worker.ledger.games import all_games
from worker.ledger.totals import read_rejections, read_repeats, read_totals
from worker.metrics.monitor import monitor_metrics
from worker.settlement.totals import OutcomeCount, Return, outcome_counts, returns

# Currencies are the wallets' input, so the series that carry one are capped.
MAX_CURRENCY_SERIES = 100

_PER_CURRENCY = (
    (GaugeMetricFamily, "rtp_observed_ratio", "observed", "Payouts over stakes, for all time."),
    (GaugeMetricFamily, "rtp_theoretical_ratio", "theoretical", "The exact RTP of the rules."),
    (
        GaugeMetricFamily,
        "rtp_expected_ratio",
        "expected",
        "The exact RTP after rounding down, for the stakes played.",
    ),
    (CounterMetricFamily, "stakes_minor", "stake_minor", "Stakes settled, in minor units."),
    (CounterMetricFamily, "payouts_minor", "payout_minor", "Amounts paid, in minor units."),
    (CounterMetricFamily, "settlements", "rounds", "Bets settled."),
)


async def ledger_metrics(database: Database, games: Mapping[str, Game]) -> list[Metric]:
    async with database.transaction("REPEATABLE READ") as tx:
        totals = await read_totals(tx)
        rejections = await read_rejections(tx)
        repeats = await read_repeats(tx)
        games = await all_games(tx, games)
        entries = returns(totals, games)
        watched = await monitor_metrics(tx, games, entries[:MAX_CURRENCY_SERIES])
    refused = CounterMetricFamily("fairsettle_rejections", "Messages refused.", labels=["reason"])
    for reason in Reason:
        refused.add_metric([reason.value], rejections.get(reason, 0))
    return [
        *_money(entries),
        *_rounds(outcome_counts(totals, games)),
        *watched,
        refused,
        CounterMetricFamily("fairsettle_repeats", "Bets sent again and not answered.", repeats),
    ]


def _money(entries: list[Return]) -> Iterator[Metric]:
    for kind, name, attribute, meaning in _PER_CURRENCY:
        family = kind(f"fairsettle_{name}", meaning, labels=["game", "currency"])
        for entry in entries[:MAX_CURRENCY_SERIES]:
            family.add_metric([entry.game, entry.currency], getattr(entry, attribute))
        yield family
    yield GaugeMetricFamily(
        "fairsettle_currencies_omitted",
        "Pairs of game and currency, the least played, that are past the cap on series.",
        len(entries[MAX_CURRENCY_SERIES:]),
    )


def _rounds(counts: list[OutcomeCount]) -> Iterator[Metric]:
    for name, attribute, meaning in (
        ("rounds", "rounds", "Rounds by their count of completed lines, or of hits."),
        ("rounds_expected", "expected_rounds", "The same, as the exact odds would have it."),
    ):
        family = CounterMetricFamily(f"fairsettle_{name}", meaning, labels=["game", "count"])
        for entry in counts:
            family.add_metric([entry.game, str(entry.count)], getattr(entry, attribute))
        yield family
