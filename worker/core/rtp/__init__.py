"""RTP and revenue as they are reported: running totals, reports, and their figures. No I/O.

This is only the arithmetic. `worker.stores.ledger` stores the totals, `worker.metrics` exports the
figures to Prometheus, and `worker.core.drift` tests for drift.
"""
