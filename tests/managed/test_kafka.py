"""Kafka over TLS and SASL, with no rights but those that the docs list."""

import asyncio
import json
import signal
from contextlib import closing

import pytest

from tests.harness.site import TOKENS, Site
from tests.harness.wallet import record, sha256
from tests.managed.certificates import Authority
from tests.managed.secured import PASSWORD, SecuredKafka, documented_acls
from tests.services.history.steps import delete_verdict
from worker.core.errors import UnavailableError
from worker.local.process import holds_within
from worker.settings import Settings
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.publisher import Publisher
from worker.stores.kafka.survey import missing_acls, topic_flaws

DEFAULT_NAMES = dict.fromkeys(
    ("group", *(f"topic_{t}" for t in ("bets", "payouts", "rejected", "seeds", "games"))), ""
)
NO_LOGIN = {"kafka_sasl_mechanism": "", "kafka_username": "", "kafka_password": ""}
PLAINTEXT = NO_LOGIN | {"kafka_security": "plaintext", "kafka_ca": ""}
TLS_ALONE = NO_LOGIN | {"kafka_security": "ssl"}
SASL_ALONE = {"kafka_security": "sasl_plaintext", "kafka_ca": ""}


@pytest.fixture(scope="module")
def broker(kafka_installed, tmp_path_factory):
    with SecuredKafka(tmp_path_factory.mktemp("secured")) as broker:
        yield broker


@pytest.fixture(scope="module")
def site(broker, postgres, tmp_path_factory):
    site = Site(broker, postgres, tmp_path_factory.mktemp("site"), **DEFAULT_NAMES)
    # A broker takes a moment to apply logins and ACLs, and the wallet's group is the last of them.
    site.configure(**broker.login("migrate"))
    wallet = {"kafka_username": "wallet", "kafka_sasl_mechanism": "plain", "group": "wallet"}
    assert holds_within(60, lambda: "Read on the group wallet" not in lacking(site, **wallet))
    with site:
        site.configure(kafka_username="worker")
        site.seat(3)
        yield site


def on_cluster(site, work, **settings):
    async def run():
        env = site.env | {f"FAIRSETTLE_{name.upper()}": value for name, value in settings.items()}
        async with Cluster(Settings(env).kafka()) as cluster:
            return await work(cluster)

    return asyncio.run(run())


def lacking(site, **settings):
    return on_cluster(site, missing_acls, **settings)


def look_up(site, **settings):
    return on_cluster(site, lambda cluster: cluster.topic("bets.placed"), **settings)


def test_the_listed_acls_are_enough(broker, site):
    worker, wallet = site.start_worker(), broker.client("wallet")
    seed = worker.request("POST", "/v1/seeds", TOKENS["main"], {"player_id": "p-0"}).json
    bet = site.wallet.bet("p-0", server_seed_hash=seed["server_seed_hash"])
    bets = [bet, *site.wallet.bets(20), site.wallet.bet(game="roulette")]
    wallet.send("bets.placed", map(record, bets))
    site.drain()

    answered = []
    options = {"group.id": "wallet", "auto.offset.reset": "earliest"}
    with closing(wallet.consumer(**options)) as consumer:

        def has_every_answer():
            answered.extend(json.loads(m.value())["bet_id"] for m in consumer.consume(100, 0.1))
            return {bet["bet_id"] for bet in bets} <= set(answered)

        consumer.subscribe(["bets.payouts", "bets.rejected"])
        assert holds_within(60, has_every_answer)
        consumer.commit(asynchronous=False)

    path = f"/v1/seeds/{seed['server_seed_hash']}/reveal"
    secret = worker.request("POST", path, TOKENS["main"]).json["server_seed"]
    assert sha256(secret) == seed["server_seed_hash"]
    report = site.doctor()
    checks = ("topics", "retention", "acls", "transactions", "group", "holds")
    assert all(report[check].startswith("ok") for check in checks)
    assert report["space"].startswith("skipped")
    site.stop_workers()
    assert "ACLs deny" not in worker.output()

    delete_verdict(site, bet["bet_id"])
    site.place(site.wallet.bets(1))
    site.kafka.move_offsets("fairsettle", "bets.placed", site.kafka.ends("bets.placed"))
    summary = site.replay("--apply", "--jobs", 2)
    assert len(summary["mended"]) >= 2
    assert len(site.payouts()) == len(site.sql("SELECT FROM settlements")) == 22


