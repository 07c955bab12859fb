"""Finds a message's fields by their keys, in any letter case, with or without underscores."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

from worker.core.events.document import AnyObject
from worker.core.events.fields import camel_case
from worker.core.events.table import SLOTS, Form

GAME_ID = "game_id"
"""Not a field, but what many wallets send in place of `game`."""

_MOST_SHAPES = 256
_MOST_KEYS_KEPT = 100
_MOST_CHARACTERS_KEPT = 2000


def _fold(key: str) -> str:
    return key.replace("_", "").lower()


_NAMES = [*SLOTS, GAME_ID]
_BY_EXACT_KEY = {key: name for name in _NAMES for key in (name, camel_case(name))}
_BY_FOLDED_KEY = {_fold(name): name for name in _NAMES}
_ENVELOPE_KEYS = frozenset(["schema", "payload", "specversion", "data", "data_base64"])


class Plan(NamedTuple):
    """How to read objects of one shape as one form."""

    steps: list[tuple[int, tuple[object, ...], int, Callable[[object], object]]]
    """Each field that has one key: its place in the object, its usual blanks, slot and reader."""
    others: tuple[int, ...]
    """The slots of the fields that have several keys, or are required and have none."""
    foreign: list[str]
    """The fields that have a key, but are not the form's."""


class Shape:
    """What follows from an object's keys and their order, which a wallet seldom changes."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.exact: dict[str, list[int]] = {}
        """By field, the places of its snake_case and camelCase keys, which win over the `loose`."""
        self.loose: dict[str, list[int]] = {}
        self.envelope: dict[str, list[int]] = {}
        """The places of the keys that envelopes have."""
        self.unknown: list[str] = []
        for place, key in enumerate(keys):
            name = _BY_EXACT_KEY.get(key)
            places = self.exact if name else self.loose
            name = name or _BY_FOLDED_KEY.get(_fold(key))
            if name is None or name == GAME_ID:
                self.unknown.append(key)
            if name is not None:
                places.setdefault(name, []).append(place)
            elif key in _ENVELOPE_KEYS:
                self.envelope.setdefault(key, []).append(place)
        self.names = self.exact.keys() | self.loose.keys()
        self.has_game_id = GAME_ID in self.names
        self.may_change_wallet = "wallet_id" in self.loose and "bet_id" in self.exact
        """Whether release 0.1.0, which knew only exact keys, saw the bet but not its wallet."""
        self._plans: dict[Form, Plan] = {}

    def plan(self, form: Form) -> Plan:
        if plan := self._plans.get(form):
            return plan
        steps, others = [], []
        for field in form.fields:
            name, is_required = field.name, field.name in form.required
            places = self.exact.get(name, [])
            if form.is_lenient:
                places = places + self.loose.get(name, [])
            if len(places) == 1:
                blanks = field.kind.blanks if form.is_lenient and not is_required else ()
                steps.append((places[0], blanks, SLOTS[name], field.kind.read))
            elif places or is_required:
                others.append(SLOTS[name])
        foreign = self.names - form.by_name.keys() - {GAME_ID}
        plan = self._plans[form] = Plan(steps, tuple(others), [n for n in SLOTS if n in foreign])
        return plan


class Keys(Struct, frozen=True, gc=False):
    """An object's values, to be found by field."""

    shape: Shape
    in_order: Sequence[object]

    def values(self, name: str) -> list[object]:
        """Every value that is given for a field, nulls aside."""
        return self.at(self.shape.exact.get(name)) or self.at(self.shape.loose.get(name))

    def at(self, places: list[int] | None) -> list[object]:
        found = []
        for place in places or ():
            if (value := self.in_order[place]) is not None:
                found.append(value)
        return found


_shapes: dict[tuple[str, ...], Shape] = {}


def keys_in(document: AnyObject) -> Keys:
    if isinstance(document, dict):
        keys, values = tuple(document), tuple(document.values())
    else:
        keys, values = zip(*document.pairs, strict=True) if document.pairs else ((), ())
    return Keys(_shapes.get(keys) or _new_shape(keys), values)


def _new_shape(keys: tuple[str, ...]) -> Shape:
    shape = Shape(keys)
    if len(keys) <= _MOST_KEYS_KEPT and sum(map(len, keys)) <= _MOST_CHARACTERS_KEPT:
        if len(_shapes) >= _MOST_SHAPES:
            _shapes.clear()
        _shapes[keys] = shape
    return shape
