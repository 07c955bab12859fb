"""An erasure finds all that names its player, changes nothing else, and needs the vault key."""

import asyncio
import json
import secrets
import uuid
from datetime import UTC, datetime, timedelta

import msgspec

from tests.harness.site import TOKENS
from tests.services.draws.steps import await_finish, open_draw, ticket
from tests.services.history.steps import rows
from worker.cli.wiring import open_vault
from worker.core.events.log_entry import LogEntry
from worker.doctor.archive import unfinished_erasures
from worker.services.vault.vault import new_seed
from worker.stores.ledger import seeds

ANN = "ann@example.org"
UNKEYED = "erased-7aa59802bd839b7d0c31bc093bb54a7c"  # her pseudonym in release 0.2.0


def erase(site, player_id, wallet_id="main", reason="asked"):
    whose = ("--wallet", wallet_id, "--player", player_id)
    return site.ask("erase", *whose, "--apply", "--reason", reason)["pseudonym"]


def play_as(site, *player_ids):
    site.import_seeds([site.wallet.new_seed(each) for each in player_ids])
    bets = site.place([site.wallet.bet(each) for each in player_ids])
    site.drain()
    return bets


def traces(site, *words):
    dump = site.dump().decode()
    return [word for word in words if word in dump or word.encode().hex() in dump]


def players(site):
    return dict(rows(site, "SELECT bet_id, player_id FROM verdicts"))


def test_a_stand_in_takes_the_vault_key_and_outlives_a_rekey_a_restore_and_a_rebuild(site):
    worker = site.start_worker()
    lookalike = "erased-" + "0" * 32
    bets = play_as(site, ANN, lookalike)
    backup = site.dump()
    name = erase(site, ANN)
    assert name != UNKEYED
    bets += play_as(site, name)  # a wallet's own id, which only looks like hers
    other_name = erase(site, lookalike)
    expected = dict(zip((bet["bet_id"] for bet in bets), (name, other_name, name), strict=True))
    assert (players(site), traces(site, ANN, lookalike)) == (expected, [])

    ((secret,),) = rows(site, "SELECT encode(commitment, 'hex') FROM seeds WHERE wallet_id = ''")
    assert "no seed has" in site.ask("seeds", "reveal", secret, expect=2)
    assert worker.request("GET", f"/v1/seeds/{secret}", TOKENS["operator"]).status == 404
    (bet,) = site.place([site.wallet.bet(name, server_seed_hash=secret)])
    site.drain()
    assert [rejection["reason"] for rejection in site.rejections()] == ["seed_not_owned"]
    expected[bet["bet_id"]] = name
    site.stop_workers()

    site.restore(backup)
    site.replay("--since-backup", "--apply")
    assert (players(site), traces(site, ANN, lookalike)) == (expected, [])

    old, new = site.env["FAIRSETTLE_VAULT_KEY"], secrets.token_hex(32)
    site.script("UPDATE seeds SET revealed_at = now() WHERE wallet_id = ''")  # which means nothing
    site.ask("seeds", "rekey", vault_key=f"{new},{old}")
    site.configure(vault_key=new)
    site.lose_database()
    site.replay("--apply")
    assert (players(site), traces(site, ANN, lookalike)) == (expected, [])
    assert site.ask("erase", "--wallet", "main", "--player", ANN)["pseudonym"] == name

    last_name = erase(site, name)
    assert set(players(site).values()) == {last_name, other_name}
    assert site.replay()["differences"] == {}


def test_an_unkeyed_erasure_is_repeated_after_a_restore_and_a_later_one_finishes_it(site):
    site.start_worker()
    (first,) = play_as(site, ANN)
    marks = {p: [0, end] for p, end in site.kafka.ends(site.topics.bets).items()}
    site.stop_workers()
    at = datetime.now(UTC).isoformat()
    entry = {"id": str(uuid.uuid4()), "at": at, "by": "me", "reason": "asked", "action": "erase"}
    entry["subject"] = {"run_id": 9, "wallet_id": "main", "pseudonym": UNKEYED}
    entry |= {"before": None, "after": {"seeds_until": at, "marks": marks}}
    site.kafka.send(site.topics.log, [(entry["id"].encode(), json.dumps(entry).encode())])

    assert site.replay("--apply")["mended"] == {"missing_erasure": 1}
    assert traces(site, ANN) == []
    site.start_worker()
    (second,) = play_as(site, ANN)
    assert "an erasure has not finished" in site.doctor(expect=1)["archive"]
    name = erase(site, ANN)
    assert players(site) == {first["bet_id"]: UNKEYED, second["bet_id"]: name}
    assert site.replay()["differences"] == {}
    log = msgspec.convert(site.ask("log")["entries"], list[LogEntry])
    assert list(unfinished_erasures(log)) == []


def test_an_erasure_whose_secret_is_lost_holds_until_the_loss_is_acknowledged(site):
    site.start_worker()
    play_as(site, ANN)
    site.stop_workers()
    backup = site.dump()
    erase(site, ANN)
    site.restore(backup)
    site.kafka.delete_topics(site.topics.seeds)
    site.cli("migrate")
    assert "--acknowledge-loss" in site.replay("--apply", expect=2)
    notes = site.replay("--apply", "--acknowledge-loss")["notes"]
    assert any("erase that player again" in note for note in notes)
    erase(site, ANN)
    assert (traces(site, ANN), site.replay()["differences"]) == ([], {})


