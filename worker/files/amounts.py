"""Amounts of money as exports write them, read exactly into minor units."""

import re
from dataclasses import dataclass
from decimal import Decimal

from worker.events.document import Number
from worker.events.fields import FieldError

_MOST_CHARACTERS = 80
_SPACES = "[ '\u2019\xa0\u202f\u2009]"
_WRITTEN = {
    mark: re.compile(
        rf"\+?(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?:(?:{_SPACES}|[{other}])[0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:[{other}][0-9]{{2}})+[{other}][0-9]{{3}})(?:[{mark}](?P<part>[0-9]+))?"
    )
    for mark, other in (".,", ",.")
}
_NEGATIVE = re.compile("[-\u2212(][0-9]")
_EXPONENT = re.compile(r"[0-9]+(\.[0-9]+)?[eE][-+]?[0-9]{1,2}")


@dataclass(frozen=True)
class AmountFormat:
    decimals: int = 0
    """The places by which a written amount differs from minor units: 2 for euros and cents."""
    mark: str | None = None
    """The decimal mark. Without one, an amount must read only one way."""

    def read(self, value: object) -> int:
        text, mark = value, self.mark
        if isinstance(value, Number):
            text, mark = value.text, "."
        if not isinstance(text, str) or not 0 < len(text := text.strip()) <= _MOST_CHARACTERS:
            raise FieldError("must be a number, such as 250")
        if text.isascii() and text.isdigit():
            return int(text + "0" * self.decimals)
        if _EXPONENT.fullmatch(text):
            mantissa, exponent = text.lower().split("e")
            # A spreadsheet shows 123456 as 1.23E+05, so its text must spell out every place.
            in_full = len(mantissa.partition(".")[2]) >= int(exponent) + self.decimals
            exact = isinstance(value, Number) and Decimal(text).scaleb(self.decimals) < 2**53
            if not (in_full or exact):
                raise FieldError("has an exponent, so digits may be lost; export it in full")
            text, mark = f"{Decimal(text):f}", "."
        readings = {
            (re.sub("[^0-9]", "", found["whole"]), (found["part"] or "").rstrip("0"))
            for candidate in mark or _WRITTEN
            if (found := _WRITTEN[candidate].fullmatch(text)) and text != "+"
        }
        if len(readings) > 1:
            raise FieldError(
                "has a mark that may set off thousands or decimals; "
                "say which with --decimal-mark . or --decimal-mark ,"
            )
        if not readings:
            if _NEGATIVE.match(text):
                raise FieldError("is negative; give stakes and payouts without a sign")
            raise FieldError(
                f"must be a plain number with no symbol, such as 250 or 2{mark or '.'}50"
            )
        whole, part = readings.pop()
        if len(part) > self.decimals:
            raise FieldError(
                f"has more than {self.decimals} decimals; round it, or raise --decimals"
                if self.decimals
                else "is not whole minor units; for amounts such as 2.50, add --decimals 2"
            )
        return int("0" + whole + part.ljust(self.decimals, "0"))
