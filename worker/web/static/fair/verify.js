// Holds a payout against its seeds and its paytable.

import { multiplier } from "../format.js";
import { kindOf } from "../games/kinds.js";
import { money } from "../money.js";
import { commitment, draw } from "./draw.js";

/** A check's `passed` is null if it could not be made. */
export const pass = (text) => ({ passed: true, text });
export const fail = (text) => ({ passed: false, text });
export const unknown = (text) => ({ passed: null, text });

/** An event's id, from what the worker derives it from: its kind, its wallet, its bet and so on. */
export const eventId = (...parts) => commitment(parts.join("\0")).slice(0, 32);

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

/** The numbers of a bet's round, pool by pool. */
export const numbersOf = (bet, game) => draw(bet.server_seed, bet.client_seed, bet.nonce, game.pools, game.scheme);

export const amountDue = (stake, pay100) => (BigInt(stake) * BigInt(pay100)) / 100n;

export const verifyCommitment = (bet) =>
  commitment(bet.server_seed) === bet.server_seed_hash
    ? pass("The seed matches the bet's commitment")
    : fail("The seed is not the one that was committed to");

/** Derives the round from its seeds, and holds each of the payout's claims against it. An export's row claims no outcome. */
export function verify(payout, game, kind) {
  const outcome = kind.outcome(numbersOf(payout, game), payout, game);
  const pay100 = kind.pay100(outcome, game, payout);
  if (pay100 === undefined) return [fail("The game has no paytable for this bet")];
  return [
    verifyCommitment(payout),
    ...(payout.outcome === undefined ? [] : [verifyOutcome(payout.outcome, outcome)]),
    verifyAmount(payout, pay100),
  ];
}

export function verifyOutcome(claimed, drawn) {
  const differing = Object.keys(drawn).filter((name) => String(drawn[name]) !== String(claimed[name] ?? []));
  if (differing.length) return fail(`The seeds draw a round that differs in its ${differing.join(", ")}`);
  return pass("The seeds draw exactly this round");
}

function verifyAmount(payout, pay100) {
  const due = amountDue(payout.stake_minor, pay100);
  const amount = (minor) => money(minor, payout.currency);
  if (pay100 === payout.pay100 && due === BigInt(payout.amount_minor)) {
    return pass(`The paytable gives ${multiplier(pay100)}, and ${amount(due)} was paid`);
  }
  const paid = `${amount(payout.amount_minor)} was paid at ${multiplier(payout.pay100)}`;
  return fail(`${amount(due)} was due at ${multiplier(pay100)}, but ${paid}`);
}

/** Every check of a payout and its adjustments that needs only its seed and its game. */
export function verifyRound(payout, game) {
  const kind = kindOf(game);
  const skipped = (why) => [unknown(`The round was not drawn again: ${why}`), ...verifyVoid(payout)];
  if (!kind) return skipped("this page does not know the game's rules");
  if (payout.client_seed === "") return skipped("its player has been erased, with the client seed");
  if (!payout.server_seed) return skipped("its seed has not been revealed yet");
  return [...verify(corrected(payout), game, kind), ...verifyVoid(payout)];
}

/** A void leaves the player with the stake. It may leave nothing if no stake was taken, which no event shows. */
export function verifyVoid(payout) {
  if (!payout.adjustments?.some(isVoid)) return [];
  const net = credited(payout);
  if (net === payout.stake_minor) return [pass("The bet was then voided, and its stake returned")];
  if (net === "0") {
    const stake = money(payout.stake_minor, payout.currency);
    return [unknown(`The void does not return the stake of ${stake}. That is right only if the wallet never took it, or returned it itself: check the balance`)];
  }
  return [fail(`The void leaves ${money(net, payout.currency)}, which is neither the stake nor nothing`)];
}
