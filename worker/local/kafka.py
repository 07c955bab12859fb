"""An Apache Kafka cluster in KRaft mode, each node both broker and controller."""

import base64
from collections.abc import Mapping
from pathlib import Path

from worker.local.kafka_jars import find_kafka_jars
from worker.local.ports import HOST, remembered_port
from worker.local.private import remembered_secret
from worker.local.process import ChildProcess, Server, Startable
from worker.local.programs import find_program

_SETTINGS = {
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    # These shorten starts, rebalances and failovers, and leave throughput alone.
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "1000",
    "offsets.topic.num.partitions": "3",
    "transaction.state.log.num.partitions": "3",
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": "1000",
    "broker.heartbeat.interval.ms": "500",
    "broker.session.timeout.ms": "6000",
    "log.cleaner.dedupe.buffer.size": str(16 * 2**20),
}

_LOG_SETTINGS = """\
appender.out.type=Console
appender.out.name=out
appender.out.layout.type=PatternLayout
appender.out.layout.pattern=%d %p %m (%c{1})%n
rootLogger.level=WARN
rootLogger.appenderRef.out.ref=out
logger.server.name=kafka.server.KafkaRaftServer
logger.server.level=INFO
"""
# Java's optimising compiler would take half a core for minutes, longer than most runs last.
_QUICK_JIT: tuple[str, ...] = ("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=128m")
_READY_LINE = "Kafka Server started"


class KafkaNode(Server):
    """One broker. It comes back on the same ports with the same data."""

    def __init__(self, directory: Path, node_id: int) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.directory = directory
        self.node_id = node_id
        self.address = f"{HOST}:{remembered_port(directory / 'port')}"
        self.controller_address = f"{HOST}:{remembered_port(directory / 'controller-port')}"
        self._settings_file = directory / "server.properties"
        self._cluster_id = ""
        self.java_options = (*_QUICK_JIT, "-Xms256m", "-Xmx1g")

    def listener_address(self, name: str) -> str:
        return f"{HOST}:{(self.directory / f'{name}-port').read_text()}"

    def configure(
        self, cluster_id: str, shared: Mapping[str, str], listeners: Mapping[str, str]
    ) -> None:
        self._cluster_id = cluster_id
        served = f"PLAINTEXT://{self.address}"
        for name in listeners:
            served += f",{name}://{HOST}:{remembered_port(self.directory / f'{name}-port')}"
        protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT", **listeners}
        settings = {
            "node.id": str(self.node_id),
            "listeners": f"{served},CONTROLLER://{self.controller_address}",
            "advertised.listeners": served,
            "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
            # Relative, because this file cannot hold every path: commas split it, for one.
            "log.dirs": "data",
            **shared,
        }
        self._settings_file.write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        (self.directory / "log4j2.properties").write_text(_LOG_SETTINGS)

    def start(self) -> None:
        """Start the broker and wait until it serves clients, which needs a majority of nodes up."""
        try:
            self.launch()
            self.wait_until_ready()
        except BaseException:
            self.kill()
            raise

    def launch(self) -> None:
        if self.running:
            return
        settings = str(self._settings_file)
        if not (self.directory / "data" / "meta.properties").exists():
            arguments = ["format", f"--cluster-id={self._cluster_id}", "--config", settings]
            self._java(*_QUICK_JIT, "kafka.tools.StorageTool", *arguments).run()
        self.process = self._java(*self.java_options, "kafka.Kafka", settings)
        self.process.start()

    def wait_until_ready(self) -> None:
        if (process := self.process) is not None:
            process.wait_until(lambda: _READY_LINE in process.output())

    def _java(self, *arguments: str) -> ChildProcess:
        command = [
            str(find_program("java")),
            *("-cp", str(find_kafka_jars() / "*")),
            "-Djava.net.preferIPv4Stack=true",
            "-Dlog4j2.configurationFile=log4j2.properties",
            # Both keep a killed JVM from leaving files in the system's temporary folder.
            "-Djava.io.tmpdir=.",
            "-XX:-UsePerfData",
            *arguments,
        ]
        return ChildProcess("Kafka", command, self.directory / "kafka.log", cwd=self.directory)


class Kafka(Startable):
    """A cluster of `brokers` nodes. Three brokers keep three copies and need two in sync.

    `overrides` are broker settings. `listeners` maps the name of each extra listener, served beside
    the plaintext one, to its security protocol.
    """

    def __init__(
        self,
        directory: Path,
        brokers: int = 1,
        overrides: Mapping[str, str] | None = None,
        listeners: Mapping[str, str] | None = None,
    ) -> None:
        directory = directory.resolve()
        self.nodes = [KafkaNode(directory / f"node-{i}", i) for i in range(brokers)]
        self.bootstrap = ",".join(node.address for node in self.nodes)
        self.replication_factor = min(brokers, 3)
        copies, in_sync = str(self.replication_factor), str(max(self.replication_factor - 1, 1))
        voters = ",".join(f"{node.node_id}@{node.controller_address}" for node in self.nodes)
        settings = {
            **_SETTINGS,
            "controller.quorum.voters": voters,
            "default.replication.factor": copies,
            "offsets.topic.replication.factor": copies,
            "transaction.state.log.replication.factor": copies,
            "min.insync.replicas": in_sync,
            "transaction.state.log.min.isr": in_sync,
            **(overrides or {}),
        }
        # Kafka wants 16 bytes in unpadded URL-safe base64.
        id_bytes = bytes.fromhex(remembered_secret(directory / "cluster-id"))[:16]
        cluster_id = base64.urlsafe_b64encode(id_bytes).decode().rstrip("=")
        for node in self.nodes:
            node.configure(cluster_id, settings, listeners or {})

    def start(self) -> None:
        try:
            self.launch()
            self.wait_until_ready()
        except BaseException:
            self.kill()
            raise

    def launch(self) -> None:
        for node in self.nodes:
            node.launch()

    def wait_until_ready(self) -> None:
        for node in self.nodes:
            node.wait_until_ready()

    def stop(self) -> None:
        try:
            # An orderly stop needs the controllers' consent, so it would hang without a majority.
            while len(running := [n for n in self.nodes if n.running]) * 2 > len(self.nodes):
                running[0].stop()
        finally:
            self.kill()

    def kill(self) -> None:
        for node in self.nodes:
            node.kill()
