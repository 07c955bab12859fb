"""Each kind of entry in the operators' log, built from the worker's own types, and how it reads."""

from datetime import UTC, datetime

import msgspec

from tests.page.steps import MARKUP
from worker.core.draws.schedules import Schedule
from worker.core.events.log_entry import Action, Change
from worker.core.settlement.controls import Closure, Controls, Limit, LimitScope
from worker.services.controls import plans
from worker.services.history.scope import Permissions, Scope

NOON = datetime(2026, 1, 31, 12, tzinfo=UTC)
RUN, DRAW = {"run_id": 7}, {"draw_id": "d-1", "game": "hall90.v1"}
KENO, EUROS = Closure("keno80.v1", "main"), LimitScope(currency="EUR", wallet_id=None, game=None)
NONE = Controls()
SOME = Controls(closed=frozenset({KENO}), limits={EUROS: Limit(10, 5000)})
SCHEDULE = Schedule(name="s", game="hall90.v1", currency="EUR", price_minor="25", every_seconds=300)
ALARM = {"alarm_id": 3, "key": "k", "check": "player", "game": "g", "wallet_id": "main"}


def done(action, subject, before=None, after=None):
    return [Change(action, subject, before, after)]


SENTENCES = {
    "Closed keno80.v1 for wallet main.": plans.close_game(NONE, KENO),
    "Opened keno80.v1 for wallet main.": plans.open_game(SOME, KENO),
    "Limited EUR in every game, for every wallet: greatest win 9.00 EUR. Before: no limit.": (
        plans.set_limit(NONE, EUROS, Limit(max_win_minor=900))
    ),
    "Cleared the limits on EUR in every game, for every wallet. "
    "Before: least stake 0.10 EUR, greatest stake 50.00 EUR.": (
        plans.clear_limits(SOME, None, None, None)
    ),
    "Allowed only EUR, JPY for every wallet. Before: any currency.": (
        plans.allow_currencies(NONE, None, ["JPY", "EUR"])
    ),
    f"Run 7 began to void the bets with the id {MARKUP} in wallet main. "
    "It takes back payouts and returns no stake.": done(
        Action.VOID, RUN, None, {"wallet_id": "main", "bet_ids": [MARKUP], "payouts_only": True}
    ),
    "Run 7 voided 2 bets: staked 2.00 EUR, paid 3.00 EUR. Net to players: -1.00 EUR. "
    "Left alone as unproven: 1.": done(
        Action.VOID_FINISHED,
        RUN,
        {"stake_minor": {"EUR": "200"}, "paid_minor": {"EUR": "300"}, "voided_before": 0},
        {"voided": 2, "unproven": 1, "net_minor": {"EUR": "-100"}, "waiting": 0},
    ),
    "Run 7 began to replay every bet.": done(
        Action.REPLAY, RUN, None, {"scope": Scope(), "permissions": Permissions("me", "why")}
    ),
    "Run 7 began to replay the bets from 2026-01-31 12:00:00 UTC on partition 0. "
    "It may take back overpayments.": done(
        Action.REPLAY,
        RUN,
        None,
        {"scope": Scope(NOON, partitions=(0,)), "permissions": Permissions("me", "why", True)},
    ),
    "Run 7 found these differences: wrong outcome (1,200). It mended wrong outcome (1,200). "
    "Net to players: 15 JPY. Note: look again.": done(
        Action.REPLAY_FINISHED,
        RUN,
        {"differences": {"wrong_outcome": 1200}},
        {"mended": {"wrong_outcome": 1200}, "net_minor": {"JPY": "15"}, "notes": ["look again"]},
    ),
    "Began to seal every seed with the vault key b.": done(
        Action.REKEY, {"key_id": "b"}, {"keys": ["a"]}, {"keys": ["a", "b"]}
    ),
    "Every seed is sealed with the vault key b. No longer in use: a.": done(
        Action.REKEY_FINISHED, {"key_id": "b"}, {"keys": ["a", "b"]}, {"keys": ["b"]}
    ),
    "Closed alarm 3, raised at 2026-01-31 12:00:00 UTC on g for player p-1 of wallet main: "
    "The player wins.": done(
        Action.ALARMS_ACK,
        ALARM | {"player_id": "p-1"},
        {"open": True, "raised_at": NOON, "summary": "The player wins.", "evidence": {"a": 1}},
        {"open": False, "watched_to": {"0": [0, 9]}},
    ),
    "Run 7 began to archive the verdicts before 2026-01-31 12:00:00 UTC to s3://b.": done(
        Action.ARCHIVE, RUN | {"to": "s3://b"}, None, {"before": NOON, "accept": []}
    ),
    "Run 7 archived 5,000 verdicts, and found no difference.": done(
        Action.ARCHIVE_FINISHED, RUN, {"differences": {}}, {"verdicts": 5000}
    ),
    "Run 7 began to erase a player of wallet main, who is now erased-1.": done(
        Action.ERASE, RUN | {"wallet_id": "main", "pseudonym": "erased-1"}, None, {"marks": {}}
    ),
    "Run 7 finished the erasure of erased-1.": done(
        Action.ERASE_FINISHED, RUN, None, {"pseudonym": "erased-1"}
    ),
    "Ended the sale of draw d-1 of hall90.v1 early.": done(Action.DRAWS_CLOSE, DRAW),
    "Cancelled draw d-1 of hall90.v1.": done(Action.DRAWS_CANCEL, DRAW),
    "Cancelled draw d-1 of hall90.v1 after its close, because its key is wrong.": done(
        Action.DRAWS_CANCEL, DRAW, None, {"because": "its key is wrong", "genesis": 1}
    ),
    "Started the schedule s: hall90.v1 every 5 minutes, at 0.25 EUR.": done(
        Action.DRAWS_SCHEDULE, {"name": "s"}, None, SCHEDULE
    ),
    "Stopped the schedule s: hall90.v1 every 5 minutes, at 0.25 EUR.": done(
        Action.DRAWS_SCHEDULE, {"name": "s"}, SCHEDULE
    ),
    "Accepted that the verdicts of partition 0 are lost from offset 5 until offset 9 of epoch 1.": (
        done(Action.VERDICTS_LOST, {"partition": 0, "from": [0, 5], "until": [1, 9]})
    ),
    "This page cannot read this entry. fairsettle log shows it.": done("a later kind", {}),
}
ENTRIES = [
    msgspec.to_builtins(change) | {"at": NOON.isoformat(), "by": "me", "reason": "why"}
    for (change,) in SENTENCES.values()
]
