from tests.core.settlement.test_decide import NOW, RULES, bet, cancel, vault
from worker.core.events.answers import Source
from worker.core.settlement import doubts
from worker.core.settlement.decide import decide
from worker.core.settlement.doubts import Doubts, missed_a_repeat
from worker.core.settlement.facts import receive


def batch_of(*messages):
    return [receive(Source(0, offset), message) for offset, message in enumerate(messages)]


def test_only_old_nonces_flawed_bets_and_cancels_are_doubted():
    guesses = Doubts()
    assert guesses.among(batch_of(bet(nonce=0), bet(nonce=5), b"{oops")) == []
    fresh = bet(nonce=6), bet(nonce=1, server_seed_hash="0" * 64)
    batch = batch_of(*fresh, bet(nonce=0), bet(nonce=6), bet(stake_minor=-1), cancel())
    assert guesses.among(batch) == batch[2:]


def test_the_memory_of_seeds_is_bounded(monkeypatch):
    monkeypatch.setattr(doubts, "MOST_SEEDS", 1)
    guesses, batch = Doubts(), batch_of(bet(), bet(server_seed_hash="0" * 64))
    assert guesses.among(batch) == guesses.among(batch) == []


def test_a_repeat_is_missed_only_if_it_was_not_doubted():
    for again in (bet(), bet(stake_minor=1), bet(bet_id="b-2")):
        batch = batch_of(bet(), again, bet(bet_id="b-3", game="unknown"))
        verdicts = decide(batch, vault(), RULES, NOW)
        assert missed_a_repeat(batch, [], verdicts)
        assert not missed_a_repeat(batch, batch[1:2], verdicts)
