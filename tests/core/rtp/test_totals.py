import json
from collections import Counter
from dataclasses import asdict
from datetime import UTC, datetime

import pytest

from worker.core.events.answers import Source
from worker.core.events.seeds import Seed
from worker.core.fair.draw import commitment
from worker.core.games.catalog import DEFAULT_GAME, builtin_games
from worker.core.rtp.returns import returns
from worker.core.rtp.totals import add_up
from worker.core.settlement.decide import decide
from worker.core.settlement.facts import Facts, receive
from worker.core.settlement.rules import Rules

GAMES = builtin_games()
TABLE = GAMES[DEFAULT_GAME].table()
STAKES = {"EUR": [1, 3, 99, 100, 251], "ETH": [10**30, 10**18 + 1]}


@pytest.fixture(scope="module")
def payouts():
    plays = [(currency, stake) for currency, stakes in STAKES.items() for stake in stakes] * 60
    bet = {"player_id": "p-7", "server_seed_hash": commitment("s"), "client_seed": "c"}
    bets = [
        bet | {"bet_id": n, "nonce": n, "currency": currency, "stake_minor": stake}
        for n, (currency, stake) in enumerate(plays)
    ]
    batch = [receive(Source(0, n), json.dumps(bet).encode()) for n, bet in enumerate(bets)]
    facts = Facts(seeds={commitment("s"): Seed("main", "p-7", "s")})
    return decide(batch, facts, Rules(GAMES), datetime.now(UTC))


def test_returns_equal_a_sum_over_every_round(payouts):
    found = returns(add_up(payouts, GAMES), GAMES)
    assert [entry.currency for entry in found] == ["EUR", "ETH"]
    for entry in found:
        rounds = [payout for payout in payouts if payout.currency == entry.currency]
        staked = sum(int(payout.stake_minor) for payout in rounds)
        paid = sum(int(payout.amount_minor) for payout in rounds)
        mean_paid = sum(
            chance * (int(payout.stake_minor) * pay100 // 100)
            for payout in rounds
            for chance, pay100 in zip(TABLE.probabilities, TABLE.pay100, strict=True)
        )
        assert (entry.rounds, entry.stake_minor, entry.payout_minor) == (len(rounds), staked, paid)
        assert (entry.observed, entry.theoretical) == (paid / staked, float(TABLE.rtp))
        assert entry.expected == pytest.approx(float(mean_paid / staked), abs=1e-9)


def test_rounds_are_counted_by_their_lines(payouts):
    counted = {(k.currency, k.outcome_count): t.rounds for k, t in add_up(payouts, GAMES).items()}
    assert counted == Counter((p.currency, len(p.outcome.lines)) for p in payouts)


@pytest.mark.parametrize("size", [1, 13])
def test_batches_add_up_to_the_same_totals(payouts, size):
    sums = {}
    for start in range(0, len(payouts), size):
        for key, total in add_up(payouts[start : start + size], GAMES).items():
            sums.setdefault(key, Counter()).update(asdict(total))
    assert sums == {key: Counter(asdict(total)) for key, total in add_up(payouts, GAMES).items()}
