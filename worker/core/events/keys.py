"""Finds a message's fields by their keys, in any letter case, with or without underscores."""

from worker.core.events.document import Object
from worker.core.events.fields import camel_case
from worker.core.events.table import FIELDS, TICKET_FIELDS

GAME_ID = "game_id"
"""Not a field, but what many wallets send in place of `game`."""

Given = dict[str, list[object]]
"""By field, every value that a message gives for it, nulls aside."""


def _fold(key: str) -> str:
    return key.replace("_", "").lower()


_NAMES = [*(field.name for field in (*FIELDS, *TICKET_FIELDS)), GAME_ID]
_BY_EXACT_KEY = {key: name for name in _NAMES for key in (name, camel_case(name))}
_BY_FOLDED_KEY = {_fold(name): name for name in _NAMES}


class Keys:
    """A message's values, sorted by field."""

    def __init__(self, document: Object) -> None:
        self.exact: Given = {}
        """The values under snake_case and camelCase keys, which win over the `loose` ones."""
        self.loose: Given = {}
        self.unknown: list[str] = []
        for key, value in document.pairs:
            name = _BY_EXACT_KEY.get(key)
            given = self.exact if name else self.loose
            name = name or _BY_FOLDED_KEY.get(_fold(key))
            if name is None or name == GAME_ID:
                self.unknown.append(key)
            if name is not None and value is not None:
                given.setdefault(name, []).append(value)

    def values(self, name: str) -> list[object]:
        return self.exact.get(name) or self.loose.get(name, [])


def names_a_bet(document: Object) -> bool:
    return any(_fold(key) == "betid" and value is not None for key, value in document.pairs)
