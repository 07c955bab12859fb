"""Ways in which a seed could be given away, or its good record lost."""

import asyncio
import json
from datetime import UTC, datetime

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from tests.harness.site import TOKENS
from tests.harness.wallet import sha256
from worker.cli.wiring import open_vault
from worker.core.errors import FairsettleError
from worker.core.events.seeds import Seed
from worker.core.settlement.rules import Rules
from worker.doctor.seeds import check_seeds
from worker.stores.kafka.seed_topic import seed_record
from worker.stores.ledger import seeds as store
from worker.web.access import Access
from worker.web.api import Api
from worker.web.budget import Budget
from worker.web.replies import explain_errors

LONG = "ab" * 64
NEW_KEY = "77" * 32


def on_vault(site, work):
    async def run():
        async with open_vault(site.settings) as (database, vault):
            return await work(database, vault)

    return asyncio.run(run())


def request(site, method, path, body=None, token="main"):
    async def ask(database, vault):
        app = web.Application(middlewares=[explain_errors])
        access = Access(site.settings.tokens())
        api = Api(database, vault, Rules({}), access, Budget(), wallets_import=True)
        app.add_routes(api.routes())
        async with TestClient(TestServer(app)) as client:
            headers = {"Authorization": f"Bearer {TOKENS[token]}"}
            reply = await client.request(method, path, json=body, headers=headers)
            return reply.status, await reply.json()

    return on_vault(site, ask)


def view(site, commitment):
    return request(site, "GET", f"/v1/seeds/{commitment}", token="operator")[1]


def tick(site):
    """What a worker's timer does."""

    async def work(_, vault):
        await vault.check()
        await vault.publish_queued()

    on_vault(site, work)


def doctor(site):
    async def work(database, vault):
        return [f"{f.status}: {f.detail}" async for f in check_seeds(database, vault.keyring)]

    return "\n".join(on_vault(site, work))


def records(site, commitment):
    return [seed for seed in site.events(site.topics.seeds) if seed["commitment"] == commitment]


def publish(site, record):
    site.kafka.send(site.topics.seeds, [(record["commitment"].encode(), json.dumps(record))])


def reveal_as_0_1_0(site, commitment):
    now = datetime.now(UTC)
    site.sql(
        "UPDATE seeds SET revealed_at = $2 WHERE commitment = $1", bytes.fromhex(commitment), now
    )
    names = ("commitment", "wallet_id", "player_id", "key_id", "sealed", "created_at")
    last = records(site, commitment)[-1]
    publish(site, {name: last[name] for name in names} | {"revealed_at": now.isoformat()})
    for partition, end in site.kafka.ends(site.topics.seeds).items():
        move = "UPDATE topic_marks SET position = $2 WHERE (mirror, partition) = ('seeds', $1)"
        site.sql(move, partition, end)


def seeds_file(tmp_path, *secrets):
    file = tmp_path / "seeds.jsonl"
    file.write_text("\n".join(json.dumps({"server_seed": s, "player_id": "p"}) for s in secrets))
    return file


def test_a_seed_that_its_commitment_gives_away_is_refused_at_every_way_in(site, tmp_path):
    for secret in (LONG, "é" * 33):
        body = {"player_id": "p", "server_seed": secret}
        status, reply = request(site, "POST", "/v1/seeds", body)
        assert (status, "64 bytes" in reply["detail"]) == (400, True)
    good = [f"{number:064}" for number in range(2001)]
    error = site.ask("seeds", "import", seeds_file(tmp_path, *good, LONG), expect=2)
    assert "2002" in error
    assert "64 bytes" in error
    assert LONG not in error
    for secret in (LONG, "padded\0"):
        with pytest.raises(FairsettleError, match="server_seed"):
            site.import_seeds([{"wallet_id": "main", "player_id": "p", "server_seed": secret}])
    assert "no seeds" in site.ask("seeds", "import", seeds_file(tmp_path), expect=2)
    assert site.sql("SELECT FROM seeds") == []


