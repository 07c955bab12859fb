"""Decides each bet's verdict, with no I/O, clock or randomness.

The worker, `replay` and `settle` all call `decide`, so the same inputs give them the same verdicts.
`worker.services.stream` loads those inputs, and records and announces the result. Tickets for
shared draws are sold and paid in `worker.core.draws`.
"""
