"""JSON read without losing anything: numbers stay as written and repeated keys are all kept."""

import json
import re
from array import array
from itertools import accumulate

from msgspec import Struct

MAX_DEPTH = 32

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_STRING_OR_BRACKETS = re.compile(_STRING.pattern + r"|[\[{]+|[\]}]+", re.DOTALL)
_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # as signed bytes, 1 and -1
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))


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


def parse(text: str) -> tuple[object, bool]:
    """The value, and whether it is whole: containers past MAX_DEPTH are read as empty."""
    too_deep = _is_too_deep(text)
    try:
        return _decoder.decode(_prune(text) if too_deep else text), not too_deep
    except json.JSONDecodeError as error:
        if too_deep:  # the error's position is in the pruned text, and would mislead
            raise DocumentError(f"it is broken, and nests {MAX_DEPTH} levels or more") from None
        raise DocumentError(f"{error.msg.removesuffix(' at')} at character {error.pos}") from None


def _is_too_deep(text: str) -> bool:
    # No step here is a loop in Python, which `_prune` needs for each bracket.
    if text.count("[") + text.count("{") < MAX_DEPTH:
        return False
    steps = _STRING.sub("", text).encode("ascii", "ignore").translate(_DEPTH_STEPS, _NOT_BRACKETS)
    return max(accumulate(array("b", steps)), default=0) >= MAX_DEPTH


def _prune(text: str) -> str:
    # Left to the parser, the depth at which it gives up would depend on the caller's stack, and a
    # replay could then read a message differently from the worker.
    kept: list[str] = []
    depth = resume = 0
    for token in _STRING_OR_BRACKETS.finditer(text):
        start, end = token.span()
        before = depth
        if text[start] in "[{":
            depth += end - start
            if before < MAX_DEPTH <= depth:
                kept.append(text[resume : start + MAX_DEPTH - before])
        elif text[start] in "]}":
            depth -= end - start
            if depth < MAX_DEPTH <= before:
                resume = start + before - MAX_DEPTH
    if depth < MAX_DEPTH:
        kept.append(text[resume:])
    return "".join(kept)
