"""Where the public log is published, under what name, and who witnesses it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from worker.core.errors import FairsettleError
from worker.core.transparency.notes import NAME, WITNESS, Key
from worker.settings.environment import Environment

_MOST_WITNESSES = 15  # every client takes sixteen signatures, and one is the log's own
_WITNESS = re.compile(
    r"(?P<key>[^\s,+]+\+\w+\+[\w+/]+)\s*[\s=@]\s*"
    r"(?P<url>https?://[^\s,/?#@]+(?:/[^\s,?#]*)?)(?:[\s,]+|$)"
)


class Witness(NamedTuple):
    key: Key
    url: str
    """Up to but without /add-checkpoint."""


@dataclass(frozen=True)
class TransparencySettings:
    url: str
    origin: str
    witnesses: tuple[Witness, ...] = ()

    @property
    def witness_keys(self) -> list[str]:
        return [str(witness.key) for witness in self.witnesses]


def read_transparency(env: Environment) -> TransparencySettings | None:
    """Returns None if there is no public log."""
    if not any(map(env.get, ("TRANSPARENCY_URL", "TRANSPARENCY_ORIGIN", "WITNESSES"))):
        return None
    url = env.require("TRANSPARENCY_URL", "the public log's folder, or s3://bucket/prefix")
    origin = env.require("TRANSPARENCY_ORIGIN", "the public log's name, such as example.com/log")
    if not re.fullmatch(NAME, origin) or not origin.isprintable():
        raise FairsettleError(
            "FAIRSETTLE_TRANSPARENCY_ORIGIN must be a name with no space or +, "
            "such as example.com/log"
        )
    return TransparencySettings(url, origin, _read_witnesses(env.get("WITNESSES")))


def _read_witnesses(text: str) -> tuple[Witness, ...]:
    found: list[Witness] = []
    while text:
        which = f"FAIRSETTLE_WITNESSES, witness {len(found) + 1}"
        if not (match := _WITNESS.match(text)):
            raise FairsettleError(
                f"{which}: write its verifier key, a space, and its http or https address"
            )
        try:
            key = Key.read(match["key"], WITNESS)
        except FairsettleError as error:
            raise FairsettleError(f"{which}: {error}") from None
        if any(key.name == each.key.name or key.public == each.key.public for each in found):
            raise FairsettleError(f"{which}: {key.name} is listed twice, by its name or its key")
        found.append(Witness(key, match["url"].rstrip("/").removesuffix("/add-checkpoint")))
        text = text[match.end() :]
    if len(found) > _MOST_WITNESSES:
        raise FairsettleError(f"FAIRSETTLE_WITNESSES may list at most {_MOST_WITNESSES}")
    return tuple(found)
