"""Reads a game from TOML. Nothing is guessed, since a mistake would be paid out permanently."""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from itertools import pairwise
from typing import Any

from worker.core.errors import FairsettleError
from worker.core.fair.draw import Scheme
from worker.core.games.bingo import BALLS, LINES, Bingo
from worker.core.games.game import Game
from worker.core.games.hall import LINES as HALL_LINES
from worker.core.games.hall import WHOLE, Hall, Stage
from worker.core.games.keno import MAX_BALLS, MAX_SPOTS, Keno
from worker.core.games.odds import Table
from worker.core.money import MAX_STAKE_MINOR

MAX_PAY100 = 2**31 - 1  # the ledger's column

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")
_COUNT = re.compile(r"0|[1-9][0-9]{0,2}")
# tomllib's time and memory grow with the square of a key's parts. No id has this many.
_KEY_PART = r"""(?:[A-Za-z0-9_-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{64}}")
_HUNDREDTH = Decimal("0.01")
_STAGE_NAME = re.compile(r"[\w -]{1,40}")
_CURRENCY = re.compile(r"[A-Z0-9]{2,12}")
_MOST_MIN_PLAYERS = 10_000


class _Mistake(Exception):
    """A mistake in a game file. Its arguments are the key, and what is wrong there."""


def parse_rules(text: str, where: str) -> Game | Hall:
    """Reads a game file of any kind. `where` names the text's source in error messages."""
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


def _game(document: dict[str, Any]) -> Game | Hall:
    kind, id = document.get("kind"), document.get("id")
    known_kind = isinstance(kind, str) and kind in _KINDS
    # Unknown keys come first: a mistyped key is better named as typed than as missing.
    own_keys, build = _KINDS[str(kind) if known_kind else "keno"]
    required = ("id", "kind", *own_keys)
    keys = required if kind == Hall.kind else (*required, "scheme")
    for key in document:
        if key not in keys:
            close = difflib.get_close_matches(key.lower(), keys, 1)
            mend = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(keys)}"
            raise _Mistake(key, f"is not a key of this game; {mend}")
    if not known_kind:
        raise _Mistake("kind", f"must be {_quoted(_KINDS)}")
    for key in required:
        if key not in document:
            raise _Mistake(key, f"is missing; write it above the first [{own_keys[-1]}] heading")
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


def _hall(id: str, scheme: Scheme, document: dict[str, Any]) -> Hall:
    balls, entries = document["balls"], document["stages"]
    if type(balls) is not int or balls not in HALL_LINES:
        raise _Mistake("balls", "must be 75 or 90, with no quotes")
    if not (isinstance(entries, list) and entries and all(isinstance(e, dict) for e in entries)):
        raise _Mistake("stages", "must be one [[stages]] heading for each prize")
    stages = [_stage(entry, len(HALL_LINES[balls])) for entry in entries]
    if any(earlier.lines >= later.lines for earlier, later in pairwise(stages)):
        raise _Mistake("stages.lines", "must rise from each stage to the next")
    if sum(stage.share for stage in stages) > WHOLE:
        raise _Mistake("stages.share", "adds up to over 100% of sales; lower one")
    return Hall(id, balls, _whole(document, "min_players", 1, _MOST_MIN_PLAYERS), stages)


def _stage(entry: dict[str, Any], all_lines: int) -> Stage:
    if strangers := entry.keys() - set(Stage._fields):
        raise _Mistake(f"stages.{min(strangers)}", f"is not one of {', '.join(Stage._fields)}")
    name, lines, share = entry.get("name"), entry.get("lines"), entry.get("share")
    if not isinstance(name, str) or not _STAGE_NAME.fullmatch(name):
        raise _Mistake("stages.name", "must be 1 to 40 letters, digits, spaces or hyphens")
    if type(lines) is not int or lines not in (1, 2, all_lines):
        raise _Mistake("stages.lines", f"must be 1, 2, or {all_lines} for the full card")
    is_number = type(share) in (int, Decimal) and Decimal(str(share)).is_finite()
    if not is_number or not 0 < (percent := Decimal(str(share))) <= 100 or percent % _HUNDREDTH:
        raise _Mistake("stages.share", "must be a percentage of sales with two decimals at most")
    least = entry.get("guaranteed_minor", {})
    if not isinstance(least, dict) or not all(
        _CURRENCY.fullmatch(currency) and type(amount) is int and 0 < amount <= MAX_STAKE_MINOR
        for currency, amount in least.items()
    ):
        raise _Mistake("stages.guaranteed_minor", "must be minor units by currency: {EUR = 5000}")
    return Stage(name, lines, int(percent * 100), least)


_KINDS: dict[str, tuple[tuple[str, ...], Callable[[str, Scheme, dict[str, Any]], Game | Hall]]] = {
    "bingo": (("draws", "pays"), _bingo),
    "keno": (("balls", "draws", "pays"), _keno),
    "hall": (("balls", "min_players", "stages"), _hall),
}
"""For each kind of game, its own keys and the function that builds it."""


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
