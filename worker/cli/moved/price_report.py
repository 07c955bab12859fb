from worker.cli.price.report import *  # noqa: F403
