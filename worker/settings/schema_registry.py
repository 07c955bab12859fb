"""Where the schemas of Avro and Protobuf bets are fetched."""

import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes

from worker.core.errors import FairsettleError
from worker.settings.environment import Environment
from worker.settings.security import Tls, read_tls

# The login runs to the last @, so that a secret with a slash in it can be pasted as it is.
_URL = re.compile(
    r"(?P<scheme>https?://)(?:(?P<login>[^\s:]*:\S*)@)?"
    r"(?P<place>(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::[0-9]{1,5})?(?:/[^\s?#@,]*)?)"
)
_TLS_SETTINGS = ("SCHEMA_REGISTRY_CA", "SCHEMA_REGISTRY_CERT", "SCHEMA_REGISTRY_KEY")


@dataclass(frozen=True)
class RegistrySettings:
    url: str = ""
    """Without the login, so it may be shown."""
    login: str = field(default="", repr=False)
    """The value of the Authorization header."""
    tls: Tls | None = None
    is_waived: bool = False
    """Whether the operator has asked for bets in schemas that are not kept to be refused."""


def read_registry(env: Environment) -> RegistrySettings:
    text = env.get("SCHEMA_REGISTRY_URL")
    if text.lower() == "none":
        return RegistrySettings(is_waived=True)
    uses_tls = text.startswith("https://")
    if not uses_tls and (name := next(filter(env.get, _TLS_SETTINGS), None)):
        raise FairsettleError(
            f"FAIRSETTLE_{name} needs an https address in FAIRSETTLE_SCHEMA_REGISTRY_URL"
        )
    if not text:
        return RegistrySettings()
    if not (found := _URL.fullmatch(text)):
        raise FairsettleError(
            "FAIRSETTLE_SCHEMA_REGISTRY_URL must be `none`, or one address such as "
            "https://user:password@host:8081, up to but without /schemas"
        )
    login = found["login"] and f"Basic {b64encode(unquote_to_bytes(found['login'])).decode()}"
    tls = read_tls(env, "SCHEMA_REGISTRY") if uses_tls else None
    return RegistrySettings(found["scheme"] + found["place"].rstrip("/"), login or "", tls)
