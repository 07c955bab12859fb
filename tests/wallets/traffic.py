"""Provokes every reply and every kind of message from one real worker, and keeps them."""

import asyncio
import http.client
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

from confluent_kafka.schema_registry import Schema

from tests.core.draws.rooms import FILES
from tests.faults.derive import derive
from tests.harness.kafka_client import WAIT_SECONDS
from tests.harness.public_log import await_logged, keep_log
from tests.harness.registries import Front
from tests.harness.relay import Relay
from tests.harness.serializers import BET_AVSC
from tests.harness.site import TOKENS
from tests.harness.wallet import cancel_of, on_contract_2, sha256
from tests.services.draws.steps import await_finish, open_draw, ticket
from tests.wallets.documents import SCHEMAS, operations, route_of
from worker.cli.wiring import open_database
from worker.core.draws.keys import listed_key
from worker.core.events.decode import read_bet
from worker.core.games.catalog import builtin_rules
from worker.core.transparency.notes import WITNESS, Key
from worker.local.ports import HOST, free_port
from worker.services.writer_schemas import WriterSchemas
from worker.settings.schema_registry import RegistrySettings
from worker.stores.ledger.archived_bets import remember_lost

MAIN, OTHER, OPERATOR = TOKENS["main"], TOKENS["other"], TOKENS["operator"]
TRACE = {"traceparent": f"00-{'a' * 32}-{'b' * 16}-01"}
CALLER = "a-token-that-runs-draws"
HALL = {"game": "hall90.v1", "currency": "EUR", "price_minor": 25}
SENT = {
    "/v1/seeds": {"player_id": "p-9"},
    "/v1/seeds/pair": {"player_id": "p-9"},
    "/v1/bets": cancel_of({"wallet_id": "main", "bet_id": "b-1", "player_id": "p-0"}),
    "/v1/draws": HALL,
    "/v1/schedules": HALL | {"every": "7d", "name": "weekly"},
}
RATE = 30  # so that a burst is soon spent


class Exchange(NamedTuple):
    route: tuple[str, str]
    sent: object
    status: int
    headers: http.client.HTTPMessage
    body: object


