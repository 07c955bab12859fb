"""Settles provably fair bets from Kafka into Postgres, exactly once."""
