"""Which draws the controls cancel or refuse. No server."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from worker.core.draws.closures import Closures
from worker.core.draws.refusals import DrawConflictError, require_allowed
from worker.core.events.log_entry import LogEntry
from worker.core.games.catalog import builtin_rules
from worker.core.settlement.controls import Controls, Limit, LimitScope
from worker.core.settlement.rules import Rules


def at(minute):
    return datetime(2027, 1, 1, tzinfo=UTC) + timedelta(minutes=minute)


def entry(verb, minute, game="g", wallet_id=None):
    subject = {"game": game, "wallet_id": wallet_id}
    return LogEntry(str(minute), at(minute), "me", "", f"games {verb}", subject, None, None)


@pytest.mark.parametrize(
    ("log", "is_cancelled"),
    [
        ([entry("close", 15)], True),
        ([entry("close", 5)], True),  # a restore had lost the closure, or 0.2.0 ignored it
        ([entry("close", 12), entry("open", 13)], True),
        ([entry("close", 15), entry("close", 25)], True),
        ([entry("close", 15), entry("open", 16, wallet_id="w"), entry("close", 30)], True),
        ([entry("close", 20)], False),
        ([entry("close", 5), entry("open", 10)], False),
        ([entry("close", 5), entry("open", 6), entry("close", 21)], False),
        ([entry("close", 15, wallet_id="w"), entry("close", 16, game="other")], False),
    ],
)
def test_a_draw_is_cancelled_if_its_game_was_closed_during_its_sale(log, is_cancelled):
    draw = SimpleNamespace(game="g", opened_at=at(10))
    assert Closures(log).cancel(draw, at(20)) is is_cancelled


@pytest.mark.parametrize(
    ("game", "limit", "sells", "does_not"),
    [
        ("hall90.v1", Limit(None, 100), 100, 101),
        ("hall90.v1", Limit(90, 100), 30, 60),  # three cards would do
        ("keno80.v1", Limit(90, 100), 90, 30),
        ("keno80.v1", Limit(90, 100), None, 101),
        ("keno80.v1", Limit(max_win_minor=387), 100, 101),  # one pick pays 3.87
    ],
)
def test_a_price_must_allow_some_ticket(game, limit, sells, does_not):
    rules = Rules({}, controls=Controls(limits={LimitScope("EUR", None, None): limit}))
    require_allowed(rules, builtin_rules()[game], "EUR", sells)
    with pytest.raises(DrawConflictError, match="no ticket could be sold"):
        require_allowed(rules, builtin_rules()[game], "EUR", does_not)
