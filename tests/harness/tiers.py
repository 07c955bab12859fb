"""Sorts each test into a tier, and keeps downloads out of its time limit.

`fast` needs only Python. A test shows by its fixtures that it needs a server or another fetched
program. Such a test is in `servers` if it is the one that EACH_FEATURE names for its feature, and
otherwise in `slow`, as is any test with that marker.
"""

import signal
from contextlib import contextmanager

import pytest

from tests.harness.prometheus import Prometheus
from worker.local.kafka import KafkaNode
from worker.local.postgres import Postgres

EACH_FEATURE = (
    "tests/services/stream/test_settling.py::test_each_payout_appears_once",
    "tests/services/stream/test_settling.py::test_a_bad_message_is_a_rejection",
    "tests/services/stream/test_contract_2.py::test_metadata_and_the_trace_survive_a_crash",
    "tests/services/stream/test_games.py::test_keno_settles_beside_bingo",
    "tests/services/stream/test_api.py",
    "tests/betting/test_clients.py::test_the_manuals_wallet",
    "tests/services/stream/test_players.py::test_pages_give_each_bet_once",
    "tests/services/schemas/test_settling.py::test_binary_bets_follow",
    "tests/services/vault/test_rotation.py::test_a_rotation_happens_once",
    "tests/services/vault/test_rekey.py::test_a_run_that_stopped",
    "tests/services/controls/test_commands.py::test_controls_show_everywhere",
    "tests/services/draws/test_running.py::test_each_kind_of_draw_pays",
    "tests/services/draws/test_jackpots.py::test_a_pot_is_carried",
    "tests/services/transparency/test_log.py::test_a_bet_gets_a_receipt",
    "tests/services/monitor/test_alarms.py::test_an_alarm_names_the_player",
    "tests/services/history/test_incidents.py::test_a_faulty_release_paid",
    "tests/services/history/test_incidents.py::test_postgres_was_restored",
    "tests/services/history/test_incidents.py::test_postgres_is_gone",
    "tests/services/history/test_void.py::test_a_dry_run_then_once_each",
    "tests/services/archive/test_archive.py::test_users_see_the_same",
    "tests/services/archive/test_erase.py::test_a_rebuild_from_the_archive",
    "tests/stores/ledger/test_schema.py",
    "tests/stores/ledger/test_verdicts.py",
    "tests/faults/test_fencing.py::test_a_claim_that_dies_before_its_fence",
    "tests/cli/test_reconciliation.py::test_an_export_adds_up_to_the_totals",
    "tests/doctor/test_doctor.py::test_a_sound_site_passes",
    "tests/page/test_page.py::test_a_link_opens_the_figures",
    "tests/page/test_verifier.py::test_a_link_plays_ball_by_ball",
    "tests/deploy/test_files.py",
    "tests/upgrade/test_upgrade.py::test_a_database_lost_before_the_upgrade",
)
PROGRAM_FIXTURES = {
    *("kafka_installed", "postgres_installed", "prometheus_installed"),
    *("promtool", "chromium", "helm", "compose", "releases", "s3", "go_programs"),
}


def tier_of(item):
    if item.get_closest_marker("slow"):
        return "slow"
    if not PROGRAM_FIXTURES.intersection(item.fixturenames):
        return "fast"
    return "servers" if item.nodeid.startswith(EACH_FEATURE) else "slow"


@contextmanager
def servers_forbidden():
    def refuse(server):
        pytest.fail(
            f"a fast test may not start {type(server).__name__}; ask for the fixture "
            "kafka_installed, postgres_installed or prometheus_installed"
        )

    with pytest.MonkeyPatch.context() as patch:
        for server, method in ((KafkaNode, "launch"), (Postgres, "start"), (Prometheus, "start")):
            patch.setattr(server, method, refuse)
        yield


@contextmanager
def untimed():
    """Stops pytest-timeout's clock, since a download takes as long as the network likes."""
    seconds_left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, seconds_left)
