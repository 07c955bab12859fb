"""A shared draw's public record, as `draws show --json` and the API give it."""

import msgspec

from worker.core.draws.public import PublicRecord
from worker.files.source import FileError, open_text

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
