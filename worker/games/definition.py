"""Reads a game from TOML. A slip here would be paid out for good, so nothing is guessed."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from worker.errors import FairsettleError
from worker.fair.draw import Scheme
from worker.games.bingo import BALLS, LINES, Bingo
from worker.games.game import Game
from worker.games.keno import MAX_BALLS, MAX_SPOTS, Keno
from worker.games.odds import Table

MAX_PAY100 = 2**31 - 1  # the ledger's column

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")
_COUNT = re.compile(r"0|[1-9][0-9]{0,2}")
# tomllib's time and memory grow with the square of a key's parts. No id has this many.
_KEY_PART = r"""(?:[A-Za-z0-9_-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{64}}")
_HUNDREDTH = Decimal("0.01")


class _Mistake(Exception):
    """Its arguments are the key, and what is wrong there."""


def parse_game(text: str, where: str) -> Game:
    """`where` names the text's source in a refusal."""
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise FairsettleError(
            f"{where}, line {line}: a dotted key is past the limit of 64 parts; "
            "a game's longest is like pays.3.2"
        )
    try:
        document = tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise FairsettleError(f"{where}: not valid TOML: {error}") from None
    except (ValueError, ArithmeticError, RecursionError):
        raise FairsettleError(f"{where}: a value is too large to read; shorten it") from None
    try:
        return _game(document)
    except _Mistake as mistake:
        key, problem = mistake.args
        raise FairsettleError(f"{where}, key {key!r}: {problem}") from None


def _game(document: dict[str, Any]) -> Game:
    kind, id = document.get("kind"), document.get("id")
    known_kind = isinstance(kind, str) and kind in _KINDS
    # Unknown keys come first: a mistyped key is better named as typed than as missing.
    own_keys, build = _KINDS[str(kind) if known_kind else "keno"]
    required = ("id", "kind", *own_keys)
    keys = (*required, "scheme")
    for key in document:
        if key not in keys:
            close = difflib.get_close_matches(key.lower(), keys, 1)
            mend = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(keys)}"
            raise _Mistake(key, f"is not a key of this game; {mend}")
    if not known_kind:
        raise _Mistake("kind", f"must be {_quoted(_KINDS)}")
    for key in required:
        if key not in document:
            raise _Mistake(key, "is missing; write it above the first [pays] heading")
    if not isinstance(id, str) or not _ID.fullmatch(id):
        raise _Mistake("id", "must be 1 to 128 letters, digits or . _ -, a letter or digit first")
    if (scheme := document.get("scheme", Scheme.DEFAULT)) not in list(Scheme):
        raise _Mistake("scheme", f"must be {_quoted(Scheme)}")
    return build(id, Scheme(scheme), document)


def _bingo(id: str, scheme: Scheme, document: dict[str, Any]) -> Game:
    draws = _whole(document, "draws", 1, BALLS - 1)
    pays = _pays(document["pays"], "pays", "lines", len(LINES))
    game = Bingo(id, draws, pays, scheme)
    _check_table(game.table(), pays, "pays", "lines")
    return game


def _keno(id: str, scheme: Scheme, document: dict[str, Any]) -> Game:
    balls = _whole(document, "balls", 2, MAX_BALLS)
    draws = _whole(document, "draws", 1, balls - 1)
    sections = _counted(document["pays"], "pays", "picks", 1, min(balls, MAX_SPOTS))
    pays = {spots: _pays(rows, f"pays.{spots}", "hits", spots) for spots, rows in sections.items()}
    game = Keno(id, balls, draws, pays, scheme)
    for spots in pays:
        _check_table(game.table(spots), pays[spots], f"pays.{spots}", "hits")
    return game


_KINDS = {"bingo": (("draws", "pays"), _bingo), "keno": (("balls", "draws", "pays"), _keno)}
"""Each kind's own keys, and what makes a game of them."""


def _quoted(choices: Iterable[str]) -> str:
    return " or ".join(f'"{choice}"' for choice in choices)


def _whole(document: dict[str, Any], key: str, lowest: int, highest: int) -> int:
    value = document[key]
    if type(value) is not int or not lowest <= value <= highest:
        raise _Mistake(key, f"must be a whole number from {lowest} to {highest}, with no quotes")
    return value


def _counted(section: object, key: str, unit: str, lowest: int, highest: int) -> dict[int, object]:
    if not isinstance(section, dict) or not section:
        raise _Mistake(key, f"must be a heading, [{key}], with an entry for each count of {unit}")
    for name in section:
        if not _COUNT.fullmatch(name) or not lowest <= int(name) <= highest:
            raise _Mistake(f"{key}.{name}", f"must be a count of {unit} from {lowest} to {highest}")
    return {int(name): value for name, value in section.items()}


def _pays(section: object, key: str, unit: str, highest: int) -> dict[int, int]:
    entries = _counted(section, key, unit, 0, highest)
    return {count: _pay100(value, f"{key}.{count}") for count, value in entries.items()}


def _pay100(value: object, key: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int | Decimal):
        raise _Mistake(key, "must be a multiplier such as 1.5, with no quotes")
    multiplier, highest = Decimal(value), MAX_PAY100 * _HUNDREDTH
    if not multiplier.is_finite() or not 0 <= multiplier <= highest:
        raise _Mistake(key, f"must be a multiplier from 0 to {highest}")
    if multiplier != multiplier.quantize(_HUNDREDTH):
        raise _Mistake(key, "has more than two decimals; round it")
    return int(multiplier * 100)


def _check_table(table: Table, pays: Mapping[int, int], key: str, unit: str) -> None:
    for count, pay100 in pays.items():
        if pay100 and not table.probabilities[count]:
            raise _Mistake(f"{key}.{count}", f"no round can have {count} {unit}; remove the entry")
    if table.rtp > 1:
        count = table.shares.index(max(table.shares))
        raise _Mistake(
            key,
            f"returns {float(table.rtp):.4%} of stakes, which is over 100%; lower a multiplier "
            f"(the count {count} adds the most, {float(table.shares[count]):.2%})",
        )
    if not table.sd:
        raise _Mistake(key, "pays the same whatever is drawn; give some count a prize of its own")
