"""A worker that cannot start says why in one line."""

import json
import socket

import pytest

from tests.harness.site import TOKENS
from worker.local.ports import HOST, free_port


def one_line(done):
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    return line


@pytest.mark.parametrize("name", ["kafka", "database_url", "vault_key"])
def test_a_missing_setting_is_named(site, name):
    line = one_line(site.cli("run", expect=2, **{name: ""}))
    assert f"FAIRSETTLE_{name.upper()} is not set" in line


@pytest.mark.parametrize("command", ["run", "migrate"])
def test_an_unreachable_server_is_named_without_its_password(site, command):
    nobody = f"{HOST}:{free_port()}"
    assert f"Kafka at {nobody}" in one_line(site.cli(command, expect=2, kafka=nobody))
    url = f"postgresql://user:hunter2@{nobody}/db"
    line = one_line(site.cli(command, expect=2, database_url=url))
    assert f"Postgres at {nobody}" in line
    assert "hunter2" not in line


@pytest.mark.parametrize(
    "url", ["hunter2", f"postgresql://u:hun/ter2@{HOST}/db", f"postgresql://u:hun?ter2@{HOST}/db"]
)
def test_a_database_url_that_cannot_be_read_is_not_echoed(site, url):
    line = one_line(site.cli("migrate", expect=2, database_url=url))
    assert "FAIRSETTLE_DATABASE_URL cannot be read" in line
    assert "hun" not in line


def test_a_missing_topic_names_migrate(site):
    line = one_line(site.cli("run", expect=2, topic_payouts="misspelt"))
    assert "the topic misspelt does not exist; run `fairsettle migrate`" in line


def test_a_port_in_use_is_named(site):
    with socket.create_server((HOST, 0)) as taken:
        address = f"{HOST}:{taken.getsockname()[1]}"
        assert f"cannot listen on {address}" in one_line(site.cli("run", expect=2, http=address))


def test_workers_started_together_on_an_empty_database_all_come_up(site):
    site.postgres.drop_database(site.name)
    site.postgres.create_database(site.name)
    for worker in [site.start_worker(ready=False) for _ in range(3)]:
        worker.wait_until(worker.is_ready)
        assert worker.request("GET", "/healthz").status == 200


def test_by_default_only_an_operator_imports_a_seed(site):
    file, created = site.directory / "seeds.jsonl", {"player_id": "p"}
    imported = created | {"server_seed": "ab" * 32}
    file.write_text(json.dumps(imported))
    for setting in ("", "off"):
        worker = site.start_worker(seed_import=setting)
        bodies = created, imported, created | {"server_seed": "a"}
        replies = [worker.request("POST", "/v1/seeds", TOKENS["main"], body) for body in bodies]
        assert [reply.status for reply in replies] == [201, 403, 403]
    assert "SEED_IMPORT is off" in site.ask("seeds", "import", file, expect=2, seed_import="off")
    assert "on, operator, off" in site.ask("seeds", "import", file, expect=2, seed_import="yes")
    assert site.ask("seeds", "import", file)["new"] == 1
