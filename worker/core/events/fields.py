"""One reader per kind of field. Each returns the canonical value, or raises and says what to fix.

No error quotes the value: details reach logs and other systems, and the value may be a secret.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import TypeVar

import msgspec

from worker.core.events.bet import MAX_CARDS, MAX_ID_BYTES, MAX_METADATA_BYTES, MAX_PICKS
from worker.core.events.document import DocumentError, Object, number_text, write, write_split
from worker.core.events.seeds import MAX_VAULT_SEED_BYTES, MIN_NEW_SEED_BYTES, is_given_away
from worker.core.fair.draw import MAX_CLIENT_SEED_BYTES, MAX_NONCE, MAX_SERVER_SEED_BYTES
from worker.core.money import MAX_STAKE_MINOR

T = TypeVar("T")

EARLIEST_TIME = datetime(1970, 1, 1, tzinfo=UTC)
LATEST_TIME = datetime(9999, 1, 1, tzinfo=UTC)

_INTEGER = re.compile(r"-?[0-9]+")
_SHORT_FLOAT = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")
_EPOCH_COUNT = re.compile(r"[0-9]{1,30}(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,2})?")
_ZONE_IN_HOURS = re.compile(r"[0-9]{2}[-+][0-9]{2}")
# An epoch count below each limit is in seconds, milliseconds, microseconds or nanoseconds.
# So seconds reach the year 5138, and the other units start in 1973.
_NANOSECONDS_PER_UNIT = {10**11: 10**9, 10**14: 10**6, 10**17: 10**3, 10**20: 1}
_MOST_DIGITS = 40  # beyond every limit, and spares converting thousands of digits
_TOO_LONG = 10**_MOST_DIGITS


class FieldError(ValueError):
    """A field is invalid. The message completes a sentence that begins with the field's name."""


class RangeError(FieldError):
    """A whole number, but not an allowed one."""


def read_field(document: Object, name: str, reader: Callable[[object], T]) -> T | None:
    """The field under its snake_case or camelCase key, or None if it is absent or null."""
    return read_values(spellings(document, name), reader)


def read_values(given: list[object], reader: Callable[[object], T]) -> T | None:
    """Reads every value given for one field, and raises if they differ. None if there are none."""
    values = [reader(value) for value in given]
    if len(values) > 1 and any(value != values[0] for value in values):
        raise FieldError("is given more than once, with different values; send it once")
    return values[0] if values else None


def spellings(document: Object, name: str) -> list[object]:
    return document.spellings(name, camel_case(name))


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


def text(value: object, max_bytes: int = MAX_ID_BYTES) -> str:
    if type(value) is str and value.isascii() and 0 < len(value) <= max_bytes and "\0" not in value:
        return value
    if (written := number_text(value)) and _INTEGER.fullmatch(written):
        value = written
    if not isinstance(value, str):
        raise FieldError("must be a string or an integer")
    try:
        size = len(value.encode())
    except UnicodeEncodeError:
        raise FieldError("is not valid Unicode; send UTF-8 with no lone surrogates") from None
    if not 1 <= size <= max_bytes:
        raise FieldError(f"must be 1 to {max_bytes} bytes of UTF-8, not {size}")
    if "\0" in value:
        raise FieldError("must not contain the NUL character")
    return value


identifier: Callable[[object], str] = text


def client_seed(value: object) -> str:
    return text(value, MAX_CLIENT_SEED_BYTES)


def server_seed(value: object) -> str:
    return text(value, MAX_SERVER_SEED_BYTES)


def new_server_seed(value: object) -> str:
    """Reads a seed for the vault. `server_seed` is laxer: it takes any that can derive a round."""
    secret = server_seed(value)
    if is_given_away(secret):
        raise FieldError(
            f"must be at most {MAX_VAULT_SEED_BYTES} bytes: HMAC replaces a longer key by its "
            "SHA-256, which is the commitment, so the player could work out every round; "
            "use 32 random bytes in hex"
        )
    if len(secret.encode()) < MIN_NEW_SEED_BYTES:
        raise FieldError(
            f"must be at least {MIN_NEW_SEED_BYTES} bytes, or a player could guess it from its "
            "commitment; use 32 random bytes in hex, or let the vault make the seed"
        )
    return secret


def currency(value: object) -> str:
    if not (
        isinstance(value, str) and 2 <= len(value) <= 12 and value.isascii() and value.isalnum()
    ):
        raise FieldError('must be a string of 2 to 12 letters or digits, such as "EUR"')
    return value.upper()


def seed_hash(value: object) -> str:
    if isinstance(value, str) and len(value) == 64:
        try:
            if len(digits := bytes.fromhex(value).hex()) == 64:  # `fromhex` skips spaces
                return digits
        except ValueError:
            pass
    raise FieldError("must be the seed's commitment: a string of 64 hex digits")


def stake(value: object) -> int:
    stake_minor = value if type(value) is int else whole_number(value)
    if not 1 <= stake_minor <= MAX_STAKE_MINOR:
        raise RangeError("must be from 1 to 10^30 minor units")
    return stake_minor


def nonce(value: object) -> int:
    number = value if type(value) is int else whole_number(value)
    if not 0 <= number <= MAX_NONCE:
        raise FieldError("must be from 0 to 2^53 - 1")
    return number


def cards(value: object) -> int:
    if not 1 <= (number := whole_number(value)) <= MAX_CARDS:
        raise FieldError(f"must be from 1 to {MAX_CARDS}")
    return number


