"""The model passes a good history, and finds each way of spoiling it."""

import pytest

from tests.core.draws import plain
from tests.faults.derive import derive
from tests.harness.wallet import Wallet
from tests.runbooks.model import Model, id_of

SECRET = "5e" * 32


class History:
    """A paid bet, a voided one, a refund, a conflict, a paid ticket and one that waits."""

    def __init__(self):
        self.model, wallet = Model(), Wallet()
        for row in wallet.seat(2):
            self.model.secrets[wallet.current[row["player_id"]]] = row["server_seed"]
        kept, voided, refused = wallet.bet("p-0"), wallet.bet("p-1"), wallet.bet("p-0")
        self.model.send([kept, voided])
        self.model.send([refused], refund=True)
        self.model.ask_to_void("p-1")
        self.paid, self.voided = self.payout(kept), self.payout(voided)
        net = voided["stake_minor"] - int(self.voided["amount_minor"])
        self.void = event("adjustment", voided, reason="voided", amount_minor=str(net))
        self.refund = event("rejection", refused, refund=True)
        self.conflict = event("rejection", kept, refund=False)

        sold = self.sell("over", "settled")
        _, (prize,) = plain.play("hall90.v1", SECRET, "", [sold])
        self.prize = event("payout", sold, amount_minor=str(prize), server_seed_hash="of a draw")
        self.waiting = self.sell("on sale", "open")
        self.topics = {
            "payouts": [self.paid, self.voided, self.void, self.prize],
            "rejected": [self.refund, self.conflict],
        }

    def payout(self, bet):
        _, pay100 = derive(self.model.secrets[bet["server_seed_hash"]], bet)
        return event("payout", bet, amount_minor=str(bet["stake_minor"] * pay100 // 100))

    def sell(self, draw_id, state):
        draw = {"draw_id": draw_id, "game": "hall90.v1", "currency": "EUR"}
        ticket = draw | {"wallet_id": "main", "bet_id": draw_id, "player_id": "p-9"}
        ticket |= {"stake_minor": 25, "client_seed": "lucky"}
        self.model.draws[draw_id] = draw | {"state": state, "server_seed": SECRET}
        self.model.send([ticket])
        self.model.accepted[id_of(ticket)] = ticket | {"nonce": 0, "cards": [[]]}
        return self.model.accepted[id_of(ticket)]

    def tell(self, *events, topic="payouts"):
        self.topics[topic] += events
        return self.read()

    def read(self):
        for topic, events in self.topics.items():
            self.model.read(topic, dict(enumerate(events)))
        return self.model

    def delete(self, topic):
        self.read().delete(topic)
        self.topics[topic] = []

    def faults(self):
        return [*self.read().check_money(), *self.model.check_answered()]


def event(kind, message, **fields):
    name = f"{kind} of {message['bet_id']} {fields.get('refund', '')}"
    return message | {"type": kind, "event_id": name} | fields


def ids(*events):
    return {each["event_id"] for each in events}


def assert_finds(faults, *words):
    faults = list(faults)
    assert len(faults) == len(words), faults
    assert all(word in fault for word, fault in zip(words, faults, strict=True)), faults


@pytest.fixture
def h():
    return History()


def test_a_good_history_passes_however_often_it_is_read(h):
    assert h.faults() == h.faults() == []
    assert_finds(h.model.check_export(h.model.told()))
    assert_finds(h.model.check_void(0, "p-1", set()))


def test_an_id_that_moves_money_twice_is_found(h):
    h.tell(h.refund, event("rejection", h.paid, refund=True), topic="rejected")
    assert_finds(h.faults(), "2 verdicts on the id ('main', 'b-1')", "2 verdicts on the id")


def test_a_deleted_topics_events_still_count(h):
    h.delete("payouts")
    assert h.faults() == []
    h.tell(h.paid, h.void)
    assert_finds(h.faults(), "2 verdicts", "2 payouts on the nonce", "2 voids")


def test_a_nonce_that_pays_under_a_second_id_is_found(h):
    h.model.send([again := h.model.sent[id_of(h.paid)] | {"bet_id": "again"}])
    h.tell(h.payout(again))
    assert_finds(h.faults(), "2 payouts on the nonce")


def test_an_acknowledged_loss_does_not_excuse_paying_again(h):
    h.delete("payouts")
    h.model.acknowledge_loss(set())
    h.tell(h.paid)
    assert_finds(h.faults(), "2 verdicts", "2 payouts")


@pytest.mark.parametrize(
    ("name", "words"), [("paid", "is due"), ("prize", "is due"), ("void", "their stake")]
)
def test_a_wrong_amount_is_found(h, name, words):
    wrong = getattr(h, name)
    wrong["amount_minor"] = str(int(wrong["amount_minor"]) + 1)
    assert_finds(h.faults(), words)


def test_a_verdict_of_the_wrong_kind_is_found(h):
    h.paid |= {"type": "rejection", "refund": True}
    h.refund |= h.payout(h.model.sent[id_of(h.refund)])
    assert_finds(sorted(h.faults()), "got a refund", "is due a refund")


def test_money_that_nobody_asked_for_is_found(h):
    h.tell(h.paid | {"bet_id": "made up", "nonce": 99}, h.void | {"bet_id": "b-1"})
    h.tell(event("payout", h.waiting, amount_minor="0", server_seed_hash="of another draw"))
    h.void["reason"] = "underpaid"
    assert_finds(sorted(h.faults()), "no reason", "no reason", "never sent", "nothing yet")


def test_an_id_with_no_verdict_is_found(h):
    h.topics["payouts"].remove(h.paid)  # which leaves it with a conflict alone
    h.topics["payouts"].remove(h.prize)
    del h.model.accepted[id_of(h.waiting)]
    assert_finds(h.faults(), *["has no verdict"] * 3)


def test_an_erased_word_is_found_as_text_and_as_bytes(h):
    h.model.erased = {"guest-1"}
    places = {"text": "by guest-1.", "bytes": rf"\x7b{b'guest-1'.hex()}7d", "clean": "guest-2"}
    assert_finds(h.model.check_erased(places), "in text", "in bytes")


def test_an_export_must_hold_just_what_was_told(h):
    told = h.read().told()
    assert_finds(h.model.check_export(told[1:]), "lacks")
    assert_finds(h.model.check_export([*told, h.void]), "2 times")
    assert_finds(h.model.check_export([*told, h.paid | {"event_id": "x"}]), "no wallet")
    assert_finds(h.model.check_export([h.paid | {"amount_minor": "-1"}, *told[1:]]), "lacks", "no")


def test_only_what_was_lost_and_acknowledged_may_be_missing_from_an_export(h):
    h.delete("payouts")
    rest = [h.voided, h.void, h.prize, h.refund, h.conflict]
    assert_finds(h.model.check_export(rest), "lacks")
    h.model.acknowledge_loss(ids(h.voided, h.void, h.prize))
    assert_finds(h.model.check_export(rest))
    assert_finds(h.model.check_export(rest[1:-1]), "lacks", "lacks")


def test_a_loss_may_be_claimed_only_if_a_deleted_topic_could_hide_one(h):
    assert_finds(h.read().check_loss_claimed(set()), "nothing can have been lost")
    h.delete("payouts")
    before = h.model.event_ids()
    h.tell(h.conflict | {"event_id": "later"}, topic="rejected")
    assert_finds(h.model.check_loss_claimed(before), "nothing can have been lost")
    assert_finds(h.model.check_loss_claimed(before - ids(h.paid)))


def test_voids_exit_status_must_be_true(h):
    model = h.read()
    assert_finds(model.check_void(0, "p-0", set()), "is not voided")
    assert_finds(model.check_void(0, "p-0", archived=ids(h.paid)))
    assert_finds(model.check_void(1, "p-1", set()), "no cause")
    h.delete("payouts")
    assert_finds(model.check_void(1, "p-0", set()))
    assert_finds(model.check_void(0, "p-0", set()), "is not voided")
    assert_finds(model.check_void(2, "p-0", set()), "no cause")


def test_a_lost_payout_is_voidable_only_while_a_restore_has_it_back(h):
    h.delete("payouts")
    (model := h.read()).acknowledge_loss(kept=set())
    for exported, true, false in (([], 0, 1), ([h.paid], 1, 0), ([], 0, 1)):
        model.read_export(exported)
        assert_finds(model.check_void(true, "p-0", set()))
        assert_finds(model.check_void(false, "p-0", set()), f"void exited {false}")


def test_an_archive_that_leaves_an_event_behind_is_found(h):
    everything = h.read().event_ids()
    assert_finds(h.model.check_archived(everything))
    assert_finds(h.model.check_archived(everything - ids(h.void)), "its files lack")
