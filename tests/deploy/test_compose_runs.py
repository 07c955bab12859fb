"""The services of docker-compose.yml, each started with its own command and settings."""

import json
import re
import shutil
import socket
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.deploy.containers import CMD, ENTRYPOINT, IMAGE_ENV, ROOT, Container, Network
from tests.harness.kafka_client import KafkaClient
from tests.harness.public_log import ORIGIN, checkpoint, entries
from worker.local import postgres as local_postgres
from worker.local.kafka_jars import find_kafka_jars
from worker.local.programs import find_program


def create(name, service, network, directory):
    command, env = service["command"] or [], service.get("environment", {})
    if "build" in service:
        command, env = (service["entrypoint"] or ENTRYPOINT) + (command or CMD), IMAGE_ENV | env
    container = Container(name, network, directory / "containers" / name, command, env)
    for mount in service["volumes"]:
        target = container.path(mount["target"])
        if mount["type"] == "volume":
            (volume := directory / "volumes" / mount["source"]).mkdir(parents=True, exist_ok=True)
            target.symlink_to(volume)
        elif Path(mount["source"]).is_dir():
            shutil.copytree(mount["source"], target)
        else:
            target.write_text(network.translate(Path(mount["source"]).read_text(), name))
    return container


def broker(container):
    """Formatted by the class with which the image turns KAFKA_* variables into settings."""
    config = container.path("/config")
    config.mkdir()
    java = [find_program("java"), "-cp", find_kafka_jars() / "*", "-XX:TieredStopAtLevel=1"]
    java += ["-Xmx1g", "-XX:-UsePerfData", "-Djava.io.tmpdir=."]
    folders = ["-D", container.root, "-M", container.root, "-F", config]
    container.process(*java, "kafka.docker.KafkaDockerWrapper", "setup", *folders).run()
    return container.process(*java, "kafka.Kafka", config / "server.properties")


def database(container, directory):
    """A server with the user, database and password that the image would be given."""
    env = container.env
    assert env["POSTGRES_USER"] == local_postgres.USER
    assert env["POSTGRES_DB"] == local_postgres.DATABASE
    directory.mkdir()
    (directory / "password").write_text(Path(env["POSTGRES_PASSWORD_FILE"]).read_text().strip())
    (directory / "port").write_text(str(container.network.ports["postgres", 5432]))
    return local_postgres.Postgres(directory)


@pytest.fixture(scope="module")
def stack(compose, kafka_installed, prometheus_installed, tmp_path_factory):
    services, directory = compose(TRANSPARENCY_ORIGIN=ORIGIN), tmp_path_factory.mktemp("compose")
    network = Network(services)
    containers = {name: create(name, each, network, directory) for name, each in services.items()}

    def healthy(name, **env):
        kind, *command = services[name]["healthcheck"]["test"]
        assert kind == "CMD"
        return containers[name].succeeds(command, **env)

    with ExitStack() as running:

        def start(process):
            running.callback(process.kill)
            process.start()
            return process

        kafka = start(broker(containers["kafka"]))
        start(containers["prometheus"].process(find_program("prometheus")))
        containers["secrets"].process().run()

        postgres = running.enter_context(database(containers["postgres"], directory / "postgres"))
        tools = str(postgres.program("pg_isready").parent)
        assert healthy("postgres", PATH=tools, PGPORT=str(postgres.port))

        bootstrap = network.address("kafka", 9092)  # as a wallet on the host would
        client = KafkaClient(bootstrap)
        kafka.wait_until(lambda: accepts(bootstrap))
        containers["migrate"].process().run()

        assert not healthy("worker")
        worker = start(containers["worker"].process())
        worker.wait_until(lambda: healthy("worker"))
        wallet = start(containers["wallet"].process())
        wallet.wait_until(lambda: any(client.ends("bets.payouts").values()))
        yield SimpleNamespace(
            services=services,
            containers=containers,
            network=network,
            volumes=directory / "volumes",
            kafka=client,
            wallet=wallet,
        )


