"""Where each partition stands: the ledger's marks held against what Kafka shows."""
