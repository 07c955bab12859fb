"""The table of forms, each between two good bets, through a worker and through `settle`."""

import base64
import json
from typing import NamedTuple

import pytest

from tests.harness.wallet import sha256
from tests.inputs.forms import (
    FILE_FORMS,
    FORMS,
    KAFKA_ONLY,
    ONE_LINE_NONCES,
    OTHERS_SEED,
    SERVER_SEED,
)

SEEDS = [
    {"server_seed": SERVER_SEED, "player_id": "7", "wallet_id": "main"},
    {"server_seed": OTHERS_SEED, "player_id": "8", "wallet_id": "main"},
]
GOOD = {
    "player_id": "7",
    "stake_minor": 250,
    "currency": "EUR",
    "server_seed_hash": sha256(SERVER_SEED),
    "client_seed": "betkyo",
}


class Log(NamedTuple):
    messages: list
    offsets: dict
    """By form name."""


def each(forms):
    return pytest.mark.parametrize("form", forms, ids=[form.name for form in forms])


@pytest.fixture(scope="module")
def log():
    messages, offsets, winning = [], {}, iter(ONE_LINE_NONCES)

    def add_good_bet():
        fields = GOOD | {"bet_id": f"good-{len(messages)}", "nonce": 10**6 + len(messages)}
        messages.append(json.dumps(fields).encode())

    for number, form in enumerate(FORMS):
        pays = form.answer and "amount_minor" in form.answer
        nonce = next(winning) if pays else 1000 + number
        fields = GOOD | {"bet_id": f"form-{number}", "nonce": nonce}
        if form.after:
            messages.append(form.after(fields))
        add_good_bet()
        offsets[form.name] = len(messages)
        messages.append(form.write(fields))
        add_good_bet()
    assert len(offsets) == len(FORMS), "two forms share a name"
    return Log(messages, offsets)


def by_offset(events):
    found = {event["source"]["offset"]: event for event in events}
    assert len(found) == len(events), "a message was answered twice"
    return found


@pytest.fixture(scope="module")
def from_worker(running_site, log):
    running_site.import_seeds(SEEDS)
    running_site.send((b"7", message, 0) for message in log.messages)
    running_site.drain()
    return by_offset(running_site.payouts() + running_site.rejections())


@pytest.fixture(scope="module")
def from_settle(running_site, log):
    bets, seeds = (running_site.directory / name for name in ("bets.jsonl", "seeds.jsonl"))
    bets.write_bytes(b"\n".join(log.messages[: log.offsets[KAFKA_ONLY[0].name]]))
    seeds.write_text("\n".join(map(json.dumps, SEEDS)))
    printed = running_site.cli("settle", bets, "--seeds", seeds).stdout
    return by_offset([json.loads(line) for line in printed.split("\n")[:-1]])


@pytest.fixture(scope="module")
def from_ledger(running_site, from_worker):
    rows = [
        *running_site.sql("SELECT *, payout_minor AS amount_minor FROM settlements"),
        *running_site.sql("SELECT * FROM rejections"),
    ]
    return {row["source_offset"]: dict(row) for row in rows}


@each(FORMS)
def test_the_worker_answers_it_and_settles_its_neighbours(form, log, from_worker):
    offset = log.offsets[form.name]
    for neighbour in (offset - 1, offset + 1):
        event = from_worker[neighbour]
        assert (event["type"], event["bet_id"]) == ("payout", f"good-{neighbour}")
    if form.answer is None:
        assert offset not in from_worker
        return
    event = from_worker[offset]
    assert {name: event.get(name) for name in form.answer} == form.answer
    if event["type"] == "rejection":
        assert form.detail in event["detail"]
        assert base64.b64decode(event["raw_base64"]) == (log.messages[offset] or b"")[:65536]
        if event["reason"] != "malformed":
            assert event["bet_id"] == f"form-{FORMS.index(form)}"


def test_settle_says_what_the_worker_says(log, from_worker, from_settle):
    def timeless(event):
        return event and {k: v for k, v in event.items() if k not in ("settled_at", "rejected_at")}

    for form in FILE_FORMS:
        for offset in range(log.offsets[form.name] - 1, log.offsets[form.name] + 2):
            assert timeless(from_settle.get(offset)) == timeless(from_worker.get(offset)), form.name


def test_the_ledger_says_what_the_worker_says(from_worker, from_ledger):
    assert from_ledger.keys() == from_worker.keys()
    for offset, event in from_worker.items():
        row = from_ledger[offset]
        said = event | event.get("outcome", {})
        for name in ("stake_minor", "amount_minor"):
            said[name] = said.get(name) and int(said[name])
        said["raw"] = base64.b64decode(said.get("raw_base64", ""))
        row["metadata"] = row["metadata"] and json.loads(row["metadata"])
        names = (row.keys() & said.keys()) - {"placed_at", "settled_at", "rejected_at"}
        assert {name: row[name] for name in names} == {name: said[name] for name in names}


def test_the_worker_never_stumbled(running_site, from_worker):
    assert [line for line in running_site.workers[0].logs() if line["level"] == "error"] == []
