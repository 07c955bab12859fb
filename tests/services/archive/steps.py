"""What the archive's and the erasure's tests do to a site."""

import json

from tests.harness.site import TOKENS
from tests.harness.wallet import cancel_of, on_contract_2
from tests.services.history.steps import play, rows, start_faulty_worker

ODD_ZONE = ("--timezone", "Asia/Kathmandu", "--period", "hour")


def play_everything(site):
    """Leaves every kind of verdict, corrections and voids in the ledger, and a worker running.

    Returns that worker and every message that named a bet.
    """
    start_faulty_worker(site)
    bets, wallet = play(site), site.wallet
    site.stop_workers()
    site.replay("--apply", "--claw-back")
    worker = site.start_worker()
    own = {"funding": "bonus", "round_id": "r-1", "metadata": {"note": "for p-1 alone", "n": 1.5}}
    cancelled, late = wallet.bet("p-1"), wallet.bet("p-1")
    more = [
        *(wallet.keno_bet() for _ in range(6)),
        on_contract_2(wallet.bet("p-1", stake_minor=10**30), **own),
        on_contract_2(wallet.bet("p-1", game="roulette"), **own),
        wallet.bet("p-1", placed_at="2026-01-02T03:04:05.678Z"),
        wallet.bet("p-2", server_seed_hash="5e" * 32),
        wallet.bet("p-2", nonce=1),
        *(cancel_of(cancelled), late, cancel_of(late)),
    ]
    site.place(more)
    site.place([cancelled])
    site.drain()
    site.ask("void", "--player", "p-3", "--apply", "--reason", "a test")
    conflict = bets[1] | {"stake_minor": 7}
    return worker, [*bets, conflict, *more, cancelled]


def archive(site, before="0s", expect=0):
    return site.ask("archive", "--before", before, "--to", site.archive, "--apply", expect=expect)


def differences(site):
    out = site.directory / "differences.jsonl"
    site.replay("--out", out, expect=1)
    return list(map(json.loads, out.read_text().splitlines()))


def files(site):
    return sorted(path for path in site.archive.rglob("*") if path.is_file())


def get(worker, path):
    reply = worker.request("GET", path, TOKENS["operator"])
    assert reply.status == 200, reply.text
    return reply.json


def history(worker, player_id):
    bets, cursor = [], ""
    while cursor is not None:
        page = get(worker, f"/v1/players/main/{player_id}/bets?limit=7{cursor}")
        bets, cursor = bets + page["bets"], page["cursor"] and f"&cursor={page['cursor']}"
    return bets


def figures(site):
    """What is reported from the ledger, in every way that it can be."""
    out = site.directory / "export.jsonl"
    site.ask("export", "--out", out)
    reports = [(), ("--by-stake", *ODD_ZONE), ("--totals", *ODD_ZONE), ("--game", "keno80.v1")]
    reports.append(("--totals", "--by-game", *ODD_ZONE))
    totals = "SELECT partition, game, currency, spots, outcome_count, rounds, payout_minor"
    return {
        "export": out.read_text().splitlines(),
        "reports": [site.ask("report", *flags)["rows"] for flags in reports],
        "totals": set(rows(site, f"{totals} FROM rtp_totals")),
        "rejections": set(rows(site, "SELECT partition, reason, rejections FROM rejection_totals")),
    }


def windows(site, worker):
    """The monitor's RTP for all time, once it has seen everything."""
    seen = (
        "SELECT FROM monitor_progress WHERE adjustment_serial >= "
        "(SELECT coalesce(max(serial), 0) FROM adjustments WHERE reason <> 'voided')"
    )
    worker.wait_until(worker.is_ready)
    worker.wait_until(lambda: worker.metric("monitor_lag_offsets") == {(): 0} and site.sql(seen))
    columns = "game, currency, rounds, stake_minor, payout_minor, expected_minor::real"
    return rows(site, f"SELECT {columns} FROM rtp_buckets WHERE span = 'all' ORDER BY 1, 2")


def forget_on_kafka(site, ends):
    """Deletes what lay before these offsets, as retention does."""
    for topic, offsets in ends.items():
        site.past.expire(topic, offsets)


def kafka_ends(site):
    topics = site.topics
    return {name: site.kafka.ends(name) for name in (topics.bets, topics.payouts, topics.rejected)}


def archive_check(site):
    """What `doctor` says of the archive, whatever it says of the rest."""
    checks = json.loads(site.cli("doctor", "--json", expect=None).stdout)["checks"]
    return "\n".join(f"{c['status']}: {c['detail']}" for c in checks if c["check"] == "archive")
