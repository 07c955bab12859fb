"""Whether a partition may go on, judged from values alone."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from worker.core.errors import HoldReason
from worker.core.events.answers import Source
from worker.services.standing.assess import Evidence, assess, resume
from worker.settings import Topics
from worker.stores.kafka.cluster import Bounds, Committed
from worker.stores.ledger.marks import Marks

TOPICS = Topics("bets", "payouts", "rejected", "seeds", "games")
MARKS = Marks(0, "b", "o", recorded=20, announced=17, payouts_position=30, rejected_position=5)
OUTPUTS = {"payouts": Bounds(0, 34, 34), "rejected": Bounds(0, 5, 5)}
EXPIRED = OUTPUTS | {"payouts": Bounds(34, 34, 34)}
SOUND = Evidence(TOPICS, "b", Bounds(0, 25, 25), "o", OUTPUTS, Committed(12, MARKS.note), [], MARKS)
UNSEEN = [Source(0, offset) for offset in (17, 18, 19)]


def reasons(marks=MARKS, **changes):
    return [hold.reason for hold in assess(marks, replace(SOUND, **changes))]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"group": None},
        {"group": Committed(0, "")},
        {"group": Committed(20, MARKS.note)},
        {"log": Bounds(20, 20, 20)},
        {"log": None},
        {"unseen": UNSEEN},
        {"outputs": EXPIRED},
        {"outputs": OUTPUTS | {"payouts": Bounds(0, 29, 29)}},  # the marker is yet to be written
        {"answered": [Source(0, 20)], "latest_marks": replace(MARKS, recorded=21)},
        {"outputs": EXPIRED, "unseen": UNSEEN, "group": Committed(20, MARKS.note)},
    ],
)
def test_what_is_no_reason_to_hold(changes):
    assert reasons(**changes) == []


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"answered": [Source(0, 20)]}, ["ledger_behind"]),
        ({"answered": [Source(0, 0, epoch=1)]}, ["ledger_behind"]),
        ({"lacks_late_event": True}, ["ledger_behind"]),
        ({"group": Committed(21, MARKS.note)}, ["ledger_behind", "offsets_ahead"]),
        ({"group": Committed(21, "")}, ["offsets_ahead"]),
        ({"topic_id": "new", "log": Bounds(0, 0, 0)}, ["topic_recreated"]),
        ({"topic_id": "new", "log": None}, ["topic_recreated"]),
        ({"log": Bounds(0, 19, 19)}, ["log_truncated"]),
        ({"log": Bounds(21, 25, 25)}, ["bets_expired"]),
        ({"damaged_row": "at offset 18"}, ["row_damaged"]),
        ({"last_stray": 20}, ["stray_rows"]),
        ({"outputs": OUTPUTS | {"payouts": Bounds(0, 28, 28)}}, ["log_truncated"]),
        ({"outputs": EXPIRED, "unseen": UNSEEN, "group": None}, ["cannot_tell"]),
        ({"outputs": EXPIRED, "unseen": UNSEEN, "group": Committed(20, "")}, ["cannot_tell"]),
        ({"outputs_id": "new", "unseen": UNSEEN}, ["cannot_tell"]),
        # The offset is committed late, so the last verdict may have been sent all the same.
        (
            {"outputs": EXPIRED, "unseen": UNSEEN, "group": Committed(19, MARKS.note)},
            ["cannot_tell"],
        ),
    ],
)
def test_each_reason_to_hold(changes, expected):
    assert reasons(**changes) == expected


def test_an_unfinished_replay_is_named_before_what_it_was_mending():
    found = reasons(replace(MARKS, mending=True), answered=[Source(0, 20)])
    assert found == ["replay_unfinished", "ledger_behind"]


def test_an_offset_from_an_earlier_epoch_vouches_for_nothing():
    marks = replace(MARKS, epoch=1)
    evidence = {"outputs": EXPIRED, "unseen": UNSEEN, "group": Committed(20, MARKS.note)}
    assert reasons(marks, latest_marks=marks, **evidence) == ["cannot_tell"]


def test_work_resumes_with_what_was_never_sent_and_at_the_outputs_ends():
    marks, unannounced = resume(MARKS, replace(SOUND, unseen=UNSEEN))
    assert (marks, unannounced) == (replace(MARKS, payouts_position=34), UNSEEN)
    vouched = replace(SOUND, outputs=EXPIRED, unseen=UNSEEN, group=Committed(20, MARKS.note))
    assert resume(MARKS, vouched)[1] == []


def test_the_manual_explains_every_reason():
    page = (Path(__file__).parents[3] / "docs/guarantees.md").read_text()
    section = page.split("## Holds")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)[1:]
    assert sorted(re.findall(r"`(\w+)`", " ".join(first_cells))) == sorted(HoldReason)
