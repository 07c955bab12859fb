"""A large batch is decided in other steps than a small one, and must get the same answers."""

import pytest

from tests.core.draws import pure
from tests.core.settlement.test_decide import bet, vault
from worker.core.draws.decide import DrawFacts, decide_all
from worker.core.events.pay_orders import write_pay_order
from worker.core.events.seeds import Seed
from worker.core.fair.draw import commitment
from worker.services.stream import settler

KENO = bet(bet_id="b-2", nonce=2, game="keno80.v1", picks=[3, 1, 4, 15])
BETS = [bet(), KENO, bet(), bet(bet_id="b-3"), b"{", bet(bet_id="b-4", nonce=4)]


def no_draw():
    return [pure.ticket()], DrawFacts()


def sale():
    return [pure.ticket()], DrawFacts({"d": pure.opened()})


def payment():
    on_sale = pure.opened()
    (sold,), _ = pure.offer(on_sale, [pure.ticket()])
    draws = DrawFacts(due={("w", "t0"): sold}, results={"d": pure.called(on_sale, [sold])})
    return [write_pay_order("w", "t0", sold.fingerprint)], draws


def loaded(scene):
    (messages, draws), facts = scene(), vault()
    facts.seeds[commitment(pure.SEED)] = Seed("", "draw", pure.SEED)
    return settler._Loaded(pure.batch_of(BETS + messages), facts, draws, pure.RULES, pure.NOW)


@pytest.mark.parametrize("scene", [no_draw, sale, payment])
async def test_a_large_batch_gets_the_answers_of_a_small_one(scene, monkeypatch):
    monkeypatch.setattr(settler, "_LARGE_BATCH", 1)
    decided = await settler._decide(loaded(scene))
    assert decided == decide_all(*loaded(scene))
    assert len(decided.answers) == len(BETS)  # one more for the ticket, one fewer for the repeat
