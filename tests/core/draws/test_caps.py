"""The cap on what a keno draw pays in all."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.draws import plain
from tests.core.draws.altering import play
from tests.core.draws.pure import ALL, SEED, SIGNATURE, opened, ticket
from worker.core.draws.caps import cut_amounts, share_kept
from worker.core.draws.record import Entry

KENO = ALL["keno80.v1"]
BALLS = list(range(1, 21))
PICKS = st.sets(st.integers(1, 26), min_size=1, max_size=8).map(lambda each: tuple(sorted(each)))
STAKES = st.one_of(st.integers(1, 9), st.integers(1, 10**12))


def multiplier(picks, balls=BALLS):
    return Fraction(KENO.table_for(picks).pay100[len(set(picks) & set(balls))], 100)


@given(st.lists(st.tuples(STAKES, PICKS), min_size=1, max_size=12), st.data())
def test_a_capped_draw_pays_its_cap_or_its_prizes_to_the_unit(tickets, data):
    entries = [Entry(n, 1, "k", str(stake), picks) for n, (stake, picks) in enumerate(tickets)]
    stakes, multipliers = [t[0] for t in tickets], [multiplier(t[1]) for t in tickets]
    full = [int(stake * each) for stake, each in zip(stakes, multipliers, strict=True)]
    near = st.integers(max(1, sum(full) - 12), sum(full) + 2)
    cap = data.draw(st.one_of(near, st.integers(1, sum(full) + 1)))
    cut = cut_amounts(KENO, entries, BALLS, cap)
    amounts = [cut.get(n, prize) for n, prize in enumerate(full)]
    assert sum(amounts) == min(cap, sum(full))
    assert all(0 <= amount <= prize for amount, prize in zip(amounts, full, strict=True))
    assert amounts == plain.under_cap(stakes, multipliers, cap)
    spared = [multipliers[n] for n in range(len(full)) if n not in cut]
    assert all(multipliers[n] > max(spared, default=0) for n in cut)


def test_forty_tickets_with_the_top_prize_share_the_cap_and_a_small_win_is_paid_in_full():
    top = tuple(range(1, 11))
    entries = [Entry(n, 1, "k", "100", top) for n in range(40)] + [Entry(40, 1, "k", "100", (1,))]
    small = int(100 * multiplier((1,)))
    share, odd = divmod(5_000_000 - small, 40)
    cut = cut_amounts(KENO, entries, BALLS, 5_000_000)
    assert cut == {n: share + (n < odd) for n in range(40)}


@pytest.mark.parametrize("cap", [1, 333, 10**9])
def test_the_record_and_the_payouts_have_the_cut(cap):
    own = [{"picks": list(range(n, n + n % 4 + 1)), "stake_minor": 7 * n} for n in range(1, 60)]
    tickets = [ticket(n, KENO.id, **each) for n, each in enumerate(own)]
    record, sold, payouts = play(opened(KENO.id, None, prize_cap_minor=str(cap)), tickets)
    _, full = plain.play(KENO.id, SEED, SIGNATURE, sold)
    _, amounts = plain.play(KENO.id, SEED, SIGNATURE, sold, cap)
    assert 333 < sum(full) < 10**9
    assert [int(payout["amount_minor"]) for payout in payouts] == amounts
    assert int(record["prizes_minor"]) == min(cap, sum(full))
    assert int(record["cut_minor"]) == sum(full) - sum(amounts)
    assert record["expected_minor"] <= cap


def test_the_expected_prizes_are_exact_for_tickets_that_are_alike():
    table, entries = KENO.table(10), [Entry(n, 1, "k", "100", tuple(BALLS[:10])) for n in range(40)]
    chances = zip(table.probabilities, table.pay100, strict=True)
    mean = sum(chance * min(40 * pay100, 50_000) for chance, pay100 in chances)
    assert share_kept(KENO, entries, 50_000) == pytest.approx(float(mean / (4000 * table.rtp)))


def test_the_expected_prizes_of_a_mixed_draw_agree_with_play():
    random = np.random.default_rng(3)
    picks = [tuple(sorted(random.permutation(80)[: 1 + n % 6] + 1)) for n in range(30)]
    entries = [Entry(n, 1, "k", "100", each) for n, each in enumerate(picks)]
    is_called = random.random((40_000, 80)).argsort() < 20
    totals = sum(
        np.array(KENO.table_for(each).pay100)[is_called[:, np.array(each) - 1].sum(axis=1)]
        for each in picks
    )
    uncapped = float(sum(100 * KENO.table_for(each).rtp for each in picks))
    expected = uncapped * share_kept(KENO, entries, 4000)
    assert expected == pytest.approx(np.minimum(totals, 4000).mean(), rel=0.02)
    assert expected < 0.9 * uncapped
