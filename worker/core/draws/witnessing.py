"""What the public log says of a draw, and the rule that its list is cosigned before its round.

Each entry hashes a *statement*: lines of text that anyone can make again from the public record.
"""

from datetime import datetime
from hashlib import sha256

from worker.core.draws.keys import decode_draw, is_listed, is_ours, is_step
from worker.core.draws.record import CLOSED, DECIDED, OPEN, Draw, State, Witnessing
from worker.core.errors import FairsettleError
from worker.core.transparency.entries import Kind, body_of, make_entry
from worker.core.transparency.notes import LOG, WITNESS, Key
from worker.core.transparency.proofs import check_proof
from worker.core.transparency.tree import HASH_BYTES


def record_entry(key: str, value: str) -> bytes | None:
    """The entry for a record of the draws topic, if it has one."""
    if not (is_step(key) or is_listed(key)) or not is_ours(key, value):
        return None
    return (step_entry if is_step(key) else list_entry)(decode_draw(value))


def step_entry(draw: Draw) -> bytes:
    """The entry for the draw's latest step."""
    at = draw.finished_at or draw.decided_at or draw.closed_at or draw.opened_at
    if draw.step == OPEN:
        return _entry(Kind.DRAW, at, draw, "opened")
    if draw.step == CLOSED:
        return _entry(Kind.DRAW, at, draw, "closed", draw.tickets_digest)
    if draw.step != DECIDED:
        return _entry(Kind.DRAW, at, draw, "finished")
    if draw.state is State.CANCELLED:
        return _entry(Kind.DRAW, at, draw, "cancelled", draw.tickets_digest, draw.cancelled_because)
    balls, pot = " ".join(map(str, draw.balls or ())), draw.jackpot and draw.jackpot.after_minor
    money = draw.sales_minor, draw.prizes_minor, draw.house_minor, pot
    return _entry(Kind.DRAW, at, draw, "settled", draw.tickets_digest, balls, *money)


def list_entry(draw: Draw) -> bytes:
    """The entry that the witnesses must cosign. It is dated by when the sale was due to end."""
    return _entry(Kind.LIST, draw.closes_at, draw, "listed", draw.tickets_digest)


def _entry(kind: Kind, at: datetime, draw: Draw, *lines: object) -> bytes:
    beacon, chain = draw.beacon, draw.beacon and draw.beacon.chain
    terms = (
        *(draw.draw_id, draw.game, draw.fingerprint, draw.currency),
        *(draw.price_minor, draw.prize_cap_minor, draw.commitment),
        beacon and chain and f"{chain.public_key} {chain.genesis} {chain.period_seconds}",
        beacon and beacon.round,
        draw.witnessing and " ".join(draw.witnessing.witnesses),
    )
    statement = "".join(f"{'' if line is None else line}\n" for line in (*terms, *lines))
    return make_entry(kind, at, sha256(statement.encode()).digest() + draw.draw_id.encode())


def draw_id_in(entry: bytes) -> str:
    return body_of(entry)[HASH_BYTES:].decode(errors="replace")


def timely_witnesses(draw: Draw, witnessing: Witnessing) -> list[str]:
    """Names the witnesses that the proof shows to have cosigned the list before the round."""
    if draw.beacon is None or witnessing.proof is None:
        return []
    due = draw.beacon.chain.due_second(draw.beacon.round)
    try:
        key = Key.read(witnessing.log_key, LOG)
        checkpoint = check_proof(witnessing.proof, list_entry(draw), key).checkpoint
        keys = (Key.read(text, WITNESS) for text in witnessing.witnesses)
        distinct = {key.public: key for key in keys}  # a cosignature does not sign its name
        times = {key: checkpoint.cosigned_at(key) for key in distinct.values()}
    except FairsettleError:
        return []
    return [key.name for key, time in times.items() if time is not None and time < due]


def is_witnessed(draw: Draw, witnessing: Witnessing) -> bool:
    """It takes most of the witnesses, so that no two lists could each be shown to some."""
    return 2 * len(timely_witnesses(draw, witnessing)) > len(witnessing.witnesses)
