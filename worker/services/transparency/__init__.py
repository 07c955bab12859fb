"""The public log: a Merkle tree of all that was announced, for outsiders to check.

It follows the topics, as a wallet would, so settlement never waits for it, and a restore of
Postgres takes back nothing that it holds. Why it cannot fork or shrink:

1. *Order.* Entries go on the journal, a Kafka topic, and a writer takes them only as it reads them
   back. Of two appends to one tree, every reader takes the first.
2. *Tiles* follow from that order alone. Two writers, or one that wakes late, write the same bytes.
3. *A checkpoint* is signed only over what the journal has, and is published by compare-and-swap.
4. *A takeover* goes on from the published tiles, and then from the journal. Either can stand in for
   the other. If the two together lack a tree that is known to have been signed, the log stops.

An entry is made from its event alone, and one that the log has is skipped. So any source may be
read again.
"""
