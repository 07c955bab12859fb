// Holds a payout against its seeds and its paytable.

import { multiplier } from "../format.js";
import { money } from "../money.js";
import { commitment, draw } from "./draw.js";

/** A check's `passed` is null if it could not be made. */
export const pass = (text) => ({ passed: true, text });
export const fail = (text) => ({ passed: false, text });
export const unknown = (text) => ({ passed: null, text });

export const isVoid = ({ reason }) => reason === "voided";

/** A payout as it stands after its corrections. A void undoes the bet but corrects nothing in it. */
export function corrected(payout) {
  const corrections = (payout.adjustments ?? []).filter((each) => !isVoid(each));
  if (!corrections.length) return payout;
  const events = [payout, ...corrections.toSorted((a, b) => a.sequence - b.sequence)];
  const { outcome, pay100 } = events.at(-1);
  return { ...payout, outcome, pay100, amount_minor: total(events) };
}

/** What the wallet was told to credit in all, a void included. */
export const credited = (payout) => total([payout, ...(payout.adjustments ?? [])]);

const total = (events) => String(events.reduce((sum, event) => sum + BigInt(event.amount_minor), 0n));

/** Derives the round from its seeds, and holds each of the payout's claims against it. */
export function verify(payout, game, kind) {
  const numbers = draw(payout.server_seed, payout.client_seed, payout.nonce, game.pools);
  const outcome = kind.outcome(numbers, payout);
  const pay100 = kind.pay100(outcome, game, payout);
  if (pay100 === undefined) return [fail("The game has no paytable for this bet")];
  const due = (BigInt(payout.stake_minor) * BigInt(pay100)) / 100n;
  const same = (name) => String(outcome[name]) === String(payout.outcome[name] ?? []);
  const differing = Object.keys(outcome).filter((name) => !same(name));
  const amount = (minor) => money(minor, payout.currency);
  return [
    commitment(payout.server_seed) === payout.server_seed_hash
      ? pass("The seed matches the bet's commitment")
      : fail("The seed is not the one that was committed to"),
    differing.length === 0
      ? pass("The seeds draw exactly this round")
      : fail(`The seeds draw a round that differs in its ${differing.join(", ")}`),
    pay100 === payout.pay100 && due === BigInt(payout.amount_minor)
      ? pass(`The paytable gives ${multiplier(pay100)}, and ${amount(due)} was paid`)
      : fail(
          `${amount(due)} was due at ${multiplier(pay100)}, ` +
            `but ${amount(payout.amount_minor)} was paid at ${multiplier(payout.pay100)}`,
        ),
  ];
}

/** A void leaves the player with the stake, or with nothing if it took back only the payout. */
export function verifyVoid(payout) {
  if (!payout.adjustments?.some(isVoid)) return [];
  const net = credited(payout);
  if (net === payout.stake_minor) return [pass("The bet was then voided, and its stake returned")];
  if (net === "0") return [pass("The bet was then voided, and its payout taken back")];
  return [fail(`The void leaves ${money(net, payout.currency)}, which is neither the stake nor nothing`)];
}
