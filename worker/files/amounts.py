"""Amounts of money as exports write them, read exactly into minor units."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from worker.core.events.document import Number
from worker.core.events.fields import FieldError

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
# A spreadsheet writes E-07, and may have cut the digits before it. Programs write e-07 or E-7.
_SMALL_FLOAT = re.compile(r"[0-9]+(\.[0-9]+)?(e-[0-9]{1,2}|E-[1-9])")
_DIGITS_OF_NOISE = 15


@dataclass(frozen=True)
class AmountFormat:
    decimals: int = 0
    """The decimal places between a written amount and minor units: 2 for euros and cents."""
    mark: str | None = None
    """The decimal mark. If it is None, an amount that could be read in two ways is refused."""

    def read(self, value: object) -> int:
        whole, part = self._digits(value, floats=False)
        if len(part) > self.decimals:
            raise self.too_fine()
        return int("0" + whole + part.ljust(self.decimals, "0"))

    def read_float(self, value: object) -> int | Fraction:
        """Like `read`, but allows a fraction of a minor unit if a program wrote it as a float."""
        whole, part = self._digits(value, floats=True)
        if len(part) <= self.decimals:
            return int("0" + whole + part.ljust(self.decimals, "0"))
        noisy = len((whole + part).lstrip("0")) >= _DIGITS_OF_NOISE
        if not (noisy or isinstance(value, Number) or _SMALL_FLOAT.fullmatch(str(value).strip())):
            raise self.too_fine()
        amount = Fraction(int(whole + part), 10 ** (len(part) - self.decimals))
        # Without --decimals, 2.5 is far more likely in major units than half a minor one.
        if not self.decimals and without_noise(amount).denominator > 1:
            raise self.too_fine()
        return amount

    def too_fine(self) -> FieldError:
        return FieldError(
            f"has more than {self.decimals} decimals; round it, or raise --decimals"
            if self.decimals
            else "is not whole minor units; for amounts such as 2.50, add --decimals 2"
        )

    def _digits(self, value: object, *, floats: bool) -> tuple[str, str]:
        """Returns the digits before the decimal mark, and those after it without trailing zeros."""
        text, mark = value, self.mark
        if isinstance(value, Number):
            text, mark = value.text, "."
        if not isinstance(text, str) or not 0 < len(text := text.strip()) <= _MOST_CHARACTERS:
            raise FieldError("must be a number, such as 250")
        if text.isascii() and text.isdigit():
            return text, ""
        if _EXPONENT.fullmatch(text):
            mantissa, exponent = text.lower().split("e")
            # A spreadsheet shows 123456 as 1.23E+05, so its text must spell out every place.
            in_full = len(mantissa.partition(".")[2]) >= int(exponent) + self.decimals
            exact = isinstance(value, Number) and Decimal(text).scaleb(self.decimals) < 2**53
            as_float = floats and (isinstance(value, Number) or _SMALL_FLOAT.fullmatch(text))
            if not (in_full or exact or as_float):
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
        return readings.pop()


def without_noise(amount: int | Fraction) -> Fraction:
    """Rounds the amount to a whole number if it is within a float's error of one."""
    nearest = Fraction(round(amount))
    return nearest if abs(nearest - amount) * 10**12 <= amount else Fraction(amount)
