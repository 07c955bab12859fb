"""The steps of a draw: open, close or cancel, settle, and finish. Each is safe to repeat."""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from msgspec.structs import asdict, replace

from worker.core.draws import result
from worker.core.draws.beacon import Round
from worker.core.draws.closures import GAME_CLOSED
from worker.core.draws.keys import Records, list_records, listed_record, step_key, step_record
from worker.core.draws.record import CLOSED, DECIDED, FINISHED, OPEN, Draw, State, digest_of
from worker.core.draws.refusals import (
    TOO_LATE_TO_CANCEL,
    DrawConflictError,
    NoSuchDrawError,
    require_allowed,
)
from worker.core.draws.schedules import Terms
from worker.core.errors import HoldError, HoldReason, UnavailableError
from worker.core.events.log_entry import Action, Author, Change
from worker.core.events.seeds import SealedSeed
from worker.core.games.catalog import Game
from worker.core.games.hall import Hall
from worker.core.settlement.rules import Rules
from worker.polling import polling
from worker.services.caller.closures import due_for_cancel, read_closures
from worker.services.caller.mirror import catch_up, publish
from worker.services.caller.pots import claim_turn, pot_of, with_pot
from worker.services.caller.refunding import cancel_stuck
from worker.services.caller.relay import fetch_latest, fetch_signature, prove_beacon
from worker.services.controls.log import logged, restore_log
from worker.services.registry import use_game
from worker.services.transparency.draws import await_witnesses, name_witnesses
from worker.services.vault.kept_secrets import KeptSecrets
from worker.services.vault.vault import Vault
from worker.settings.beacon import BeaconSettings
from worker.settings.transparency import TransparencySettings
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger import draws as store
from worker.stores.ledger import operator_log, seeds, tickets
from worker.stores.ledger.marks import require_incarnation
from worker.stores.ledger.operator_log import Logged
from worker.stores.postgres.database import Database, Transaction, retry_races

_SEED_OWNER = "", "draw"  # no wallet has that name, so no bet can play on the seed
_ID_DIGITS = 20
_POLL_SECONDS = 0.05
_PATIENCE_SECONDS = 5