def test_a_missing_acl_is_named_and_costs_no_bet(broker, site):
    before, refused = len(site.payouts()), len(site.rejections())
    needed = {
        ("group", "fairsettle", "Read"): "Read on the group fairsettle",
        ("transactional id", "fairsettle.bets.placed.*", "Write"): (
            "Write on transactional ids that start fairsettle.bets.placed."
        ),
        ("topic", "bets.payouts", "Write"): "Write on the topic bets.payouts",
    }
    broker.revoke([("worker", *acl) for acl in needed])
    assert holds_within(60, lambda: set(lacking(site)) == set(needed.values()))
    assert all(mend in site.doctor(expect=1)["acls"] for mend in needed.values())
    bets = site.place(site.wallet.bets(10))
    worker = site.start_worker(ready=False, log_level="debug")
    for acl, mend in needed.items():
        worker.wait_until(lambda mend=mend: f"deny that; grant {mend}" in worker.output(), 20)
        assert len(site.payouts()) == before
        broker.allow([("worker", *acl)])
    site.drain()
    site.stop_workers()
    paid = [payout["bet_id"] for payout in site.payouts()]
    assert len(paid) == len(set(paid)) == before + len(bets)
    assert len(site.rejections()) == refused
    assert PASSWORD not in worker.output()


def test_a_user_with_no_rights_is_told_the_first(site):
    error = site.ask("migrate", expect=2, kafka_username="stranger")
    assert "grant Describe on the topic bets.placed" in error


def test_hidden_topic_settings_are_only_a_warning(broker, site):
    hiding = [acl for acl in documented_acls() if acl[0::3] == ("migrate", "DescribeConfigs")]
    broker.revoke(hiding)
    assert holds_within(
        60, lambda: len(on_cluster(site, topic_flaws, kafka_username="migrate")) == 10
    )
    warnings = site.ask("migrate", kafka_username="migrate")["warnings"]
    assert all("grant DescribeConfigs" in warning for warning in warnings)
    assert len(warnings) == 10
    assert "unchecked" in site.doctor(1, kafka_username="migrate")["topics"]
    broker.allow(hiding)


@pytest.mark.parametrize("mechanism", ["plain", "scram-sha-256", "scram-sha-512"])
def test_each_mechanism_lets_in_the_right_password_alone(site, mechanism):
    assert look_up(site, kafka_sasl_mechanism=mechanism)
    with pytest.raises(UnavailableError, match=r"refused the login; check .*PASSWORD") as refusal:
        look_up(site, kafka_sasl_mechanism=mechanism, kafka_password="hush-wrong")
    assert "hush" not in str(refusal.value)


def test_sasl_without_tls(broker, site):
    assert look_up(
        site, kafka=broker.address("SASL"), kafka_sasl_mechanism="scram-sha-256", **SASL_ALONE
    )


def test_a_client_certificate_is_a_login(broker, site):
    certificate, key = broker.authority.issue("worker")
    settings = TLS_ALONE | {"kafka": broker.address("MUTUAL")}
    assert lacking(site, **settings, kafka_cert=certificate, kafka_key=key) == []
    certificate, key = Authority("another").issue("worker")
    with pytest.raises(UnavailableError, match="wants a client certificate"):
        look_up(site, **settings, kafka_cert=certificate, kafka_key=key)


