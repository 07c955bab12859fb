from worker.cli.demo.against import *  # noqa: F403
