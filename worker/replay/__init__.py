"""The runs that change history, one at a time: replay, void, archive and erase.

A replay compares what should have happened, what the ledger holds and what was announced. `plan`
says how far to look, from what `planner` reads. `scan` reads each bet's three *accounts* (its
message, its row and its event) side by side, and spools a *case* wherever they do not plainly
agree. `judge` says what is wrong in each case and how to repair it. `resolve` reports that, and
under --apply makes the repair through a `Mender`. `run` puts these steps in order.

A worker sends its events in the order of their bets: they are *timely*. A replay or a void sends
its events afterwards: they are *late*.

Two things are called an archive. `context.archive` is the Parquet files of old verdicts, which
`worker.archive` reads and writes. The *message archive* is a dump of the bets topic, given with
--archive, which supplies messages that the topic no longer has.
"""
