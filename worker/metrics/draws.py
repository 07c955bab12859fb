"""Shared draws: their RTP, and whether any is overdue."""

from collections.abc import Sequence
from datetime import UTC, datetime
from fractions import Fraction

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from worker.core.draws.record import WAITING_FOR
from worker.core.rtp.figures import KENO_DRAWS
from worker.core.rtp.returns import Return
from worker.stores.ledger.draws import DrawTotal, Unfinished
from worker.stores.ledger.pots import Balance


def draw_returns(totals: Sequence[DrawTotal]) -> list[Return]:
    """Converts shared draws' totals to RTP figures, counting a ticket as a round.

    Their theoretical RTP is the expected one, which allows for guarantees, jackpots and caps.
    """
    return [
        Return(
            t.game, t.currency, t.tickets, t.sales_minor, t.prizes_minor, Fraction(t.expected_minor)
        )
        for t in totals
    ]


def prize_metrics(totals: Sequence[DrawTotal], pots: Sequence[Balance]) -> list[Metric]:
    labels = ["game", "currency"]
    held = GaugeMetricFamily("fairsettle_jackpot_minor", "A pot, held for players.", labels=labels)
    for pot in pots:
        held.add_metric([pot.pot, pot.currency], pot.amount_minor)
    guarantees, jackpots = (
        CounterMetricFamily(f"fairsettle_{name}_paid_minor", meaning, labels=labels)
        for name, meaning in (
            ("guarantees", "What guarantees added to halls' prizes."),
            ("jackpots", "What pots paid."),
        )
    )
    for total in totals:
        if not total.game.endswith(KENO_DRAWS):
            guarantees.add_metric([total.game, total.currency], total.guarantees_minor)
            jackpots.add_metric([total.game, total.currency], total.jackpots_minor)
    return [held, guarantees, jackpots]


def draw_metrics(totals: Sequence[DrawTotal], unfinished: Sequence[Unfinished]) -> list[Metric]:
    settled = CounterMetricFamily(
        "fairsettle_draws_settled", "Shared draws settled.", labels=["game", "currency"]
    )
    for total in totals:
        settled.add_metric([total.game, total.currency], total.draws)
    count = GaugeMetricFamily(
        "fairsettle_draws_unfinished", "Draws, by their next step.", labels=["waiting_for"]
    )
    overdue = GaugeMetricFamily(
        "fairsettle_draw_overdue_seconds",
        "The longest that any draw has waited for this step, since it fell due.",
        labels=["waiting_for"],
    )
    now = datetime.now(UTC)
    for step, name in WAITING_FOR.items():
        waits = [(now - draw.due_at).total_seconds() for draw in unfinished if draw.step == step]
        count.add_metric([name], len(waits))
        overdue.add_metric([name], max([0, *waits]))
    return [settled, count, overdue]
