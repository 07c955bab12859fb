"""A shared draw's public record, as `draws show --json` and the API give it."""

from pathlib import Path

import msgspec

from worker.core.draws.public import PublicRecord
from worker.files.source import FileError, open_text
from worker.files.table import replacing

_MAX_CHARACTERS = 128 * 1024 * 1024  # a full draw takes under half of this


def read_draw_record(path: str) -> PublicRecord:
    with open_text(path) as (_, stream):
        text = stream.read(_MAX_CHARACTERS + 1)
    if len(text) > _MAX_CHARACTERS:
        raise FileError(path, None, "is too long for a draw's record, at over 128 MiB")
    try:
        return msgspec.json.decode(text, type=PublicRecord)
    except (msgspec.DecodeError, RecursionError) as error:
        problem = f"is not a draw's record ({error}); save `fairsettle draws show ID --json`"
        raise FileError(path, None, problem) from None


def write_draw_record(path: Path, record: PublicRecord) -> None:
    """The file appears only once it is complete, since a web server may be reading the folder."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_bytes(msgspec.json.encode(record))
    except OSError as error:
        raise FileError(str(path), None, f"cannot be written: {error.strerror}") from None
