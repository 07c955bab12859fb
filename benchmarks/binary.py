"""The same backlog in JSON, Avro and Protobuf, written by confluent-kafka through Apicurio.

They take turns, each time into a fresh database, and each turn gives a ratio.
"""

import json
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.bets import Bets
from benchmarks.drain import drain
from benchmarks.report import Row, at_least, note
from benchmarks.turns import in_turns
from tests.harness.registries import Apicurio, find_apicurio
from tests.harness.serializers import Serializer

_JSON = "JSON"
_WARM_UP = 1 / 3  # of each drain, in which a worker opens the seeds and fetches the schema
_TARGET = 0.75


def measure(stack, sizes):
    bets, rates = Bets(sizes.players), defaultdict(list)
    backlogs = {_JSON: list(bets.take(sizes.bets))}
    with Apicurio(*find_apicurio(), Path(tempfile.mkdtemp(dir=stack.directory))) as registry:
        for name in ("Avro", "Protobuf"):
            write = Serializer(registry.client, name.lower())
            backlogs[name] = [_rewritten(record, write) for record in backlogs[_JSON]]
        for name in in_turns(backlogs, sizes.turns):
            with stack.site(bets.seeds) as site:
                site.configure(schema_registry_url=registry.url)
                rates[name].append(drain(site, backlogs[name], warm_up=_WARM_UP).rate)
            note(f"  {name}: {rates[name][-1]:,.0f} bets/s")

    for name, each in rates.items():
        figure = f"{statistics.median(each):,.0f} bets/s ({min(each):,.0f} to {max(each):,.0f})"
        yield Row(f"{name}, median", figure)
    plain = rates.pop(_JSON)
    for name, each in rates.items():
        share = statistics.median(ours / theirs for ours, theirs in zip(each, plain, strict=True))
        yield at_least(f"{name}: share of the JSON rate, median", share, _TARGET, "{:.0%}")


def _rewritten(record, write):
    """Its type says whether it is to be paid, and is kept."""
    key, value, partition = record
    return type(record)((key, write(json.loads(value)), partition))
