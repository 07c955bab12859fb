"""The HTTP API, and what it must never show."""

import base64
import http.client
import json
from contextlib import closing
from urllib.parse import quote

import pytest

from tests.harness.site import TOKENS, Site
from tests.harness.wallet import sha256

MAIN, OTHER, OPERATOR = TOKENS["main"], TOKENS["other"], TOKENS["operator"]


@pytest.fixture(scope="module")
def site(kafka, postgres, tmp_path_factory):
    directory = tmp_path_factory.mktemp("api")
    with Site(kafka, postgres, directory, log_level="debug", seed_import="on") as site:
        yield site


@pytest.fixture(scope="module")
def worker(site):
    return site.start_worker()


@pytest.fixture
def player(site, worker, request):
    """A player whose seed was imported over HTTP."""
    row = site.wallet.new_seed(request.node.name)
    assert worker.request("POST", "/v1/seeds", MAIN, row).status == 201
    return row["player_id"]


def settle(site, player, **changes):
    (bet,) = site.place([site.wallet.bet(player, **changes)])
    site.drain()
    return bet


def test_a_created_seed_is_played_revealed_and_then_closed(site, worker):
    created = worker.request("POST", "/v1/seeds", MAIN, {"playerId": 7})
    commitment = created.json["commitment"]
    assert (created.status, created.json["player_id"]) == (201, "7")
    assert "server_seed" not in created.json
    assert commitment.encode() in [record.key for record in site.kafka.read(site.topics.seeds)]
    site.wallet.current["7"] = commitment
    bet = settle(site, "7", bet_id="a/b?c <é>")
    path = f"/v1/bets/main/{quote(bet['bet_id'], safe='')}"
    (payout,) = [p for p in site.payouts() if p["bet_id"] == bet["bet_id"]]
    payout |= {"seed_imported": False}
    assert worker.request("GET", path, MAIN).json == payout

    revealed = worker.request("POST", f"/v1/seeds/{commitment.upper()}/reveal", MAIN).json
    secret = revealed["server_seed"]
    assert (sha256(secret), len(bytes.fromhex(secret))) == (commitment, 32)
    assert site.events(site.topics.seeds)[-1]["revealed_at"] == revealed["revealed_at"]
    assert worker.request("POST", f"/v1/seeds/{commitment}/reveal", MAIN).json == revealed
    assert worker.request("GET", f"/v1/seeds/{commitment}", OPERATOR).json == revealed
    shown = worker.request("GET", path, MAIN).json
    assert shown.pop("verify_url").startswith(f"/verify#game=bingo75.v1&server_seed={secret}&")
    assert shown == payout | {"server_seed": secret, "last_nonce": revealed["last_nonce"]}
    assert revealed["last_nonce"] == bet["nonce"]

    late = settle(site, "7")
    refused = worker.request("GET", f"/v1/bets/main/{late['bet_id']}", MAIN).json
    assert (refused["reason"], refused["refund"]) == ("seed_revealed", True)


@pytest.mark.parametrize("stake_minor", [100, 0])
def test_after_nonce_waits_for_that_bets_verdict(site, worker, player, stake_minor):
    path = f"/v1/seeds/{site.wallet.current[player]}/reveal"
    assert worker.request("POST", path, MAIN, {"after_nonce": 1}).status == 409
    assert worker.request("POST", f"{path}?after_nonce=1", MAIN).status == 409
    settle(site, player, stake_minor=stake_minor)
    assert worker.request("POST", path, MAIN, {"after_nonce": 1}).json["revealed"]


@pytest.mark.parametrize(
    ("query", "body"),
    [("", {"client_seed": "lucky"}), ("", {"clientSeed": 7}), ("?client_seed=lucky", {})],
)
def test_a_client_seed_sent_too_early_is_refused_and_nothing_changes(
    site, worker, player, query, body
):
    seed, seeds = f"/v1/seeds/{site.wallet.current[player]}", "SELECT * FROM seeds ORDER BY 1"
    before = site.sql(seeds)
    for path in ("/v1/seeds", f"{seed}/reveal"):
        reply = worker.request("POST", path + query, MAIN, {"player_id": player} | body)
        assert reply.status == 400
        assert "show that to the player, and only then" in reply.json["detail"]
    assert site.sql(seeds) == before


