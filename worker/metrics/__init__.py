"""Builds the body of /metrics. This is the only code that touches Prometheus's client.

The figures come from elsewhere: RTP from `worker.core.rtp`, and alarms and evidence from what
`worker.services.monitor` has stored. `process` reports on this worker alone, `ledger` on the whole
installation, and `exposition` puts all the series together.
"""
