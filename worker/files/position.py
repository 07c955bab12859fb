"""The file that `price` reads: one card of a game, or a hall, and the balls drawn so far."""

import difflib
import json
import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from worker.core.games.catalog import DEFAULT_GAME, Game
from worker.core.games.patterns import PatternError, read_pattern
from worker.core.games.shapes import FREE
from worker.core.pricing.balls import PricingError
from worker.core.pricing.hall import Card, Hall, check_count
from worker.core.pricing.layouts import PRESETS, Layout, any_rows
from worker.core.pricing.solo import Solo
from worker.files.source import FileError, open_text

MAX_CHARACTERS = 8 * 1024 * 1024

_KEY_CHARACTERS = 128  # a key is cut to this before it is quoted or matched
_SOLO_KEYS = ("game", "card", "picks", "drawn")
_HALL_KEYS = (
    "layout",
    "balls",
    "draws",
    "cards",
    "drawn",
    "prizes",
    "card_price",
    "shares",
    "pattern",
)
_NUMBER = re.compile(r"-?[0-9]{1,31}(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,2})?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_BLANKS = ("", "free", "*", "**")

Fields = dict[str, Any]


def read_position(path: str, game_named: Callable[[str], Game]) -> Solo | Hall:
    with open_text(path) as (_, stream):
        text = stream.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise FileError(path, None, "is past the limit of 8 MiB; write it without indentation")
    try:
        document = json.loads(
            text, parse_float=Decimal, parse_constant=str, object_pairs_hook=_fields
        )
        if not isinstance(document, dict) or not {"card", "picks", "cards"} & document.keys():
            raise PricingError('must be one JSON object, with a "card" or a hall\'s "cards"')
        return _hall(document) if "cards" in document else _solo(document, game_named)
    except json.JSONDecodeError as error:
        raise FileError(path, error.lineno, f"not valid JSON: {_mistake(error)}") from None
    except (ValueError, ArithmeticError, RecursionError):
        raise FileError(path, None, "a value is too large or too deep to read") from None
    except PricingError as error:
        raise FileError(path, None, str(error)) from None


def _mistake(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].strip(), error.doc[error.pos :].strip()
    if not after:
        return "it is cut short" if before else "it is empty"
    if after.startswith(("//", "/*", "#", "```")):
        return "remove the comment or code fence"
    # Python points at the bracket, or from 3.13 on at the comma.
    if re.match(r".?,\s*[\]}]", before[-1:] + after):
        return "remove the comma before the closing bracket"
    return f"{error.msg}, at {after[:20]!r}"


def _fields(pairs: list[tuple[str, Any]]) -> Fields:
    """Builds a JSON object with its keys in snake case. A null counts as an absent field."""
    fields: Fields = {}
    for written, value in pairs:
        key = re.sub("(?<=[a-z])(?=[A-Z])|[- ]", "_", written.strip()).lower()
        if value is not None and fields.setdefault(key, value) != value:
            raise PricingError(f"{key[:_KEY_CHARACTERS]!r} is given twice; keep one")
    return fields


def _check_keys(fields: Fields, known: tuple[str, ...]) -> None:
    """Refuses an unknown key that may be a known one misnamed. Other unknown keys are ignored.

    Ignoring a misnamed key would change the price.
    """
    for key in sorted(key[:_KEY_CHARACTERS] for key in fields.keys() - set(known)):
        if close := difflib.get_close_matches(key, [k for k in known if k not in fields], 1, 0.75):
            raise PricingError(f"{key!r} is not a field; did you mean {close[0]!r}?")
        if "drawn" in known and "drawn" not in fields:
            raise PricingError(f"{key!r} is not a field; list the balls, if any, in 'drawn'")


def _solo(fields: Fields, game_named: Callable[[str], Game]) -> Solo:
    _check_keys(fields, _SOLO_KEYS)
    game = game_named(_text(fields.get("game", DEFAULT_GAME), "game"))
    if "card" in fields and "picks" in fields:
        raise PricingError("give card or picks, not both")
    card = _list(fields.get("card", fields.get("picks")), "card")
    cells = [cell for row in card for cell in (row if isinstance(row, list) else [row])]
    numbers = game.whole_card([_cell(cell, "card") for cell in cells])
    drawn = [_whole(ball, "drawn") for ball in _list(fields.get("drawn", []), "drawn")]
    return Solo(game, numbers, drawn)


def _hall(fields: Fields) -> Hall:
    _check_keys(fields, _HALL_KEYS)
    entries, layout = _list(fields["cards"], "cards"), _with_pattern(_layout(fields), fields)
    check_count(len(entries))
    cards = tuple(_card(entry, place, layout) for place, entry in enumerate(entries, 1))
    _check_holders(cards)
    line, bingo = _prizes(fields, len(cards))
    drawn = tuple(_ball(ball, "drawn", layout) for ball in _list(fields.get("drawn", []), "drawn"))
    draws = _whole(fields.get("draws", layout.draws), "draws")
    hall = Hall(layout.board, draws, cards, line, bingo, drawn)
    hall.check()
    return hall


def _layout(fields: Fields) -> Layout:
    choices = ", ".join(PRESETS)
    if "layout" not in fields:
        if "balls" not in fields:
            raise PricingError(f"a hall needs its count of balls, or a layout: {choices}")
        return any_rows(_whole(fields["balls"], "balls"))
    layout = PRESETS.get(_text(fields["layout"], "layout").strip().lower())
    if layout is None:
        raise PricingError(f"layout must be one of: {choices}")
    if _whole(fields.get("balls", len(layout.board)), "balls") != len(layout.board):
        raise PricingError(f"this layout has {len(layout.board)} balls; leave balls out")
    return layout


def _with_pattern(layout: Layout, fields: Fields) -> Layout:
    if "pattern" not in fields:
        return layout
    if layout.shape is None:
        raise PricingError("a pattern needs a bingo layout")
    try:
        return replace(layout, pattern=read_pattern(fields["pattern"], layout.shape))
    except PatternError as error:
        raise PricingError(f"pattern {error}") from None


def _card(entry: object, place: int, layout: Layout) -> Card:
    if not isinstance(entry, dict) or "rows" not in entry:
        raise PricingError(
            f'card {place} must be an object such as {{"id": "a", "rows": [[1, 2]]}}'
        )
    _check_keys(entry, ("id", "rows", "holder"))
    id = _text(entry.get("id", place), f"the id of card {place}")
    name = f"card {id!r}"
    holder = None
    if entry.get("holder", "") != "":
        holder = unicodedata.normalize("NFC", _text(entry["holder"], f"the holder of {name}"))
    rows = [_list(row, f"each row of {name}") for row in _list(entry["rows"], f"rows of {name}")]
    if FREE in layout.board:
        return layout.card(id, [[_ball(n, name, layout) for n in row] for row in rows], holder)
    return layout.card(id, [[_cell(cell, name) for cell in row] for row in rows], holder)


def _check_holders(cards: tuple[Card, ...]) -> None:
    """Refuses holders whose names differ only in case, spacing or the like.

    Two spellings of one holder would silently price only part of their cards.
    """
    spellings: dict[str, str] = {}
    for holder in filter(None, (card.holder for card in cards)):
        plain = " ".join(unicodedata.normalize("NFKC", holder).casefold().split()).rstrip(".")
        if (first := spellings.setdefault(plain, holder)) != holder:
            raise PricingError(
                f"the holders {first!a} and {holder!a} look like one; "
                "spell them the same, or further apart"
            )


def _prizes(fields: Fields, cards: int) -> tuple[Fraction, Fraction]:
    by_shares = "shares" in fields
    if by_shares == ("prizes" in fields) or (by_shares and "card_price" not in fields):
        raise PricingError("a hall needs either prizes, or card_price with shares")
    key = "shares" if by_shares else "prizes"
    given = fields[key]
    if not isinstance(given, dict) or given.keys() - {"line", "bingo"}:
        raise PricingError(f'{key} must be an object with "line", "bingo" or both, and no more')
    line, bingo = (_amount(given.get(name, 0), f"{key}.{name}") for name in ("line", "bingo"))
    if not by_shares:
        return line, bingo
    if line + bingo > 1:
        raise PricingError("shares add up to more than 1; write 30% as 0.3")
    takings = cards * _amount(fields["card_price"], "card_price")
    return line * takings, bingo * takings


def _amount(value: object, name: str) -> Fraction:
    if isinstance(value, str) and _THOUSANDS.fullmatch(value.strip()):
        raise PricingError(f"{name} is {value!r}, which may mean thousands; write it unquoted")
    amount = _number(value, name)
    if amount and not Fraction(1, 10**18) <= amount <= 10**30:
        raise PricingError(f"{name} must be 0, or from 10^-18 to 10^30")
    return amount


def _number(value: object, name: str) -> Fraction:
    if not isinstance(value, int | Decimal | str) or not _NUMBER.fullmatch(str(value).strip()):
        raise PricingError(f"{name} holds {str(value)[:40]!r}; write a plain number, such as 25")
    return Fraction(str(value))


def _whole(value: object, name: str) -> int:
    if type(value) is int:
        return value
    if (number := _number(value, name)).denominator != 1:
        raise PricingError(f"{name} holds {value}; write a whole number")
    return number.numerator


def _cell(value: object, name: str) -> int:
    blank = value is None or (isinstance(value, str) and value.strip().lower() in _BLANKS)
    return FREE if blank else _whole(value, name)


def _ball(value: object, name: str, layout: Layout) -> int:
    # Roulette's "00" is ball 37. Read as a number, it would be the single zero.
    return 37 if value == "00" and 0 in layout.board else _whole(value, name)


def _list(value: object, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise PricingError(f"{name} must be a list, in square brackets")
    return value


def _text(value: object, name: str) -> str:
    if type(value) not in (str, int) or not 0 < len(text := str(value)) <= 128:
        raise PricingError(f"{name} must be text of 1 to 128 characters")
    if re.search("[\ud800-\udfff]", text):
        raise PricingError(f"{name} is not UTF-8; save the file as UTF-8")
    return text
