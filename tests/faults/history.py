"""Everything that happened, read afresh from the topics and the ledger as plain values."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

SOURCE = "source_partition, source_epoch, source_offset"


class Event(NamedTuple):
    partition: int
    key: bytes | None
    body: dict


@dataclass
class History:
    messages: dict
    """Each committed message of the bets topic, by (partition, epoch, offset)."""
    seeds: dict
    """What the wallet knows, by commitment: server_seed, wallet_id, player_id."""
    revealed: dict = field(default_factory=dict)
    """When, by commitment."""
    payouts: list = field(default_factory=list)
    rejections: list = field(default_factory=list)
    settlement_rows: list = field(default_factory=list)
    rejection_rows: list = field(default_factory=list)
    line_rows: list = field(default_factory=list)
    total_rows: list = field(default_factory=list)
    rejection_total_rows: list = field(default_factory=list)


def read_messages(site, epoch=0):
    return {(r.partition, epoch, r.offset): r.value for r in site.kafka.read(site.topics.bets)}


def read_history(site):
    def events(topic):
        return [Event(r.partition, r.key, json.loads(r.value)) for r in site.kafka.read(topic)]

    def rows(query):
        return list(map(tuple, site.sql(query)))

    sealed = site.events(site.topics.seeds)
    return History(
        messages=read_messages(site),
        seeds=site.wallet.seeds,
        revealed={
            seed["commitment"]: seed["revealed_at"] for seed in sealed if seed["revealed_at"]
        },
        payouts=events(site.topics.payouts),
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
            "SELECT wallet_id, game, currency, outcome_count, sum(rounds), sum(stake_minor), "
            "sum(payout_minor) FROM rtp_totals GROUP BY 1, 2, 3, 4 HAVING sum(rounds) <> 0"
        ),
        rejection_total_rows=rows(
            "SELECT reason, sum(rejections) FROM rejection_totals GROUP BY 1 "
            "HAVING sum(rejections) <> 0"
        ),
    )
