"""An archived id is used for ever, exactly as it was before it was archived."""

from tests.harness.wallet import Wallet, cancel_of, on_contract_2
from tests.services.archive.steps import archive
from tests.services.draws import steps as draws
from tests.services.history.steps import assert_whole

# The SHA-256 hashes of these two agree in the 42 bits that release 0.2.0 kept of an id.
ALIKE = ("id-2990998", "id-5887227")


def misuses(site, bet):
    """Messages under the bet's id that are not that bet."""
    own = {"bet_id": bet["bet_id"]}
    ticket = draws.ticket({"draw_id": "none", "game": "hall90.v1"}, 0, **own)
    return [
        site.wallet.bet("p-0", **own),
        site.wallet.bet("p-0", **own, nonce="x"),
        site.wallet.bet("p-0", **own, server_seed_hash="?"),
        site.wallet.bet("p-1", **own),
        bet | {"stake_minor": 12345},
        ticket | {"player_id": "p-1"},
        ticket | {"cards": -1},
        cancel_of(bet) | {"player_id": "p-1"},
        cancel_of(bet) | {"surprise": 1},
        on_contract_2(bet, round_id="r-1"),
        bet,
    ]


def test_no_message_under_an_archived_id_is_answered_differently(site):
    site.seat(2)
    site.start_worker(batch_size=1)
    ticket = draws.play(site, count=1)[1][0]
    first = {
        "paid": site.wallet.bet("p-0"),
        "refunded": site.wallet.bet("p-0", game="roulette"),
        "cancelled": site.wallet.bet("p-0"),
    }
    site.place([first["paid"], first["refunded"], cancel_of(first["cancelled"])])
    site.drain()
    archive(site)
    live = {kind: site.wallet.bet("p-0", game=bet.get("game")) for kind, bet in first.items()}
    live = {kind: {k: v for k, v in bet.items() if v is not None} for kind, bet in live.items()}
    site.place([live["paid"], live["refunded"], cancel_of(live["cancelled"])])
    site.drain()
    payouts, rejections = site.payouts(), site.rejections()

    messages = [m for bet in (*first.values(), *live.values()) for m in misuses(site, bet)]
    messages += [
        ticket,
        ticket | {"client_seed": "other"},
        site.wallet.bet(bet_id=ticket["bet_id"]),
    ]
    site.place(messages, 0)
    site.drain()
    new = [each for each in site.rejections() if each not in rejections]
    assert site.payouts() == payouts
    assert {each["reason"] for each in new} == {"bet_id_conflict"}

    def conflicts(bet):
        return sum(each["bet_id"] == bet["bet_id"] for each in new)

    assert [conflicts(bet) for bet in first.values()] == [conflicts(bet) for bet in live.values()]
    assert (conflicts(first["paid"]), conflicts(first["cancelled"]), conflicts(ticket)) == (8, 0, 2)

    # A fresh worker expects no repeat, and a rebuilt ledger has only the files to go by.
    archive(site)
    site.stop_workers()
    site.lose_database()
    site.replay("--apply")
    rejections = site.rejections()
    site.start_worker()
    site.place(messages, 1)
    site.drain()
    assert (site.payouts(), site.rejections()) == (payouts, rejections)
    assert site.replay()["differences"] == {}


def test_an_id_that_only_resembles_an_archived_one_is_settled_without_the_archive(site):
    site.seat(1)
    other = Wallet(wallet_id="other")
    site.import_seeds(other.seat(1))
    site.wallet.seeds |= other.seeds
    site.start_worker()
    site.place([site.wallet.bet(bet_id=ALIKE[0])])
    site.drain()
    archive(site)
    away = site.archive.rename(site.directory / "away")
    site.place([site.wallet.bet(bet_id=ALIKE[1]), other.bet(bet_id=ALIKE[0])])
    site.drain()
    assert len(site.payouts()) == 3
    away.rename(site.archive)
    assert_whole(site)
