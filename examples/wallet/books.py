"""Balances, seeds and bets in SQLite. Each change is one transaction, so a crash loses nothing.

Amounts are stored as text and added in Python: SQLite turns a sum past 64 bits into a float.
"""

import json
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

EXPIRES_IN_SECONDS = 60

_TABLES = """
CREATE TABLE IF NOT EXISTS balances (
    player_id TEXT, currency TEXT, amount_minor TEXT NOT NULL,
    PRIMARY KEY (player_id, currency)
);
CREATE TABLE IF NOT EXISTS seeds (
    commitment TEXT PRIMARY KEY, player_id TEXT NOT NULL, client_seed TEXT,
    last_nonce INTEGER NOT NULL DEFAULT 0, closed INTEGER NOT NULL DEFAULT 0, server_seed TEXT
);
CREATE UNIQUE INDEX IF NOT EXISTS one_open_seed ON seeds (player_id) WHERE NOT closed;
-- The commitment that each player has been shown for their next rotation.
CREATE TABLE IF NOT EXISTS next_seeds (player_id TEXT PRIMARY KEY, commitment TEXT NOT NULL);

-- The outbox. `message` is sent, and sent again, unchanged.
CREATE TABLE IF NOT EXISTS bets (
    number INTEGER PRIMARY KEY, bet_id TEXT NOT NULL UNIQUE, player_id TEXT NOT NULL,
    commitment TEXT NOT NULL, message TEXT NOT NULL, sent INTEGER NOT NULL DEFAULT 0,
    verdict_id TEXT
);
CREATE INDEX IF NOT EXISTS open_bets ON bets (number) WHERE verdict_id IS NULL;
CREATE INDEX IF NOT EXISTS bets_by_seed ON bets (commitment);
-- For these the outbox sends a cancel in place of the bet.
CREATE TABLE IF NOT EXISTS cancels (bet_id TEXT PRIMARY KEY);

-- `credit_minor` is NULL for an event that fits none of our bets. It waits here for a person.
CREATE TABLE IF NOT EXISTS events (
    event_id TEXT PRIMARY KEY, bet_id TEXT, credit_minor TEXT, body TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_bet ON events (bet_id);
CREATE TABLE IF NOT EXISTS positions (
    topic TEXT, part INTEGER, next_offset INTEGER NOT NULL, PRIMARY KEY (topic, part)
);
"""


class WalletError(Exception):
    """Says what was not done, and what to do."""


