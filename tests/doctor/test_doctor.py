import asyncio
import json
import secrets
import shutil
import socket
import sys
import time
from pathlib import Path

import pytest

from tests.harness.site import TOKENS, Site
from tests.services.history.steps import play, state
from worker.cli import main
from worker.core.errors import FairsettleError
from worker.doctor import examine, process
from worker.doctor.postgres import check_disk
from worker.doctor.report import CHECKS, KAFKA_CHECKS
from worker.local.ports import HOST, free_port
from worker.local.process import holds_within
from worker.stores.kafka import diagnosis, metadata


@pytest.fixture(scope="module")
def site(kafka, postgres, tmp_path_factory):
    """It has settled some bets. Each test leaves it as it was."""
    with Site(kafka, postgres, tmp_path_factory.mktemp("site")) as site:
        site.start_worker()
        play(site)
        site.stop_workers()
        for (currency,) in site.sql("SELECT DISTINCT currency FROM settlements"):
            site.ask("limits", "set", "--currency", currency, "--max-win", 10**9, "--reason", "-")
        site.ask("limits", "currencies", "EUR", "--reason", "-")
        yield site
    site.remove()


def having(status, report):
    return {check for check, text in report.items() if f"{status}: " in text}


def test_a_sound_site_passes_unchanged_and_shows_no_secret(site):
    site.seat(1)  # a worker's check of the vault would now move a mark

    def everything():
        return state(site), site.sql("SELECT * FROM topic_marks, partitions ORDER BY 1, 6")

    before = everything()
    done = site.cli("doctor")
    assert everything() == before
    lines = {line.split()[1]: line.split()[0] for line in done.stdout.splitlines()}
    assert list(lines) == list(CHECKS)
    assert lines.pop("broker") == "warning"  # it is the only one
    assert lines.pop("controls") == "warning"
    assert "a stake of 0.01 EUR returns 82.36%" in " ".join(done.stdout.split())
    assert {status for check, status in lines.items() if check != "kernel"} == {"ok"}
    password = site.postgres.url().split(":")[2].split("@")[0]
    for secret in (password, site.env["FAIRSETTLE_VAULT_KEY"], *TOKENS.values()):
        assert secret not in done.stdout + done.stderr


def test_every_bad_setting_is_listed_at_once(site):
    bad = {"kafka": "", "database_url": "", "vault_key": "hush", "batch_size": 0}
    report = site.doctor(1, **bad, kafka_pasword="hush", wallet_tokens="", stake_limits="EUR")
    for name in ("KAFKA is not", "DATABASE_URL is not", "BATCH_SIZE", "STAKE_LIMITS"):
        assert f"failed: FAIRSETTLE_{name}" in report["settings"]
    assert "did you mean FAIRSETTLE_KAFKA_PASSWORD?" in report["settings"]
    assert "set FAIRSETTLE_WALLET_TOKENS" in report["tokens"]
    assert having("failed", report) == {"settings", "key"}
    assert having("skipped", report) == set(CHECKS) - {
        "settings",
        "tokens",
        "kernel",
        "monitor",
        "key",
    }
    assert "hush" not in str(report)


def test_a_server_that_is_down_skips_only_what_needs_it(site):
    nobody = f"{HOST}:{free_port()}"
    report = site.doctor(1, kafka=nobody)
    assert "connection refused; check the brokers" in report["broker"]
    needing_kafka = {*KAFKA_CHECKS, "controls", "caps", "holds", "archive", "draws", "registry"}
    needing_kafka.add("transparency")
    assert having("skipped", report) == needing_kafka - {"broker"}
    report = site.doctor(1, database_url=f"postgresql://user:hush@{nobody}/db")
    assert having("failed", report) == {"database"}
    assert having("skipped", report) == {
        "controls",
        "caps",
        "durability",
        "disk",
        "schema",
        "grants",
        "key",
        "seeds",
        "holds",
        "archive",
        "draws",
        "registry",
        "transparency",
    }
    assert "hush" not in str(report)


def test_servers_that_never_answer_are_not_waited_for_long(site, monkeypatch):
    monkeypatch.setattr(examine, "_TIMEOUT_SECONDS", 1)
    monkeypatch.setattr(diagnosis, "_CONNECTION_SECONDS", 0.3)
    with socket.create_server((HOST, 0)) as silent:
        address, started = f"{HOST}:{silent.getsockname()[1]}", time.monotonic()
        report = site.doctor(1, kafka=address, database_url=f"postgresql://user@{address}/db")
    assert time.monotonic() - started < 10  # what a worker would wait for Postgres alone
    assert all("no answer in time" in report[check] for check in ("broker", "database"))


def test_an_empty_database_is_left_empty(site, database_url):
    for _ in range(2):
        report = site.doctor(1, database_url=database_url)
        assert "version 0 of" in report["schema"]
        assert having("skipped", report) == {
            "grants",
            "key",
            "seeds",
            "controls",
            "caps",
            "holds",
            "archive",
            "draws",
            "registry",
            "transparency",
        }


def test_a_lost_database_is_a_hold(site, database_url):
    site.ask("migrate", database_url=database_url)
    holds = site.doctor(1, database_url=database_url)["holds"]
    assert "failed: ledger_behind" in holds
    assert "failed: vault_behind" in holds


