from worker.cli.audit.report import *  # noqa: F403
