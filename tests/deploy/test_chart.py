"""What the Helm chart renders. test_chart_runs.py runs it."""

import json
import re
import tomllib

import kubernetes_validate
import pytest
import yaml

from tests.deploy.containers import ROOT, instructions, output
from worker.core.transparency.notes import WITNESS, Key
from worker.settings import Settings
from worker.settings.environment import NAMES, SECRET_NAMES

OPERATORS_KINDS = {"PodMonitor", "PrometheusRule", "ScaledObject"}
SCALING = {"enabled": True, "prometheusUrl": "http://prometheus:9090"}
BUCKET = "s3://ledger/eu?region=eu-west-1&endpoint_override=s3.example:9000"
WITNESSES = [
    {"key": str(Key(f"w{n}.example", WITNESS, bytes([n]) * 32)), "url": f"https://w{n}.example"}
    for n in (251, 255)  # so that the keys have a + and a /
]
LOG = {"origin": "example.com/log", "url": "s3://ledger/eu-log?region=eu-west-1"}
LOG_ON_VOLUME = {"origin": "example.com/log", "volumeClaim": "log"}
EVERYTHING = {
    "image": {"repository": "example/fairsettle", "tag": "1", "pullSecrets": ["registry"]},
    "settings": {"KAFKA": "k:9093", "KAFKA_USERNAME": "settler", "BATCH_SIZE": 999_999},
    "secrets": {
        "KAFKA_PASSWORD": {"name": "kafka", "key": "password"},
        "KAFKA_CA": {"name": "kafka", "key": "ca.crt"},
        "OPERATOR_TOKENS": None,
    },
    "databaseCa": {"name": "postgres", "key": "ca.crt"},
    "games": {"house.toml": "id = 'house.v1'\n"},
    "migration": {
        "settings": {"KAFKA_USERNAME": "owner"},
        "secrets": {"DATABASE_URL": {"name": "owner", "key": "url"}},
        "grantTo": "settler",
    },
    "archive": {"schedule": "17 3 * * *", "url": BUCKET, "credentialsSecret": "bucket"},
    "transparency": LOG | {"credentialsSecret": "bucket", "witnesses": WITNESSES},
    "monitoring": {"enabled": True, "dashboards": True, "labels": {"release": "metrics"}},
    "autoscaling": SCALING | {"lagPerWorker": 2_000_000},
    "api": {"replicas": 3},
    "serviceAccountName": "settler",
    "podLabels": {"team": "games"},
    "podAnnotations": {"rotated": "1"},
    "nodeSelector": {"pool": "money"},
    "tolerations": [{"operator": "Exists"}],
}


@pytest.fixture(scope="module")
def plain(helm):
    return helm()


@pytest.fixture(scope="module")
def full(helm):
    return helm(**EVERYTHING)


def pod(objects, kind):
    workload = objects[kind][0]
    return workload["spec"].get("jobTemplate", workload)["spec"]["template"]


def variables(objects, kind):
    return {e["name"]: e["value"] for e in pod(objects, kind)["spec"]["containers"][0]["env"]}


def files(objects, kind):
    """Each secret file that a variable names, as the Secret and key that it comes from."""
    spec = pod(objects, kind)["spec"]
    (volume,) = (volume for volume in spec["volumes"] if "projected" in volume)
    mounted = {
        f"/secrets/{item['path']}": f"{source['secret']['name']}/{item['key']}"
        for source in volume["projected"]["sources"]
        for item in source["secret"]["items"]
    }
    env = spec["containers"][0]["env"]
    named = {e["name"]: mounted.pop(e["value"]) for e in env if e["value"].startswith("/secrets")}
    assert mounted == {}
    return named


@pytest.mark.parametrize(("values", "version"), [("plain", "1.27"), ("full", "1.34")])
def test_objects_fit_the_schemas_of_kubernetes(request, values, version):
    objects = request.getfixturevalue(values)
    for kind in objects.keys() - OPERATORS_KINDS:
        for each in objects[kind]:
            kubernetes_validate.validate(each, version, strict=True)


