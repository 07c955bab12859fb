"""Reads a game from TOML. Nothing is guessed, since a mistake would be paid out permanently."""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any

from worker.core.errors import FairsettleError
from worker.core.fair.draw import Scheme
from worker.core.games.bingo import Bingo
from worker.core.games.file_keys import GAME_ID, HUNDREDTH, Mistake, pattern_in, shape_in, whole
from worker.core.games.game import Game
from worker.core.games.hall import Hall
from worker.core.games.hall_file import read_hall
from worker.core.games.keno import MAX_BALLS, MAX_SPOTS, Keno
from worker.core.games.odds import Table

MAX_PAY100 = 2**31 - 1  # the ledger's column

_COUNT = re.compile(r"0|[1-9][0-9]{0,2}")
# tomllib's time and memory grow with the square of a key's parts. No id has this many.
_KEY_PART = r"""(?:[A-Za-z0-9_-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{64}}")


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
    except Mistake as mistake:
        key, problem = mistake.args
        raise FairsettleError(f"{where}, key {key!r}: {problem}") from None


def _game(document: dict[str, Any]) -> Game | Hall:
    kind, id = document.get("kind"), document.get("id")
    known_kind = isinstance(kind, str) and kind in _KINDS
    # Unknown keys come first: a mistyped key is better named as typed than as missing.
    own_keys, optional, build = _KINDS[str(kind) if known_kind else "keno"]
    required = ("id", "kind", *own_keys)
    keys = (*required, *optional)
    if not known_kind:  # the mistake is then the kind, and not a key that only some kinds have
        others = (key for own, more, _ in _KINDS.values() for key in own + more)
        keys = tuple(dict.fromkeys((*keys, *others)))
    for key in document:
        if key not in keys:
            close = difflib.get_close_matches(key.lower(), keys, 1)
            mend = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(keys)}"
            raise Mistake(key, f"is not a key of this game; {mend}")
    if not known_kind:
        raise Mistake("kind", f"must be {_quoted(_KINDS)}")
    for key in required:
        if key not in document:
            raise Mistake(key, f"is missing; write it above the first [{own_keys[-1]}] heading")
    if not isinstance(id, str) or not GAME_ID.fullmatch(id):
        raise Mistake("id", "must be 1 to 128 letters, digits or . _ -, a letter or digit first")
    if (scheme := document.get("scheme", Scheme.DEFAULT)) not in list(Scheme):
        raise Mistake("scheme", f"must be {_quoted(Scheme)}")
    return build(id, Scheme(scheme), document)


def _bingo(id: str, scheme: Scheme, document: dict[str, Any]) -> Game:
    shape = shape_in(document)
    draws = whole(document, "draws", 1, shape.balls - 1)
    pattern = pattern_in(document, shape) if "pattern" in document else None
    unit = "pictures" if pattern else "lines"
    pays = _pays(document["pays"], "pays", unit, len(pattern or shape.lines))
    game = Bingo(id, draws, pays, scheme, shape, pattern)
    _check_table(game.table(), pays, "pays", unit)
    return game


def _keno(id: str, scheme: Scheme, document: dict[str, Any]) -> Game:
    balls = whole(document, "balls", 2, MAX_BALLS)
    draws = whole(document, "draws", 1, balls - 1)
    sections = _counted(document["pays"], "pays", "picks", 1, min(balls, MAX_SPOTS))
    pays = {spots: _pays(rows, f"pays.{spots}", "hits", spots) for spots, rows in sections.items()}
    game = Keno(id, balls, draws, pays, scheme)
    for spots in pays:
        _check_table(game.table(spots), pays[spots], f"pays.{spots}", "hits")
    return game


_Build = Callable[[str, Scheme, dict[str, Any]], Game | Hall]
_KINDS: dict[str, tuple[tuple[str, ...], tuple[str, ...], _Build]] = {
    "bingo": (("draws", "pays"), ("scheme", "balls", "pattern"), _bingo),
    "keno": (("balls", "draws", "pays"), ("scheme",), _keno),
    "hall": (
        ("balls", "min_players", "stages"),
        ("strips", "jackpot"),
        lambda id, _, document: read_hall(id, document),
    ),
}
"""For each kind of game, the keys that it needs, those that it may have, and what builds it."""


def _quoted(choices: Iterable[str]) -> str:
    return " or ".join(f'"{choice}"' for choice in choices)


def _counted(section: object, key: str, unit: str, lowest: int, highest: int) -> dict[int, object]:
    if not isinstance(section, dict) or not section:
        raise Mistake(key, f"must be a heading, [{key}], with an entry for each count of {unit}")
    for name in section:
        if not _COUNT.fullmatch(name) or not lowest <= int(name) <= highest:
            raise Mistake(f"{key}.{name}", f"must be a count of {unit} from {lowest} to {highest}")
    return {int(name): value for name, value in section.items()}


def _pays(section: object, key: str, unit: str, highest: int) -> dict[int, int]:
    entries = _counted(section, key, unit, 0, highest)
    return {count: _pay100(value, f"{key}.{count}") for count, value in entries.items()}


def _pay100(value: object, key: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int | Decimal):
        raise Mistake(key, "must be a multiplier such as 1.5, with no quotes")
    multiplier, highest = Decimal(value), MAX_PAY100 * HUNDREDTH
    if not multiplier.is_finite() or not 0 <= multiplier <= highest:
        raise Mistake(key, f"must be a multiplier from 0 to {highest}")
    if multiplier != multiplier.quantize(HUNDREDTH):
        raise Mistake(key, "has more than two decimals; round it")
    return int(multiplier * 100)


def _check_table(table: Table, pays: Mapping[int, int], key: str, unit: str) -> None:
    for count, pay100 in pays.items():
        if pay100 and not table.probabilities[count]:
            raise Mistake(f"{key}.{count}", f"no round can have {count} {unit}; remove the entry")
    if table.rtp > 1:
        count = table.shares.index(max(table.shares))
        raise Mistake(
            key,
            f"returns {float(table.rtp):.4%} of stakes, which is over 100%; lower a multiplier "
            f"(the count {count} adds the most, {float(table.shares[count]):.2%})",
        )
    if not table.sd:
        raise Mistake(key, "pays the same whatever is drawn; give some count a prize of its own")
