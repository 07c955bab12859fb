"""`fairsettle draws publish`."""

import asyncio
from pathlib import Path

import click

from worker.cli.output import json_option, print_json, printable, stdout
from worker.cli.wiring import load_settings, open_database
from worker.core.events import fields
from worker.files.draw_records import write_draw_record
from worker.services.caller.showing import decided_record
from worker.stores.ledger import draws as store
from worker.stores.postgres.migrate import require_latest_schema
from worker.web.page import RECORD_PATH

_PAGE = 1000


@click.command()
@click.option(
    "--out", type=Path, required=True, metavar="FOLDER", help="Where the public verifier's file is."
)
@json_option
def publish(out: Path, as_json: bool) -> None:
    """Write the records of settled and cancelled draws, for tickets' links to find.

    Each goes to FOLDER/verify/draws/ID.json. One that is already there is left as it is.
    """
    written = asyncio.run(_publish(out))
    if as_json:
        print_json({"written": written})
    else:
        stdout.print(f"Records written under {printable(str(out))}: {len(written):,}.")


async def _publish(folder: Path) -> list[str]:
    written: list[str] = []
    before = store.DrawPosition(fields.LATEST_TIME, "")
    async with open_database(load_settings()) as database:
        await require_latest_schema(database)
        while True:
            async with database.transaction() as tx:
                draws = await store.page(tx, before, _PAGE, store.DrawFilter())
            if not draws:
                return written
            for draw in draws:
                path = folder / RECORD_PATH.format(draw_id=draw.draw_id).lstrip("/")
                if draw.decided_at and not path.exists():
                    write_draw_record(path, await decided_record(database, draw.draw_id))
                    written.append(draw.draw_id)
            before = store.DrawPosition(draws[-1].opened_at, draws[-1].draw_id)