def test_by_default_it_needs_no_operator_and_makes_no_secret(plain):
    assert plain.keys() == {"Deployment", "Job", "Service", "PodDisruptionBudget"}


def test_api_pods_take_over_the_service_and_do_not_count_as_workers(plain, full):
    def selected(objects, selector):
        pods = [each["spec"]["template"] for each in objects["Deployment"]]
        chosen = [p for p in pods if p["metadata"]["labels"].items() >= selector.items()]
        return [p["spec"]["containers"][0]["args"][0] for p in chosen]

    for objects, served in ((plain, ["run"]), (full, ["serve"])):
        assert selected(objects, objects["Service"][0]["spec"]["selector"]) == served
    for kind in ("Deployment", "PodDisruptionBudget", "PodMonitor"):
        assert len({each["metadata"]["name"] for each in full[kind]}) == 2
        selectors = [each["spec"]["selector"]["matchLabels"] for each in full[kind]]
        assert [selected(full, each) for each in selectors] == [["run"], ["serve"]]
    assert [each["spec"].get("replicas") for each in full["Deployment"]] == [None, 3]
    endpoints = [each["spec"]["podMetricsEndpoints"][0] for each in full["PodMonitor"]]
    jobs = [endpoint["relabelings"][0]["replacement"] for endpoint in endpoints]
    assert jobs == ["fairsettle", "fairsettle-api"]


def test_the_default_image_is_this_release(plain):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert pod(plain, "Job")["spec"]["containers"][0]["image"] == f"example/fairsettle:{version}"


@pytest.mark.parametrize("kind", ["Deployment", "Job", "CronJob"])
def test_pods_are_confined(plain, full, kind):
    spec = pod(full if kind == "CronJob" else plain, kind)["spec"]
    (container,) = spec["containers"]
    assert instructions("USER") == ["{runAsUser}:{fsGroup}".format(**spec["securityContext"])]
    assert container["securityContext"]["readOnlyRootFilesystem"]
    assert {"name": "tmp", "mountPath": "/tmp"} in container["volumeMounts"]
    assert not spec["automountServiceAccountToken"]


def test_each_pod_has_only_the_secrets_that_it_needs(full):
    shared = {
        "FAIRSETTLE_KAFKA_PASSWORD_FILE": "kafka/password",
        "FAIRSETTLE_KAFKA_CA_FILE": "kafka/ca.crt",
        "PGSSLROOTCERT": "postgres/ca.crt",
    }
    assert files(full, "Job") == shared | {"FAIRSETTLE_DATABASE_URL_FILE": "owner/url"}
    deriving = shared | {
        "FAIRSETTLE_DATABASE_URL_FILE": "fairsettle/database-url",
        "FAIRSETTLE_VAULT_KEY_FILE": "fairsettle/vault-key",
    }
    assert files(full, "CronJob") == deriving
    tokens = {"FAIRSETTLE_WALLET_TOKENS_FILE": "fairsettle/wallet-tokens"}
    assert files(full, "Deployment") == deriving | tokens


@pytest.mark.parametrize("name", SECRET_NAMES)
def test_a_secret_is_refused_as_a_plain_setting(helm, name):
    for values in (
        {"settings": {"KAFKA": "k:1", name: "hush"}},
        {"migration": {"settings": {name: "hush"}}},
    ):
        with pytest.raises(AssertionError, match=f"{name} is a secret"):
            helm(**values)


def test_every_other_setting_is_taken(helm):
    plain = set(NAMES) - set(SECRET_NAMES)
    # So that a new secret cannot be left out of the list unnoticed.
    assert {n for n in plain if re.search("PASSWORD|SECRET|TOKEN|KEY", n)} == {"BEACON_KEY"}
    given = dict.fromkeys(plain - {"HTTP", "METRICS_HTTP", "GAMES_DIR"}, "plain")
    given["KAFKA_SECURITY"] = "ssl"
    found = variables(helm(settings=given), "Deployment")
    assert found.items() >= {f"FAIRSETTLE_{name}": value for name, value in given.items()}.items()


