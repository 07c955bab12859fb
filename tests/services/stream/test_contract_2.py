"""What a contract 2 bet carries comes back in its answer, whatever happens in between."""

import json
import signal

from tests.harness.wallet import cancel_of, on_contract_2

TRACE = b"00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
METADATA = {"z": "tab\t and é", "a": [1.5, {"big": 10**30}]}
ECHOED = {"round_id": "r-1", "funding": "bonus", "metadata": METADATA}
PAST = "2020-01-01T00:00:00Z"


def answers(site):
    """Each event with its headers, by bet id."""
    records = [*site.kafka.read(site.topics.payouts), *site.kafka.read(site.topics.rejected)]
    found = {json.loads(r.value)["bet_id"]: (json.loads(r.value), r.headers) for r in records}
    assert len(found) == len(records), "an id was answered twice"
    return found


def place_one_of_each(site, name):
    paid, expired, cancelled = (
        on_contract_2(site.wallet.bet(bet_id=f"{name} {kind}"), **ECHOED)
        for kind in ("payout", "expired", "cancelled")
    )
    bets = [paid, expired | {"expires_at": PAST}, cancel_of(cancelled) | ECHOED]
    forged = [("fairsettle-replay", b""), ("authorization", b"secret")]
    site.place(bets, 0, headers=[("traceparent", TRACE), *forged])


def assert_echoed(site, name, headers):
    found = answers(site)
    for kind in ("payout", "expired", "cancelled"):
        event, its_headers = found[f"{name} {kind}"]
        assert event.get("reason", event["type"]) == kind
        assert {field: event[field] for field in ECHOED} == ECHOED
        assert list(event["metadata"]) == ["z", "a"]
        assert "traceparent" not in event
        assert {key: value or b"" for key, value in its_headers.items()} == headers


def test_metadata_and_the_trace_survive_a_crash_a_replay_and_a_rebuild(site):
    site.seat(1)
    traps = site.directory / "traps"
    traps.mkdir()
    worker = site.start_worker(program=("-m", "tests.faults.rigged_worker"), test_traps=traps)
    (traps / "recorded").write_text(signal.SIGKILL.name)
    place_one_of_each(site, "crashed")
    worker.wait()
    assert answers(site) == {}
    site.start_worker()
    site.drain()
    assert_echoed(site, "crashed", {"traceparent": TRACE})

    site.stop_workers()
    place_one_of_each(site, "skipped")
    site.kafka.move_offsets(site.group, site.topics.bets, site.kafka.ends(site.topics.bets))
    assert site.replay("--apply")["mended"]["unanswered"] == 3
    assert_echoed(site, "skipped", {"traceparent": TRACE, "fairsettle-replay": b""})

    rows = "SELECT bet_id, round_id, funding, metadata, traceparent FROM verdicts ORDER BY 1"
    stored, announced = site.sql(rows), answers(site)
    site.lose_database()
    site.replay("--apply")
    assert (site.sql(rows), answers(site)) == (stored, announced)
    assert site.replay()["differences"] == {}


def test_races_across_partitions_traces_and_reused_nonces(site):
    site.seat(20)
    site.start_worker()
    site.start_worker()
    bets = [on_contract_2(bet) for bet in site.wallet.bets(300)]
    for start in range(0, len(bets), 30):
        some = bets[start : start + 30]
        site.send(
            (b"", json.dumps(message).encode(), (number + side) % 2)
            for side, messages in enumerate([some, map(cancel_of, some[::-1]), some])
            for number, message in enumerate(messages)
        )
    site.drain()
    raced = answers(site)
    assert raced.keys() == {bet["bet_id"] for bet in bets}
    assert {event.get("reason") for event, _ in raced.values()} <= {None, "cancelled"}

    first = site.wallet.bet("p-0", bet_id="first", nonce=1000)
    site.place([first, first | {"bet_id": "highest", "nonce": 5000}], 0)
    site.drain()
    site.place([first | {"bet_id": "reused"}], 1, headers=[("traceparent", TRACE + b"\r\nx: y")])
    site.drain()
    refusal, headers = answers(site)["reused"]
    assert "the highest played is 5000;" in refusal["detail"]
    assert headers == {}
    assert site.replay()["differences"] == {}
