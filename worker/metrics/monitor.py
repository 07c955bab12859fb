"""The monitor's findings, over all wallets. No label names a player."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from prometheus_client.core import GaugeMetricFamily, Metric

from worker.core.drift.checks import Check
from worker.core.drift.states import evidence_ratio
from worker.core.drift.watch import game_keys
from worker.core.games.catalog import Game
from worker.core.rtp.figures import Rtp
from worker.core.rtp.returns import Return
from worker.stores.ledger import monitor as store
from worker.stores.ledger.alarms import ringing
from worker.stores.ledger.figures import windows
from worker.stores.postgres.database import Transaction

PER_WINDOW = (
    ("rtp_window_ratio", "observed_rtp", "Payouts over stakes."),
    ("rtp_window_expected_ratio", "expected_rtp", "The exact RTP for the stakes played."),
    ("rtp_window_tolerance_ratio", "tolerance", "Half the width of the 1.96-sigma band."),
)


async def monitor_metrics(
    tx: Transaction, games: Mapping[str, Game], shown: Sequence[Return]
) -> list[Metric]:
    open_alarms = await ringing(tx)
    alarm = GaugeMetricFamily(
        "fairsettle_drift_alarm", "1 until it is acknowledged.", labels=["check", "game"]
    )
    for labels in sorted({(check.value, game) for check in Check for game in games} | open_alarms):
        alarm.add_metric(labels, labels in open_alarms)

    keys = {key: (check.value, game) for game in games for check, key in game_keys(game).items()}
    evidence = await evidence_gauge(
        tx, "drift_evidence_ratio", ["check", "game"], keys, open_alarms
    )

    passed_at, lag = await store.progress(tx)
    return [
        alarm,
        evidence,
        *_windows(await windows(tx), shown),
        GaugeMetricFamily(
            "fairsettle_monitor_last_pass_timestamp_seconds", "When a pass last ended.", passed_at
        ),
        GaugeMetricFamily("fairsettle_monitor_lag_offsets", "Recorded, not yet watched.", lag),
    ]


async def evidence_gauge(
    tx: Transaction,
    name: str,
    label_names: Sequence[str],
    keys: Mapping[str, tuple[str, ...]],
    open_alarms: Collection[tuple[str, ...]],
) -> Metric:
    """Makes a series of each state key's evidence ratio, which is 1 while its alarm is open.

    The state alone would not show that: one wallet's alarm leaves its game's state as it was.
    """
    state = await store.read_state(tx, keys)
    gauge = GaugeMetricFamily(
        f"fairsettle_{name}",
        "How near a check is to firing, which it does at 1.",
        labels=label_names,
    )
    for key, labels in keys.items():
        gauge.add_metric(
            labels, 1 if labels in open_alarms else evidence_ratio(state.get(key, b""))
        )
    return gauge


def _windows(
    found: Mapping[tuple[str, str], Mapping[str, Rtp]], shown: Sequence[Return]
) -> Iterator[Metric]:
    for name, attribute, meaning in PER_WINDOW:
        family = GaugeMetricFamily(
            f"fairsettle_{name}", meaning, labels=["game", "currency", "window"]
        )
        for entry in shown:
            for window, rtp in sorted(found.get((entry.game, entry.currency), {}).items()):
                family.add_metric([entry.game, entry.currency, window], getattr(rtp, attribute))
        yield family
