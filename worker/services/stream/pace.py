"""How much work to put into one transaction, for servers that will not take a full batch."""

import structlog

_SUCCESSES_BEFORE_GROWING = 20

log = structlog.get_logger()


class Pace:
    """A batch size that halves after a timeout, and doubles again after a run of successes."""

    def __init__(self, name: str, most: int) -> None:
        self.size = most
        self._name = name
        self._most = most
        self._successes = 0

    def ran_out_of_time(self, attempted: int) -> None:
        self.size = max(1, min(self.size, attempted) // 2)
        self._successes = 0
        log.warning("smaller batches", activity=self._name, size=self.size)

    def succeeded(self) -> None:
        self._successes += 1
        if self._successes == _SUCCESSES_BEFORE_GROWING:
            self.size = min(self._most, 2 * self.size)
            self._successes = 0
