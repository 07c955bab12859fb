"""`fairsettle seeds`, on the real stack."""

import json

from tests.harness.wallet import sha256
from worker.local.ports import HOST, free_port


def test_create_then_reveal(site):
    commitment = site.cli("seeds", "create", "--player", "p-1").stdout.strip()
    early = site.cli("seeds", "reveal", commitment, "--after-nonce", 0, expect=2)
    assert "has no verdict yet" in early.stderr
    assert sha256(site.cli("seeds", "reveal", commitment).stdout.strip()) == commitment
    assert [bool(s["revealed_at"]) for s in site.events(site.topics.seeds)] == [False, True]
    assert "no seed has" in site.cli("seeds", "reveal", "0" * 64, expect=2).stderr


def test_import_can_be_repeated_and_its_seeds_are_played(site, tmp_path):
    file = tmp_path / "seeds.jsonl"
    file.write_text("\n".join(map(json.dumps, site.wallet.seat(3))))
    for _ in range(2):
        done = site.cli("seeds", "import", file, "--json")
        for commitment, row in site.wallet.seeds.items():
            assert commitment in done.stdout
            assert row["server_seed"] not in done.stdout + done.stderr
    assert len(site.events(site.topics.seeds)) == 3
    site.start_worker()
    site.place(site.wallet.bets(10))
    site.drain()
    assert len(site.payouts()) == 10


def test_a_second_key_seals_nothing_and_closes_nothing(site):
    commitment = site.cli("seeds", "create", "--player", "p-1").stdout.strip()
    for command in (["create", "--player", "p-2"], ["reveal", commitment]):
        done = site.cli("seeds", *command, expect=2, vault_key="22" * 32)
        assert "FAIRSETTLE_VAULT_KEY" in done.stderr
    assert [tuple(row) for row in site.sql("SELECT player_id, revealed_at FROM seeds")] == [
        ("p-1", None)
    ]


def test_no_secret_is_handed_out_until_kafka_has_the_reveal(site):
    commitment = site.cli("seeds", "create", "--player", "p-1").stdout.strip()
    for command in (["reveal", commitment], ["reveal", commitment], ["create", "--player", "p"]):
        assert site.cli("seeds", *command, expect=2, kafka=f"{HOST}:{free_port()}").stdout == ""

    worker = site.start_worker()  # which finishes the job
    worker.wait_until(lambda: len(site.events(site.topics.seeds)) == 3)
    latest = {seed["commitment"]: seed for seed in site.events(site.topics.seeds)}
    assert latest[commitment]["revealed_at"]
