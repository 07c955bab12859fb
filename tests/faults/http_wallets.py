"""The manual's HTTP wallet, twice, betting through every fault on whichever worker it reaches."""

import json
import random
import secrets
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from examples import http_wallet
from tests.faults.draw_checker import TICKET_PREFIX
from tests.faults.hall import CURRENCY, GAMES, current_draw
from tests.harness.wallet import Wallet, cancel_of, on_contract_2
from tests.services.draws.steps import ticket

_PLAYERS = 10
_DEPOSIT = 10**9
_LOST_REPLIES = 0.1
_PAUSE_SECONDS = 0.2
_WAIT_SECONDS = 120


class _Stopped(Exception):
    pass


class _Client(http_wallet.Wallet):
    """One of a wallet's processes. It loses some of the replies that it gets."""

    def __init__(self, brand):
        super().__init__("", brand.name, brand.token, brand.site.directory / f"{brand.name}.db")
        self.db.execute("PRAGMA synchronous = off")
        self._brand = brand

    def ask_once(self, method, path, body):
        brand = self._brand
        if brand.abandoned:
            raise _Stopped
        with brand.calling if method == "POST" else ExitStack():
            if not (workers := [each for each in list(brand.site.workers) if each.running]):
                raise ConnectionRefusedError
            self.address = random.choice(workers).address
            reply = super().ask_once(method, path, body)
        if random.random() < _LOST_REPLIES:
            brand.lost_replies += 1
            raise ConnectionResetError
        return reply


class Brand:
    def __init__(self, site, name, sells_tickets):
        self.site, self.name, self.token = site, name, secrets.token_hex(16)
        self.calling, self.abandoned, self.lost_replies = threading.Lock(), False, 0
        self.replies, self.fed, self.balance = [], [], None
        self._wallet, self._sells_tickets = Wallet(wallet_id=name), sells_tickets
        tokens = site.env["FAIRSETTLE_WALLET_TOKENS"]
        site.configure(wallet_tokens=f"{tokens},{name}={self.token}")
        site.import_seeds(self._wallet.seat(_PLAYERS))
        site.wallet.seeds |= self._wallet.seeds
        self.players = [*self._wallet.current, "holder"]
        with (client := _Client(self)).db:
            for player in self.players:
                client.enter(f"deposit/{player}", player, _DEPOSIT)

    def bet(self, stop):
        client, chance = _Client(self), self._wallet.random
        while not stop.wait(_PAUSE_SECONDS):
            with client.db:
                client.store_bet(bet := self._next_bet())
            for message in chance.choice(
                [*[[bet]] * 6, [bet, bet], [bet, cancel_of(bet)], [cancel_of(bet), bet], []]
            ):
                self.replies.append(client.send(message, chance.choice([0, 0.02, 2, 2])))
            if chance.random() < 0.02:  # as after a restart
                client.resend()
        client.resend()

    def _next_bet(self):
        bet = on_contract_2(self._wallet.bet(currency="EUR"), funding="cash")
        if not (self._sells_tickets and self._wallet.random.random() < 0.2):
            return bet
        own = {"wallet_id": self.name, "player_id": "holder", "currency": CURRENCY}
        bet_id = f"{TICKET_PREFIX}{self.name}-{bet['bet_id']}"
        draw = current_draw(self._wallet.random.choice(GAMES))
        return ticket(draw, bet["nonce"], bet_id=bet_id, **own)

    def follow(self, stop):
        client = _Client(self)
        while not stop.is_set():
            self.fed += client.follow(1)["events"]
        page = {"more": True}
        while page["more"]:
            self.fed += (page := client.follow(0))["events"]
        self.balance = sum(map(client.balance, self.players)) - _DEPOSIT * len(self.players)


class HttpWallets:
    def __init__(self, site, sells_tickets):
        self._brands = [Brand(site, name, sells_tickets) for name in ("north", "south")]
        self._threads = ThreadPoolExecutor(2 * len(self._brands))
        self._stop_betting, self._stop_following = threading.Event(), threading.Event()
        self._betting = [self._threads.submit(b.bet, self._stop_betting) for b in self._brands]
        self._feeds = [self._threads.submit(b.follow, self._stop_following) for b in self._brands]

    @contextmanager
    def paused(self):
        with ExitStack() as locks:
            for brand in self._brands:
                locks.enter_context(brand.calling)
            yield

    def stop_betting(self):
        self._stop_betting.set()
        for thread in self._betting:
            thread.result(_WAIT_SECONDS)

    def catch_up(self):
        self._stop_following.set()
        for thread in self._feeds:
            thread.result(_WAIT_SECONDS)

    def close(self):
        for brand in self._brands:
            brand.abandoned = True
        self._threads.shutdown()

    def counts(self):
        kinds = Counter(reply["type"] for brand in self._brands for reply in brand.replies)
        return {
            "calls paid": kinds["payout"],
            "calls pending": kinds["pending"],
            "replies lost": sum(brand.lost_replies for brand in self._brands),
        }

    def check(self, history):
        found = {}
        for brand in self._brands:
            for kind, example in check_wallet(
                history, brand.name, brand.replies, brand.fed, brand.balance
            ):
                found.setdefault(kind, []).append(example)
        return found


def check_wallet(history, wallet_id, replies, fed, balance):
    """Holds what a wallet was told against the topics, and its books against the ledger."""
    answers = history.payouts + history.rejections + history.adjustments
    events = [*(event.body for event in answers), *history.accepted]
    announced = _texts(event for event in events if event["wallet_id"] == wallet_id)
    yield from (("not in the feed", text) for text in announced - _texts(fed))
    yield from (("too much in the feed", text) for text in _texts(fed) - announced)
    told = _texts(reply for reply in replies if reply["type"] != "pending")
    yield from (("reply never announced", text) for text in told.keys() - announced.keys())
    owed = sum(int(row[10]) - int(row[9]) for row in history.settlement_rows if row[4] == wallet_id)
    owed += sum(int(row[9]) for row in history.adjustment_rows if row[4] == wallet_id)
    if balance != owed:
        yield "books differ", (wallet_id, balance, owed)


def _texts(events):
    return Counter(json.dumps(event, sort_keys=True) for event in events)
