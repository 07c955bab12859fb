"""What the replay tests do to a site, and ask of it."""

import json

from tests.faults.checker import check
from tests.faults.checker import summary as in_short
from tests.faults.history import read_history

TABLES = (
    *("verdicts", "settlement_lines", "adjustments", "quarantine", "seeds", "rtp_totals"),
    *("rejection_totals", "replay_runs", "acknowledged_losses"),
)


def play(site):
    """Settles b-1 to b-30 on partition 0 and b-31 to b-60 on partition 1.

    Offsets 30 to 33 of partition 0 hold a repeat, a conflict, the refunded b-61 and a scrap. The
    worker is left running.
    """
    site.seat(5)
    bets = site.wallet.bets(60)
    odd = [bets[0], bets[1] | {"stake_minor": 7}, site.wallet.bet(game="roulette")]
    site.place(bets[:30] + odd, 0)
    site.send([(None, b"?", 0)])
    site.place(bets[30:], 1)
    site.drain()
    return bets


def start_faulty_worker(site):
    program = ("-m", "tests.faults.rigged_worker")
    traps = site.directory / "no traps"
    return site.start_worker(False, program, test_bug="wrong_amounts", test_traps=traps)


def skip(site, bets, partition=0):
    """Places the bets and moves the group past them. Stops the workers."""
    site.stop_workers()
    site.place(bets, partition)
    site.kafka.move_offsets(site.group, site.topics.bets, site.kafka.ends(site.topics.bets))


def wait_for_hold(worker, *reasons):
    worker.wait_until(lambda: set(reasons) & set(worker.holds().values()))


def delete_verdict(site, bet_id):
    tables = ("verdicts", "settlement_lines")
    site.tamper("".join(f"DELETE FROM {table} WHERE bet_id = '{bet_id}';" for table in tables))


def state(site):
    digest = "SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM {} AS t"
    marks = "(SELECT partition, topic_id, epoch, recorded, announced, mending FROM partitions)"
    topics = site.topics
    return (
        site.sql("SELECT " + ", ".join(f"({digest.format(t)})" for t in (*TABLES, marks))),
        [site.kafka.ends(topic) for topic in (topics.payouts, topics.rejected, topics.seeds)],
        site.kafka.committed(site.group, topics.bets),
    )


def dry_run(site, *arguments, expect=1):
    before = state(site)
    summary = site.replay(*arguments, expect=expect)
    assert state(site) == before
    assert (summary["mended"], summary["run_id"]) == ({}, None)
    return summary


def assert_whole(site):
    assert (found := check(read_history(site))) == {}, in_short(found)
    assert site.replay()["differences"] == {}


def assert_work_resumes(site):
    """With no restart: whichever worker is running, or was held, answers on both partitions."""
    for partition in (0, 1):
        site.place(site.wallet.bets(2), partition)
    site.drain()
    assert_whole(site)


def write_archive(site, path, keep=lambda record: True):
    """The bets topic as `kcat -C -J` prints it."""
    lines = [
        {"topic": site.topics.bets, "partition": r.partition, "offset": r.offset}
        | {"tstype": "create", "ts": r.timestamp_ms, "broker": 1}
        | {"key": r.key and r.key.decode(), "payload": r.value.decode()}
        for r in filter(keep, site.kafka.read(site.topics.bets))
    ]
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return path


def rows(site, query):
    return list(map(tuple, site.sql(query)))
