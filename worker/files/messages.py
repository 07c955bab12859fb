"""A file that stands in for the bets topic: each line that is not blank is one message."""

import codecs
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from worker.files.source import MAX_LINE, open_text

# A schema registry's zero byte and four-byte id, then the bet. No registry has 2^24 schemas.
_PREFIXED = re.compile(rb"\0\0...(?:\xef\xbb\xbf)?\{", re.DOTALL)
# Marks the file as UTF-8. Its first message may begin with any bytes, even ones that look like
# UTF-16, and must not change how the others are decoded.
_RAW_MESSAGES = re.compile(rb'\{\s*"[ -~]{2}|\A\0\0(?!\xfe\xff)')
_PIECE_CHARACTERS = 64 * 1024
_PREFIX_BYTES = 5
_MOST_LINE_ENDS_IN_PREFIX = 3


def read_messages(path: str) -> Iterator[bytes]:
    """Yields each message without validating it, so that a bad one gets the worker's own answer.

    A message over MAX_LINE bytes is cut to MAX_LINE + 1, which is far too long to be a bet.
    """
    with open_text(path, utf8_if=_RAW_MESSAGES) as (head, text):
        ends: tuple[str, ...] = ("\n", "\r")
        # In a file of LF or CRLF lines, a lone CR is part of its message.
        if "}\r" not in head or "\n" in head.rstrip():
            text.reconfigure(newline="\n")
            ends = ("\n",)
        lines = (line.encode("utf-8", text.errors or "strict") for line in _cut_lines(text, ends))
        for line in _join_prefixes(lines):
            message = line.removesuffix(b"\n").removesuffix(b"\r")
            if len(message) > MAX_LINE or message.removeprefix(codecs.BOM_UTF8).strip():
                yield message[: MAX_LINE + 1]


def _cut_lines(text: TextIO, ends: tuple[str, ...]) -> Iterator[str]:
    """Yields each line, cut to just over MAX_LINE characters. The rest of it is skipped."""
    while line := text.readline(MAX_LINE + len("\r\n")):
        piece = line
        while piece and not piece.endswith(ends):
            piece = text.readline(_PIECE_CHARACTERS)
        yield line


def _join_prefixes(lines: Iterator[bytes]) -> Iterator[bytes]:
    """Rejoins a message that was split at a newline byte in its schema id, such as id 10."""
    ahead: deque[bytes] = deque()
    while line := ahead.popleft() if ahead else next(lines, b""):
        if len(line) <= _PREFIX_BYTES and line[0] == 0:
            ahead.extend(islice(lines, _MOST_LINE_ENDS_IN_PREFIX - len(ahead)))
            if _PREFIXED.match(b"".join([line, *ahead])):
                while len(line) <= _PREFIX_BYTES:
                    line += ahead.popleft()
        yield line