@pytest.mark.parametrize(
    ("change", "undo", "reason"),
    [
        ("mending = true", "mending = false", "replay_unfinished"),
        ("topic_id = 'x' || topic_id", "topic_id = substr(topic_id, 2)", "topic_recreated"),
        ("recorded = recorded + 9", "recorded = recorded - 9", "log_truncated"),
        (
            "payouts_position = payouts_position + 9",
            "payouts_position = payouts_position - 9",
            "log_truncated",
        ),
    ],
)
def test_a_partition_that_would_hold_is_found(site, change, undo, reason):
    site.script(f"UPDATE partitions SET {change} WHERE partition = 1")
    try:
        assert site.doctor(1)["holds"].startswith(f"failed: {reason}")
    finally:
        site.script(f"UPDATE partitions SET {undo} WHERE partition = 1")


def test_skipped_bets_are_found(site):
    group = f"{site.name}.ahead"
    site.kafka.move_offsets(group, site.topics.bets, {0: 1000})
    assert site.doctor(1, group=group)["holds"].startswith("failed: offsets_ahead")


def test_a_wrong_key_fails_and_an_unfinished_rotation_warns(site):
    new, old = secrets.token_hex(32), site.env["FAIRSETTLE_VAULT_KEY"]
    assert having("failed", site.doctor(1, vault_key=new)) == {"key"}
    key = site.doctor(vault_key=f"{new},{old}")["key"]
    assert key.startswith("warning")
    assert key.endswith("run `fairsettle seeds rekey`")


def test_the_python_draw_is_a_warning(site, monkeypatch):
    monkeypatch.setattr(process, "ENGINE_NAME", "python")
    assert site.doctor()["kernel"].startswith("warning: the C kernel was not built")


def test_a_table_that_a_crash_would_empty_fails(site):
    site.script("ALTER TABLE partitions SET UNLOGGED")
    try:
        assert "ALTER TABLE partitions SET LOGGED" in site.doctor(1)["durability"]
    finally:
        site.script("ALTER TABLE partitions SET LOGGED")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="only Linux has /dev/full")
async def test_a_full_disk_fails(database):
    async with database.transaction() as tx:
        home, pid = await tx.fetchrow("SELECT current_setting('data_directory'), pg_backend_pid()")
    assert [finding.status async for finding in check_disk(database)] == ["ok"]
    # The session's next temporary files. A write to /dev/full gets a full disk's error.
    folder = Path(home.replace("/proc/self", f"/proc/{pid}"), "base", "pgsql_tmp")
    for number in range(10):
        (folder / f"pgsql_tmp{pid}.{number}").symlink_to("/dev/full")
    with pytest.raises(FairsettleError, match="disk is full"):
        await anext(check_disk(database))


def test_a_broker_short_of_space_fails(site, monkeypatch):
    free = shutil.disk_usage(site.directory).free // 2**20
    monkeypatch.setattr("worker.doctor.kafka._LEAST_FREE_MEBIBYTES", free * 2)
    assert site.doctor(1)["space"].startswith("failed: broker 0 has a disk that is full")


def test_a_disk_that_may_not_be_tried_is_not_ok(site):
    url = f"{site.settings.database_url()}?temp_file_limit=0"
    assert site.doctor(database_url=url)["disk"].startswith("warning: unchecked")


def test_a_topic_that_is_missing_is_not_said_to_be_sound(site):
    report = site.doctor(1, topic_games=f"{site.name}.absent")
    assert having("ok", report).isdisjoint({"topics", "retention", "acls"})


def test_bets_stamped_by_their_sender_fail(site):
    site.kafka.configure(site.topics.bets, "message.timestamp.type", "CreateTime")
    try:
        assert "set message.timestamp.type=LogAppendTime" in site.doctor(1)["retention"]
    finally:
        site.kafka.configure(site.topics.bets, "message.timestamp.type", "LogAppendTime")


def test_a_broker_without_topic_ids_is_one_line_in_every_command(site, monkeypatch):
    monkeypatch.setattr(metadata._Request, "API_VERSION", 999)  # so this broker lacks it too
    report = site.doctor(1)
    assert having("failed", report) == {"broker"}
    errors = [site.ask(command, expect=2) for command in ("migrate", "replay")]
    old = "from worker.stores.kafka.metadata import _Request as r; r.API_VERSION = 999"
    worker = site.start_worker(ready=False, program=("-c", f"{old}; import worker.__main__"))
    assert holds_within(60, lambda: not worker.running)
    errors.append(worker.output().strip())
    for error in (report["broker"], *errors):
        assert "Kafka 2.8 or later" in error
        assert "\n" not in error


@pytest.mark.parametrize("kind", [KeyError, asyncio.CancelledError])
@pytest.mark.parametrize(
    ("target", "check"),
    [
        ("worker.doctor.kafka.count_brokers", "broker"),
        ("worker.doctor.examine.Keyring", "key"),
        ("worker.stores.postgres.database.Connector", "database"),
    ],
)
def test_a_check_that_crashes_loses_no_other(site, monkeypatch, capsys, kind, target, check):
    secret = secrets.token_hex(8)

    def crash(*_):
        raise kind(secret)

    monkeypatch.setattr(target, crash)
    for name, value in site.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "argv", ["fairsettle", "doctor", "--json"])
    with pytest.raises(SystemExit, match="2"):
        main()
    out, err = capsys.readouterr()
    lines = json.loads(out)["checks"]
    assert {line["check"] for line in lines} == set(CHECKS)
    assert [line["check"] for line in lines if line["status"] == "failed"] == [check]
    assert secret not in out + err
