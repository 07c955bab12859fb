"""Messages that release 0.1.0 misread keep the verdicts that it gave them."""

import json
import pickle
import subprocess
import sys

import pytest
from msgspec import to_builtins

from tests.inputs import forms
from tests.inputs.spelling import bet as spell
from tests.inputs.spelling import cancel, connect, pascal_case, then, two
from tests.upgrade.cast import SECRETS, BareSite, bet
from tests.upgrade.test_upgrade import REBUILT, answers, contents
from worker.core.events.lenient import read_as_released

PAST = "2020-01-01T00:00:00Z"
# Each with the verdict that the release gave it.
MISREAD = [
    (pascal_case, "malformed"),
    (connect(), "malformed"),
    (then(lambda message: json.dumps(message.decode()).encode()), "malformed"),
    (spell(wallet_id=""), "malformed"),
    (then(lambda message: json.dumps({"payload": message.decode()}).encode()), "malformed"),
    (then(lambda message: b"[%s]" % message), "malformed"),
    (spell(placed_at="2026-01-31T13:00+01:00[Europe/Malta]"), "invalid_field"),
    (spell(game=""), "invalid_field"),
    (spell(placed_at="0001-01-01T00:00:00Z"), "invalid_field"),
    (spell(placed_at="2026-01-31 12:00:00+00"), "invalid_field"),
    (spell(stake_minor=..., StakeMinor=250), "invalid_field"),
    (spell(placed_at=1769860800), "payout"),
    (spell(game_id="keno80.v1"), "payout"),
    (spell(Game="keno80.v1", Picks=[3, 14]), "payout"),
    (spell(wallet_id=..., WalletId="other"), "payout"),
    (two(expires_at=PAST, round_id="r", funding="free", metadata={"a": 1}), "payout"),
    (two(campaign=7), "payout"),
    (two(wallet_id=...), "payout"),
    (spell(contract=3), "payout"),
    (cancel(), "invalid_field"),
]

_READ_THERE = """
import pickle, sys
from msgspec import to_builtins
from worker.events.decode import read_bet
readings = map(read_bet, pickle.load(sys.stdin.buffer))
pickle.dump([(type(r).__name__, to_builtins(r)) for r in readings], sys.stdout.buffer)
"""


@pytest.fixture
def release(releases):
    return releases("0.1.0")


def test_the_kept_reader_reads_as_the_release_does(release):
    writers = [form.write for form in forms.FORMS] + [write for write, _ in MISREAD]
    messages = [write(bet("ann", 1)) for write in writers]
    command = [sys.executable, "-c", _READ_THERE]
    printed = subprocess.check_output(command, input=pickle.dumps(messages), cwd=release.directory)
    for message, (kind, theirs) in zip(messages, pickle.loads(printed), strict=True):
        ours = read_as_released(message)
        assert "funding" not in theirs, "the checkout was imported, not the release"
        compared = {name: value for name, value in theirs.items() if name != "detail"}
        assert type(ours).__name__ == kind, message[:300]
        if kind != "Malformed":  # which names no bet, and so is matched by its bytes alone
            assert {name: to_builtins(ours)[name] for name in compared} == compared, message[:300]


def test_they_replay_clean_and_are_still_repeats(kafka, postgres, tmp_path, release):
    messages = [write(bet("ann", nonce)) for nonce, (write, _) in enumerate(MISREAD)]
    with BareSite(kafka, postgres, tmp_path) as site:
        release.cli(site.env, "migrate")
        seeds = tmp_path / "seeds.jsonl"
        seeds.write_text(json.dumps({"server_seed": SECRETS["ann"], "player_id": "ann"}))
        release.cli(site.env, "seeds", "import", seeds)
        site.start_worker(program=release.program)
        site.send((b"ann", message, 0) for message in messages * 2)
        site.drain()
        site.stop_workers()
        released = answers(site)
        by_offset = {e["source"]["offset"]: e.get("reason", "payout") for e in released.values()}
        assert [by_offset[offset] for offset in range(len(MISREAD))] == [v for _, v in MISREAD]

        site.ask("migrate")
        assert site.replay("--apply")["differences"] == {}
        assert answers(site) == released

        ledger = contents(site, REBUILT)
        site.lose_database()
        site.replay("--apply")
        assert (contents(site, REBUILT), answers(site)) == (ledger, released)

        site.start_worker()
        answered = [m for m, (_, v) in zip(messages, MISREAD, strict=True) if v != "malformed"]
        site.send((b"ann", message, 1) for message in answered)
        site.drain()
        assert answers(site) == released

        # A malformed message used up no id, and its stake is still owed an answer.
        site.send([(b"ann", messages[0], 1)])
        site.drain()
        (new,) = (event for name, event in answers(site).items() if name not in released)
        assert (new["type"], new["bet_id"]) == ("payout", "ann-0")
        site.stop_workers()
        assert site.replay("--apply")["differences"] == {}
        assert len(answers(site)) == len(released) + 1
    site.remove()
