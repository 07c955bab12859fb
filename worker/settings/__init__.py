"""Reads and validates the FAIRSETTLE_* environment variables.

A setting is read only when it is asked for, so a command needs only those that it uses. Controls,
which operators change while the workers run, are in `worker.services.controls`.
"""

import re
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from pathlib import Path

from worker.core.drift.budget import ROUNDS_PER_FALSE_ALARM
from worker.core.errors import FairsettleError
from worker.core.events.fields import FieldError
from worker.core.money import MAX_STAKE_MINOR
from worker.core.settlement.rules import ANY_GAME, Rules
from worker.files.games import load_rules
from worker.settings.beacon import BeaconSettings, read_beacon
from worker.settings.currencies import read_decimals
from worker.settings.environment import Environment, address
from worker.settings.false_alarms import read_budget
from worker.settings.installation import kafka_name, read_installation
from worker.settings.schema_registry import RegistrySettings, read_registry
from worker.settings.security import Security, read_security
from worker.settings.transparency import TransparencySettings, read_transparency

MIN_TOKEN_LENGTH = 16
DEFAULT_METRICS_WALLETS = 20

_SETTLEMENT_CONNECTIONS = 5  # three batches, a takeover, and the eviction of a stalled session
_MOST_UPKEEP_CONNECTIONS = 6  # three timers, the monitor, /metrics and /readyz/api
_SMALLEST_POOL = 9  # so that a long pass of the monitor leaves the timers a connection
_TOKEN_SETTINGS = "FAIRSETTLE_WALLET_TOKENS, FAIRSETTLE_OPERATOR_TOKENS or FAIRSETTLE_DRAW_TOKENS"
_COMPRESSIONS = ("none", "gzip", "snappy", "lz4", "zstd")
_TOPIC_NAME = re.compile(r"[A-Za-z0-9._-]{1,249}")
_PAGE_URL = re.compile(r"https?://[^\s/?#@]+(?:[/?][^\s#]*)?")
_PLACEHOLDER = re.compile(r"(?:change|replace)[-_ ]?me", re.IGNORECASE)
_STAKE_LIMIT = re.compile(
    r"(?:(?P<game>[^/=\s]+)/)?(?P<currency>[A-Za-z0-9]{2,12})"
    r"\s*=\s*(?P<lowest>[0-9]{0,31})\s*\.\.\s*(?P<highest>[0-9]{0,31})"
)


@dataclass(frozen=True)
class Topics:
    bets: str
    payouts: str
    rejected: str
    seeds: str
    games: str
    accepted: str = ""
    """By default it is named after the payouts topic. `log` says why."""

    def __post_init__(self) -> None:
        if not self.accepted:
            name = f"{self.payouts.removesuffix('.payouts')}.accepted"
            object.__setattr__(self, "accepted", name)

    @property
    def log(self) -> str:
        """The topic of the operators' log.

        Its name is derived from the games topic's, so installations that have separate games topics
        get separate logs without another setting.
        """
        return f"{self.games}.log"

    @property
    def draws(self) -> str:
        return f"{self.games}.draws"

    @property
    def schemas(self) -> str:
        return f"{self.games}.schemas"

    @property
    def transparency(self) -> str:
        return f"{self.games}.transparency"

    @property
    def outputs(self) -> tuple[str, ...]:
        """The topics that need a partition for each partition of the bets topic."""
        return self.payouts, self.rejected, self.accepted

    @property
    def newer(self) -> tuple[str, ...]:
        """The topics that release 0.1.0 did not have."""
        return self.log, self.accepted, self.draws, self.schemas, self.transparency

    @property
    def all(self) -> tuple[str, ...]:
        return (*astuple(self), self.log, self.draws, self.schemas, self.transparency)


@dataclass(frozen=True)
class KafkaSettings:
    bootstrap: str
    topics: Topics
    group: str
    timeout_seconds: int
    session_seconds: int
    security: Security = field(default_factory=Security)
    compression: str = "none"
    """The codec for what is written to the output topics."""
    client_id: str = "fairsettle"


@dataclass(frozen=True)
class Pools:
    """How many connections to Postgres each part of a worker has to itself."""

    settlement: int
    upkeep: int
    """For the timers, the monitor, the probes and /metrics."""
    api: int


