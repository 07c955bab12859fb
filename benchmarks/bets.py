"""Seeds and bets that are the same on every run, and cheap enough to make by the million.

The bets are the manual's, under contract 2. A message is a tuple of key, value and partition.
"""

import random

from worker.core.events.seeds import Seed
from worker.core.fair.draw import commitment

PARTITIONS = 4
MANY_PARTITIONS = 32
BINGO, KENO = "bingo75.v1", "keno80.v1"

# Of every thousand messages:
_KENO = 150
_BONUS = 100
_REPEATED = 10
_EXPIRED = 5
_UNKNOWN_SEED = 3
_NONCE_REUSED = 2

_STAKES = (10, 25, 50, 100, 100, 250, 500, 1000)
_TOWNS = [town.encode() for town in ("Malmö", "São Paulo", "Kraków", "Αθήνα")]
_BET = (
    b'{"contract":2,"wallet_id":"%s","bet_id":"%s","player_id":"%s",%s,"stake_minor":"%d",'
    b'"currency":"EUR","server_seed_hash":"%s","client_seed":"%s","nonce":%d,'
    b'"expires_at":"%d-01-31T12:%02d:%02dZ","round_id":"r-%d","funding":"%s",'
    b'"metadata":{"session":"s-%s","town":"%s"}}'
)
_BINGO_FIELDS = b'"game":"%s"' % BINGO.encode()
_KENO_FIELDS = b'"game":"%s","picks":[%%s]' % KENO.encode()


class Refused(tuple):
    """A message that gets a rejection."""


class Repeat(tuple):
    """A message that was sent before, and gets no answer."""


def is_paid(message):
    return not isinstance(message, Refused | Repeat)


def seeds_of(players, wallets=("main",)):
    """By commitment. The players are dealt out to the wallets."""
    source = random.Random("seeds")
    seeds = (
        Seed(wallets[n % len(wallets)], f"player-{n}", source.randbytes(32).hex())
        for n in range(players)
    )
    return {commitment(seed.secret): seed for seed in seeds}


class Bets:
    """With `all_paid` there is no refusal or repeat, for a part that needs a payout for each."""

    def __init__(self, players, partitions=PARTITIONS, *, all_paid=False, wallets=("main",)):
        self._partitions, self._all_paid = partitions, all_paid
        self.seeds = seeds_of(players, wallets)
        self._players = [
            (seed.wallet_id.encode(), seed.player_id.encode(), name.encode())
            for name, seed in self.seeds.items()
        ]
        self._nonces = [0] * players
        self._random = random.Random("bets")
        self._made = 0
        self._to_repeat = None

    def take(self, count):
        """The next messages. Each player is paid once, and then they bet at random."""
        players = len(self._players)
        for _ in range(count):
            if self._made < players:
                yield self._bet_by(self._made)
            else:
                number = self._random.getrandbits(48) % players
                yield self._bet_by(number) if self._all_paid else self._message_by(number)

    def one_each(self):
        """The next bet of every player. All are paid."""
        return map(self._bet_by, range(len(self._players)))

    def _message_by(self, number):
        lot = self._random.getrandbits(32) % 1000
        if (lot := lot - _EXPIRED) < 0:
            return Refused(self._write(number, self._nonces[number] + 1, year=2020))
        if (lot := lot - _UNKNOWN_SEED) < 0:
            return Refused(self._write(number, 1, seed=b"%064x" % self._random.getrandbits(256)))
        if (lot := lot - _NONCE_REUSED) < 0:
            return Refused(self._write(number, self._nonces[number]))
        if lot >= _REPEATED:
            return self._bet_by(number)
        # The bet that is sent again is about a hundred messages old.
        earlier, self._to_repeat = self._to_repeat, None
        return Repeat(earlier) if earlier else self._bet_by(number)

    def _bet_by(self, number):
        self._nonces[number] += 1
        bet = self._write(number, self._nonces[number])
        self._to_repeat = self._to_repeat or bet
        return bet

    def _write(self, number, nonce, year=2099, seed=None):
        self._made += 1
        bits, made = self._random.getrandbits, self._made
        wallet, player, name = self._players[number]
        h = b"%032x" % bits(128)
        bet_id = b"%s-%s-4%s-a%s-%s" % (h[:8], h[8:12], h[13:16], h[17:20], h[20:])
        game = self._keno() if bits(32) % 1000 < _KENO else _BINGO_FIELDS
        funding = b"bonus" if bits(32) % 1000 < _BONUS else b"cash"
        value = _BET % (
            *(wallet, bet_id, player, game, _STAKES[bits(3)], seed or name, name[:16], nonce),
            *(year, *divmod(made // 1000 % 3600, 60), made, funding),
            *(name[16:24], _TOWNS[number // 7 % len(_TOWNS)]),
        )
        return player, value, number % self._partitions

    def _keno(self):
        picks = self._random.sample(range(1, 81), self._random.randint(4, 10))
        return _KENO_FIELDS % b",".join(b"%d" % pick for pick in picks)
