"""The rules, the dashboards and the chart, with several installations on one Prometheus."""

import json
import re

import pytest
import yaml

from tests.deploy.containers import ROOT, output

RULES = [ROOT / f"deploy/prometheus/rules/{name}.yml" for name in ("recording", "alerts")]
CASES = [
    case
    for file in sorted(ROOT.glob("deploy/prometheus/tests/*.yml"))
    for case in yaml.load(file.read_text(), yaml.BaseLoader)["tests"]  # 0x12 is not a number
]
# Only the chart's rules know of an installation that Prometheus has never heard of.
NEVER_SEEN = "the job has no targets"
HEALTHY = {
    'up{job="fairsettle", instance="z"}': "1x200",
    'fairsettle_ready{instance="z"}': "1x200",
    'fairsettle_ledger_up{instance="z"}': "1x200",
    'fairsettle_monitor_last_pass_timestamp_seconds{instance="z"}': "0+60x200",
    'fairsettle_archive_in_use{instance="z"}': "1x200",
    'fairsettle_oldest_unarchived_age_seconds{instance="z"}': "500000x200",
    'fairsettle_topic_retention_seconds{instance="z", topic="z", role="bets"}': "2592000x200",
    'fairsettle_settlements_total{instance="z", game="g", currency="EUR"}': "0+1000000x200",
    'fairsettle_rejections_total{instance="z", reason="malformed"}': "0+100x200",
    'fairsettle_transparency_behind_seconds{instance="z"}': "1x200",
    'fairsettle_transparency_witness_up{instance="z", witness="w1.example"}': "1x200",
}
NO_WORKER = {
    "summary": "No worker answers Prometheus.",
    "runbook": "docs/alerts.md#fairsettlenoworker",
}


def series_of(installation, series):
    label = f'{{installation="{installation}"}}'
    return [
        {"series": re.sub(r"^\w+", rf"\g<0>{label}", name).replace("}{", ", "), "values": values}
        for name, values in series.items()
    ]


def beside(case, installation, neighbour, its_series=HEALTHY):
    """The case as one installation's, which must raise the same alerts in spite of a neighbour."""
    own = {each["series"]: each["values"] for each in case["input_series"]}
    named = {"installation": installation} if installation else {}
    checks = [
        check
        | {"exp_alerts": [a | {"exp_labels": a["exp_labels"] | named} for a in check["exp_alerts"]]}
        for check in case["alert_rule_test"]
    ]
    return {
        "name": f"{case['name']}: {installation!r} beside {neighbour!r}",
        "interval": case["interval"],
        "input_series": series_of(installation, own) + series_of(neighbour, its_series),
        "alert_rule_test": checks,
    }


def both_ways(cases):
    return [beside(case, *pair) for case in cases for pair in (("acme", ""), ("", "acme"))]


@pytest.fixture
def check_rules(promtool, tmp_path):
    def check(rule_files, cases):
        tests = {"rule_files": list(map(str, rule_files)), "evaluation_interval": "1m"}
        (tmp_path / "cases.yml").write_text(json.dumps(tests | {"tests": cases}))
        output(promtool, "test", "rules", tmp_path / "cases.yml")

    return check


@pytest.fixture(scope="module")
def releases(helm):
    """Two releases in one namespace."""
    values = {
        "monitoring": {"enabled": True, "dashboards": True},
        "autoscaling": {"enabled": True, "prometheusUrl": "http://prometheus:9090"},
    }
    named = {"KAFKA": "k:9092", "INSTALLATION": "acme"}
    return helm("first", **values), helm("second", settings=named, **values)


def test_a_healthy_installation_hides_no_alert_of_another(check_rules):
    check_rules(RULES, both_ways(case for case in CASES if case["name"] != NEVER_SEEN))


def test_a_hold_explains_only_its_own_installations_lag_and_retries(check_rules):
    held = {
        f'fairsettle_held{{instance="a", partition="{partition}", reason="r"}}': "1x200"
        for partition in ("all", *range(8))
    }
    cases = [
        beside(case | {"alert_rule_test": checks}, "acme", "", held)
        for case in CASES
        for name in ("FairsettleLag", "FairsettleNotReady")
        if (checks := [check for check in case["alert_rule_test"] if check["alertname"] == name])
    ]
    assert cases
    check_rules(RULES, cases)


