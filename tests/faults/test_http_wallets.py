"""The check of an HTTP wallet must be able to fail."""

import pytest

from tests.faults.history import Event, History
from tests.faults.http_wallets import check_wallet

PAID = {"type": "payout", "wallet_id": "north", "amount_minor": "30"}
THEIRS = PAID | {"wallet_id": "south"}
HISTORY = History(
    messages={},
    seeds={},
    payouts=[Event(0, None, PAID), Event(0, None, THEIRS)],
    settlement_rows=[(0, 0, 0, "e", "north", "b", "p", "g", "EUR", "10", "30")],
)


@pytest.mark.parametrize(
    ("replies", "fed", "balance", "found"),
    [
        ([{"type": "pending"}, PAID, PAID], [PAID], 20, []),
        ([], [], 20, ["not in the feed"]),
        ([], [PAID, PAID], 20, ["too much in the feed"]),
        ([], [PAID, THEIRS], 20, ["too much in the feed"]),
        ([PAID | {"amount_minor": "0"}], [PAID], 20, ["reply never announced"]),
        ([], [PAID], 21, ["books differ"]),
    ],
)
def test_it_names_each_fault(replies, fed, balance, found):
    assert [kind for kind, _ in check_wallet(HISTORY, "north", replies, fed, balance)] == found
