"""POST /v1/bets: puts a message on the bets topic, and waits for its id's announced answer.

A caller listens first, and then asks the ledger. So an answer is either in the ledger by then, or
is announced afterwards and heard. Nothing is sent before the last step that can refuse with a 4xx,
but for a conflict that was not yet known.
"""

import asyncio
import contextlib
import time
from typing import NamedTuple

import msgspec
from aiohttp import web

from worker.core.errors import FairsettleError, UnavailableError
from worker.core.events.answers import Acceptance, Adjustment, Event, Rejection, event_fields
from worker.core.events.bet import Bet, BetKey, Malformed, PayOrder, Wager
from worker.core.events.decode import read_bet
from worker.core.events.identity import conflict_id, fingerprint
from worker.core.events.keys import keys_in
from worker.core.events.lenient import choose_form
from worker.core.events.table import BET_1
from worker.core.settlement.repeats import is_same_bet
from worker.status import BettingHealth
from worker.stores.archive.lookup import Lookup
from worker.stores.kafka.headers import TRACE_HEADER
from worker.stores.kafka.in_flight import nonce_header
from worker.stores.kafka.publisher import Publisher
from worker.stores.ledger.taken import Taken, Where, find_taken, may_be_taken
from worker.stores.ledger.waiting import announced_ticket
from worker.stores.postgres.database import Database
from worker.web.access import Access
from worker.web.betting.tail import Listener, Tail
from worker.web.budget import Budget
from worker.web.freshness import Freshness
from worker.web.query import Query
from worker.web.replies import RequestError, reply
from worker.web.requests import BETS_PATH, read_body
from worker.web.sharing import Batcher
from worker.web.shedding import archive_turn, leave_slot

_DEFAULT_WAIT_SECONDS = 5
_SEND_SECONDS = 5
_LOOK_SECONDS = 1
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 1

_decode = msgspec.json.Decoder(Event | Acceptance).decode


class _Known(NamedTuple):
    """What the ledger has for an id."""

    is_taken: bool
    answer: web.Response | None = None
    """None until it is known to be announced."""


