"""The work: each service loads from the stores, asks the core, and records the result."""
