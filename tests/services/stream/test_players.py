"""A player's history and open seeds over HTTP."""

from urllib.parse import quote

import pytest

from tests.harness.site import TOKENS, Site
from tests.harness.wallet import sha256
from worker.web.query import MAX_LIMIT, cursor_at

MAIN, OTHER, OPERATOR = TOKENS["main"], TOKENS["other"], TOKENS["operator"]


@pytest.fixture(scope="module")
def site(kafka, postgres, tmp_path_factory):
    with Site(kafka, postgres, tmp_path_factory.mktemp("players")) as site:
        yield site


@pytest.fixture(scope="module")
def worker(site):
    return site.start_worker()


@pytest.fixture
def player(site, worker, request):
    site.import_seeds([site.wallet.new_seed(request.node.name)])
    return request.node.name


def settle(site, bets, partition=0):
    site.place(bets, partition)
    site.drain()
    return bets


def get(worker, player, what, token=MAIN, wallet="main"):
    reply = worker.request("GET", f"/v1/players/{wallet}/{quote(player, safe='')}/{what}", token)
    assert reply.status == 200, reply.text
    return reply.json


def ids(bets):
    return [bet["bet_id"] for bet in bets]


def test_pages_give_each_bet_once_and_newest_first_while_more_arrive(site, worker, player):
    wallet = site.wallet
    bets = settle(site, [wallet.bet(player) for _ in range(MAX_LIMIT)])
    bets += settle(site, [wallet.bet(player, game="roulette"), wallet.bet(player)], 1)
    settle(site, [bets[0] | {"stake_minor": 77}, {"player_id": player}])  # neither is a bet
    assert len(get(worker, player, "bets?limit=1000")["bets"]) == MAX_LIMIT

    pages = [get(worker, player, "bets?since=&until=&limit=101&cursor=")]
    settle(site, [wallet.bet(player)])
    pages.append(get(worker, player, f"bets?limit=101&cursor={pages[0]['cursor']}"))
    assert ids(pages[0]["bets"] + pages[1]["bets"]) == ids(reversed(bets))
    assert pages[1]["cursor"] is None


def test_since_is_included_and_until_is_not(site, worker, player):
    for _ in range(3):
        settle(site, [site.wallet.bet(player)])
    last, middle, first = get(worker, player, "bets")["bets"]
    time = middle["settled_at"].replace("Z", "+00:00")  # whose + is often sent unescaped
    assert get(worker, player, f"bets?since={time}")["bets"] == [last, middle]
    assert get(worker, player, f"bets?until={time}")["bets"] == [first]
    assert len(get(worker, player, "bets?since=1h&until=9000-01-01")["bets"]) == 3


def test_an_entry_is_what_the_look_up_of_its_bet_gives(site, worker, player):
    old = site.wallet.current[player]
    (adjusted,) = settle(site, [site.wallet.bet(player)])
    site.script(f"""
        INSERT INTO replay_runs (run_by, reason, arguments) VALUES ('test', 'test', '{{}}');
        INSERT INTO adjustments SELECT 'e', wallet_id, bet_id, player_id, game, currency, 5,
            'underpaid', 1, 100, '{{"balls": [1]}}', now(), source_partition, source_epoch,
            source_offset, 1
        FROM verdicts WHERE bet_id = '{adjusted["bet_id"]}'""")
    site.reveal(old)
    refused = site.wallet.bet(player)
    site.import_seeds([site.wallet.new_seed(player)])
    settle(site, [refused, site.wallet.bet(player)])

    bets = get(worker, player, "bets")["bets"]
    assert bets == [worker.request("GET", f"/v1/bets/main/{i}", MAIN).json for i in ids(bets)]
    extras = [bet.keys() & {"server_seed", "adjustments", "refund"} for bet in bets]
    assert extras == [set(), {"refund"}, {"server_seed", "adjustments"}]
    assert sha256(bets[2]["server_seed"]) == old


