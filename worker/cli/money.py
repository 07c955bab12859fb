"""Amounts in a command's output. JSON, CSV and options have minor units."""

import os
from collections.abc import Mapping

from worker.cli.output import printable
from worker.core.money import Decimals, as_money
from worker.settings import Settings


def known_decimals() -> Decimals:
    return Settings(os.environ).currency_decimals()


def money(minor: int | str, currency: str | None, *, signed: bool = False) -> str:
    return printable(as_money(minor, currency, known_decimals(), signed=signed))


def each_currency(amounts: Mapping[str, str], *, signed: bool = False) -> str:
    return ", ".join(money(minor, currency, signed=signed) for currency, minor in amounts.items())