class Traffic:
    def __init__(self, site):
        self.site, self.exchanges = site, []
        games = shutil.copytree(SCHEMAS.parent / "examples/games", site.directory / "games")
        (games / "strips.toml").write_text(FILES["strips.v1"])
        site.configure(games_dir=games, disabled_games="bingo30.v1")
        site.configure(stake_limits="JPY=..1000", draw_tokens=CALLER, seed_import="on")
        keep_log(site)
        listing = site.directory / "routes.json"
        self.worker = site.start_worker(beacon_url="")
        self.ask("POST", "/v1/schedules", sent=SENT["/v1/schedules"])
        site.stop_workers()
        self.worker = site.start_worker(
            program=("-m", "tests.wallets.listing_worker"),
            http_rate=RATE,
            test_routes=listing,
            test_bug="wrong_amounts",  # for a replay to adjust
            test_traps=site.directory / "no traps",
        )
        self.routes = set(map(tuple, json.loads(listing.read_text())))

        self._import_seeds()
        self._play()
        self._run_draws()
        self._bet_over_http()
        self._read()
        self._keep_a_schema()
        self._rotate()
        self._ask_wrongly()
        self._ask_too_fast()
        self._list_a_draw()
        derived = ("log", "draws", "schemas", "transparency")
        self.topics = topics = vars(site.topics) | {n: getattr(site.topics, n) for n in derived}
        with ThreadPoolExecutor() as pool:
            self.records = dict(
                zip(topics, pool.map(site.kafka.read, topics.values()), strict=True)
            )
        self._lose_answers()
        self._lose_the_database()

    def ask(self, method, path, token=MAIN, sent=None):
        if token == MAIN and method == "POST" and not path.startswith(("/v1/seeds", "/v1/bets")):
            token = CALLER
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with closing(http.client.HTTPConnection(self.worker.address, timeout=60)) as connection:
            connection.request(method, path, None if sent is None else json.dumps(sent), headers)
            reply = connection.getresponse()
            body = reply.read().decode()
        if reply.headers.get_content_type() == "application/json":
            body = json.loads(body)
        exchange = Exchange(route_of(method, path), sent, reply.status, reply.headers, body)
        self.exchanges.append(exchange)
        return exchange

    def _keep_a_schema(self):
        """As a worker does before it reads an Avro bet, which no JSON Schema could describe."""

        async def keep(settings):
            async with open_database(settings) as database:
                schemas = WriterSchemas(settings.kafka(), database, RegistrySettings(registry.url))
                await schemas.keep({name: each async for name, each in schemas.find([schema_id])})

        with Front() as registry:
            schema_id = str(registry.client.register_schema("bets", Schema(BET_AVSC, "AVRO")))
            asyncio.run(keep(self.site.settings))

    def _each_route(self, **changes):
        parts = {"hash": self.site.wallet.current["p-0"], "wallet": "main", "bet_id": "b-1"}
        parts |= {"player": "p-1", "draw_id": self.draw["draw_id"], "name": "weekly"}
        for method, template in operations():
            sent = SENT.get(template) if method == "POST" else None
            yield method, template.format(**parts | changes), sent

    def _import_seeds(self):
        self.ask("POST", "/v1/seeds", sent={"player_id": 9, "wallet_id": None, "server_seed": None})
        for row in self.site.wallet.seat(3):
            self.ask("POST", "/v1/seeds", sent=row)
        self.ask("POST", "/v1/seeds", sent=row)
        self.ask("POST", "/v1/seeds", sent=row | {"player_id": "p-9"})

    def _play(self):
        site, wallet = self.site, self.site.wallet
        self.ask("POST", f"/v1/seeds/{wallet.current['p-2']}/reveal")
        secret = wallet.seeds[wallet.current["p-0"]]["server_seed"]
        # Staking more on every round that will win raises an alarm, for /v1/rtp to show.
        bets = [wallet.bet("p-0", currency="EUR") for _ in range(80)]
        site.place([b | {"stake_minor": 900 if derive(secret, b)[1] else 10} for b in bets], 0)
        keno = wallet.keno_bet(player_id="p-1", bet_id="keno", placed_at="2026-01-31T12:00:00Z")
        refused = [
            wallet.bet("p-1", bet_id="refused", picks=[7]),
            wallet.bet("p-1", game="roulette"),
            wallet.bet("p-1", game="bingo30.v1"),
            wallet.bet("p-1", stake_minor=10**6, currency="JPY"),
            wallet.bet("p-1", server_seed_hash="0" * 64),
            wallet.bet("p-1", server_seed_hash=wallet.current["p-0"]),
            wallet.bet("p-2"),
            wallet.bet("p-1", nonce=keno["nonce"]),
            keno | {"stake_minor": 7},
        ]
        site.place([keno, *refused], 1)
        site.send([(None, b"{}", 1)])
        self._play_on_contract_2()
        site.drain()
        site.replay("--apply", "--claw-back")
        site.ask("void", "--bet", "b-5", "--apply", "--reason", "a test")
        site.ask("limits", "set", "--currency", "GBP", "--max-win", 500, "--reason", "a test")
        site.ask("limits", "currencies", "EUR,GBP", "--wallet", "main", "--reason", "a test")
        self.worker.wait_until(lambda: site.sql("SELECT FROM alarms"))

    def _play_on_contract_2(self):
        own = {"contract": 2, "wallet_id": "main", "round_id": "r-1", "metadata": {"table": 7}}
        bets = [
            self.site.wallet.bet("p-1", game="bingo75.v1", funding="bonus", **own, **more)
            for more in ({}, {}, {}, {}, {"expires_at": "2026-01-31T12:00:00Z"})
        ]
        cancel = own | {"type": "cancel", "bet_id": "never sent", "player_id": "p-1"}
        producer = self.site.kafka.producer()
        for sent in (*bets, cancel):
            producer.produce(self.site.topics.bets, json.dumps(sent), "p-1", 1, headers=TRACE)
        assert producer.flush(WAIT_SECONDS) == 0

    def _run_draws(self):
        site = self.site
        self.draw, cancelled = (self.ask("POST", "/v1/draws", sent=HALL).body for _ in range(2))
        for draw, step in ((self.draw, "close"), (cancelled, "cancel")):
            path = f"/v1/draws/{draw['draw_id']}"
            site.place([ticket(draw, 0)])
            self.ask("POST", "/v1/bets?wait=30", sent=ticket(draw, 2))
            site.drain()
            self.ask("GET", f"{path}?values=true")
            self.ask("GET", f"/v1/bets/main/{draw['draw_id']}%2F0")
            self.ask("GET", f"/v1/receipts/main/{draw['draw_id']}%2F0")
            self.ask("GET", "/v1/players/main/p-0/bets")
            self.ask("POST", f"{path}/{step}")
            await_finish(site, draw)
        self._run_a_room()
        site.place([ticket(self.draw, 4)])
        site.drain()
        self.ask("GET", "/v1/draws?limit=0")
        other = builtin_rules()["hall75.v1"].definition.replace("min_players = ", "min_players = 1")
        site.sql("DELETE FROM games WHERE id = 'hall75.v1'")
        site.sql("INSERT INTO games VALUES ('hall75.v1', $1, $2, now())", sha256(other), other)
        self.ask("POST", "/v1/draws", sent=HALL | {"game": "hall75.v1"})
        site.tamper("DELETE FROM games WHERE id = 'hall75.v1'")

    def _run_a_room(self):
        terms = HALL | {"game": "strips.v1", "wallets": ["main", "other"]}
        draw = self.ask("POST", "/v1/draws", sent=terms).body
        self.site.place([ticket(draw, n, cards=6, stake_minor=150) for n in (0, 1)])
        self.site.drain()
        self.ask("POST", f"/v1/draws/{draw['draw_id']}/close")
        await_finish(self.site, draw)
        self.ask("GET", f"/v1/draws/{draw['draw_id']}")

    def _list_a_draw(self):
        """Its witness never answers, but by then the draw is listed."""
        site, witness = self.site, Key("w1.example", WITNESS, bytes(32))
        with Relay() as relay:
            witnesses = f"{witness} http://{HOST}:{free_port()}"
            draw = open_draw(site, "keno80.v1", "2s", witnesses=witnesses, **relay.settings(60))
        key = listed_key(draw["draw_id"]).encode()
        self.worker.wait_until(lambda: key in {r.key for r in site.kafka.read(site.topics.draws)})

    def _bet_over_http(self):
        self.bet = on_contract_2(self.site.wallet.bet("p-1", currency="EUR"))
        late = on_contract_2(self.site.wallet.bet("p-1"), expires_at="2026-01-31T12:00:00Z")
        self.ask("POST", "/v1/bets?wait=0", sent=self.bet)
        for sent in (self.bet, self.bet | {"stake_minor": 7}, late):
            self.ask("POST", "/v1/bets?wait=30", sent=sent)
        self.site.drain()
        self.cursor = self.ask("GET", "/v1/answers/main?limit=1").body["cursor"]
        self.ask("GET", "/v1/answers/main?limit=0")

    def _lose_answers(self):
        site = self.site
        site.kafka.expire(site.topics.rejected, site.kafka.ends(site.topics.rejected))
        self.ask("GET", f"/v1/answers/main?cursor={self.cursor}")

        async def lose(bet):
            async with open_database(site.settings) as database, database.transaction() as tx:
                await remember_lost(tx, [read_bet(json.dumps(bet).encode())])

        asyncio.run(lose(lost := self.bet | {"bet_id": "lost"}))
        self.ask("POST", "/v1/bets", sent=lost)

    def _read(self):
        reveal = f"/v1/seeds/{self.site.wallet.current['p-0']}/reveal"
        self.ask("POST", reveal, sent={"after_nonce": 81})
        self.ask("POST", reveal, sent={"after_nonce": 80})
        for method, path, sent in self._each_route():
            self.ask(method, path, sent=sent)
        self.ask("GET", "/v1/players/main/p-0/bets")
        self.ask("GET", "/metrics", OPERATOR)
        for limit in (1, 0):
            self.ask("GET", f"/v1/log?limit={limit}", OPERATOR)
        await_logged(self.site)
        self.site.tamper("UPDATE verdicts SET client_seed = 'another' WHERE bet_id = 'b-6'")
        for bet_id in ("b-5", "b-6", "keno", "refused"):
            self.ask("GET", f"/v1/receipts/main/{bet_id}")
        self.site.tamper("UPDATE verdicts SET balls = '\\x0101' WHERE bet_id = 'b-3'")
        for bet_id in ("b-3", "b-4", "keno", "refused"):
            self.ask("GET", f"/v1/bets/main/{bet_id}")
            self.ask("GET", f"/v1/values/main/{bet_id}")
        self.site.tamper("UPDATE verdicts SET metadata = '{' WHERE bet_id = 'refused'")
        self.ask("GET", "/v1/announced/main/refused")

    def _rotate(self):
        pair = self.ask("POST", "/v1/seeds/pair", sent={"player_id": "p-9"}).body
        old, sent = pair["active"]["commitment"], {"next_commitment": pair["next"]["commitment"]}
        self.ask("POST", f"/v1/seeds/{old}/rotate", sent=sent | {"after_nonce": 1})
        for commitment in (old, "0" * 64):
            self.ask("POST", f"/v1/seeds/{commitment}/rotate", sent=sent)

    def _ask_wrongly(self):
        for method, path, sent in self._each_route():
            self.ask(method, path, None, sent)
            self.ask(method, path, OPERATOR if method == "POST" else OTHER, sent)
            if method == "POST":
                self.ask(method, path, sent={"player_id": "p-9", "client_seed": "lucky"})
                self.ask(method, path, sent={"player_id": "p" * 20_000})
        for wrong in ("0" * 64, "0" * 129):
            parts = dict.fromkeys(("hash", "bet_id", "player", "draw_id", "name"), wrong)
            for method, path, sent in self._each_route(**parts):
                self.ask(method, path, sent=sent)
        for wallet in ("other", "0" * 129):
            self.ask("GET", f"/v1/rtp?wallet={wallet}")
        self.ask("GET", "/v1/totals/main?since=40d")

    def _ask_too_fast(self):
        # Without a token a request is answered at once, so the limit is met on a slow machine too.
        for method, path, sent in self._each_route():
            if path not in ("/healthz", "/readyz", "/readyz/api"):
                for _ in range(20 * RATE):
                    spent = self.worker.request("GET", "/v1/games").status == 429
                    if spent and self.ask(method, path, None, sent).status == 429:
                        break

    def _lose_the_database(self):
        self.site.postgres.drop_database(self.site.name)
        for method, path, sent in self._each_route():
            self.ask(method, path, sent=sent)
        self.worker.wait_until(lambda: self.ask("GET", "/readyz").status == 503)
