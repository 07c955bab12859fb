// Reads a ticket's link, and fetches its draw's record. That is the page's only request.

import { readHash } from "./fields.js";

const TERMS = ["game", "currency", "stake_minor", "client_seed", "picks", "amount_minor", "pay100", "reason"];

/** The link's ticket as the event that it was made from, or undefined if the link names only a draw. */
export function ticketIn(link) {
  if ([...link.keys()].length === 1) return undefined;
  // It comes last, and its length is known.
  const commitment = readHash(link.get("commitment"));
  if (!commitment) throw new Error("This link has been cut short. Copy all of it, or paste the ticket's payout");
  const terms = Object.fromEntries(TERMS.filter((name) => link.has(name)).map((name) => [name, link.get(name)]));
  const ticket = { from: "link", draw_id: link.get("draw"), nonce: link.get("ticket"), ...terms, server_seed_hash: commitment };
  if (link.has("reason")) return { type: "rejection", ...ticket, refund: true };
  if (!link.has("amount_minor")) return { type: "accepted", ...ticket };
  const voiding = { event_id: "void", reason: "voided", currency: terms.currency, amount_minor: link.get("void_minor"), pay100: 0 };
  return { type: "payout", ...ticket, ...(link.has("void_minor") && { adjustments: [voiding] }) };
}

/** The record as a file, from beside this page. The request names the draw, and nothing of the ticket. */
export async function fetchRecord(id, signal) {
  const ask = "ask the house for it, and add it here";
  if (!location.protocol.startsWith("http")) throw new Error(`A saved page cannot fetch the record of draw ${id}: ${ask}`);
  const name = `${encodeURIComponent(id)}.json`;
  const response = await fetch(`verify/draws/${name}`, { credentials: "omit", signal }).catch(() => undefined);
  if (response?.status === 404) throw new Error(`The record of draw ${id} is not published. It comes once the draw is over: reload this page then, or ${ask}`);
  if (!response?.ok) throw new Error(`The record of draw ${id} could not be fetched. Reload this page shortly, or ${ask}`);
  return new File([await response.blob()], name);
}
