from worker.cli.price.answer import *  # noqa: F403
