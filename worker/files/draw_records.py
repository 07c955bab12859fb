"""A shared draw's public record, as `draws show --json` and the API give it."""

from pathlib import Path

import msgspec
from msgspec.structs import astuple

from worker.core.draws.public import PublicRecord
from worker.core.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.files.source import FileError, open_text
from worker.files.table import replacing

_MAX_CHARACTERS = 128 * 1024 * 1024  # a full draw takes under half of this
_MOST_DIGITS = 100  # the largest draw's prizes have about half as many


def read_draw_record(path: str) -> PublicRecord:
    with open_text(path) as (_, stream):
        text = stream.read(_MAX_CHARACTERS + 1)
    if len(text) > _MAX_CHARACTERS:
        raise FileError(path, None, "is too long for a draw's record, at over 128 MiB")
    try:
        record = msgspec.json.decode(text, type=PublicRecord)
    except UnicodeEncodeError:
        problem: str | None = "it is not valid UTF-8"
    except (msgspec.DecodeError, RecursionError) as error:
        problem = str(error)
    else:
        if (problem := _out_of_range(record)) is None:
            return record
    advice = "save `fairsettle draws show ID --json`"
    raise FileError(path, None, f"is not a draw's record ({problem}); {advice}")


def _out_of_range(record: PublicRecord) -> str | None:
    """Names a value that no draw has, and that Python could not convert."""
    amounts = [record.price_minor, record.sales_minor, record.prizes_minor, record.house_minor]
    amounts += [record.prize_cap_minor, *(astuple(record.jackpot) if record.jackpot else ())]
    amounts += [stage.prize_minor for stage in record.stages]
    amounts += [ticket.stake_minor for ticket in record.tickets or ()]
    if any(len(amount or "") > _MOST_DIGITS for amount in amounts):
        return f"an amount has more than {_MOST_DIGITS} digits"
    if not EARLIEST_TIME <= (record.closed_at or record.closes_at) < LATEST_TIME:
        return "its close is not between the years 1970 and 9998"
    return None


def write_draw_record(path: Path, record: PublicRecord) -> None:
    """The file appears only once it is complete, since a web server may be reading the folder."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_bytes(msgspec.json.encode(record))
    except OSError as error:
        raise FileError(str(path), None, f"cannot be written: {error.strerror}") from None
