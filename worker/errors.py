"""Failures that a person can act on. Anything else that is raised is a bug."""


class FairsettleError(Exception):
    """The job cannot be done. The message is one line: what was wrong, where, and what to do."""


class UnavailableError(FairsettleError):
    """Kafka or Postgres did not answer. A write in flight may or may not have happened."""


class TooSlowError(UnavailableError):
    """Work ran past a time limit, ours or the server's. Less of it at once may succeed."""


class HoldError(FairsettleError):
    """Going on could pay twice, pay wrongly or skip a bet, so work waits for an operator."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