def test_an_integer_keeps_its_digits_or_is_refused(helm):
    for number in (1_000_000, 1_692_803_367, 2**53 - 1):
        objects = helm(settings={"KAFKA": "k:1", "BEACON_GENESIS": number})
        for kind in ("Deployment", "Job"):
            assert variables(objects, kind)["FAIRSETTLE_BEACON_GENESIS"] == str(number)
    with pytest.raises(AssertionError, match="put it in quotes"):
        helm(settings={"KAFKA": "k:1", "GROUP": 2**53 + 1})


def test_only_the_apis_port_is_in_the_service(full):
    (worker,) = pod(full, "Deployment")["spec"]["containers"]
    ports = {port["name"]: port["containerPort"] for port in worker["ports"]}
    (served,) = (port["targetPort"] for port in full["Service"][0]["spec"]["ports"])
    assert f"FAIRSETTLE_HTTP=0.0.0.0:{ports[served]}" in instructions("ENV")
    scraped = full["PodMonitor"][0]["spec"]["podMetricsEndpoints"][0]["port"]
    assert variables(full, "Deployment")["FAIRSETTLE_METRICS_HTTP"] == f"0.0.0.0:{ports[scraped]}"


def test_the_archives_job_has_the_workers_games(full):
    for kind in ("CronJob", "Deployment"):
        spec = pod(full, kind)["spec"]
        folder = variables(full, kind)["FAIRSETTLE_GAMES_DIR"]
        (mount,) = (m for m in spec["containers"][0]["volumeMounts"] if m["mountPath"] == folder)
        assert {"name": mount["name"], "configMap": {"name": "eu-fairsettle-games"}} in spec[
            "volumes"
        ]


@pytest.mark.parametrize(("kind", "user"), [("Job", "owner"), ("Deployment", "settler")])
def test_the_job_can_have_settings_of_its_own(full, kind, user):
    env = variables(full, kind)
    assert (env["FAIRSETTLE_KAFKA_USERNAME"], env["FAIRSETTLE_BATCH_SIZE"]) == (user, "999999")


def test_selectors_pick_the_workers_and_not_the_job(plain, full):
    selectors = [
        plain["Service"][0]["spec"]["selector"],
        *(
            full[kind][0]["spec"]["selector"]["matchLabels"]
            for kind in ("Deployment", "PodDisruptionBudget", "PodMonitor")
        ),
    ]
    for selector in selectors:
        assert selector.items() <= pod(full, "Deployment")["metadata"]["labels"].items()
        for job in ("Job", "CronJob"):
            assert not selector.items() <= pod(full, job)["metadata"]["labels"].items()


def test_both_jobs_and_the_workers_share_a_bucket(full):
    assert full["CronJob"][0]["spec"]["concurrencyPolicy"] == "Forbid"
    job, worker, migration = (
        pod(full, kind)["spec"]["containers"][0] for kind in ("CronJob", "Deployment", "Job")
    )
    assert {"--before=14d", f"--to={BUCKET}", "--apply"} <= set(job["args"])
    for container in (job, worker, migration):
        assert {"name": "FAIRSETTLE_ARCHIVE", "value": BUCKET} in container["env"]
        assert container["envFrom"] == [{"secretRef": {"name": "bucket"}}]


