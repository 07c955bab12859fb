"""RTP as it is reported: running totals, and the figures read from them. No I/O.

This is only the arithmetic. `worker.stores.ledger` stores the totals, `worker.metrics` exports the
figures to Prometheus, and `worker.core.drift` tests for drift.
"""
