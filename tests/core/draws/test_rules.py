"""Selling, calling and paying a draw, with no servers."""

import json
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.core.draws import plain
from tests.core.draws.pure import (
    ALL,
    LATER_ROUND,
    LATER_SIGNATURE,
    NOW,
    ROUND,
    RULES,
    SEED,
    SIGNATURE,
    batch_of,
    called,
    offer,
    opened,
    paid,
    pay,
    record_of,
    ticket,
)
from worker.core.draws.beacon import QUICKNET, Beacon
from worker.core.draws.decide import OnSale, redraw
from worker.core.draws.public import check_record
from worker.core.draws.record import MOST_CARDS, Entry, State
from worker.core.draws.result import Result, close, deal
from worker.core.draws.values import card_values, race_of
from worker.core.errors import FairsettleError, HoldError
from worker.core.events.identity import fingerprint
from worker.core.events.pay_orders import write_pay_order
from worker.core.games.definition import parse_rules
from worker.core.games.hall_odds import whole_return
from worker.core.pricing.values import Effort, price_hall
from worker.core.settlement.controls import Controls, Limit, LimitScope
from worker.core.settlement.rules import Rules


@given(
    st.sampled_from(["hall90.v1", "hall75.v1"]),
    st.lists(st.integers(1, 6), min_size=2, max_size=6),
    st.integers(1, 10**20),
)
def test_a_hall_equals_the_plain_one_and_conserves_money(game, counts, price):
    on_sale = opened(game, str(price))
    messages = [ticket(n, game, cards=c, stake_minor=str(c * price)) for n, c in enumerate(counts)]
    sold, refused = offer(on_sale, messages)
    result = called(on_sale, sold)
    payouts, draw = paid(sold, result, times=2), result.draw
    tickets = json.loads(msgspec.json.encode([each.ticket for each in sold]))
    amounts = [int(payout.amount_minor) for payout in payouts]
    assert (refused, (draw.balls, amounts)) == ([], plain.play(game, SEED, SIGNATURE, tickets))
    for t, payout in zip(tickets, payouts, strict=True):
        numbers = range(t["nonce"], t["nonce"] + len(t["cards"]))
        assert t["cards"] == [plain.card(game, SEED, t["client_seed"], n) for n in numbers]
        assert payout.outcome.cards == t["cards"]
    sales = price * sum(counts)
    assert sum(amounts) + int(draw.house_minor) == int(draw.sales_minor) == sales
    assert sum(amounts) == sales * 9666 // 10_000
    assert [fingerprint(payout) for payout in payouts] == [each.fingerprint for each in sold]
    assert redraw([replace(p, amount_minor="1") for p in payouts], result) == payouts


def test_keno_pays_its_table_on_shared_balls():
    on_sale = opened("keno80.v1", None)
    picks = [list(range(n, n + n % 9 + 1)) for n in range(1, 60)]
    sold, _ = offer(on_sale, [ticket(p[0], "keno80.v1", picks=p, stake_minor=p[0]) for p in picks])
    result = called(on_sale, sold)
    tickets = json.loads(msgspec.json.encode([each.ticket for each in sold]))
    amounts = [int(payout.amount_minor) for payout in paid(sold, result)]
    assert (result.draw.balls, amounts) == plain.play("keno80.v1", SEED, SIGNATURE, tickets)
    assert 0 < sum(amounts) == int(result.draw.prizes_minor)
    assert all(check.holds for check in check_record(record_of(result), ALL))


