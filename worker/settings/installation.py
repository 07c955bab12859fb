"""An installation's name, and the names that it gives to things on Kafka.

Each name on Kafka starts with the installation's and a dot. An installation's name has no dot, so
no prefix starts another, and ACLs by prefix keep installations apart. It has no underscore either,
because Kafka refuses two topics that differ only in a dot against an underscore.
"""

import re

from worker.core.errors import FairsettleError, installation_title
from worker.settings.environment import Environment

DEFAULT_NAMES = {
    "TOPIC_BETS": "bets.placed",
    "TOPIC_PAYOUTS": "bets.payouts",
    "TOPIC_REJECTED": "bets.rejected",
    "TOPIC_ACCEPTED": "bets.accepted",
    "TOPIC_SEEDS": "seeds.sealed",
    "TOPIC_GAMES": "games.defined",
    "GROUP": "fairsettle",
}

_NAME = re.compile(r"[a-z][a-z0-9-]{0,31}")
# The prefixes of the installation that has no name, and what the dashboards call it.
_RESERVED = {name.partition(".")[0] for name in DEFAULT_NAMES.values()} | {"unnamed"}
_ANY_DEFAULT = re.compile(
    rf"(?:(?P<owner>{_NAME.pattern})\.)?(?:{'|'.join(map(re.escape, DEFAULT_NAMES.values()))})"
)


def read_installation(env: Environment) -> str:
    """Returns the installation's name, or "" if it has none."""
    name = env.get("INSTALLATION")
    if name and not _NAME.fullmatch(name):
        raise FairsettleError(
            "FAIRSETTLE_INSTALLATION must be up to 32 lower-case letters, digits and hyphens, and "
            f"start with a letter, not {name!r}"
        )
    if name in _RESERVED:
        raise FairsettleError(
            f"FAIRSETTLE_INSTALLATION cannot be {name!r}, which the unnamed installation uses; "
            "choose another name"
        )
    return name


def kafka_name(env: Environment, setting: str) -> str:
    """Returns a topic's or the group's name: the setting's value, or this installation's default.

    A named installation may not use another's default name, since it would answer the other's bets.
    """
    installation, given = read_installation(env), env.get(setting)
    if not installation:
        return given or DEFAULT_NAMES[setting]
    default = f"{installation}.{DEFAULT_NAMES[setting]}"
    if (found := _ANY_DEFAULT.fullmatch(given)) and found["owner"] != installation:
        raise FairsettleError(
            f"FAIRSETTLE_{setting} is {given}, which belongs to "
            f"{installation_title(found['owner'])} and not to {installation!r}; "
            f"unset it to use {default}"
        )
    return given or default
