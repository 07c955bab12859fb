import json
import os
import re
import signal
import subprocess
import sys
import urllib.request

import psutil
import pytest

from worker.local.process import holds_within

pytestmark = pytest.mark.usefixtures("kafka_installed")
DEMO = [sys.executable, "-m", "worker", "demo"]


def test_the_demo_settles_checks_and_ignores_a_real_sites_settings():
    env = os.environ | {"FAIRSETTLE_TOPIC_BETS": "elsewhere", "FAIRSETTLE_STAKE_LIMITS": "EUR=..1"}
    done = subprocess.run(
        [*DEMO, "--bets", "3000", "--json"], env=env, capture_output=True, check=True
    )
    report = json.loads(done.stdout)
    assert (report["payouts"], report["mismatches"], report["verified"]) == (3000, 0, True)
    assert (report["replay"]["checked"], report["replay"]["differences"]) == (3000, {})
    assert [each["game"] for each in report["returns"]] == ["bingo75.v1", "keno80.v1"]
    for each in report["returns"]:
        assert each["observed_rtp"] == int(each["payout_minor"]) / int(each["stake_minor"])
        assert each["chance_range"][0] < each["theoretical_rtp"] < each["chance_range"][1]


def test_keep_goes_on_betting_and_ctrl_c_leaves_nothing_running():
    with subprocess.Popen(
        [*DEMO, "--bets", "50", "--keep"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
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
