"""Loads what a batch's tickets and pay orders depend on."""

from collections.abc import Sequence

from worker.core.draws.decide import DrawFacts, OnSale
from worker.core.draws.record import OPEN, State
from worker.core.events.bet import PayOrder, Ticket
from worker.core.settlement.facts import Facts, Received, all_readings
from worker.services.caller.results import Results
from worker.services.vault.vault import Vault
from worker.stores.ledger import draws as store
from worker.stores.ledger import tickets
from worker.stores.postgres.database import Transaction


class Booth:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._results = Results()

    async def load(
        self, tx: Transaction, batch: Sequence[Received], facts: Facts, wary: bool
    ) -> DrawFacts:
        """Loads the batch's draws, tickets and results, and adds open draws' seeds to `facts`.

        Those draws cannot close until `tx` ends.

        Only a wary batch looks for a ticket under every message's id. Any other batch looks only
        under its pay orders' ids, and relies on triggers to catch a reused id.
        """
        readings, found = all_readings(batch), DrawFacts()
        if named := {each.draw_id for each in readings if isinstance(each, Ticket)}:
            found.on_sale = await self._on_sale(tx, named, facts)
        orders = [each for each in readings if isinstance(each, PayOrder)]
        found.waiting = await tickets.find_tickets(tx, readings if wary else orders)
        if orders:
            draw_ids = {sold.ticket.draw_id for sold in found.waiting.values()}
            found.results = await self._results.of(tx, draw_ids)
        return found

    async def _on_sale(self, tx: Transaction, named: set[str], facts: Facts) -> dict[str, OnSale]:
        await store.lock(tx, named, OPEN)
        draws = await store.find(tx, named)
        commitments = {draw.commitment for draw in draws.values() if draw.state is State.OPEN}
        facts.seeds |= await self._vault.seeds_for_play(tx, commitments)
        return {
            name: OnSale(draw, await store.read_rules(tx, draw), await tickets.cards_sold(tx, name))
            for name, draw in draws.items()
        }
