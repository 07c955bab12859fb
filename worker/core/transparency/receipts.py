"""A bet's receipt, and the check that anyone can make of it with the log's key alone."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from worker.core.transparency.entries import (
    PERSONAL_FIELDS,
    SALT_DIGITS,
    Kind,
    body_of,
    kind_of,
    opens,
    second_of,
    seed_body,
    time_of,
)
from worker.core.transparency.notes import Checkpoint, Key, from_base64
from worker.core.transparency.proofs import Proven, check_proof
from worker.core.transparency.tree import UnprovenError

_Text = Annotated[str, Meta(description="A salt in 32 hex digits, and then JSON.")]


class Logged(Struct, frozen=True, forbid_unknown_fields=True):
    entry: Annotated[str, Meta(description="The log's entry, in base64.")]
    proof: Annotated[str, Meta(description="That the log has it, as c2sp.org/tlog-proof text.")]


class LoggedEvent(Logged, frozen=True):
    event: Annotated[dict[str, Any], Meta(description="As it was sent, less what was erased.")]
    public: _Text
    personal: Annotated[_Text | None, Meta(description="Null once the player is erased.")]


class Receipt(LoggedEvent, frozen=True):
    """Proves that a bet's verdict is in the public log."""

    commitment: Annotated[Logged | None, Meta(description="Of a payout's seed.")]
    begun: Annotated[Logged, Meta(description="The log's first entry.")]
    adjustments: list[LoggedEvent]


class Check(NamedTuple):
    claim: str
    holds: bool


class Checked(NamedTuple):
    checks: list[Check]
    doubts: list[str]
    """What the receipt cannot rule out."""
    event: dict[str, Any] | None = None
    """The verdict, if it has been proved."""

    @property
    def holds(self) -> bool:
        return all(check.holds for check in self.checks)


def read_json(text: bytes) -> dict[str, Any]:
    """Reads a JSON object, with every number exact. Raises ValueError."""
    try:
        return msgspec.json.Decoder(dict[str, Any], float_hook=_exact).decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def _exact(number: str) -> Decimal | tuple[str]:
    try:
        return Decimal(number)
    except ArithmeticError:  # its exponent is too large, so it is compared as it is written
        return (number,)


def check_receipt(document: object, key: Key, witnesses: Sequence[Key] = ()) -> Checked:
    """Checks a receipt's JSON values. It stops at the first check that fails, and says why."""
    checks, doubts = [], list[str]()
    try:
        receipt = msgspec.convert(document, Receipt)
        for claim in _claims(receipt, key, witnesses, doubts):
            checks.append(Check(claim, True))
    except (UnprovenError, msgspec.ValidationError, ValueError) as error:
        return Checked([*checks, Check(f"The receipt holds: {error}", False)], [])
    return Checked(checks, doubts, receipt.event)


def _claims(
    receipt: Receipt, key: Key, witnesses: Sequence[Key], doubts: list[str]
) -> Iterator[str]:
    entry = _require_opened(receipt, Kind.VERDICT)
    yield "The verdict is the one that its entry hashes"
    index, checkpoint = check_proof(receipt.proof, entry, key)
    yield f"The log {key.name} has it as entry {index:,} of {checkpoint.size:,}, and signed that"

    def require_logged(logged: Logged, kind: Kind) -> tuple[bytes, Proven]:
        proven = check_proof(logged.proof, other := from_base64(logged.entry), key)
        if kind_of(other) != kind or proven.checkpoint != checkpoint:
            raise UnprovenError("one of its parts is from another receipt")
        return other, proven

    event = receipt.event
    if receipt.commitment:
        committed, proven = require_logged(receipt.commitment, Kind.COMMITMENT)
        if body_of(committed) != seed_body(str(event.get("server_seed_hash"))):
            raise UnprovenError("its commitment is not the bet's")
        if proven.index_in_log > index:
            raise UnprovenError("its commitment was logged after the verdict")
        yield f"Its commitment was there before it, as entry {proven.index_in_log:,}"
    elif event.get("type") == "payout":
        raise UnprovenError("it lacks the commitment")
    listed = set()
    for adjustment in receipt.adjustments:
        _require_opened(adjustment, Kind.ADJUSTMENT)
        _, proven = require_logged(adjustment, Kind.ADJUSTMENT)
        if adjustment.event.get("corrects") != event.get("event_id"):
            raise UnprovenError("an adjustment is another bet's")
        if proven.index_in_log in listed:
            raise UnprovenError("an adjustment is listed twice")
        listed.add(proven.index_in_log)
        amount, reason = map(adjustment.event.get, ("amount_minor", "reason"))
        yield f"It was adjusted by {amount} minor units, as {reason}: entry {proven.index_in_log:,}"
    begun, _ = require_logged(receipt.begun, Kind.BEGUN)
    yield from _cosignatures(checkpoint, witnesses)

    if second_of(entry) < second_of(begun):
        doubts.append(
            f"The bet is older than the log, which began at {_time(second_of(begun))}. "
            "The receipt says nothing of what happened before then."
        )
    if receipt.personal is None:
        doubts.append("It names no player or client seed, as after an erasure.")
    if not witnesses:
        doubts.append("No witness's key was given, so the log's times are the house's word.")


def _require_opened(logged: LoggedEvent, kind: Kind) -> bytes:
    entry, public = from_base64(logged.entry), logged.public.encode()
    personal = None if logged.personal is None else logged.personal.encode()
    if kind_of(entry) != kind or not opens(entry, public, personal):
        raise UnprovenError("its entry does not hash its texts")
    bound = read_json(public[SALT_DIGITS:])
    if personal is not None:  # with the weaker hash, so it may not speak for the money
        bound = read_json(personal[SALT_DIGITS:]) | bound
    for name in sorted(bound.keys() | logged.event.keys()):
        if _spelled(bound.get(name)) != _spelled(logged.event.get(name)):
            raise UnprovenError(f"the event's {name[:40]!r} is not what was logged")
    return entry


def _spelled(value: object) -> object:
    """Makes a JSON value comparable, since Python takes `true` for 1."""
    if isinstance(value, dict):
        return {name: _spelled(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_spelled, value))
    return value, isinstance(value, bool)


def _cosignatures(checkpoint: Checkpoint, witnesses: Sequence[Key]) -> Iterator[str]:
    for witness in witnesses:
        if (second := checkpoint.cosigned_at(witness)) is None:
            raise UnprovenError(f"{witness.name} has not cosigned its checkpoint")
        yield f"The witness {witness.name} had seen all this by {_time(second)}"


def _time(second: int) -> str:
    return f"{time_of(second):%Y-%m-%d %H:%M:%S} UTC"


def without_personal(event: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in event.items() if name not in PERSONAL_FIELDS}
