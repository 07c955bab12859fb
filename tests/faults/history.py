"""Everything that happened, read afresh from the topics and the ledger as plain values."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import pyarrow.parquet as pq

SOURCE = "source_partition, source_epoch, source_offset"
LATE_HEADER = "fairsettle-replay"


class Event(NamedTuple):
    partition: int
    key: bytes | None
    body: dict
    late: bool = False
    """Sent by a replay."""


@dataclass
class History:
    messages: dict
    """Each committed message of the bets topic, by (partition, epoch, offset)."""
    seeds: dict
    """What the wallet knows, by commitment: server_seed, wallet_id, player_id."""
    revealed: dict = field(default_factory=dict)
    """When, by commitment."""
    controls: list = field(default_factory=list)
    """The log's entries about controls, oldest first, each with when its command `returned`."""
    payouts: list = field(default_factory=list)
    rejections: list = field(default_factory=list)
    adjustments: list = field(default_factory=list)
    adjustment_rows: list = field(default_factory=list)
    settlement_rows: list = field(default_factory=list)
    rejection_rows: list = field(default_factory=list)
    line_rows: list = field(default_factory=list)
    total_rows: list = field(default_factory=list)
    rejection_total_rows: list = field(default_factory=list)
    accepted: list = field(default_factory=list)
    draw_records: list = field(default_factory=list)
    """The draws topic, as pairs of key and value."""
    draw_total_rows: list = field(default_factory=list)
    signature: object = None
    """Gives the beacon's signature of a round."""


def read_history(site, signature=None):
    def events(topic):
        return [
            Event(r.partition, r.key, json.loads(r.value), LATE_HEADER in r.headers)
            for r in site.past.records(topic)
        ]

    def rows(query):
        return list(map(tuple, site.sql(query)))

    sealed = site.events(site.topics.seeds)
    credits = events(site.topics.payouts)
    history = History(
        messages=site.past.messages(),
        seeds=site.wallet.seeds,
        revealed={
            seed["commitment"]: seed["revealed_at"] for seed in sealed if seed["revealed_at"]
        },
        controls=_controls(site),
        payouts=[event for event in credits if event.body["type"] != "adjustment"],
        adjustments=[event for event in credits if event.body["type"] == "adjustment"],
        adjustment_rows=rows(
            f"SELECT {SOURCE}, event_id, wallet_id, bet_id, player_id, game, currency, "
            "amount_minor::text, reason, sequence, pay100 FROM adjustments"
        ),
        rejections=events(site.topics.rejected),
        settlement_rows=rows(
            f"SELECT {SOURCE}, event_id, wallet_id, bet_id, player_id, game, currency, "
            "stake_minor::text, payout_minor::text, server_seed_hash, client_seed, nonce "
            "FROM settlements"
        ),
        rejection_rows=rows(
            f"SELECT {SOURCE}, event_id, wallet_id, bet_id, reason, refund FROM rejections"
        ),
        line_rows=rows(f"SELECT {SOURCE}, wallet_id, bet_id, line FROM settlement_lines"),
        total_rows=rows(
            "SELECT wallet_id, game, currency, spots, outcome_count, sum(rounds), "
            "sum(stake_minor), sum(payout_minor) FROM rtp_totals GROUP BY 1, 2, 3, 4, 5 "
            "HAVING (sum(rounds), sum(stake_minor), sum(payout_minor)) <> (0, 0, 0)"
        ),
        rejection_total_rows=rows(
            "SELECT reason, sum(rejections) FROM rejection_totals GROUP BY 1 "
            "HAVING sum(rejections) <> 0"
        ),
        accepted=site.events(site.topics.accepted),
        draw_records=read_draw_records(site),
        draw_total_rows=rows(
            "SELECT game, tickets, sales_minor, prizes_minor FROM draw_totals WHERE tickets > 0"
        ),
        signature=signature,
    )
    _add_archived(history, site.archive)
    return history


def read_draw_records(site):
    return [(r.key.decode(), r.value.decode()) for r in site.kafka.read(site.topics.draws)]


def _add_archived(history, folder):
    """Adds the rows of the files that the manifests list, as any reader of Parquet would."""
    latest = {}
    for path in folder.glob("manifests/*.json"):
        manifest = json.loads(path.read_text())
        latest[str(manifest["start"]), manifest["revision"]] = manifest
    for manifest in {start: each for (start, _), each in sorted(latest.items())}.values():
        for file in manifest["files"]:
            for row in pq.read_table(folder / file["path"], partitioning=None).to_pylist():
                _add_row(history, file["kind"], row)


def _add_row(history, kind, row):
    def cells(names):
        named = f"{SOURCE}, {names}".split(", ")
        return tuple(str(row[name]) if name.endswith("_minor") else row[name] for name in named)

    ids = "event_id, wallet_id, bet_id"
    if kind == "adjustments":
        columns = f"{ids}, player_id, game, currency, amount_minor, reason, sequence, pay100"
        history.adjustment_rows.append(cells(columns))
    elif row["reason"]:
        refund = row["reason"] not in ("malformed", "bet_id_conflict")
        history.rejection_rows.append((*cells(f"{ids}, reason"), refund))
    else:
        money = "game, currency, stake_minor, payout_minor"
        columns = f"{ids}, player_id, {money}, server_seed_hash, client_seed, nonce"
        history.settlement_rows.append(cells(columns))
        history.line_rows += [(*cells("wallet_id, bet_id"), line) for line in row["lines"] or ()]


def _controls(site):
    entries = {entry["id"]: entry for entry in site.events(site.topics.log)}
    found = []
    for entry in entries.values():
        if entry["action"].startswith(("games", "limits")):
            at = datetime.fromisoformat(entry["at"])
            returned = min(time for time in site.commands_returned if time > at)
            found.append(entry | {"at": at, "returned": returned})
    return sorted(found, key=lambda entry: entry["at"])
