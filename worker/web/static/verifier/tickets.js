// Checks a ticket's `accepted` event, its payout or its refund against the record of its draw.

import { isRefundDue } from "../fair/refusal.js";
import { listed, verifyTerms, verifyTicket } from "../fair/ticket.js";
import { fail, isVoid, pass, unknown } from "../fair/verify.js";
import { money } from "../money.js";
import { drawReplay } from "../views/draw.js";
import { recordView } from "./draws.js";
import { readCount, readHash, readPicks, readSeed, readStake, readText } from "./fields.js";

const TERMS = {
  ...{ draw_id: readText, game: readText, currency: readText, stake_minor: readStake },
  ...{ server_seed_hash: readHash, nonce: readCount, client_seed: readSeed, picks: readPicks },
};
// These say which balance is credited. An erasure or a spreadsheet may change one, so a difference proves nothing.
const CREDITED_TO = ["player_id", "funding"];
const IN_THE_DRAW = "Your ticket was in the draw";

const termsOf = (row) => Object.fromEntries(Object.entries(TERMS).map(([name, read]) => [name, read(row[name] === "" && name !== "client_seed" ? null : row[name])]));
const isAnswer = (row) => row?.type === "payout" || (row?.type === "rejection" && isRefundDue(row));
const byId = (row) => JSON.stringify([row.wallet_id, row.bet_id]);
const byNumber = (row) => JSON.stringify([row.draw_id, "number", readCount(row.nonce)]);
/** A link names no bet and no player, and has no cards. */
const isLinked = (row) => row.from === "link";
const answerKey = (row) => (isLinked(row) ? byNumber(row) : byId(row));
const noRecord = (id) => unknown(`This is a ticket. Add the public record of its draw, ${id}, which the house has once the draw is over`);

/** The `accepted` events among the rows. Each is checked with its answer, if that was given. */
export class Sales {
  #byKey = new Map();
  #answered;

  constructor(rows) {
    this.#answered = new Set(rows.filter(isAnswer).map(answerKey));
    for (const row of rows.filter((each) => each?.type === "accepted")) {
      for (const key of [byId(row), byNumber(row)]) this.#byKey.set(key, [...(this.#byKey.get(key) ?? []), row]);
    }
  }

  /** Every copy of the event that goes with this row. */
  of = (row) => this.#byKey.get(answerKey(row)) ?? [];

  isAnswered = (row) => this.#answered.has(byId(row)) || this.#answered.has(byNumber(row));
}

export const tickets = {
  takes: ({ type }) => type === "accepted",
  cases(rows, known) {
    const waiting = new Map(rows.filter((row) => !known.sales.isAnswered(row)).map((row) => [answerKey(row), row]));
    return [...waiting.values()].map((row) => () => waitingEntry(row, known));
  },
};

/** What a ticket's payout adds to its entry, or undefined for a solo bet's. `row` is the payout as it was given. */
export function paidTicket(payout, row, { draws, sales }) {
  const id = draws.idOf(payout) ?? sales.of(row)[0]?.draw_id;
  if (id === undefined) return undefined;
  const called = draws.cite(id);
  const asSold = verifySales(sales.of(row), { ...payout, draw_id: id }, row, called);
  if (!called) return { ...nameOf(row), checks: [noRecord(id), ...asSold] };
  const voided = payout.adjustments.some(isVoid) ? ". It was then voided" : "";
  const ticket = listed(payout, called);
  const checks = [...asSold, ...verifyTicket(payout, called)];
  const isRight = ticket && checks.every(({ passed }) => passed !== false);
  const titles = isRight && { good: `${IN_THE_DRAW}, and was paid rightly${voided}`, wary: `${IN_THE_DRAW}, and was paid by its record, but not all could be checked` };
  return { ...nameOf(row), ...played(called, ticket), titles, checks };
}

/** Holds a refusal against its draw, if it is a ticket's. `entry` is what it would get as a solo bet's. */
export function refundedTicket(entry, row, { draws, sales }) {
  const [refund, sold] = [termsOf(row), sales.of(row)];
  const id = refund.draw_id ?? sold[0]?.draw_id;
  if (id === undefined || !isAnswer(row)) return entry;
  const called = draws.cite(id);
  const own = [...verifySales(sold, refund, row, called), ...verifyRefund(row, sold[0], called, id)];
  const titles = called?.isCancelled && { plain: "The draw was cancelled, and your ticket was refunded", wary: "The draw was cancelled, so your stake was due back" };
  return { ...entry, ...nameOf(row), titles, checks: [...own, ...entry.checks, ...(called?.checks ?? [])] };
}

