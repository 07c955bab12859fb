"""JSON read without losing anything: numbers stay as written and repeated keys are all kept."""

import json
import re
from collections.abc import Iterator

import msgspec
import numpy as np
from msgspec import Raw, Struct

MAX_DEPTH = 32

_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+"?)', re.DOTALL)


class DocumentError(ValueError):
    """The text is not JSON."""


# Structs are built in C, and one message may hold a million of these.
class Number(Struct, frozen=True, gc=False):
    text: str

    def __repr__(self) -> str:  # part of stored fingerprints
        return self.text


class Object(Struct, frozen=True, gc=False):
    pairs: list[tuple[str, object]]

    def __repr__(self) -> str:  # part of stored fingerprints
        return f"{{{self.pairs!a}}}"

    def spellings(self, *keys: str) -> list[object]:
        """Every value given under any of the keys, nulls aside."""
        return [value for key, value in self.pairs if key in keys and value is not None]


_decoder = json.JSONDecoder(
    object_pairs_hook=Object,
    parse_int=Number,
    parse_float=Number,
    parse_constant=Number,
    strict=False,
)
AnyObject = Object | dict[str, object]
"""An object from `parse`, or from `split`."""

_split = msgspec.json.Decoder(float_hook=Raw).decode
write_split = msgspec.json.Encoder().encode
_UNMARKED = bytes(set(range(256)) - set(b":-[{"))
_BACKSLASH = ord("\\")  # `in` finds a number ten times as fast as it finds bytes
_ESCAPED_MARK = re.compile(rb"\\u00(?:3[aA]|2[dD])")


def split(data: bytes) -> dict[str, object] | str | None:
    """Parses an object or a string into Python's own values, with each float as `Raw` text.

    It is several times as fast as `parse`. Returns None if that would lose something or go too
    deep, and for anything but strict JSON in UTF-8.
    """
    try:
        value = _split(data)
        written = write_split(value)
    except (ValueError, RecursionError):
        return None
    if type(value) is not dict:
        return value if type(value) is str else None
    marks = data.translate(None, _UNMARKED)
    if len(marks) >= MAX_DEPTH and marks.count(b"{") + marks.count(b"[") >= MAX_DEPTH:
        return None
    # A repeated key would be written with a colon too few, and -0 with no minus. Only an escaped
    # one could make up for it.
    if written != data and (
        written.translate(None, _UNMARKED) != marks
        or (_BACKSLASH in data and _ESCAPED_MARK.search(data))
    ):
        return None
    return value


def number_text(value: object) -> str | None:
    """A number as it was written, or None for any other value."""
    if type(value) is int:
        return str(value)
    if isinstance(value, Number):
        return value.text
    return bytes(value).decode() if isinstance(value, Raw) else None


def as_parsed(value: object) -> object:
    """What `parse` would have given, for a value from `split`."""
    if isinstance(value, dict):
        return Object([(key, as_parsed(item)) for key, item in value.items()])
    if isinstance(value, list):
        return list(map(as_parsed, value))
    return Number(text) if type(value) in (int, Raw) and (text := number_text(value)) else value


def parse(text: str) -> tuple[object, bool]:
    """Parses JSON, and says whether the value is whole: containers past MAX_DEPTH are emptied."""
    pruned = _prune(text)
    too_deep = pruned is not None
    try:
        return _decoder.decode(text if pruned is None else pruned), not too_deep
    except json.JSONDecodeError as error:
        if too_deep:  # the error's position is in the pruned text, and would mislead
            raise DocumentError(f"it is broken, and nests {MAX_DEPTH} levels or more") from None
        raise DocumentError(f"{error.msg.removesuffix(' at')} at character {error.pos}") from None


def write(value: object) -> Iterator[str]:
    """The pieces of a parsed value's compact JSON, so that a caller can stop at a size limit."""
    if isinstance(value, Object):
        yield "{"
        for index, (key, item) in enumerate(value.pairs):
            yield f"{',' if index else ''}{json.dumps(key, ensure_ascii=False)}:"
            yield from write(item)
        yield "}"
    elif isinstance(value, list):
        yield "["
        for index, item in enumerate(value):
            yield "," if index else ""
            yield from write(item)
        yield "]"
    elif isinstance(value, Number):
        if value.text in ("NaN", "Infinity", "-Infinity"):
            raise DocumentError(f"it holds {value.text}")
        yield value.text
    else:
        yield json.dumps(value, ensure_ascii=False)


def _prune(text: str) -> str | None:
    """The text with its containers at MAX_DEPTH emptied, or None if it has none that deep.

    Left to the parser, the depth at which it gives up would depend on the caller's stack, and a
    replay could then read a message differently from the worker. No step here is a loop in Python,
    which would take a second over a million brackets.
    """
    if text.count("[") + text.count("{") < MAX_DEPTH:
        return None
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    lengths = list(map(len, _STRING.split(text)))  # outside a string and inside one, in turn
    outside = np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)
    opens = outside & ((codes == ord("[")) | (codes == ord("{")))
    closes = outside & ((codes == ord("]")) | (codes == ord("}")))
    depth_after = np.cumsum(opens.view(np.int8) - closes.view(np.int8), dtype=np.int32)
    if depth_after.max() < MAX_DEPTH:
        return None
    kept: bytes = codes[depth_after - opens < MAX_DEPTH].tobytes()
    return kept.decode("utf-32-le", "surrogatepass")
