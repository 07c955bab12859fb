"""Has a release write its snapshot for the upgrade tests: `make upgrade-fixture ARGS=VERSION`."""

import importlib
import shutil
import tempfile
from pathlib import Path

import click

from tests.harness.release import COMMITS, LAST, Release
from tests.upgrade.cast import SNAPSHOTS, BareSite
from tests.upgrade.snapshot import save
from worker.local.kafka import Kafka
from worker.local.postgres import Postgres


@click.command()
@click.argument("version", type=click.Choice(list(COMMITS)), default=LAST)
def main(version):
    story = importlib.import_module(f"tests.upgrade.story_{version.replace('.', '_')}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (
            Kafka(folder / "kafka") as kafka,
            Postgres(folder / "postgres") as postgres,
            BareSite(kafka, postgres, folder) as site,
        ):
            story.Story(site, Release(version, folder / "release")).tell()
            shutil.rmtree(SNAPSHOTS / version, ignore_errors=True)
            save(site, SNAPSHOTS / version)


if __name__ == "__main__":
    main()
