// Holds a ticket's payout against its draw.

import { money } from "../money.js";
import { commitment } from "./draw.js";
import { corrected, fail, pass, unknown, verifyOutcome, verifyVoid } from "./verify.js";

const KEY_DIGITS = 16;

/** `called` is what `recomputeDraw` gave. */
export function verifyTicket(payout, called) {
  return [...called.checks, ...(called.record ? verifyPayout(corrected(payout), called) : []), ...verifyVoid(payout)];
}

function verifyPayout(payout, called) {
  const { record } = called;
  const ticket = called.tickets.get(payout.nonce);
  const isErased = payout.client_seed === "";
  const isListed =
    ticket &&
    (isErased || ticket.key === commitment(payout.client_seed).slice(0, KEY_DIGITS)) &&
    String([ticket.stake_minor, ticket.picks]) === String([payout.stake_minor, payout.picks]) &&
    String([record.game, record.currency, record.commitment]) === String([payout.game, payout.currency, payout.server_seed_hash]);
  if (!isListed) return [fail("The draw's list does not have this ticket")];

  const due = called.amountOf(ticket);
  const amount = (minor) => money(minor, payout.currency);
  const isRight = due === BigInt(payout.amount_minor) && called.pay100Of(ticket) === payout.pay100;
  return [
    isErased ? unknown("The player has been erased, so the ticket was found by its number alone") : pass("The ticket is on the draw's list"),
    ...(payout.outcome === undefined ? [] : [verifyOutcome(payout.outcome, called.outcomeOf(ticket))]),
    isRight ? pass(`The draw gives it ${amount(due)}, and that was paid`) : fail(`${amount(due)} was due, but the payout has another amount or multiplier`),
  ];
}
