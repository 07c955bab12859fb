from worker.cli.odds.report import *  # noqa: F403