class Placing:
    def __init__(
        self,
        database: Database,
        lookup: Lookup,
        freshness: Freshness,
        publisher: Publisher,
        tail: Tail,
        access: Access,
        budget: Budget,
        health: BettingHealth,
    ) -> None:
        self._database, self._lookup, self._publisher = database, lookup, publisher
        self._tail, self._access, self._budget, self._health = tail, access, budget, health
        self._freshness = freshness
        self._may_be_taken: Batcher[BetKey, bool] = Batcher(
            lambda keys: budget.run(database.ask(lambda tx: may_be_taken(tx, keys)))
        )
        self._taken: Batcher[BetKey, Taken | None] = Batcher(
            lambda keys: budget.run(self._find_taken(keys))
        )
        self._sending: set[asyncio.Task[None]] = set()

    def route(self) -> web.RouteDef:
        return web.post(BETS_PATH, self._post)

    async def _post(self, request: web.Request) -> web.Response:
        wallet_id = self._access.writer(request)
        wait_seconds = Query(request).only("wait").wait_seconds(_DEFAULT_WAIT_SECONDS)
        deadline = time.monotonic() + wait_seconds
        message, wager = await _read_wager(request, wallet_id)
        with self._tail.listening(wallet_id, wager.bet_id) as listener:
            known = await self._look(wager)
            if known.answer is not None:
                return known.answer
            await leave_slot()
            await self._send(message, wager, request.headers.get(TRACE_HEADER))
            answer = await self._await_answer(wager, listener, known, deadline)
        if answer is None:
            self._health.pending += 1
            return reply({"type": "pending"}, 202)
        return answer

    async def _send(self, message: bytes, wager: Wager, trace: str | None) -> None:
        headers = [(TRACE_HEADER, trace.encode())] if trace and trace.isascii() else []
        if isinstance(wager, Bet):
            headers.append(nonce_header(wager))
        record = wager.player_id or wager.bet_id, message
        # Never cancelled, since that would close the producer that all callers share.
        task = asyncio.create_task(self._publisher.publish([record], headers))
        self._sending.add(task)
        task.add_done_callback(self._note_sent)
        if not (await asyncio.wait([task], timeout=_SEND_SECONDS))[0]:
            raise UnavailableError(f"Kafka has not confirmed a bet in {_SEND_SECONDS} seconds")
        task.result()

    def _note_sent(self, task: asyncio.Task[None]) -> None:
        self._sending.remove(task)
        if task.cancelled() or task.exception():
            self._health.unconfirmed += 1
        else:
            self._health.sent += 1

    async def _await_answer(
        self, wager: Wager, listener: Listener, known: _Known, deadline: float
    ) -> web.Response | None:
        pause_seconds = _FIRST_PAUSE_SECONDS
        while (left := deadline - time.monotonic()) > 0 and not self._tail.is_closing:
            # A recorded answer may have been announced before we listened. The marks will tell.
            await listener.sleep(min(left, pause_seconds) if known.is_taken else left)
            pause_seconds = min(2 * pause_seconds, _LONGEST_PAUSE_SECONDS)
            await self._budget.wait()
            if (answer := _heard(wager, listener)) is not None or self._tail.is_closing:
                return answer
            with contextlib.suppress(FairsettleError, TimeoutError):  # it is pending, then
                async with asyncio.timeout(max(deadline - time.monotonic(), _LOOK_SECONDS)):
                    known = await self._look(wager)
            if known.answer is not None:
                return known.answer
        return _heard(wager, listener)

    async def _look(self, wager: Wager) -> _Known:
        key = wager.wallet_id, wager.bet_id
        if not await self._may_be_taken.submit(key):  # if that is wrong, the caller is pending
            return _Known(is_taken=False)
        await self._freshness.require()
        if (taken := await self._taken.submit(key)) is None:
            return _Known(is_taken=False)
        is_same = is_same_bet(fingerprint(wager), taken.fingerprint)
        if taken.where is Where.LOST:
            raise RequestError(
                410, "this bet_id was answered, and the operator has lost that answer; ask them"
            )
        if taken.where is Where.ARCHIVE and not is_same:
            raise _conflict()
        event: Event | Acceptance | None
        if taken.where is Where.WAITING:
            async with self._database.transaction() as tx:
                event = await announced_ticket(tx, *key)
        else:
            found = await self._lookup.bet(*key, archive_turn, announced=True)
            event = found.verdict if found else None
        if event is None:
            return _Known(is_taken=True)
        if not is_same:
            raise _conflict()
        return _Known(True, reply(event_fields(event), _status_of(event)))

    async def _find_taken(self, keys: list[BetKey]) -> list[Taken | None]:
        found = await self._database.ask(lambda tx: find_taken(tx, set(keys)))
        return [found.get(key) for key in keys]


async def _read_wager(request: web.Request, wallet_id: str) -> tuple[bytes, Wager]:
    """Reads the body as the worker will. One that names its id is sent, even if it has a flaw."""
    # Only plain JSON gets past this, which no reader can take for another wallet's bet.
    body, message = await read_body(request), await request.read()
    reading = read_bet(message)
    if choose_form(keys_in(body), []) is BET_1 or isinstance(reading, PayOrder):
        raise RequestError(400, 'send a bet, a ticket or a cancel with "contract": 2')
    if reading.wallet_id != wallet_id:
        raise RequestError(403, "wallet_id must be this token's wallet")
    if isinstance(reading, Malformed):
        raise RequestError(400, reading.detail)
    return message, reading


def _heard(wager: Wager, listener: Listener) -> web.Response | None:
    """Answers from the events that were announced while the caller listened, the latest first."""
    while listener.events:
        event = _decode(announced := listener.events.pop())
        if isinstance(event, Rejection) and not event.refund:
            if event.event_id == conflict_id(wager):
                raise _conflict()
        elif not isinstance(event, Adjustment):
            content = event.fingerprint if isinstance(event, Rejection) else fingerprint(event)
            if not is_same_bet(fingerprint(wager), content or ""):
                raise _conflict()
            return reply(msgspec.Raw(announced), _status_of(event))
    return None


def _status_of(event: Event | Acceptance) -> int:
    return 202 if isinstance(event, Acceptance) else 200


def _conflict() -> RequestError:
    return RequestError(409, "bet_id is used, for other content; give a new bet a new bet_id")
