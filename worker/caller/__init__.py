"""Runs shared draws, as a bingo caller does: the I/O around the pure rules in `worker.draws`.

Why each ticket gets one payout or one refund:

1. *Sale.* A batch locks the draw and its seed, and stores the ticket with its other verdicts. Its
   Kafka transaction then acknowledges it. A takeover acknowledges what a dead worker left.
2. *Close.* Revealing the draw's seed waits for those batches, and no later one sells. So a ticket
   is wholly in or wholly out. The list is fixed once every ticket on it is acknowledged, which
   means that Kafka could restore them all.
3. *Steps* are written to Postgres under keys that can be taken only once, and then to the draws
   topic. Nothing acts on a step until the topic has it, so no restore can take one back.
4. *Payment.* A pay order for each ticket goes on the bets topic, as often as it takes. The first
   gets the ticket's verdict, which is recorded and announced like any other. The unique index on
   bet ids makes the rest repeats.

Any number of processes may take these steps at once. To spare work, only the worker that is
settling partition 0 does so unasked.
"""
