// Checks pasted bets: events, a history's entries and an export's rows, in any mix.

import { credited, fail, isVoid, unknown, verifyRound } from "../fair/verify.js";
import { kindOf } from "../games/kinds.js";
import { money } from "../money.js";
import { readAmount, readCount, readHash, readPicks, readSeed, readStake, readText } from "./fields.js";
import { replayView } from "./round.js";
import { paidTicket, refundedTicket } from "./tickets.js";

const PAID = { currency: readText, amount_minor: readAmount, pay100: readCount };
const PAYOUT = { ...PAID, game: readText, stake_minor: readStake, server_seed_hash: readHash, client_seed: readSeed, nonce: readCount };
const ADJUSTMENT = { ...PAID, event_id: readText, reason: readText };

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
    const settled = groupBy(rows.filter(({ type }) => type !== "rejection"), betKey);
    const refused = groupBy(rows.filter(({ type }) => type === "rejection"), (row) => row.event_id ?? row);
    const rounds = groupBy(rows.filter(({ type }) => type === "payout"), roundKey);
    const isShared = (payout) => rounds.get(roundKey(payout)).some((other) => betKey(other) !== betKey(payout));
    return [
      ...[...settled.values()].map((own) => () => settledEntry(own, known, isShared)),
      ...[...refused.values()].map(([row]) => () => refundedTicket(refusedEntry(row), row, known)),
    ];
  },
};

const betKey = (row) => JSON.stringify([row.wallet_id, row.bet_id ?? roundKey(row)]);
const roundKey = (row) => `${readHash(row.server_seed_hash)} ${readCount(row.nonce)}`;
const nameOf = (row) => (readText(row.bet_id) ? `Bet ${row.bet_id}` : "A bet with no id");

function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(keyOf(row))) groups.set(keyOf(row), []);
    groups.get(keyOf(row)).push(row);
  }
  return groups;
}

const refusedEntry = (row) => ({
  name: nameOf(row),
  about: `Reason: ${readText(row.reason)?.replaceAll("_", " ") ?? "none is given"}`,
  isRefused: true,
  checks: [unknown("The bet was refused, so it has no round. This page cannot tell whether the reason was right")],
});

function settledEntry(rows, known, isShared) {
  const { games, seeds } = known;
  const entry = { name: nameOf(rows[0]) };
  try {
    const payout = joined(rows);
    const game = games.get(payout.game);
    payout.server_seed ??= seeds.get(payout.server_seed_hash);
    entry.about = about(payout);
    if (payout.adjustments.some(({ currency }) => currency !== payout.currency)) throw new Stop(fail("An adjustment is in another currency than its bet"));
    if (rows.some((row) => row.type === "payout" && isShared(row))) throw new Stop(fail("Another bet here has the same seed and nonce, which may settle only once"));
    const ticket = paidTicket(payout, rows.find(({ type }) => type === "payout"), known);
    if (ticket) return { ...entry, ...ticket };
    const problem = kindOf(game)?.picksProblem(payout.picks, game);
    if (problem) throw new Stop(payout.picks ? fail(problem) : unknown(problem));
    const isDrawn = game && payout.client_seed;
    if (isDrawn && !payout.server_seed) throw new Stop(unknown("No seed that was given matches its commitment. Add its own, once that is revealed"));
    return { ...entry, checks: verifyRound(payout, game), replay: isDrawn && (() => replayView(payout, game)) };
  } catch (error) {
    return { ...entry, checks: [error.check ?? unknown("This bet is too damaged to read")] };
  }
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
  // An export gives no sequence, so time decides there.
  adjustments.sort((a, b) => a.sequence - b.sequence || a.time - b.time);
  return { ...merged(payouts.map(readPayout)), adjustments: adjustments.map((each, i) => ({ ...each, sequence: i + 1 })) };
}

/** Copies of one event, as overlapping exports have, count once. They must agree. */
function merged(copies) {
  const whole = {};
  for (const [name, value] of copies.flatMap(Object.entries)) {
    if (value === undefined) continue;
    whole[name] ??= value;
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
  sequence: readCount(row.sequence),
  time: Date.parse(row.adjusted_at ?? row.decided_at),
});

function readFields(row, readers) {
  const fields = Object.entries(readers).map(([name, read]) => [name, read(row[name])]);
  const lacking = fields.filter(([, value]) => value === undefined).map(([name]) => name);
  if (lacking.length) throw new Stop(unknown(`Missing or unreadable: ${lacking.join(", ")}`));
  return Object.fromEntries(fields);
}
