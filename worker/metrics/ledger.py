"""Metrics read from the ledger at each scrape: they survive restarts and agree on every replica."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from worker.core.events.answers import Reason
from worker.core.games.catalog import Game
from worker.core.rtp.returns import OutcomeCount, Return, outcome_counts, returns
from worker.core.rtp.totals import add_together
from worker.metrics.draws import draw_metrics, draw_returns, prize_metrics
from worker.metrics.monitor import monitor_metrics
from worker.metrics.wallets import wallet_metrics
from worker.stores.ledger import draws
from worker.stores.ledger.figures import read_sums
from worker.stores.ledger.monitor import readable_games
from worker.stores.ledger.pots import read_balances
from worker.stores.ledger.totals import read_rejections, read_repeats
from worker.stores.postgres.database import Database

# Currencies are the wallets' input, so the series that carry one are capped.
MAX_CURRENCY_SERIES = 100

_RATIOS = (
    ("rtp_observed_ratio", "observed", "Payouts over stakes, for all time."),
    ("rtp_theoretical_ratio", "theoretical", "The exact RTP of the rules."),
    ("rtp_expected_ratio", "expected", "The exact RTP after rounding down, for the stakes played."),
)
_SUMS = (
    ("stakes", "_minor", "stake_minor", "Stakes settled, in minor units."),
    ("payouts", "_minor", "payout_minor", "Amounts paid, in minor units."),
    ("settlements", "", "rounds", "Bets settled."),
)
_TAKEN_BACK = "What replays have taken back. Subtract it from {}_total for the net figure."
_BOOK = ("game", "currency")


async def ledger_metrics(database: Database, games: Mapping[str, Game]) -> list[Metric]:
    """Reads the ledger's metrics from one snapshot.

    Gauges are net of what replays took back. Counters are gross, because Prometheus reads any fall
    as a reset.
    """
    async with database.transaction("REPEATABLE READ") as tx:
        totals, taken_back = await read_sums(tx)
        rejections = await read_rejections(tx)
        repeats = await read_repeats(tx)
        games = await readable_games(tx, games)
        gross_totals = add_together(totals, taken_back)
        gross = returns(gross_totals, games)
        shown = gross[:MAX_CURRENCY_SERIES]
        books = {(entry.game, entry.currency) for entry in shown}
        net = {(entry.game, entry.currency): entry for entry in returns(totals, games)}
        played = [entry for book, entry in net.items() if book in books]
        watched = await monitor_metrics(tx, games, played) + await wallet_metrics(tx)
        of_draws = (await draws.read_totals(tx))[:MAX_CURRENCY_SERIES]
        watched += draw_metrics(of_draws, await draws.unfinished(tx))
        watched += prize_metrics(of_draws, (await read_balances(tx))[:MAX_CURRENCY_SERIES])
    drawn = draw_returns(of_draws)
    net |= {(entry.game, entry.currency): entry for entry in drawn}
    return [
        *_ratios(played + drawn),
        *_sums(shown + drawn, net),
        GaugeMetricFamily(
            "fairsettle_currencies_omitted",
            "Pairs of game and currency, the least played, that are past the cap on series.",
            len(gross) - len(shown),
        ),
        *_rounds(outcome_counts(gross_totals, games)),
        *watched,
        *_rejections(rejections),
        CounterMetricFamily("fairsettle_repeats", "Bets sent again and not answered.", repeats),
    ]


def _ratios(entries: list[Return]) -> Iterator[Metric]:
    for name, attribute, meaning in _RATIOS:
        family = GaugeMetricFamily(f"fairsettle_{name}", meaning, labels=_BOOK)
        for entry in entries:
            family.add_metric([entry.game, entry.currency], getattr(entry, attribute))
        yield family


def _sums(gross: list[Return], net: Mapping[tuple[str, str], Return]) -> Iterator[Metric]:
    for name, unit, attribute, meaning in _SUMS:
        counted, taken_back = _counter_pair(name, unit, meaning, _BOOK)
        for entry in gross:
            book, amount = (entry.game, entry.currency), getattr(entry, attribute)
            counted.add_metric(book, amount)
            taken_back.add_metric(book, amount - getattr(net.get(book, Return(*book)), attribute))
        yield from (counted, taken_back)


def _rejections(counts: Mapping[str, tuple[int, int]]) -> Iterable[Metric]:
    families = _counter_pair("rejections", "", "Messages refused.", ["reason"])
    for reason in Reason:
        for family, count in zip(families, counts.get(reason, (0, 0)), strict=True):
            family.add_metric([reason.value], count)
    return families


def _counter_pair(
    name: str, unit: str, meaning: str, labels: Sequence[str]
) -> tuple[CounterMetricFamily, CounterMetricFamily]:
    counted, taken_back = f"fairsettle_{name}{unit}", f"fairsettle_{name}_taken_back{unit}"
    return (
        CounterMetricFamily(counted, meaning, labels=labels),
        CounterMetricFamily(taken_back, _TAKEN_BACK.format(counted), labels=labels),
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
