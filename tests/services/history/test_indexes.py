"""A narrow run reads the topics through their indexes, and finds all that a whole one does."""

import asyncio
import json
from datetime import UTC, datetime

import pytest

from tests.services.history.steps import delete_verdict
from worker.cli.replay.scanning import open_scan
from worker.services.history.scan import index, lookups, streams
from worker.services.history.scope import Scope

APPLY = ("--apply", "--reason", "a test")


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(index, "_LEAST_MESSAGES", 1)


def calls_of(monkeypatch, module, name):
    calls, function = [], getattr(module, name)

    def counted(*arguments):
        calls.append(arguments[0])
        return function(*arguments)

    monkeypatch.setattr(module, name, counted)
    return calls


def send_again(site, bet):
    (event,) = (r for r in site.kafka.read(site.topics.payouts) if _answers(r, bet))
    site.kafka.send(site.topics.payouts, [(event.key, event.value, event.partition)])


def _answers(record, bet):
    event = json.loads(record.value)
    return (event["type"], event["bet_id"]) == ("payout", bet["bet_id"])


def test_a_narrow_replay_finds_what_a_whole_one_does(site, bets, tmp_path, monkeypatch):
    def found(*arguments):
        site.replay(*arguments, "--out", out := tmp_path / "out.jsonl", expect=None)
        return [json.loads(line) for line in out.read_text().splitlines()]

    player = bets[1]["player_id"]  # who has a conflict too
    deleted, doubled, voided, renamed, lined = [
        *(bet for bet in bets[2:30] if bet["player_id"] == player)
    ][:5]
    stolen = next(bet for bet in bets if bet["player_id"] != player)
    until = datetime.now(UTC).isoformat()
    site.place(site.wallet.bets(5), 0)
    site.drain()
    assert found("--player", player) == []  # so the damage comes after the indexes were made

    site.ask("void", "--bet", voided["bet_id"], *APPLY)
    send_again(site, doubled)
    site.place(site.wallet.bets(5), 0)
    site.drain()
    site.stop_workers()
    delete_verdict(site, deleted["bet_id"])
    site.tamper(f"""
        DELETE FROM adjustments;
        UPDATE verdicts SET player_id = 'another' WHERE bet_id = '{renamed["bet_id"]}';
        INSERT INTO settlement_lines SELECT source_offset, 0, 0, 99, wallet_id, bet_id
        FROM verdicts WHERE bet_id = '{lined["bet_id"]}';
        UPDATE verdicts SET player_id = 'thief'
        WHERE bet_id = '{stolen["bet_id"]}' AND reason IS NULL;
        UPDATE verdicts SET player_id = 'thief', wallet_id = 'main' WHERE reason = 'malformed';
    """)
    whole = found()
    own = [each for each in whole if each["player_id"] == player]
    assert len(own) == 5
    assert len(others := [each for each in whole if each not in own]) == 2
    for wallet in ((), ("--wallet", "main")):
        assert found("--player", player, *wallet) == own
        assert found("--player", "thief", *wallet) == others
    assert found("--until", until) == whole
    assert site.ask("void", "--bet", voided["bet_id"])["voided_before"] == 1
    assert site.ask("void", "--bet", doubled["bet_id"], expect=1)["unproven"] == 1

    indexed = [calls_of(monkeypatch, lookups, name) for name in ("read_bet", "heading_in")]
    batches = calls_of(monkeypatch, streams, "answers_in")
    summary = site.ask("void", "--player", player, expect=1)
    assert (summary["voided_before"], summary["unproven"]) == (1, 3)
    assert indexed == [[], []]
    assert {m.key for batch in batches for m in batch.messages} == {player.encode()}


def test_a_stored_index_is_used_only_while_it_is_true(site, monkeypatch):
    topic, read = site.topics.bets, []

    def keys_of(message):
        read.append(message.offset)
        return [(int(message.value),)]

    async def ask(start, end):
        numbers = index.Index("numbers", 1, keys_of)
        async with open_scan(site.settings, Scope(), 1) as (context, _):
            pages = index.entries_of(context, numbers, topic, 0, start, end)
            return [tuple(entry) async for page in pages for entry in page.tolist()]

    def reads(start, end, first_value=100):
        """Checks the entries, and returns the offsets that had to be read for them."""
        read.clear()
        assert asyncio.run(ask(start, end)) == [(n, first_value + n) for n in range(start, end)]
        return read

    def fill(first_value, count=12):
        site.kafka.send(topic, [(None, b"%d" % (first_value + n), 0) for n in range(count)])

    monkeypatch.setattr(index, "_MOST_MESSAGES", 4)
    fill(100)
    assert reads(2, 4) == [2, 3]
    assert reads(3, 6) == [4, 5]
    assert reads(8, 12) == [8, 9, 10, 11]
    assert reads(0, 12) == [0, 1, 6, 7]
    assert reads(1, 11) == []
    parts = site.sql("SELECT start_offset, end_offset FROM topic_indexes ORDER BY 1")
    assert list(map(tuple, parts)) == [(0, 2), (2, 6), (6, 8), (8, 12)]

    site.script("UPDATE topic_indexes SET start_offset = 7 WHERE start_offset = 8")
    site.script("UPDATE topic_indexes SET sealed = sealed || '\\x00' WHERE start_offset = 2")
    assert reads(0, 12) == [2, 3, 4, 5, 8, 9, 10, 11]
    monkeypatch.setattr(index, "_RELEASE", "another")
    assert reads(0, 12) == list(range(12))

    # A log that was cut short and written again keeps its topic's id.
    monkeypatch.setattr(index._Indexer, "_name", lambda _, part: str(part))
    reads(0, 12)
    for first_value, count in ((200, 12), (300, 5)):
        site.kafka.recreate(topic)
        fill(first_value, count)
        assert reads(0, count, first_value) == list(range(count))

    # What the topic has lost leaves the index too, since it may tell of an erased player.
    site.script(
        "INSERT INTO topic_indexes SELECT topic, 0, 'old', 50, 60, '' FROM topic_indexes LIMIT 1"
    )
    site.kafka.expire(topic, {0: 2})
    reads(2, 5, 300)
    parts = site.sql("SELECT start_offset, end_offset FROM topic_indexes")
    assert list(map(tuple, parts)) == [(2, 5)]

    site.script(f"ALTER DATABASE {site.name} SET default_transaction_read_only = on")
    fill(305, 1)
    assert reads(2, 6, 300) == reads(2, 6, 300) == [5]