def test_an_installation_whose_targets_vanish_is_missed(check_rules):
    alert = {"exp_labels": {"severity": "critical"}, "exp_annotations": NO_WORKER}
    case = {
        "name": "vanished",
        "interval": "1m",
        "input_series": [{"series": 'fairsettle_ready{instance="a"}', "values": "1x5 stale"}],
        "alert_rule_test": [
            {"alertname": "FairsettleNoWorker", "eval_time": at, "exp_alerts": alerts}
            for at, alerts in {"5m": [], "9m": [alert], "3h": [alert]}.items()
        ],
    }
    check_rules(RULES, both_ways([case]))


def test_two_releases_raise_each_alert_once(releases, check_rules, tmp_path):
    files = []
    for number, release in enumerate(releases):
        groups = release["PrometheusRule"][0]["spec"]["groups"]
        groups = sorted(groups, key=lambda group: "alert" in group["rules"][0])
        files.append(tmp_path / f"rules-{number}.yml")
        files[-1].write_text(json.dumps({"groups": groups}))
    check_rules(files, both_ways(CASES))


def test_two_releases_share_no_object_and_no_dashboard(releases):
    objects = [each for release in releases for kind in release.values() for each in kind]
    files = [pair for release in releases for pair in release["ConfigMap"][0]["data"].items()]
    boards = [json.loads(text) for _, text in files]
    for names in (
        [(each["kind"], each["metadata"]["name"]) for each in objects],
        [name for name, _ in files],
        [board["uid"] for board in boards],
        [board["title"] for board in boards],
    ):
        assert len(set(names)) == len(names) >= 4
    assert all(len(board["uid"]) <= 40 for board in boards)
    assert '{installation="acme"}' in boards[-1]["templating"]["list"][1]["query"]


def test_a_named_release_labels_its_targets_and_scales_on_its_own_lag(releases):
    _, named = releases
    (endpoint,) = named["PodMonitor"][0]["spec"]["podMetricsEndpoints"]
    labels = {each["targetLabel"]: each["replacement"] for each in endpoint["relabelings"]}
    assert labels == {"job": "fairsettle", "installation": "acme"}
    assert endpoint["honorLabels"]
    query = named["ScaledObject"][0]["spec"]["triggers"][0]["metadata"]["query"]
    assert query.count('installation="acme"') == query.count("fairsettle_") == 3
    for kind in ("Deployment", "Job"):
        env = named[kind][0]["spec"]["template"]["spec"]["containers"][0]["env"]
        assert {"name": "FAIRSETTLE_INSTALLATION", "value": "acme"} in env


def test_the_menu_offers_each_installation_and_a_panel_shows_only_the_chosen_one(check_rules):
    board = json.loads((ROOT / "deploy/grafana/dashboards/pipeline.json").read_text())
    (panel,) = (panel for panel in board["panels"] if panel["title"] == "Lag")
    menu = re.fullmatch(r"label_values\((.*), choice\)", board["templating"]["list"][1]["query"])
    lags = {"": 1, "acme": 20, "acme-2": 300}
    choices = {name or "(unnamed)?": lag for name, lag in lags.items()}
    expected = {f"group by (choice) ({menu[1]})": [(f'{{choice="{c}"}}', 1) for c in choices]} | {
        panel["targets"][0]["expr"].replace("$installation", choice): [("{}", lag)]
        for choice, lag in choices.items()
    }
    case = {
        "interval": "1m",
        "input_series": [
            each
            for name, lag in lags.items()
            for each in series_of(
                name, {"fairsettle_ready": "1x2", "fairsettle_lag_offsets": f"{lag}x2"}
            )
        ],
        "promql_expr_test": [
            {
                "expr": expression,
                "eval_time": "1m",
                "exp_samples": [{"labels": labels, "value": value} for labels, value in samples],
            }
            for expression, samples in expected.items()
        ],
    }
    check_rules(RULES, [case])
