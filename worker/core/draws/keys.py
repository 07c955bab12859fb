"""The records of the draws topic. Each key is written once, so compaction loses nothing.

- `list/DRAW/PART`: up to 1,000 of a closed draw's tickets, as a JSON array.
- `listed/DRAW`: a draw with witnesses as it would close, for the public log.
- `draw/DRAW/STEP`: the draw after that step, as a JSON object.
- `pot/POT/CURRENCY/NUMBER`: the id of the draw that has this turn at a jackpot's pot.
- `game/GAME`: a game file. Only 0.2.0 wrote these, and its halls are on no other topic.
"""

from collections.abc import Iterable, Mapping, Sequence

import msgspec

from worker.core.draws.record import Draw, Entry

Records = Mapping[str, str]

_ENTRIES_PER_PART = 1000
_encode = msgspec.json.Encoder().encode
_decode_entries = msgspec.json.Decoder(list[Entry]).decode
decode_draw = msgspec.json.Decoder(Draw).decode


def game_key(game: str) -> str:
    return f"game/{game}"


def is_game(key: str) -> bool:
    return key.startswith("game/")


def list_prefix(draw_id: str) -> str:
    return f"list/{draw_id}/"


def listed_key(draw_id: str) -> str:
    return f"listed/{draw_id}"


def is_listed(key: str) -> bool:
    return key.startswith("listed/")


def pot_prefix(pot: str, currency: str) -> str:
    return f"pot/{pot}/{currency}/"


def turn_key(pot: str, currency: str, number: int) -> str:
    return f"{pot_prefix(pot, currency)}{number:012}"


def step_key(draw_id: str, step: int) -> str:
    return f"draw/{draw_id}/{step}"


def is_step(key: str) -> bool:
    return key.startswith("draw/")


def is_ours(key: str, value: str) -> bool:
    """Whether a record from the topic is one that a worker could have written."""
    if not (is_step(key) or is_listed(key)):
        return key.startswith(("game/", "list/", "pot/")) and "\0" not in key + value
    try:
        draw = decode_draw(value)
    except msgspec.DecodeError:
        return False
    return key in (step_key(draw.draw_id, draw.step), listed_key(draw.draw_id))


def step_record(draw: Draw) -> dict[str, str]:
    return {step_key(draw.draw_id, draw.step): _encode(draw).decode()}


def listed_record(closed: Draw) -> dict[str, str]:
    return {listed_key(closed.draw_id): _encode(closed).decode()} if closed.witnessing else {}


def list_records(draw_id: str, entries: Sequence[Entry]) -> dict[str, str]:
    starts = range(0, len(entries), _ENTRIES_PER_PART)
    return {
        f"{list_prefix(draw_id)}{part:04}": _encode(entries[at : at + _ENTRIES_PER_PART]).decode()
        for part, at in enumerate(starts)
    }


def entries_in(parts: Iterable[str]) -> list[Entry]:
    return [entry for part in parts for entry in _decode_entries(part)]
