"""Changing the controls, and keeping the operators' log in both Postgres and Kafka.

`worker.settlement.controls` defines the controls, and `worker.settlement.rules` applies them to
bets.
"""
