"""A last check on what `decide` has worked out, before any of it is recorded."""

from collections.abc import Iterable, Mapping

from worker.core.errors import HoldError, HoldReason
from worker.core.events.answers import Source, Verdict
from worker.core.events.grouping import solo_payouts
from worker.core.games.catalog import Game


def require_right_amounts(verdicts: Iterable[Verdict], games: Mapping[str, Game]) -> None:
    """Raises unless each payout is its stake times its paytable's multiplier, rounded down.

    It shares no code with what it checks, so one mistake cannot be in both. `draws.amounts` does
    the same for tickets.
    """
    tables = {(name, t.spots): t.pay100 for name, game in games.items() for t in game.tables()}
    for payout in solo_payouts(verdicts):
        pay100 = tables[payout.game, payout.spots][payout.outcome.count]
        rounded_off = int(payout.stake_minor) * pay100 - 100 * int(payout.amount_minor)
        if payout.pay100 != pay100 or not 0 <= rounded_off < 100:
            raise wrong_amount(payout.source, "its stake and multiplier")


def wrong_amount(source: Source, measure: str) -> HoldError:
    return HoldError(
        HoldReason.WRONG_AMOUNT,
        f"the amount for offset {source.offset} of partition {source.partition} does not fit "
        f"{measure}, and was not recorded; this is a bug: roll the release back",
    )
