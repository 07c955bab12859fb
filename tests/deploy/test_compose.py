"""What docker-compose.yml says. test_compose_runs.py runs it."""

import re
from pathlib import Path, PurePosixPath

import pytest

from tests.deploy.containers import DOCKERFILE, ROOT, instructions
from worker.settings import Settings


@pytest.fixture(scope="module")
def services(compose):
    return compose()


def mounts(service):
    return service.get("volumes", [])


def source(service, path):
    """The volume or the host's file that a path in the container leads to."""
    (mount,) = (m for m in mounts(service) if PurePosixPath(path).is_relative_to(m["target"]))
    return Path(mount["source"], PurePosixPath(path).relative_to(mount["target"]))


def test_images_are_pinned(services):
    images = [service["image"] for service in services.values() if "build" not in service]
    assert [image for image in images if not re.search(r":v?\d+\.\d+", image)] == []
    assert re.search(r"^ARG PYTHON=\d+\.\d+\.\d+$", DOCKERFILE, re.MULTILINE)


def test_our_image_is_not_root_and_is_built_from_files_that_are_let_in():
    assert instructions("USER") == ["10001:10001"]
    let_in = set(re.findall(r"^!(.*)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    copied = " ".join(re.findall(r"^COPY (?!--from)(.*) \S+$", DOCKERFILE, re.MULTILINE)).split()
    assert set(copied) == let_in
    assert all((ROOT / name).exists() for name in copied)


def test_ports_are_on_loopback(services):
    assert {p["host_ip"] for s in services.values() for p in s.get("ports", [])} == {"127.0.0.1"}


def test_kafka_advertises_the_port_that_it_is_published_on(compose):
    kafka = compose(KAFKA_PORT="29092")["kafka"]
    assert [(port["published"], port["target"]) for port in kafka["ports"]] == [("29092", 9092)]
    assert "HOST://127.0.0.1:29092" in kafka["environment"]["KAFKA_ADVERTISED_LISTENERS"]


def test_a_name_turns_the_public_log_on_in_a_volume(compose, services):
    assert Settings(services["worker"]["environment"]).transparency() is None
    key = "witness.example/w1+0ad7d35e+BIqI4910CfGV/VLbLTy6XXLKZwm/HZQSG/N0iAG0D29c"
    given = {"TRANSPARENCY_ORIGIN": "example.com/log", "WITNESSES": f"{key} https://w1.example"}
    worker = compose(**given)["worker"]
    log = Settings(worker["environment"]).transparency()
    assert (log.origin, log.witness_keys) == ("example.com/log", [key])
    assert source(worker, log.url) == Path("public-log")


def test_every_server_has_a_health_check(services):
    unchecked = {name for name, service in services.items() if "healthcheck" not in service}
    assert unchecked == {"secrets", "migrate", "wallet"}


def test_no_secret_is_written_in_the_file(services):
    names = {name for service in services.values() for name in service.get("environment", {})}
    secret = {name for name in names if re.search("PASSWORD|TOKEN|KEY|DATABASE_URL", name)}
    assert secret
    assert [name for name in secret if not name.endswith("_FILE")] == []


def test_each_secret_reaches_only_those_who_need_it(services):
    readers = {
        volume["source"]: {
            name
            for name, service in services.items()
            if name != "secrets" and any(m["source"] == volume["source"] for m in mounts(service))
        }
        for volume in mounts(services["secrets"])
        if volume["type"] == "volume"
    }
    assert readers == {
        "database-secrets": {"postgres", "migrate", "worker"},
        "worker-secrets": {"worker"},
        "wallet-secrets": {"wallet"},
        "grafana-secrets": {"grafana"},
        "public-log": {"worker"},
    }


def test_grafanas_provisioning_finds_its_variables_and_dashboards(services):
    grafana = services["grafana"]
    env = grafana["environment"]
    for kind in ("datasources", "dashboards"):
        (file,) = source(grafana, f"/etc/grafana/provisioning/{kind}").glob("*.yml")
        (variable,) = re.findall(r"\$(\w+)", file.read_text())
        assert variable in env
    home = source(grafana, env["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])
    assert home in source(grafana, env["FAIRSETTLE_DASHBOARDS"]).glob("*.json")
