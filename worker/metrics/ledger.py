"""Metrics read from the ledger at each scrape: they survive restarts and agree on every replica."""

from collections import Counter
from collections.abc import Iterator, Mapping

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from worker.events.answers import Reason
from worker.games.catalog import Game
from worker.ledger.database import Database
from worker.ledger.totals import read_rejections, read_repeats, read_totals
from worker.settlement.totals import Return, Total, TotalKey, returns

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
    refused = CounterMetricFamily("fairsettle_rejections", "Messages refused.", labels=["reason"])
    for reason in Reason:
        refused.add_metric([reason.value], rejections.get(reason, 0))
    return [
        *_money(returns(totals, games)),
        _rounds(totals),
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


def _rounds(totals: Mapping[TotalKey, Total]) -> Metric:
    rounds: Counter[tuple[str, int]] = Counter()
    for key, total in totals.items():
        rounds[key.game, key.outcome_count] += total.rounds
    family = CounterMetricFamily(
        "fairsettle_rounds", "Rounds by their count of completed lines.", labels=["game", "count"]
    )
    for (game, count), played in sorted(rounds.items()):
        family.add_metric([game, str(count)], played)
    return family
