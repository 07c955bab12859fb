"""The decoder reads every message as an earlier one did, which is taken from git's history.

Wallets and ledgers have stored what it read, so a faster decoder may not read differently.
"""

import pickle
import subprocess
import sys
from collections import Counter

import pytest

from benchmarks.spelled import SPELLINGS
from tests.conftest import needing
from tests.harness.release import export
from tests.harness.wallet import Wallet
from tests.inputs.generated import messages
from worker.core.events.answers import Source
from worker.core.events.bet import Bet, Malformed
from worker.core.events.decode import read_bet
from worker.core.events.identity import fingerprint
from worker.core.events.lenient import read_as_released
from worker.core.settlement.facts import changed_wallet, naming_readings, receive

REFERENCE = "4454f82"
_READ_THERE = """
import os, pickle, sys
from worker.core.events import lenient
from worker.core.events.answers import Source
from worker.core.events.bet import Malformed, Remarks
from worker.core.events.identity import fingerprint
from worker.core.settlement.facts import changed_wallet, receive

def read(message):
    received = receive(Source(0, 0), message)
    reading, remarks = received.reading, lenient.read_and_remark(message)[1] or Remarks()
    return (
        repr(reading),
        None if isinstance(reading, Malformed) else fingerprint(reading),
        remarks.game_id or None,
        repr(remarks.former),
        changed_wallet(received),
        repr(lenient.read_as_released(message)),
    )

assert os.path.realpath(lenient.__file__).startswith(os.getcwd())
pickle.dump(list(map(read, pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
"""


def read_here(message):
    received = receive(Source(0, 0), message)
    reading = received.reading
    return (
        repr(reading),
        None if isinstance(reading, Malformed) else fingerprint(reading),
        received.remarks and received.remarks.game_id,
        repr(received.former),
        changed_wallet(received),
        repr(read_as_released(message)),
    )


@pytest.fixture(scope="module")
def spelled():
    wallet = Wallet()
    wallet.seat(1)
    return [spell(wallet.bet()) for spell in SPELLINGS.values()]


@pytest.mark.slow
def test_readings_and_fingerprints_are_the_references(tmp_path, spelled):
    with needing("history"):
        export(REFERENCE, tmp_path, "the reference decoder")
    sent = [None, b"", b" ", *spelled, *messages(seed=1, count=10_000)]
    command = [sys.executable, "-c", _READ_THERE]
    printed = subprocess.check_output(command, input=pickle.dumps(sent), cwd=tmp_path)
    kinds = Counter()
    for message, theirs in zip(sent, pickle.loads(printed), strict=True):
        assert read_here(message) == theirs, message and message[:1000]
        kinds[theirs[0].partition("(")[0]] += 1
    assert min(kinds[kind] for kind in ("Bet", "Ticket", "FlawedBet", "Malformed")) > 300


def test_every_id_that_may_have_been_answered_is_named():
    twice = 0
    for message in messages(seed=2, count=2000):
        received = receive(Source(0, 0), message)
        named = naming_readings(received)
        twice += len(named) == 2
        if former := received.former:
            keys = [(e.wallet_id, e.bet_id) for e in named if not isinstance(e, Malformed)]
            assert (former.wallet_id, former.bet_id) in keys, message
    assert twice


def test_each_spelling_that_the_benchmark_times_is_a_bet(spelled):
    assert {type(read_bet(message)) for message in spelled} == {Bet}
