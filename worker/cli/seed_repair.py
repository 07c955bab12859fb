"""Undoes what copying does to a server seed. A repair counts only if the commitment proves it.

`worker/web/static/verifier/repair.js` does the same for the public verifier.
"""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from worker.core.fair.draw import commitment

_ISSUED_CHARACTERS = 64
_QUOTES = "\"'`\u201c\u201d\u2018\u2019"


class Reading(NamedTuple):
    seed: str
    note: str | None
    """Says how the seed was repaired, if it was."""


def _is_blank(char: str) -> bool:
    return char.isspace() or unicodedata.category(char) == "Cf"


def _bare(text: str) -> str:
    return text.strip(_QUOTES + "".join(filter(_is_blank, text)))


def _squeezed(text: str) -> str:
    return "".join(char for char in text if not _is_blank(char))


def _unprefixed(text: str) -> str:
    return re.sub(r"^0[xX]", "", text)


def _unlabelled(text: str) -> str:
    found = re.search(r"\b[0-9a-fA-F]{64}\b", text)
    return found[0] if found else text


def _cleaned(text: str) -> str:
    return _unprefixed(_squeezed(_bare(text))).lower()


_REPAIRS: tuple[tuple[Callable[[str], str], str], ...] = (
    (_bare, "without the spaces or quotes around it"),
    (_squeezed, "without its spaces and line breaks"),
    (_unprefixed, "without its 0x"),
    (_unlabelled, "without the text around it"),
    (str.lower, "in lower case"),
    (str.upper, "in capitals"),
)


def read_commitment(text: str) -> str | None:
    cleaned = _cleaned(text)
    return cleaned if re.fullmatch(r"[0-9a-f]{64}", cleaned) else None


def proven_reading(seed: str, given: str) -> Reading | None:
    """Finds the seed that these two prove, whichever of them is the commitment."""
    if straight := _reading_of(seed, read_commitment(given)):
        return straight
    swapped = _reading_of(given, read_commitment(seed))
    note = "The server seed and the commitment were swapped, so each was read as the other."
    return swapped and Reading(swapped.seed, note)


def _reading_of(text: str, expected: str | None) -> Reading | None:
    readings: dict[str, list[str]] = {text: []}
    for repair, change in _REPAIRS:
        for seed, changes in list(readings.items()):
            readings.setdefault(repair(seed), [*changes, change])
    for seed, changes in readings.items():
        if commitment(seed) == expected:
            note = f"The server seed was read {' and '.join(changes)}, as its commitment proves."
            return Reading(seed, note if changes else None)
    return None


def slip_in(text: str, expected: str) -> str | None:
    """Says why a seed that does not match is no sign of fraud. None means that it is one."""
    seed = _cleaned(text)
    if seed == expected:
        return "The server seed and the commitment are the same. One of them was copied twice."
    if re.fullmatch(r"[0-9a-f]+(\u2026|\.\.\.)[0-9a-f]*", seed):
        return "The server seed was shortened for display. Copy all of it."
    if not re.fullmatch(r"[0-9a-f]+", seed):
        return None
    if len(seed) % 2 == 0 and hashlib.sha256(bytes.fromhex(seed)).hexdigest() == expected:
        return (
            "The seed matches if it is decoded from hex, which is not this game's scheme. "
            "Use the verifier of the house that gave it."
        )
    if len(seed) < _ISSUED_CHARACTERS:
        return (
            f"The server seed does not match, but it has only {len(seed)} characters "
            f"of the usual {_ISSUED_CHARACTERS}. Copy all of it."
        )
    return None
