"""The checks of `fairsettle doctor`, which inspect all that a worker needs and change nothing.

They cover a whole installation and tell a person what to fix. `worker.services.standing` decides
only whether a partition may be settled. The workers act on that, and `holds` here reports it.
"""
