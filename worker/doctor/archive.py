"""Whether the archive and the topics together could still rebuild the ledger."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from importlib.util import find_spec

from worker.core.errors import FairsettleError
from worker.core.events.answers import Source, position_of
from worker.core.events.log_entry import Action, LogEntry
from worker.doctor.report import Finding, Findings
from worker.services.controls.log import read_log
from worker.services.history.archive import catalogue
from worker.services.standing.outputs import find_floors
from worker.stores.archive.access import Archive
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.fitness import LEAST_BET_DAYS
from worker.stores.kafka.outputs import first_timely, outputs_id
from worker.stores.kafka.retention import read_retention
from worker.stores.ledger.archived_bets import has_any
from worker.stores.ledger.leaving import any_verdict, oldest_age
from worker.stores.ledger.marks import read_marks
from worker.stores.postgres.database import Database

WARNING_SHARE = 0.75  # of a topic's retention. The alert FairsettleArchiveBehind uses the same
_DAY = timedelta(days=1)


async def check_archive(cluster: Cluster, database: Database, own_url: str) -> Findings:
    actions = *catalogue.ACTIONS, Action.ERASE, Action.ERASE_FINISHED, Action.OUTPUTS
    log, topics = await read_log(cluster, database, actions), cluster.settings.topics
    for finding in unfinished_erasures(log):
        yield finding
    runs = catalogue.last_run(log)
    opened = await _look(own_url, database, log) if runs else Finding("ok", "no archive is in use")
    if opened.status != "ok":
        yield opened

    # Without an archive the bets topic is not checked: the ledger is meant to outlast it, and a
    # rebuild can do without it.
    needed = [*([topics.bets] if runs else []), topics.payouts, topics.rejected]
    age, retention = await database.ask(oldest_age), await read_retention(cluster)
    for topic in needed:
        if partitions := await _outrun_partitions(cluster, database, topic, log):
            yield _outrun(topic, partitions, is_bets=topic == topics.bets, in_use=bool(runs))
    for finding in judge_retention(needed, retention, age, in_use=bool(runs)):
        yield finding
    if opened.status == "ok":
        yield Finding("ok", f"{opened.detail}; {_advice(age, bool(runs))}")


def unfinished_erasures(log: Sequence[LogEntry]) -> Iterator[Finding]:
    """Reports erasures that no later run for the same player finished. `log` is oldest first."""
    begun: dict[str, LogEntry] = {}
    for entry in log:
        if entry.action == Action.ERASE:
            begun[entry.subject["pseudonym"]] = entry
        elif entry.action == Action.ERASE_FINISHED:
            begun.pop((entry.after or {})["pseudonym"], None)
    for name, entry in begun.items():
        yield Finding(
            "failed",
            f"an erasure has not finished: run {entry.subject['run_id']} of {entry.at:%Y-%m-%d}, "
            f"for {name} of the wallet {entry.subject['wallet_id']!r}, so the archive or the "
            "sealed seeds may still name the player; unless it is still running, run the same "
            "`fairsettle erase --apply` again",
        )


def judge_retention(
    needed: Sequence[str], kept: Mapping[str, timedelta | None], age: timedelta, *, in_use: bool
) -> Iterator[Finding]:
    """Warns of each topic that will soon delete what the oldest unarchived verdict needs."""
    for topic in needed:
        if topic not in kept:
            yield Finding(
                "warning",
                f"{topic} does not show its retention, so neither this check nor the alert can "
                f"watch it; grant DescribeConfigs on it; {_advice(age, in_use)}",
            )
        elif (limit := kept[topic]) is None:
            continue
        elif not in_use:
            yield Finding(
                "warning",
                f"{topic} keeps {limit / _DAY:.1f} days and no archive is in use, so a lost "
                "database could be rebuilt only that far back; run `fairsettle archive` daily, or "
                f"set retention.ms=-1; {_advice(age, in_use)}",
            )
        elif age > WARNING_SHARE * limit:
            yield Finding(
                "warning",
                f"{topic} keeps only {limit / _DAY:.1f} days; run `fairsettle archive --apply` "
                f"with a later --before, or raise retention.ms; {_advice(age, in_use)}",
            )


def safe_days(age: timedelta) -> int:
    """The least retention that raises no warning before the next daily run."""
    return max(LEAST_BET_DAYS, math.ceil((age + _DAY) / _DAY / WARNING_SHARE))


def _outrun(topic: str, partitions: Sequence[int], *, is_bets: bool, in_use: bool) -> Finding:
    harm = "a lost database could not be rebuilt whole; back up Postgres now"
    if is_bets:
        harm = "replay cannot compare them with the bets as they were sent"
    return Finding(
        "failed" if in_use and not is_bets else "warning",
        f"{topic} has lost messages of verdicts that are not archived (partitions: "
        f"{', '.join(map(str, partitions))}), so {harm}; run `fairsettle archive --apply` with a "
        "--before that the topic still reaches back to, and raise its retention",
    )


def _advice(age: timedelta, in_use: bool) -> str:
    oldest = f"the oldest unarchived verdict is {age / _DAY:.1f} days old"
    if not age:
        oldest = "no verdict is unarchived"
    if not in_use:
        return f"{oldest}, and only unlimited retention is safe on the output topics"
    return f"{oldest}, so with a daily archive a retention of {safe_days(age)} days or more is safe"


async def _look(own_url: str, database: Database, log: Sequence[LogEntry]) -> Finding:
    """Checks that the archive has every file that the log lists. A replay checks their content."""
    if not find_spec("pyarrow"):
        return Finding(
            "warning",
            "an archive is in use, but without pyarrow it is unchecked, and a worker cannot look "
            "up archived bets; pip install 'fairsettle[archive]'",
        )
    place = catalogue.last_run(log)
    try:
        store = await Archive(own_url).open_at(place["to"])
        await catalogue.require_id(store, place["archive_id"])
        found = await catalogue.survey(store, database, log)
        await database.ask(has_any)
    except FairsettleError as error:
        return Finding("failed", str(error))
    mend = "unless a run is under way, run `fairsettle replay --apply`"
    for segment in found.segments:
        listed = [*(file.path for file in segment.files), segment.manifest_path]
        if missing := [path for path in listed if path not in found.paths]:
            harm = "so no retention is safe"
            return Finding("failed", f"the archive's file {missing[0]} is missing, {harm}; {mend}")
    for path, *_ in found.replaced().values():
        harm = "and may name an erased player"
        return Finding("failed", f"the archive's file {path} has been replaced, {harm}; {mend}")
    if unlisted := found.unlisted():
        return Finding("warning", f"no manifest lists the archive's file {unlisted[0]}; {mend}")
    return Finding("ok", f"the archive at {store.url} has all its files")


async def _outrun_partitions(
    cluster: Cluster, database: Database, topic: str, log: Sequence[LogEntry]
) -> list[int]:
    """Finds the partitions where the topic has lost messages of verdicts that are not archived."""
    current_outputs = await outputs_id(cluster)
    topics, outrun = cluster.settings.topics, []
    known = await database.ask(read_marks)
    partitions = [p for p in (await cluster.topic(topic)).partitions if p in known]
    for partition, bounds in sorted((await cluster.all_bounds(topic, partitions)).items()):
        marks = known[partition]
        if topic == topics.bets:
            first = Source(partition, bounds.start, marks.epoch)
        else:
            floors = find_floors(marks, None, current_outputs, log).places
            floor = floors[0 if topic == topics.payouts else 1]
            first = floor or marks.archived
            if bounds.start or not floor:
                found = await first_timely(cluster, topic, partition, bounds.start, bounds.stable)
                answered = found or Source(partition, marks.announced, marks.epoch)
                first = max(first, answered, key=position_of)
        settled, refused = topic != topics.rejected, topic != topics.payouts
        async with database.transaction(deadline=False) as tx:
            if await any_verdict(tx, marks.archived, first, settled=settled, refused=refused):
                outrun.append(partition)
    return outrun
