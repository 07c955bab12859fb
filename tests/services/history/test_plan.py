"""How far a replay looks, and where work resumes after it. No server."""

from dataclasses import replace

import pytest

from worker.core.events.answers import Source
from worker.services.history.scan.plan import (
    NO_LOG,
    Gap,
    Plan,
    Span,
    cover,
    follow_workers,
    log_goes_on,
    narrow,
    reach_back,
    resume_on_new_log,
    resume_on_same_log,
)
from worker.services.history.scope import Scope, place_at
from worker.services.standing.outputs import outputs_are_original
from worker.stores.kafka.cluster import Bounds, Committed
from worker.stores.ledger.marks import Marks

MARKS = Marks(0, "bets", "outputs", recorded=10, announced=10)
HOLD = Gap(MARKS, None)
WELL = Plan(MARKS, 0, Bounds(0, 50, 50), start=0, end=10, worked=10, outputs=(), proofs=(0, 0))
HELD = replace(WELL, end=20, hold=HOLD)


def by_worker(offset, marks=MARKS):
    return Committed(offset, marks.note)


def by_tool(offset):
    return Committed(offset, "")


def over_gap(group=None, last=None, archived=0, **changes):
    plan, hold = follow_workers(replace(WELL, **changes), HOLD, group, last)
    return resume_on_same_log(plan, hold, group, archived)


@pytest.mark.parametrize(
    ("facts", "worked", "end"),
    [
        ({}, 10, 10),
        ({"marks": replace(MARKS, recorded=15)}, 10, 15),
        ({"last": Source(0, 24)}, 25, 25),
        ({"last": Source(0, 24), "group": by_worker(30)}, 30, 30),
        ({"group": by_tool(30)}, 10, 30),
        ({"group": by_tool(5)}, 10, 10),
        ({"group": by_tool(999), "log": Bounds(0, 40, 50)}, 10, 40),
    ],
    ids=[
        *("no gap", "recorded", "answered", "repeats after the last answer", "skipped"),
        *("moved back", "skipped past an open transaction"),
    ],
)
def test_a_gap_ends_past_all_that_was_answered_or_skipped(facts, worked, end):
    plan = over_gap(**facts)
    assert (plan.worked, plan.end) == (worked, end)
    assert plan.hold == Gap(replace(MARKS, recorded=end, announced=end), None)


@pytest.mark.parametrize("moved", [{"last": Source(0, 24)}, {"group": by_tool(30)}])
@pytest.mark.parametrize("proofs", [(11, 0), (0, 11)])
def test_answers_that_may_have_expired_are_a_loss(moved, proofs):
    assert "from offset 10 on" in over_gap(**moved, proofs=proofs).hold.loss
    assert over_gap(**moved, proofs=(10, 10)).hold.loss is None
    assert over_gap(proofs=proofs).hold.loss is None


def test_bets_deleted_unread_are_a_loss_unless_the_archive_has_them_all():
    log = Bounds(15, 50, 50)
    assert over_gap(log=log).hold.loss == "5 offsets from 10 to 14 were deleted unread"
    assert over_gap(log=log, archived=4).hold.loss.startswith("1 offsets")
    plan = over_gap(log=log, archived=5)
    assert (plan.hold.loss, plan.hold.resume.recorded) == (None, 15)


def test_every_loss_is_named():
    loss = over_gap(by_tool(30), log=Bounds(15, 50, 50), proofs=(11, 0)).hold.loss
    assert [part.split()[0] for part in loss.split("; ")] == ["cannot", "5"]


def test_a_log_goes_on_only_with_the_same_id_and_all_that_was_read():
    assert log_goes_on(replace(WELL, log=Bounds(0, 10, 10)), "bets")
    assert not log_goes_on(replace(WELL, log=Bounds(0, 9, 9)), "bets")
    assert not log_goes_on(WELL, "recreated")


def test_an_old_ledger_follows_the_events_into_a_later_epoch():
    last = Source(0, 3, epoch=1)
    assert log_goes_on(follow_workers(WELL, HOLD, None, last)[0], "recreated")
    plan = over_gap(last=last)
    assert plan.end == place_at(1, 4)
    assert plan.hold == Gap(replace(MARKS, epoch=1, recorded=4, announced=4), None)


