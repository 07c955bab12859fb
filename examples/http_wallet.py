"""A whole wallet over HTTP, to be copied. It needs only Python: no Kafka, and no fairsettle.

It keeps its books in SQLite, and can be killed at any line. Amounts are whole minor units.
"""

import http.client
import json
import os
import sqlite3
import sys
import time
import uuid
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

TABLES = """
CREATE TABLE IF NOT EXISTS seeds (commitment PRIMARY KEY, player_id, client_seed, nonce);
CREATE TABLE IF NOT EXISTS bets (bet_id PRIMARY KEY, message, is_open);
CREATE TABLE IF NOT EXISTS entries (id PRIMARY KEY, player_id, amount_minor TEXT);
CREATE TABLE IF NOT EXISTS feed (cursor);
INSERT INTO feed SELECT '' WHERE NOT EXISTS (SELECT * FROM feed);
"""


class Wallet:
    def __init__(self, address: str, wallet_id: str, token: str, books: str) -> None:
        self.address, self.wallet_id, self.token = address, wallet_id, token
        self.db = sqlite3.connect(books, timeout=30)
        self.db.executescript(TABLES)

    def ask(self, method: str, path: str, body: dict | None = None) -> tuple[int, dict]:
        """Every request is safe to repeat, so it repeats until the worker says yes or no."""
        while True:
            with suppress(OSError, http.client.HTTPException):
                status, reply = self.ask_once(method, path, body)
                if status < 500 and status != 429:
                    return status, json.loads(reply)
            time.sleep(0.25)

    def ask_once(self, method: str, path: str, body: dict | None) -> tuple[int, bytes]:
        headers = {"Authorization": f"Bearer {self.token}"}
        with closing(http.client.HTTPConnection(self.address, timeout=40)) as connection:
            connection.request(method, path, body and json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, response.read()

    def add_seed(self, commitment: str, player_id: str, client_seed: str) -> None:
        """Call it once the player has seen the commitment, and has then chosen a client seed."""
        with self.db:
            row = commitment, player_id, client_seed
            self.db.execute("INSERT INTO seeds VALUES (?, ?, ?, 0)", row)

    def take_bet(self, commitment: str, stake_minor: int) -> dict:
        """Uses up a nonce, takes the stake and stores the bet: all three or none."""
        with self.db:
            query = "UPDATE seeds SET nonce = nonce + 1 WHERE commitment = ? RETURNING *"
            _, player_id, client_seed, nonce = self.db.execute(query, [commitment]).fetchone()
            bet = {
                **{"contract": 2, "wallet_id": self.wallet_id, "bet_id": str(uuid.uuid4())},
                **{"player_id": player_id, "game": "bingo75.v1", "currency": "EUR"},
                **{"server_seed_hash": commitment, "client_seed": client_seed, "nonce": nonce},
                "stake_minor": str(stake_minor),
                "expires_at": (datetime.now(UTC) + timedelta(minutes=1)).isoformat(),
            }
            self.store_bet(bet)
        return bet

    def store_bet(self, bet: dict) -> None:
        if not 0 < int(bet["stake_minor"]) <= self.balance(bet["player_id"]):
            raise ValueError("the stake must be from 1 to the player's balance")
        self.db.execute("INSERT INTO bets VALUES (?, ?, true)", (bet["bet_id"], json.dumps(bet)))
        self.enter(f"stake/{bet['bet_id']}", bet["player_id"], -int(bet["stake_minor"]))

    def send(self, bet: dict, wait_seconds: float = 5) -> dict:
        """Returns the verdict, or `pending`. The stake stays taken until there is a verdict."""
        status, answer = self.ask("POST", f"/v1/bets?wait={wait_seconds}", bet)
        if status >= 400:
            raise RuntimeError(answer["detail"])
        with self.db:
            self.apply(answer)
        return answer

    def resend(self) -> None:
        """Run it at every start: a bet may have been stored, and never sent."""
        for (message,) in self.db.execute("SELECT message FROM bets WHERE is_open").fetchall():
            self.send(json.loads(message), wait_seconds=0)

    def follow(self, wait_seconds: float = 25) -> dict:
        """Applies a page of the feed. One process should call this in a loop, for ever."""
        ((cursor,),) = self.db.execute("SELECT cursor FROM feed")
        path = f"/v1/answers/{quote(self.wallet_id, safe='')}?wait={wait_seconds}&cursor={cursor}"
        status, page = self.ask("GET", path)
        if status != 200:
            raise RuntimeError(page["detail"])
        with self.db:
            for event in page["events"]:
                self.apply(event)
            self.db.execute("UPDATE feed SET cursor = ?", [page["cursor"]])
        return page

    def apply(self, event: dict) -> None:
        """Moves the money of an event once, whether a call or the feed brought it, or both."""
        if event["type"] not in ("payout", "adjustment") and not event.get("refund"):
            return
        query = "UPDATE bets SET is_open = false WHERE bet_id = ? RETURNING message"
        for (message,) in self.db.execute(query, [event["bet_id"]]).fetchall():  # only our own
            bet = json.loads(message)
            amount = bet["stake_minor"] if event["type"] == "rejection" else event["amount_minor"]
            self.enter(event["event_id"], bet["player_id"], int(amount))

    def enter(self, entry_id: str, player_id: str, amount_minor: int) -> None:
        row = entry_id, player_id, str(amount_minor)  # as text, since it may not fit 64 bits
        self.db.execute("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", row)

    def balance(self, player_id: str) -> int:
        rows = self.db.execute("SELECT amount_minor FROM entries WHERE player_id = ?", [player_id])
        return sum(int(amount) for (amount,) in rows)


def play(wallet: Wallet, player_id: str) -> None:
    wallet.resend()
    _, pair = wallet.ask("POST", "/v1/seeds/pair", {"player_id": player_id})
    active, upcoming = pair["active"]["commitment"], pair["next"]["commitment"]
    print(f"Commitment {active}\nNext commitment {upcoming}")
    wallet.add_seed(active, player_id, input("Your client seed: "))
    with wallet.db:
        wallet.enter(f"deposit/{uuid.uuid4()}", player_id, 1000)

    bet = wallet.take_bet(active, 250)
    while (verdict := wallet.send(bet))["type"] == "pending":
        print("No answer yet")
    if verdict["type"] == "payout":
        print(f"\nCard {verdict['outcome']['card']} pays {verdict['amount_minor']}")
    while wallet.follow(wait_seconds=0)["more"]:
        pass
    print(f"{player_id} has {wallet.balance(player_id)}")

    rotation = {"next_commitment": upcoming, "after_nonce": bet["nonce"]}
    _, seeds = wallet.ask("POST", f"/v1/seeds/{active}/rotate", rotation)
    print(f"Revealed {seeds['revealed']['server_seed']}")


if __name__ == "__main__":
    name, _, secret = os.environ["FAIRSETTLE_WALLET_TOKENS"].split(",")[0].partition("=")
    play(Wallet(os.environ["FAIRSETTLE_HTTP"], name, secret, books=sys.argv[1]), sys.argv[2])
