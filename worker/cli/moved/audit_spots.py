from worker.cli.audit.spots import *  # noqa: F403