def test_every_90_ball_ticket_is_valid():
    cards = deal(ALL["hall90.v1"], SEED, [Entry(0, 20_000, "k", "1")]).reshape(-1, 3, 5)
    columns = np.minimum(cards // 10, 8)
    assert (np.diff(columns.astype(int), axis=2) > 0).all()
    assert all((columns == column).any(axis=(1, 2)).all() for column in range(9))
    grid = np.zeros((len(cards), 3, 9), int)
    np.put_along_axis(grid, columns, cards, axis=2)
    for upper, lower in ((0, 1), (0, 2), (1, 2)):
        assert ((grid[:, upper] < grid[:, lower]) | (grid[:, lower] == 0)).all()
    assert set(np.unique(cards)) == set(range(1, 91))


@pytest.mark.parametrize("game", ["hall90.v1", "hall75.v1"])
def test_a_cards_mean_prize_is_its_price(game):
    hall, random, prizes = (
        ALL[game],
        np.random.default_rng(1),
        [150, 250, 567][: len(ALL[game].stages)],
    )
    cards = deal(hall, SEED, [Entry(0, 3, "k", "1")])[[0, 0, 1, 2]]  # two alike are worth less
    won = np.zeros((4000, len(cards)))
    for row in won:
        stages = hall.winners(cards, random.permutation(hall.balls) + 1)
        for (_, winners), prize in zip(stages, prizes, strict=True):
            row[winners] += prize / len(winners)
    priced = [
        price_hall(race_of(hall, stage, cards.tolist(), prize), {}, Effort(0.002))
        for stage, prize in zip(hall.stages, prizes, strict=True)
    ]
    values = np.sum([[float(card.amount) for card in each.cards] for each in priced], axis=0)
    assert (abs(won.mean(axis=0) - values) < 4 * won.std(axis=0) / len(won) ** 0.5).all()
    assert values[0] < 0.7 * values[2]


def test_values_start_from_the_pot_and_end_at_the_prizes():
    sold, _ = offer(on_sale := opened(), [ticket(0), ticket(1)])
    result = called(on_sale, sold)
    values = card_values(result.draw, result.rules, list(result.by_number.values()))
    assert np.sum(values, axis=0) == pytest.approx(int(result.draw.prizes_minor), abs=0.02)
    amounts = [int(payout.amount_minor) for payout in paid(sold, result)]
    assert [path[-1] for path in values] == amounts


@pytest.mark.parametrize(
    ("client_seed", "price", "amounts"),
    [("tie-15", 25, [17, 17, 38]), ("tie-60", 25, [58, 7, 7]), ("tie-18", 1, [1, 1, 0])],
)
def test_cards_that_tie_are_worth_what_they_are_paid(client_seed, price, amounts):
    terms = {"game": "hall75.v1", "stake_minor": price, "client_seed": client_seed}
    on_sale = opened("hall75.v1", str(price))
    sold, _ = offer(on_sale, [ticket(n, **terms) for n in range(3)])
    result = called(on_sale, sold)
    assert [0, 1, 2] in [stage.winners for stage in result.draw.stages]
    assert [int(payout.amount_minor) for payout in paid(sold, result)] == amounts
    values = card_values(result.draw, result.rules, list(result.by_number.values()))
    assert [path[-1] for path in values] == amounts


def test_odd_units_go_to_the_first_sold_and_a_guarantee_comes_from_the_house():
    text = ALL["hall90.v1"].definition + "guaranteed_minor = {EUR = 1000}\n"
    hall = parse_rules(text, "hall")
    assert parse_rules(hall.definition, "hall").fingerprint == hall.fingerprint
    assert (hall.prizes(100, "EUR"), hall.prizes(100, "GBP")) == ([15, 25, 1000], [15, 25, 56])
    sold, _ = offer(on_sale := replace_rules(opened(), hall), [ticket(n) for n in range(3)])
    result = called(on_sale, sold)
    assert int(result.draw.house_minor) == 75 - 11 - 19 - 1000
    tie = replace(result.draw.stages[0], prize_minor="11", winners=[0, 1, 2])
    shared = Result(replace(result.draw, stages=[tie]), hall, [])
    assert [shared.amount_minor(entry) for entry in result.by_number.values()] == [4, 4, 3]


def replace_rules(on_sale, rules):
    return OnSale(on_sale.draw, rules, on_sale.cards_sold)


MISFITS = [
    ({}, {"draw_id": "another"}, "draw_closed"),
    ({"closes_at": NOW}, {}, "draw_closed"),
    ({"state": State.SETTLED}, {}, "draw_closed"),
    ({"state": State.CANCELLED}, {}, "draw_cancelled"),
    ({}, {"stake_minor": 26}, "stake_out_of_range"),
    ({}, {"currency": "GBP"}, "invalid_field"),
    ({}, {"game": "hall75.v1"}, "invalid_field"),
    ({}, {"picks": [1]}, "invalid_field"),
    ({}, {"cards": 101}, "invalid_field"),
    ({}, {"nonce": 1}, "invalid_field"),
    ({}, {"expires_at": "2020-01-01T00:00Z"}, "expired"),
    ({"game": "keno80.v1"}, {"game": "keno80.v1"}, "invalid_field"),
    ({"game": "keno80.v1"}, {"game": "keno80.v1", "picks": [1], "cards": 2}, "invalid_field"),
]


@pytest.mark.parametrize(("draw", "changes", "reason"), MISFITS)
def test_a_ticket_that_does_not_fit_is_refunded(draw, changes, reason):
    sold, (refusal,) = offer(opened(**draw), [ticket(**changes)])
    assert (sold, refusal.reason, refusal.refund) == ([], reason, True)


def test_sales_stop_at_the_reveal_the_last_card_and_the_cap_on_wins():
    assert offer(opened(), [ticket()], revealed=True)[1][0].reason == "draw_closed"
    nearly_full = opened()
    nearly_full.cards_sold = MOST_CARDS - 1
    sold, (refusal,) = offer(nearly_full, [ticket(0, cards=2), ticket(1)])
    assert (len(sold), refusal.bet_id, refusal.reason) == (1, "t0", "draw_closed")
    limits = {LimitScope("EUR", None, None): Limit(max_win_minor=100)}
    capped = Rules(RULES.games, controls=Controls(limits=limits))
    tickets = [ticket(n, "keno80.v1", picks=list(range(1, n + 1))) for n in (1, 2)]
    sold, (refusal,) = offer(opened("keno80.v1"), tickets, capped)
    assert (len(sold), refusal.bet_id, refusal.reason) == (1, "t2", "stake_out_of_range")


def test_the_first_message_under_an_id_decides():
    def cancel(number):
        return ticket(number, type="cancel")

    messages = [ticket(0), ticket(0), cancel(0), ticket(0, cards=2), cancel(1), ticket(1)]
    sold, verdicts = offer(opened(), messages)
    assert [each.ticket.bet_id for each in sold] == ["t0"]
    assert [(v.bet_id, v.reason) for v in verdicts] == [
        ("t0", "bet_id_conflict"),
        ("t1", "cancelled"),
    ]


def test_too_few_players_or_a_late_close_refunds_every_ticket():
    sold, _ = offer(on_sale := opened(), [ticket(cards=3)])
    (refund,) = paid(sold, called(on_sale, sold))
    assert (refund.reason, refund.refund, refund.stake_minor) == ("draw_cancelled", True, "75")
    late = close(on_sale.draw, on_sale.rules, [], 2, SEED, QUICKNET.due_at(ROUND))
    assert (late.state, late.server_seed) == (State.CANCELLED, None)


def test_a_pay_order_cannot_choose_what_is_paid():
    sold, _ = offer(on_sale := opened(), [ticket(0), ticket(1)])
    result, due = called(on_sale, sold), {("w", "t0"): sold[0]}
    strays = [write_pay_order("w", "t0", "other"), write_pay_order("w", "t9", sold[0].fingerprint)]
    assert pay(batch_of(strays), due, {"d": result}, NOW) == []
    assert offer(opened(), strays) == ([], [])
    assert pay(batch_of([write_pay_order("w", "t0", sold[0].fingerprint)]), due, {}, NOW) == []
    for change in ({"stake_minor": "2500"}, {"player_id": "p9"}, {"client_seed": ""}):
        altered = replace(sold[0], ticket=replace(sold[0].ticket, **change))
        with pytest.raises(HoldError, match="not as it was sold"):
            paid([altered], result)
    with pytest.raises(HoldError, match="not as it was sold"):
        paid([replace(sold[0], ticket=replace(sold[0].ticket, bet_id="t9"))], result)


def test_the_real_beacon_verifies_only_under_its_own_round():
    assert QUICKNET.has_signed(ROUND, SIGNATURE)
    assert QUICKNET.has_signed(LATER_ROUND, LATER_SIGNATURE)
    assert not QUICKNET.has_signed(LATER_ROUND, SIGNATURE)
    assert not QUICKNET.has_signed(ROUND + 1, SIGNATURE)
    for other in (SIGNATURE.upper(), SIGNATURE[:-2], "", "zz", "c0" + "00" * 47):
        assert not QUICKNET.has_signed(ROUND, other)
    due = datetime.fromtimestamp(1692803367 + 3 * (ROUND - 1), UTC)
    assert [QUICKNET.first_round_from(due + timedelta(seconds=s)) for s in (-2, 0, 1)] == [
        ROUND,
        ROUND,
        ROUND + 1,
    ]


def test_a_record_fails_its_check_if_any_part_is_changed():
    sold, _ = offer(on_sale := opened(), [ticket(n, cards=2) for n in range(4)])
    record = record_of(called(on_sale, sold))
    assert [check.holds for check in check_record(record, ALL)] == [True] * 8
    first, *others = record.stages
    for change in (
        {"server_seed": "6e" * 32},
        {"rules": record.rules.replace("56.66", "50.00")},
        {"tickets": record.tickets[:-1]},
        {"beacon": Beacon(QUICKNET, LATER_ROUND, SIGNATURE)},
        {"beacon": Beacon(QUICKNET, LATER_ROUND, LATER_SIGNATURE)},
        {"beacon": None},
        {"closed_at": record.beacon.due_at},
        {"balls": record.balls[::-1]},
        {"stages": [replace(first, winners=[first.winners[0] ^ 1]), *others]},
        {"house_minor": "0"},
        {"sales_minor": "1"},
    ):
        assert not all(check.holds for check in check_record(replace(record, **change), ALL)), (
            change
        )


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("balls = 90", "balls = 85", "balls"),
        ("lines = 2", "lines = 1", "stages.lines"),
        ("lines = 3", "lines = 4", "stages.lines"),
        ("56.66", "60.01", "stages.share"),
        ("56.66", "56.666", "stages.share"),
        ("56.66", "nan", "stages.share"),
        ("56.66", "1\nguaranteed_minor = 5", "stages.guaranteed_minor"),
        ("56.66", "1\nprize = 5", "stages.prize"),
        ("one line", "<b>", "stages.name"),
        ("min_players = 2", "", "min_players"),
    ],
)
def test_a_faulty_hall_file_is_refused_with_its_key(old, new, key):
    with pytest.raises(FairsettleError, match=f"key '{key}'"):
        parse_rules(ALL["hall90.v1"].definition.replace(old, new), "file")


def test_the_built_in_halls_return_what_bingo_does():
    for game in ("hall75.v1", "hall90.v1", "hall90-strips.v1"):
        assert whole_return(ALL[game], 100) == Fraction("0.9666")
