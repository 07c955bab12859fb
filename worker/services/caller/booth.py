"""Loads what a batch's tickets and pay orders depend on."""

from collections.abc import Collection, Mapping, Sequence

from worker.core.draws.decide import DrawFacts, OnSale
from worker.core.draws.record import OPEN, State
from worker.core.draws.work import ordered_in
from worker.core.events.bet import BetKey, FlawedBet, Ticket
from worker.core.settlement.facts import Facts, Received
from worker.services.caller.results import Results
from worker.services.vault.vault import Vault
from worker.stores.ledger import draws as store
from worker.stores.ledger import tickets
from worker.stores.ledger.taken import Taken, Where
from worker.stores.ledger.wallets import with_seeds
from worker.stores.postgres.database import Transaction


class Booth:
    def __init__(self, vault: Vault, wallets: Collection[str]) -> None:
        """`wallets` are those that have a token."""
        self._vault = vault
        self._known_wallets = set(wallets)
        self._results = Results()

    async def load(
        self,
        tx: Transaction,
        batch: Sequence[Received],
        facts: Facts,
        taken: Mapping[BetKey, Taken],
    ) -> DrawFacts:
        """Loads the batch's draws, tickets and results, and adds open draws' seeds to `facts`.

        Those draws cannot close until `tx` ends.
        """
        found = DrawFacts()
        if asked := [item.reading for item in batch if isinstance(item.reading, Ticket)]:
            found.unknown_wallets = await self._unknown(tx, {each.wallet_id for each in asked})
            found.on_sale = await self._on_sale(tx, {each.draw_id for each in asked}, facts)
        # If its row were missing, a ticket that plays would be refunded when resent or cancelled.
        for draw_id in _refunding(batch, found.on_sale):
            await tickets.require_whole(tx, draw_id)
        answered = {key for key, each in taken.items() if each.where is not Where.WAITING}
        unanswered = [key for key in ordered_in(batch) if key not in answered]
        found.due = await tickets.find_tickets(tx, unanswered)
        if draw_ids := {sold.ticket.draw_id for sold in found.due.values()}:
            found.results = await self._results.of(tx, draw_ids)
        return found

    async def _unknown(self, tx: Transaction, wallets: set[str]) -> set[str]:
        if others := wallets - self._known_wallets:
            self._known_wallets |= await with_seeds(tx, others)  # a seed is never deleted
        return wallets - self._known_wallets

    async def _on_sale(self, tx: Transaction, named: set[str], facts: Facts) -> dict[str, OnSale]:
        await store.lock(tx, named, OPEN)
        draws = await store.find(tx, named)
        commitments = {draw.commitment for draw in draws.values() if draw.state is State.OPEN}
        facts.seeds |= await self._vault.seeds_for_play(tx, commitments)
        return {
            name: OnSale(draw, await store.read_rules(tx, draw), await tickets.cards_sold(tx, name))
            for name, draw in draws.items()
        }


def _refunding(batch: Sequence[Received], draws: Mapping[str, OnSale]) -> set[str]:
    """The draws that a cancel or a flawed ticket names, or a ticket that comes after the sale."""
    flawed = {r.draw_id for item in batch if isinstance(r := item.reading, FlawedBet) and r.draw_id}
    return flawed | {name for name, each in draws.items() if each.draw.state is not State.OPEN}