def test_open_seeds_come_with_the_highest_nonce_that_settled(site, worker, player):
    wallet = site.wallet
    site.reveal(wallet.current[player])
    site.import_seeds([wallet.new_seed(player)])
    played = [wallet.bet(player, nonce=nonce) for nonce in (0, 7, 3)]
    settle(site, [*played, wallet.bet(player, nonce=99, game="roulette")])
    fresh = worker.request("POST", "/v1/seeds", MAIN, {"player_id": player}).json

    first = get(worker, player, "seeds?limit=1")
    assert first["seeds"] == [fresh | {"last_nonce": None}]
    second = get(worker, player, f"seeds?limit=1&cursor={first['cursor']}")
    (seed,) = second["seeds"]
    assert (seed["commitment"], seed["last_nonce"]) == (wallet.current[player], 7)
    assert "server_seed" not in seed
    assert second["cursor"] is None


def test_a_listed_seed_is_on_the_topic_even_if_its_maker_died_first(site, worker, player):
    site.script(f"INSERT INTO unpublished_seeds VALUES ('\\x{site.wallet.current[player]}')")
    assert len(get(worker, player, "seeds")["seeds"]) == 1
    assert site.sql("SELECT FROM unpublished_seeds") == []


@pytest.mark.parametrize("name", ["a/bets", "{x} ?#%2F'é", "two\nlines"])
def test_any_id_can_be_asked_for(site, worker, name):
    site.import_seeds([site.wallet.new_seed(name)])
    bets = settle(site, [site.wallet.bet(name)])
    assert ids(get(worker, name, "bets")["bets"]) == ids(bets)
    assert [seed["player_id"] for seed in get(worker, name, "seeds")["seeds"]] == [name]


def test_a_wallet_sees_only_its_own(site, worker, player):
    settle(site, [site.wallet.bet(player)])
    for what in ("bets", "seeds"):
        assert get(worker, player, what, OPERATOR) == get(worker, player, what)
        nothing = {what: [], "cursor": None} | ({"waiting": []} if what == "bets" else {})
        assert get(worker, player, what, OTHER, "other") == nothing
        assert worker.request("GET", f"/v1/players/main/{player}/{what}", OTHER).status == 403

    def rounds(query, token):
        returns = worker.request("GET", f"/v1/rtp{query}", token).json["returns"]
        return sum(entry["rounds"] for entry in returns)

    assert rounds("?wallet=main", OPERATOR) == rounds("?wallet=main", MAIN) == rounds("", MAIN) > 0
    assert rounds("?wallet=other", OPERATOR) == 0
    assert worker.request("GET", "/v1/rtp?wallet=main", OTHER).status == 403


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("bets?limit=0", "limit must be at least 1"),
        ("bets?limit=ten", "limit must be a whole number"),
        ("bets?limit=1&limit=2", "limit is given more than once"),
        ("bets?since=yesterday", "since is not a time"),
        ("bets?since=2026-02-30", "since must be"),
        ("bets?until=2026-01-31T12:00:00", "until has no time zone"),
        ("bets?since=2026-02-01&until=2026-01-31", "since must be before until"),
        ("bets?from=2026-01-31", "this path takes only the parameters since, until"),
        ("bets?cursor=%C3%A9", "cursor is not one"),
        (f"bets?cursor={cursor_at(('2026-01-31T12:00:00Z', 2**31, 0, 0))}", "cursor is not one"),
        (f"bets?cursor={cursor_at(('0001-01-01T00:00:00+05:00', 0, 0, 0))}", "cursor is not one"),
        (f"seeds?cursor={cursor_at(('2026-01-31T12:00:00Z', 0, 0, 0))}", "cursor is not one"),
    ],
)
def test_a_bad_query_is_told_its_cause(worker, query, cause):
    reply = worker.request("GET", f"/v1/players/main/p/{query}", MAIN)
    assert (reply.status, reply.json["detail"][: len(cause)]) == (400, cause)
