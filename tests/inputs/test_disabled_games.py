"""Apart from the table of forms, because no bet can settle on this worker."""


def test_a_bet_on_a_disabled_game_is_refunded_once(site):
    site.seat(1)
    site.place(site.wallet.bets(1) * 2, 0)
    site.start_worker(ready=False, disabled_games="bingo75.v1")
    site.drain()

    refunds = [("b-1", "game_disabled", True)]
    assert [(r["bet_id"], r["reason"], r["refund"]) for r in site.rejections()] == refunds
    assert list(map(tuple, site.sql("SELECT bet_id, reason, refund FROM rejections"))) == refunds
    assert site.payouts() == []
