"""However a wallet's Kafka client packs, keys and commits its bets, they settle once, in order."""

import json
import time

import pytest

from tests.harness.wallet import Wallet, record
from tests.inputs import wire
from worker.local.process import holds_within


@pytest.fixture(scope="module")
def site(running_site):
    running_site.seat(8)
    return running_site


@pytest.fixture(scope="module")
def plain(site):
    return connect(site)


@pytest.fixture(scope="module")
def transactional(site):
    """Two producers, each with transactions of its own."""
    producers = [connect(site, transactional_id=f"{site.name}.{n}") for n in range(2)]
    for producer in producers:
        producer.init_transactions()
    return producers


def connect(site, **options):
    producer = site.kafka.producer(retry_backoff_ms=10, **options)
    producer.list_topics(site.topics.bets)  # left alone, it would look only once a second
    return producer


def answered(site, bets):
    """The ids among these bets that have an answer, which must be a payout, in the order paid."""
    site.drain(30)
    ids = {bet["bet_id"] for bet in bets}
    refused = {bet_id for (bet_id,) in site.sql("SELECT bet_id FROM rejections")}
    assert not ids & refused
    return [p["bet_id"] for p in site.payouts() if p["bet_id"] in ids]


def ids(bets):
    return [bet["bet_id"] for bet in bets]


def send(site, bets, producer, partition=0):
    site.send((record(bet, partition) for bet in bets), producer)
    return bets


def send_until_stored_as(site, stored, producer):
    """A client may leave a batch uncompressed, and a broker takes a moment to heed a setting."""
    bets = []

    def send_more():
        start = site.kafka.ends(site.topics.bets)[0]
        # 200 bets fill more than one of xerial's 32 KiB blocks.
        bets.extend(send(site, site.wallet.bets(200), producer))
        return wire.stored_codec(site, 0, start + 100) == stored

    assert holds_within(30, send_more)
    return bets


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_batches_compressed_by_librdkafka(site, codec):
    bets = send_until_stored_as(site, codec, connect(site, compression_type=codec))
    assert answered(site, bets) == ids(bets)


@pytest.mark.parametrize(
    ("codec", "stored"), [("gzip", "gzip"), ("snappy", "xerial"), ("lz4", "lz4"), ("zstd", "zstd")]
)
def test_batches_compressed_by_java(site, plain, codec, stored):
    # The broker compresses with the Java client's own code.
    site.kafka.configure(site.topics.bets, "compression.type", codec)
    try:
        bets = send_until_stored_as(site, stored, plain)
    finally:
        site.kafka.configure(site.topics.bets, "compression.type", "producer")
    assert answered(site, bets) == ids(bets)


def test_any_key_or_none_is_answered_under_the_players_id(site):
    keys = [None, b"", b"\xff\xfe\0", b"p-0", b"k" * 100_000]
    bets = [site.wallet.bet("p-1") for _ in keys]
    site.send((key, json.dumps(bet).encode(), 0) for key, bet in zip(keys, bets, strict=True))

    assert answered(site, bets) == ids(bets)
    payouts = site.kafka.read(site.topics.payouts)
    assert {r.key for r in payouts if json.loads(r.value)["bet_id"] in ids(bets)} == {b"p-1"}


def test_one_player_keyed_by_both_crc32_and_murmur2(site):
    players = list(site.wallet.current)
    bets = [site.wallet.bet(player) for player in players for _ in range(4)]
    crc32, murmur2 = (connect(site, partitioner=p) for p in ("consistent", "murmur2"))
    site.send(map(record, bets[::2]), crc32)
    site.send(map(record, bets[1::2]), murmur2)
    # A retry through the other client reaches the other partition.
    site.send(map(record, bets[1::2]), crc32)
    site.send(map(record, bets[::2]), murmur2)

    assert sorted(answered(site, bets)) == sorted(ids(bets))
    sent = [r for r in site.kafka.read(site.topics.bets) if r.key in map(str.encode, players)]
    places = {(r.key, r.partition) for r in sent if json.loads(r.value) in bets}
    assert len(places) > len(players), "the partitioners agreed on every player"


