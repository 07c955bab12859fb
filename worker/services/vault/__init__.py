"""Creates, seals and reveals server seeds. It is the only code that touches the vault's keys.

Until it is revealed, a seed is in the clear only in memory. `worker.stores.ledger.seeds` and
`worker.stores.kafka.seed_topic` store seeds, but see them only sealed.
"""
