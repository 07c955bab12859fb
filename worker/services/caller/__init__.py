"""Runs shared draws, as a bingo caller does: the I/O around the pure rules in `worker.core.draws`.

Why each ticket gets one payout or one refund:

1. *Sale.* A batch locks the draw and its seed, and stores the ticket along with its verdicts. Its
   Kafka transaction then *acknowledges* the ticket, by sending it to the accepted topic. If the
   worker dies in between, the takeover does that.
2. *Close.* Revealing the draw's seed waits for those batches, and no later batch sells. So a ticket
   is wholly in or wholly out. The list is fixed only once every ticket on it is acknowledged, so
   that all of them could be restored from Kafka.
3. *Steps* are written to Postgres under unique keys, and then to the draws topic. Nothing acts on a
   step until the topic has it, so no restore can undo one.
4. *Payment.* A pay order for each ticket goes on the bets topic, and is sent again until the ticket
   has a verdict. The first order gets that verdict, which is recorded and announced like any other.
   The unique index on bet ids makes the rest repeats.
5. *Finish.* The tickets' rows are deleted only once none is missing, each has an announced verdict,
   and every ticket on the list has been paid what the draw's record gives.

Any number of processes may take these steps at once. To save work, only the worker that is settling
partition 0 takes them on its own.
"""
