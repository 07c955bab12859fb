"""A real litewitness: what it cosigns, what it refuses, and what goes on without it."""

import shutil
from datetime import UTC, datetime

import aiohttp
import pytest

from tests.harness.public_log import (
    ORIGIN,
    await_logged,
    checkpoint,
    keep_log,
    log_key,
    receipt,
    verify_receipt,
)
from tests.harness.relay import Relay
from tests.harness.witness import RefusedError
from tests.services.draws import steps as draws
from worker.core.draws.keys import decode_draw, listed_key
from worker.core.draws.witnessing import list_entry
from worker.core.errors import UnavailableError
from worker.core.transparency.notes import LOG, WITNESS, Checkpoint, Key, Signer, to_base64
from worker.core.transparency.tiles import Edge, Tiles
from worker.settings import Settings
from worker.stores.transparency.witnesses import OtherHistoryError, WitnessClient

SIGNER = Signer(ORIGIN, bytes(32))
SOON = "15s"  # on sale: long enough to buy tickets on a busy machine
NO_LOG = dict.fromkeys(("witnesses", "transparency_url", "transparency_origin"), "")


@pytest.fixture
def folder(litewitness, site):
    folder = keep_log(site, witnesses=litewitness.setting)
    litewitness.add_log(log_key(site))
    return folder


def settle(site, count):
    bets = site.place(site.wallet.bets(count))
    site.drain()
    return bets[-1]["bet_id"]


def await_witness_up(worker, witness, value):
    worker.wait_until(lambda: worker.metric("transparency_witness_up") == {(witness.name,): value})


def assert_cosigned(site, folder, witness, size):
    await_logged(site)
    published = Checkpoint.read(checkpoint(folder), Key.read(log_key(site), LOG))
    assert witness.seen() == (size, published.root)
    assert published.cosigned_at(Key.read(witness.key, WITNESS))


def connect(session, setting):
    names = {"TRANSPARENCY_URL": "unused", "TRANSPARENCY_ORIGIN": ORIGIN, "WITNESSES": setting}
    settings = Settings({f"FAIRSETTLE_{name}": value for name, value in names.items()})
    return WitnessClient(session, *settings.transparency().witnesses)


async def offer(client, size, forked_at=None):
    """Asks for a cosignature of a log of this size. Returns its size and root."""
    edge = Edge()
    files = edge.append(b"other" if n == forked_at else b"%d" % n for n in range(size))
    tiles = Tiles(size, edge.root, (files | edge.partial_files()).get)

    async def consistency(old_size):
        return tiles.consistency(old_size)

    await client.cosign(SIGNER.sign(size, edge.root), consistency)
    return size, edge.root


async def test_it_cosigns_growth_and_refuses_a_fork_or_a_shorter_log(litewitness):
    async with aiohttp.ClientSession() as session:
        client = connect(session, litewitness.setting)
        with pytest.raises(UnavailableError, match="send its operator"):
            await offer(client, 1)
        litewitness.add_log(str(SIGNER.key))
        for size in (1, 1, 256, 300):
            assert (honest := await offer(client, size)) == litewitness.seen()
        for size, forked_at in ((300, 7), (301, 299), (600, 0), (299, None)):
            for each in (client, connect(session, litewitness.setting)):
                with pytest.raises(OtherHistoryError):
                    await offer(each, size, forked_at)
        assert litewitness.seen() == honest
        assert await offer(connect(session, litewitness.setting), 700) == litewitness.seen()
        assert await offer(client, 701) == litewitness.seen()

        mistaken = Key(litewitness.name, WITNESS, SIGNER.key.public)
        with pytest.raises(UnavailableError, match="another key"):
            await offer(connect(session, f"{mistaken} http://{litewitness.address}"), 701)


def test_it_cosigns_a_workers_log_through_a_restart_of_either(litewitness, go_client, site, folder):
    site.seat(3)
    worker, key = site.start_worker(), log_key(site)
    began = int(datetime.now(UTC).timestamp())
    own, demand = receipt(worker, settle(site, 300)), ("--witness", litewitness.key)
    assert verify_receipt(site, own, key, *demand)["ok"]
    found = go_client.check_proof(own["proof"], own["entry"], key, litewitness.key)
    assert began <= found["cosigned"][litewitness.name] <= datetime.now(UTC).timestamp()
    assert_cosigned(site, folder, litewitness, 304)

    site.stop_workers()
    worker = site.start_worker()
    settle(site, 10)
    assert_cosigned(site, folder, litewitness, 314)
    await_witness_up(worker, litewitness, 1)
    assert "cosigned by every witness" in site.doctor()["transparency"]

    litewitness.kill()
    alone = receipt(worker, bet_id := settle(site, 10))
    await_witness_up(worker, litewitness, 0)
    assert worker.is_ready()
    assert verify_receipt(site, alone, key)["ok"]
    assert not verify_receipt(site, alone, key, *demand, expect=1)["ok"]
    with pytest.raises(RefusedError, match="no verifiable signatures"):
        go_client.check_proof(alone["proof"], alone["entry"], key, litewitness.key)
    assert f"failed: {litewitness.name} has not cosigned" in site.doctor(expect=1)["transparency"]

    litewitness.start()
    await_witness_up(worker, litewitness, 1)
    assert verify_receipt(site, receipt(worker, bet_id), key, *demand)["ok"]
    assert_cosigned(site, folder, litewitness, 324)
    assert go_client.fsck(folder, key) == 324


