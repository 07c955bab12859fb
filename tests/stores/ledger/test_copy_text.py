"""Rows in COPY's text format, by the reference and in C. No server is needed."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.fair.kernel_cases import cannot_run
from worker.core.events.answers import Reason
from worker.stores.postgres.copy_text import by_reference, format_rows

ROW = (None, -(2**63), 0, "\\N\t\n\r é", "", Reason.MALFORMED, [0, 171, 255], (1,), [])
TEXT = "\\N\t-9223372036854775808\t0\t\\\\N\\t\\n\\r é\t\tmalformed\t\\\\x00abff\t\\\\x01\t\\\\x\n"

any_value = (
    st.none()
    | st.integers(-(2**63), 2**63 - 1)
    | st.text(st.characters(codec="utf-8") | st.sampled_from("\\\t\n\r"))
    | st.binary().map(list)
    | st.binary().map(tuple)
)


@pytest.fixture(scope="module")
def compiled():
    if format_rows is by_reference:
        cannot_run("_copy_text was not built; install a C compiler, then fairsettle again")
    return format_rows


def test_the_reference_writes_each_kind_of_value():
    assert by_reference([ROW, ROW]) == 2 * TEXT.encode()


def test_c_writes_each_kind_of_value(compiled):
    assert compiled(ROW for _ in range(10_000)) == 10_000 * TEXT.encode()


@given(st.lists(st.lists(any_value).map(tuple)))
def test_c_writes_what_the_reference_does(compiled, rows):
    assert compiled(rows) == by_reference(rows)


@pytest.mark.parametrize(
    ("row", "error"),
    [
        (["a list"], TypeError),
        ((1.5,), TypeError),
        ((2**63,), OverflowError),
        (("\ud800",), UnicodeEncodeError),
        *((([1, number],), ValueError) for number in (-1, 256, 2**64, "1")),
    ],
    ids=ascii,
)
def test_c_refuses_what_it_cannot_write(compiled, row, error):
    with pytest.raises(error):
        compiled([ROW, row, ROW])


def test_an_error_in_making_the_rows_is_not_taken_for_their_end(compiled):
    with pytest.raises(ZeroDivisionError):
        compiled((1 // divisor,) for divisor in (1, 0))


def test_python_serves_when_the_extension_is_missing():
    program = """
import sys
sys.modules["worker.stores.postgres._copy_text"] = None
from worker.stores.postgres.copy_text import by_reference
from worker.stores.postgres.copy_text import format_rows
print(format_rows is by_reference)
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"True\n"
