"""`verify --draw` judges any file, or says in its own words why it cannot. It never crashes."""

import contextlib
import io
import tempfile

import msgspec
from msgspec.structs import replace

from tests.core.draws.pure import CLOSES, called, offer, opened, record_of, ticket
from tests.core.draws.rooms import ROOMS
from worker.cli.draw_report import verify_draw
from worker.core.draws.beacon import QUICKNET, Round
from worker.core.draws.record import Pot
from worker.core.draws.result import Result, cancel, settle
from worker.core.errors import FairsettleError

_TICKETS = {"hall90.v1": {"cards": 2}, "hall75.v1": {}, "keno80.v1": {"picks": [7]}}


def examples():
    """Each kind of draw: with a beacon, with none, and cancelled after its close."""
    records = []
    sales = [(opened(game), own) for game, own in _TICKETS.items()]
    sales += [(opened(rules, jackpot=Pot.at(7)), {"cards": 7}) for rules in ROOMS.values()]
    sales += [(opened("keno80.v1", prize_cap_minor="9"), {"picks": list(range(1, 11))})]
    for on_sale, own in sales:
        game = on_sale.rules.id
        result = called(on_sale, offer(on_sale, [ticket(n, game, **own) for n in range(2)])[0])
        draw, rules, entries = result.draw, result.rules, list(result.by_number.values())
        latest = Round(1, draw.beacon.signature)
        wrong = replace(draw.beacon, latest_at_close=latest, real_chain=QUICKNET)
        draws = [
            draw,
            settle(replace(draw, beacon=None), rules, entries, CLOSES),
            cancel(replace(draw, beacon=wrong), "of its beacon", CLOSES),
        ]
        records += [record_of(Result(each, rules, entries)) for each in draws]
    return list(map(msgspec.json.encode, records))


def check(data):
    with (
        tempfile.NamedTemporaryFile(suffix=".json") as file,
        contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())),
        contextlib.redirect_stderr(io.StringIO()),
        contextlib.suppress(FairsettleError),
    ):
        file.write(data)
        file.flush()
        verify_draw(file.name, None, as_json=False)