def test_a_short_seed_is_refused_at_every_way_in(site, tmp_path):
    for secret in ("a", "hunter2".ljust(31, "x"), "é" * 15):
        body = {"wallet_id": "main", "player_id": "p", "server_seed": secret}
        status, reply = request(site, "POST", "/v1/seeds", body)
        assert (status, "at least 32 bytes" in reply["detail"]) == (400, True)
        error = site.ask("seeds", "import", seeds_file(tmp_path, "d" * 64, secret), expect=2)
        assert "line 2" in error
        assert "at least 32 bytes" in error
        assert "hunter2" not in error + reply["detail"]
        with pytest.raises(FairsettleError, match="at least 32 bytes"):
            site.import_seeds([body])
    assert site.sql("SELECT FROM seeds") == []
    assert site.ask("seeds", "import", seeds_file(tmp_path, "x" * 32, "é" * 16))["new"] == 2


def test_a_seed_that_is_another_seeds_commitment_is_refused(site, tmp_path):
    def post(secret):
        return request(site, "POST", "/v1/seeds", {"player_id": "p", "server_seed": secret})[0]

    third = "c" * 64
    second = sha256(third)
    first = sha256(second)
    for chain in ((second, third), (third, second)):
        assert "commitment" in site.ask("seeds", "import", seeds_file(tmp_path, *chain), expect=2)
    assert [post(second), post(first), post(third), post(second)] == [201, 400, 400, 200]
    site.reveal(sha256(second))
    assert post(third) == 201


def test_a_stored_long_seed_takes_no_new_bet_and_its_history_stands(site):
    async def store_as_0_1_0(database, vault):
        sealed = vault.keyring.seal(Seed("main", "p-0", LONG), datetime.now(UTC))
        async with database.transaction() as tx:
            await store.insert(tx, [sealed])
        site.kafka.send(site.topics.seeds, [seed_record(sealed)])

    site.seat(1)
    assert doctor(site).startswith("ok")
    on_vault(site, store_as_0_1_0)
    site.wallet.current["p-0"] = commitment = sha256(LONG)
    # With the limit lifted, the worker settles on it as 0.1.0 did.
    lifted = (
        "import worker.core.events.seeds as s; s.MAX_VAULT_SEED_BYTES = 1024; "
        "import worker.__main__"
    )
    site.start_worker(program=("-c", lifted))
    site.place(site.wallet.bets(5))
    site.drain()
    site.stop_workers()

    site.start_worker()
    site.place(site.wallet.bets(2))
    site.drain()
    site.stop_workers()
    assert len(site.payouts()) == 5
    assert [(r["reason"], r["refund"]) for r in site.rejections()] == [("seed_revealed", True)] * 2
    assert f"failed: seed {commitment} of wallet 'main'" in doctor(site)
    assert site.replay()["differences"] == {}

    site.place(site.wallet.bets(1), 0)
    site.kafka.move_offsets(site.group, site.topics.bets, site.kafka.ends(site.topics.bets))
    site.lose_database()
    assert site.replay("--apply")["mended"]["unanswered"] == 1
    assert (len(site.payouts()), len(site.rejections())) == (5, 3)
    assert site.ask("seeds", "reveal", commitment)["server_seed"] == LONG
    assert doctor(site).startswith("ok")


def test_a_stored_short_seed_plays_and_comes_back_after_a_restore_and_a_rebuild(site):
    async def store_short(database, vault):
        sealed = vault.keyring.seal(Seed("main", "p-0", "a"), datetime.now(UTC), imported=True)
        async with database.transaction() as tx:
            await store.insert(tx, [sealed])
        site.kafka.send(site.topics.seeds, [seed_record(sealed)])

    backup = site.dump()
    on_vault(site, store_short)
    site.wallet.current["p-0"] = commitment = sha256("a")
    made = site.ask("seeds", "create", "--player", "p")["commitment"]
    site.restore(backup)
    site.replay("--since-backup", "--apply")
    site.start_worker()
    site.place(site.wallet.bets(2))
    site.drain()
    site.stop_workers()
    assert len(site.payouts()) == 2

    site.lose_database()
    site.replay("--apply")
    assert [view(site, name)["imported"] for name in (commitment, made)] == [True, False]
    assert site.ask("seeds", "reveal", commitment)["server_seed"] == "a"


