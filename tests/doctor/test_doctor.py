import secrets
import socket
import time

import pytest

from tests.harness.site import TOKENS, Site
from tests.replay.steps import play, state
from worker.broker import diagnosis
from worker.doctor import examine, process
from worker.doctor.report import CHECKS
from worker.local.ports import HOST, free_port


@pytest.fixture(scope="module")
def site(kafka, postgres, tmp_path_factory):
    """It has settled some bets. Each test leaves it as it was."""
    with Site(kafka, postgres, tmp_path_factory.mktemp("site")) as site:
        site.start_worker()
        play(site)
        site.stop_workers()
        yield site
    site.remove()


def having(status, report):
    return {check for check, text in report.items() if f"{status}: " in text}


def test_a_sound_site_passes_unchanged_and_shows_no_secret(site):
    site.seat(1)  # a worker's check of the vault would now move a mark

    def everything():
        return state(site), site.sql("SELECT * FROM seed_marks, partitions ORDER BY 4")

    before = everything()
    done = site.cli("doctor")
    assert everything() == before
    lines = {line.split()[1]: line.split()[0] for line in done.stdout.splitlines()}
    assert list(lines) == list(CHECKS)
    assert lines.pop("broker") == "warning"  # it is the only one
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
    assert having("skipped", report) == set(CHECKS) - {"settings", "tokens", "kernel", "key"}
    assert "hush" not in str(report)


def test_a_server_that_is_down_skips_only_what_needs_it(site):
    nobody = f"{HOST}:{free_port()}"
    report = site.doctor(1, kafka=nobody)
    assert "connection refused; check the brokers" in report["broker"]
    assert having("skipped", report) == {"topics", "retention", "acls", "holds"}
    report = site.doctor(1, database_url=f"postgresql://user:hush@{nobody}/db")
    assert having("failed", report) == {"database"}
    assert having("skipped", report) == {"durability", "schema", "grants", "key", "holds"}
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
        assert having("skipped", report) == {"grants", "key", "holds"}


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
