"""The statistics of the drift checks, which stay valid when looked at after every round.

There is no I/O and no clock: `watch.observe` takes rounds and the checks' state, and returns
alarms. `worker.services.monitor` feeds it from the ledger and stores the state, and `audit` feeds
it a history from a file. Start with `budget`, which explains the method and bounds the false
alarms.
"""