def accepts(address):
    host, port = address.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def call(stack, service, path, token="", body=None):
    """Through the port that the service publishes."""
    (port,) = stack.services[service]["ports"]
    url = f"http://{stack.network.address(service, port['target'])}{path}"
    request = Request(url, body and json.dumps(body).encode(), {"Authorization": f"Bearer {token}"})
    with build_opener(ProxyHandler({})).open(request, timeout=30) as response:
        return json.load(response)


def documented_secret(stack, name):
    """By the command that the manual gives for it."""
    manual = (ROOT / "docs/deployment.md").read_text()
    ((service, path),) = re.findall(rf"docker compose exec (\w+) cat (\S+/{name})", manual)
    return stack.containers[service].path(path).read_text().strip()


def test_the_demo_wallets_bets_are_paid(stack):
    stack.wallet.wait_until(lambda: len(stack.kafka.read("bets.payouts")) >= 40)
    payout = json.loads(stack.kafka.read("bets.payouts")[0].value)
    operator = documented_secret(stack, "operator-token")
    recorded = call(stack, "worker", f"/v1/bets/demo/{payout['bet_id']}", operator)
    assert recorded["event_id"] == payout["event_id"]
    assert stack.kafka.read("bets.rejected") == []


def test_a_developers_wallet_has_a_token_of_its_own(stack):
    tokens = dict(line.split("=") for line in documented_secret(stack, "wallet-tokens").split())
    assert call(stack, "worker", "/v1/seeds", tokens["main"], {"player_id": "p-1"})["commitment"]


def test_what_is_called_or_published_listens_beyond_its_container(stack):
    published = {
        (name, port["target"])
        for name, service in stack.services.items()
        for port in service.get("ports", [])
    }
    assert stack.containers["grafana"].env  # notes whom it would call
    by_default = {("postgres", 5432), ("grafana", 3000)}
    assert (stack.network.called | published) - stack.network.open == by_default


def test_kafkas_data_is_on_its_volume(stack):
    assert list((stack.volumes / "kafka-data").glob("bets.placed-*/*.log"))


def test_the_public_log_is_on_its_volume(stack):
    folder = stack.volumes / "public-log"
    assert folder.stat().st_mode & 0o007 == 0o007  # root owns it, and the worker is not root
    stack.wallet.wait_until((folder / "checkpoint").exists)
    stack.wallet.wait_until(lambda: any(entry.startswith(b"V") for entry in entries(folder)))
    assert checkpoint(folder).startswith(f"{ORIGIN}\n")


def test_prometheus_has_the_rules_and_scrapes_the_worker(stack):
    def targets():
        found = call(stack, "prometheus", "/api/v1/targets")["data"]["activeTargets"]
        return [(target["labels"]["job"], target["scrapeUrl"]) for target in found]

    stack.wallet.wait_until(targets)
    assert targets() == [("fairsettle", f"http://{stack.network.address('worker', 9464)}/metrics")]
    groups = call(stack, "prometheus", "/api/v1/rules")["data"]["groups"]
    shipped = {file.name for file in ROOT.glob("deploy/prometheus/rules/*")}
    assert {Path(group["file"]).name for group in groups} == shipped


def test_grafanas_secrets_are_made(stack):
    env = stack.containers["grafana"].env
    made = {Path(path).read_text().strip() for name, path in env.items() if name.endswith("__FILE")}
    assert len(made) == 2
    assert documented_secret(stack, "admin-password") in made


def test_secrets_are_readable_last_and_differ_between_installations(stack, tmp_path):
    def files(volumes):
        return {file.relative_to(volumes): file.read_text() for file in volumes.glob("*-secrets/*")}

    before = files(stack.volumes)
    stack.containers["secrets"].process().run()
    assert files(stack.volumes) == before
    assert all((stack.volumes / file).stat().st_mode & 0o004 for file in before)

    create("secrets", stack.services["secrets"], stack.network, tmp_path).process().run()
    other = files(tmp_path / "volumes")
    assert other.keys() == before.keys()
    assert [file for file in before if before[file] == other[file]] == []
