"""A real Prometheus on loopback."""

import http.client
import json
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from worker.core.errors import FairsettleError
from worker.local.ports import HOST, free_port
from worker.local.process import ChildProcess
from worker.local.programs import find_program


class Sample(NamedTuple):
    labels: dict[str, str]
    value: float


class Prometheus(ChildProcess):
    """Runs the `prometheus.yml` in `directory`, and keeps its data and log there."""

    def __init__(self, directory: Path) -> None:
        self.address = f"{HOST}:{free_port()}"
        command = [
            str(find_program("prometheus")),
            f"--config.file={directory / 'prometheus.yml'}",
            f"--storage.tsdb.path={directory / 'data'}",
            f"--web.listen-address={self.address}",
        ]
        super().__init__("Prometheus", command, directory / "prometheus.log")

    def is_ready(self) -> bool:
        try:
            return self._get("/-/ready")[0] == 200
        except (OSError, http.client.HTTPException):
            return False

    def api(self, path: str, parameters: dict[str, str] | None = None) -> Any:
        status, body = self._get(f"/api/v1/{path}?{urlencode(parameters or {})}")
        if status != 200:
            raise FairsettleError(f"Prometheus refused {path} {parameters}: {body.decode()}")
        return json.loads(body)["data"]

    def query(self, expression: str) -> list[Sample]:
        found = self.api("query", {"query": expression})["result"]
        return [Sample(series["metric"], float(series["value"][1])) for series in found]

    def _get(self, path: str) -> tuple[int, bytes]:
        with closing(http.client.HTTPConnection(self.address, timeout=30)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read()
