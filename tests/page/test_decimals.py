"""FAIRSETTLE_CURRENCY_DECIMALS."""

import pytest

from worker.core.errors import FairsettleError
from worker.settings import Settings


def decimals(text):
    return Settings({"FAIRSETTLE_CURRENCY_DECIMALS": text}).currency_decimals()


def test_the_operators_currencies_are_laid_over_the_standards():
    found = decimals(" btc = 8,\nHUF=0, BTC=8,")
    assert [found.get(code) for code in ("BTC", "HUF", "EUR", "XAU")] == [8, 0, 2, None]


@pytest.mark.parametrize("text", ["BTC", "BTC=", "BTC=-1", "BTC=1e8", "BTC=31", "BTC=8,btc=5"])
def test_what_is_unreadable_or_ambiguous_is_refused(text):
    with pytest.raises(FairsettleError, match=r"FAIRSETTLE_CURRENCY_DECIMALS: .*(?i:btc)"):
        decimals(text)
