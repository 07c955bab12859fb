"""The faults in which bets leave the ledger, and come back as messages."""

import signal

_KILLS = 2


def archive_and_resend(arena):
    """Bets are sent again while their rows are being deleted, and after they are gone."""
    traffic, known = arena.traffic, len(arena.traffic.archived)
    traffic.send(500)
    arena.site.drain()
    traffic.resending_watched = True
    arena.wait_for(lambda: arena.archiver.run() == 0 and len(traffic.archived) > known)
    traffic.resending_watched = False
    traffic.resend_archived(300)


def archive_killed(arena):
    """The faults that follow meet whatever the last kill has left."""
    for _ in range(_KILLS):
        step = next(arena.archiver.kill_steps)
        arena.traffic.send(200)
        arena.site.drain()
        # While the monitor is behind, a run may find nothing to take and never reach the step.
        arena.wait_for(lambda step=step: arena.archiver.run(step) == -signal.SIGKILL)


ARCHIVING = (archive_and_resend, archive_killed)
