"""What the checks found, and the rule that a check is skipped when one that it needs has failed."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Literal, NamedTuple, TypeVar

from worker.core.errors import FairsettleError

T = TypeVar("T")

KAFKA_CHECKS = ("broker", "space", "topics", "retention", "acls", "group", "transactions")
CHECKS = (
    *("settings", "tokens", "kernel", "monitor"),
    *KAFKA_CHECKS,
    *("database", "durability", "disk", "schema", "grants"),
    *("key", "seeds", "controls", "caps", "holds", "archive", "draws", "registry"),
    "transparency",
)


class Finding(NamedTuple):
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    """For a warning or a failure: what is wrong, then how to fix it."""


Findings = AsyncIterator[Finding]


class Report:
    def __init__(self) -> None:
        self._findings: dict[str, list[Finding]] = {check: [] for check in CHECKS}
        self._stopped: set[str] = set()
        self.crashes: list[BaseException] = []

    def add(self, check: str, finding: Finding) -> None:
        if finding not in self._findings[check]:
            self._findings[check].append(finding)

    def read(self, check: str, setting: Callable[[], T]) -> T | None:
        with self.attempt(check):
            return setting()
        return None

    @contextlib.contextmanager
    def attempt(self, check: str) -> Iterator[None]:
        """Turns whatever is raised into the check's failure, so that the other checks go on."""
        try:
            yield
        except FairsettleError as error:
            self.add(check, Finding("failed", str(error)))
            self._stopped.add(check)
        except (Exception, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            # Its message is not shown, since it may quote a secret.
            crashed = f"the check crashed with {type(error).__name__}; report the traceback"
            self.add(check, Finding("failed", crashed))
            self._stopped.add(check)
            self.crashes.append(error)

    async def run(self, check: str, findings: Findings, needs: tuple[str, ...] = ()) -> None:
        """Runs a check and records its findings, or skips it if one of `needs` did not complete.

        A check that raised or was skipped did not complete. One that only yielded a failure did.
        """
        if unmet := [name for name in needs if name in self._stopped]:
            self.skip(check, because=unmet[0])
            return
        with self.attempt(check):
            async for finding in findings:
                self.add(check, finding)

    def skip(self, *checks: str, because: str) -> None:
        self._stopped.update(checks)
        for check in checks:
            self.add(check, Finding("skipped", f"it needs the {because} check to pass"))

    def lines(self) -> list[tuple[str, Finding]]:
        """Lists findings in CHECKS order. A check's `ok` is dropped if it found anything else."""
        return [
            (check, finding)
            for check, findings in self._findings.items()
            for finding in [f for f in findings if f.status != "ok"] or findings
        ]

    @property
    def is_fine(self) -> bool:
        return all(finding.status != "failed" for _, finding in self.lines())
