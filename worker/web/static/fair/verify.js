import { multiplier, whole } from "../format.js";
import { commitment, draw } from "./draw.js";

/** A payout as it stands after its adjustments, if it has any. */
export function corrected(payout) {
  const events = [payout, ...(payout.adjustments ?? []).toSorted((a, b) => a.sequence - b.sequence)];
  const { outcome, pay100 } = events.at(-1);
  const paid = events.reduce((sum, event) => sum + BigInt(event.amount_minor), 0n);
  return { ...payout, outcome, pay100, amount_minor: String(paid) };
}

/** Derives the round from its seeds, and holds each of the payout's claims against it. */
export function verify(payout, game, kind) {
  const numbers = draw(payout.server_seed, payout.client_seed, payout.nonce, game.pools);
  const outcome = kind.outcome(numbers, payout);
  const pay100 = kind.pay100(outcome, game, payout);
  if (pay100 === undefined) return [fail("The game has no paytable for this bet")];
  const due = (BigInt(payout.stake_minor) * BigInt(pay100)) / 100n;
  const same = (name) => String(outcome[name]) === String(payout.outcome[name] ?? []);
  const differing = Object.keys(outcome).filter((name) => !same(name));
  return [
    commitment(payout.server_seed) === payout.server_seed_hash
      ? pass("The seed matches the commitment made before play")
      : fail("The seed is not the one that was committed to"),
    differing.length === 0
      ? pass("The seeds draw exactly this round")
      : fail(`The seeds draw a round that differs in its ${differing.join(", ")}`),
    pay100 === payout.pay100 && due === BigInt(payout.amount_minor)
      ? pass(`The paytable gives ${multiplier(pay100)}, and ${whole(due)} was paid`)
      : fail(
          `${whole(due)} was due at ${multiplier(pay100)}, ` +
            `but ${whole(payout.amount_minor)} was paid at ${multiplier(payout.pay100)}`,
        ),
  ];
}

const pass = (text) => ({ passed: true, text });
const fail = (text) => ({ passed: false, text });
