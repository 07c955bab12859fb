"""The FAIRSETTLE_* variables as text: which there are, and how one is read."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path

from worker.core.errors import FairsettleError

SECRET_NAMES = (
    *("DATABASE_URL", "VAULT_KEY", "WALLET_TOKENS", "OPERATOR_TOKENS", "DRAW_TOKENS"),
    *("KAFKA_PASSWORD", "KAFKA_KEY", "KAFKA_OAUTH_CLIENT_SECRET", "KAFKA_OAUTH_TOKEN"),
    *("SCHEMA_REGISTRY_URL", "SCHEMA_REGISTRY_KEY"),
)
"""The settings that hold a secret. The Helm chart takes these only from a Secret."""
NAMES = (
    *SECRET_NAMES,
    *("KAFKA", "KAFKA_SECURITY", "KAFKA_SASL_MECHANISM", "KAFKA_USERNAME", "KAFKA_AWS_REGION"),
    *("KAFKA_OAUTH_URL", "KAFKA_OAUTH_CLIENT_ID", "KAFKA_OAUTH_SCOPE", "KAFKA_OAUTH_EXTENSIONS"),
    *("KAFKA_OAUTH_CA", "KAFKA_CA", "KAFKA_CERT", "GROUP", "PARTITIONS", "SESSION_SECONDS"),
    *("TOPIC_BETS", "TOPIC_PAYOUTS", "TOPIC_REJECTED", "TOPIC_SEEDS", "TOPIC_GAMES"),
    *("HTTP", "HTTP_RATE", "METRICS_HTTP"),
    *("INSTALLATION", "POOL_SIZE", "STAKE_LIMITS", "GAMES_DIR", "DISABLED_GAMES"),
    *("BATCH_SIZE", "TIMEOUT_SECONDS", "MONITOR", "SEED_IMPORT", "COMPRESSION", "LOG_LEVEL"),
    *("FALSE_ALARMS", "METRICS_WALLETS", "CURRENCY_DECIMALS", "ARCHIVE", "RAW_BODIES"),
    *("VERIFIER_URL", "TOPIC_ACCEPTED", "SCHEMA_REGISTRY_CA", "SCHEMA_REGISTRY_CERT"),
    *("BEACON_URL", "BEACON_KEY", "BEACON_GENESIS", "BEACON_PERIOD", "BEACON_DELAY"),
    *("TRANSPARENCY_URL", "TRANSPARENCY_ORIGIN", "WITNESSES"),
)

_PREFIX = "FAIRSETTLE_"
_SWITCH_SPELLINGS = {"true": "on", "1": "on", "false": "off", "0": "off"}
# Variables that have our prefix but are not settings: the local stack's cache folder, and those
# that Kubernetes sets for a Service whose name starts with "fairsettle".
_NOT_SETTINGS = re.compile(r"CACHE|(\w+_)?(SERVICE_HOST|SERVICE_PORT\w*|PORT|PORT_\d+_\w+)")
_ADDRESS = re.compile(r"(?:\[(?P<v6>[0-9a-fA-F:]+)\]|(?P<host>[\w.-]*)):(?P<port>[0-9]{1,5})")


class Environment:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ

    def get(self, name: str) -> str:
        if name not in NAMES:
            raise LookupError(f"{name} is not in NAMES, so `doctor` would call it a misspelling")
        variable = _PREFIX + name
        value = self._environ.get(variable, "").strip()
        path = self.path(name)
        if not path:
            return value
        if value:
            raise FairsettleError(f"both {variable} and {variable}_FILE are set; keep one")
        try:
            return Path(path).read_text("utf-8-sig").strip()
        except (OSError, UnicodeError) as error:
            # The path is not shown: by mistake it may be the secret itself.
            cause = error.strerror if isinstance(error, OSError) else "not UTF-8 text"
            raise FairsettleError(f"cannot read the file in {variable}_FILE: {cause}") from None

    def path(self, name: str) -> str:
        """The file that the setting is read from, if any."""
        return self._environ.get(f"{_PREFIX}{name}_FILE", "")

    def require(self, name: str, meaning: str) -> str:
        if value := self.get(name):
            return value
        raise FairsettleError(f"FAIRSETTLE_{name} is not set; set it to {meaning}")

    def items(self, name: str) -> list[str]:
        return [item.strip() for item in re.split(r"[,\n]", self.get(name)) if item.strip()]

    def count(self, name: str, default: int) -> int:
        value = self.get(name) or str(default)
        if not re.fullmatch(r"[1-9][0-9]{0,5}", value):
            raise FairsettleError(f"FAIRSETTLE_{name} must be from 1 to 999999, not {value!r}")
        return int(value)

    def choice(self, name: str, choices: tuple[str, ...], default: str = "") -> str:
        value = self.get(name).lower() or default
        value = _SWITCH_SPELLINGS.get(value, value)
        if value not in choices:
            raise FairsettleError(f"FAIRSETTLE_{name} must be one of: {', '.join(choices)}")
        return value

    def switch(self, name: str) -> bool:
        """Reads an on/off setting, which is on by default."""
        return self.choice(name, ("on", "off"), default="on") == "on"

    def strangers(self) -> dict[str, str | None]:
        """Maps each unknown FAIRSETTLE_* variable to the setting that it resembles, or to None."""
        known = [name + ending for name in NAMES for ending in ("", "_FILE")]
        found = {}
        for variable in sorted(self._environ):
            name = variable.upper().removeprefix(_PREFIX)
            is_read = variable.isupper() and name in known
            if variable.upper().startswith(_PREFIX) and not (
                is_read or _NOT_SETTINGS.fullmatch(name)
            ):
                near = difflib.get_close_matches(name, known, n=1, cutoff=0.75)
                found[variable] = _PREFIX + near[0] if near else None
        return found


def address(name: str, value: str) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(value)
    if not match or not 0 < int(match["port"]) < 2**16:
        raise FairsettleError(f"FAIRSETTLE_{name} must be host:port, such as 127.0.0.1:9092")
    return match["v6"] or match["host"] or "127.0.0.1", int(match["port"])
