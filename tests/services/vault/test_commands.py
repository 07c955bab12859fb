"""`fairsettle seeds`, on the real stack."""

import asyncio
import json

import pytest

from tests.harness.wallet import sha256
from worker.cli.wiring import open_vault
from worker.core.errors import UnavailableError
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


def test_an_older_database_cannot_import_a_revealed_seed_as_new(site, tmp_path):
    backup, file = site.dump(), tmp_path / "seeds.jsonl"
    file.write_text(json.dumps(site.wallet.new_seed("p-1")))
    site.cli("seeds", "import", file)
    site.cli("seeds", "reveal", site.wallet.current["p-1"])
    site.restore(backup)
    assert "older than the sealed-seeds topic" in site.cli("seeds", "import", file, expect=2).stderr
    assert site.events(site.topics.seeds)[-1]["revealed_at"]


def test_no_secret_is_handed_out_if_postgres_has_lost_the_reveal(site):
    site.seat(1)
    backup = site.dump()

    async def reveal():
        async with open_vault(site.settings) as (_, vault):
            return await vault.reveal(site.wallet.current["p-0"], None)

    async def disclose(seed):
        async with open_vault(site.settings) as (_, vault):
            return await vault.disclose(seed)

    revealed = asyncio.run(reveal())
    site.restore(backup)
    with pytest.raises(UnavailableError, match="lost a change"):
        asyncio.run(disclose(revealed))


def test_a_recreated_seeds_topic_is_filled_again(site):
    site.seat(3)
    worker = site.start_worker()
    site.kafka.recreate(site.topics.seeds)
    worker.wait_until(lambda: len(site.kafka.read(site.topics.seeds)) >= 3)
    assert {s["commitment"] for s in site.events(site.topics.seeds)} == site.wallet.seeds.keys()
