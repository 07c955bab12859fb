"""The example wallet's books and checks, on events from the worker's own decide."""

import ast
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from examples.wallet import verify
from examples.wallet.books import Books, WalletError
from tests.harness.verdicts import GAMES, verdicts_for
from tests.harness.wallet import Wallet
from tests.wallets.documents import Place
from worker.core.events.answers import encode_event

HOUSE = Wallet()
SECRET = HOUSE.new_seed("p")["server_seed"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "wallet.db"


@pytest.fixture
def books(path):
    with closing(Books(path, "main")) as books:
        books.deposit("p", "EUR", 1000)
        books.add_seed("p", HOUSE.current["p"])
        books.choose("p", "lucky")
        yield books


def place(books, stake_minor=100):
    return books.place("p", "EUR", stake_minor, "bingo75.v1", None)


def answers(*bets):
    return json.loads(encode_event(verdicts_for(HOUSE, bets)))


def credits(books, events):
    return [credit for _, credit in books.apply(events, "answers", 0, 1)]


def alter(path, statement):
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as other:
        other.execute(statement)


def fail_on(path, table):
    alter(path, f"CREATE TRIGGER t BEFORE INSERT ON {table} BEGIN SELECT raise(FAIL, 'x'); END")


def test_it_imports_only_what_a_wallet_team_would_have():
    imported = set()
    for file in Path(verify.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    packages = {name.partition(".")[0] for name in imported}
    assert packages - sys.stdlib_module_names == {"aiohttp", "aiokafka"}


def test_a_client_seed_comes_after_its_commitment_and_before_any_bet(books):
    with pytest.raises(WalletError, match="has its client seed"):
        books.choose("p", "new")
    books.close_seed("p")
    with pytest.raises(WalletError, match="see a commitment first"):
        books.choose("p", "new")
    books.add_seed("p", "f" * 64)
    with pytest.raises(WalletError, match="then `choose`"):
        place(books)
    with pytest.raises(WalletError, match="has been used before"):
        books.choose("p", "lucky")
    books.choose("p", "new")
    assert place(books)["server_seed_hash"] == "f" * 64


@pytest.mark.parametrize("stake_minor", [-1, 0, 1001])
def test_a_stake_must_be_covered(books, stake_minor):
    with pytest.raises(WalletError, match="from 1 to the balance"):
        place(books, stake_minor)


def test_no_rival_can_write_between_the_check_of_a_balance_and_its_debit(books, path, monkeypatch):
    def name_the_bet():  # which happens just there
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            alter(path, "UPDATE balances SET amount_minor = '0'")
        return "named"

    monkeypatch.setattr("uuid.uuid4", name_the_bet)
    assert place(books)["bet_id"] == "named"


def test_a_bet_that_cannot_be_stored_takes_no_stake(books, path):
    fail_on(path, "bets")
    with pytest.raises(sqlite3.IntegrityError):
        place(books)
    assert (books.balances("p"), books.open_seed("p")["last_nonce"]) == ({"EUR": 1000}, 0)


@pytest.mark.parametrize("table", ["balances", "events", "positions"])
def test_an_event_is_credited_once_wherever_the_first_try_fails(books, path, table):
    refund = answers(place(books) | {"game": "roulette"})
    fail_on(path, table)
    with pytest.raises(sqlite3.IntegrityError):
        credits(books, refund)
    alter(path, "DROP TRIGGER t")
    assert credits(books, refund * 2) + credits(books, refund) == [100]
    assert (books.balances("p"), books.open_bets()) == ({"EUR": 1000}, [])


def test_only_a_refund_returns_the_stake_and_it_is_the_stake_that_was_taken(books):
    bet = place(books)
    refund, conflict = answers(bet | {"stake_minor": "?"}, bet)
    assert (conflict["reason"], refund["stake_minor"]) == ("bet_id_conflict", None)
    assert credits(books, [conflict, *answers(b"?")]) == []
    assert len(books.open_bets()) == 1
    assert credits(books, [refund]) == [100]


def test_a_cancel_takes_its_bets_place_in_the_outbox_and_returns_no_stake(books):
    bet = place(books)
    assert books.cancel("another player") == []
    assert books.outbox() == [bet]
    assert books.cancel("p") == [bet["bet_id"]]
    books.mark_sent(bet)  # by a process that had read the outbox before
    (cancel,) = books.outbox()
    assert (
        Place("bet-2.schema.json").errors(bet) == Place("cancel.schema.json").errors(cancel) == []
    )
    books.mark_sent(cancel)
    assert (books.outbox(), books.balances("p")) == ([], {"EUR": 900})


def test_restored_seeds_count_the_bets_on_their_way_and_keep_their_client_seed(books, path):
    place(books), place(books)
    alter(path, "DELETE FROM seeds")
    books.restore_seeds("p", [{"commitment": HOUSE.current["p"], "last_nonce": None}])
    bet = place(books)
    assert (bet["nonce"], bet["client_seed"]) == (3, "lucky")


def test_only_the_newest_restored_seed_is_played_and_none_is_reopened(books):
    listed = [{"commitment": letter * 64, "last_nonce": 7} for letter in "ab"]
    books.restore_seeds("p", listed)
    assert books.open_seed("p")["commitment"] == "a" * 64
    assert [seed["commitment"] for seed in books.closed_seeds("p")] == [
        HOUSE.current["p"],
        "b" * 64,
    ]
    books.close_seed("p")
    books.restore_seeds("p", listed)
    assert books.open_seed("p") is None


def test_nothing_is_paid_on_a_stake_that_was_not_taken(books):
    first, second = place(books), place(books)
    events = answers(first | {"bet_id": "not ours"}, second | {"stake_minor": 10**6})
    raised = {"type": "adjustment", "event_id": "a", "corrects": events[1]["event_id"]}
    assert credits(books, [*events, events[1] | raised]) == [None] * 3
    assert books.balances("p") == {"EUR": 800}


def test_adjustments_are_signed_and_may_overdraw(books):
    (payout,) = answers(place(books, 1000))
    paid = int(payout["amount_minor"])
    about = payout | {"type": "adjustment", "corrects": payout["event_id"]}
    changes = [about | {"event_id": n, "amount_minor": n} for n in ("50", "0", str(-paid - 57))]
    credits(books, [payout, *changes])
    assert books.balances("p") == {"EUR": -7}


def test_its_own_draw_agrees_with_the_workers():
    bets = [
        *(HOUSE.bet("p") for _ in range(300)),
        *(HOUSE.keno_bet(player_id="p") for _ in range(100)),
    ]
    payouts = answers(*bets)
    for bet, payout in zip(bets, payouts, strict=True):
        game = GAMES[payout["game"]]
        rules = {
            "kind": game.kind,
            "pools": [pool._asdict() for pool in game.pools],
            "tables": [{"spots": table.spots, "pay100": table.pay100} for table in game.tables()],
        }
        assert verify.flaw(SECRET, bet, [payout], rules) is None
        assert verify.flaw(SECRET, bet | {"client_seed": "another"}, [payout], rules)
    assert {line for p in payouts for line in p["outcome"].get("lines", ())} == set(range(12))
