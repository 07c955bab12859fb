"""The last check on tickets' amounts, and the bound on a batch's cards."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.core.draws.pure import batch_of, called, offer, opened, paid, ticket
from worker.core.draws.amounts import require_published_amounts
from worker.core.draws.result import Result, recompute
from worker.core.draws.work import CARDS_PER_BATCH, Part, split
from worker.core.errors import HoldError
from worker.core.events.answers import Source
from worker.core.events.pay_orders import write_pay_order

PLAYS = {
    "hall90.v1": [ticket(n, cards=1 + n) for n in range(5)],
    "hall75.v1": [ticket(n, "hall75.v1", client_seed="tie-15") for n in range(3)],
    "keno80.v1": [ticket(n, "keno80.v1", picks=list(range(n, n + 3))) for n in range(1, 30)],
}


@pytest.mark.parametrize("game", PLAYS)
def test_a_payout_must_have_the_published_balls_and_prize(game):
    sold, _ = offer(on_sale := opened(game), PLAYS[game])
    payouts = paid(sold, result := called(on_sale, sold))
    require_published_amounts(payouts, {"d": result})
    for payout in payouts:
        amount, outcome = int(payout.amount_minor), payout.outcome
        for change in (
            {"amount_minor": str(amount + 1)},
            {"amount_minor": str(amount - 1)},
            {"outcome": replace(outcome, balls=outcome.balls[::-1])},
        ):
            with pytest.raises(HoldError, match=f"offset {payout.source.offset} "):
                require_published_amounts([replace(payout, **change)], {"d": result})
    other = Result(replace(result.draw, balls=result.draw.balls[1:]), result.rules, [])
    with pytest.raises(HoldError, match="published balls"):
        require_published_amounts(payouts, {"d": other})


@pytest.mark.parametrize("game", ["hall90.v1", "hall75.v1"])
def test_a_payout_has_the_cards_that_were_sold_even_past_a_gap_in_the_numbers(game):
    sold, _ = offer(on_sale := opened(game), [ticket(n, game, cards=1 + n) for n in range(5)])
    del sold[1]
    first = called(on_sale, sold)
    result = recompute(first.draw, first.rules, list(first.by_number.values()))
    wanted = sold[:0:-1]
    assert [p.outcome.cards for p in paid(wanted, result)] == [s.ticket.cards for s in wanted]


SALE, ORDER, STRAY, OTHER = batch_of(
    [ticket(cards=100), write_pay_order("w", "t", "f"), write_pay_order("w", "u", "f"), b"?"]
)
CARDS = {SALE.raw: 100, ORDER.raw: 70, STRAY.raw: 0, OTHER.raw: 0}
RUNS = st.lists(
    st.tuples(st.sampled_from([SALE, ORDER, STRAY, OTHER]), st.integers(1, 500)), max_size=3
)


@given(st.lists(RUNS, min_size=1, max_size=3))
def test_a_batch_is_cut_by_its_cards_and_loses_no_message(partitions):
    batch = {}
    for p, runs in enumerate(partitions):
        items = [item for item, count in runs for _ in range(count)]
        received = [replace(item, source=Source(p, 2 * n)) for n, item in enumerate(items)]
        batch[p] = Part(received, list(range(len(items))), 2 * len(items) + 1)
    pieces = list(split(batch, {("w", "t"): 70}))
    sizes = [
        sum(CARDS[i.raw] for part in piece.values() for i in part.received) for piece in pieces
    ]
    assert max(sizes) <= CARDS_PER_BATCH
    assert all(size > CARDS_PER_BATCH - 100 for size in sizes[:-1])
    for p, whole in batch.items():
        parts = [piece[p] for piece in pieces if p in piece]
        assert [item for part in parts for item in part.received] == whole.received
        assert [time for part in parts for time in part.sent_at_ms] == whole.sent_at_ms
        starts = [part.received[0].source.offset for part in parts[1:]]
        assert [part.end for part in parts] == [*starts, whole.end]
