"""Columns as numpy arrays, with money kept exact however large it is."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Amounts: TypeAlias = NDArray[Any]
"""int64 where that is safe, and Python's own integers otherwise."""

Name = TypeVar("Name", bound=Hashable)


def amounts(values: Sequence[int] | Amounts, times: int = 1) -> Amounts:
    """An array that can be multiplied by up to `times` without overflow."""
    try:
        array = np.asarray(values, dtype=np.int64)
    except OverflowError:
        return np.array(values, dtype=object)
    largest = max(int(array.max(initial=0)), -int(array.min(initial=0)))
    return array if largest * times < 2**62 else array.astype(object)


def numbered(names: Sequence[Name]) -> tuple[list[Name], Indices]:
    """The distinct names in order of appearance, and each entry's place among them."""
    if isinstance(names, list) and names and names.count(names[0]) == len(names):
        return [names[0]], np.zeros(len(names), np.int64)
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    return list(places), np.fromiter(map(places.__getitem__, names), np.int64, len(names))


def grouped(codes: Indices) -> Indices:
    """The order that brings equal codes together and keeps play order within each."""
    # numpy sorts 16-bit integers in linear time.
    narrow = codes.astype(np.uint16) if codes.max(initial=0) < 2**16 else codes
    return np.argsort(narrow, kind="stable")


def groups(codes: Indices) -> list[Indices]:
    """For each of the codes 0, 1, 2, ..., the indexes at which it occurs."""
    return np.split(grouped(codes), np.cumsum(np.bincount(codes))[:-1])