@pytest.mark.parametrize(
    ("listener", "settings", "problem"),
    [
        ("BOTH", {"kafka_ca": ""}, "is not trusted .*; set FAIRSETTLE_KAFKA_CA"),
        ("BOTH", {"kafka_ca": Authority("another").pem}, "is not trusted"),
        ("MISNAMED", TLS_ALONE, "is not for the name 127.0.0.1"),
        ("BOTH", PLAINTEXT, "not plaintext; set FAIRSETTLE_KAFKA_SECURITY=sasl_ssl"),
        ("BOTH", TLS_ALONE, "not ssl; set FAIRSETTLE_KAFKA_SECURITY=sasl_ssl"),
        ("MISNAMED", PLAINTEXT, "not plaintext; set FAIRSETTLE_KAFKA_SECURITY=ssl"),
        ("SASL", {}, "not sasl_ssl; set FAIRSETTLE_KAFKA_SECURITY=sasl_plaintext"),
        ("SASL", SASL_ALONE, "does not offer scram-sha-512; .*: scram-sha-256$"),
        ("MUTUAL", TLS_ALONE, "wants a client certificate; set FAIRSETTLE_KAFKA_CERT"),
        ("MUTUAL", PLAINTEXT, "set FAIRSETTLE_KAFKA_SECURITY to ssl"),
        (None, SASL_ALONE, "set FAIRSETTLE_KAFKA_SECURITY=plaintext"),
    ],
)
def test_a_refused_connection_names_its_cause(broker, site, listener, settings, problem):
    address = broker.address(listener) if listener else broker.bootstrap
    with pytest.raises(UnavailableError, match=problem):
        look_up(site, kafka=address, **settings)


def test_a_wrong_advertised_name_is_told_from_a_wrong_bootstrap(broker, site):
    address = broker.address("MISNAMED")
    problem = f"advertises a broker at {address}, and there its certificate is not for"
    with pytest.raises(UnavailableError, match=problem):
        look_up(site, kafka=address.replace("127.0.0.1", "localhost"), **TLS_ALONE)


def test_a_frozen_broker_does_not_hold_up_or_cancel_a_close(broker, site):
    async def close_while_frozen(cluster):
        publisher = Publisher(cluster.settings, "games.defined")
        await publisher.publish([("not a game", b"")])
        await cluster.topic("bets.placed")
        broker.nodes[0].process.send_signal(signal.SIGSTOP)
        try:
            async with asyncio.timeout(10):  # TLS alone would wait for 30 s
                await asyncio.gather(publisher.aclose(), cluster.__aexit__())
        finally:
            broker.nodes[0].process.send_signal(signal.SIGCONT)

    on_cluster(site, close_while_frozen)


def test_migrate_adds_the_output_partitions_that_a_worker_may_not(site):
    site.kafka.add_partitions("bets.placed", 3)
    assert "failed: bets.payouts has 2 of the 3 partitions" in site.doctor(expect=1)["topics"]
    assert "grant Alter on the topic bets.payouts" in site.ask("migrate", expect=2)
    site.ask("migrate", kafka_username="migrate")
    assert site.doctor()["topics"].startswith("ok")


def test_migrate_gives_the_command_for_a_topic_that_it_may_not_correct(broker, site):
    site.kafka.configure("bets.placed", "message.timestamp.type", "CreateTime")
    error = site.ask("migrate", expect=2, kafka_username="migrate")
    assert "grant AlterConfigs on the topic bets.placed" in error
    assert (
        "--alter --entity-type topics --entity-name bets.placed "
        "--add-config message.timestamp.type=LogAppendTime"
    ) in error

    broker.allow([("migrate", "topic", "bets.placed", "AlterConfigs")])
    assert holds_within(
        60, lambda: site.cli("migrate", expect=None, kafka_username="migrate").returncode == 0
    )
    assert site.kafka.setting("bets.placed", "message.timestamp.type") == "LogAppendTime"
