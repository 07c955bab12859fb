"""A worker process, as a test talks to it."""

import http.client
import json
from contextlib import closing
from typing import NamedTuple

from prometheus_client.parser import text_string_to_metric_families

from tests.harness.forking import Forked
from worker.local.worker_process import WorkerProcess


class Reply(NamedTuple):
    status: int
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def request(address, method, path, token=None, body=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    data = body if body is None or isinstance(body, bytes) else json.dumps(body)
    with closing(http.client.HTTPConnection(address, timeout=60)) as connection:
        connection.request(method, path, data, headers)
        response = connection.getresponse()
        return Reply(response.status, response.read().decode())


class Worker(WorkerProcess):
    def request(self, method, path, token=None, body=None):
        return request(self.address, method, path, token, body)

    def scrape(self):
        """The text of /metrics."""
        reply = self.request("GET", "/metrics", self._options["env"]["FAIRSETTLE_OPERATOR_TOKENS"])
        assert reply.status == 200, reply.text
        return reply.text

    def metric(self, name):
        """Each sample of `fairsettle_<name>`, by its label values in the labels' name order."""
        families = text_string_to_metric_families(self.scrape())
        return {
            tuple(value for _, value in sorted(sample.labels.items())): sample.value
            for family in families
            for sample in family.samples
            if sample.name == f"fairsettle_{name}"
        }

    def holds(self):
        """What readiness says is held, and why."""
        try:
            problems = self.request("GET", "/readyz").json["problems"]
        except (OSError, http.client.HTTPException):
            return {}
        return {p["activity"]: p["reason"] for p in problems if p["reason"] != "waiting"}

    def logs(self):
        return [json.loads(line) for line in self.output().splitlines()]


class ForkedWorker(Forked, Worker):
    pass
