import numpy as np
import pytest

from tests.core.drift.histories import BINGO, history, part
from worker.core.drift.audit import Audit
from worker.core.drift.engines import CHEAT, Engine, Scenario, Stakes, play


def test_each_player_doubles_after_their_own_loss_across_batches():
    scenario = Scenario(
        engine=Engine.HONEST, game="g", table=BINGO, rounds=999, stakes=Stakes.DOUBLING, players=7
    )
    due = {}
    for batch in play(scenario, 1, batch_size=5):
        columns = batch.player_ids, batch.stakes_minor, batch.payouts_minor
        for player, stake, payout in zip(*columns, strict=True):
            assert stake == due.get(player, 100)
            due[player] = 100 if payout else min(2 * stake, 409_600)
    assert len(due) == 7


@pytest.mark.parametrize("lines", [9, 3])
def test_the_slots_three_filters(lines):
    rounds = history("scripted-slot", 200_000, stakes="even", lines=lines)
    stakes, payouts = rounds.stakes_minor, rounds.payouts_minor
    chances = 0.15 * (0.04 / 0.15) ** (stakes / 1800) * lines / 9
    for half in (stakes < np.median(stakes), stakes >= np.median(stakes)):
        assert (payouts[half] > 0).mean() == pytest.approx(chances[half].mean(), rel=0.06)
    assert set((payouts * lines / stakes)[payouts > 0]) <= set(range(5, 5001, 5))


def test_an_audit_forgets_passers_by_and_keeps_its_suspect():
    rounds = history("leaked-seed", 20_000, players=100)
    audit = Audit(most_keys=200)
    for start in range(0, len(rounds), 500):
        batch = part(rounds, start, start + 500)
        batch.player_ids[:] = [
            name if name == CHEAT else f"{name}-{start}" for name in batch.player_ids
        ]
        audit.add(batch, range(500), range(500))
        assert len(audit._state) <= 200
    assert audit.states_dropped
    assert {alarm.player_id for _, _, alarm in audit.alarms} - {None} == {CHEAT}
