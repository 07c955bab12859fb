"""Follows the ledger and applies the drift checks. Settlement never waits for it.

The statistics are in `worker.core.drift`, which does no I/O. This package reads the rounds, stores
the checks' state and the RTP windows, and raises the alarms. It also derives a sample of rows
again. `passes` puts these steps in order.
"""