function verifyRefund(row, accepted, called, id) {
  const refund = termsOf(row);
  const [wasSold, isCancel] = [Boolean(accepted) || refund.nonce !== undefined, row.reason === "draw_cancelled"];
  if (!called) return wasSold || isCancel ? [noRecord(id)] : [];
  if (isCancel && called.given?.state === "settled") return [fail("The ticket was refunded as cancelled, but the draw's record says that it was played")];
  // One that was refused at once may have named any game, and may carry a nonce by mistake.
  const isListable = Boolean(accepted) || (wasSold && (isCancel || row.reason === "draw_closed"));
  const wrongTerms = isListable && (called.record || called.isCancelled) ? verifyTerms(refund, called.given) : [];
  if (wrongTerms.length || !wasSold || !called.record) return wrongTerms;
  const ticket = accepted && listed(termsOf(accepted), called);
  if (ticket) return [fail(`The ticket is on the draw's list, and ${money(called.amountOf(ticket), called.record.currency)} was due, but it was refused`)];
  if (!accepted && called.tickets.has(refund.nonce)) return [unknown("The draw's list has a ticket of this number. Add its `accepted` event, to see whether that is yours")];
  return isListable ? [unknown("The ticket was sold, but the draw closed without it. That can follow a restore of the house's database: ask the house")] : [];
}

function waitingEntry(row, { draws, sales }) {
  const sold = termsOf(row);
  const entry = { name: `Ticket ${readText(row.bet_id) ?? "with no id"}`, ...nameOf(row) };
  if (lacking(row).length) return { ...entry, checks: verifySale(row) };
  const called = draws.cite(sold.draw_id);
  const amount = (minor) => money(minor, sold.currency);
  const ticket = called && listed(sold, called);
  const checks = verifySales(sales.of(row), sold, row, called);
  if (ticket) checks.push(pass("The ticket is on the draw's list"), unknown(`The draw gives it ${amount(called.amountOf(ticket))}. Add its payout, or compare that with your balance`));
  else if (called?.record) checks.push(unknown(`The draw's list does not have this ticket, so ${amount(sold.stake_minor)} is owed back. Ask the house why it was left out`));
  else if (called?.isCancelled) checks.push(unknown(`${amount(sold.stake_minor)} is owed back. Add the refund, or compare that with your balance`));
  const due = ticket && called.amountOf(ticket);
  return {
    ...entry,
    ...played(called, ticket),
    about: `${sold.game} · staked ${amount(sold.stake_minor)}`,
    titles: ticket && { wary: `${IN_THE_DRAW}, and won ${due ? amount(due) : "nothing"}` },
    checks: [...checks, ...(called?.checks ?? [noRecord(sold.draw_id)])],
  };
}

const nameOf = (row) => (isLinked(row) ? { name: `Ticket ${row.nonce} in draw ${row.draw_id}` } : {});

const played = (called, ticket) => ({ isRecomputed: Boolean(ticket), replay: ticket && (() => [drawReplay(called, ticket), recordView(called.record)]) });

const lacking = (accepted) => Object.entries(termsOf(accepted)).filter(([name, value]) => value === undefined && name !== "picks").map(([name]) => name);

/** Copies of an event give each check once. */
function verifySales(copies, answer, row, called) {
  const checks = copies.flatMap((accepted) => verifySale(accepted, answer, row, called));
  return [...new Map(checks.map((check) => [check.text, check])).values()];
}

/** `answer` has the terms of `row`. A refund has no client seed or picks, and an erased player's client seed is empty. */
function verifySale(accepted, answer, row, called) {
  if (lacking(accepted).length) return [unknown(`Missing or unreadable in the \`accepted\` event: ${lacking(accepted).join(", ")}`)];
  const sold = termsOf(accepted);
  const isGiven = (name) => answer[name] !== undefined && answer[name] !== "" && sold[name] !== "";
  const differing = Object.keys(TERMS).filter((name) => isGiven(name) && String(answer[name]) !== String(sold[name]));
  if (differing.length) return [fail(`The ticket was sold with another ${differing.join(", ")}`)];
  const misdirected = CREDITED_TO.filter((name) => !isLinked(row) && !isLinked(accepted) && (row[name] || "") !== (accepted[name] || ""));
  return [
    ...misdirected.map((name) => unknown(`The ticket was sold with another ${name}. Check that the right balance got its answer`)),
    ...(called?.record ? verifyTerms(sold, called.record) : []),
    ...verifyCards(accepted, called),
  ];
}

function verifyCards(accepted, called) {
  const ticket = called?.cards && listed(termsOf(accepted), called);
  if (!ticket || isLinked(accepted)) return [];
  if (!accepted.cards) return [unknown("The `accepted` event has no cards to compare")];
  const isSame = JSON.stringify(accepted.cards) === JSON.stringify(called.outcomeOf(ticket).cards);
  return [isSame ? pass("It played the cards that it was sold with") : fail("It did not play the cards that it was sold with")];
}
