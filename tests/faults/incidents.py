"""The faults that hold the workers until `replay --apply` has mended them.

Where bets are destroyed, they are exactly those sent while no worker ran, so the checker still
demands an answer to every other message, and none to these.
"""

from contextlib import nullcontext

SAVES_STARTS = {"log.flush.start.offset.checkpoint.interval.ms": "1000"}
"""By default a broker that is killed within a minute of a deletion brings the bets back."""


def _mend(arena, reasons, *flags):
    while len(arena.workers) < arena.size:
        arena.start_worker()
    arena.wait_for(lambda: any(reasons & set(w.holds().values()) for w in arena.workers))
    # The arena's short deadlines are there to make workers give up on each other quickly.
    return arena.site.replay("--apply", *flags, timeout_seconds=30)["mended"]


def _leave_unread(arena):
    """Returns where the unread bets begin. The caller keeps the traffic still."""
    site = arena.site
    with arena.http.paused() if arena.http else nullcontext():
        site.drain()
        site.stop_workers()
    read = site.kafka.ends(site.topics.bets)
    site.place(site.wallet.bets(30), 0)
    return read


def restore_older_dump(arena):
    """Under running workers. The dump predates some bets, an archive run and a new seed."""
    site = arena.site
    dump = site.dump()
    arena.archiver.run()
    with arena.traffic.lock:
        player = arena.random.choice(sorted(site.wallet.current))
        site.reveal(site.wallet.current[player])
        site.import_seeds([site.wallet.new_seed(player)])
    arena.traffic.send(100)
    site.drain()
    site.restore(dump)
    mended = _mend(arena, {"ledger_behind", "vault_behind"}, "--since-backup")
    assert mended.keys() >= {"missing_row", "missing_seed", "missing_reveal"}


def skip_offsets(arena):
    site = arena.site
    site.stop_workers()
    arena.traffic.send(100)
    site.kafka.move_offsets(site.group, site.topics.bets, site.kafka.ends(site.topics.bets))
    assert "unanswered" in _mend(arena, {"offsets_ahead"})


def recreate_bets_topic(arena):
    with arena.traffic.lock:
        arena.site.past.recreate_bets(unread_from=_leave_unread(arena))
        arena.traffic.reconnect()
    assert "lost_bets" in _mend(arena, {"topic_recreated"}, "--acknowledge-loss")


def expire_unread_bets(arena):
    site = arena.site
    with arena.traffic.lock:
        read = _leave_unread(arena)
        site.past.expire(site.topics.bets, {0: read[0] + 20}, unread_from=read)
    assert _mend(arena, {"bets_expired"}, "--acknowledge-loss") == {"lost_bets": 1}
    saved = [node.directory / "data/log-start-offset-checkpoint" for node in arena.kafka.nodes]
    line = f"{site.topics.bets} 0 {read[0] + 20}\n"
    arena.wait_for(lambda: all(line in file.read_text() for file in saved))


INCIDENTS = (restore_older_dump, skip_offsets, recreate_bets_topic, expire_unread_bets)