class Settings:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._env = Environment(environ)

    def strangers(self) -> dict[str, str | None]:
        return self._env.strangers()

    def installation(self) -> str:
        """The installation's name, or "" if it has none."""
        return read_installation(self._env)

    def kafka(self) -> KafkaSettings:
        self._env.require("KAFKA", "the bootstrap servers, as host:port")
        servers = self._env.items("KAFKA")
        for server in servers:
            address("KAFKA", server)
        topics = Topics(
            self._topic("TOPIC_BETS"),
            self._topic("TOPIC_PAYOUTS"),
            self._topic("TOPIC_REJECTED"),
            self._topic("TOPIC_SEEDS"),
            self._topic("TOPIC_GAMES"),
            self._topic("TOPIC_ACCEPTED") if self._env.get("TOPIC_ACCEPTED") else "",
        )
        if len(set(topics.all)) < len(topics.all):
            raise FairsettleError("two FAIRSETTLE_TOPIC_* settings name one topic; keep them apart")
        return KafkaSettings(
            bootstrap=",".join(servers),
            topics=topics,
            group=kafka_name(self._env, "GROUP"),
            timeout_seconds=self.timeout_seconds(),
            session_seconds=self._env.count("SESSION_SECONDS", 10),
            security=read_security(self._env),
            compression=self._env.choice("COMPRESSION", _COMPRESSIONS, default="none"),
        )

    def database_url(self) -> str:
        return self._env.require("DATABASE_URL", "postgresql://user:password@host:5432/database")

    def pools(self) -> Pools:
        size = self._env.count("POOL_SIZE", 16)
        if size < _SMALLEST_POOL:
            raise FairsettleError(
                f"FAIRSETTLE_POOL_SIZE must be at least {_SMALLEST_POOL}, since settlement alone "
                f"reserves {_SETTLEMENT_CONNECTIONS}; to use fewer, put PgBouncer in between"
            )
        rest = size - _SETTLEMENT_CONNECTIONS
        upkeep = min(rest // 2, _MOST_UPKEEP_CONNECTIONS)
        return Pools(_SETTLEMENT_CONNECTIONS, upkeep, rest - upkeep)

    def vault_key(self) -> str:
        return self._env.require("VAULT_KEY", "32 random bytes in hex (openssl rand -hex 32)")

    def timeout_seconds(self) -> int:
        return self._env.count("TIMEOUT_SECONDS", 30)

    def batch_size(self) -> int:
        return self._env.count("BATCH_SIZE", 10_000)

    def partitions(self) -> int:
        return self._env.count("PARTITIONS", 4)

    def monitor(self) -> bool:
        return self._env.switch("MONITOR")

    def rounds_per_false_alarm(self) -> int:
        text = self._env.get("FALSE_ALARMS")
        try:
            return read_budget(text) if text else ROUNDS_PER_FALSE_ALARM
        except FieldError as error:
            raise FairsettleError(f"FAIRSETTLE_FALSE_ALARMS {error}") from None

    def metrics_wallets(self) -> int:
        return self._env.count("METRICS_WALLETS", DEFAULT_METRICS_WALLETS)

    def seed_import(self) -> str:
        """Who may import a seed: `on` for wallets too, `operator` for the command, or `off`."""
        return self._env.choice("SEED_IMPORT", ("on", "operator", "off"), default="operator")

    def http(self) -> tuple[str, int]:
        return address("HTTP", self._env.get("HTTP") or "127.0.0.1:8080")

    def metrics_http(self) -> tuple[str, int] | None:
        """Where /metrics and the probes are served with no token, if anywhere."""
        value = self._env.get("METRICS_HTTP")
        return address("METRICS_HTTP", value) if value else None

    def requests_per_second(self) -> int:
        return self._env.count("HTTP_RATE", 500)

    def currency_decimals(self) -> dict[str, int]:
        return read_decimals(self._env)

    def verifier_url(self) -> str:
        """Where the operator hosts the public verifier, or "" if links lead to the worker's own."""
        url = self._env.get("VERIFIER_URL")
        if url and not _PAGE_URL.fullmatch(url):
            raise FairsettleError(
                "FAIRSETTLE_VERIFIER_URL must be an http or https address with no login, space "
                "or #, such as https://example.com/verify.html"
            )
        return url

    def archive(self) -> str:
        """Where this process finds the archive, or "" for the place that it was written to."""
        return self._env.get("ARCHIVE")

    def beacon(self) -> BeaconSettings:
        return read_beacon(self._env)

    def schema_registry(self) -> RegistrySettings:
        return read_registry(self._env)

    def transparency(self) -> TransparencySettings | None:
        return read_transparency(self._env)

    def draw_tokens(self) -> list[str]:
        """The tokens that may open, close and cancel draws. `tokens` lists them as operators'."""
        return self._env.items("DRAW_TOKENS")

    def log_level(self) -> str:
        level = (self._env.get("LOG_LEVEL") or "info").upper()
        if level not in ("DEBUG", "INFO", "WARNING", "ERROR"):
            raise FairsettleError("FAIRSETTLE_LOG_LEVEL must be debug, info, warning or error")
        return level

    def tokens(self) -> dict[str, str | None]:
        """Maps each bearer token to its wallet, or to None if it is an operator's."""
        pairs: list[tuple[str, str | None]] = [
            (t, None) for t in [*self._env.items("OPERATOR_TOKENS"), *self.draw_tokens()]
        ]
        for entry in self._env.items("WALLET_TOKENS"):
            wallet_id, _, token = (part.strip() for part in entry.partition("="))
            if not (wallet_id and token):
                raise FairsettleError("FAIRSETTLE_WALLET_TOKENS must be wallet=token,wallet=token")
            pairs.append((token, wallet_id))
        if any(len(token) < MIN_TOKEN_LENGTH for token, _ in pairs):
            raise FairsettleError(
                f"a token in {_TOKEN_SETTINGS} is under {MIN_TOKEN_LENGTH} characters; "
                "make one with: openssl rand -hex 24"
            )
        if any(_PLACEHOLDER.search(token) for token, _ in pairs):
            raise FairsettleError(
                f"a token in {_TOKEN_SETTINGS} is a placeholder that anyone could guess; "
                "make one with: openssl rand -hex 24"
            )
        if len(dict(pairs)) < len(set(pairs)):
            raise FairsettleError("two wallets or operators share a token; give each its own")
        return dict(pairs)

    def wallets(self) -> set[str]:
        """The wallets that have a token."""
        return set(filter(None, self.tokens().values()))

    def rules(self) -> Rules:
        folder = self._env.get("GAMES_DIR")
        games = load_rules(Path(folder) if folder else None)
        disabled = frozenset(self._env.items("DISABLED_GAMES"))
        limits: dict[tuple[str, str], tuple[int, int]] = {}
        for entry in self._env.items("STAKE_LIMITS"):
            scope, stakes = _stake_limit(entry)
            if limits.setdefault(scope, stakes) != stakes:
                raise FairsettleError(f"FAIRSETTLE_STAKE_LIMITS: {entry!r} contradicts another")
        limited = {game for game, _ in limits} - {ANY_GAME}
        for name, named in (("DISABLED_GAMES", disabled), ("STAKE_LIMITS", limited)):
            if unknown := sorted(named - games.keys()):
                raise FairsettleError(
                    f"FAIRSETTLE_{name} names {unknown[0]!r}; the games are: {', '.join(games)}"
                )
        keeps_raw, decimals = self._env.switch("RAW_BODIES"), self.currency_decimals()
        return Rules({}, disabled, limits, keeps_raw=keeps_raw, decimals=decimals).with_games(games)

    def _topic(self, name: str) -> str:
        value = kafka_name(self._env, name)
        if not _TOPIC_NAME.fullmatch(value):
            raise FairsettleError(f"FAIRSETTLE_{name} may hold only letters, digits and . _ -")
        return value


def _stake_limit(entry: str) -> tuple[tuple[str, str], tuple[int, int]]:
    if match := _STAKE_LIMIT.fullmatch(entry):
        lowest, highest = int(match["lowest"] or 1), int(match["highest"] or MAX_STAKE_MINOR)
        if lowest <= highest:
            return (match["game"] or ANY_GAME, match["currency"].upper()), (lowest, highest)
    raise FairsettleError(
        f"FAIRSETTLE_STAKE_LIMITS: cannot read {entry!r}; write [game/]CURRENCY=lowest..highest "
        "in minor units, such as EUR=10..50000"
    )
