"""`fairsettle settle`: the worker's own verdicts on a file of bets, with no services."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

import click

from worker.core.errors import FairsettleError
from worker.core.events.answers import Reason, Rejection, Source, encode_event
from worker.core.events.bet import MAX_MESSAGE_BYTES, Malformed
from worker.core.events.binary import Binary, refusing
from worker.core.events.framing import frame_of
from worker.core.settlement.decide import decide
from worker.core.settlement.facts import Facts, Received, receive
from worker.files.messages import read_messages
from worker.files.rows import at_least_one
from worker.files.seeds import read_seeds
from worker.files.source import MAX_LINE, STDIN
from worker.settings import Settings

_MAX_BATCH_BYTES = 16 * 2**20
_CUT = Malformed(f"the message is over 8 MiB; keep it within {MAX_MESSAGE_BYTES} bytes")


@click.command()
@click.argument("bets")
@click.option(
    "--seeds",
    required=True,
    metavar="SEEDS",
    help="JSON Lines or CSV: server_seed, player_id and, optionally, wallet_id.",
)
@click.option("--json", is_flag=True, expose_value=False, help="No effect: events are JSON.")
def command(bets: str, seeds: str) -> None:
    """Settle a file of bets, with no Kafka or Postgres.

    Each line of BETS is one message. Its payout or rejection is printed as a line of JSON, and a
    repeat prints nothing. Either file may be - for standard input. Exits 0 even if bets are
    refused.
    """
    if bets == seeds == STDIN:
        raise FairsettleError("BETS and --seeds cannot both be standard input; name a file for one")
    settings = Settings(os.environ)  # `wiring` would import the Kafka and Postgres drivers
    rules = settings.rules()
    facts = Facts(seeds=dict(at_least_one(read_seeds(seeds), seeds, "seeds")))
    messages = answers = 0
    refusals: Counter[Reason] = Counter()
    for batch in _batches(read_messages(bets), settings.batch_size()):
        verdicts = decide(batch, facts, rules, datetime.now(UTC))
        facts.learn(verdicts)
        sys.stdout.buffer.writelines(encode_event(verdict) + b"\n" for verdict in verdicts)
        sys.stdout.buffer.flush()
        messages += len(batch)
        answers += len(verdicts)
        refusals.update(v.reason for v in verdicts if isinstance(v, Rejection))
    click.echo(_summary(messages, answers, refusals), err=True)


def _batches(messages: Iterable[bytes], size: int) -> Iterator[list[Received]]:
    batch: list[Received] = []
    batch_bytes = 0
    for offset, message in enumerate(messages):
        source, is_cut = Source(0, offset), len(message) > MAX_LINE
        batch.append(Received(source, message, _CUT) if is_cut else _receive(source, message))
        batch_bytes += len(message)
        if len(batch) == size or batch_bytes > _MAX_BATCH_BYTES:
            yield batch
            batch, batch_bytes = [], 0
    yield batch


def _receive(source: Source, message: bytes) -> Received:
    """Reads a line as a worker with no schema registry would."""
    frame = frame_of(message, None)
    binary = Binary(frame, refusing(frame.schema_id)) if frame else None
    return receive(source, message, None, binary)


def _summary(messages: int, answers: int, refusals: Counter[Reason]) -> str:
    refused = refusals.total()
    summary = f"settled {answers - refused}, refused {refused}, repeats {messages - answers}"
    if messages and refusals[Reason.MALFORMED] == messages:
        summary += "; no line was a bet: write one JSON object a line, as `jq -c` does"
    return summary
