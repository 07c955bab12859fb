import json
import os

import pytest
import yaml

from tests.conftest import needing
from tests.deploy.containers import ROOT, output
from worker.local.programs import find_program


@pytest.fixture(scope="session")
def compose():
    """The services as Compose understands them, given these variables and no others."""
    with needing("Compose"):
        program = find_program("docker-compose")

    def services(**variables):
        command = [program, "--env-file", os.devnull, "--file", ROOT / "docker-compose.yml"]
        return json.loads(output(*command, "config", "--format=json", env=variables))["services"]

    return services


@pytest.fixture(scope="session")
def helm():
    """The chart's objects by kind, for these values and the two that are required."""
    with needing("Helm"):
        program = find_program("helm")

    def render(release="eu", **values):
        required = {"image": {"repository": "example/fairsettle"}, "settings": {"KAFKA": "k:9092"}}
        command = [program, "template", release, ROOT / "deploy/helm/fairsettle", "--values=-"]
        options = ["--namespace=casino", "--kube-version=1.27.0"]
        text = output(*command, *options, input=json.dumps(required | values))
        objects = {}
        for each in filter(None, yaml.safe_load_all(text)):
            objects.setdefault(each["kind"], []).append(each)
        return objects

    return render
