"""Every command writes an amount as the page does."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from rich.console import Console

from worker.cli import draws, limits, log
from worker.cli.draw_report import print_draw
from worker.cli.report import totals
from worker.cli.tables import print_listing
from worker.core.draws.public import PublicRecord
from worker.core.draws.record import StageResult
from worker.core.draws.refusals import DrawConflictError, require_allowed
from worker.core.drift.evidence import Figure, figures_of
from worker.core.rtp.revenue import PeriodTotals
from worker.services.controls.listing import list_controls, warnings_about
from worker.settings import Settings

NOON = datetime(2026, 1, 31, 12, tzinfo=UTC)


def draw(currency, sales_minor):
    return PublicRecord(
        **{"draw_id": "d-1", "game": "hall75.v1", "currency": currency, "state": "settled"},
        **{"opened_at": NOON, "closes_at": NOON, "fingerprint": "", "rules": "", "tickets": None},
        **{"closed_at": NOON, "commitment": "", "beacon": None},
        **{"ticket_count": 3, "server_seed": "", "balls": [1], "price_minor": "200"},
        stages=[StageResult(name="line", winners=[1], call=9, prize_minor="2500")],
        sales_minor=sales_minor,
        house_minor="-100",
    )


@pytest.mark.parametrize(
    ("minor", "currency", "shown"),
    [
        ("2400", "EUR", "24.00 EUR"),
        ("5", "EUR", "0.05 EUR"),
        ("-7", "EUR", "-0.07 EUR"),
        ("2400", "JPY", "2,400 JPY"),
        ("2400", "KWD", "2.400 KWD"),
        (str(10**30 + 1), "ETH", "1,000,000,000,000.000000000000000001 ETH"),
        ("1500", "GEMS", "1,500 minor units of GEMS"),
        ("NaN", "EUR", "NaN minor units of EUR"),
        ("1", "\x1b[2J", r"1 minor units of \x1b[2J"),
    ],
)
def test_a_draws_sales(minor, currency, shown, capsys, monkeypatch):
    monkeypatch.setenv("FAIRSETTLE_CURRENCY_DECIMALS", "ETH=18")
    print_draw(draw(currency, minor))
    assert shown in capsys.readouterr().out


def test_a_draws_other_amounts_and_its_row_in_the_list(capsys):
    print_draw(draw("EUR", "2400"))
    shown = capsys.readouterr().out
    assert all(each in shown for each in ("at 2.00 EUR each", "25.00 EUR on call", "-1.00 EUR"))
    print_listing(draws._table_of([draw("EUR", "2400")]))
    assert "24.00 EUR" in capsys.readouterr().out


def test_limits_and_what_is_said_of_them(capsys):
    rules = Settings({"FAIRSETTLE_STAKE_LIMITS": "EUR=1..50000, GEMS=5.."}).rules()
    limits._print(list_controls(rules), [])
    shown = capsys.readouterr().out
    assert all(each in shown for each in ("0.01 EUR", "500.00 EUR", "5 minor units of GEMS"))
    assert any("a stake of 0.01 EUR returns" in each for each in warnings_about(rules))
    with pytest.raises(DrawConflictError, match=r"from 0\.01 EUR to 500\.00 EUR;"):
        require_allowed(rules, rules.halls["hall75.v1"], "EUR", 60000)


def test_the_log(capsys):
    entry = {"at": NOON, "action": "limits set", "by": "ann", "reason": "why"}
    after = {"max_win_minor": "100000", "net_minor": {"EUR": "-250", "JPY": "7"}}
    log._print(SimpleNamespace(**entry, subject={"currency": "EUR"}, before=None, after=after))
    assert "max_win=1,000.00 EUR net=-2.50 EUR, 7 JPY" in capsys.readouterr().out


def test_the_totals(capsys):
    row = PeriodTotals(
        *("2026-01-31", "main", "EUR", "cash", 1, "2400", "150", 0, "0", 0, 0, "0", "2250", 0, "0")
    )
    print_listing(totals.table_of([row]))
    shown = capsys.readouterr().out
    assert all(each in shown for each in ("24.00 EUR", "1.50 EUR", "22.50 EUR"))


def test_an_alarms_amounts():
    evidence = {"payout_minor": "300", "payout_minor_expected": "250", "currency": "EUR"}
    assert figures_of(evidence, {"EUR": 2}) == [
        Figure("Paid", "3.00 EUR, against 2.50 EUR expected")
    ]


def test_an_audit_shows_amounts_with_the_decimals_that_it_was_given(cli, tmp_path):
    (tmp_path / "rounds").write_text("stake,payout,currency\n2.5,2.6,LTC\n")
    _, out, _ = cli("audit", tmp_path / "rounds", "--game", "bingo75.v1", "--decimals", 3)
    assert "2.500 LTC" in out
    assert "2.600 LTC" in out


def test_a_narrow_terminal_splits_no_amount(capsys, monkeypatch):
    narrow = Console(width=60, force_terminal=True, color_system=None)
    monkeypatch.setattr("worker.cli.tables.stdout", narrow)
    print_listing(draws._table_of([draw("EUR", str(10**20))]))
    assert f"{10**18:,}.00" in capsys.readouterr().out
