"""Three installations on one Kafka and one Postgres, with only the rights that the docs give."""

import asyncio
import json
import re
from contextlib import ExitStack, closing
from itertools import permutations
from pathlib import Path

import asyncpg
import pytest
from confluent_kafka import KafkaError, admin
from prometheus_client.parser import text_string_to_metric_families

from tests.betting.steps import Reader, announced, in_any_order, post
from tests.harness.kafka_client import KafkaClient
from tests.harness.site import TOKENS, Site
from tests.harness.wallet import Wallet, record
from tests.managed.secured import PASSWORD, SecuredKafka, documented_acls_of
from tests.services.draws.steps import assert_paid_rightly, await_finish, open_draw, ticket
from worker.local.process import holds_within
from worker.settings.installation import DEFAULT_NAMES

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[2] / "docs" / "security.md").read_text()
NAMED = ("acme", "acme-2")  # one starts with the other
BETS = 5


def user(name, job):
    return f"{name}-{job}" if name else job


@pytest.fixture(scope="module")
def broker(kafka_installed, tmp_path_factory):
    with SecuredKafka(tmp_path_factory.mktemp("secured")) as broker:
        acls = [acl for name in NAMED for acl in documented_acls_of(name)]
        scram = admin.ScramCredentialInfo(admin.ScramMechanism.SCRAM_SHA_512, 4096)
        logins = [
            admin.UserScramCredentialUpsertion(name, scram, PASSWORD.encode())
            for name in {acl[0] for acl in acls}
        ]
        client = KafkaClient(broker.bootstrap)
        for created in client.admin.alter_user_scram_credentials(logins).values():
            created.result()
        broker.allow(acls)
        # A broker applies logins and ACLs in order, so it has them all once it shows this topic.
        client.create_topic("applied", 1)
        yield broker
        broker.kill()


@pytest.fixture(scope="module")
def sites(broker, postgres, tmp_path_factory):
    """Each installation, set up by the docs' steps, once its wallet's bets have been settled."""
    sites = {}
    with ExitStack() as stack:
        for name in ("", *NAMED):
            unset = dict.fromkeys(DEFAULT_NAMES, "")
            site = sites[name] = Site(broker, postgres, tmp_path_factory.mktemp("site"), **unset)
            stack.callback(postgres.drop_database, site.name)
            stack.push(site)
            site.wallet = Wallet(seed=name)
            site.configure(installation=name)
            site.topics = site.settings.kafka().topics
            asyncio.run(create_database(postgres, site.name))
            site.configure(**broker.login(user(name, "migrate")), database_url=url(site, "owner"))
            site.ask("migrate", "--grant-to", f"{site.name}_worker")
            site.configure(**broker.login(user(name, "worker")), database_url=url(site, "worker"))
            site.seat(1)
            site.start_worker(ready=False)
            wallet_of(broker, name).send(site.topics.bets, map(record, site.wallet.bets(BETS)))
        for site in sites.values():
            site.drain()
        yield sites


async def create_database(postgres, name):
    steps = re.search(r"```sql\n(.*?)```", PAGE.partition("### Adding one")[2], re.DOTALL)[1]
    connection = await asyncpg.connect(postgres.url())
    try:
        for statement in steps.replace("acme", name).strip().splitlines():
            await connection.execute(statement)
        for role in ("owner", "worker"):
            await connection.execute(f"ALTER ROLE {name}_{role} PASSWORD '{PASSWORD}'")
    finally:
        await connection.close()


def url(site, role, database_of=None):
    address = site.postgres.url((database_of or site).name).rpartition("@")[2]
    return f"postgresql://{site.name}_{role}:{PASSWORD}@{address}"


def wallet_of(broker, name):
    return client_of(broker, user(name, "wallet"))


def client_of(broker, username):
    options = {"security.protocol": "sasl_ssl", "ssl.ca.pem": broker.authority.pem}
    login = {"sasl.username": username, "sasl.password": PASSWORD}
    login["sasl.mechanism"] = "SCRAM-SHA-512"
    return KafkaClient(broker.address("BOTH"), **options, **login)


def consumer_of(broker, name):
    options = {"group.id": f"{name}.wallet" if name else "wallet", "auto.offset.reset": "earliest"}
    return closing(wallet_of(broker, name).consumer(**options))


def receive(consumer, count):
    messages = []
    assert holds_within(
        60, lambda: messages.extend(consumer.consume(9, 0.1)) or messages[count - 1 :]
    )
    return messages


def test_each_wallet_is_paid_by_its_own_installation(broker, sites):
    for name, site in sites.items():
        with consumer_of(broker, name) as consumer:
            for topic in site.topics.outputs:
                assert consumer.list_topics(topic, timeout=60).topics[topic].error is None
            consumer.subscribe(list(site.topics.outputs))
            paid = [json.loads(message.value()) for message in receive(consumer, BETS)]
            consumer.commit(asynchronous=False)
        assert [payout["server_seed_hash"] for payout in paid] == [*site.wallet.seeds] * BETS

        text = site.workers[0].scrape()
        samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
        assert {sample.labels.get("installation") for sample in samples} == {name or None}
        assert sum(s.value for s in samples if s.name == "fairsettle_settlements_total") == BETS
    report = sites["acme"].doctor()
    assert all(report[check].startswith("ok") for check in ("acls", "transactions", "holds"))


