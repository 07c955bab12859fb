// Checks pasted bets: events, a history's entries and an export's rows, in any mix.

import { isRefundDue, verifyRefusal } from "../fair/refusal.js";
import { corrected, credited, eventId, fail, isVoid, unknown, verifyCommitment, verifyRound } from "../fair/verify.js";
import { kindOf } from "../games/kinds.js";
import { money } from "../money.js";
import { readAmount, readCount, readHash, readPicks, readSeed, readStake, readText } from "./fields.js";
import { replayView } from "./round.js";
import { doubtsOf } from "./spreadsheet.js";
import { groupBy, playersOf } from "./sums.js";
import { paidTicket, refundedTicket } from "./tickets.js";

const PAID = { currency: readText, amount_minor: readAmount, pay100: readCount };
const PAYOUT = { ...PAID, game: readText, stake_minor: readStake, server_seed_hash: readHash, client_seed: readSeed, nonce: readCount };
const ADJUSTMENT = { ...PAID, event_id: readText, reason: readText };
const REJECTION = { reason: readText, refund: readFlag, stake_minor: readAmount, amount_minor: readAmount, currency: readText, draw_id: readText, raw_base64: readText };
const MOST_ADJUSTMENTS = 20;

/** Ends a bet's checks early, with the one that says why. */
class Stop extends Error {
  constructor(check) {
    super(check.text);
    this.check = check;
  }
}

export const bets = {
  takes: ({ type }) => ["payout", "adjustment", "rejection"].includes(type),
  cases(rows, known) {
    // A bet has one answer. A rejection that refunds nothing is about another message, and stands apart.
    const isApart = (row) => row.type === "rejection" && !isRefundDue(row);
    const answers = groupBy(rows.filter((row) => !isApart(row)), betKey);
    const apart = groupBy(rows.filter(isApart), (row) => row.event_id ?? row);
    const rounds = groupBy(rows.filter(({ type }) => type === "payout"), roundKey);
    const isShared = (payout) => rounds.get(roundKey(payout)).some((other) => betKey(other) !== betKey(payout));
    const isAnswered = (row) => answers.has(betKey(row));
    const refusal = (own) => refundedTicket(refusedEntry(own, known, isAnswered), own[0], known);
    const entryOf = (own) => (own.every(({ type }) => type === "rejection") ? refusal(own) : settledEntry(own, known, isShared));
    return [...answers.values(), ...apart.values()].map((own) => () => ({ ...entryOf(own), doubts: doubtsOf(own) }));
  },
};

const betKey = (row) => JSON.stringify([row.wallet_id, row.bet_id ?? roundKey(row)]);
const roundKey = (row) => `${readHash(row.server_seed_hash)} ${readCount(row.nonce)}`;
const nameOf = (row) => (readText(row.bet_id) ? `Bet ${row.bet_id}` : "A bet with no id");

function readFlag(value) {
  return { true: true, false: false }[String(value).toLowerCase().match(/^(true|false)$/)?.[0]];
}

function refusedEntry(rows, { sales }, isAnswered) {
  const entry = { name: nameOf(rows[0]) };
  try {
    const { event_id, wallet_id, bet_id, player_id } = rows[0];
    const rejection = { event_id, wallet_id, bet_id, player_id, ...merged(rows.map(readRejection)) };
    const { reason, refund, stake_minor: stake, currency } = rejection;
    const refunded = !refund ? "no refund" : stake ? `refunded ${money(rejection.amount_minor ?? stake, currency)}` : "refunded";
    entry.about = `Reason: ${reason?.replaceAll("_", " ") ?? "none is given"} · ${refunded}`;
    const [sold] = sales.of(rows[0]);
    const checks = verifyRefusal(rejection, sold && { where: "The ticket's `accepted` event", stake_minor: readStake(sold.stake_minor), currency: sold.currency });
    if (reason === "bet_id_conflict" && !isAnswered(rejection)) checks.push(unknown("The id's first answer is not here. Add it, to see that the stake was played or refunded"));
    if (!isRefundDue(rejection)) return { ...entry, isRefused: true, checks };
    return { ...entry, isRefused: true, checks: [...checks, ...verifyIds(rows)], money: { currency, stake, credit: refund ? (rejection.amount_minor ?? stake) : 0 } };
  } catch (error) {
    return { ...entry, checks: [error.check ?? unknown("This bet is too damaged to read")] };
  }
}

/** A wallet drops an event whose id it has seen, and credits the player that an event names. */
function verifyIds(rows) {
  const [{ wallet_id: wallet, bet_id: bet }] = rows;
  const events = rows.flatMap((row) => [row, ...(row.adjustments ?? [])]);
  const isOwn = (event) => (event.type === "adjustment" ? sequenceOf(event) : event.event_id === eventId("verdict", wallet, bet));
  const isWrong = (event) => event.event_id && event.wallet_id && event.bet_id && !(isOwn(event) && betKey(event) === betKey(rows[0]));
  if (events.some(isWrong)) return [unknown("An event's id does not follow from its wallet and bet id. A spreadsheet can change ids, so check the file as the house gave it")];
  return playersOf(events).size > 1 ? [unknown("This bet's events name different players. Check that your balance got each one")] : [];
}

/** An adjustment's number among its bet's. An export leaves it out, but the event's id is derived from it. */
function sequenceOf({ event_id, wallet_id, bet_id }) {
  for (let sequence = 1; sequence <= MOST_ADJUSTMENTS; sequence++) {
    if (event_id === eventId("adjustment", wallet_id, bet_id, sequence)) return sequence;
  }
}

function settledEntry(rows, known, isShared) {
  const { games, seeds } = known;
  const entry = { name: nameOf(rows[0]) };
  try {
    const isPaid = rows.some(({ type }) => type === "payout");
    if (isPaid && rows.some(({ type }) => type === "rejection")) throw new Stop(fail("This bet has both a payout and a refund, but a bet is answered only once"));
    const payout = joined(rows);
    const game = games.get(payout.game);
    payout.server_seed ??= seeds.get(payout.server_seed_hash);
    entry.about = about(payout);
    entry.money = moneyOf(payout);
    if (payout.adjustments.some(({ currency }) => currency !== payout.currency)) throw new Stop(fail("An adjustment is in another currency than its bet"));
    if (rows.some((row) => row.type === "payout" && isShared(row))) throw new Stop(fail("Another bet here has the same seed and nonce, which may settle only once"));
    const ticket = paidTicket(payout, rows.find(({ type }) => type === "payout"), known);
    if (ticket) return withIds({ ...entry, ...ticket }, rows);
    const problem = kindOf(game)?.picksProblem(payout.picks, game);
    if (problem) throw new Stop(payout.picks ? fail(problem) : unknown(problem));
    // Another seed's round is nobody's, so no prize is worked out from it.
    if (payout.server_seed && !verifyCommitment(payout).passed) throw new Stop(verifyCommitment(payout));
    const isDrawn = game && payout.client_seed;
    if (isDrawn && !payout.server_seed) throw new Stop(unknown("No seed that was given matches its commitment. Add its own, once that is revealed"));
    return withIds({ ...entry, checks: verifyRound(payout, game), isRecomputed: Boolean(isDrawn), replay: isDrawn && (() => replayView(payout, game)) }, rows);
  } catch (error) {
    return { ...entry, checks: [error.check ?? unknown("This bet is too damaged to read")] };
  }
}

const withIds = (entry, rows) => ({ ...entry, checks: [...entry.checks, ...verifyIds(rows)] });

function moneyOf(payout) {
  const voided = payout.adjustments.some(isVoid) ? corrected(payout).amount_minor : undefined;
  return { currency: payout.currency, stake: payout.stake_minor, credit: credited(payout), voided };
}

function about(payout) {
  const amount = (minor) => money(minor, payout.currency);
  const changes = new Set(payout.adjustments.map((each) => (isVoid(each) ? "voided" : "adjusted")));
  return [payout.game, `staked ${amount(payout.stake_minor)}, paid ${amount(credited(payout))}`, ...changes].join(" · ");
}

/** One bet's rows as a payout with its adjustments, oldest first. */
function joined(rows) {
  const payouts = rows.filter(({ type }) => type === "payout");
  if (!payouts.length) throw new Stop(unknown("Only an adjustment of this bet was given. Add its payout, which may be in an earlier export"));
  const changes = rows.flatMap((row) => (row.type === "payout" ? (row.adjustments ?? []) : [row]));
  const adjustments = [...groupBy(changes.map(readAdjustment), (each) => each.event_id).values()].map(merged);
  adjustments.sort((a, b) => a.sequence - b.sequence);
  const lacking = adjustments.findIndex(({ sequence }, i) => sequence > i + 1);
  if (lacking >= 0) throw new Stop(unknown(`Adjustment ${lacking + 1} of this bet is missing. Add it: it may be in another export`));
  return { ...merged(payouts.map(readPayout)), adjustments: adjustments.map((each, i) => ({ ...each, sequence: i + 1 })) };
}

/** Copies of one event, as overlapping exports have, count once. They must agree. */
function merged(copies) {
  const whole = {};
  for (const [name, value] of copies.flatMap(Object.entries)) {
    // A copy from after an erasure has an empty client seed.
    if (value === undefined || (value === "" && whole[name])) continue;
    if (whole[name] === undefined || whole[name] === "") whole[name] = value;
    if (JSON.stringify(whole[name]) !== JSON.stringify(value)) throw new Stop(fail(`Two rows of this bet differ in their ${name}`));
  }
  return whole;
}

const readPayout = (row) => ({
  ...readFields(row, PAYOUT),
  ...(row.picks ? readFields(row, { picks: readPicks }) : {}),
  ...(row.draw_id ? readFields(row, { draw_id: readText }) : {}),
  ...(row.server_seed ? readFields(row, { server_seed: readSeed }) : {}),
  outcome: row.outcome,
});

const readAdjustment = (row) => ({
  ...readFields(row, ADJUSTMENT),
  outcome: row.outcome,
  sequence: sequenceOf(row) ?? readCount(row.sequence),
});

/** Any field may be absent, and an export writes an absent one as an empty cell. */
const readRejection = (row) => Object.fromEntries(Object.entries(REJECTION).map(([name, read]) => [name, row[name] === "" ? undefined : read(row[name])]));

function readFields(row, readers) {
  const fields = Object.entries(readers).map(([name, read]) => [name, read(row[name])]);
  const lacking = fields.filter(([, value]) => value === undefined).map(([name]) => name);
  if (lacking.length) throw new Stop(unknown(`Missing or unreadable: ${lacking.join(", ")}`));
  return Object.fromEntries(fields);
}
