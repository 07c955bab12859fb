// A round's link, as `verifier_link` in worker/web/bets.py writes it.

import { commitment } from "../fair/draw.js";

const CHECKED = ["game", "server_seed", "commitment", "client_seed", "nonce", "picks", "stake_minor", "currency"];
const NEEDED = ["game", "server_seed", "client_seed", "nonce"];
const CHECK_DIGITS = 8;

/** Returns the link's `values`, and its `state`: "whole", "broken", or "unchecked" if it has no check. */
export function readLink(link) {
  const values = new Map(link);
  // The currency comes last, where a sentence's punctuation sticks to it.
  values.set("currency", link.get("currency")?.match(/^([A-Z0-9]{2,12})\p{P}*>?$/u)?.[1]);
  if (!link.has("check")) return { values, state: NEEDED.every((name) => link.get(name)) ? "unchecked" : "broken" };
  const check = commitment(CHECKED.map((name) => values.get(name) ?? "").join("\n")).slice(0, CHECK_DIGITS);
  return { values, state: check === link.get("check") ? "whole" : "broken" };
}