def test_a_wallet_can_neither_read_nor_bet_in_another_installation(broker, sites):
    for name, other in permutations(sites, 2):
        theirs = sites[other]
        with consumer_of(broker, name) as consumer:
            for topic in theirs.topics.all:
                found = consumer.list_topics(topic, timeout=60).topics[topic]
                assert found.error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED
            consumer.subscribe([theirs.topics.payouts])
            (refusal, *_) = receive(consumer, 1)
            assert refusal.error().code() == KafkaError.TOPIC_AUTHORIZATION_FAILED

        before, errors = theirs.kafka.ends(theirs.topics.bets), []
        key, bet = record(theirs.wallet.bet())
        producer = wallet_of(broker, name).producer()
        producer.produce(
            theirs.topics.bets, bet, key, on_delivery=lambda error, _, to=errors: to.append(error)
        )
        producer.flush(60)
        assert [error.code() for error in errors] == [KafkaError.TOPIC_AUTHORIZATION_FAILED]
        assert theirs.kafka.ends(theirs.topics.bets) == before


def test_a_workers_logins_open_nothing_of_another_installation(broker, sites):
    ours, theirs = sites["acme"], sites["acme-2"]
    assert "ACLs deny" in theirs.ask("replay", expect=2, kafka_username="acme-worker")
    refused = theirs.ask("alarms", "list", expect=2, database_url=url(ours, "worker", theirs))
    assert "permission denied for database" in refused


def test_anothers_database_is_refused_even_with_its_login(sites):
    for name, other in permutations(sites, 2):
        owner = f"the installation {other!r}" if other else "the unnamed installation"
        theirs = {"database_url": url(sites[other], "owner")}
        for command in (["migrate"], ["replay", "--apply"], ["alarms", "list"]):
            assert f"belongs to {owner}" in sites[name].ask(*command, expect=2, **theirs)
    theirs = {"database_url": url(sites["acme-2"], "worker")}
    assert "belongs to" in sites["acme"].cli("run", expect=2, **theirs).stderr
    assert "belongs to" in sites["acme"].doctor(expect=1, **theirs)["database"]


def test_a_new_database_under_a_name_in_use_holds(broker, postgres, sites, tmp_path):
    theirs = sites["acme-2"]
    theirs.stop_workers()
    unset = dict.fromkeys(DEFAULT_NAMES, "")
    with Site(broker, postgres, tmp_path, installation="acme-2", **unset) as twin:
        theirs.place(theirs.wallet.bets(1))
        worker = twin.start_worker(ready=False)
        worker.wait_until(lambda: {"vault_behind", "ledger_behind"} & {*worker.holds().values()})
        assert twin.sql("SELECT FROM verdicts") == []
    postgres.drop_database(twin.name)
    assert (len(theirs.payouts()), theirs.rejections()) == (BETS, [])


def test_two_brands_share_a_hall_over_http_and_neither_can_see_the_other(broker, sites):
    site, brands = sites["acme"], ("main", "other")
    door, draw = site.workers[0], open_draw(site)
    tickets = [ticket(draw, number) for number in range(6)]
    assert {post(door, each).json["type"] for each in tickets} == {"accepted"}
    site.ask("draws", "close", draw["draw_id"])
    assert_paid_rightly(site, await_finish(site, draw), tickets)

    for brand, rival in permutations(brands):
        fed, token = Reader(brand).catch_up(door), TOKENS[brand]
        assert in_any_order(fed) == in_any_order(announced(site, brand))
        assert sum(event.get("draw_id") == draw["draw_id"] for event in fed) == 6
        theirs = next(each for each in tickets if each["wallet_id"] == rival)
        assert post(door, theirs | {"bet_id": "forged"}, token=token).status == 403
        for path in (f"answers/{rival}", f"bets/{rival}/{theirs['bet_id']}", f"totals/{rival}"):
            assert door.request("GET", f"/v1/{path}", token).status == 403
        # The same id under its own name is a new bet, and tells it nothing of the other's.
        assert post(door, theirs | {"wallet_id": brand}).json["reason"] == "draw_closed"
        shown = door.request("GET", f"/v1/draws/{draw['draw_id']}", token)
        assert (shown.status, rival in shown.text, theirs["player_id"] in shown.text) == (200, 0, 0)

    # A brand needs no right on Kafka, and a login without one gets it nothing.
    with closing(client_of(broker, "stranger").consumer()) as consumer:
        for topic in site.topics.all:
            found = consumer.list_topics(topic, timeout=60).topics[topic]
            assert found.error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED
