"""Rotating a player's seed, on the real stack."""

import secrets
from concurrent.futures import ThreadPoolExecutor

from tests.harness.site import TOKENS
from tests.harness.wallet import sha256
from worker.core.errors import FairsettleError
from worker.services.vault.vault import Vault

MAIN, OTHER = TOKENS["main"], TOKENS["other"]


def commitments(answer):
    return answer["active"]["commitment"], answer["next"]["commitment"]


def stored(site):
    return dict(site.sql("SELECT encode(commitment, 'hex'), revealed_at FROM seeds"))


def test_a_rotation_happens_once_and_a_refusal_changes_nothing(site):
    worker = site.start_worker(monitor="off", seed_import="on")

    def create(token=MAIN, **body):
        return worker.request("POST", "/v1/seeds", token, {"player_id": "p"} | body).json[
            "commitment"
        ]

    def rotate(seed, shown, token=MAIN, query="", **more):
        body = {"next_commitment": shown} | more
        return worker.request("POST", f"/v1/seeds/{seed}/rotate{query}", token, body)

    def play(seed):
        site.wallet.current["p"] = seed
        site.place([site.wallet.bet("p")])
        site.drain()

    pair = worker.request("POST", "/v1/seeds/pair", MAIN, {"player_id": "p"})
    old, shown = commitments(pair.json)
    spare, played, revealed, unmarked = (create() for _ in range(4))
    play(played)
    site.reveal(revealed)
    site.sql(
        "UPDATE seeds SET imported = NULL, origin_proof = NULL WHERE commitment = $1",
        bytes.fromhex(unmarked),
    )
    unfit = {
        "0" * 64: "no seed has",
        create(OTHER): "no seed has",
        create(player_id="q"): "another player's",
        create(server_seed=secrets.token_hex(32)): "was imported",
        unmarked: "may have been imported",
        old: "is the one to reveal",
        played: "already been played",
        revealed: "has been revealed",
    }
    before = stored(site)
    for seed, why in unfit.items():
        refusal = rotate(old, seed)
        assert (refusal.status, why in refusal.json["detail"]) == (400, True), refusal
    assert rotate(old, shown, OTHER).status == 404
    assert rotate(old, shown, client_seed="lucky").status == 400
    assert rotate(old, shown, server_seed="mine").status == 400
    assert rotate(old, shown, after_nonce=1).status == 409
    assert rotate(old, shown, query="?after_nonce=1").status == 409
    assert stored(site) == before

    play(old)
    with ThreadPoolExecutor(8) as pool:
        first, *others = pool.map(lambda _: rotate(old, shown, after_nonce=1), range(8))
    assert first.status == 200
    assert others == [first] * 7
    active, upcoming = commitments(first.json)
    assert (sha256(first.json["revealed"]["server_seed"]), active) == (old, shown)
    assert first.text.count('"server_seed"') == 1
    assert stored(site).keys() - before.keys() == {upcoming}

    assert "already been rotated" in rotate(old, spare).json["detail"]
    assert "already replaced" in rotate(spare, shown).json["detail"]
    play(active)
    assert rotate(old, shown, after_nonce=1) == first

    third, _ = commitments(rotate(active, upcoming, after_nonce=1).json)
    assert third == upcoming
    assert "has been revealed" in rotate(old, shown).json["detail"]
    play(third)
    assert (len(site.payouts()), site.rejections()) == (4, [])


def test_a_repeat_gets_the_same_answer_after_a_restore_a_rekey_and_a_rebuild(site):
    old, shown = commitments(site.ask("seeds", "pair", "--player", "p"))
    rotate, backup = ("seeds", "rotate", old, "--next", shown), site.dump()
    answer = site.ask(*rotate)
    latest = {seed["commitment"]: seed["revealed_at"] for seed in site.events(site.topics.seeds)}
    assert latest == dict.fromkeys(commitments(answer)) | {old: answer["revealed"]["revealed_at"]}

    site.restore(backup)
    assert "older than the sealed-seeds topic" in site.ask(*rotate, expect=2)
    site.replay("--apply")
    assert site.ask(*rotate) == answer

    new_key = secrets.token_hex(32)
    site.ask("seeds", "rekey", vault_key=f"{new_key},{site.settings.vault_key()}")
    site.configure(vault_key=new_key)
    site.lose_database()
    site.replay("--apply")
    printed = site.cli(*rotate).stdout.split()
    assert printed[1::2] == [answer["revealed"]["server_seed"], *commitments(answer)]

    site.ask("erase", "--wallet", "main", "--player", "p", "--apply", "--reason", "a request")
    assert "has been revealed" in site.ask(*rotate, expect=2)
    assert len(stored(site)) == 3 + 1  # and the secret behind the pseudonym


def test_a_rotation_that_stopped_before_kafka_had_it_is_finished_by_a_repeat(site, monkeypatch):
    old, shown = commitments(site.ask("seeds", "pair", "--player", "p"))
    rotate = ("seeds", "rotate", old, "--next", shown)

    async def crash(*_):
        raise FairsettleError("stopped")

    with monkeypatch.context() as patch:
        patch.setattr(Vault, "offer", crash)  # the first step after the transaction
        assert site.ask(*rotate, expect=2) == "stopped"
    before = stored(site)
    assert (len(before), len(site.events(site.topics.seeds))) == (3, 2)

    assert site.ask(*rotate)["next"]["commitment"] in before
    assert stored(site) == before
    assert len(site.events(site.topics.seeds)) == 4
