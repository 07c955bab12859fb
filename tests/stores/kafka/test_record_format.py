"""One Kafka record, read by the reference and in C. No server is needed."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.fair.kernel_cases import cannot_run
from tests.inputs import wire
from worker.stores.kafka.record_format import by_reference, read_record

RECORD = wire.encoded(b"key", b"value" * 20, [(b"name", None)], offset_delta=300)
any_part = st.none() | st.binary(max_size=200)


@pytest.fixture(scope="module")
def compiled():
    if read_record is by_reference:
        cannot_run("_record_format was not built; install a C compiler, then fairsettle again")
    return read_record


def attempt(read, data, start):
    try:
        return read(data, start)
    except ValueError:
        return None


@given(st.binary(), any_part, any_part, st.integers(-(2**63), 2**63 - 1), st.binary())
def test_the_reference_reads_what_aiokafka_encodes(before, key, value, offset_delta, after):
    data = before + wire.encoded(key, value, offset_delta=offset_delta)
    assert by_reference(data + after, len(before)) == (
        len(data),
        offset_delta,
        0,
        key,
        value,
        b"\0",
    )


@given(any_part, any_part, st.integers(-(2**63), 2**63 - 1))
def test_c_reads_a_sound_record_as_the_reference_does(compiled, key, value, offset_delta):
    data = RECORD + wire.encoded(key, value, offset_delta=offset_delta) + RECORD
    assert compiled(data, len(RECORD)) == by_reference(data, len(RECORD))


def test_a_record_cut_anywhere_is_refused(compiled):
    for size in range(len(RECORD)):
        assert attempt(compiled, RECORD[:size], 0) is None
        assert attempt(by_reference, RECORD[:size], 0) is None


def test_c_and_the_reference_agree_from_any_start(compiled):
    for start in (-1, *range(len(RECORD) + 2), 2**40):
        assert attempt(compiled, RECORD, start) == attempt(by_reference, RECORD, start)


def test_c_and_the_reference_agree_on_any_size_in_any_place(compiled):
    # Varints of every length, up to longer than 64 bits allow.
    for at in range(16):
        for length in range(12):
            for last in range(256):
                data = RECORD[:at] + b"\xfe" * length + bytes([last]) + RECORD[at + 1 :]
                assert attempt(compiled, data, 0) == attempt(by_reference, data, 0), data


def test_python_serves_when_the_extension_is_missing():
    program = """
import sys
sys.modules["worker.stores.kafka._record_format"] = None
from worker.stores.kafka.record_format import by_reference
from worker.stores.kafka.record_format import read_record
print(read_record is by_reference)
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"True\n"
