"""Changing the controls, and keeping the operators' log in both Postgres and Kafka.

`worker.settlement.controls` says what they are, and `worker.settlement.rules` how they bind.
"""
