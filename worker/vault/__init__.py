"""Creates, seals and reveals server seeds. It is the only code that touches the vault's keys.

Until it is revealed, a seed is in the clear only in memory. `worker.ledger.seeds` and
`worker.broker.seed_topic` store seeds, but see them only sealed.
"""
