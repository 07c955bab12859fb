from hypothesis import given
from hypothesis import strategies as st

from worker.core.errors import HoldError
from worker.stores.kafka.batching import cut
from worker.stores.kafka.records import MAX_BATCH_BYTES, Batch, Message

SIZE = 5


def part(count, end, value=b"bet"):
    return Batch([Message(end - count + n, 0, value, b"") for n in range(count)], end)


@given(st.lists(st.lists(st.integers(0, SIZE), max_size=4), max_size=5))
def test_every_part_is_kept_in_order_and_no_batch_is_too_large(counts):
    parts = {p: [part(n, 10 * i) for i, n in enumerate(some, 1)] for p, some in enumerate(counts)}
    batches = list(cut({p: iter(some) for p, some in parts.items()}, SIZE, {}))
    assert {p: [batch[p] for batch in batches if p in batch] for p in parts} == parts
    assert all(sum(len(each.messages) for each in b.values()) <= SIZE for b in batches)


def test_small_parts_share_a_batch_and_bulky_ones_do_not():
    for value, expected in ((b"bet", [[0, 1]]), (bytes(MAX_BATCH_BYTES), [[0], [1]])):
        batches = cut({p: iter([part(1, 1, value)]) for p in (0, 1)}, SIZE, {})
        assert list(map(list, batches)) == expected


def test_damage_ends_its_own_partition_alone():
    def damaged():
        yield part(1, 1)
        raise HoldError("batch_unreadable", "bad")

    unreadable = {}
    (batch,) = cut({0: damaged(), 1: iter([part(2, 2)])}, SIZE, unreadable)
    assert (list(batch), list(unreadable)) == ([0, 1], [0])
