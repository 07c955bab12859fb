"""Whether a partition may be settled, and by whom.

`observe` gathers evidence from Kafka and the ledger, and `assess` judges it with no I/O. `holds`
has the checks that stop every partition, and `claims` keeps a partition to one producer.

Nothing here settles a bet. `worker.services.stream` acts on the answer, and `doctor` and `replay`
ask the same `observe` and `assess`.
"""
