"""Values inside a JSON row, found by a dotted path such as `data.amount`."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from worker.core.events.document import Object
from worker.core.events.fields import FieldError
from worker.files.columns import Column, Layout, fold

_MAX_CACHED_CHARACTERS = 2**14  # the cache of layouts keeps each row's keys


class ObjectReader:
    """Reads columns out of JSON objects. A literal key `a.b` wins over the nested path `a.b`."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        self.required = [column.name for column in columns if column.required]
        names = (name for column in columns for name in (column.name, *column.aliases))
        self._parents = {tuple(steps_of(name)[:-1]) for name in names if "." in name}
        self._cached = lru_cache(maxsize=64)(lambda keys: Layout(columns, keys))

    def is_row(self, value: object) -> bool:
        """Whether `value` is an object with every required column, or of a kind that needs none."""
        if not isinstance(value, Object):
            return False
        try:
            self.read(value)
        except FieldError:
            return not self._laid_out(value)[0].missing
        return True

    def read(self, row: Object) -> list[object]:
        layout, given = self._laid_out(row)
        return layout.read(given, cells=False)

    def _laid_out(self, row: Object) -> tuple[Layout, Sequence[object]]:
        pairs = row.pairs
        if self._parents:
            literal = {fold(key) for key, _ in pairs}
            pairs = [*pairs, *(pair for pair in self._nested(row) if pair[0] not in literal)]
        keys, given = zip(*pairs, strict=True) if pairs else ((), ())
        if sum(map(len, keys)) + len(keys) > _MAX_CACHED_CHARACTERS:
            return Layout(self._columns, keys), given
        return self._cached(keys), given

    def _nested(self, row: Object) -> Iterator[tuple[str, object]]:
        """Yields what stands where the columns' paths end, each under its folded path."""
        for steps in self._parents:
            for parent in _follow(row, steps):
                items = enumerate(parent) if isinstance(parent, list) else ()
                for key, item in parent.pairs if isinstance(parent, Object) else items:
                    yield "".join(steps) + fold(str(key)), item


def steps_of(path: str) -> list[str]:
    return [fold(step) for step in path.split(".")]


def _follow(value: object, steps: Sequence[str]) -> list[object]:
    """Every value at the path. There can be several, since JSON lets a key repeat."""
    if not steps:
        return [value]
    step, *rest = steps
    if isinstance(value, Object):
        inner = [item for key, item in value.pairs if fold(key) == step]
    elif isinstance(value, list) and step.isdecimal():
        inner = value[int(step) : int(step) + 1]
    else:
        return []
    return [found for item in inner for found in _follow(item, rest)]