class Books:
    def __init__(self, path: Path, wallet_id: str) -> None:
        self.wallet_id = wallet_id
        self._db = sqlite3.connect(path, timeout=30, isolation_level=None)
        self._db.row_factory = sqlite3.Row
        self._db.executescript(_TABLES)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        # IMMEDIATE locks before the first read, so two processes cannot spend the same money.
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._db.execute(query, values).fetchall()

    def _row(self, query: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self._rows(query, *values)), None)

    # Money

    def balances(self, player_id: str) -> dict[str, int]:
        rows = self._rows("SELECT * FROM balances WHERE player_id = ? ORDER BY currency", player_id)
        return {row["currency"]: int(row["amount_minor"]) for row in rows}

    def deposit(self, player_id: str, currency: str, amount_minor: int) -> None:
        if amount_minor < 1:
            raise WalletError("a deposit is at least 1 minor unit")
        with self._transaction():
            self._add(player_id, currency.upper(), amount_minor)

    def _add(self, player_id: str, currency: str, amount_minor: int) -> None:
        total = self.balances(player_id).get(currency, 0) + amount_minor
        self._rows("REPLACE INTO balances VALUES (?, ?, ?)", player_id, currency, str(total))

    # Seeds

    def open_seed(self, player_id: str) -> sqlite3.Row | None:
        return self._row("SELECT * FROM seeds WHERE player_id = ? AND NOT closed", player_id)

    def closed_seeds(self, player_id: str) -> list[sqlite3.Row]:
        query = "SELECT * FROM seeds WHERE player_id = ? AND closed ORDER BY rowid"
        return self._rows(query, player_id)

    def next_commitment(self, player_id: str) -> str | None:
        row = self._row("SELECT commitment FROM next_seeds WHERE player_id = ?", player_id)
        return row["commitment"] if row else None

    def add_seed(self, player_id: str, commitment: str) -> None:
        """If another process gave the player a seed meanwhile, that one stays."""
        query = "INSERT OR IGNORE INTO seeds (commitment, player_id) VALUES (?, ?)"
        self._rows(query, commitment, player_id)

    def add_next(self, player_id: str, commitment: str) -> None:
        """A next commitment that is stored already stays, since the player may have seen it."""
        self._rows("INSERT OR IGNORE INTO next_seeds VALUES (?, ?)", player_id, commitment)

    def rotate(self, player_id: str, old: str, secret: str, active: str, upcoming: str) -> None:
        """Stores a rotation's answer. Storing it twice changes nothing."""
        with self._transaction():
            self.keep_secret(old, secret)
            self.add_seed(player_id, active)
            query = "UPDATE next_seeds SET commitment = ? WHERE player_id = ? AND commitment = ?"
            self._rows(query, upcoming, player_id, active)

    def choose(self, player_id: str, client_seed: str) -> None:
        if not 1 <= len(client_seed.encode()) <= 256 or "\0" in client_seed:
            raise WalletError("a client seed is 1 to 256 bytes, without NUL")
        with self._transaction():
            if not (seed := self.open_seed(player_id)):
                raise WalletError("the player must see a commitment first: run `commit`")
            if seed["client_seed"] not in (None, client_seed):
                raise WalletError("this commitment has its client seed; to change it, run `rotate`")
            # The house may have known those before it made this server seed.
            if client_seed in (old["client_seed"] for old in self.closed_seeds(player_id)):
                raise WalletError("that client seed has been used before; choose a new one")
            query = "UPDATE seeds SET client_seed = ? WHERE commitment = ?"
            self._rows(query, client_seed, seed["commitment"])

    def close_seed(self, player_id: str) -> None:
        """No bet is taken on it from here on, so its `last_nonce` is final."""
        self._rows("UPDATE seeds SET closed = 1 WHERE player_id = ? AND NOT closed", player_id)

    def keep_secret(self, commitment: str, server_seed: str) -> None:
        self._rows("UPDATE seeds SET server_seed = ? WHERE commitment = ?", server_seed, commitment)

    def restore_seeds(self, player_id: str, listed: list[dict]) -> None:
        """Takes over the worker's list of open seeds, which is newest first.

        Of two or more, the newest is the next seed if it is unplayed. Of the rest only the newest
        stays open, unless we had closed it. A nonce never goes down, since the worker knows
        nothing of the bets that are still on their way.
        """
        with self._transaction():
            self._rows("DELETE FROM next_seeds WHERE player_id = ?", player_id)
            if len(listed) > 1 and self._is_unplayed(listed[0]):
                self.add_next(player_id, listed[0]["commitment"])
                listed = listed[1:]
            newest = listed[0]["commitment"] if listed else None
            query = "UPDATE seeds SET closed = 1 WHERE player_id = ? AND commitment IS NOT ?"
            self._rows(query, player_id, newest)
            for seed in reversed(listed):
                commitment = seed["commitment"]
                bets = [bet for bet, _ in self.history(commitment)]
                last_nonce = max([seed["last_nonce"] or 0, *(bet["nonce"] for bet in bets)])
                client_seed = bets[-1]["client_seed"] if bets else None
                self._rows(
                    """INSERT INTO seeds VALUES (?, ?, ?, ?, ?, NULL) ON CONFLICT (commitment)
                    DO UPDATE SET last_nonce = max(last_nonce, excluded.last_nonce)""",
                    *(commitment, player_id, client_seed, last_nonce, commitment != newest),
                )

    def _is_unplayed(self, listed: dict) -> bool:
        activated = self._row("SELECT 1 FROM seeds WHERE commitment = ?", listed["commitment"])
        return listed["last_nonce"] is None and not activated

    # Bets

    def place(
        self,
        player_id: str,
        currency: str,
        stake_minor: int,
        game: str,
        picks: list[int] | None,
        expires_in_seconds: float = EXPIRES_IN_SECONDS,
        round_id: str | None = None,
        metadata: dict | None = None,
    ) -> dict:
        """Takes the stake, uses up a nonce and puts the bet in the outbox: all three or none."""
        expires_at = datetime.now(UTC) + timedelta(seconds=expires_in_seconds)
        currency = currency.upper()
        with self._transaction():
            seed = self.open_seed(player_id)
            if not (seed and seed["client_seed"]):
                raise WalletError("the player has no client seed: run `commit`, then `choose`")
            balance = self.balances(player_id).get(currency, 0)
            if not 1 <= stake_minor <= balance:
                raise WalletError(
                    f"a stake is from 1 to the balance, which is {balance} {currency}"
                )
            commitment, nonce = seed["commitment"], seed["last_nonce"] + 1
            bet = {
                "contract": 2,
                "wallet_id": self.wallet_id,
                "bet_id": str(uuid.uuid4()),
                "player_id": player_id,
                "game": game,
                "picks": picks,
                "currency": currency,
                "stake_minor": str(stake_minor),
                "server_seed_hash": commitment,
                "client_seed": seed["client_seed"],
                "nonce": nonce,
                "expires_at": expires_at.isoformat(),
                "round_id": round_id,
                "metadata": metadata,
            }
            self._add(player_id, currency, -stake_minor)
            self._rows("UPDATE seeds SET last_nonce = ? WHERE commitment = ?", nonce, commitment)
            self._rows(
                "INSERT INTO bets (bet_id, player_id, commitment, message) VALUES (?, ?, ?, ?)",
                *(bet["bet_id"], player_id, commitment, json.dumps(bet)),
            )
        return bet

    def open_bets(self) -> list[sqlite3.Row]:
        """Those with no verdict, oldest first."""
        return self._rows("SELECT * FROM bets WHERE verdict_id IS NULL ORDER BY number")

    def cancel(self, player_id: str) -> list[str]:
        """Asks for the player's open bets back. It returns no stake: only a refund does that."""
        with self._transaction():
            bet_ids = [bet["bet_id"] for bet in self.open_bets() if bet["player_id"] == player_id]
            for bet_id in bet_ids:
                self._rows("INSERT OR IGNORE INTO cancels VALUES (?)", bet_id)
                self._rows("UPDATE bets SET sent = 0 WHERE bet_id = ?", bet_id)
        return bet_ids

    def outbox(self) -> list[dict]:
        """The messages to send, oldest first."""
        rows = self._rows(
            """SELECT message, bet_id IN cancels AS cancelled FROM bets
            WHERE verdict_id IS NULL AND NOT sent ORDER BY number"""
        )
        # A cancel keeps the bet's fields. With its seed and nonce, `after_nonce` finds the verdict.
        cancel = {"contract": 2, "type": "cancel"}
        return [json.loads(row["message"]) | (cancel if row["cancelled"] else {}) for row in rows]

    def mark_sent(self, message: dict) -> None:
        """A bet that was cancelled while it was being sent stays in the outbox, for its cancel."""
        query = "UPDATE bets SET sent = 1 WHERE bet_id = ? AND (bet_id IN cancels) = ?"
        self._rows(query, message["bet_id"], message.get("type") == "cancel")

    def doubt_open_bets(self) -> None:
        """All that a time-out may do. Such a bet can still settle, so a refund could pay twice."""
        self._rows("UPDATE bets SET sent = 0 WHERE verdict_id IS NULL")

    def history(self, commitment: str) -> Iterator[tuple[dict, list[dict]]]:
        """Each bet on the seed, with the events that were credited for it, oldest first."""
        query = "SELECT body FROM events WHERE bet_id = ? AND credit_minor NOT NULL ORDER BY rowid"
        for bet in self._rows(
            "SELECT * FROM bets WHERE commitment = ? ORDER BY number", commitment
        ):
            events = [json.loads(row["body"]) for row in self._rows(query, bet["bet_id"])]
            yield json.loads(bet["message"]), events

    # Answers

    def position(self, topic: str, partition: int) -> int | None:
        row = self._row("SELECT * FROM positions WHERE topic = ? AND part = ?", topic, partition)
        return row["next_offset"] if row else None

    def apply(
        self, events: list[dict], topic: str, partition: int, next_offset: int
    ) -> list[tuple[dict, int | None]]:
        """Credits the events and remembers them, together. Returns the new ones, with their credit.

        It is `event_id` that keeps the money right, so the positions can always be deleted. They
        must be if an output topic was recreated or cut short, or its new events would be skipped.
        """
        applied = []
        with self._transaction():
            for event in events:
                is_ours = event.get("wallet_id") == self.wallet_id
                if not is_ours or (event["type"] == "rejection" and not event["refund"]):
                    continue
                if not self._row("SELECT 1 FROM events WHERE event_id = ?", event["event_id"]):
                    applied.append((event, self._credit(event)))
            self._rows("REPLACE INTO positions VALUES (?, ?, ?)", topic, partition, next_offset)
        return applied

    def credits_on(self, day: date) -> Iterator[tuple[dict, dict, int]]:
        """Each credited event with its bet and its credit, dated as the worker dates it, in UTC."""
        query = """SELECT body, message, credit_minor FROM events JOIN bets USING (bet_id)
        WHERE credit_minor NOT NULL AND ? = substr(coalesce(
            json_extract(body, '$.settled_at'), json_extract(body, '$.rejected_at'),
            json_extract(body, '$.adjusted_at')), 1, 10)"""
        for event, bet, credit in self._rows(query, day.isoformat()):
            yield json.loads(event), json.loads(bet), int(credit)

    def _credit(self, event: dict) -> int | None:
        event_id, bet_id, credit = event["event_id"], event["bet_id"], None
        if row := self._row("SELECT * FROM bets WHERE bet_id = ?", bet_id):
            bet = json.loads(row["message"])
            if (credit := _owed(event, bet, row["verdict_id"])) is not None:
                # An adjustment may take a balance below zero. The player then cannot bet.
                self._add(bet["player_id"], bet["currency"], credit)
                query = "UPDATE bets SET verdict_id = ? WHERE bet_id = ? AND verdict_id IS NULL"
                self._rows(query, event_id, bet_id)
        self._rows(
            "INSERT INTO events VALUES (?, ?, ?, ?)",
            *(event_id, bet_id, None if credit is None else str(credit), json.dumps(event)),
        )
        return credit


def _owed(event: dict, bet: dict, verdict_id: str | None) -> int | None:
    """None unless the event answers this very bet: nothing is paid on a stake we never took."""
    match event["type"]:
        case "payout" if all(event[k] == bet[k] for k in ("player_id", "currency", "stake_minor")):
            return int(event["amount_minor"])
        case "adjustment" if event["corrects"] == verdict_id:
            return int(event["amount_minor"])
        case "rejection":
            return int(bet["stake_minor"])  # the event lacks it if the stake was the flaw
    return None
