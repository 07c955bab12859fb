"""`doctor` fails while a bet in a currency in play could win any amount."""

from tests.services.archive.steps import archive
from tests.services.draws.steps import play

WHY = ("--reason", "a test")


def caps(site, expect, **settings):
    report = site.ask("doctor", expect=expect, **settings)
    return [f"{c['status']}: {c['detail']}" for c in report["checks"] if c["check"] == "caps"]


def uncapped(site, **settings):
    return [line.split()[1] for line in caps(site, 1, **settings) if line.startswith("failed")]


def cap(site, currency, *scope):
    site.ask("limits", "set", "--currency", currency, "--max-win", 10**9, *scope, *WHY)


def test_a_currency_that_was_bet_in_needs_a_cap_for_each_wallet_and_open_game(site):
    (warning,) = caps(site, 0)
    assert warning.startswith("warning: any currency is taken")
    site.seat(1)
    site.start_worker()
    huge = site.wallet.bet(stake_minor=10**30, currency="EUR")
    site.place([huge, site.wallet.bet(game="roulette", currency="REFUNDED")])
    site.drain()
    site.stop_workers()
    assert "fairsettle limits set --currency EUR --max-win" in caps(site, 1)[0]
    archive(site)
    assert uncapped(site) == ["EUR"]

    cap(site, "EUR", "--wallet", "main")
    cap(site, "EUR", "--wallet", "other", "--game", "bingo75.v1")
    assert "for wallet 'other' on keno" in caps(site, 1)[0]
    site.ask("limits", "currencies", "GBP", "--wallet", "other", *WHY)
    assert uncapped(site) == ["GBP"]
    cap(site, "GBP")
    assert uncapped(site, stake_limits="JPY=100..") == ["JPY"]
    site.ask("limits", "currencies", "EUR,GBP", *WHY)
    assert caps(site, 0, stake_limits="JPY=100..") == ["ok: wins are capped in EUR, GBP"]


def test_keno_tickets_need_a_cap_for_every_wallet_since_they_need_no_seed(site):
    site.start_worker()
    play(site, "keno80.v1", 2)
    site.stop_workers()
    for wallet in ("main", "other"):
        cap(site, "EUR", "--wallet", wallet)
    assert "for any other wallet on keno80.v1;" in caps(site, 1)[0]
    site.ask("games", "close", "keno80.v1", *WHY)
    caps(site, 0)

    terms = ("--game", "keno40-low.v1", "--currency")
    site.ask("draws", "open", *terms, "GBP")
    site.ask("draws", "schedule", *terms, "JPY", "--every", "1h")
    assert uncapped(site) == ["GBP", "JPY"]
