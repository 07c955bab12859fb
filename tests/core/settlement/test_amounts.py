import pytest
from msgspec.structs import replace

from tests.harness.verdicts import GAMES, verdicts_for
from tests.harness.wallet import Wallet
from worker.core.errors import HoldError
from worker.core.settlement.amounts import require_right_amounts

WALLET = Wallet()
WALLET.seat(3)
VERDICTS = verdicts_for(WALLET, [*WALLET.bets(100), *(WALLET.keno_bet() for _ in range(100)), b"?"])


def test_right_amounts_pass():
    assert {verdict.pay100 > 0 for verdict in VERDICTS[:-1]} == {True, False}
    require_right_amounts(VERDICTS, GAMES)


@pytest.mark.parametrize("payout", VERDICTS[:-1:20])
def test_one_unit_off_or_another_multiplier_is_refused(payout):
    amount, stake = int(payout.amount_minor), int(payout.stake_minor)
    richer = {"pay100": payout.pay100 + 100, "amount_minor": str(amount + stake)}
    for change in ({"amount_minor": str(amount + 1)}, {"amount_minor": str(amount - 1)}, richer):
        with pytest.raises(HoldError, match=f"offset {payout.source.offset} "):
            require_right_amounts([replace(payout, **change)], GAMES)