@dataclass(frozen=True)
class Caller:
    cluster: Cluster
    database: Database
    vault: Vault
    beacon: BeaconSettings
    rules: Rules
    """From the settings. The controls are read from the ledger."""
    transparency: TransparencySettings | None

    async def open(
        self,
        rules: Game | Hall,
        terms: Terms,
        closes_at: datetime,
        scheduled: tuple[str, str] | None = None,
    ) -> Draw:
        """Opens a draw on a new seed.

        `scheduled` is a schedule's name and the id that it gives the draw. An id opens only once.
        """
        await prove_beacon(self.beacon)
        beacon = self.beacon.round_after(closes_at)
        incarnation = await self.sync()
        await restore_log(self.cluster, self.database)
        async with self.database.transaction() as tx:  # so that a refusal leaves no seed behind
            await self.require_allowed(tx, rules, terms)
        await self._freeze(rules)
        secrets = KeptSecrets(self.database, self.cluster, self.vault)
        witnessing = await name_witnesses(secrets, self.transparency) if beacon else None
        commitment = (await self.vault.create(*_SEED_OWNER)).commitment
        schedule, draw_id = scheduled or (None, commitment[:_ID_DIGITS])
        draw = Draw(
            draw_id=draw_id,
            state=State.OPEN,
            game=rules.id,
            fingerprint=rules.fingerprint,
            currency=terms.currency,
            price_minor=terms.price_minor,
            prize_cap_minor=terms.prize_cap_minor,
            wallets=terms.wallets,
            commitment=commitment,
            beacon=beacon,
            witnessing=witnessing,
            schedule=schedule,
            opened_at=datetime.now(UTC),
            closes_at=closes_at,
        )

        async def records(tx: Transaction) -> Records:
            await operator_log.take_lock(tx)  # so the game closes before this, or cancels the draw
            await self.require_allowed(tx, rules, terms)
            since = (await read_closures(tx)).open_since(rules.id)  # our clock may be behind
            opened = replace(draw, opened_at=max(draw.opened_at, since))
            return step_record(await with_pot(tx, opened, rules))

        return await self._take_step(incarnation, draw_id, OPEN, records)

    async def close(self, draw_id: str, author: Author | None = None) -> Draw:
        """Ends the sale and fixes the list of tickets. The draw may come out cancelled.

        The list is published first, then a relay is asked how far the beacon has got, and only then
        is the step taken. So a closed draw's list is older than its round, whatever our clock says.
        Any witnesses must cosign the list in that time too, which lets outsiders see the same.
        """
        await self.sync()
        if (draw := await self.require(draw_id)).step != OPEN:
            return draw
        seed = await self._reveal(draw, author)
        if await self.database.ask(partial(_is_due_for_cancel, draw_id=draw_id)):
            return await self.withdraw(draw_id)
        incarnation, closed = await self._await_acknowledgements(draw), draw

        async def list_tickets(tx: Transaction) -> Records:
            nonlocal closed
            rules, entries = await store.read_rules(tx, draw), await tickets.entries(tx, draw_id)
            needed = rules.min_players if isinstance(rules, Hall) else 0
            players = await tickets.count_players(tx, draw_id, needed)
            current = await with_pot(tx, draw, rules)
            closed = result.close(current, rules, entries, players, seed, datetime.now(UTC))
            if closed.step != CLOSED:
                return step_record(closed)
            parts = list_records(draw_id, entries) | listed_record(closed)
            stored = await store.read_values(tx, parts)  # by an attempt that got no further
            return {key: part for key, part in parts.items() if key not in stored}

        if (draw := await self._take_step(incarnation, draw_id, CLOSED, list_tickets)).step != OPEN:
            return draw
        listed_at, latest = datetime.now(UTC), await self._latest_round(draw)
        closed = await await_witnesses(self.database, closed)

        async def records(tx: Transaction) -> Records:
            published = await store.read_list(tx, draw_id)
            return step_record(result.confirm_close(closed, published, latest, listed_at))

        return await self._take_step(incarnation, draw_id, CLOSED, records)

    async def cancel(self, draw_id: str, author: Author) -> Draw:
        """Cancels a draw, so that every ticket is refunded.

        Once the sale has ended somebody might know the balls, so only a stuck draw is cancelled.
        """
        incarnation, draw = await self.sync(), await self.require(draw_id)
        sealed = await self._sealed_seed(draw)
        relays, is_closed = self.beacon.relays, draw.step == CLOSED
        stuck = await cancel_stuck(self.database, relays, draw) if is_closed else None

        async def attempt() -> None:
            async with logged(self.cluster, self.database) as tx:
                if not await _lock_for_step(tx, incarnation, draw_id, DECIDED if stuck else CLOSED):
                    return
                if stuck:
                    await operator_log.write_entry(tx, author, _with_proof(stuck))
                    await store.add(tx, step_record(stuck))
                elif await self._end_sale(tx, draw, sealed, author, Action.DRAWS_CANCEL):
                    await store.add(tx, await _cancellation(tx, draw, "an operator asked"))

        await retry_races(attempt)
        await publish(self.cluster, self.database)
        if (ended := await self.require(draw_id)).state is not State.CANCELLED:
            raise DrawConflictError(TOO_LATE_TO_CANCEL)
        return ended

    async def withdraw(self, draw_id: str) -> Draw:
        """Cancels a draw whose game was closed during its sale, and leaves any other alone."""
        incarnation, draw = await self.sync(), await self.require(draw_id)
        sealed = await self._sealed_seed(draw)

        async def records(tx: Transaction) -> Records:
            (locked,) = (await seeds.lock_for_rotation(tx, [draw.commitment])).values()
            if not await _is_due_for_cancel(tx, draw_id):
                return {}
            if not locked.revealed_at:
                await self.vault.close(tx, sealed, None)
            return await _cancellation(tx, draw, GAME_CLOSED)

        return await self._take_step(incarnation, draw_id, CLOSED, records)

    async def sign(self, closed: Draw) -> Draw:
        """Adds the beacon's signature, if the draw has a beacon. Its round must be due."""
        if closed.beacon is None:
            return closed
        signature = await fetch_signature(self.beacon.relays, closed.beacon)
        return replace(closed, beacon=replace(closed.beacon, signature=signature))

    async def settle(self, signed: Draw) -> Draw:
        """Calls the balls."""
        incarnation, draw_id = await self.sync(), signed.draw_id
        async with self.database.transaction() as tx:
            rules, entries = await store.read_rules(tx, signed), await store.read_list(tx, draw_id)
        if digest_of(entries) != signed.tickets_digest:
            raise store.draw_damaged(f"draw {draw_id}")
        if pot := pot_of(rules):
            await self._await_turn(incarnation, signed, pot)
            async with self.database.transaction("REPEATABLE READ") as tx:
                signed = await with_pot(tx, signed, rules)
        settled = await asyncio.to_thread(result.settle, signed, rules, entries, datetime.now(UTC))

        async def records(tx: Transaction) -> Records:
            return step_record(settled)

        return await self._take_step(incarnation, draw_id, settled.step, records)

    async def finish(self, decided: Draw) -> Draw:
        """Finishes the draw if every ticket's verdict is announced. Their rows are then deleted."""

        async def records(tx: Transaction) -> Records:
            is_paid = await tickets.all_announced(tx, decided.draw_id)
            return step_record(replace(decided, finished_at=datetime.now(UTC))) if is_paid else {}

        return await self._take_step(await self.sync(), decided.draw_id, FINISHED, records)

    async def sync(self) -> str:
        """Syncs the draws between Postgres and Kafka. Returns the database's incarnation."""
        incarnation = await catch_up(self.cluster, self.database)
        await publish(self.cluster, self.database)
        return incarnation

    async def require(self, draw_id: str) -> Draw:
        async with self.database.transaction() as tx:
            if draw := (await store.find(tx, [draw_id])).get(draw_id):
                return draw
        raise NoSuchDrawError

    async def require_allowed(self, tx: Transaction, game: Game | Hall, terms: Terms) -> None:
        rules = dataclasses.replace(self.rules, controls=await operator_log.read_controls(tx))
        require_allowed(rules, game, terms.currency, terms.price)

    async def _take_step(
        self,
        incarnation: str,
        draw_id: str,
        step: int,
        records: Callable[[Transaction], Awaitable[Records]],
    ) -> Draw:
        """Stores and publishes the records, unless the draw has reached this step."""

        async def attempt() -> None:
            async with self.database.transaction() as tx:
                if await _lock_for_step(tx, incarnation, draw_id, step):
                    await store.add(tx, await records(tx))

        await retry_races(attempt)
        await publish(self.cluster, self.database)
        return await self.require(draw_id)

    async def _await_turn(self, incarnation: str, draw: Draw, pot: str) -> None:
        """Returns once the draw's turn at the pot is on Kafka, or the draw has been settled."""
        ahead: list[Draw] = []

        async def records(tx: Transaction) -> Records:
            claim = await claim_turn(tx, draw, pot)
            ahead[:] = [claim] if isinstance(claim, Draw) else []
            return {} if isinstance(claim, Draw) else claim

        async for _ in polling(_POLL_SECONDS, _PATIENCE_SECONDS):
            if (await self._take_step(incarnation, draw.draw_id, DECIDED, records)).decided_at:
                return
            if not ahead:
                return
        raise UnavailableError(f"its jackpot waits for draw {ahead[0].draw_id} to be settled")

    async def _freeze(self, rules: Game | Hall) -> None:
        try:
            await use_game(self.cluster.settings, self.database, rules)
        except HoldError as hold:
            if hold.reason is HoldReason.GAME_CHANGED:
                raise DrawConflictError(str(hold)) from None
            raise

    async def _latest_round(self, draw: Draw) -> Round | None:
        if draw.beacon is None:
            return None
        try:
            return await fetch_latest(self.beacon.relays, draw.beacon.chain)
        except UnavailableError as error:
            raise UnavailableError(
                f"the sale has ended, and the draw is cancelled unless a worker reaches a relay "
                f"before its round: {error}"
            ) from None

    async def _sealed_seed(self, draw: Draw) -> SealedSeed:
        await self.vault.check()
        return await self.vault.find_for_reveal(draw.commitment, None)

    async def _end_sale(
        self, tx: Logged, draw: Draw, sealed: SealedSeed, author: Author, action: Action
    ) -> bool:
        """Ends the sale early, and logs who did. Returns False if it had ended already."""
        (locked,) = (await seeds.lock_for_rotation(tx, [draw.commitment])).values()
        if locked.revealed_at or datetime.now(UTC) >= draw.closes_at:
            return False
        await self.vault.close(tx, sealed, None)
        subject = {"draw_id": draw.draw_id, "game": draw.game}
        await operator_log.write_entry(tx, author, Change(action, subject, None, None))
        return True

    async def _reveal(self, draw: Draw, author: Author | None) -> str:
        sealed = await self._sealed_seed(draw)
        if author:
            async with logged(self.cluster, self.database) as tx:
                await self._end_sale(tx, draw, sealed, author, Action.DRAWS_CLOSE)
        revealed = await retry_races(partial(self.vault.reveal, draw.commitment, None))
        if seed := await self.vault.disclose(revealed):
            return seed
        raise UnavailableError("Postgres lost a change that it had confirmed; ask again")

    async def _await_acknowledgements(self, draw: Draw) -> str:
        """Waits until the draw's tickets are all acknowledged. Returns the database's incarnation.

        It stops waiting if the draw is too late to play, since that draw will be cancelled.
        """
        async for _ in polling(_POLL_SECONDS, _PATIENCE_SECONDS):
            incarnation = await catch_up(self.cluster, self.database)
            async with self.database.transaction() as tx:
                partition = await tickets.unacknowledged_partition(tx, draw.draw_id)
            if partition is None or result.is_too_late(draw, datetime.now(UTC)):
                return incarnation
        raise UnavailableError(
            f"the sale has ended, but a ticket on partition {partition} is not yet acknowledged; "
            "the draw will close once a worker is settling that partition"
        )


