"""Runs `fairsettle archive` on an arena's ledger, and counts what really happened."""

import itertools
import signal
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime

KILL_STEPS = (
    "logged",
    "files written",
    "segment logged",
    "manifest written",
    "rows deleted",
    "committed",
)
_RUN_SECONDS = 600
_SEGMENTS_A_RUN = 8
_RECORDED = "SELECT partition, epoch, recorded FROM partitions"
_GONE = "SELECT unnest($1::text[]) EXCEPT SELECT bet_id FROM verdicts WHERE bet_id = ANY($1)"
_OUTCOMES = {0: "archive runs finished", -signal.SIGKILL: "archive runs killed"}


class Archiver:
    def __init__(self, site, traffic, random):
        self.counts = Counter()
        self.kill_steps = itertools.cycle(random.sample(KILL_STEPS, len(KILL_STEPS)))
        self._site, self._traffic = site, traffic

    @contextmanager
    def running(self, kill_at="never", before=None):
        """Archives all that was decided until now. The block must leave the servers running."""
        site = self._site
        with self._command(kill_at, before or datetime.now(UTC).isoformat()) as process:
            yield process
            status = process.wait(_RUN_SECONDS)
        assert status in (*_OUTCOMES, 2), process.output()
        assert "Traceback" not in process.output(), process.output()
        self.counts[_OUTCOMES.get(status, "archive runs stopped by a fault")] += 1
        # A watched bet that has been answered and has no row can only be in the archive.
        watched = dict(self._traffic.watched)
        site.drain()
        for (bet_id,) in site.sql(_GONE, list(watched)):
            self._traffic.archived.append(self._traffic.watched.pop(bet_id))

    def run(self, kill_at="never", before=None):
        """Returns the exit status. With no other fault under way, it may not fail."""
        recorded = self._recorded()
        with self.running(kill_at, before) as process:
            process.wait(_RUN_SECONDS)
            self.counts["messages answered while archiving"] += self._recorded() - recorded
        assert process.returncode in _OUTCOMES, process.output()
        return process.returncode

    def finish(self):
        """Writes any manifest that a killed run owes, and archives nothing more."""
        if self.counts:
            self.run(before="2000-01-01")

    def _command(self, kill_at, before):
        site = self._site
        ((rows,),) = site.sql("SELECT count(*) FROM verdicts")
        return site.rigged(
            f"SIGKILL {kill_at}",
            *("archive", "--apply", "--before", before, "--to", site.archive),
            test_segment_rows=max(50, rows // _SEGMENTS_A_RUN),
            timeout_seconds=30,  # the arena's short one is meant for workers
        )

    def _marks(self, query):
        return {place[0]: tuple(place) for place in self._site.sql(query)}

    def _recorded(self):
        return sum(offset for *_, offset in self._marks(_RECORDED).values())
