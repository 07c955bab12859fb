"""Halls of every shape, their strips and their jackpots, with no servers."""

from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.core.draws import plain
from tests.core.draws.altering import as_json, room
from tests.core.draws.pure import (
    ALL,
    CLOSES,
    SEED,
    SIGNATURE,
    called,
    offer,
    opened,
    paid,
    record_of,
    ticket,
)
from tests.core.draws.rooms import FILES, PLAIN, ROOMS
from worker.core.draws.jackpots import goes_before
from worker.core.draws.public import check_record
from worker.core.draws.record import Entry, Pot, State
from worker.core.draws.result import deal
from worker.core.draws.values import card_values
from worker.core.errors import FairsettleError
from worker.core.games.definition import parse_rules
from worker.core.games.hall_odds import card_chance, room_chance

STRIPS = ALL["hall90-strips.v1"]


@pytest.mark.parametrize("name", ROOMS)
def test_each_shape_equals_the_plain_hall(name):
    stages_won, pots_won = set(), set()
    for salt in range(12):
        record, sold, payouts = room(name, pot=salt * 40, salt=salt)
        balls, amounts, pot = plain.play_hall(PLAIN[name], SEED, SIGNATURE, sold, salt * 40)
        assert (record["balls"], [int(p["amount_minor"]) for p in payouts]) == (balls, amounts)
        cards = [plain.cards_of(PLAIN[name], SEED, each) for each in sold]
        assert [t["cards"] for t in sold] == [p["outcome"]["cards"] for p in payouts] == cards
        stages_won |= {bool(stage["winners"]) for stage in record["stages"]}
        if record["jackpot"]:
            assert int(record["jackpot"]["after_minor"]) == pot
            pots_won.add(pot == 0)
    assert len(pots_won if "jackpot" in PLAIN[name] else stages_won) == 2


@given(
    st.sampled_from(["quick.v1", "strips.v1"]),
    st.lists(st.tuples(st.integers(1, 6), st.integers(1, 13), st.integers(1, 10**12)), max_size=8),
)
def test_money_is_conserved_over_any_run_of_draws(name, draws):
    pot = sales = answered = house = 0
    for number, (players, cards, price) in enumerate(draws):
        on_sale = opened(ROOMS[name], str(price), jackpot=Pot.at(pot), jackpot_follows="earlier")
        own = {"cards": cards, "stake_minor": cards * price, "client_seed": f"{number}"}
        sold, _ = offer(on_sale, [ticket(n, name, **own) for n in range(players)])
        result = called(on_sale, sold)
        draw, answers = result.draw, paid(sold, result)
        before, added, won, pot_after = map(int, as_json(draw.jackpot).values())
        assert (before, pot_after) == (pot, before + added - won)
        assert won in (0, before + added)
        if players == 1:
            assert (draw.state, added) == (State.CANCELLED, 0)
            answered += sum(int(refund.stake_minor) for refund in answers)
        else:
            assert all(check.holds for check in check_record(record_of(result), ROOMS))
            answered += sum(int(payout.amount_minor) for payout in answers)
        pot, house, sales = (
            pot_after,
            house + int(draw.house_minor),
            sales + players * cards * price,
        )
        assert pot >= 0
        assert sales == answered + house + pot


def test_draws_take_the_pot_in_the_order_in_which_their_results_are_due():
    def closed(draw_id, rounds_later):
        draw = opened(draw_id=draw_id, state=State.CLOSED, closed_at=CLOSES).draw
        return replace(draw, beacon=replace(draw.beacon, round=draw.beacon.round + rounds_later))

    first, tied, last = closed("b", 0), closed("c", 0), closed("a", 1)
    on_sale = opened(draw_id="0", closes_at=CLOSES - timedelta(hours=1)).draw
    assert goes_before(first, [on_sale, first, tied, last]) is None
    assert goes_before(tied, [last, first]) == first
    assert goes_before(last, [tied]) == tied


def test_a_cards_value_ends_at_what_it_was_paid_jackpot_and_all():
    for name, rules in ROOMS.items():
        on_sale = opened(rules, jackpot=Pot.at(999))
        sold, _ = offer(on_sale, [ticket(n, name) for n in range(3)])
        result = called(on_sale, sold)
        values = card_values(result.draw, rules, list(result.by_number.values()))
        assert [path[-1] for path in values] == [int(p.amount_minor) for p in paid(sold, result)]


@pytest.fixture(scope="module")
def strips():
    return deal(STRIPS, SEED, [Entry(0, 6 * 20_000, "k", "1")]).reshape(-1, 6, 3, 5)


