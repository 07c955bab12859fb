"""Seeds and bets for tests, the same on every run."""

import hashlib
import json
import random
from collections import Counter


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def record(bet, *partition):
    """The bet as a Kafka record."""
    return (bet["player_id"].encode(), json.dumps(bet).encode(), *partition)


def on_contract_2(bet, **changes):
    return {"contract": 2, "game": "bingo75.v1"} | bet | changes


def cancel_of(bet):
    ids = {name: bet[name] for name in ("wallet_id", "bet_id", "player_id")}
    return {"contract": 2, "type": "cancel"} | ids


class Wallet:
    def __init__(self, seed=0, wallet_id="main"):
        self.wallet_id = wallet_id
        self.random = random.Random(f"{wallet_id}/{seed}")
        self.seeds = {}
        """Every seed ever made, as its import row, by commitment."""
        self.current = {}
        self._nonces = Counter()
        self._bets = 0

    def new_seed(self, player_id):
        secret = self.random.randbytes(32).hex()
        row = {"server_seed": secret, "player_id": player_id, "wallet_id": self.wallet_id}
        self.current[player_id] = sha256(secret)
        self.seeds[sha256(secret)] = row
        return row

    def seat(self, players):
        return [self.new_seed(f"p-{len(self.current)}") for _ in range(players)]

    def bet(self, player_id=None, **changes):
        player_id = player_id or f"p-{self.random.randrange(len(self.current))}"
        commitment = self.current[player_id]
        self._nonces[commitment] += 1
        self._bets += 1
        return {
            "bet_id": f"b-{self._bets}",
            "wallet_id": self.wallet_id,
            "player_id": player_id,
            "stake_minor": self.random.choice([1, 3, 10, 25, 100, 250, 999]),
            "currency": self.random.choice(["EUR", "EUR", "JPY"]),
            "server_seed_hash": commitment,
            "client_seed": f"chosen-by-{player_id}",
            "nonce": self._nonces[commitment],
        } | changes

    def keno_bet(self, spots=None, **changes):
        picks = self.random.sample(range(1, 81), spots or self.random.randint(1, 20))
        return self.bet(**{"game": "keno80.v1", "picks": picks} | changes)

    def stake_bet(self, **changes):
        """Keno on the second draw scheme."""
        game = f"keno40-{self.random.choice(['low', 'medium', 'high'])}.v1"
        picks = self.random.sample(range(1, 41), self.random.randint(1, 10))
        return self.bet(**{"game": game, "picks": picks} | changes)

    def bets(self, count):
        return [self.bet() for _ in range(count)]
