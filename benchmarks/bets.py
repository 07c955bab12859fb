"""Seeds and bets that are the same on every run, and cheap enough to make by the million."""

import random

from worker.core.events.seeds import Seed
from worker.core.fair.draw import commitment

PARTITIONS = 4
MANY_PARTITIONS = 32
_STAKES = (10, 25, 50, 100, 100, 250, 500, 1000)
_BET = (
    b'{"bet_id":"%s","wallet_id":"main","player_id":"%s","stake_minor":%d,"currency":"EUR",'
    b'"server_seed_hash":"%s","client_seed":"%s","nonce":%d}'
)


def seeds_of(players):
    """By commitment."""
    source = random.Random("seeds")
    seeds = (Seed("main", f"player-{n}", source.randbytes(32).hex()) for n in range(players))
    return {commitment(seed.secret): seed for seed in seeds}


class Bets:
    def __init__(self, players, partitions=PARTITIONS):
        self._partitions = partitions
        self.seeds = seeds_of(players)
        self._players = [(s.player_id.encode(), name.encode()) for name, s in self.seeds.items()]
        self._nonces = [0] * players
        self._random = random.Random("bets")
        self._made = 0

    def take(self, count):
        """The next (key, value, partition). Each player bets once, and then they bet at random."""
        players = len(self._players)
        for _ in range(count):
            number = self._made if self._made < players else self._random.getrandbits(48) % players
            self._made += 1
            yield self._bet_by(number)

    def one_each(self):
        """The next bet of every player."""
        return map(self._bet_by, range(len(self._players)))

    def _bet_by(self, number):
        bits = self._random.getrandbits
        self._nonces[number] += 1
        player, name = self._players[number]
        h = b"%032x" % bits(128)
        bet_id = b"%s-%s-4%s-a%s-%s" % (h[:8], h[8:12], h[13:16], h[17:20], h[20:])
        value = _BET % (bet_id, player, _STAKES[bits(3)], name, name[:16], self._nonces[number])
        return player, value, number % self._partitions
