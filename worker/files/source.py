"""Opens a file or standard input as text, whatever it was compressed or encoded with."""

import codecs
import contextlib
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from worker.core.errors import FairsettleError

STDIN = "-"
MAX_LINE = 8 * 2**20
"""The most that a reader holds of one line, since a small gzip can unpack to gigabytes."""

_HEAD_BYTES = 64 * 1024
_GZIP = b"\x1f\x8b\x08"
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive; save the sheet as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save the sheet as CSV",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it",
    b"\xfd7zXZ\x00": "compressed with xz; unpack it",
    b"PAR1": "Parquet; export it as CSV or JSON Lines",
}


class FileError(FairsettleError):
    def __init__(self, path: str, line: int | None, problem: str) -> None:
        name = "standard input" if path == STDIN else path
        super().__init__(f"{name}, line {line}: {problem}" if line else f"{name}: {problem}")


def can_reread(path: str) -> bool:
    return path != STDIN and Path(path).is_file()


@contextlib.contextmanager
def open_text(
    path: str, *, utf8_if: re.Pattern[bytes] | None = None
) -> Iterator[tuple[str, io.TextIOWrapper]]:
    """Opens a file, and yields its beginning, for detecting the format, and a stream of all of it.

    Line ends are left as written. Bytes that are not UTF-8 arrive as lone surrogates, so they spoil
    only the value they are in. If `utf8_if` matches in the beginning, the file is read as UTF-8,
    whatever its first bytes suggest.
    """
    try:
        with contextlib.ExitStack() as stack:
            file = sys.stdin.buffer if path == STDIN else stack.enter_context(Path(path).open("rb"))
            head, stream = _peek(file)
            if head.startswith(_GZIP):
                head, stream = _peek(stack.enter_context(gzip.GzipFile(fileobj=stream)))
            for magic, kind in _NOT_TEXT.items():
                if head.startswith(magic):
                    raise FileError(path, None, f"this is {kind}")
            encoding = (
                "utf-8-sig" if utf8_if and utf8_if.search(head) else json.detect_encoding(head)
            )
            errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
            beginning = codecs.getincrementaldecoder(encoding)(errors).decode(head)
            yield beginning, io.TextIOWrapper(stream, encoding, errors, newline="")
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise FileError(path, None, "the gzip is damaged or cut short; copy it again") from None
    except UnicodeDecodeError as error:
        problem = f"the {error.encoding.upper()} text is damaged or cut short; save it as UTF-8"
        raise FileError(path, None, problem) from None
    except OSError as error:
        raise FileError(path, None, f"cannot be read: {error.strerror}") from None


def _peek(stream: IO[bytes] | gzip.GzipFile) -> tuple[bytes, io.BufferedReader]:
    head = stream.read(_HEAD_BYTES)
    return head, io.BufferedReader(_Rewound(head, stream), _HEAD_BYTES)


class _Rewound(io.RawIOBase):
    """A stream with its head put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes] | gzip.GzipFile) -> None:
        self._head = io.BytesIO(head)
        # A terminal would wait for a second end of input if it were asked again.
        self._rest = rest if len(head) == _HEAD_BYTES else io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
