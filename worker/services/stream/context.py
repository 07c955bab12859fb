"""What the parts of a running worker share."""

from collections.abc import Collection
from dataclasses import dataclass, field

from worker.core.settlement.rules import Rules
from worker.services.controls.log import Audit
from worker.services.stream.pace import Pace
from worker.services.vault.vault import Vault
from worker.services.writer_schemas import WriterSchemas
from worker.settings import KafkaSettings
from worker.settings.beacon import BeaconSettings
from worker.settings.transparency import TransparencySettings
from worker.status import Status
from worker.stores.archive.access import Archive
from worker.stores.postgres.database import Database


@dataclass(frozen=True)
class WorkerContext:
    kafka: KafkaSettings
    database: Database
    reserved: Database
    """Connections that settlement alone uses."""
    vault: Vault
    archive: Archive
    rules: Rules
    pace: Pace
    status: Status
    monitor: bool
    rounds_per_false_alarm: int
    metrics_wallets: int
    beacon: BeaconSettings
    wallets: Collection[str]
    """Those that have a token."""
    schemas: WriterSchemas
    transparency: TransparencySettings | None = None
    log_audit: Audit = field(default_factory=Audit)
