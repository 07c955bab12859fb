"""A wallet that keeps betting through every fault, and is not always well behaved."""

import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from tests.harness.wallet import cancel_of, on_contract_2, record

FLAWS = (
    {"client_seed": ""},
    {"stake_minor": 0},
    {"game": "roulette"},
    {"server_seed_hash": "0" * 64},
    {"player_id": "an impostor"},
    {"game": "keno80.v1", "picks": [7, 7]},
    {"game": "keno80.v1", "picks": [81]},
)
PARTITIONS = [(), (0,), (1,)]  # the player's own, or another
_WATCHED = 2000
_TICKETS = 0.04


class Traffic:
    def __init__(self, site, bets_per_second, tick_seconds, hall=None):
        self.lock = threading.Lock()
        """Held by whoever uses the wallet, and to keep the topic still."""
        self.sent = 0
        self.watched = {}
        """Some of the bets, by id, until they are known to have been archived."""
        self.archived = []
        self.resent_archived = 0
        self.resending_watched = False
        self._site, self._hall = site, hall
        self._tick_seconds = tick_seconds
        self._per_tick = round(bets_per_second * tick_seconds)
        self.reconnect()
        self._recent = deque(maxlen=2000)
        self._unsent = []
        self._stop = threading.Event()
        self._thread = ThreadPoolExecutor(1)
        self._running = self._thread.submit(self._run)

    def reconnect(self):
        """A producer's sequence numbers mean nothing to a recreated topic."""
        options = {"linger_ms": 2, "topic_metadata_refresh_interval_ms": 1000}
        self._producer = self._site.kafka.producer(**options)

    def stop(self):
        self._stop.set()
        self._running.result()
        self._thread.shutdown()

    def send(self, count):
        with self.lock:
            self._send([self._next_record() for _ in range(count)])

    def resend_archived(self, count):
        with self.lock:
            self._send([self._archived_again() for _ in range(count)])

    def _send(self, records):
        self._site.send(records, self._producer)
        self.sent += len(records)
        for bet in self._unsent:
            if len(self.watched) < _WATCHED:
                self.watched[bet["bet_id"]] = bet
        self._unsent.clear()

    def _run(self):
        while not self._stop.wait(self._tick_seconds):
            self.send(self._per_tick)

    def _next_record(self):
        wallet = self._site.wallet
        if self._hall and wallet.random.random() < _TICKETS:
            return self._hall.next_record()
        random, roll = wallet.random, wallet.random.random()
        if roll < 0.005:
            return (None, random.choice([b"", b"{", b"\xff\xfe", None]))
        if roll < 0.015:
            return record(wallet.bet() | random.choice(FLAWS))
        if roll < 0.045 and self._recent:
            return self._again(random.choice(self._recent))
        if roll < 0.055 and self._recent:
            late = self._recent[-random.randint(1, min(20, len(self._recent)))]
            return record(cancel_of(late), *random.choice(PARTITIONS))
        if roll > 0.99 and self.archived:
            return self._archived_again()
        if roll > 0.7 and self.resending_watched and (watched := list(self.watched.values())):
            return self._again(random.choice(watched))
        self._recent.append(self._new_bet())
        if roll < 0.06:  # the bet itself comes later, as a repeat, or never
            return record(cancel_of(self._recent[-1]), *random.choice(PARTITIONS))
        if roll < 0.25:
            self._unsent.append(self._recent[-1])
        return record(self._recent[-1])

    def _again(self, bet):
        """The same, with another stake, or under another id."""
        random = self._site.wallet.random
        change = random.choice([{}, {}, {"stake_minor": 77}, {"bet_id": f"{bet['bet_id']}+"}])
        if "contract" in bet:
            change |= {"metadata": {"again": True}, "expires_at": _in(3600)}
        return record(bet | change, *random.choice(PARTITIONS))

    def _archived_again(self):
        random = self._site.wallet.random
        bet = random.choice(self.archived)
        self.resent_archived += 1
        if random.random() < 0.1:
            return record(cancel_of(bet), *random.choice(PARTITIONS))
        return self._again(bet)

    def _new_bet(self):
        wallet, random = self._site.wallet, self._site.wallet.random
        bet = random.choices([wallet.bet, wallet.keno_bet, wallet.stake_bet], [3, 1, 1])[0]()
        if random.random() < 0.7:
            return bet
        return on_contract_2(
            bet,
            expires_at=_in(random.choice([-1, 0.05, 3, *[3600] * 20])),
            round_id=f"round of {bet['bet_id']}",
            funding=random.choice(["cash", "bonus", "free"]),
            metadata={"session": random.randrange(10**6), "note": random.choice(["", "é\t"])},
        )


def _in(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()