def test_a_log_that_was_taken_back_stops_and_bets_still_settle(litewitness, site, folder):
    site.seat(3)
    site.start_worker()
    settle(site, 5)
    await_logged(site)
    site.stop_workers()
    dump, old_files = site.dump(), shutil.copytree(folder, site.directory / "old")
    site.start_worker()
    site.seat(1)  # more for the log, and no verdict for the restore to lose
    assert_cosigned(site, folder, litewitness, 10)
    site.stop_workers()
    seen, new_files = litewitness.seen(), folder.rename(site.directory / "new")

    shutil.copytree(old_files, folder)
    site.kafka.delete_topics(site.topics.transparency)
    site.restore(dump)
    site.cli("migrate")
    site.replay("--apply")
    worker = site.start_worker()
    worker.wait_until(lambda: worker.metric("transparency_stopped")["log_forked",])
    assert f"{litewitness.name} has cosigned 10 entries of this log" in worker.output()
    settle(site, 20)
    assert len(site.payouts()) == 25
    assert worker.is_ready()
    assert (files_in(folder), litewitness.seen()) == (files_in(old_files), seen)
    assert site.kafka.ends(site.topics.transparency) == {0: 0}

    shutil.copytree(new_files, folder, dirs_exist_ok=True, ignore=lambda *_: ["checkpoint"])
    (new_files / "checkpoint").replace(folder / "checkpoint")
    assert_cosigned(site, folder, litewitness, 30)
    worker.wait_until(lambda: not any(worker.metric("transparency_stopped").values()))


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_draw_plays_only_if_its_list_was_cosigned_in_time(litewitness, go_client, site, folder):
    with Relay() as relay:
        site.configure(**relay.settings(delay_seconds=8))
        worker, key = site.start_worker(), log_key(site)
        await_witness_up(worker, litewitness, 1)
        tickets = draws.buy(site, draw := draws.open_draw(site, closes_in=SOON, **NO_LOG))
        named = {"log_key": key, "witnesses": [litewitness.key], "proof": None}
        assert draw["witnessing"] == named
        site.ask("draws", "close", draw["draw_id"], **NO_LOG)
        proof = draws.show(site, draw)["witnessing"]["proof"]

        litewitness.kill()
        refunded = draws.buy(site, unseen := draws.open_draw(site, closes_in=SOON))
        record, cancelled = (draws.await_finish(site, each) for each in (draw, unseen))

    draws.assert_paid_rightly(site, record, tickets)
    assert record["witnessing"] == named | {"proof": proof}
    assert draws.verify(site, record)["ok"]
    ((listed,),) = site.sql(
        "SELECT value FROM draw_records WHERE key = $1", listed_key(draw["draw_id"])
    )
    found = go_client.check_proof(
        proof, to_base64(list_entry(decode_draw(listed))), key, litewitness.key
    )
    assert found["cosigned"][litewitness.name] < relay.genesis + record["beacon"]["round"] - 1
    elsewhere = proof.replace(f"index {found['index']}", f"index {found['index'] - 1}")
    uncosigned = proof[: proof.index(f"— {litewitness.name}")]
    for altered in (elsewhere, uncosigned, None):
        report = draws.verify(site, record | {"witnessing": named | {"proof": altered}}, expect=1)
        (failed,) = (check["claim"] for check in report["checks"] if not check["holds"])
        assert "witnesses cosigned the list" in failed

    assert cancelled["cancelled_because"] == "its list was not cosigned before its beacon round"
    due = relay.genesis + cancelled["beacon"]["round"] - 1
    assert datetime.fromisoformat(cancelled["decided_at"]).timestamp() < due
    assert (cancelled["server_seed"], cancelled["balls"]) == (None, None)
    refunds = [(r["bet_id"], r["reason"], r["refund"]) for r in site.rejections()]
    assert sorted(refunds) == sorted((t["bet_id"], "draw_cancelled", True) for t in refunded)
    assert draws.of_draw(site.payouts(), unseen) == []