def test_a_flag_set_in_sql_discloses_nothing_until_a_real_reveal(site):
    site.seat(3)
    forged, genuine = site.wallet.current["p-0"], site.wallet.current["p-1"]
    site.reveal(genuine)
    site.script("UPDATE seeds SET revealed_at = 'infinity' WHERE player_id = 'p-0'")
    assert (view(site, forged)["revealed"], "server_seed" in view(site, forged)) == (False, False)

    site.script("""
        UPDATE seeds SET reveal_proof = (SELECT reveal_proof FROM seeds WHERE player_id = 'p-1')
        WHERE player_id = 'p-0';
        INSERT INTO unpublished_seeds SELECT commitment FROM seeds
    """)
    tick(site)
    found = site.replay("--apply", expect=1)
    assert (found["differences"], found["mended"]) == ({"altered_seed": 1}, {})
    assert forged in doctor(site)
    assert "server_seed" not in view(site, forged)
    assert [seed["revealed_at"] for seed in records(site, forged)] == [None]

    site.kafka.recreate(site.topics.seeds)
    tick(site)
    assert records(site, forged) == []
    assert records(site, genuine)[-1]["revealed_at"]

    revealed = site.ask("seeds", "reveal", forged)
    assert sha256(view(site, forged)["server_seed"]) == forged
    assert records(site, forged)[-1]["revealed_at"] == revealed["revealed_at"] < "9999"
    assert site.replay()["differences"] == {}
    assert doctor(site).startswith("ok")


def test_reveals_by_0_1_0_disclose_after_a_rekey_a_restore_and_a_rebuild(site):
    def disclosed():
        return [sha256(view(site, name).get("server_seed", "")) == name for name in names]

    site.seat(4)
    names = list(site.wallet.seeds)
    tick(site)
    backup = site.dump()
    reveal_as_0_1_0(site, names[0])
    assert site.replay()["differences"] == {}
    assert disclosed() == [True, False, False, False]
    reveal_as_0_1_0(site, names[1])  # by a worker that has yet to be upgraded
    site.reveal(names[2])

    site.restore(backup)
    assert site.replay("--apply")["mended"] == {"missing_reveal": 3}
    assert disclosed() == [True, True, True, False]

    reveal_as_0_1_0(site, names[3])
    site.configure(vault_key=f"{NEW_KEY},{site.settings.vault_key()}")
    site.ask("seeds", "rekey")
    site.configure(vault_key=NEW_KEY)
    site.kafka.delete_topics(site.topics.seeds)
    site.cli("migrate")
    tick(site)
    site.lose_database()
    site.replay("--apply")
    assert disclosed() == [True] * 4


CHANGES = (
    *("sealed = 'x' || sealed", "player_id = 'thief'", "key_id = 'another'"),
    *("created_at = '20000-01-01'", "imported = false", "reveal_proof = 'x'"),
)


def test_an_altered_row_is_never_published_and_replay_mends_it(site):
    site.seat(len(CHANGES) + 1)
    *altered, sound = site.wallet.seeds
    before = site.sql("SELECT * FROM seeds ORDER BY 1")
    for number, change in enumerate(CHANGES):
        site.script(f"UPDATE seeds SET {change} WHERE player_id = 'p-{number}'")
    tick(site)
    site.script("INSERT INTO unpublished_seeds SELECT commitment FROM seeds ON CONFLICT DO NOTHING")
    tick(site)
    assert [len(records(site, name)) for name in altered] == [1] * len(CHANGES)
    assert len(records(site, sound)) == 2
    assert all(name in doctor(site) for name in altered)

    assert site.replay("--apply")["mended"] == {"altered_seed": len(CHANGES)}
    assert site.sql("SELECT * FROM seeds ORDER BY 1") == before
    tick(site)
    assert site.sql("SELECT FROM unpublished_seeds") == []


def test_rekey_keeps_the_old_key_while_a_row_is_altered(site):
    site.seat(2)
    site.script("UPDATE seeds SET revealed_at = now() WHERE player_id = 'p-0'")
    site.configure(vault_key=f"{NEW_KEY},{site.settings.vault_key()}")
    forged = site.wallet.current["p-0"]
    assert forged in site.ask("seeds", "rekey", expect=2)
    assert len(records(site, forged)) == 1
    site.reveal(forged)
    assert len(site.ask("seeds", "rekey")["retired"]) == 1


def test_replay_prefers_a_good_record_to_a_damaged_one_that_0_1_0_published(site):
    site.seat(1)
    (commitment,) = site.wallet.seeds
    (good,) = records(site, commitment)
    site.script("UPDATE seeds SET player_id = 'thief'")
    publish(site, good | {"player_id": "thief"})
    assert site.replay("--apply")["mended"] == {"altered_seed": 1}
    tick(site)
    assert records(site, commitment)[-1] == good
