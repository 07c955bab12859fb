"""A site under load, with several workers that faults can reach."""

import json
import random
import signal
from contextlib import ExitStack

import psutil

from tests.faults.archiver import Archiver
from tests.faults.checker import check
from tests.faults.hall import Hall
from tests.faults.history import read_history
from tests.faults.http_wallets import HttpWallets
from tests.faults.log_watch import LogWatch
from tests.faults.proxy import PostgresRelay
from tests.faults.traffic import Traffic
from tests.harness.public_log import await_logged
from worker.local.process import holds_within

WAIT_SECONDS = 120
BETS_PER_SECOND = 200


class Arena:
    def __init__(
        self,
        site,
        kafka,
        seed,
        *,
        tick_seconds=0.25,
        players=50,
        workers=2,
        bug="",
        draws=False,
        http=False,
        log=False,
    ):
        self.site, self.kafka, self.random = site, kafka, random.Random(seed)
        self.size = workers
        self._tick_seconds, self._players = tick_seconds, players
        self._traps = site.directory / "traps"
        self._traps.mkdir()
        self._exits = ExitStack()
        site.wallet.random.seed(seed)
        site.configure(timeout_seconds=6, batch_size=500, test_traps=self._traps, test_bug=bug)
        self.hall = Hall(site) if draws else None
        self.log = LogWatch(site) if log else None
        self._has_http, self.http = http, None

    def __enter__(self):
        self.relay = self._exits.enter_context(
            PostgresRelay(self.site.postgres.url(self.site.name))
        )
        self.site.seat(self._players)
        if self.log:
            self._exits.enter_context(self.log)
        if self.hall:
            self._exits.enter_context(self.hall).start()
        if self._has_http:
            self.http = HttpWallets(self.site, sells_tickets=bool(self.hall))
            self._exits.callback(self.http.close)
        self.traffic = Traffic(self.site, BETS_PER_SECOND, self._tick_seconds, self.hall)
        self._exits.callback(self.traffic.stop)
        self.archiver = Archiver(self.site, self.traffic, self.random)
        return self

    def __exit__(self, *_):
        self._exits.close()

    @property
    def workers(self):
        return [worker for worker in self.site.workers if worker.running]

    def start_worker(self, **settings):
        settings = {"database_url": f"{self.relay.url}?sslmode=disable"} | settings
        program = ("-m", "tests.faults.rigged_worker")
        worker = self.site.start_worker(ready=False, program=program, **settings)
        worker.wait_until(lambda: '"started"' in worker.output())
        return worker

    def heal(self):
        """Replaces dead workers, then waits until work has resumed with no other help."""
        while len(self.workers) < self.size:
            self.start_worker()
        self.site.drain(WAIT_SECONDS)

    def spring(self, step, number, provoke=lambda: None):
        """Returns the worker that reached `step`, once the signal has killed or frozen it."""
        bait = self._traps / "bait"
        bait.write_text(number.name)
        bait.rename(self._traps / step)
        provoke()
        self.wait_for(lambda: not (self._traps / step).exists())
        (taken,) = self._traps.iterdir()
        taken.unlink()
        worker = next(w for w in reversed(self.site.workers) if taken.name.endswith(f" {w.pid}"))
        if number == signal.SIGKILL:
            worker.wait()
        else:
            self.wait_for(lambda: psutil.Process(worker.pid).status() == psutil.STATUS_STOPPED)
        return worker

    def wait_for(self, condition):
        assert holds_within(WAIT_SECONDS, condition), [w.output()[-2000:] for w in self.workers]

    def retries(self):
        return sum(worker.metric("retries_total")[()] for worker in self.workers)

    def archive_counts(self):
        """What the run has done with the archive. A zero means that something went untested."""
        manifests = self.site.sql("SELECT manifest FROM archived_segments")
        files = [file for (text,) in manifests for file in json.loads(text)["files"]]
        return {
            "verdicts archived": sum(file["rows"] for file in files if file["kind"] == "verdicts"),
            "messages answered while archiving": 0,
            "archive runs killed": 0,
            **self.archiver.counts,
            "archived bets sent again": self.traffic.resent_archived,
        }

    def verdict(self):
        """Ends the run, and returns what the checker finds."""
        self.traffic.stop()
        self.heal()
        if self.http:
            self.http.stop_betting()
            self.site.drain(WAIT_SECONDS)
        if self.hall:
            self.hall.stop()
            self.wait_for(self.hall.is_empty)
            self.site.drain(WAIT_SECONDS)
        self.archiver.finish()
        if self.http:
            self.http.catch_up()
        if self.log:
            await_logged(self.site, 5 * WAIT_SECONDS)
        self.site.stop_workers()
        bugs = [w.log for w in self.site.workers if "Traceback" in w.output()]
        history = read_history(self.site, self.hall and self.hall.signature)
        books = self.http.check(history) if self.http else {}
        if self.log and (faults := list(self.log.faults())):
            books["public log"] = faults
        return check(history) | books | ({"traceback": bugs} if bugs else {})
