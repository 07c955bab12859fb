"""A large hall from its close to its last payout, against as many solo bets as it has cards."""

import json
import statistics
import time
import uuid

from benchmarks.bets import PARTITIONS, Bets
from benchmarks.drain import drain, peak_mb
from benchmarks.report import Row, at_most, require
from benchmarks.stack import preload
from worker.core.games.strips import STRIP
from worker.local.process import holds_within

# Each hall is a game, and the cards to a ticket.
_STRIPS, _SIXES, _SINGLES = ("hall90-strips.v1", STRIP), ("hall90.v1", STRIP), ("hall90.v1", 1)
_MOST = {_STRIPS: 1, _SIXES: 1, _SINGLES: 1.5}  # times the solo bets' time
_MOST_MB = 400
_LIMIT_SECONDS = 600
# Far enough ahead that the worker wakes for it, as it does for a sale that ends on time.
_END_SALE = "UPDATE draws SET due_at = now() + interval '2 s' RETURNING due_at"
_PAID = "SELECT count(*), sum(payout_minor) FROM verdicts WHERE draw_id = $1 AND reason IS NULL"


def measure(stack, sizes):
    cards, solo, halls = sizes.hall_cards, [], {hall: [] for hall in _MOST}
    for turn in range(sizes.turns):
        bets = Bets(sizes.players, all_paid=True)
        with stack.site(bets.seeds) as site:
            solo.append(drain(site, bets.take(cards)).seconds)
        for hall in reversed(halls) if turn % 2 else halls:
            with stack.site({}) as site:
                halls[hall].append(_hall(site, cards, *hall))
    solo_seconds = statistics.median(solo)
    yield Row(f"{cards:,} solo bets", f"{solo_seconds:.2f} s")
    medians = {}
    for hall, results in halls.items():
        (game, per_ticket), (times, peaks) = hall, zip(*results, strict=True)
        medians[hall] = seconds = statistics.median(times)
        figure = f"{seconds:.2f} s ({min(times):.2f} to {max(times):.2f})"
        yield Row(f"{cards:,} cards of {game}, {per_ticket} to a ticket", figure)
        yield at_most("its time against the solo bets'", seconds / solo_seconds, _MOST[hall])
        yield at_most("the worker's peak RSS", max(peaks), _MOST_MB, "{:.0f} MB")
    yield at_most("strips' time against six loose cards'", medians[_STRIPS] / medians[_SIXES], 1)


def _hall(site, cards, game, per_ticket):
    """Returns the seconds from the end of the sale until the last payout is visible, and memory."""
    draw = site.ask("draws", "open", "--game", game, "--currency", "EUR", "--price", 25)
    counts = [min(per_ticket, cards - first) for first in range(0, cards, per_ticket)]
    preload(site, site.topics.bets, (_ticket(draw, *each) for each in enumerate(counts)))
    worker = site.start_worker()
    site.drain(_LIMIT_SECONDS)
    _await(site, "SELECT WHERE NOT EXISTS (SELECT FROM tickets WHERE NOT acknowledged)")
    site.script("CHECKPOINT")  # as before a drain
    ((closed_at,),) = site.sql(_END_SALE)
    _await(site, "SELECT FROM draws WHERE step = 3")
    seconds = site.last_written_at(site.topics.payouts) - closed_at.timestamp()
    require(closed_at.timestamp() + seconds < time.time(), "the hall's times are out of order")
    paid = tuple(site.sql(_PAID, draw["draw_id"])[0])
    require(paid == (len(counts), 25 * cards * 9666 // 10_000), f"the hall paid {paid}")
    return seconds, peak_mb(worker.pid)


def _await(site, query):
    require(holds_within(_LIMIT_SECONDS, lambda: site.sql(query)), f"this stayed empty: {query}")


def _ticket(draw, number, cards):
    player = f"player-{number}"
    ticket = {
        **{"contract": 2, "wallet_id": "main", "bet_id": str(uuid.uuid4()), "player_id": player},
        **{name: draw[name] for name in ("draw_id", "game", "currency")},
        **{"client_seed": uuid.uuid4().hex[:16], "cards": cards, "stake_minor": 25 * cards},
    }
    return player.encode(), json.dumps(ticket).encode(), number % PARTITIONS
