"""A bet's look-up and its exported row say whether its seed was imported."""

import json

from tests.harness.site import TOKENS
from tests.harness.wallet import Wallet
from tests.services.archive.steps import archive, get
from tests.services.draws.steps import play


def test_every_kind_of_bet_says_so_before_and_after_it_is_archived(site):
    worker, wallet, other = site.start_worker(), site.wallet, Wallet(wallet_id="other")
    site.seat(2)
    site.import_seeds([other.new_seed("stranger")])
    made = worker.request("POST", "/v1/seeds", TOKENS["main"], {"player_id": "p-2"}).json
    wallet.current["p-2"] = made["commitment"]
    site.place(
        [
            wallet.bet("p-0", bet_id="imported"),
            wallet.bet("p-0", bet_id="refunded", game="roulette"),
            wallet.bet("p-1", bet_id="unrecorded"),
            wallet.bet("p-2", bet_id="made"),
            wallet.bet("p-0", bet_id="no seed", server_seed_hash="5e" * 32),
            wallet.bet("p-0", bet_id="theirs", server_seed_hash=other.current["stranger"]),
        ]
    )
    _, (ticket, _) = play(site, count=2)
    site.tamper("UPDATE seeds SET imported = NULL, origin_proof = NULL WHERE player_id = 'p-1'")
    known = {"imported": True, "refunded": True, "made": False, ticket["bet_id"]: False}
    expected = known | dict.fromkeys(["unrecorded", "no seed", "theirs"])

    def check():
        site.ask("export", "--wallet", "main", "--out", out := site.directory / "all.jsonl")
        rows = map(json.loads, out.read_text().splitlines())
        assert {row["bet_id"]: row["seed_imported"] for row in rows} == expected
        shown = [get(worker, f"/v1/bets/main/{name.replace(' ', '%20')}") for name in expected]
        assert {b["bet_id"]: b["seed_imported"] for b in shown if "seed_imported" in b} == known

    check()
    archive(site)
    assert site.sql("SELECT FROM verdicts") == []
    check()
