"""When a closed draw may be refunded: only if its beacon can be shown never to give its round.

Anyone can work out a closed draw's result once the round is out. So a relay that is down, or that
names another key, is no ground by itself: the house chooses its relays.

A draw that has `latest_at_close` has proved its chain. So only a draw that release 0.2.0 closed
can be stuck in this way.
"""

from datetime import datetime

from worker.core.draws.beacon import QUICKNET, Beacon

_FAR_OFF_SECONDS = 3600


def is_proved(beacon: Beacon) -> bool:
    """Whether the chain is known to be real."""
    return bool(beacon.signature or beacon.latest_at_close) or beacon.chain == QUICKNET


def why_stuck(beacon: Beacon, now: datetime) -> str | None:
    """Why the draw cannot play, going by the beacon's `real_chain`. None if that is not shown."""
    named, real = beacon.chain, beacon.real_chain
    if is_proved(beacon):
        return None
    if not named.has_valid_key():
        return "its beacon's key is not a valid key"
    if real is None or real == named:
        return None
    if named.public_key == QUICKNET.public_key and real != QUICKNET:
        return None
    if named.public_key != real.public_key:
        is_same_chain = (named.genesis, named.period_seconds) == (real.genesis, real.period_seconds)
        return "its beacon's key is not the chain's" if is_same_chain else None
    is_far_off = real.due_second(beacon.round) > now.timestamp() + _FAR_OFF_SECONDS
    return (
        "its beacon's timing is not the chain's, and its round is far off" if is_far_off else None
    )


def rests_on_a_relay(beacon: Beacon) -> bool:
    """Whether `why_stuck` takes a relay's word for the real chain."""
    return beacon.real_chain not in (None, QUICKNET)
