"""`fairsettle serve`."""

import click

from worker.cli.run import run


@click.command()
def command() -> None:
    """Serve the HTTP API, and settle nothing.

    It takes a worker's settings. A worker gives the API a quarter of its time, and this gives all
    of it. Bets that it takes are settled by the workers, so at least one of them must run.
    """
    run(settles=False)
