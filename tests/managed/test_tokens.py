"""Where Kafka's tokens come from and when they are renewed. No broker takes part."""

import asyncio
import base64
import pickle
import socket
import sys
import threading
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.managed.certificates import Authority
from tests.managed.issuer import Issuer
from worker.core.errors import FairsettleError
from worker.local.ports import HOST
from worker.settings import Settings
from worker.stores.kafka import token_sources
from worker.stores.kafka.token_sources import NoTokenError, Token, request_token
from worker.stores.kafka.tokens import TokenCache, Tokens

OAUTH = {"kafka": f"{HOST}:1", "kafka_security": "sasl_ssl", "kafka_sasl_mechanism": "oauthbearer"}
CLIENT = {
    "kafka_oauth_url": f"https://{HOST}:1/token",
    "kafka_oauth_client_id": "worker",
    "kafka_oauth_client_secret": "hush",
}
MSK = {"kafka_sasl_mechanism": "AWS-MSK-IAM", "kafka_aws_region": "eu-west-1"}


def login(**settings):
    env = {f"FAIRSETTLE_{name.upper()}": str(value) for name, value in (OAUTH | settings).items()}
    return Settings(env).kafka().security.login


@pytest.fixture(scope="module")
def running_issuer(tmp_path_factory):
    with Issuer(tmp_path_factory.mktemp("issuer")) as issuer:
        yield issuer


@pytest.fixture
def issuer(running_issuer):
    running_issuer.reply, running_issuer.requests = None, 0
    return running_issuer


def request(issuer, **settings):
    return request_token(login(**issuer.settings() | settings).source)


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({}, "OAUTH_URL is not set.*OAUTH_TOKEN_FILE"),
        (CLIENT | {"kafka_oauth_client_secret": ""}, "CLIENT_SECRET is not set"),
        (CLIENT | {"kafka_oauth_url": f"{HOST}/token"}, "must be like https://"),
        (CLIENT | {"kafka_oauth_url": f"https://a:hush@{HOST}/"}, "no user or password"),
        (CLIENT | {"kafka_oauth_token": "hush"}, "either a token or an endpoint"),
        (CLIENT | {"kafka_oauth_ca": "ca.pem"}, "OAUTH_CA holds no certificate"),
        (CLIENT | {"kafka_oauth_extensions": "auth=hush"}, "EXTENSIONS must be like"),
        (CLIENT | {"kafka_oauth_extensions": "a=1\x01b=2"}, "EXTENSIONS must be like"),
        (CLIENT | {"kafka_password": "hush"}, "PASSWORD is set, but .* is oauthbearer"),
        (CLIENT | {"kafka_security": "ssl"}, "OAUTH_URL is set, but"),
        (MSK | {"kafka_security": "sasl_plaintext"}, "needs TLS"),
        (MSK | {"kafka_aws_region": "eu-west-1a"}, "must be a region"),
    ],
)
def test_a_bad_login_is_explained_and_no_secret_is_shown(settings, problem):
    with pytest.raises(FairsettleError, match=problem) as refusal:
        login(**settings)
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize("settings", [CLIENT, {"kafka_oauth_token": "hush"}])
def test_a_login_survives_pickling_and_shows_no_secret(settings):
    found = login(**settings, kafka_oauth_extensions="logicalCluster=lkc-1, identityPoolId = p")
    assert pickle.loads(pickle.dumps(found)) == found
    assert "hush" not in repr(found)
    assert Tokens(found).extensions() == {"logicalCluster": "lkc-1", "identityPoolId": "p"}


@pytest.mark.parametrize("text", ["a.b\n", "\ufeffa.b\r\n", "Bearer a.b"])
async def test_a_token_file_is_read_as_people_save_it(tmp_path, text):
    (tmp_path / "token").write_bytes(text.encode())
    assert await Tokens(login(kafka_oauth_token_file=tmp_path / "token")).token() == "a.b"


async def test_a_token_file_that_goes_bad_is_explained(tmp_path):
    (file := tmp_path / "token").write_text('{"access_token": "hush"}')
    tokens = Tokens(login(kafka_oauth_token_file=file))
    with pytest.raises(NoTokenError, match=r"TOKEN_FILE holds no token; put [a-z ,]+$"):
        await tokens.token()
    file.unlink()
    with pytest.raises(NoTokenError, match=r"cannot read .*: No such file"):
        await tokens.token()


