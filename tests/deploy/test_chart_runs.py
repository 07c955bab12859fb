"""The chart's migration job, worker and archive job, started as their pods say."""

import re
from contextlib import suppress
from secrets import token_hex

import pytest

from tests.betting.steps import new_bet, post
from tests.deploy.containers import ENTRYPOINT, IMAGE_ENV, ROOT, Container, Network
from tests.harness.public_log import ORIGIN, ask_receipt
from tests.harness.site import TOKENS, Site
from tests.harness.worker import Worker

SECRET = ("DATABASE_URL", "VAULT_KEY", "WALLET_TOKENS", "OPERATOR_TOKENS")
PASSWORD = token_hex(16)
GAME = ROOT / "examples/games/bingo30.v1.toml"


def create(workload, network, directory, secrets, config_maps):
    spec = workload["spec"]["template"]["spec"]
    (described,) = spec["containers"]
    env = IMAGE_ENV | {each["name"]: each["value"] for each in described["env"]}
    name = described["name"]
    container = Container(name, network, directory / name, ENTRYPOINT + described["args"], env)
    volumes = {volume["name"]: volume for volume in spec["volumes"]}
    for mount in described["volumeMounts"]:
        volume = volumes[mount["name"]]
        files = {
            item["path"]: secrets[source["secret"]["name"]][item["key"]]
            for source in volume.get("projected", {}).get("sources", [])
            for item in source["secret"]["items"]
        }
        if "configMap" in volume:
            files = config_maps[volume["configMap"]["name"]]
        if "persistentVolumeClaim" in volume:
            claim = directory / volume["persistentVolumeClaim"]["claimName"]
            claim.mkdir(exist_ok=True)
            container.path(mount["mountPath"]).symlink_to(claim)
        for path, text in files.items():
            container.path(f"{mount['mountPath']}/{path}").write_text(text)
    return container, described


@pytest.fixture
def site(kafka, postgres, tmp_path):
    """With an empty database, no topic, and a role of the site's name that has no rights yet."""
    site = Site(kafka, postgres, tmp_path)
    postgres.create_database(site.name)
    site.script(f"CREATE ROLE {site.name} LOGIN PASSWORD '{PASSWORD}'")
    yield site
    site.remove()


def test_the_job_prepares_what_the_worker_settles_on(helm, site, tmp_path):
    settings = {name.removeprefix("FAIRSETTLE_"): value for name, value in site.env.items()}
    secrets = {"fairsettle": {n.lower().replace("_", "-"): settings.pop(n) for n in SECRET}}
    owner = secrets["fairsettle"]["database-url"]
    secrets["owner"] = {"url": owner}
    secrets["fairsettle"]["database-url"] = re.sub("//.*@", f"//{site.name}:{PASSWORD}@", owner)
    objects = helm(
        settings=settings,
        migration={
            "secrets": {"DATABASE_URL": {"name": "owner", "key": "url"}},
            "grantTo": site.name,
        },
        archive={"schedule": "@daily", "volumeClaim": "old-bets", "olderThan": "0s"},
        transparency={"origin": ORIGIN, "volumeClaim": "log"},
        games={GAME.name: GAME.read_text()},
        monitoring={"enabled": True},
        api={"replicas": 1},
        autoscaling={"enabled": True, "prometheusUrl": "http://prometheus:9090"},
    )
    config_maps = {each["metadata"]["name"]: each["data"] for each in objects["ConfigMap"]}
    network = Network([], outside=[settings["KAFKA"]])

    # A hook runs before the release has any ConfigMap.
    job, _ = create(objects["Job"][0], network, tmp_path, secrets, {})
    job.process().run()

    pod, described = create(objects["Deployment"][0], network, tmp_path, secrets, config_maps)
    ports = {port["name"]: port["containerPort"] for port in described["ports"]}

    def get(port, path, token=None):
        client = Worker({"FAIRSETTLE_HTTP": network.address(pod.name, ports[port])}, None)
        return client.request("GET", path, token)

    def passes(probe):
        with suppress(OSError):
            return get(**described[probe]["httpGet"]).status == 200

    with pod.process() as worker:
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            worker.wait_until(lambda probe=probe: passes(probe), 60)
        site.seat(1)
        (bet,) = site.place([site.wallet.bet(game="bingo30.v1")])
        worker.wait_until(site.payouts)

        service = objects["Service"][0]["spec"]["ports"][0]["targetPort"]
        answer = get(service, f"/v1/bets/main/{bet['bet_id']}", TOKENS["main"]).json
        assert (answer["type"], answer["game"]) == ("payout", "bingo30.v1")

        api, _ = create(objects["Deployment"][1], network, tmp_path, secrets, config_maps)
        door = Worker({"FAIRSETTLE_HTTP": network.address(api.name, ports[service])}, None)
        with api.process() as server:
            server.wait_until(door.is_ready, 60)
            assert post(door, new_bet(site)).json["type"] == "payout"
            server.wait_until(lambda: ask_receipt(door, bet["bet_id"]).status != 202)
            assert ask_receipt(door, bet["bet_id"]).json["event"]["game"] == "bingo30.v1"

        site.drain()
        scheduled = objects["CronJob"][0]["spec"]["jobTemplate"]
        create(scheduled, network, tmp_path, secrets, config_maps)[0].process().run()
        assert not site.sql("SELECT FROM verdicts")
        assert get(service, f"/v1/bets/main/{bet['bet_id']}", TOKENS["main"]).json == answer

        scraped = objects["PodMonitor"][0]["spec"]["podMetricsEndpoints"][0]
        query = objects["ScaledObject"][0]["spec"]["triggers"][0]["metadata"]["query"]
        metrics = get(scraped["port"], scraped["path"]).text
        assert set(re.findall(r"fairsettle_\w+", query)) <= set(re.findall(r"TYPE (\w+)", metrics))
        assert not pod.succeeds([*ENTRYPOINT, "doctor"])
        cap = ["--currency", answer["currency"], "--max-win", "1000000", "--reason", "launch"]
        assert pod.succeeds([*ENTRYPOINT, "limits", "set", *cap])
        assert pod.succeeds([*ENTRYPOINT, "doctor"])
        assert pod.succeeds([*ENTRYPOINT, "transparency", "check"])
        assert (tmp_path / "log/checkpoint").read_text().startswith(ORIGIN)
        assert worker.stop() == 0
