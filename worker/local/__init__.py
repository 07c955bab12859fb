"""Real Kafka and Postgres as child processes on loopback, for the demo, tests and benchmarks.

This package also fetches missing programs, and has the demo's wallet. `fairsettle local` starts the
same stack for development. What runs in production is in `deploy/`.
"""
