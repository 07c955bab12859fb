"""SASL OAUTHBEARER, on a broker that checks each token and ends a session when it expires."""

import asyncio
import re
import time

import pytest

from tests.harness.site import TOKENS, Site
from tests.managed.issuer import Issuer, TokenKafka
from tests.services.history.steps import delete_verdict
from worker.core.errors import UnavailableError
from worker.settings import Settings
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.tokens import tokens_for


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    with Issuer(tmp_path_factory.mktemp("issuer")) as issuer:
        yield issuer


@pytest.fixture(autouse=True)
def afresh(issuer):
    issuer.life_seconds, issuer.reply = 3600, None
    tokens_for.cache_clear()


@pytest.fixture(scope="module")
def site(kafka_installed, issuer, postgres, tmp_path_factory):
    with TokenKafka(tmp_path_factory.mktemp("tokens"), issuer) as broker:
        site = Site(broker, postgres, tmp_path_factory.mktemp("site"))
        site.configure(**broker.settings(), **issuer.settings())
        with site:
            site.seat(3)
            yield site
        broker.kill()


def look_up(site, **settings):
    """With these settings in place of the endpoint's."""

    async def run():
        env = {name: value for name, value in site.env.items() if "OAUTH" not in name}
        env |= {f"FAIRSETTLE_{name.upper()}": str(value) for name, value in settings.items()}
        async with Cluster(Settings(env).kafka()) as cluster:
            return await cluster.topic(site.topics.bets)

    return asyncio.run(run())


def test_a_worker_outlives_its_tokens_and_an_outage_of_their_issuer(site, issuer):
    issuer.life_seconds, first = 3, len(issuer.issued)
    worker = site.start_worker(log_level="debug", timeout_seconds=4)
    bets = []

    def has_renewed_under_load():
        bets.extend(site.place(site.wallet.bets(2)))
        return len(issuer.issued) > first + 2

    worker.wait_until(has_renewed_under_load)
    issuer.reply = 503, "down"
    worker.wait_until(lambda: "token not renewed" in worker.output())
    # It can come to this only once the broker has ended the sessions.
    worker.wait_until(lambda: re.search(r'HTTP 503.*"retrying"', worker.output()))
    assert not worker.is_ready()
    bets += site.place(site.wallet.bets(5))
    issuer.life_seconds, issuer.reply = 3600, None
    site.drain()
    assert worker.request("POST", "/v1/seeds", TOKENS["main"], {"player_id": "p-0"}).status == 201
    site.stop_workers()

    assert sorted(p["bet_id"] for p in site.payouts()) == sorted(bet["bet_id"] for bet in bets)
    assert not site.rejections()
    secrets = ["hush", *(token.rpartition(".")[2] for token in issuer.issued)]
    assert not [secret for secret in secrets if secret in worker.output()]
    assert not re.search(r'"detail": "unexpected', worker.output())

    delete_verdict(site, bets[0]["bet_id"])
    assert site.replay("--apply", "--jobs", 2)["mended"]


def test_doctor_passes_with_one_token_for_all_its_connections(site, issuer):
    before = issuer.requests
    report = site.doctor()
    assert all(report[check].startswith("ok") for check in ("acls", "transactions", "group"))
    assert issuer.requests == before + 1


def test_a_token_file_is_read_again_for_each_connection(site, issuer, tmp_path):
    file = tmp_path / "token"
    settings = {"kafka_oauth_token_file": file, "kafka_oauth_extensions": "logicalCluster=lkc-1"}
    file.write_text(issuer.token(exp=int(time.time()) - 5))
    with pytest.raises(UnavailableError, match="refused the token; check that it has not expired"):
        look_up(site, **settings)
    file.write_text(f"{issuer.token()}\n")
    assert look_up(site, **settings)


def test_a_token_for_another_audience_is_refused_and_not_shown(site, issuer):
    token = issuer.token(aud="another")
    issuer.reply = 200, {"access_token": token}
    with pytest.raises(UnavailableError, match=r"refused the token; .* audience") as refusal:
        look_up(site, **issuer.settings())
    assert token.rpartition(".")[2] not in str(refusal.value)


def test_a_wrong_client_secret_is_named(site):
    error = site.ask("migrate", expect=2, kafka_oauth_client_secret="hush-wrong")
    assert "(invalid_client); check FAIRSETTLE_KAFKA_OAUTH_CLIENT_ID" in error
    assert "hush" not in error


def test_a_password_is_told_that_the_broker_wants_a_token(site):
    with pytest.raises(UnavailableError, match=r"does not offer plain; .*: oauthbearer$"):
        look_up(site, kafka_sasl_mechanism="plain", kafka_username="a", kafka_password="b")


def test_an_aws_token_reaches_the_broker_and_its_refusal_is_explained(site, made_up_aws):
    with pytest.raises(UnavailableError, match="refused the AWS identity"):
        look_up(site, kafka_sasl_mechanism="aws-msk-iam", kafka_aws_region="eu-west-1")
