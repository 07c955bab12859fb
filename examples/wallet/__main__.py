"""A wallet's steps, one to a command. Amounts are whole minor units.

It reads FAIRSETTLE_KAFKA, FAIRSETTLE_HTTP, and the first pair of FAIRSETTLE_WALLET_TOKENS.
Its books are the file in WALLET_BOOKS, by default .fairsettle/wallet.db.
"""

import argparse
import asyncio
import inspect
import json
import os
import sys
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from aiokafka.errors import KafkaError

from . import reconcile, verify
from .api import Api
from .books import EXPIRES_IN_SECONDS, Books, WalletError
from .topics import Topics


class Wallet:
    def __init__(self, books: Books, api: Api, topics: Topics) -> None:
        self._books, self._api, self._topics = books, api, topics
        self.found_a_flaw = False

    async def deposit(self, player: str, amount: int, currency: str) -> None:
        """Add to a player's balance."""
        self._books.deposit(player, currency, amount)
        await self.balance(player)

    async def balance(self, player: str) -> None:
        """Show a player's balances."""
        for currency, amount in self._books.balances(player).items():
            print(f"{player} has {amount} {currency}")

    async def commit(self, player: str) -> None:
        """Show the player's commitment and the next one, getting any that is missing."""
        books = self._books
        if books.next_commitment(player):
            if not books.open_seed(player):
                raise WalletError("the player's rotation is not finished: run `rotate`")
        elif books.open_seed(player):
            books.add_next(player, await self._api.commit(player))
        else:
            active, upcoming = await self._api.pair(player)
            books.add_seed(player, active)
            books.add_next(player, upcoming)
        print(f"Commitment {books.open_seed(player)['commitment']}")
        print(f"Next commitment {books.next_commitment(player)}")

    async def choose(self, player: str, client_seed: str) -> None:
        """Take the client seed of a player who has seen the commitment."""
        self._books.choose(player, client_seed)

    async def bet(self, player: str, amount: int, currency: str, **terms: Any) -> None:
        """Take the stake and send the bet."""
        bet = self._books.place(player, currency, amount, **terms)
        print(f"Bet {bet['bet_id']} has nonce {bet['nonce']}")
        await self._topics.send_bets(self._books)

    async def cancel(self, player: str) -> None:
        """Ask for a refund of the player's open bets."""
        for bet_id in self._books.cancel(player):
            print(f"Cancelling bet {bet_id}")
        await self._topics.send_bets(self._books)

    async def sync(self) -> None:
        """Send what is in doubt, and apply answers until every bet has one."""
        try:
            await self._topics.send_bets(self._books)
            await self._topics.read_answers(self._books, self._tell)
        finally:
            self._books.doubt_open_bets()

    async def rotate(self, player: str) -> None:
        """Reveal the player's seed, and go on with the next one that they were shown."""
        if not (shown := self._books.next_commitment(player)):
            raise WalletError("the player must see the next commitment first: run `commit`")
        self._books.close_seed(player)
        await self._topics.send_bets(self._books)
        if not (waiting := [s for s in self._books.closed_seeds(player) if not s["server_seed"]]):
            raise WalletError("another process has just rotated this seed: run `commit`")
        *strays, old = waiting
        secret, upcoming = await self._api.rotate(old["commitment"], old["last_nonce"], shown)
        self._books.rotate(player, old["commitment"], secret, shown, upcoming)
        print(f"Revealed {secret}")
        for seed in strays:  # which `recover` closed
            secret = await self._api.reveal(seed["commitment"], seed["last_nonce"])
            self._books.keep_secret(seed["commitment"], secret)
            print(f"Revealed {secret}")
        await self.commit(player)

    async def recover(self, player: str) -> None:
        """Get the player's seeds and nonces back from the worker."""
        self._books.restore_seeds(player, await self._api.open_seeds(self._books.wallet_id, player))
        if not (seed := self._books.open_seed(player)):
            raise WalletError("the player has no open seed: run `commit`")
        print(f"Commitment {seed['commitment']} goes on with nonce {seed['last_nonce'] + 1}")
        if upcoming := self._books.next_commitment(player):
            print(f"Next commitment {upcoming}")

    async def verify(self, player: str) -> None:
        """Check each revealed seed against its commitment and its rounds."""
        if not (seeds := [s for s in self._books.closed_seeds(player) if s["server_seed"]]):
            raise WalletError("none of this player's seeds is revealed: run `rotate`")
        games = await self._api.games()
        for seed in seeds:
            secret, commitment, flaws, rounds = seed["server_seed"], seed["commitment"], [], 0
            if not verify.keeps_commitment(secret, commitment):
                flaws.append("the revealed seed is not the one committed to")
            for bet, events in self._books.history(commitment):
                if not events:
                    raise WalletError(f"bet {bet['bet_id']} has no answer yet: run `sync`")
                if events[0]["type"] == "payout":
                    rounds += 1
                    if flaw := verify.flaw(secret, bet, events, games[bet["game"]]):
                        flaws.append(f"nonce {bet['nonce']} {flaw}")
            for finding in flaws or [f"verified, with {rounds} rounds"]:
                print(f"Seed {commitment}: {finding}")
            self.found_a_flaw |= bool(flaws)

    async def reconcile(self, day: date) -> None:
        """Compare a day's books with the worker's totals."""
        workers = reconcile.theirs(await self._api.totals(self._books.wallet_id, day))
        differences = reconcile.differences(reconcile.ours(self._books.credits_on(day)), workers)
        rounds = sum(count for (_, figure), count in workers.items() if figure == "rounds")
        for finding in differences or [f"the books agree to the unit, with {rounds} rounds"]:
            print(f"{day}: {finding}")
        self.found_a_flaw |= bool(differences)

    def _tell(self, event: dict, credit: int | None) -> None:
        kind = "Refund" if event["type"] == "rejection" else event["type"].title()
        if credit is None:
            self.found_a_flaw = True
            print(f"{kind} {event['event_id']} fits no bet of ours, and is set aside")
        else:
            why = event.get("detail") or event.get("reason")
            told = f"{kind} of {credit} for bet {event['bet_id']}"
            told += f" in round {event['round_id']}" if event.get("round_id") else ""
            told += f" {json.dumps(event['metadata'])}" if event.get("metadata") else ""
            print(f"{told}: {why}" if why else told)


def numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="wallet", description=__doc__)
    parser.add_argument("--wait", type=float, default=30, metavar="SECONDS", help="default: 30")
    commands = parser.add_subparsers(dest="command", required=True)

    def add(name: str, *arguments: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=inspect.getdoc(getattr(Wallet, name)))
        for argument in arguments:
            command.add_argument(argument, type=int if argument == "amount" else str)
        return command

    add("deposit", "player", "amount", "currency")
    add("commit", "player")
    add("choose", "player", "client_seed")
    bet = add("bet", "player", "amount", "currency")
    bet.add_argument("--game", default="bingo75.v1")
    bet.add_argument("--picks", type=numbers, help="for keno, such as 3,11,14")
    bet.add_argument(
        "--expires-in",
        dest="expires_in_seconds",
        type=int,
        default=EXPIRES_IN_SECONDS,
        metavar="SECONDS",
        help="default: %(default)s",
    )
    bet.add_argument("--round", dest="round_id", help="comes back in the answer")
    bet.add_argument("--metadata", type=json.loads, help="a JSON object, which comes back too")
    add("sync")
    add("reconcile").add_argument(
        "day",
        nargs="?",
        type=date.fromisoformat,
        default=datetime.now(UTC).date(),
        help="such as 2026-01-31, in UTC; default: today",
    )
    for name in ("balance", "cancel", "rotate", "recover", "verify"):
        add(name, "player")
    return parser


def _setting(name: str, default: str = "") -> str:
    if not (value := os.environ.get(f"FAIRSETTLE_{name}") or default):
        raise WalletError(f"FAIRSETTLE_{name} is not set; try: export $(fairsettle local env)")
    return value


async def _run(command: str, wait: float, **arguments: object) -> bool:
    wallet_id, _, token = _setting("WALLET_TOKENS").split(",")[0].partition("=")
    api = Api(f"http://{_setting('HTTP')}", token)
    prefix = f"{name}." if (name := os.environ.get("FAIRSETTLE_INSTALLATION")) else ""
    topics = Topics(
        servers=_setting("KAFKA").split(","),
        bets=_setting("TOPIC_BETS", f"{prefix}bets.placed"),
        payouts=_setting("TOPIC_PAYOUTS", f"{prefix}bets.payouts"),
        rejected=_setting("TOPIC_REJECTED", f"{prefix}bets.rejected"),
    )
    path = Path(os.environ.get("WALLET_BOOKS", ".fairsettle/wallet.db"))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(Books(path, wallet_id)) as books:
        wallet = Wallet(books, api, topics)
        try:
            async with asyncio.timeout(wait):
                await getattr(wallet, command)(**arguments)
        except (TimeoutError, KafkaError) as error:
            # A bet is in the outbox by now, and the same command again would place a second one.
            again = "sync" if command == "bet" else command
            raise WalletError(
                f"{str(error) or f'no answer in {wait:g} s'}. "
                f"Open bets keep their stakes; run `{again}` to go on"
            ) from None
        return wallet.found_a_flaw


def main(arguments: list[str]) -> int:
    """0 is fine, 1 is a finding, and 2 means that the step was not finished."""
    try:
        return int(asyncio.run(_run(**vars(_parser().parse_args(arguments)))))
    except WalletError as error:
        print(f"wallet: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