async def _lock_for_step(tx: Transaction, incarnation: str, draw_id: str, step: int) -> bool:
    """Locks the draw. Returns False if it has reached this step or a later one.

    It raises if the database is no longer the `incarnation` that was synced with Kafka.
    """
    await require_incarnation(tx, incarnation)
    await store.lock(tx, [draw_id], FINISHED)
    later = [step_key(draw_id, each) for each in range(step, FINISHED + 1)]
    return not await store.read_values(tx, later)


def _with_proof(stuck: Draw) -> Change:
    real = stuck.beacon and stuck.beacon.real_chain
    proof = {"because": stuck.cancelled_because, **(asdict(real) if real else {})}
    return Change(Action.DRAWS_CANCEL, {"draw_id": stuck.draw_id, "game": stuck.game}, None, proof)


async def _is_due_for_cancel(tx: Transaction, draw_id: str) -> bool:
    """Whether the game was closed during the sale. It waits for a closure that is being logged."""
    await operator_log.take_lock(tx)
    return draw_id in await due_for_cancel(tx, await read_closures(tx))


async def _cancellation(tx: Transaction, draw: Draw, because: str) -> Records:
    count, sales_minor = await tickets.sales(tx, draw.draw_id)
    sold = replace(draw, ticket_count=count, sales_minor=sales_minor)
    if draw.jackpot:
        sold = await with_pot(tx, sold, await store.read_rules(tx, draw))
    return step_record(result.cancel(sold, because, datetime.now(UTC)))
