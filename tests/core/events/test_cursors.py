import pytest

from worker.core.events.cursors import Cursor, Extent, read_cursor
from worker.core.events.fields import FieldError

TOPICS = [Extent("a", [0, 0], [5, 0]), Extent("p", [10, 0], [20, 7]), Extent("r", [0, 0], [3, 3])]


def at(payouts, turn=0, ids="apr"):
    return Cursor(list(ids), [[0, 0], payouts, [1, 1]], turn)


@pytest.mark.parametrize(
    ("cursor", "payouts", "is_whole"),
    [
        (at([10, 7]), [10, 7], True),
        (at([20, 0]), [20, 0], True),
        (at([12]), [12, 0], True),  # a partition was added
        (at([9, 7]), [10, 7], False),  # retention took an event
        (at([]), [10, 0], False),  # and took one of an added partition
        (at([21, 7]), [10, 7], False),  # the log was cut short
        (at([12, 7], ids="aqr"), [10, 0], False),  # the topic was recreated
    ],
)
def test_a_cursor_keeps_every_offset_that_still_holds(cursor, payouts, is_whole):
    assert cursor.fitted_to(TOPICS) == (at(payouts), is_whole)


def test_a_partition_that_a_broker_does_not_know_yet_is_no_loss():
    assert at([10, 7, 0]).is_wider_than(TOPICS)
    assert not any(each.is_wider_than(TOPICS) for each in (at([10, 7]), at([0] * 3, ids="aqr")))


def test_acceptances_come_first_and_the_other_partitions_take_turns():
    orders = [at([10, 7], turn).unread(TOPICS) for turn in range(3)]
    assert [order[:2] for order in orders] == [[(0, 0), place] for place in orders[0][1:]]
    assert orders[0][1:] == [(1, 0), (2, 0), (2, 1)]


def test_only_its_own_wallet_reads_it_and_only_unchanged():
    text = at([2**40, 7], turn=3).write("main")
    assert read_cursor(text, "main", 3) == at([2**40, 7], turn=3)
    altered = [text[:n] + "AB"[text[n] == "A"] + text[n + 1 :] for n in range(len(text) - 1)]
    wrong = [(each, "main") for each in (*altered, text[:-2], "é", "0")]
    for each, wallet in (*wrong, (text, "other"), (Cursor(["a"], [[0]]).write("main"), "main")):
        with pytest.raises(FieldError, match="pass it on unchanged"):
            read_cursor(each, wallet, 3)


def test_what_a_wallet_has_stored_is_still_read():
    assert read_cursor("Q1phCZOToWGhcKFyk5IAAJIMB5IBAQE", "main", 3) == at([12, 7], turn=1)


def test_it_fits_a_request_line_with_256_partitions():
    cursor = Cursor(["0" * 32] * 3, [[2**31] * 256] * 3)
    assert len(cursor.write("main")) < 8000
