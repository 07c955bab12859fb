"""JSON read without losing anything: numbers stay as written and repeated keys are all kept."""

import json
import re
from dataclasses import dataclass

MAX_DEPTH = 32

_STRING_OR_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[{]+|[\]}]+', re.DOTALL)


class DocumentError(ValueError):
    """The text is not JSON."""


@dataclass(frozen=True, slots=True)
class Number:
    text: str

    def __repr__(self) -> str:  # part of stored fingerprints
        return self.text


@dataclass(frozen=True, slots=True)
class Object:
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
    pruned = _prune(text) if text.count("[") + text.count("{") > MAX_DEPTH else text
    try:
        return _decoder.decode(pruned), len(pruned) == len(text)
    except json.JSONDecodeError as error:
        raise DocumentError(f"{error.msg.removesuffix(' at')} at character {error.pos}") from None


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
