"""Whether a partition may be settled, and by whom.

`observe` gathers evidence from Kafka and the ledger, and `assess` judges it with no I/O. The
worker, `doctor` and `replay` all ask these two. `claims` keeps a partition to one producer.
"""
