"""What a hostile message may cost."""

import gc
import json
import sys

from hypothesis import given
from hypothesis import strategies as st

from worker.core.events.bet import FlawedBet
from worker.core.events.decode import read_bet
from worker.core.events.document import MAX_DEPTH, parse

nested = st.recursive(
    st.text('[]{}"\\é', max_size=4), lambda inner: st.lists(inner, max_size=3), max_leaves=8
)


def emptied_at(depth, value):
    if not isinstance(value, list):
        return value
    return [] if depth == 1 else [emptied_at(depth - 1, item) for item in value]


@given(nested, st.integers(MAX_DEPTH - 4, MAX_DEPTH))
def test_containers_past_the_limit_are_read_as_empty(value, wrappings):
    for _ in range(wrappings):
        value = [value]
    read, is_whole = parse(json.dumps(value, ensure_ascii=False))
    assert read == emptied_at(MAX_DEPTH, value)
    if is_whole:
        assert read == value


def test_python_takes_no_step_for_each_bracket():
    def steps(brackets):
        count = 0

        def trace(*_):
            nonlocal count
            count += 1
            return trace

        message = b'{"bet_id": "b", "x": ' + b"[" * 40 + b'[]""' * brackets + b"]" * 40 + b"}"
        previous = sys.gettrace()
        sys.settrace(trace)
        reading = read_bet(message)
        sys.settrace(previous)
        assert isinstance(reading, FlawedBet)
        return count

    assert steps(400_000) < 10_000


def test_a_refused_bet_leaves_nothing_for_the_garbage_collector():
    message = json.dumps({"bet_id": "b", "ignored": [1] * 100}).encode()
    gc.collect()
    gc.disable()
    try:
        read_bet(message)
        assert gc.collect() == 0
    finally:
        gc.enable()
