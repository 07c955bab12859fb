"""Reads a false-alarm budget, such as `1 per year at 1000 bets/s` or `1 per 1e10 rounds`."""

import re
from fractions import Fraction

from worker.core.events.fields import FieldError

_FEWEST_ROUNDS, _MOST_ROUNDS = 10**5, 10**18
_DAY = 86_400
_YEAR = 36_525 * _DAY // 100
_SECONDS = {
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("min", "minute"), 60),
    **dict.fromkeys(("h", "hour"), 3600),
    **{"day": _DAY, "week": 7 * _DAY, "month": _YEAR // 12, "year": _YEAR},
}
# A comma can only separate thousands. "1.000" is refused, since many people read it as a thousand.
_NUMBER = r"""(?: one | 10\^[0-9]{1,2} | [1-9][0-9]{0,2}(?:[,_][0-9]{3}){1,6}
    | (?![1-9][0-9]{0,2}\.[0-9]{3}\b) [0-9]{1,19}(?:\.[0-9]{1,9})?(?:e\+?[0-9]{1,2})? )"""
_PER = r"(?: \s?/\s? | \s(?:per|an?|in|every)\s )"
_PERIOD = "|".join(_SECONDS)
_BUDGET = re.compile(
    rf"""(?P<alarms>{_NUMBER}) {_PER} (?:(?P<count>{_NUMBER})\s)?
    (?: (?:round|bet)s? | (?P<period>{_PERIOD})s?
        \sat\s (?P<bets>{_NUMBER}) (?:\s?(?:round|bet)s?)? {_PER} (?P<unit>{_PERIOD}) )""",
    re.VERBOSE,
)


def read_budget(text: object) -> int:
    """Parses a budget, and returns the number of honest rounds per false alarm."""
    if not (found := _BUDGET.fullmatch(" ".join(str(text).lower().split()))):
        raise FieldError(
            "must be written like '1 per year at 1000 bets/s' or '1 per 10,000,000,000 rounds'"
        )
    alarms, rounds = _number(found["alarms"]), _number(found["count"] or "1")
    if found["period"]:
        rounds *= _number(found["bets"]) * _SECONDS[found["period"]] / _SECONDS[found["unit"]]
    if not alarms or not _FEWEST_ROUNDS <= rounds / alarms <= _MOST_ROUNDS:
        raise FieldError("must come to between 1 per 100,000 rounds and 1 per 10^18")
    return round(rounds / alarms)


def _number(text: str) -> Fraction:
    return Fraction(re.sub("[,_]", "", text).replace("one", "1").replace("10^", "1e"))
