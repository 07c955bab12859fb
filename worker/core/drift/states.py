"""State keys, and their values: little-endian doubles, of which the first is the evidence ratio."""

import math
import struct
from typing import TypeAlias

import numpy as np

from worker.core.drift.arrays import Floats

State: TypeAlias = dict[str, bytes]

DOUBLE = np.dtype("<f8")
RUNG = struct.pack("<d", 1.0)
ALMOST = math.nextafter(1.0, 0.0)

# Honest accounts mostly hold less than this, so a quiet monitor reads near zero.
_LOG_QUIET = math.log(1e-4)
_ABSURD = 1e18  # a state holds counts of rounds, multipliers and logarithms


def key_of(*parts: str) -> str:
    return "/".join(map(escaped, parts))


def escaped(name: str) -> str:
    """Escapes a name, so that keys are unambiguous and hold no NUL, which Postgres refuses."""
    return name.replace("%", "%25").replace("/", "%2F").replace("\0", "%00")


def evidence_ratio(state_bytes: bytes) -> float:
    """How near a key is to its alarm, from 0 to 1, where 1 means that it has fired.

    The scale is logarithmic, so under a fault the ratio climbs steadily.
    """
    return float(struct.unpack_from("<d", state_bytes)[0]) if len(state_bytes) >= 8 else 0.0


def damaged_keys(state: State) -> list[str]:
    """Finds the keys whose value no check could have stored.

    A NaN would silence its check permanently.
    """

    def is_sound(value: bytes) -> bool:
        return bool((np.frombuffer(value, DOUBLE) < _ABSURD).all())

    whole = {key: value for key, value in state.items() if len(value) % DOUBLE.itemsize == 0}
    if not is_sound(b"".join(whole.values())):
        whole = {key: value for key, value in whole.items() if is_sound(value)}
    return sorted(state.keys() - whole.keys())


def ratio_of(log_held: float) -> float:
    return min(max(1 - log_held / _LOG_QUIET, 0.0), ALMOST)


def has_rung(state: State, key: str) -> bool:
    return state.get(key, b"").startswith(RUNG)


def load(state: State, key: str, size: int) -> Floats:
    """Reads a key's values. Gives zeros, a fresh start, if they are missing or of another size."""
    value = state.get(key, b"")
    return np.frombuffer(value, DOUBLE).copy() if len(value) == 8 * size else np.zeros(size)


def store(state: State, key: str, values: Floats) -> None:
    state[key] = values.astype(DOUBLE, copy=False).tobytes()
