"""The checks of pots and caps pass the worker's draws, and find each way of spoiling them."""

import json

import pytest
from msgspec.structs import replace

from tests.core.draws.pure import RULES, SIGNATURE, called, offer, opened, ticket
from tests.faults import prizes
from worker.core.draws.decide import OnSale
from worker.core.draws.keys import step_record, turn_key
from worker.core.draws.record import Pot
from worker.core.events.answers import encode_event
from worker.files.games import load_rules

HALLS = load_rules(prizes.GAMES_DIR)
POT = "hall90-pot.v1"


class Settled:
    def __init__(self, on_sale, messages, name):
        sold, _ = offer(on_sale, messages, RULES.with_games(HALLS))
        result = called(on_sale, sold)
        self.tickets = [json.loads(encode_event(each.ticket)) for each in sold]
        self.amounts = list(map(result.amount_minor, result.by_number.values()))
        (text,) = step_record(replace(result.draw, draw_id=name)).values()
        self.draw = json.loads(text)

    def faults(self):
        played = prizes.play(self.draw, SIGNATURE, self.tickets)
        assert played.amounts == self.amounts
        return "\n".join(prizes.check_books(self.draw, played, self.tickets, sum(self.amounts)))


def keno(cap):
    picks = [[1 + (n * 7 + k * 11) % 80 for k in range(1 + n % 4)] for n in range(40)]
    messages = [
        ticket(n, "keno80.v1", picks=each, stake_minor=10 + n) for n, each in enumerate(picks)
    ]
    return Settled(opened("keno80.v1", None, prize_cap_minor=str(cap)), messages, "keno")


@pytest.fixture
def halls():
    """Draws of two games, each with the pot that the one before left."""
    chain, left, follows = [], 0, None
    for number in range(12):
        rules = HALLS[sorted(prizes.POT_HALLS)[number % 2]]
        own = {"game": rules.id, "fingerprint": rules.fingerprint, "jackpot_follows": follows}
        draw = replace(opened().draw, jackpot=Pot.at(left), **own)
        messages = [ticket(n, rules.id, cards=1 + n % 8) for n in range(2 + number)]
        chain.append(Settled(OnSale(draw, rules, 0), messages, follows := f"d{number}"))
        left = int(chain[-1].draw["jackpot"]["after_minor"])
    return chain


def records_of(halls):
    turns = {turn_key(POT, "EUR", n): hall.draw["draw_id"] for n, hall in enumerate(halls, 1)}
    return turns | {f"draw/{hall.draw['draw_id']}/2": json.dumps(hall.draw) for hall in halls}


def test_honest_halls_pass(halls):
    records = records_of(halls).items()
    assert not any(hall.faults() for hall in halls)
    assert list(prizes.check_pots(records)) == []
    assert all(prizes.counts(records)[what] for what in ("pots won", "pots carried"))
    assert prizes.pots_left(records) == {
        f"{POT}/EUR": int(halls[-1].draw["jackpot"]["after_minor"])
    }


def test_honest_keno_passes_under_any_cap():
    in_full = sum(keno(10**9).amounts)
    for cap in [*range(1, in_full, 17), in_full - 1, in_full, in_full + 1]:
        settled = keno(cap)
        assert (settled.faults(), sum(settled.amounts)) == ("", min(cap, in_full))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"prizes_minor": "301"}, "more than its cap"),
        ({"prizes_minor": "299"}, "not to its cap"),
        ({"cut_minor": "0"}, "not to its cap"),
        ({"prizes_minor": "299"}, "do not add up"),
        ({"house_minor": "0"}, "pot's growth"),
        ({"sales_minor": "1"}, "stakes"),
    ],
)
def test_spoiled_books_are_found(changes, words):
    settled = keno(300)
    settled.draw |= changes
    assert words in settled.faults()


def test_a_pot_that_takes_too_little_or_a_false_strip_is_found(halls):
    halls[0].draw["jackpot"]["added_minor"] = "1"
    assert "its pot is not" in halls[0].faults()
    cards = halls[1].tickets[1]["cards"]
    cards[1] = cards[0]
    played = prizes.play(halls[1].draw, SIGNATURE, halls[1].tickets)
    assert "twice" in str(list(prizes.check_books(halls[1].draw, played, halls[1].tickets, 0)))


def with_pot(*amounts):
    names = ("before_minor", "added_minor", "paid_minor", "after_minor")
    return {"jackpot": dict(zip(names, map(str, amounts), strict=True))}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (with_pot(1, 0, 0, 1), "was left as"),
        ({"jackpot_follows": "d0"}, "was left as"),
        (with_pot(0, 5, 6, -1), "does not add up"),
        (with_pot(0, 5, 0, 6), "does not add up"),
        ({"state": "cancelled"}, "out of turn"),
        ({"state": "closed"}, "which is closed"),
        ({"currency": "GBP"}, "is not due"),
    ],
)
def test_a_broken_chain_is_found(halls, changes, words):
    halls[3].draw |= changes
    assert words in str(list(prizes.check_pots(records_of(halls).items())))


def test_a_turn_that_is_missing_or_used_again_is_found(halls):
    records = records_of(halls)
    records[turn_key(POT, "EUR", 13)] = records.pop(turn_key(POT, "EUR", 4))
    records[turn_key(POT, "EUR", 14)] = "d0"
    del records[turn_key(POT, "EUR", 6)]
    faults = str(list(prizes.check_pots(records.items())))
    assert all(words in faults for words in ("are numbered", "is not due", "d5 moved a pot out"))
