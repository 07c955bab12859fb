"""Any bytes on the bets topic get one reading, and a verdict that can be sent."""

from unittest import mock

from benchmarks.spelled import REFUSED, SPELLINGS
from tests.harness.verdicts import verdicts_for
from tests.harness.wallet import Wallet
from tests.inputs import generated
from worker.core.events import envelopes
from worker.core.events.answers import decode_event, encode_event
from worker.core.events.decode import read_message
from worker.core.events.lenient import read_as_released, read_former
from worker.core.events.pay_orders import write_pay_order

_WALLET = Wallet()
_WALLET.seat(1)


def examples():
    spelled = [write(_WALLET.bet()) for write in (SPELLINGS | REFUSED).values()]
    return [*spelled, write_pay_order("main", "t-1", "f" * 32), *generated.messages(3, 300)]


def check(message):
    assert read_message(message) == read_unsplit(message)
    read_as_released(message)
    read_former(message)
    for verdict in verdicts_for(_WALLET, [message]):
        assert decode_event(encode_event(verdict)) == verdict


def read_unsplit(message):
    """Reads with only the parser that keeps everything, as a message with a repeated key is."""
    with mock.patch.object(envelopes, "split", _decline):
        return read_message(message)


def _decline(_):
    return None
