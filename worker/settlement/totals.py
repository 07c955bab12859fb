"""The old import path of names that live in `worker.rtp`."""

from worker.rtp.returns import OutcomeCount, Return, outcome_counts, returns
from worker.rtp.totals import NANO, Total, TotalKey, add_up, find_table, rounding_nano

__all__ = [
    "NANO",
    "OutcomeCount",
    "Return",
    "Total",
    "TotalKey",
    "add_up",
    "find_table",
    "outcome_counts",
    "returns",
    "rounding_nano",
]