def test_a_tokens_life_is_what_the_answer_says_or_else_the_token(issuer):
    assert request(issuer) == Token(issuer.issued[-1], 3600)
    issuer.reply = 200, {"access_token": issuer.token(), "expires_in": "60"}
    assert request(issuer).life_seconds == 60
    issuer.reply = 200, {"access_token": issuer.token()}
    assert 3000 < request(issuer).life_seconds <= 3601
    issuer.reply = 200, {"access_token": "opaque"}
    assert request(issuer).life_seconds == 300


@pytest.mark.parametrize(
    ("settings", "reply", "problem"),
    [
        ({"kafka_oauth_client_secret": "hush"}, None, "invalid_client.*CLIENT_SECRET"),
        ({"kafka_oauth_scope": "all"}, None, "invalid_scope.*OAUTH_SCOPE"),
        ({"kafka_oauth_ca": Authority("another").pem}, None, "not trusted.*OAUTH_CA"),
        ({}, (307, ""), "HTTP 307"),
        ({}, (500, {"error": "hush"}), "HTTP 500"),
        ({}, (200, "<html>hush"), "no access_token"),
        ({}, (200, {"access_token": "hush\x01a=b"}), "no access_token"),
    ],
)
def test_an_endpoints_refusal_is_explained_and_never_quoted(issuer, settings, reply, problem):
    issuer.reply = reply
    with pytest.raises(NoTokenError, match=problem) as refusal:
        request(issuer, **settings)
    assert "hush" not in str(refusal.value)
    assert issuer.requests <= 1


def test_a_silent_endpoint_is_given_up(issuer, monkeypatch):
    monkeypatch.setattr(token_sources, "_ENDPOINT_SECONDS", 0.1)
    with socket.create_server((HOST, 0)) as silent, pytest.raises(NoTokenError, match="in time"):
        request(issuer, kafka_oauth_url=f"https://{HOST}:{silent.getsockname()[1]}/")


async def test_an_aws_token_is_a_signed_request_to_connect(made_up_aws):
    token = await Tokens(login(**MSK)).token()
    url = base64.urlsafe_b64decode(token + "==").decode()
    query = dict(parse_qsl(urlsplit(url).query))
    assert query["Action"] == "kafka-cluster:Connect"
    key, _, region, *_ = query["X-Amz-Credential"].split("/")
    assert (key, region) == ("MADEUP", "eu-west-1")
    assert "hush" not in url


async def test_half_of_the_aws_credentials_is_explained(made_up_aws, monkeypatch):
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(NoTokenError, match=r"PartialCredentialsError.*AWS_SECRET_ACCESS_KEY"):
        await Tokens(login(**MSK)).token()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "aws_msk_iam_sasl_signer", None)
    with pytest.raises(FairsettleError, match="`msk` extra"):
        login(**MSK)


class Source:
    """Numbers its tokens, which live for 100 s on a clock that the test sets."""

    def __init__(self):
        self.now, self.requests, self.error = 0, 0, None
        self.answering = threading.Event()
        self.answering.set()
        self.cache = TokenCache(self._fetch, lambda: self.now)

    def _fetch(self):
        self.requests += 1
        self.answering.wait()
        if self.error:
            raise self.error
        return Token(str(self.requests), 100)

    async def token_at(self, now):
        """What is served once any request that falls due has ended."""
        self.now = now
        await self.cache.get()
        await asyncio.wrap_future(self.cache._request)
        return await self.cache.get()


async def test_connections_share_a_token_until_three_quarters_of_its_life():
    source = Source()
    assert set(await asyncio.gather(*(source.cache.get() for _ in range(20)))) == {"1"}
    assert [await source.token_at(now) for now in (74, 75, 149, 150)] == ["1", "2", "2", "3"]


async def test_the_old_token_is_served_while_the_next_is_awaited():
    source = Source()
    await source.token_at(0)
    source.answering.clear()
    source.now = 80
    assert await source.cache.get() == "1"
    source.answering.set()
    assert await source.token_at(80) == "2"


async def test_a_failing_issuer_is_asked_sparingly_and_matters_only_at_expiry():
    source = Source()
    await source.token_at(0)
    source.error = ValueError("hush")
    assert [await source.token_at(now) for now in (80, 80, 81, 82)] == ["1"] * 4
    assert source.requests == 3
    with pytest.raises(NoTokenError, match=r"^cannot get a token: ValueError$"):
        await source.token_at(100)
    source.error = None
    assert await source.token_at(102) == "5"


async def test_a_refused_token_is_replaced_early_but_not_at_once():
    source = Source()
    await source.token_at(0)
    source.cache.renew_soon()
    assert [await source.token_at(now) for now in (9, 10)] == ["1", "2"]
