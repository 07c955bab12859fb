"""The demo, installed outside the checkout: once from a wheel and once from a git URL."""

import json
import re
import signal
import subprocess
import urllib.request
import zipfile

import psutil
import pytest

from tests.harness.installation import Installation
from worker.local.process import holds_within

pytestmark = pytest.mark.usefixtures("kafka_installed")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"))


def test_the_wheel_is_whole_and_its_demo_needs_no_path_and_ignores_a_real_sites_settings(
    installed, bare_environment
):
    wheel = installed.build_wheel()
    installed.install(wheel)
    base = {package["name"] for package in json.loads(installed.pip("list", "--format=json"))}
    assert "faust-streaming" in base
    assert not base & {"py-rattler", "pytest", "hypothesis", "confluent-kafka", "playwright"}
    installed.run(installed.python, "-c", "import worker.core.fair._kernel, worker.cli.run")
    files = (installed.source / "worker").rglob("*.*")
    wanted = {str(file.relative_to(installed.source)) for file in files}
    with zipfile.ZipFile(wheel) as archive:
        assert wanted <= set(archive.namelist())

    installed.install(f"{wheel}[local]")
    real_site = {"FAIRSETTLE_TOPIC_BETS": "elsewhere", "FAIRSETTLE_STAKE_LIMITS": "EUR=..1"}
    done = subprocess.run(
        [installed.program, "demo", "--bets", "3000", "--json"],
        env=bare_environment | real_site,
        cwd=installed.directory,
        capture_output=True,
        check=True,
    )
    report = json.loads(done.stdout)
    assert (report["payouts"], report["mismatches"], report["verified"]) == (3000, 0, True)
    assert (report["replay"]["checked"], report["replay"]["differences"]) == (3000, {})
    assert [each["game"] for each in report["returns"]] == ["bingo75.v1", "keno80.v1"]
    for each in report["returns"]:
        assert each["observed_rtp"] == int(each["payout_minor"]) / int(each["stake_minor"])
        assert each["chance_range"][0] < each["theoretical_rtp"] < each["chance_range"][1]


def test_from_git_keep_goes_on_betting_and_ctrl_c_leaves_nothing_running(installed):
    installed.pip("uninstall", "--yes", "fairsettle")
    installed.install(f"fairsettle[local] @ {installed.commit()}")
    with subprocess.Popen(
        [installed.program, "demo", "--bets", "50", "--keep"],
        cwd=installed.directory,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A shell makes its background jobs ignore Ctrl-C, and their children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as demo:
        try:
            shown = ""
            while not (line := demo.stdout.readline()).startswith("Metrics"):
                assert line, shown
                shown += line
            assert "against the exact 96.66%" in shown
            assert re.search(r"^Page +http://\S+/#token=\w+&wallet=main&bet=\S+$", shown, re.M)

            def settled():
                with urllib.request.urlopen(line.split()[1]) as response:
                    samples = response.read().decode().splitlines()
                counts = [s for s in samples if s.startswith("fairsettle_settlements_total")]
                return sum(float(sample.split()[-1]) for sample in counts)

            assert holds_within(60, lambda: settled() > 100)
            children = psutil.Process(demo.pid).children(recursive=True)
            demo.send_signal(signal.SIGINT)
            assert "Traceback" not in demo.communicate(timeout=120)[0]
        finally:
            demo.kill()
    assert len(children) > 3
    assert psutil.wait_procs(children, timeout=10)[1] == []
