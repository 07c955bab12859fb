"""Where things are kept: Postgres, Kafka and the archive. Nothing here decides a bet."""
