from worker.cli.demo.report import *  # noqa: F403
