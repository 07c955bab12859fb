"""Reads the public log's checkpoint all the time, as a monitor would, and judges what it saw."""

import json
import threading
from itertools import pairwise

from tests.core.transparency import plain
from tests.harness.public_log import check, entries, keep_log

_POLL_SECONDS = 0.01  # far less than a round of the appender takes


class LogWatch:
    def __init__(self, site):
        self.folder, self.seen = keep_log(site), []
        self._site, self._stop = site, threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def _watch(self):
        while not self._stop.wait(_POLL_SECONDS):
            try:
                text = (self.folder / "checkpoint").read_text()
            except FileNotFoundError:
                continue
            if [text] != self.seen[-1:]:
                self.seen.append(text)

    def faults(self, may_be_lost=frozenset()):
        """`may_be_lost` are the bets that may be in the log alone, as (wallet, id)."""
        seen = list(self.seen)
        yield from forks(list(map(plain.size_and_root, seen)), entries(self.folder))
        out = self._site.directory / "log-differences.jsonl"
        report = check(self._site, "--out", out, kept=seen[0], expect=None)
        for each in map(json.loads, out.read_text().splitlines()):
            if each["kind"] != "removed" or (each["wallet_id"], each["bet_id"]) not in may_be_lost:
                yield f"transparency check found {each}"
        if not report["compared"]:
            yield "transparency check compared nothing"


def forks(checkpoints, last_entries):
    for (earlier, _), (later, _) in pairwise(checkpoints):
        if later < earlier:
            yield f"the log shrank from {earlier} entries to {later}"
    roots = plain.roots_at({size for size, _ in checkpoints}, last_entries)
    for size, root in checkpoints:
        if roots.get(size) != root:
            yield f"the checkpoint of {size} entries is not a prefix of the last"
