import gzip

import pytest

from worker.files.messages import read_messages

BET = '{"a": "é\u2028"}'.encode()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_line_ends_marks_and_blank_lines_are_no_part_of_a_message(saved, end, encoding):
    text = end.join([BET.decode(), "", " \t", BET.decode()])
    assert list(read_messages(saved(text.encode(encoding)))) == [BET, BET]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_no_mark(saved, encoding):
    assert list(read_messages(saved('{"nonce": 1}\n'.encode(encoding)))) == [b'{"nonce": 1}']


def test_gzip_is_unpacked(saved):
    assert list(read_messages(saved(gzip.compress((BET + b"\n") * 9000)))) == [BET] * 9000


@pytest.mark.parametrize("schema_id", [1, 10, 13, 0x0A00, 0x0D0A, 0x0A0A0A, 0xFEFF])
def test_a_registry_prefix_may_hold_line_ends(saved, schema_id):
    message = b"\0" + schema_id.to_bytes(4) + BET
    assert list(read_messages(saved((message + b"\n") * 3))) == [message] * 3


@pytest.mark.parametrize("bad", [b"\0", b"\0\0", b"\0abc", b"\xff\xfe", b"\xff\xfe{", b"a\rb"])
def test_a_bad_line_arrives_as_it_is_and_takes_no_neighbour(saved, bad):
    lines = [bad, BET, bad, BET, bad]
    assert list(read_messages(saved(b"\n".join(lines)))) == lines
