"""The body of /v1/values: what a settled bet was worth, ball by ball."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from worker.core.events.answers import Adjustment, Payout
from worker.core.games.catalog import Game
from worker.core.pricing.balls import PricingError
from worker.core.pricing.solo import Solo
from worker.web.replies import RequestError


class Values(TypedDict):
    """`value_path` is the bet's worth per unit staked, before the first ball and after each."""

    balls: list[int]
    value_path: list[float]


def values_body(
    payout: Payout, adjustments: Sequence[Adjustment], games: Mapping[str, Game]
) -> Values:
    if payout.draw_id:
        raise RequestError(404, "this is a ticket; ask for its draw, with ?values=true")
    if payout.game not in games:
        raise RequestError(404, "this worker does not know the bet's game")
    # An adjustment carries the round as it should have been drawn.
    outcome = (max(adjustments, key=lambda each: each.sequence, default=None) or payout).outcome
    try:
        solo = Solo(games[payout.game], outcome.card or payout.picks or (), outcome.balls)
    except PricingError as error:
        raise RequestError(409, f"the recorded round is not one of its game: {error}") from None
    return {"balls": outcome.balls, "value_path": [float(value) for value in solo.path()]}
