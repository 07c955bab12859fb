"""Keno, and an operator's own games, through real workers."""

from fractions import Fraction

import pytest

from tests.faults.checker import check
from tests.faults.history import read_history
from tests.harness.site import TOKENS
from tests.harness.verdicts import GAMES

HOUSE = """
id = "house-keno.v1"
kind = "keno"
balls = 40
draws = 10
[pays.1]
1 = 3.8
"""


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "games").mkdir()
    (folder / "house.toml").write_text(HOUSE)
    return folder


def house_bets(site, count):
    return [site.wallet.bet(game="house-keno.v1", picks=[7], stake_minor=100) for _ in range(count)]


def test_keno_settles_beside_bingo_and_rtp_follows_the_spots_played(site):
    wallet = site.wallet
    site.seat(1)
    worker = site.start_worker()
    keno = [wallet.keno_bet(spots, currency="EUR") for spots in (1, 1, 1, 5, 10, 20) * 20]
    bingo = wallet.bet(picks=[])
    shuffled = keno[-1] | {"picks": keno[-1]["picks"][::-1]}
    shared_nonce = wallet.keno_bet(nonce=bingo["nonce"])
    bad = [wallet.keno_bet(picks=picks) for picks in ([3, 3], [0], [81], [*range(1, 22)], [])]
    site.place([*keno, bingo, shuffled, shared_nonce, *bad, wallet.bet(picks=[1])], 0)
    site.drain()

    refused = [(r["reason"], r["refund"], r["detail"].split()[0]) for r in site.rejections()]
    assert refused == [("nonce_reused", True, "nonce")] + [("invalid_field", True, "picks")] * 6
    assert worker.metric("repeats_total") == {(): 1}
    payout = site.payouts()[3]
    ((picks, hits),) = site.sql("SELECT picks, hits FROM settlements WHERE source_offset = 3")
    assert (payout["picks"], payout["outcome"].keys()) == (picks, {"balls", "hits"})
    assert hits == payout["outcome"]["hits"]

    mean = sum(
        chance * (bet["stake_minor"] * pay100 // 100)
        for bet in keno
        for table in [GAMES["keno80.v1"].table(len(bet["picks"]))]
        for chance, pay100 in zip(table.probabilities, table.pay100, strict=True)
    )
    expected = pytest.approx(float(Fraction(mean, sum(bet["stake_minor"] for bet in keno))))
    assert worker.metric("rtp_expected_ratio")["EUR", "keno80.v1"] == expected
    worker.wait_until(lambda: worker.metric("monitor_lag_offsets") == {(): 0})
    assert worker.metric("rtp_window_expected_ratio")["EUR", "keno80.v1", "all"] == expected
    assert not any(worker.metric("drift_alarm").values())
    assert site.replay()["checked"] == 129
    site.stop_workers()
    assert check(read_history(site)) == {}


def test_a_game_is_fixed_by_its_first_bet_and_outlives_its_file_and_the_database(site, folder):
    site.seat(2)
    (folder / "house.toml").write_text(HOUSE.replace("3.8", "3.5"))
    site.start_worker(games_dir=folder).stop()  # a draft may still change
    (folder / "house.toml").write_text(HOUSE)
    site.start_worker(games_dir=folder)
    site.place(house_bets(site, 40))
    site.drain()
    site.stop_workers()
    assert {payout["amount_minor"] for payout in site.payouts()} == {"0", "380"}

    (folder / "house.toml").write_text(HOUSE.replace("3.8", "3.5"))
    for lose_database in (False, True):
        if lose_database:
            site.lose_database()
        refusal = site.cli("run", expect=2, games_dir=folder).stderr
        assert "house-keno.v1 differs" in refusal
        assert "new id" in refusal

    assert site.replay("--apply")["mended"]["missing_row"] == 40
    assert site.replay()["differences"] == {}
    worker = site.start_worker()
    returns = worker.request("GET", "/v1/rtp", TOKENS["main"]).json["returns"]
    assert {entry["theoretical_rtp"] for entry in returns} == {0.95}


def test_a_bet_on_a_retired_game_settles_by_the_ledgers_definition(site, folder):
    site.seat(2)
    site.start_worker(games_dir=folder)
    site.place(house_bets(site, 1), 0)
    site.drain()
    site.stop_workers()

    site.start_worker()
    site.place(house_bets(site, 40), 0)
    site.drain(30)
    assert [payout["amount_minor"] in ("0", "380") for payout in site.payouts()] == [True] * 41
    assert site.replay()["differences"] == {}
    assert site.doctor()["holds"].startswith("ok")


def test_a_replica_that_lacks_a_game_holds_its_bets_and_refunds_none(site, folder):
    site.seat(2)
    site.start_worker(games_dir=folder).stop()
    lacking = site.start_worker()
    site.place(house_bets(site, 3), 0)
    site.place([site.wallet.bet(game="nobody-has.v1")], 1)
    lacking.wait_until(lambda: lacking.holds() == {"partition 0": "game_missing"})
    lacking.wait_until(lambda: site.has_answered({1: 1}))
    site.stop_workers()

    site.start_worker(games_dir=folder)
    site.drain()
    assert [rejection["game"] for rejection in site.rejections()] == ["nobody-has.v1"]
    assert len(site.payouts()) == 3
