"""RTP, evidence and alarms by wallet. Each has a cap, and a series counts what it left out."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric

from worker.core.drift.watch import wallet_keys
from worker.metrics.monitor import PER_WINDOW, evidence_gauge
from worker.stores.ledger.alarms import ringing_wallets
from worker.stores.ledger.wallet_figures import WalletFigures, read_wallet_figures
from worker.stores.postgres.database import Transaction

MAX_ALARM_SERIES = 500


async def wallet_metrics(tx: Transaction) -> list[Metric]:
    """Reads the wallets' series.

    An open alarm gets one even if its wallet's RTP is past the cap.
    """
    open_alarms, alarms_omitted = await ringing_wallets(tx, MAX_ALARM_SERIES)
    labels = ["wallet", "check", "game"]
    alarm = GaugeMetricFamily(
        "fairsettle_wallet_drift_alarm", "1 until it is acknowledged, then absent.", labels=labels
    )
    for each in open_alarms:
        alarm.add_metric(each, 1)

    figures = await read_wallet_figures(tx)
    keys = {
        key: (wallet_id, check.value, game)
        for wallet_id, game in dict.fromkeys(book[:2] for book, _ in figures.windows)
        for check, key in wallet_keys(game, wallet_id).items()
    }
    return [
        alarm,
        GaugeMetricFamily(
            "fairsettle_wallet_alarms_omitted",
            "Wallets' open alarms, by check and game, that are past the cap on series.",
            alarms_omitted,
        ),
        await evidence_gauge(tx, "wallet_drift_evidence_ratio", labels, keys, set(open_alarms)),
        *_windows(figures),
        GaugeMetricFamily(
            "fairsettle_wallets_omitted",
            "Wallets that have played and are past the cap on RTP series.",
            figures.wallets_omitted,
        ),
        GaugeMetricFamily(
            "fairsettle_wallet_currencies_omitted",
            "Combinations of wallet, game and currency that are past the cap on RTP series.",
            figures.books_omitted,
        ),
    ]


def _windows(figures: WalletFigures) -> Iterator[Metric]:
    for name, attribute, meaning in PER_WINDOW:
        family = GaugeMetricFamily(
            f"fairsettle_wallet_{name}", meaning, labels=["wallet", "game", "currency", "window"]
        )
        for (book, window), rtp in figures.windows.items():
            family.add_metric([*book, window], getattr(rtp, attribute))
        yield family
