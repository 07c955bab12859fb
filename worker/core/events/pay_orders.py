"""Writes and reads the message with which a worker asks for a ticket's verdict."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from worker.core.events.bet import MAX_ID_BYTES, PayOrder

_Id = Annotated[str, Meta(min_length=1, max_length=MAX_ID_BYTES)]
_START = b'{"fairsettle":"pay",'


class SentPayOrder(Struct, tag_field="fairsettle", tag="pay", forbid_unknown_fields=True, gc=False):
    """A worker's own message on the bets topic. Wallets neither send nor read it."""

    # Not named as in a bet, so that no other reader can take it for one and refund it.
    wallet: _Id
    ticket: _Id
    fingerprint: _Id


_decode = msgspec.json.Decoder(SentPayOrder).decode
_encode = msgspec.json.Encoder().encode


def write_pay_order(wallet_id: str, bet_id: str, fingerprint: str) -> bytes:
    return _encode(SentPayOrder(wallet_id, bet_id, fingerprint))


def read_pay_order(message: bytes) -> PayOrder | None:
    """Reads a pay order, or returns None for any other message."""
    if not message.startswith(_START) or b"\\u0000" in message.replace(b"\\\\", b""):
        return None
    try:
        sent = _decode(message)
    except ValueError:
        return None
    return PayOrder(sent.wallet, sent.ticket, sent.fingerprint)
