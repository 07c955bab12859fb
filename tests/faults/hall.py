"""Shared draws in an arena: schedules on a beacon, their tickets, and the faults of a draw."""

import signal
import time
from collections import Counter, deque
from datetime import UTC, datetime
from functools import partial

from tests.faults import prizes
from tests.faults.draw_checker import TICKET_PREFIX
from tests.faults.history import read_draw_records
from tests.faults.rigged_worker import DRAW_STEPS, POT_STEPS
from tests.harness.relay import Relay
from tests.harness.wallet import cancel_of, record
from tests.services.draws.steps import PRICE, ticket

GAMES = ("hall90.v1", "keno80.v1", *prizes.POT_HALLS)
CURRENCY = "GBP"
_EVERY_SECONDS = 6
_SCHEDULED = {"keno80.v1": ("--prize-cap", 6 * PRICE + 1), "hall90-pot.v2": ("--ahead", 2)}
_UNSCHEDULED = ("hall75.v1", "hall90-pot.v1")
_BEACON_DELAY_SECONDS = 8
# The arena's short deadlines are there to make workers give up on each other quickly.
_PATIENT = {"timeout_seconds": 30}


class Hall(Relay):
    def __init__(self, site):
        super().__init__()
        self._site, self._sold = site, 0
        self._recent = deque(maxlen=2000)
        site.configure(games_dir=prizes.GAMES_DIR, **self.settings(_BEACON_DELAY_SECONDS))

    def ask(self, *arguments):
        return self._site.ask("draws", *arguments, **_PATIENT)

    def start(self):
        for game in GAMES:
            own = _SCHEDULED.get(game, ())
            self.ask("schedule", *terms(game), *own, "--every", f"{_EVERY_SECONDS}s")

    def stop(self):
        for game in GAMES:
            self.ask("schedule", "--stop", f"{game}-{CURRENCY}")

    def is_empty(self):
        return not self._site.sql("SELECT FROM draws WHERE step < 3")

    def next_record(self, draw=None):
        """A ticket, by default for a schedule's current draw. Or a repeat, or a cancel."""
        random = self._site.wallet.random
        roll, partition = random.random(), random.choice([(), (0,), (1,)])
        if roll < 0.15 and self._recent:
            earlier = random.choice([random.choice(self._recent), self._recent[-1]])
            return record(earlier if roll < 0.1 else cancel_of(earlier), *partition)
        self._sold += 1
        own = {"bet_id": f"{TICKET_PREFIX}{self._sold}", "player_id": f"holder-{self._sold % 500}"}
        draw = draw or current_draw(random.choice(GAMES))
        if draw["game"] in prizes.POT_HALLS:
            cards = random.choice([1, 1, 2, 6, 7])
            own |= {"cards": cards, "stake_minor": PRICE * cards}
        self._recent.append(ticket(draw, self._sold, currency=CURRENCY, **own))
        return record(cancel_of(self._recent[-1]) if roll < 0.18 else self._recent[-1], *partition)

    def counts(self):
        """A zero means that something went untested."""
        totals = self._site.sql("SELECT game, draws, tickets FROM draw_totals")
        draws = Counter({game: count for game, count, _ in totals})
        refunds = "SELECT sum(rejections) FROM rejection_totals WHERE reason = 'draw_cancelled'"
        return {
            "halls": draws["hall90.v1"],
            "keno draws": draws["keno80.v1@draws"],
            "tickets paid": sum(tickets for *_, tickets in totals),
            "tickets of cancelled draws": self._site.sql(refunds)[0][0] or 0,
            **prizes.counts(read_draw_records(self._site)),
        }


def terms(game):
    return "--game", game, "--currency", CURRENCY, "--price", PRICE


