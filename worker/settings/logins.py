"""The ways to sign in to Kafka with SASL, and the settings of each."""

import importlib.util
import re
from dataclasses import dataclass, field
from typing import ClassVar
from urllib.parse import urlsplit

from worker.core.errors import FairsettleError
from worker.settings.environment import Environment

_PASSWORD = ("KAFKA_PASSWORD", "KAFKA_USERNAME")
_CLIENT = (
    *("KAFKA_OAUTH_URL", "KAFKA_OAUTH_CLIENT_ID", "KAFKA_OAUTH_CLIENT_SECRET"),
    *("KAFKA_OAUTH_SCOPE", "KAFKA_OAUTH_CA"),
)
_SETTINGS_OF = {
    "plain": _PASSWORD,
    "scram-sha-256": _PASSWORD,
    "scram-sha-512": _PASSWORD,
    "oauthbearer": (*_CLIENT, "KAFKA_OAUTH_TOKEN", "KAFKA_OAUTH_EXTENSIONS"),
    "aws-msk-iam": ("KAFKA_AWS_REGION",),
}
LOGIN_SETTINGS = tuple(dict.fromkeys(name for names in _SETTINGS_OF.values() for name in names))

_EXTENSION = re.compile(r"([A-Za-z]+)\s*=\s*([ -~]+)")  # RFC 7628
_REGION = re.compile(r"[a-z]+(-[a-z]+)+-[0-9]+")


@dataclass(frozen=True)
class Login:
    """A user's name and password."""

    mechanism: str
    username: str
    password: str = field(repr=False)


@dataclass(frozen=True, repr=False)
class OAuthClient:
    """An OAuth client, which gets tokens from an endpoint with its client credentials."""

    url: str
    client_id: str
    secret: str
    scope: str
    ca: str


@dataclass(frozen=True, repr=False)
class GivenToken:
    """A token obtained outside the worker. If `path` is set, it is read for each connection."""

    token: str
    path: str


@dataclass(frozen=True)
class AwsIam:
    """An AWS IAM login. The worker signs tokens with the credentials that AWS's library finds."""

    region: str


@dataclass(frozen=True)
class TokenLogin:
    mechanism: ClassVar[str] = "oauthbearer"
    source: OAuthClient | GivenToken | AwsIam
    extensions: tuple[tuple[str, str], ...] = ()


def read_login(env: Environment, *, uses_tls: bool) -> Login | TokenLogin:
    mechanism = env.choice("KAFKA_SASL_MECHANISM", tuple(_SETTINGS_OF))
    for name in LOGIN_SETTINGS:
        if name not in _SETTINGS_OF[mechanism] and env.get(name):
            raise FairsettleError(
                f"FAIRSETTLE_{name} is set, but FAIRSETTLE_KAFKA_SASL_MECHANISM is {mechanism}, "
                "which does not use it; change the one, or unset the other"
            )
    if mechanism == "oauthbearer":
        return TokenLogin(_given_token(env) or _oauth_client(env), _extensions(env))
    if mechanism == "aws-msk-iam":
        return TokenLogin(_aws_iam(env, uses_tls))
    return Login(
        mechanism,
        env.require("KAFKA_USERNAME", "the SASL user's name"),
        env.require("KAFKA_PASSWORD", "the SASL user's password"),
    )


def _given_token(env: Environment) -> GivenToken | None:
    token, path = env.get("KAFKA_OAUTH_TOKEN"), env.path("KAFKA_OAUTH_TOKEN")
    if not (token or path):
        return None
    if name := next(filter(env.get, _CLIENT), None):
        raise FairsettleError(
            f"both FAIRSETTLE_KAFKA_OAUTH_TOKEN and FAIRSETTLE_{name} are set; give either a "
            "token or an endpoint to get one from"
        )
    return GivenToken("" if path else token, path)


def _oauth_client(env: Environment) -> OAuthClient:
    url = env.require(
        "KAFKA_OAUTH_URL", "the token endpoint, or name a file in FAIRSETTLE_KAFKA_OAUTH_TOKEN_FILE"
    )
    if not _is_endpoint(url):
        raise FairsettleError(
            "FAIRSETTLE_KAFKA_OAUTH_URL must be like https://login.example.com/oauth2/token, "
            "with no user or password in it"
        )
    return OAuthClient(
        url,
        env.require("KAFKA_OAUTH_CLIENT_ID", "the OAuth client's id"),
        env.require("KAFKA_OAUTH_CLIENT_SECRET", "the OAuth client's secret"),
        " ".join(env.items("KAFKA_OAUTH_SCOPE")),
        env.get("KAFKA_OAUTH_CA"),
    )


def _is_endpoint(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_address = bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        return False
    return has_address and parts.scheme in ("https", "http") and bool(re.fullmatch("[!-~]+", url))


def _extensions(env: Environment) -> tuple[tuple[str, str], ...]:
    extensions: dict[str, str] = {}
    for entry in env.items("KAFKA_OAUTH_EXTENSIONS"):
        match = _EXTENSION.fullmatch(entry)
        if not match or match[1] in ("auth", *extensions):
            raise FairsettleError(
                "FAIRSETTLE_KAFKA_OAUTH_EXTENSIONS must be like "
                "logicalCluster=lkc-123,identityPoolId=pool-456: each name once, in letters alone"
            )
        extensions[match[1]] = match[2]
    return tuple(extensions.items())


def _aws_iam(env: Environment, uses_tls: bool) -> AwsIam:
    if not uses_tls:
        raise FairsettleError("aws-msk-iam needs TLS; set FAIRSETTLE_KAFKA_SECURITY=sasl_ssl")
    region = env.require("KAFKA_AWS_REGION", "the cluster's region, such as eu-west-1").lower()
    if not _REGION.fullmatch(region):
        raise FairsettleError("FAIRSETTLE_KAFKA_AWS_REGION must be a region, such as eu-west-1")
    if not importlib.util.find_spec("aws_msk_iam_sasl_signer"):
        raise FairsettleError(
            "aws-msk-iam needs AWS's signer, which is not installed; install fairsettle with its "
            "`msk` extra: pip install '.[msk]'"
        )
    return AwsIam(region)
