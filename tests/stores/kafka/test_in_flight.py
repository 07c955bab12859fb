from worker.stores.kafka.in_flight import Searched


def test_a_standing_backlog_is_remembered_and_what_was_settled_is_not():
    known = Searched("topic", 0, 0)
    for offset in range(10_000):
        known.bets[b"seed %d" % (offset // 3)].append((offset, 1))
        known.end = offset + 1
        known.forget_below(max(0, offset - 200))
    offsets = [offset for bets in known.bets.values() for offset, _ in bets]
    assert offsets == list(range(known.start, 10_000))
    assert 200 < len(offsets) <= 402
    assert len(known.bets) < 140
