"""The judge of checkpoints, on bad histories."""

from tests.core.transparency import plain
from tests.faults.log_watch import forks

ENTRIES = [b"%d" % number for number in range(40)]


def signed(size, entries=ENTRIES):
    return size, plain.root(entries[:size])


def test_a_log_that_only_grew_passes():
    assert list(forks([signed(size) for size in range(1, 41)], ENTRIES)) == []


def test_a_fork_a_step_back_and_a_lost_end_are_found():
    history = [signed(9), signed(7), signed(12, ENTRIES[::-1]), signed(40)]
    assert list(forks(history, ENTRIES[:39])) == [
        "the log shrank from 9 entries to 7",
        "the checkpoint of 12 entries is not a prefix of the last",
        "the checkpoint of 40 entries is not a prefix of the last",
    ]
