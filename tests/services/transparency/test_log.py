"""The public log of a working site: what it holds, its receipts, and the auditor's check."""

import base64
import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from tests.harness.public_log import (
    ORIGIN,
    ask_receipt,
    await_logged,
    check,
    checkpoint,
    entries,
    keep_log,
    log_key,
    receipt,
    verify_receipt,
)
from tests.services.archive.steps import archive, forget_on_kafka, kafka_ends, play_everything
from tests.services.draws import steps as draws

APPLY = ("--apply", "--reason", "a test")


@pytest.fixture
def folder(site):
    return keep_log(site)


def answers(site):
    return [*site.payouts(), *site.rejections()]


def kinds(folder):
    return Counter(chr(entry[0]) for entry in entries(folder))


def test_a_bet_gets_a_receipt_and_the_log_passes_its_check(site, folder):
    site.seat(3)
    worker = site.start_worker()
    bets = site.place(site.wallet.bets(300))
    site.drain()
    own, key = receipt(worker, bets[7]["bet_id"]), log_key(site)
    assert key.startswith(f"{ORIGIN}+")
    assert [own["event"]] == [p for p in site.payouts() if p["bet_id"] == bets[7]["bet_id"]]
    assert entries(folder)[int(own["proof"].split()[2])] == base64.b64decode(own["entry"])
    assert verify_receipt(site, own, key)["ok"]
    richer = own | {"event": own["event"] | {"amount_minor": "1000000"}}
    assert not verify_receipt(site, richer, key, expect=1)["ok"]

    kept = checkpoint(folder)
    site.place(site.wallet.bets(300))
    site.drain()
    assert check(site, kept=kept)["compared"] == 600  # it waits for the log by itself
    assert kinds(folder) == {"B": 1, "C": 3, "V": 600}
    partial = {path.parent.name for path in folder.glob("tile/entries/*.p/*")}
    assert partial == {"002.p"}
    assert worker.metric("transparency_entries") == {(): 604}
    assert ask_receipt(worker, "never placed").status == 404
    assert ask_receipt(worker, bets[7]["bet_id"], token="other").status == 403


def test_every_kind_of_event_is_logged_once_and_outlasts_archive_erasure_rekey_and_rebuild(
    site, folder
):
    worker, _ = play_everything(site)
    played, tickets = draws.play(site)
    cancelled = draws.open_draw(site)
    refunded = draws.buy(site, cancelled, 2)
    assert ask_receipt(worker, refunded[0]["bet_id"]).status == 202
    site.ask("draws", "cancel", cancelled["draw_id"], "--reason", "a test")
    draws.await_finish(site, cancelled)
    site.reveal(site.wallet.current["p-2"])
    await_logged(site)
    events, key, kept = answers(site), log_key(site), checkpoint(folder)
    adjustments = [event for event in events if event["type"] == "adjustment"]
    counts = kinds(folder)
    assert (counts["V"], counts["A"]) == (len(events) - len(adjustments), len(adjustments))
    (seeds,) = site.sql("SELECT count(*), count(revealed_at) FROM seeds WHERE player_id !~ '/'")
    assert (counts["C"], counts["R"], counts["D"]) == (*seeds, 4 + 3)
    named = {(e["wallet_id"], e["bet_id"]) for e in events if e.get("refund", True)}
    before = {bet: receipt(worker, bet[1], bet[0]) for bet in named}
    assert sum(len(each["adjustments"]) for each in before.values()) == len(adjustments)

    public = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    for event in events:
        for name in ("player_id", "bet_id", "client_seed", "event_id"):
            assert len(text := event.get(name) or "") < 6 or text.encode() not in public
        for name in ("event_id", "server_seed_hash"):
            assert not event.get(name) or bytes.fromhex(event[name]) not in public

    ends = kafka_ends(site)
    archive(site)
    forget_on_kafka(site, ends)
    site.ask("erase", "--wallet", "main", "--player", "p-1", *APPLY)
    site.stop_workers()
    new_key = "ab" * 32
    site.ask("seeds", "rekey", vault_key=f"{new_key},{site.env['FAIRSETTLE_VAULT_KEY']}")
    site.configure(vault_key=new_key)
    site.lose_database()
    site.replay("--apply")
    worker = site.start_worker()
    await_logged(site)

    assert log_key(site) == key
    assert check(site, kept=kept)["compared"] == len(events) + 7
    assert (kinds(folder) - counts).keys() <= {"R"}  # the erased player's seed is revealed
    for (wallet_id, bet_id), old in before.items():
        new = receipt(worker, bet_id, wallet_id)
        assert new["entry"] == old["entry"]
        assert verify_receipt(site, new, key)["ok"]
        assert verify_receipt(site, old, key)["ok"]
        is_erased = (wallet_id, old["event"]["player_id"]) == ("main", "p-1")
        assert (new["personal"] is None) == is_erased
        assert "p-1" not in json.dumps(new | {"proof": ""}).split('"') or not is_erased
    assert before["main", tickets[0]["bet_id"]]["event"]["server_seed_hash"] == played["commitment"]


def test_a_log_that_is_turned_on_later_takes_what_is_held_and_says_from_when_it_proves(site):
    worker, _ = play_everything(site)
    events, ends = answers(site), kafka_ends(site)
    assert ask_receipt(worker, "b-1").json["detail"] == "this installation keeps no public log"
    archive(site)
    site.place(in_ledger := site.wallet.bets(5))
    site.drain()
    forget_on_kafka(site, ends | kafka_ends(site))
    site.place(on_kafka := site.wallet.bets(5))
    site.drain()
    site.stop_workers()
    began = datetime.now(UTC)

    folder = keep_log(site)
    worker = site.start_worker()
    await_logged(site)
    report = check(site)
    assert report["compared"] == len(events) + 10 == kinds(folder)["V"] + kinds(folder)["A"]
    assert datetime.fromisoformat(report["begun_at"]) > began - timedelta(seconds=1)
    assert len(report["copied_at"]) == 1
    key = log_key(site)
    for bet_id in (in_ledger[0]["bet_id"], on_kafka[0]["bet_id"]):
        assert verify_receipt(site, receipt(worker, bet_id), key)["ok"]
    assert "older than the log" in verify_receipt(site, receipt(worker, "b-1"), key)["warning"]
