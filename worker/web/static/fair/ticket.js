// Holds a ticket and its payout against their draw. `called` is what `recomputeDraw` gave.

import { multiplier } from "../format.js";
import { money } from "../money.js";
import { commitment } from "./draw.js";
import { corrected, fail, pass, unknown, verifyOutcome, verifyVoid } from "./verify.js";

const KEY_DIGITS = 16;

/** What stands for a client seed on a draw's list. */
export const keyOf = (clientSeed) => commitment(clientSeed).slice(0, KEY_DIGITS);

/** The list's entry for a payout or an `accepted` event, if it has one. An erased player's has no client seed to compare. */
export function listed(sold, { tickets }) {
  const ticket = tickets?.get(sold.nonce);
  const isOwn = ticket && (sold.client_seed === "" || ticket.key === keyOf(sold.client_seed));
  return isOwn && String([ticket.stake_minor, ticket.picks]) === String([sold.stake_minor, sold.picks]) ? ticket : undefined;
}

/** Fails a ticket that was sold on other terms than its draw's record has. */
export function verifyTerms(sold, record) {
  const terms = { game: sold.game, currency: sold.currency, commitment: sold.server_seed_hash };
  const differing = Object.keys(terms).filter((name) => terms[name] && terms[name] !== record[name]);
  return differing.length ? [fail(`The ticket and the draw's record differ in their ${differing.join(", ")}`)] : [];
}

/** The ticket's own checks come first. */
export function verifyTicket(payout, called) {
  const own = called.record ? verifyPayout(corrected(payout), called) : [];
  if (called.isCancelled) own.push(fail("The record says that the draw was cancelled, but this ticket was played and not refunded"));
  return [...own, ...verifyVoid(payout), ...called.checks];
}

function verifyPayout(payout, called) {
  const [ticket, wrongTerms] = [listed(payout, called), verifyTerms(payout, called.record)];
  if (wrongTerms.length) return wrongTerms;
  if (!ticket) return [fail("The draw's list does not have this ticket")];
  return [
    payout.client_seed === "" ? unknown("The player has been erased, so the ticket was found by its number alone") : pass("The ticket is on the draw's list"),
    verifyAmount(payout, called.amountOf(ticket), called.pay100Of(ticket)),
    ...(payout.outcome === undefined ? [] : [verifyOutcome(payout.outcome, called.outcomeOf(ticket))]),
  ];
}

function verifyAmount(payout, due, pay100) {
  const amount = (minor) => money(minor, payout.currency);
  if (due !== BigInt(payout.amount_minor)) return fail(`${amount(due)} was due, but ${amount(payout.amount_minor)} was paid`);
  if (pay100 !== payout.pay100) return fail(`${amount(due)} is ${multiplier(pay100)}, but the payout says ${multiplier(payout.pay100)}`);
  return pass(`The draw gives it ${amount(due)}, and that was paid`);
}
