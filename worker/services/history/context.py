"""What the parts of a replay share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from worker.core.draws.record import Draw
from worker.core.events.erasure import Erasures
from worker.core.events.seeds import Seed
from worker.core.settlement.rules import Rules
from worker.services.caller.results import Results
from worker.services.history.findings import Findings
from worker.services.history.scan.spool import Spool
from worker.services.history.scope import Scope
from worker.services.vault.vault import Vault
from worker.services.writer_schemas import WriterSchemas
from worker.stores.archive.access import Archive
from worker.stores.kafka.cluster import Cluster
from worker.stores.postgres.database import Database

T = TypeVar("T")

CHUNK = 4000

StartStage = Callable[[str, int], Callable[[int], object]]
"""Takes a stage's name and size, and returns a function to call with each step done."""


@dataclass(frozen=True)
class Context:
    cluster: Cluster
    database: Database
    vault: Vault
    rules: Rules
    scope: Scope
    spool: Spool
    schemas: WriterSchemas
    findings: Findings = field(default_factory=lambda: Findings(lambda difference: None))
    start_stage: StartStage = lambda name, size: lambda steps: None
    archive: Archive = field(default_factory=Archive)
    erasures: Erasures = field(default_factory=Erasures)
    secrets: dict[str, Seed] = field(default_factory=dict)
    """A cache of decrypted seeds. Their `revealed` flags may be out of date."""
    results: Results = field(default_factory=Results)
    lost_tickets: list[tuple[Draw, str, list[int]]] = field(default_factory=list)
    """Each draw with tickets that cannot be restored: what to say of it, and their numbers."""


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk
