"""Changing the controls, and keeping the operators' log in both Postgres and Kafka.

`worker.core.settlement.controls` defines the controls, and `worker.core.settlement.rules` applies
them to bets.
"""