def picks(value: object) -> tuple[int, ...] | None:
    """Reads keno picks, and sorts them. An empty list, which bingo bets may carry, gives None."""
    if not isinstance(value, list) or len(value) > MAX_PICKS:
        raise FieldError(f"must be a list of 1 to {MAX_PICKS} numbers, such as [7, 23, 41]")
    try:
        numbers = sorted(map(whole_number, value))
    except FieldError:
        raise FieldError("must hold only whole numbers, such as [7, 23, 41]") from None
    if len(set(numbers)) < len(numbers):
        raise FieldError("has a number twice; pick each once")
    return tuple(numbers) or None


def whole_number(value: object) -> int:
    if type(value) is int and -_TOO_LONG < value < _TOO_LONG:
        return value
    written = value if type(value) is str else number_text(value) or ""
    if written.isascii() and written.isdigit() and len(written) <= _MOST_DIGITS:
        return int(written)
    if written.isascii() and written.removeprefix("-").isdigit():
        digits = written.lstrip("-0")[:_MOST_DIGITS] or "0"
        return -int(digits) if written.startswith("-") else int(digits)
    if not isinstance(value, str) and _SHORT_FLOAT.fullmatch(written):
        exact = Decimal(written)
        if exact.copy_abs() >= 2**53:
            raise FieldError("is a float too large to be exact; send its digits as a string")
        if exact == int(exact):
            return int(exact)
    raise FieldError('must be a whole number, such as 250 or "250"')


def time(value: object) -> datetime:
    """Reads an RFC 3339 or similar time, or a count since 1970 whose size tells its unit."""
    if type(value) is str and value[-1:] == "Z":  # as nearly all are, with nothing to mend
        try:
            if EARLIEST_TIME <= (moment := msgspec.convert(value, datetime)) < LATEST_TIME:
                return moment
        except ValueError:
            pass
    return _checked_time(_any_time, value)


def time_as_released(value: object) -> datetime:
    """Reads a time as release 0.1.0 did: strict RFC 3339, or a number of milliseconds."""
    return _checked_time(_strict_time, value)


def _checked_time(parse: Callable[[object], datetime], value: object) -> datetime:
    try:
        moment = parse(value)
    except (ValueError, OverflowError):
        raise FieldError(
            'must be an RFC 3339 time, such as "2026-01-31T12:00:00Z", or an epoch time'
        ) from None
    if moment.tzinfo is None:
        raise FieldError('has no time zone; end it with "Z" or an offset')
    if not EARLIEST_TIME <= moment < LATEST_TIME:
        raise FieldError("must lie between the years 1970 and 9998")
    return moment.astimezone(UTC)


def _strict_time(value: object) -> datetime:
    if isinstance(value, str) and not value.isdigit():
        is_leap_second = value[16:19] == ":60"
        return msgspec.convert(f"{value[:17]}59{value[19:]}" if is_leap_second else value, datetime)
    return EARLIEST_TIME + timedelta(milliseconds=whole_number(value))


def _any_time(value: object) -> datetime:
    if isinstance(value, datetime):  # from Avro or Protobuf
        return value
    written = value if isinstance(value, str) else number_text(value)
    if written is None:
        raise ValueError
    if ":" not in written and _EPOCH_COUNT.fullmatch(written):
        return _epoch_time(value if type(value) is int else Decimal(written))
    if written.endswith("]"):  # Java adds the zone's name to the offset, which says enough
        written = written.partition("[")[0]
    if written.endswith(("GMT", "UTC")):
        written = written[:-3].removesuffix(" ") + "Z"
    if written[13:14] == ":" and written[16:17] != ":":  # no seconds
        written = f"{written[:16]}:00{written[16:]}"
    if not written.endswith("Z") and _ZONE_IN_HOURS.fullmatch(written[-5:]):
        written += ":00"
    return _strict_time(written)


def _epoch_time(count: int | Decimal) -> datetime:
    for limit, nanoseconds in _NANOSECONDS_PER_UNIT.items():
        if count < limit:
            return EARLIEST_TIME + timedelta(0, 0, int(count * nanoseconds) // 1000)
    raise OverflowError


def contract(value: object) -> int:
    if value != 2 and whole_number(value) != 2:
        raise FieldError("must be 2, or left out; this release knows no later contract")
    return 2


def one_of(*choices: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if not (isinstance(value, str) and (choice := value.lower()) in choices):
            raise FieldError(f"must be one of: {', '.join(choices)}")
        return choice

    return read


def metadata(value: object) -> str:
    """Writes the object as compact JSON, keeping the keys' order and the numbers as written."""
    written: bytes | bytearray
    if isinstance(value, dict):
        try:
            written = write_split(value)
        except (TypeError, UnicodeEncodeError):  # from Avro or Protobuf
            raise FieldError("holds what JSON cannot, such as NaN or invalid Unicode") from None
    elif isinstance(value, Object):
        written = _start_of(value)
    else:
        raise FieldError('must be a JSON object, such as {"session": "s-1"}')
    if len(written) > MAX_METADATA_BYTES:
        raise FieldError(f"must be at most {MAX_METADATA_BYTES} bytes as compact JSON")
    return written.decode()


def _start_of(metadata: Object) -> bytearray:
    """Its compact JSON, as far as is needed to tell that it is too large."""
    written = bytearray()
    try:
        for piece in write(metadata):
            written += piece.encode()
            if len(written) > MAX_METADATA_BYTES:
                break
    except UnicodeEncodeError:
        raise FieldError("is not valid Unicode; send UTF-8 with no lone surrogates") from None
    except DocumentError as error:
        raise FieldError(f"is not JSON: {error}") from None
    return written
