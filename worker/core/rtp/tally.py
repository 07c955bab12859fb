"""Rows of whole numbers, added up by key."""

from collections.abc import Iterable
from typing import TypeVar

Key = TypeVar("Key")


class Tally(dict[Key, list[int]]):
    """Sums by key, with which a report adds the ledger's and the archive's figures exactly."""

    def add(self, key: Key, numbers: Iterable[int]) -> None:
        if (known := self.get(key)) is None:
            self[key] = list(numbers)
        else:
            self[key] = [a + b for a, b in zip(known, numbers, strict=True)]