def test_a_player_with_only_tickets_stays_erased_after_any_restore(site):
    worker = site.start_worker()
    draw = open_draw(site)
    has_read = "SELECT FROM topic_marks WHERE mirror = 'draws' AND position > 0"
    worker.wait_until(lambda: site.sql(has_read))
    backups = [site.dump()]
    hers = {"player_id": ANN, "client_seed": "lucky-seven", "metadata": {"note": "number-12"}}
    site.place([ticket(draw, 0, **hers), ticket(draw, 1), ticket(draw, 2)])
    site.drain()
    backups.append(site.dump())  # her ticket is waiting
    site.ask("draws", "close", draw["draw_id"])
    await_finish(site, draw)
    site.stop_workers()
    backups.append(site.dump())
    erase(site, ANN)
    paid = site.payouts()

    def recover(backup, expect=0):
        site.restore(backup)
        site.replay("--since-backup", "--apply", expect=expect)
        assert traces(site, ANN, "lucky-seven", "number-12") == []
        assert site.replay("--apply", expect=expect)["mended"] == {}
        assert traces(site, ANN, "lucky-seven", "number-12") == []

    for backup in reversed(backups):
        recover(backup)

    # With the draw's later steps gone too, its tickets wait until a worker has taken them again.
    site.kafka.delete_topics(site.topics.draws)
    site.cli("migrate")
    for backup in backups[:2]:
        recover(backup, expect=1)  # the other tickets cannot be derived until then
        assert len(site.sql("SELECT FROM tickets")) == 3
    site.start_worker()
    await_finish(site, draw)
    assert (site.payouts(), site.rejections(), site.replay()["differences"]) == (paid, [], {})


def test_what_was_made_by_a_fast_clock_is_erased_too(site):
    tomorrow = datetime.now(UTC) + timedelta(days=1)

    async def add_seed():
        async with open_vault(site.settings) as (database, vault):
            await vault.create("main", "p-1")
            async with database.transaction() as tx:
                seed = vault.keyring.seal(new_seed("main", ANN), tomorrow, False)
                await seeds.queue_for_publishing(tx, await seeds.insert(tx, [seed]))
            await vault.flush()

    asyncio.run(add_seed())
    site.ask("replay", "--player", ANN, "--apply")
    site.sql("UPDATE replay_runs SET started_at = $1", tomorrow)
    site.sql(
        'INSERT INTO alarms (key, "check", game, wallet_id, player_id, evidence, raised_at) '
        "VALUES ('player/bingo75.v1/main/EUR/' || $1, 'player', 'bingo75.v1', 'main', $1, "
        "'{}', $2)",
        *(ANN, tomorrow),
    )
    backup = site.dump()
    erase(site, ANN)
    assert traces(site, ANN) == []
    site.restore(backup)
    site.replay("--since-backup", "--apply")
    assert traces(site, ANN) == []


def test_the_log_changes_only_where_it_names_the_player_and_is_read_without_the_key(site):
    def log():
        entries = site.ask("log", vault_key="")["entries"]
        return [(e["reason"], (e["after"] or {}).get("player_id")) for e in entries]

    site.start_worker()
    play_as(site, "42")
    site.stop_workers()
    site.ask("games", "close", "keno80.v1", "--reason", "ticket 42")
    site.ask("games", "open", "keno80.v1", "--reason", "ticket 42, from player 42.")
    for wallet_id in ("other", "main"):
        whose = ("--wallet", wallet_id, "--player", "42", "--since", "1h")
        site.ask("void", *whose, "--apply", "--reason", "player 42 cheats, 42 says")
    backup, before = site.dump(), log()

    site.kill_at("erasure committed", "erase", "--wallet", "main", "--player", "42", "--apply")
    name = site.ask("erase", "--wallet", "main", "--player", "42")["pseudonym"]
    said = f"player {name} cheats, {name} says"
    expected = [before[0], (f"ticket 42, from player {name}.", None), *before[2:4]]
    expected += [(said, name), (said, None)]
    assert log()[:6] == expected  # Kafka's copy is not yet rewritten
    erase(site, "42")

    site.restore(backup)
    assert log()[:6] == expected  # nor is the ledger's, now
    site.ask("games", "close", "keno80.v1", "--reason", "player 42 is back", vault_key="")
    site.replay("--since-backup", "--apply")
    by_operators = "SELECT reason FROM operator_log WHERE action <> 'output topics' ORDER BY at"
    stored = [reason for (reason,) in rows(site, by_operators)]
    assert stored[:6] == [reason for reason, _ in expected]
    assert "player 42 is back" in stored
    runs = rows(site, "SELECT reason, arguments FROM replay_runs ORDER BY run_id LIMIT 2")
    assert [(reason, json.loads(text)["player_id"]) for reason, text in runs] == expected[2:5:2]

    site.tamper(f"UPDATE operator_log SET reason = '{name}' WHERE reason = 'ticket 42'")
    assert "has been altered" in site.ask("log", expect=2)