def test_both_jobs_and_the_workers_share_a_volume(helm):
    objects = helm("r" * 53, archive={"schedule": "@daily", "volumeClaim": "old-bets"})
    assert len(objects["CronJob"][0]["metadata"]["name"]) <= 52
    for kind in ("CronJob", "Deployment", "Job"):
        assert variables(objects, kind)["FAIRSETTLE_ARCHIVE"] == "/archive"
        kubernetes_validate.validate(objects[kind][0], "1.27", strict=True)
        spec = pod(objects, kind)["spec"]
        claim = {"name": "archive", "persistentVolumeClaim": {"claimName": "old-bets"}}
        assert claim in spec["volumes"]
        assert {"name": "archive", "mountPath": "/archive"} in spec["containers"][0]["volumeMounts"]
    assert "CronJob" not in helm(archive={"volumeClaim": "old-bets"})


def log_settings(deployment):
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    return Settings({e["name"]: e["value"] for e in container["env"]}).transparency()


def test_the_workers_and_the_api_share_the_public_logs_bucket_and_witnesses(helm, plain, full):
    assert log_settings(plain["Deployment"][0]) is None
    worker, api = map(log_settings, full["Deployment"])
    assert worker == api
    assert {"origin": worker.origin, "url": worker.url} == LOG
    assert [{"key": str(key), "url": url} for key, url in worker.witnesses] == WITNESSES

    alone = helm(transparency=LOG | {"credentialsSecret": "log"})
    given = {
        k: pod(alone, k)["spec"]["containers"][0].get("envFrom") for k in ("Deployment", "Job")
    }
    assert given == {"Deployment": [{"secretRef": {"name": "log"}}], "Job": None}


def test_the_workers_and_the_api_share_the_public_logs_volume(helm):
    worker, api = helm(transparency=LOG_ON_VOLUME, api={"replicas": 1})["Deployment"]
    for deployment in (worker, api):
        kubernetes_validate.validate(deployment, "1.27", strict=True)
        spec, folder = deployment["spec"]["template"]["spec"], log_settings(deployment).url
        assert {"name": "public-log", "persistentVolumeClaim": {"claimName": "log"}} in spec[
            "volumes"
        ]
        assert {"name": "public-log", "mountPath": folder} in spec["containers"][0]["volumeMounts"]


def test_a_changed_game_restarts_the_workers(plain, full):
    before, after = (pod(each, "Deployment")["metadata"]["annotations"] for each in (plain, full))
    assert before["checksum/games"] != after["checksum/games"]


def test_rules_and_dashboards_are_the_tested_ones(full):
    rules = sorted(ROOT.glob("deploy/prometheus/rules/*.yml"))
    groups = [group for file in rules for group in yaml.safe_load(file.read_text())["groups"]]
    scoped = json.dumps(full["PrometheusRule"][0]["spec"]["groups"])
    unscoped = scoped.replace(r"{installation=\"\"}", "").replace(r"installation=\"\", ", "")
    assert json.loads(unscoped) == groups
    (shipped,) = (m for m in full["ConfigMap"] if "grafana_dashboard" in m["metadata"]["labels"])
    dashboards = ROOT.glob("deploy/grafana/dashboards/*.json")
    assert shipped["data"] == {f"fairsettle-{file.name}": file.read_text() for file in dashboards}


