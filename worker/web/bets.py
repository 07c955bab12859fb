"""Bets as the API shows them: the verdict, its adjustments, and a revealed seed with its link."""

from collections.abc import Sequence
from typing import Any

from aiohttp import web

from worker.core.events import fields
from worker.core.events.answers import Acceptance, Adjustment, Payout, Verdict, event_fields
from worker.core.events.erasure import is_erased
from worker.core.events.origin import seed_imported
from worker.core.fair.draw import commitment
from worker.services.vault.vault import Vault
from worker.stores.archive.lookup import Answered, Lookup
from worker.stores.ledger import seeds
from worker.stores.ledger.verdicts import highest_nonces
from worker.stores.postgres.database import Database
from worker.web.links import link, ticket_link
from worker.web.replies import RequestError
from worker.web.requests import path_part
from worker.web.shedding import archive_turn


async def find_bet(lookup: Lookup, request: web.Request, wallet_id: str) -> Answered:
    """Finds the bet that the request's path names."""
    bet_id = path_part(request, "bet_id", fields.identifier)
    found = await lookup.bet(wallet_id, bet_id, archive_turn)
    if found is None:
        raise RequestError(404, "this bet has no verdict, or none yet")
    return found


async def show_bets(
    database: Database, vault: Vault, verifier_url: str, wallet_id: str, bets: Sequence[Answered]
) -> list[dict[str, Any]]:
    """Builds a reply's entry for each of one wallet's bets."""
    played = {verdict.server_seed_hash for verdict, _ in bets if isinstance(verdict, Payout)}
    async with database.transaction() as tx:
        named = await seeds.find(tx, {v.server_seed_hash for v, _ in bets if v.server_seed_hash})
        last_nonces = await highest_nonces(
            tx, [c for c in played if c in named and named[c].revealed_at]
        )
    own = (seed for seed in named.values() if seed.wallet_id == wallet_id)
    secrets = await vault.disclose_many(seed for seed in own if seed.commitment in played)

    def show(verdict: Verdict, adjustments: list[Adjustment]) -> dict[str, Any]:
        shown = event_fields(verdict)
        if (imported := seed_imported(verdict, named)) is not None:
            shown["seed_imported"] = imported
        if isinstance(verdict, Payout) and verdict.server_seed_hash in secrets:
            secret = shown["server_seed"] = secrets[verdict.server_seed_hash]
            if verdict.server_seed_hash in last_nonces:
                shown["last_nonce"] = last_nonces[verdict.server_seed_hash]
            if not is_erased(verdict):
                shown["verify_url"] = verifier_link(verifier_url, verdict, secret)
        if url := ticket_link(verifier_url, verdict, adjustments):
            shown["verify_url"] = url
        if adjustments:
            shown["adjustments"] = adjustments
        return shown

    return [show(*bet) for bet in bets]


def show_waiting(verifier_url: str, ticket: Acceptance) -> dict[str, Any]:
    """Builds a reply's entry for a ticket that waits for its draw."""
    url = ticket_link(verifier_url, ticket)
    return event_fields(ticket) | ({"verify_url": url} if url else {})


def verifier_link(verifier_url: str, payout: Payout, secret: str) -> str:
    """Builds the link that opens a solo bet's round in the public verifier.

    `check` covers every value. It comes before the client seed, so a link that is cut short
    either keeps it or has too little left to draw a round.
    """
    house = {"game": payout.game, "server_seed": secret, "commitment": payout.server_seed_hash}
    bet = {
        "client_seed": payout.client_seed,
        "nonce": str(payout.nonce),
        "picks": ",".join(map(str, payout.picks)) if payout.picks else None,
        "stake_minor": payout.stake_minor,
        "currency": payout.currency,
    }
    checked = "\n".join(value or "" for value in (house | bet).values())
    return link(verifier_url, {**house, "check": commitment(checked)[:8], **bet})
