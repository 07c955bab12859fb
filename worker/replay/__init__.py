"""The runs that change history, one at a time: replay, void, archive and erase.

A replay compares what should have happened, what the ledger holds and what was announced.
`plan` says how far to look, from what `planner` reads. `scan` walks the three side by side and
spools each place where they do not plainly agree. `judge` says what each such case is and what
would mend it. `resolve` reports that, and under --apply does it. `run` puts these in order.
"""
