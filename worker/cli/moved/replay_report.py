from worker.cli.replay.report import *  # noqa: F403
