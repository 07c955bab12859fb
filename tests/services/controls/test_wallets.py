"""A control on a misspelt wallet would bind nobody, so it is refused."""

from tests.harness.wallet import Wallet
from tests.services.draws.steps import await_finish, open_draw, ticket

WHY = ("--reason", "a test")
BINDING = (
    ("games", "close", "bingo75.v1"),
    ("limits", "set", "--currency", "EUR", "--max-win", 5000),
    ("limits", "currencies", "EUR"),
)
LIFTING = (
    ("games", "open", "bingo75.v1"),
    ("limits", "clear", "--currency", "EUR"),
    ("limits", "currencies", "--any"),
)


def test_an_unknown_wallet_is_refused_unless_its_control_is_being_lifted(site):
    for command in (*BINDING, *LIFTING, ("limits", "clear")):
        error = site.ask(*command, "--wallet", "mian", *WHY, expect=2)
        assert "no wallet 'mian'" in error
        assert "did you mean 'main'" in error
    assert site.ask("log")["entries"] == []

    for command in BINDING:
        site.ask(*command, "--wallet", "gone", *WHY, wallet_tokens=f"gone={'t' * 16}")
    assert "a control names the wallet 'gone'" in site.doctor()["controls"]
    assert "no wallet 'gone'" in site.ask(*BINDING[1], "--wallet", "gone", *WHY, expect=2)
    for command in LIFTING:
        assert len(site.ask(*command, "--wallet", "gone", *WHY)["changes"]) == 1
    assert "gone" not in site.doctor()["controls"]


def test_a_wallet_with_no_token_is_known_by_its_seeds_or_its_tickets(site):
    def close(wallet_id):
        site.ask(*BINDING[0], "--wallet", wallet_id, *WHY, wallet_tokens="")

    site.import_seeds(Wallet(wallet_id="seeded").seat(1))
    close("seeded")
    site.start_worker(wallet_tokens=f"buyer={'t' * 16}")
    draw = open_draw(site, "keno80.v1")
    site.place([ticket(draw, 0, wallet_id="buyer")])
    site.drain()
    close("buyer")
    site.ask("draws", "close", draw["draw_id"])
    await_finish(site, draw)
    close("buyer")
    assert "a control names" not in site.doctor()["controls"]


def test_a_ticket_is_refunded_unless_its_wallet_has_a_token_or_a_seed(site):
    site.start_worker()
    draw = open_draw(site)
    site.place([ticket(draw, 0), ticket(draw, 1, wallet_id="newcomer")])
    site.drain()
    (refund,) = site.rejections()
    assert (refund["wallet_id"], refund["refund"]) == ("newcomer", True)
    assert "neither a token nor a seed" in refund["detail"]

    site.import_seeds(Wallet(wallet_id="newcomer").seat(1))
    site.place([ticket(draw, 2, wallet_id="newcomer")])
    site.drain()
    assert sorted(t["wallet_id"] for t in site.events(site.topics.accepted)) == ["main", "newcomer"]
    assert site.replay()["differences"] == {}
