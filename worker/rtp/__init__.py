"""RTP as it is reported: running totals, and the figures read from them. No I/O.

This is only the arithmetic. `worker.ledger` stores the totals, `worker.metrics` exports the figures
to Prometheus, and `worker.watch` tests for drift.
"""
