"""Builds the links that open a bet in the public verifier: by default, the worker's own.

The bet is in the fragment, which a browser does not send, so no server can log it. A link has no
player id, and no bet id, which may contain one.
"""

from collections.abc import Mapping, Sequence
from urllib.parse import quote, urlencode

from worker.core.events.answers import VOIDED, Acceptance, Adjustment, Payout, Reason, Rejection
from worker.core.events.erasure import is_pseudonym
from worker.web.page import VERIFIER_PATH


def link(verifier_url: str, values: Mapping[str, object]) -> str:
    """Leaves out what is None, and writes picks with commas between."""
    written = {
        name: ",".join(map(str, value)) if isinstance(value, tuple) else value
        for name, value in values.items()
        if value is not None
    }
    return f"{verifier_url or VERIFIER_PATH}#{urlencode(written, safe=',', quote_via=quote)}"


def ticket_link(
    verifier_url: str,
    event: Acceptance | Payout | Rejection,
    adjustments: Sequence[Adjustment] = (),
) -> str | None:
    """Links to a ticket as it now stands. None if it was never sold, or its player is erased."""
    if event.draw_id is None or event.nonce is None:
        return None
    if isinstance(event, Rejection):
        is_refund = event.reason in (Reason.DRAW_CANCELLED, Reason.DRAW_CLOSED)
        if not is_refund or is_pseudonym(event.player_id or ""):
            return None
        own: dict[str, object] = {"reason": event.reason}
    elif event.client_seed:
        own = {"client_seed": event.client_seed, "picks": event.picks}
    else:
        return None
    if isinstance(event, Payout):
        own |= _paid(event, adjustments)
    ticket = {
        "draw": event.draw_id,
        "ticket": event.nonce,
        "game": event.game,
        "stake_minor": event.stake_minor,
        "currency": event.currency,
        **own,
        "commitment": event.server_seed_hash,  # last, so that a link that is cut short shows it
    }
    return link(verifier_url, ticket)


def _paid(payout: Payout, adjustments: Sequence[Adjustment]) -> dict[str, object]:
    corrected: list[Payout | Adjustment] = [payout, *(a for a in adjustments if a.reason != VOIDED)]
    return {
        "amount_minor": sum(int(event.amount_minor) for event in corrected),
        "pay100": corrected[-1].pay100,
        "void_minor": next((a.amount_minor for a in adjustments if a.reason == VOIDED), None),
    }
