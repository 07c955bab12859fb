"""How the commands add up to controls, and how those bind a bet. No server."""

from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple

from tests.core.settlement.test_decide import NOW, RULES, bet, kinds, settle
from worker.core.draws.closures import Closures
from worker.core.draws.schedules import schedules_in
from worker.core.errors import FairsettleError, HoldError
from worker.core.events.erasure import Erasures
from worker.core.events.log_entry import LogEntry
from worker.core.settlement.controls import Closure, Controls, Limit, LimitScope
from worker.services.controls.listing import list_controls, warnings_about
from worker.services.controls.plans import (
    allow_currencies,
    clear_limits,
    close_game,
    open_game,
    set_limit,
)

BINGO, KENO = "bingo75.v1", "keno80.v1"


class Operator:
    """Runs plans as the commands do, on a log in a list."""

    def __init__(self):
        self.log = []

    def run(self, plan, *arguments):
        for change in plan(Controls.from_log(self.log), *arguments):
            at = NOW + timedelta(seconds=len(self.log))
            self.log.append(LogEntry(str(len(self.log)), at, "me", "why", *astuple(change)))
        return self

    def limit(self, currency="EUR", wallet_id=None, game=None, **bounds):
        limit = Limit(**{f"{name}_minor": amount for name, amount in bounds.items()})
        return self.run(set_limit, LimitScope(currency, wallet_id, game), limit)

    @property
    def rules(self):
        return replace(RULES, controls=Controls.from_log(self.log))

    def verdict(self, **changes):
        (verdict,) = settle([bet(**changes)], rules=self.rules)
        return verdict

    def pays(self, **changes):
        return kinds([self.verdict(**changes)]) == ["payout"]


@pytest.fixture
def operator():
    return Operator()


def test_a_game_is_closed_for_one_wallet_or_for_all(operator):
    assert operator.run(close_game, Closure(BINGO, "other")).pays()
    refusal = operator.run(close_game, Closure(BINGO, "main")).verdict()
    assert (refusal.reason, refusal.refund) == ("game_disabled", True)
    assert operator.pays(game=KENO, picks=[7])
    assert operator.run(open_game, Closure(BINGO, "main")).pays()
    assert operator.rules.is_closed("other", BINGO)

    assert not operator.run(close_game, Closure(BINGO, None)).pays()
    with pytest.raises(FairsettleError, match="closed for every wallet"):
        operator.run(open_game, Closure(BINGO, "main"))
    assert operator.run(open_game, Closure(BINGO, None)).rules.controls == Controls()


def test_no_command_opens_a_game_that_the_settings_close(operator):
    rules = operator.run(open_game, Closure(BINGO, None)).rules
    assert replace(rules, disabled_games=frozenset([BINGO])).is_closed("main", BINGO)


def test_the_strictest_of_the_limits_and_the_settings_binds(operator):
    operator.limit("GBP", min_stake=5, max_stake=400)  # the settings say 10..500
    operator.limit("GBP", "main", max_stake=9000).limit("GBP", "other", max_stake=20)
    operator.limit("GBP", game=KENO, max_stake=30)
    allowed = [n for n in (9, 10, 400, 401) if operator.pays(currency="GBP", stake_minor=n)]
    assert allowed == [10, 400]
    assert "from 10 to 30" in operator.verdict(currency="GBP", game=KENO, picks=[1]).detail
    assert operator.pays(stake_minor=10**9)


def test_a_bound_that_is_left_out_stays_and_the_log_has_before_and_after(operator):
    operator.limit(min_stake=10, max_stake=10**30).limit(max_win=7)
    first, second = operator.log
    assert (first.before, second.before) == (None, first.after)
    assert list(second.after.values()) == ["10", str(10**30), "7"]
    with pytest.raises(FairsettleError, match="10, would be above the greatest, 9"):
        operator.limit(max_stake=9)


def test_clearing_leaves_other_wallets_and_games_limits(operator):
    operator.limit(max_stake=1).limit("JPY", max_stake=1)
    operator.limit(wallet_id="main", max_stake=2).limit(game=KENO, max_stake=3)
    assert len(operator.run(clear_limits, "JPY", None, None).rules.controls.limits) == 3
    left = operator.run(clear_limits, None, None, None).rules.controls.limits
    assert [limit.max_stake_minor for limit in left.values()] == [2, 3]