def test_every_strip_is_valid(strips):
    assert (np.sort(strips.reshape(-1, 90)) == np.arange(1, 91)).all()
    cards = strips.reshape(-1, 3, 5)
    columns = np.minimum(cards // 10, 8)
    assert (np.diff(columns.astype(int), axis=2) > 0).all()
    assert all((columns == column).any(axis=(1, 2)).all() for column in range(9))
    grid = np.zeros((len(cards), 3, 9), int)
    np.put_along_axis(grid, columns, cards, axis=2)
    for upper, lower in ((0, 1), (0, 2), (1, 2)):
        assert ((grid[:, upper] < grid[:, lower]) | (grid[:, lower] == 0)).all()


def test_no_number_is_favoured_on_any_card_of_a_strip(strips):
    counts = np.array([np.bincount(strips[:, place].ravel())[1:] for place in range(6)])
    z = (counts - len(strips) / 6) / (len(strips) * 5 / 36) ** 0.5
    assert abs(z).max() < 4.2
    assert 0.85 < z.std() < 1.15


@given(st.lists(st.integers(1, 14), min_size=1, max_size=5), st.integers(0, 1000))
def test_a_ticket_may_take_part_of_a_strip_whatever_was_sold_before(counts, first):
    starts = np.cumsum([first, *counts]).tolist()
    tickets = [
        {"nonce": at, "cards": [0] * count, "client_seed": f"c{at}"}
        for at, count in zip(starts, counts, strict=False)
    ]
    entries = [
        Entry(t["nonce"], len(t["cards"]), plain.sha256(t["client_seed"])[:16], "1")
        for t in tickets
    ]
    plainly = [card for t in tickets for card in plain.cards_of(STRIPS.id, SEED, t)]
    assert deal(STRIPS, SEED, entries).reshape(-1, 3, 5).tolist() == plainly


@pytest.mark.parametrize(
    ("name", "place", "calls"),
    [("quick.v1", 1, 19), ("shutters.v1", 0, 20), ("letters.v1", 2, 16), ("strips.v1", 0, 30)],
)
def test_a_cards_and_a_rooms_chances_agree_with_play(name, place, calls):
    hall, random, cards, runs = ROOMS[name], np.random.default_rng(2), 24, 3000
    stage = hall.stages[place]
    dealt = deal(hall, SEED, [Entry(0, cards * runs, "k", "1")]).reshape(runs, cards, -1)
    is_called = np.zeros((runs, hall.balls + 1), bool)
    is_called[:, 0], is_called[:, 1:] = True, random.random((runs, hall.balls)).argsort() < calls
    marked = is_called[np.arange(runs)[:, None, None], dealt]
    has_won = sum(marked[:, :, list(cells)].all(axis=2) for cells in stage.sets) >= stage.needed
    for seen, chance in (
        (has_won.mean(axis=1), float(card_chance(hall.shape, stage, calls))),
        (has_won.any(axis=1), room_chance(hall.shape, stage, calls, cards)),
    ):
        assert abs(seen.mean() - chance) < 4 * seen.std() / runs**0.5


@pytest.mark.parametrize("name", ROOMS)
def test_a_halls_one_spelling_reads_as_itself(name):
    assert parse_rules(ROOMS[name].definition, name).definition == ROOMS[name].definition


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("quick.v1", "balls = 30", "balls = 30\nstrips = true", "only 90 balls come in strips"),
        ("quick.v1", "7.77", "19.51", "'jackpot.share': and the stages' add up to over 100%"),
        ("quick.v1", "calls = 21", "calls = 8", "no card can win 'full house' in 8 calls"),
        ("quick.v1", "{EUR = 150}", "150", "'jackpot.seed_minor': must be minor units"),
        ("quick.v1", "seed_minor", "seed", "'jackpot.seed': is not one of"),
        ("shutters.v1", "calls = 24", "calls = 3", "'stages.within_calls': is too few"),
        ("shutters.v1", "X..X/..../", "X..X/", "must be 4 rows of 4 cells"),
        ("shutters.v1", "share = 30", "share = 30\nlines = 1", "both say how it is won"),
        (
            "letters.v1",
            "X...X/.X.X./..X../.X.X./X...X",
            "...../...../..X../...../.....",
            "needs no",
        ),
        ("letters.v1", "within_calls = 66", "", "'stages.share'"),
    ],
)
def test_a_faulty_room_is_refused_with_its_cause(name, old, new, said):
    assert old in FILES[name]
    with pytest.raises(FairsettleError, match=said):
        parse_rules(FILES[name].replace(old, new), "file")
