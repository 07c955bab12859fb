apiVersion: v2
name: fairsettle
description: Settles provably fair bets from Kafka into Postgres, exactly once.
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.27.0-0"