def test_the_cap_goes_by_the_top_prize_of_the_bets_own_table(operator):
    operator.limit(max_win=50_000)
    assert [operator.pays(stake_minor=n) for n in (100, 101)] == [True, False]
    refusal = operator.verdict(stake_minor=101)
    assert (refusal.reason, refusal.refund) == ("stake_out_of_range", True)
    assert "at most 100 " in refusal.detail
    assert operator.pays(stake_minor=5000, game=KENO, picks=[7])
    assert not operator.pays(stake_minor=5000, game=KENO, picks=list(range(1, 11)))


@given(st.integers(1, 10**6), st.integers(1, 10**8), st.integers(0, 10**6))
def test_the_cap_never_looks_at_the_round_and_never_clips_a_prize(stake_minor, cap, nonce):
    fields = {"stake_minor": stake_minor, "nonce": nonce}
    capped = Operator().limit(max_win=cap).verdict(**fields)
    if stake_minor * 500 > cap:
        assert capped.reason == "stake_out_of_range"
    else:
        assert capped == Operator().verdict(**fields)


def test_a_currency_must_be_on_every_list_that_applies(operator):
    operator.run(allow_currencies, "other", ["JPY"])
    assert operator.pays(currency="USD")
    operator.run(allow_currencies, None, ["EUR", "USD"])
    operator.run(allow_currencies, "main", ["EUR", "JPY"])
    assert [code for code in ("EUR", "USD", "JPY") if operator.pays(currency=code)] == ["EUR"]
    refusal = operator.verdict(currency="USD")
    assert (refusal.refund, refusal.detail[-12:]) == (True, "may use: EUR")
    assert operator.run(allow_currencies, "main", None).pays(currency="USD")


def test_the_log_gives_the_same_controls_in_any_order_of_arrival(operator):
    operator.run(close_game, Closure(BINGO, None)).limit(max_stake=5).limit(max_stake=7)
    operator.run(open_game, Closure(BINGO, None))
    assert Controls.from_log(operator.log[::-1]) == operator.rules.controls != Controls()


EVERYWHERE = {"currency": "EUR", "wallet_id": None, "game": None}


@pytest.mark.parametrize(
    ("read", "action", "subject", "after"),
    [
        (Controls.from_log, "games open", EVERYWHERE, None),
        (Controls.from_log, "limits set", EVERYWHERE, {"min_stake_minor": "ten"}),
        (Controls.from_log, "limits currencies", {}, None),
        (Closures, "games close", {"wallet_id": None}, None),
        (schedules_in, "draws schedule", {"name": "hourly"}, {"game": KENO}),
        (Erasures.from_log, "erase", {}, None),
    ],
)
def test_an_entry_that_does_not_fit_its_action_is_named_as_altered(read, action, subject, after):
    with pytest.raises(HoldError, match="with the id e-1 has been altered") as raised:
        read([LogEntry("e-1", NOW, "me", "why", action, subject, None, after)])
    assert raised.value.reason == "log_altered"


def test_a_wallet_is_shown_no_other_wallets_controls(operator):
    operator.run(close_game, Closure(BINGO, "other")).limit(wallet_id="other", max_stake=5)
    operator.run(allow_currencies, "other", ["JPY"])
    assert "other" not in str(list_controls(operator.rules, "main"))
    assert str(list_controls(operator.rules)).count("'other'") == 3


def test_a_least_stake_that_rounding_makes_unfair_is_warned_of(operator):
    scope = LimitScope("EUR", None, BINGO)
    (warning,) = warnings_about(operator.limit(min_stake=1).rules, scope)
    assert "a stake of 1 minor units of EUR returns 82.36%" in warning
    assert warnings_about(operator.limit(min_stake=2).rules, scope) == []
    assert "leave no stake" in warnings_about(operator.limit(max_win=999).rules, scope)[0]


def test_with_every_allowed_currency_limited_there_is_no_warning(operator):
    assert "with no least stake" in warnings_about(operator.limit(min_stake=10).rules)[0]
    assert warnings_about(operator.run(allow_currencies, None, ["EUR"]).rules) == []