def test_one_wallet_cannot_read_or_reveal_anothers(site, worker, player):
    bet = settle(site, player)
    seed = f"/v1/seeds/{bet['server_seed_hash']}"
    row = site.wallet.seeds[bet["server_seed_hash"]]
    unknown = worker.request("GET", f"/v1/seeds/{'0' * 64}", OTHER)

    assert unknown.status == 404
    assert worker.request("GET", seed, OTHER) == unknown
    assert worker.request("POST", f"{seed}/reveal", OTHER) == unknown
    assert worker.request("GET", f"/v1/bets/main/{bet['bet_id']}", OTHER).status == 403
    assert worker.request("POST", "/v1/seeds", OTHER, row).status == 403
    assert worker.request("POST", "/v1/seeds", OTHER, row | {"wallet_id": "other"}).status == 409
    assert worker.request("GET", "/v1/rtp", OTHER).json["returns"] == []
    assert worker.request("GET", "/v1/rtp", MAIN).json["returns"]
    assert worker.request("GET", seed, MAIN).json["revealed"] is False


def test_an_operator_reads_but_cannot_write(site, worker, player):
    bet = settle(site, player)
    seed = f"/v1/seeds/{bet['server_seed_hash']}"
    assert worker.request("GET", f"/v1/bets/main/{bet['bet_id']}", OPERATOR).status == 200
    assert worker.request("POST", f"{seed}/reveal", OPERATOR).status == 403
    assert worker.request("POST", "/v1/seeds", OPERATOR, {"player_id": "p"}).status == 403
    assert worker.request("GET", seed, OPERATOR).json["revealed"] is False


@pytest.mark.parametrize("token", [None, "wrong", pytest.param(MAIN[:-1], id="cut short"), "é"])
def test_every_v1_route_needs_a_token(worker, token):
    seed = f"/v1/seeds/{'0' * 64}"
    routes = [("POST", "/v1/seeds"), ("GET", seed), ("POST", f"{seed}/reveal")]
    for method, path in [*routes, ("GET", "/v1/bets/main/b"), ("GET", "/v1/rtp")]:
        assert worker.request(method, path, token).status == 401


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        (b"", 400, "player_id is missing"),
        (b"[]", 400, "one JSON object"),
        (b"{", 400, "not JSON"),
        (b"\xff", 400, "not UTF-8"),
        (b'{"player_id": "a\\u0000"}', 400, "player_id must not contain"),
        (b'{"player_id": "p", "server_seed": ""}', 400, "server_seed must be 1 to 1024"),
        (b" " * 20_000, 413, "body size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_explained(worker, body, status, says):
    reply = worker.request("POST", "/v1/seeds", MAIN, body)
    assert reply.status == status
    assert says in reply.json["detail"]


def test_a_wrong_method_is_told_the_right_one(worker):
    with closing(http.client.HTTPConnection(worker.address)) as connection:
        connection.request("PUT", "/v1/seeds")
        response = connection.getresponse()
    assert (response.status, response.headers["Allow"]) == (405, "POST")


def test_fausts_own_pages_are_off(worker):
    for path in ("/stats", "/table/", "/router/", "/graph/"):
        assert worker.request("GET", path).status == 404


def test_no_unrevealed_seed_key_or_token_is_anywhere(site, worker, player):
    bet = settle(site, player)
    settle(site, player, nonce=bet["nonce"])
    row = site.wallet.seeds[bet["server_seed_hash"]]
    seed = f"/v1/seeds/{bet['server_seed_hash']}"
    replies = [
        worker.request("POST", "/v1/seeds", MAIN, row),
        worker.request("POST", "/v1/seeds", MAIN, row | {"player_id": "someone else"}),
        worker.request("POST", "/v1/seeds", MAIN, json.dumps(row).encode()[:-1]),
        worker.request("POST", f"{seed}/reveal", MAIN, {"after_nonce": 99}),
        *(
            worker.request("GET", path, token)
            for path in (seed, f"/v1/bets/main/{bet['bet_id']}", "/v1/rtp", "/metrics", "/readyz")
            for token in (MAIN, OPERATOR)
        ),
    ]
    assert worker.request("GET", seed, f"{MAIN}\x01").status == 400  # aiohttp's own refusal
    records = [record for topic in site.topics.all for record in site.kafka.read(topic)]
    places = {
        "responses": "".join(reply.text for reply in replies).encode(),
        "log": worker.output().encode(),
        "tables": site.dump(),
        "topics": b"".join(record.key + record.value for record in records),
        "sealed": b"".join(base64.b64decode(s["sealed"]) for s in site.events(site.topics.seeds)),
    }

    for place in ("responses", "tables", "topics"):  # so the search is in the right places
        assert bet["server_seed_hash"].encode() in places[place]
    for secret in (row["server_seed"], site.env["FAIRSETTLE_VAULT_KEY"], MAIN, OPERATOR):
        for form in (secret.encode(), bytes.fromhex(secret)):
            for spelling in (form, form.hex().encode(), base64.b64encode(form)[:-4]):
                assert [name for name, data in places.items() if spelling in data] == []
    assert player not in worker.scrape()
