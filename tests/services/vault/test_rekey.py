"""`fairsettle seeds rekey`, on the real stack."""

import asyncio
import json
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.checker import check
from tests.faults.history import read_history
from tests.harness.site import TOKENS
from tests.harness.wallet import sha256
from worker.cli.wiring import open_vault
from worker.services.monitor.secret_state import reseal_state
from worker.services.vault.keyring import Keyring
from worker.services.vault.rekey import rekey
from worker.stores.kafka.cluster import Cluster

NEW = secrets.token_hex(32)
NEW_ID = Keyring(NEW).key_id
STATE_KEY = "missing_nonces/bingo75.v1/main"


def key_ids(site):
    """Of the seeds in Postgres, and of each one's latest record on the topic."""
    latest = {seed["commitment"]: seed["key_id"] for seed in site.events(site.topics.seeds)}
    return {row[0] for row in site.sql("SELECT key_id FROM seeds")} | set(latest.values())


def add_new_key(site):
    old = site.settings.vault_key()
    site.configure(vault_key=f"{NEW}, {old}")
    return Keyring(old)


def run_rekey(site, show_progress=lambda *_: None):
    async def run():
        kafka = site.settings.kafka()
        async with open_vault(site.settings) as (database, vault), Cluster(kafka) as cluster:
            return await rekey(cluster, database, vault, reseal_state, show_progress)

    return asyncio.run(run())


def test_the_key_rotates_under_traffic_and_the_new_one_alone_rebuilds_all(site):
    site.seat(30)
    site.reveal(revealed := site.wallet.current["p-0"])
    site.import_seeds([site.wallet.new_seed("p-0")])
    old = add_new_key(site)
    site.sql(
        "INSERT INTO watch_state VALUES ($1, $2)", STATE_KEY, old.encrypt(STATE_KEY, b"12345678")
    )
    worker = site.start_worker(seed_import="on")

    # Until the rekey, a worker that has only the old key must be able to open what this one seals.
    site.import_seeds([site.wallet.new_seed("p-1")])
    assert key_ids(site) == {old.key_id}

    with ThreadPoolExecutor() as pool:
        rekeying = pool.submit(site.cli, "seeds", "rekey", "--json")
        while not rekeying.done():
            site.place(site.wallet.bets(50))
            row = site.wallet.new_seed("p-2")
            assert worker.request("POST", "/v1/seeds", TOKENS["main"], row).status == 201
    done = json.loads(rekeying.result().stdout)
    assert (done["key_id"], done["retired"]) == (NEW_ID, [old.key_id])
    assert done["resealed"] >= 32
    site.drain()
    assert key_ids(site) == {NEW_ID}
    assert site.rejections() == []
    assert not [line for line in worker.logs() if line["level"] != "info"]
    ((state,),) = site.sql("SELECT state FROM watch_state WHERE key = $1", STATE_KEY)
    assert Keyring(NEW).decrypt(STATE_KEY, state) == b"12345678"

    site.stop_workers()
    site.configure(vault_key=NEW)
    assert site.replay()["differences"] == {}
    site.lose_database()
    site.replay("--apply")
    assert check(read_history(site)) == {}
    assert sha256(site.cli("seeds", "reveal", revealed).stdout.strip()) == revealed


def test_a_run_that_stopped_keeps_the_old_key_in_use_and_can_be_repeated(site):
    site.seat(600)
    old = add_new_key(site)
    part = old.encrypt("a part", b"which player sent each bet")
    site.sql("INSERT INTO topic_indexes VALUES ('bets', 0, 'players', 0, 9, $1)", part)

    def stop(*_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        run_rekey(site, stop)
    assert key_ids(site) == {old.key_id, NEW_ID}
    assert f"sealed with key {old.key_id}" in site.replay(expect=2, vault_key=NEW)

    assert run_rekey(site).resealed == 100
    assert key_ids(site) == {NEW_ID}
    assert site.sql("SELECT FROM topic_indexes") == []  # or the old key would still open it
    assert run_rekey(site).resealed == 0


def test_a_backup_from_before_is_mended_with_both_keys(site):
    site.seat(3)
    backup, old = site.dump(), add_new_key(site)
    run_rekey(site)
    site.import_seeds([site.wallet.new_seed("p-0")])
    site.restore(backup)

    assert f"sealed with key {old.key_id}" in site.replay(expect=2, vault_key=NEW)
    assert site.replay("--apply")["mended"] == {"missing_seed": 1}
    assert run_rekey(site).retired == [old.key_id]
    assert key_ids(site) == {NEW_ID}


def test_without_the_old_key_nothing_changes(site):
    site.seat(1)
    before = key_ids(site)
    assert "FAIRSETTLE_VAULT_KEY" in site.cli("seeds", "rekey", expect=2, vault_key=NEW).stderr
    assert {row[0] for row in site.sql("SELECT key_id FROM vault_keys")} == before == key_ids(site)
