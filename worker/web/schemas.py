"""Writes the JSON Schemas of the messages and API replies: `python -m worker.web.schemas DIR`.

`openapi.yaml` and `asyncapi.yaml` are written by hand, and refer to these for their fields.
"""

import json
import sys
from pathlib import Path

import msgspec

from worker.core.draws.public import PublicRecord
from worker.core.draws.schedules import Schedule
from worker.core.events.schemas import DIALECT, message_schemas
from worker.core.events.seeds import Rotation, SeedPair, SeedView
from worker.core.transparency.receipts import Receipt
from worker.web.announced import Announced
from worker.web.console import Erased, Viewer
from worker.web.draws import DrawList, ScheduleList
from worker.web.log import Log
from worker.web.pipeline import PipelineState
from worker.web.players import OpenSeed, Sums
from worker.web.probes import Health, Readiness
from worker.web.rtp import GameList, RtpReport
from worker.web.totals import DailyTotals
from worker.web.values import Values

_REPLIES = (SeedView, OpenSeed, Values, DailyTotals, RtpReport, GameList, Log, Health, Readiness)
_ROTATION_REPLIES = (SeedPair, Rotation)
_DRAW_REPLIES = (PublicRecord, DrawList, Schedule, ScheduleList)
_PAGE_REPLIES = (Viewer, PipelineState, Announced, Erased, Sums)


def schema_files() -> dict[str, str]:
    """Each file's name and content."""
    anything = {"description": "Any JSON value."}  # for `object`, as in an alarm's evidence
    _, parts = msgspec.json.schema_components(
        (*_REPLIES, *_ROTATION_REPLIES, *_DRAW_REPLIES, *_PAGE_REPLIES, Receipt),
        schema_hook=lambda _: anything,
    )
    replies = {"$schema": DIALECT, "title": "fairsettle HTTP replies", "$defs": parts}
    return {
        f"{name}.schema.json": json.dumps(schema, indent=2) + "\n"
        for name, schema in (message_schemas() | {"replies": replies}).items()
    }


if __name__ == "__main__":
    for name, text in schema_files().items():
        Path(sys.argv[1], name).write_text(text)
