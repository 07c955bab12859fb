"""Reads the keys of a hall's game file."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any

from worker.core.games.file_keys import GAME_ID, HUNDREDTH, Mistake, pattern_in, shape_in, whole
from worker.core.games.hall import WHOLE, Hall, Jackpot, Stage
from worker.core.games.hall_odds import card_chance, jackpot_calls
from worker.core.games.shapes import BINGO_90, Shape
from worker.core.money import MAX_STAKE_MINOR

_STAGE_NAME = re.compile(r"[\w -]{1,40}")
_CURRENCY = re.compile(r"[A-Z0-9]{2,12}")
_MOST_MIN_PLAYERS = 10_000
_MOST_STAGES = 10
_STAGE_KEYS = "name", "lines", "pattern", "within_calls", "share", "guaranteed_minor"
_JACKPOT_KEYS = "share", "within_calls", "seed_minor", "pot"


def read_hall(id: str, document: dict[str, Any]) -> Hall:
    shape, entries = shape_in(document), document["stages"]
    if not (isinstance(entries, list) and entries and all(isinstance(e, dict) for e in entries)):
        raise Mistake("stages", "must be one [[stages]] heading for each prize")
    if len(entries) > _MOST_STAGES:
        raise Mistake("stages", f"is past the limit of {_MOST_STAGES}")
    stages = [_stage(entry, shape) for entry in entries]
    _check_order(stages)
    strips = document.get("strips", False)
    if type(strips) is not bool or (strips and shape is not BINGO_90):
        raise Mistake("strips", "must be true or false, and only 90 balls come in strips")
    jackpot = _jackpot(id, document["jackpot"], shape) if "jackpot" in document else None
    if (shares := sum(stage.share for stage in stages)) > WHOLE:
        raise Mistake("stages.share", "adds up to over 100% of sales; lower one")
    if jackpot and shares + jackpot.share > WHOLE:
        raise Mistake("jackpot.share", "and the stages' add up to over 100% of sales; lower one")
    min_players = whole(document, "min_players", 1, _MOST_MIN_PLAYERS)
    hall = Hall(id, shape, min_players, stages, strips, jackpot)
    if calls := jackpot_calls(hall):
        _require_winnable(shape, stages[-1], calls, "jackpot.within_calls")
    return hall


def _stage(entry: dict[str, Any], shape: Shape) -> Stage:
    _only(entry, "stages", _STAGE_KEYS)
    name, lines = entry.get("name"), entry.get("lines")
    if isinstance(name, str) and not _STAGE_NAME.fullmatch(name):
        # Loose accents, or a no-break space. A name that fits is in fingerprints, so it is kept.
        name = unicodedata.normalize("NFKC", name)
    if not isinstance(name, str) or not _STAGE_NAME.fullmatch(name):
        raise Mistake("stages.name", "must be 1 to 40 letters, digits, spaces or hyphens")
    if is_drawn := "pattern" in entry:
        if "lines" in entry:
            raise Mistake("stages.pattern", "and stages.lines both say how it is won; keep one")
        sets, needed = tuple(sorted(pattern_in(entry, shape, "stages."))), 1
    elif type(lines) is int and lines in (1, 2, len(shape.lines)):
        sets, needed = shape.lines, lines
    else:
        full = f"{len(shape.lines)} for the full card"
        raise Mistake("stages.lines", f"must be 1, 2, or {full}; or give a pattern in its place")
    least = _amounts(entry, "stages", "guaranteed_minor")
    calls = None
    if "within_calls" in entry:
        calls = whole(entry, "within_calls", 1, shape.balls - 1, "stages.")
    is_bonus = calls and least and entry.get("share", 0) == 0  # a fixed prize, for a quick win
    share = 0 if is_bonus else _share(entry, "stages")
    stage = Stage(name, sets, needed, is_drawn, share, least, calls)
    if calls:
        _require_winnable(shape, stage, calls, "stages.within_calls")
    return stage


def _check_order(stages: Sequence[Stage]) -> None:
    plain = [stage for stage in stages if not (stage.is_drawn or stage.within_calls)]
    if any(earlier.needed >= later.needed for earlier, later in pairwise(plain)):
        raise Mistake("stages.lines", "must rise from each stage to the next")
    if len({(each.sets, each.needed, each.within_calls) for each in stages}) < len(stages):
        raise Mistake("stages", "has two that are won in the same way; join them")


def _jackpot(id: str, entry: object, shape: Shape) -> Jackpot:
    if not isinstance(entry, dict):
        raise Mistake("jackpot", "must be one [jackpot] heading, with share and within_calls")
    _only(entry, "jackpot", _JACKPOT_KEYS)
    if not isinstance(pot := entry.get("pot", id), str) or not GAME_ID.fullmatch(pot):
        raise Mistake("jackpot.pot", "must be the id of the game whose pot this one carries on")
    calls = whole(entry, "within_calls", 1, shape.balls - 1, "jackpot.")
    return Jackpot(pot, _share(entry, "jackpot"), calls, _amounts(entry, "jackpot", "seed_minor"))


def _require_winnable(shape: Shape, stage: Stage, calls: int, key: str) -> None:
    if not card_chance(shape, stage, calls):
        raise Mistake(key, f"is too few: no card can win {stage.name!r} in {calls} calls")


def _only(entry: dict[str, Any], section: str, keys: Sequence[str]) -> None:
    if strangers := entry.keys() - set(keys):
        raise Mistake(f"{section}.{min(strangers)}", f"is not one of {', '.join(keys)}")


def _share(entry: dict[str, Any], section: str) -> int:
    share = entry.get("share")
    is_number = type(share) in (int, Decimal) and Decimal(str(share)).is_finite()
    if not is_number or not 0 < (percent := Decimal(str(share))) <= 100 or percent % HUNDREDTH:
        raise Mistake(f"{section}.share", "must be a percentage of sales with two decimals at most")
    return int(percent * 100)


def _amounts(entry: dict[str, Any], section: str, key: str) -> dict[str, int]:
    amounts = entry.get(key, {})
    if not isinstance(amounts, dict) or not all(
        _CURRENCY.fullmatch(currency) and type(amount) is int and 0 < amount <= MAX_STAKE_MINOR
        for currency, amount in amounts.items()
    ):
        raise Mistake(f"{section}.{key}", "must be minor units by currency: {EUR = 5000}")
    return amounts