@pytest.mark.parametrize(("last_dumped", "end"), [(None, 10), (5, 10), (17, 18)])
def test_a_new_log_starts_an_epoch_and_is_always_a_loss(last_dumped, end):
    plan = resume_on_new_log(replace(WELL, log=Bounds(2, 4, 4)), HOLD, last_dumped)
    assert (plan.log, plan.epoch, plan.end) == (NO_LOG, 0, end)
    assert plan.hold.resume == replace(MARKS, epoch=1, recorded=2, announced=2)
    assert f"from offset {end} on are gone" in plan.hold.loss


def test_outputs_are_original_only_if_nothing_knows_of_others():
    assert outputs_are_original(MARKS, None, "outputs")
    assert outputs_are_original(MARKS, by_worker(10), "outputs")
    assert not outputs_are_original(MARKS, None, "recreated")
    assert not outputs_are_original(replace(MARKS, outputs_original=False), None, "outputs")
    earlier = by_worker(10, replace(MARKS, outputs_id="earlier"))
    assert not outputs_are_original(MARKS, earlier, "outputs")


@pytest.mark.parametrize(
    ("scope", "in_time", "span"),
    [
        (Scope(), None, (0, 10)),
        (Scope(from_offset=3, to_offset=3), None, (3, 4)),
        (Scope(to_offset=99), Span(2, 99), (2, 10)),
        (Scope(from_offset=4, to_offset=8), Span(2, 6), (4, 6)),
    ],
)
def test_a_range_never_reaches_what_workers_have_yet_to_finish(scope, in_time, span):
    plan = narrow(WELL, scope, in_time)
    assert ((plan.start, plan.end), plan.left_held) == (span, False)


def test_offsets_are_those_of_the_latest_epoch():
    plan = narrow(replace(WELL, epoch=2, end=place_at(2, 10)), Scope(from_offset=3), None)
    assert plan.start == place_at(2, 3)


@pytest.mark.parametrize(
    ("scope", "in_time"),
    [(Scope(), None), (Scope(partitions=(0,), from_offset=10, to_offset=19), Span(10, 20))],
)
def test_a_range_over_the_whole_gap_lifts_the_hold(scope, in_time):
    plan = narrow(HELD, scope, in_time)
    assert (plan.hold, plan.end, plan.left_held) == (HOLD, 20, False)


@pytest.mark.parametrize(
    ("scope", "in_time"),
    [
        (Scope(from_offset=11), None),
        (Scope(to_offset=18), None),
        (Scope(), Span(11, 20)),
        (Scope(), Span(0, 19)),
        (Scope(wallet_id="main"), None),
    ],
)
def test_any_less_leaves_the_gap_alone_and_says_so(scope, in_time):
    plan = narrow(HELD, scope, in_time)
    assert (plan.hold, plan.end, plan.left_held) == (None, 10, True)


def test_a_partition_that_is_not_selected_still_shows_its_hold():
    well, held = (narrow(plan, Scope(partitions=(1,)), None) for plan in (WELL, HELD))
    assert (well.selected, well.left_held) == (False, False)
    assert (held.selected, held.left_held, held.hold) == (False, True, None)


def test_a_span_that_holds_nothing_widens_no_range():
    assert cover([Span(50, 50), Span(4, 6), Span(0, 0), Span(5, 9)]) == (4, 9)
    assert cover([Span(50, 50), Span(0, 0)]) == (50, 50)


@pytest.mark.parametrize(
    ("start", "unrecorded", "left_held"),
    [(14, [], False), (15, [], True), (16, [16, 18], False), (17, [16, 18], True)],
)
def test_a_time_covers_a_gap_if_the_ledger_lacks_no_earlier_answer(start, unrecorded, left_held):
    held = replace(HELD, marks=replace(MARKS, recorded=14))
    in_time = reach_back(held, Span(start, 20), [Source(0, offset) for offset in unrecorded])
    plan = narrow(held, Scope(), in_time)
    assert (plan.start, plan.left_held) == (start if left_held else 10, left_held)


def test_since_a_backup_only_gaps_are_replayed():
    well, held = (narrow(plan, Scope(since_backup=True), None) for plan in (WELL, HELD))
    assert (well.selected, well.left_held) == (False, False)
    assert (held.selected, held.start, held.end, held.hold) == (True, 10, 20, HOLD)
