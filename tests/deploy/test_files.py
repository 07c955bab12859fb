import re
import subprocess
from pathlib import Path

import pytest
import yaml

from deploy.grafana.generate import FOLDER, dashboard_files

ROOT = Path(__file__).parents[2]
PROMETHEUS = ROOT / "deploy/prometheus"
RULE_TESTS = sorted(PROMETHEUS.glob("tests/*.yml"))
ALERTS = {
    rule["alert"]: rule
    for group in yaml.safe_load((PROMETHEUS / "rules/alerts.yml").read_text())["groups"]
    for rule in group["rules"]
}


def passes(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_configuration_and_its_rules_load(promtool):
    passes(promtool, "check", "config", PROMETHEUS / "prometheus.yml")


@pytest.mark.parametrize("file", RULE_TESTS, ids=lambda file: file.stem)
def test_the_rules(promtool, file):
    passes(promtool, "test", "rules", file)


def test_every_alert_is_tested_for_firing_and_for_silence():
    tested = {
        (check["alertname"], bool(check["exp_alerts"]))
        for file in RULE_TESTS
        for case in yaml.safe_load(file.read_text())["tests"]
        for check in case["alert_rule_test"]
    }
    assert tested == {(name, fires) for name in ALERTS for fires in (True, False)}


def test_every_alert_links_to_its_runbook():
    headings = re.findall(r"^### (\w+)$", (ROOT / "docs/alerts.md").read_text(), re.MULTILINE)
    links = {name: rule["annotations"]["runbook"] for name, rule in ALERTS.items()}
    assert links == {name: f"docs/alerts.md#{name.lower()}" for name in headings}


def test_the_dashboards_are_not_stale():
    committed = {file.name: file.read_text() for file in FOLDER.glob("*.json")}
    assert committed == dashboard_files(), "run `make dashboards`"