def test_a_refused_bet_sent_again_after_its_seed_came_is_still_refused_once(site, plain):
    late = Wallet(seed="late")
    seed = late.new_seed("late")
    refused = late.bet("late", bet_id="too-early")
    send(site, [refused], plain)
    site.drain()
    site.import_seeds([seed])
    for partition in (0, 1):
        send(site, [refused], plain, partition)
    renamed = send(site, [refused | {"bet_id": "in-time"}], plain)

    assert answered(site, renamed) == ["in-time"]
    refunds = [("too-early", "unknown_seed", True)]
    assert [(r["bet_id"], r["reason"], r["refund"]) for r in site.rejections()] == refunds
    assert list(map(tuple, site.sql("SELECT bet_id, reason, refund FROM rejections"))) == refunds
    assert "too-early" not in ids(site.payouts())


def test_an_aborted_transaction_is_never_settled_and_a_committed_one_is(site, plain, transactional):
    first, second = transactional
    kept, dropped = [], []
    for commit_first in (False, True, False):
        first.begin_transaction()
        second.begin_transaction()
        for _ in range(2):
            for producer, commits in ((first, commit_first), (second, not commit_first)):
                (kept if commits else dropped).extend(send(site, site.wallet.bets(3), producer))
            kept += send(site, site.wallet.bets(1), plain)
        (first if commit_first else second).commit_transaction()
        (second if commit_first else first).abort_transaction()
    # An aborted bet used up neither its id nor its nonce.
    kept += send(site, dropped[:1], plain)

    assert answered(site, kept + dropped) == ids(kept)


def test_transactions_larger_than_a_fetch_and_a_batch(site, plain, transactional):
    producer = transactional[0]
    kept, dropped = [], []
    for bets, end in ((dropped, producer.abort_transaction), (kept, producer.commit_transaction)):
        producer.begin_transaction()
        for _ in range(3):
            bulky = [site.wallet.bet(padding="x" * 60_000) for _ in range(25)]
            bets += send(site, bulky, producer)
            kept += send(site, site.wallet.bets(1), plain)
        end()

    assert answered(site, kept + dropped) == ids(kept)


@pytest.mark.parametrize("commits", [True, False])
def test_an_open_transaction_delays_but_loses_nothing(site, plain, transactional, commits):
    producer = transactional[0]
    before = send(site, site.wallet.bets(1), plain)
    producer.begin_transaction()
    inside = send(site, site.wallet.bets(2), producer)
    behind = send(site, site.wallet.bets(2), plain)
    elsewhere = send(site, site.wallet.bets(1), plain, partition=1)

    def settled():
        query = "SELECT bet_id FROM settlements WHERE bet_id = ANY($1)"
        return {bet_id for (bet_id,) in site.sql(query, ids(before + inside + behind + elsewhere))}

    assert holds_within(30, lambda: settled() >= set(ids(before + elsewhere)))
    assert settled() == set(ids(before + elsewhere))
    (producer.commit_transaction if commits else producer.abort_transaction)()
    expected = before + (inside if commits else []) + behind
    assert answered(site, before + inside + behind) == ids(expected)


@pytest.mark.parametrize("timestamp_ms", [-1, 0, 1], ids=["none", "zero", "1970"])
def test_a_record_needs_no_true_timestamp(site, timestamp_ms):
    bets = site.wallet.bets(3)
    wire.append(site, 0, wire.record_batch([(*record(bet), []) for bet in bets], timestamp_ms))
    assert answered(site, bets) == ids(bets)
    # Retention goes by the stored stamp, which must therefore be the broker's.
    last = max(r for r in site.kafka.read(site.topics.bets) if r.partition == 0)
    assert last.timestamp_ms > (time.time() - 3600) * 1000
    assert [line for line in site.workers[0].logs() if line["level"] == "error"] == []


@pytest.mark.parametrize(
    "headers",
    [[(b"trace", b"\xff\0"), (b"trace", None), (b"", b"")], [(b"\xff\xfe", b"x")]],
    ids=["odd values", "a name that is not UTF-8"],
)
def test_headers_are_ignored(site, headers):
    bets = site.wallet.bets(3)
    records = [(*record(bet), sent) for bet, sent in zip(bets, ([], headers, []), strict=True)]
    wire.append(site, 0, wire.record_batch(records, int(time.time() * 1000)))
    assert answered(site, bets) == ids(bets)
