"""A file that stands in for the bets topic: each line that is not blank is one message."""

import codecs
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from worker.files.source import open_text

# A schema registry's zero byte and four-byte id, then the bet. No registry has 2^24 schemas.
_PREFIXED = re.compile(rb"\0\0...(?:\xef\xbb\xbf)?\{", re.DOTALL)
_PREFIX_BYTES = 5
_MOST_LINE_ENDS_IN_PREFIX = 3


def read_messages(path: str) -> Iterator[bytes]:
    """Nothing in a line is judged here: a bad one must get the answer that the worker gives."""
    with open_text(path) as (head, text):
        # In a file of LF or CRLF lines, a lone CR is part of its message.
        if "}\r" not in head or "\n" in head.rstrip():
            text.reconfigure(newline="\n")
        lines = (line.encode("utf-8", text.errors or "strict") for line in text)
        for line in _join_prefixes(lines):
            if line.removeprefix(codecs.BOM_UTF8).strip():
                yield line.removesuffix(b"\n").removesuffix(b"\r")


def _join_prefixes(lines: Iterator[bytes]) -> Iterator[bytes]:
    """Mends the lines that were cut at a schema id's newline byte, as id 10 has."""
    ahead: deque[bytes] = deque()
    while line := ahead.popleft() if ahead else next(lines, b""):
        if len(line) <= _PREFIX_BYTES and line[0] == 0:
            ahead.extend(islice(lines, _MOST_LINE_ENDS_IN_PREFIX - len(ahead)))
            if _PREFIXED.match(b"".join([line, *ahead])):
                while len(line) <= _PREFIX_BYTES:
                    line += ahead.popleft()
        yield line