def test_the_scaler_counts_the_lag_that_more_workers_would_drain(full, promtool, tmp_path):
    scaler = full["ScaledObject"][0]["spec"]
    assert scaler["scaleTargetRef"]["name"] == full["Deployment"][0]["metadata"]["name"]
    assert "replicas" not in full["Deployment"][0]["spec"]
    trigger = scaler["triggers"][0]["metadata"]
    assert trigger["threshold"] == "2000000"

    job = full["PodMonitor"][0]["spec"]["podMetricsEndpoints"][0]["relabelings"][0]["replacement"]
    ours = f'job="{job}", namespace="casino"'
    series = {
        f'fairsettle_lag_offsets{{{ours}, partition="0", pod="a"}}': "1 1 1",
        f'fairsettle_lag_offsets{{{ours}, partition="0", pod="b"}}': "1 1 1",
        f'fairsettle_lag_offsets{{{ours}, partition="1"}}': "20 20 20",
        f'fairsettle_lag_offsets{{job="{job}", namespace="other", partition="2"}}': "300 300 300",
        f'fairsettle_lag_offsets{{{ours}, installation="acme", partition="3"}}': "4000 4000 4000",
        f'fairsettle_held{{{ours}, installation="acme", partition="all"}}': "1 1 1",
        f'fairsettle_held{{{ours}, partition="1"}}': "_ 1 1",
        f'fairsettle_held{{{ours}, partition="all"}}': "_ _ 1",
    }
    case = {
        "interval": "1m",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [
            {"expr": trigger["query"], "eval_time": at, "exp_samples": [{"value": v} for v in lag]}
            for at, lag in {"0m": [21], "1m": [1], "2m": []}.items()
        ],
    }
    (tmp_path / "case.yml").write_text(json.dumps({"tests": [case]}))
    output(promtool, "test", "rules", tmp_path / "case.yml")


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"image": {}}, "repository"),
        ({"settings": {}}, "KAFKA"),
        ({"replicaCount": 3}, "replicaCount"),
        ({"settings": {"KAFKA": "k:1", "FAIRSETTLE_GROUP": "g"}}, "FAIRSETTLE_GROUP"),
        ({"settings": {"KAFKA": "k:1", "KAFKA_PASSWORD": "text"}}, "is a secret"),
        ({"secrets": {"KAFKA": {"name": "a", "key": "b"}}}, "in both"),
        ({"secrets": {"VAULT_KEY": None}}, "VAULT_KEY"),
        ({"secrets": {"KAFKA_CA": {"name": "no-key"}}}, "KAFKA_CA"),
        ({"games": {"house.txt": "id = 'never-loaded'"}}, "house.txt"),
        ({"settings": {"KAFKA": "k:1", "INSTALLATION": "a.b"}}, "INSTALLATION"),
        ({"secrets": {"INSTALLATION": {"name": "a", "key": "b"}}}, "settings.INSTALLATION"),
        ({"archive": {"schedule": "@daily"}}, "needs a place"),
        ({"archive": {"url": BUCKET, "volumeClaim": "a"}}, "one place"),
        ({"archive": {"url": "/a/folder/that/no/volume/holds"}}, "url"),
        ({"archive": {"url": "s3://key:secret@ledger"}}, "url"),
        ({"archive": {"olderThan": "2026-01-01"}}, "olderThan"),
        ({"archive": {"url": BUCKET}, "settings": {"KAFKA": "k:1", "ARCHIVE": "/a"}}, "your own"),
        ({"transparency": {"origin": "example.com/log"}}, "needs a place"),
        ({"transparency": {"volumeClaim": "log"}}, "needs a name"),
        ({"transparency": {"witnesses": WITNESSES}}, "needs a name"),
        ({"transparency": LOG | LOG_ON_VOLUME}, "one place"),
        ({"transparency": LOG | {"origin": "our log"}}, "origin"),
        ({"transparency": LOG | {"url": "/a/folder/that/no/volume/holds"}}, "url"),
        ({"transparency": LOG | {"witnesses": [WITNESSES[0] | {"key": "w1"}]}}, "key"),
        ({"transparency": LOG_ON_VOLUME, "archive": {"volumeClaim": "log"}}, "is public"),
        ({"transparency": LOG, "archive": {"url": "s3://ledger"}}, "is public"),
        ({"transparency": LOG, "archive": {"url": "s3://ledger/eu-log/old/"}}, "is public"),
        ({"transparency": LOG, "settings": {"KAFKA": "k:1", "TRANSPARENCY_URL": "/a"}}, "your own"),
        (EVERYTHING | {"transparency": LOG | {"credentialsSecret": "log"}}, "one AWS identity"),
        ({"autoscaling": SCALING}, "monitoring.enabled"),
    ],
)
def test_values_that_would_not_work_are_refused(helm, values, complaint):
    with pytest.raises(AssertionError, match=complaint):
        helm(**values)