def current_draw(game):
    closes_at = datetime.fromtimestamp((time.time() // _EVERY_SECONDS + 1) * _EVERY_SECONDS, UTC)
    return {"game": game, "draw_id": f"{game}-{CURRENCY}-{closes_at:%Y%m%d-%H%M%S}"}


def _end_early(how, arena):
    """The command races a burst of tickets."""
    draw = arena.hall.ask("open", *terms(arena.random.choice(_UNSCHEDULED)), "--closes-in", "10s")
    with arena.traffic.lock:
        arena.site.send([arena.hall.next_record(draw) for _ in range(1500)])
    arena.hall.ask(how, draw["draw_id"], "--reason", "a fault run")


def _close_game(arena):
    """Races a burst of tickets and the game's schedule. A worker may have to finish the job."""
    site, game = arena.site, arena.random.choice(GAMES)
    why = (game, "--reason", "a fault run")
    draw = arena.hall.ask("open", *terms(game), "--closes-in", "10m")
    with arena.traffic.lock:
        site.send([arena.hall.next_record(draw) for _ in range(1500)])
    site.ask("games", "close", *why, **_PATIENT, **arena.random.choice([{}, {"vault_key": ""}]))
    arena.random.choice(arena.workers).kill()
    refusal = site.ask("draws", "open", *terms(game), expect=2, **_PATIENT)
    assert "is closed" in refusal
    site.ask("games", "open", *why, **_PATIENT)
    arena.heal()
    arena.wait_for(lambda: arena.hall.ask("show", draw["draw_id"])["state"] == "cancelled")


def lose_ticket_rows(arena):
    """Half of a draw's rows go, before or after it ends. It must wait for them to be restored."""
    site, hall = arena.site, arena.hall
    # An early close does not bring the beacon round forward, and the run must outlast that.
    draw = hall.ask("open", *terms(arena.random.choice(_UNSCHEDULED)), "--closes-in", "90s")
    of_draw = "FROM tickets WHERE draw_id = $1"
    with arena.traffic.lock:  # a ticket sent again while its row is gone would hold its partition
        site.send([hall.next_record(draw) for _ in range(300)])
        site.drain()
        arena.wait_for(
            lambda: not site.sql(f"SELECT {of_draw} AND NOT acknowledged", draw["draw_id"])
        )
        site.stop_workers()
        if ending := arena.random.choice(["close", "cancel", None]):
            hall.ask(ending, draw["draw_id"], "--reason", "a fault run")
        lost = site.sql(f"DELETE {of_draw} AND number % 2 = 0 RETURNING 1", draw["draw_id"])
        arena.heal()
        if ending:
            stall = f"lacks tickets of draw {draw['draw_id']}"
            arena.wait_for(lambda: any(stall in worker.output() for worker in arena.workers))
        mended = site.replay("--since-backup", "--apply", **_PATIENT)["mended"]
        assert mended["missing_draw"] == len(lost)
    if not ending:
        hall.ask("close", draw["draw_id"], "--reason", "a fault run")


def _bad_relay(arena):
    for mood in ("lying", "down"):
        arena.hall.mood, asked = mood, arena.hall.asked
        arena.wait_for(lambda asked=asked: arena.hall.asked > asked + 1)
    arena.hall.mood = "honest"


def _strike_at(step, number, arena):
    worker = arena.spring(step, number)
    if number == signal.SIGSTOP:
        arena.site.drain()
        worker.send_signal(signal.SIGCONT)
        worker.wait_until(lambda: worker.metric("partitions")[()] and worker.is_ready())


_STEPS = (*DRAW_STEPS, *POT_STEPS)
DRAW_FAULTS = {
    **{f"kill at {step}": partial(_strike_at, step, signal.SIGKILL) for step in _STEPS},
    **{f"freeze at {step}": partial(_strike_at, step, signal.SIGSTOP) for step in _STEPS},
    "close a draw": partial(_end_early, "close"),
    "cancel a draw": partial(_end_early, "cancel"),
    "close a game on sale": _close_game,
    "lost ticket rows": lose_ticket_rows,
    "bad relay": _bad_relay,
}
