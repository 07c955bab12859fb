"""RTP as it is reported: running totals, and figures from them. `watch` tests for drift."""
