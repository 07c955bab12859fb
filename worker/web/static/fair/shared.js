// Recomputes a shared draw from its public record, as `fairsettle verify --draw` does.

import { whole } from "../format.js";
import { asRows, dealer, potOf, prizesOf, Race, readHall, sharesText } from "../games/hall.js";
import * as keno from "../games/keno.js";
import { money } from "../money.js";
import { pacer } from "../pacer.js";
import { beaconCheck, dueAt, lateCancelCheck } from "./beacon.js";
import { cutAmounts } from "./cap.js";
import { commitment, draw } from "./draw.js";
import { damagedFields } from "./record.js";
import { witnessChecks } from "./transparency/witnessing.js";
import { amountDue, fail, pass, unknown } from "./verify.js";

const MOST_CARDS = 250_000;
const MOST_CARDS_KEPT = 30;
const MOST_CARDS_A_TICKET = 100;
const MOST_PAY100 = 2 ** 31 - 1;

const sha256 = commitment;
const sum = (amounts) => amounts.reduce((total, amount) => total + amount, 0n);
const claim = (holds, text, otherwise) => (holds ? pass(text) : fail(otherwise));

export const numbersOn = ({ number, cards }) => Array(cards).fill(number).map((first, i) => first + i);

/**
 * Gives the `checks`. If all that the result follows from holds, it also gives the `record`, the true
 * `balls` and `stages`, the `tickets` by number, a few of a hall's `cards` or keno's `game`, and three
 * functions of a ticket: `outcomeOf`, `pay100Of` and `amountOf`. `games` has the known games and halls by id.
 * A cancelled draw has only its `checks` and `isCancelled`. `earlier` is the record of the draw that had its jackpot last.
 */
export async function recomputeDraw(record, games, pace = pacer(), earlier = undefined) {
  const damaged = damagedFields(record);
  if (damaged.length) return { checks: [unknown(`The draw's record is too damaged to read, in its ${damaged.join(", ")}. Get it again from the house`)] };
  if (record.state === "cancelled") return { isCancelled: true, checks: [record.tickets_digest ? lateCancelCheck(record) : earlyCancelCheck(record)] };
  if (record.state !== "settled") return { checks: [unknown(`The draw is ${record.state}, and only a settled one has a result. Get its record again once it has been played`)] };
  const hall = readHall(record.rules);
  // Release 0.2.0 let a hall have a solo game's id.
  const game = [games.get(record.game)].find((known) => Boolean(known?.hall) === Boolean(hall));
  const rules = rulesCheck(record, hall, game);
  if (!hall && !rules.passed) return { checks: [rules] };

  const { tickets } = record;
  const listed = tickets.map((t) => `${t.number} ${t.cards} ${t.key} ${t.stake_minor}${t.picks?.length ? ` ${t.picks.join(" ")}` : ""}\n`).join("");
  await pace("Reading ticket", 0, tickets.length);
  const checks = [
    rules,
    claim(commitment(record.server_seed) === record.commitment, "The seed matches the draw's commitment", "The seed is not the one that was committed to"),
    claim(sha256(listed) === record.tickets_digest, "The tickets match their digest", "The tickets do not match their digest"),
    claim(ticketsFit(record, hall, game), "The tickets fit the rules, and add up to the sales", "The tickets break the rules, or do not add up to the sales"),
    beaconCheck(record),
    ...witnessChecks(record),
  ];
  if (checks.some(({ passed }) => passed === false)) return { checks };

  const pool = hall ? { first: 1, size: hall.balls, take: hall.balls } : game.pools[0];
  const [balls] = draw(record.server_seed, sha256(record.tickets_digest + (record.beacon?.signature ?? "")), 0, [pool], "stake");
  const result = await (hall ? playHall(record, hall, balls, pace) : playKeno(record, game, balls, pace));
  return { ...result, checks: [...checks, resultCheck(record, result), ...potChecks(record, earlier)], record, tickets: new Map(tickets.map((ticket) => [ticket.number, ticket])) };
}

/** The house wrote both the rules and their fingerprint, so only rules that are known from elsewhere prove anything. */
function rulesCheck({ rules, fingerprint, game: id, currency }, hall, known) {
  if (sha256(rules) !== fingerprint || !rules.startsWith(`id = "${id}"\n`)) return fail("The rules do not match the draw's game and fingerprint");
  const shares = hall ? `. Their shares of the sales are: ${sharesText(hall, currency)}` : "";
  if (!known && hall) return unknown(`This page does not know ${id}, so it took the rules from the record${shares}. Compare them with what you were offered`);
  if (!known) return unknown(`This page does not know ${id}. Ask the house for a page that does, or run \`fairsettle verify --draw\``);
  const isKnown = known.fingerprint === fingerprint && (hall || known.kind === "keno");
  return claim(isKnown, `The rules are those of ${id}${shares}`, `The record's rules are not those of ${id}${shares}`);
}

function resultCheck(record, { balls, stages, paid, pot, guarantees, cut, played }) {
  for (const [i, { name, winners }] of stages.entries()) {
    const omitted = winners.find((number) => !record.stages[i]?.winners.includes(number));
    if (omitted !== undefined) return fail(`The record leaves out card ${omitted}, which won ${name}`);
  }
  const stated = record.stages.map(({ name, call, winners, prize_minor }) => ({ name, call, winners, prize_minor }));
  const house = BigInt(record.sales_minor) - paid - (pot ? pot.after - pot.before : 0n);
  // Release 0.2.0 did not state the guarantees.
  const own = [paid, house, pot?.before, pot?.added, pot?.paid, pot?.after, cut, record.guarantees_minor && guarantees];
  const { before_minor, added_minor, paid_minor, after_minor } = record.jackpot ?? {};
  const amounts = [record.prizes_minor, record.house_minor, before_minor, added_minor, paid_minor, after_minor, record.cut_minor, record.guarantees_minor];
  const isSame = JSON.stringify([balls, stages, own.map((amount) => amount?.toString())]) === JSON.stringify([record.balls, stated, amounts]);
  return claim(isSame, `${played}, and the balls, the winners and the prizes are right`, "The seed and the tickets give other balls, winners or prizes");
}

/** One record cannot prove the pot that it starts from. That matters to a ticket only if the pot was won. */
function potChecks({ jackpot, jackpot_follows: follows, currency }, earlier) {
  if (!jackpot) return [];
  const before = money(jackpot.before_minor, currency);
  if (!follows) return [claim(!BigInt(jackpot.before_minor), "The jackpot's pot began with this draw", `The pot starts at ${before}, but no draw had it before`)];
  if (earlier?.state === "settled") {
    const isSame = earlier.currency === currency && earlier.jackpot?.after_minor === jackpot.before_minor;
    return [claim(isSame, `The pot of ${before} is what draw ${follows} left`, `The pot of ${before} is not what draw ${follows} left`)];
  }
  return BigInt(jackpot.paid_minor) ? [unknown(`The record says that draw ${follows} left ${before} in the pot. Add that draw's record, or compare it with the jackpot that was offered`)] : [];
}

function ticketsFit({ tickets, price_minor: price, prize_cap_minor: cap, ticket_count: count, sales_minor: sales }, hall, game) {
  const fits = ({ number, cards, stake_minor: stake, picks }, i) =>
    number >= (i ? tickets[i - 1].number + tickets[i - 1].cards : 0) &&
    number + cards <= MOST_CARDS &&
    BigInt(stake) > 0n &&
    (!price || BigInt(stake) === BigInt(cards) * BigInt(price)) &&
    (hall ? cards >= 1 && cards <= MOST_CARDS_A_TICKET && !picks?.length : cards === 1 && !keno.picksProblem(picks, game));
  if (hall && (cap || !(price && count))) return false;
  return tickets.every(fits) && tickets.length === count && sum(tickets.map((t) => BigInt(t.stake_minor))) === BigInt(sales);
}

/** Such a draw has no list and no seed. */
function earlyCancelCheck({ beacon, balls, decided_at, cancelled_because: because }) {
  if (balls) return fail("The record says that the draw was cancelled, but it has a result");
  const cancelled = `The draw was cancelled, because ${because ?? "of something that its record does not name"}`;
  if (!beacon) return unknown(`${cancelled}. It had no beacon, so the house could have known the balls`);
  if (Date.parse(decided_at) >= dueAt(beacon.chain, beacon.round)) {
    return unknown(`${cancelled}. Its beacon's round was out by then, so the house could have known the balls. Ask why, if this happens often`);
  }
  return pass(`${cancelled}. That was before its balls could be known`);
}

const flooredPay100 = (amount, ticket) => Math.min(Number((100n * amount) / BigInt(ticket.stake_minor)), MOST_PAY100);

async function playKeno({ tickets, prize_cap_minor: cap }, game, balls, pace) {
  const outcomeOf = (ticket) => keno.outcome([balls], ticket);
  const byTable = (ticket) => keno.pay100(outcomeOf(ticket), game, ticket);
  const winners = [];
  for (const [i, ticket] of tickets.entries()) {
    const [pay100, stake] = [byTable(ticket), BigInt(ticket.stake_minor)];
    if (pay100) winners.push({ number: ticket.number, stake, pay100, prize: amountDue(stake, pay100) });
    await pace("Checking ticket", i, tickets.length);
  }
  const lowered = cap ? cutAmounts(winners, BigInt(cap)) : new Map();
  const amountOf = (ticket) => lowered.get(ticket.number) ?? amountDue(ticket.stake_minor, byTable(ticket));
  const pay100Of = (ticket) => (lowered.has(ticket.number) ? flooredPay100(amountOf(ticket), ticket) : byTable(ticket));
  const paid = sum(winners.map(({ number, prize }) => lowered.get(number) ?? prize));
  const cut = cap && sum(winners.map(({ prize }) => prize)) - paid;
  const played = `Every ticket was played again${cut ? ", the highest prizes were cut to fit the cap" : ""}`;
  return { game, balls, stages: [], paid, cut, played, outcomeOf, pay100Of, amountOf };
}

async function playHall(record, hall, allBalls, pace) {
  const [deal, race] = [dealer(hall, record.server_seed), new Race(hall, allBalls)];
  const count = record.tickets.reduce((total, { cards }) => total + cards, 0);
  const ticketOf = new Map();
  for (const ticket of record.tickets) {
    deal(ticket).forEach((card, i) => {
      race.enter(ticket.number + i, card);
      ticketOf.set(ticket.number + i, ticket);
    });
    await pace("Dealing card", ticketOf.size, count);
  }
  const sales = BigInt(record.sales_minor);
  const offered = prizesOf(hall, sales, record.currency);
  const prizes = offered.map((each, i) => (race.stages[i].winners.length ? each : { part: 0n, prize: 0n }));
  const stages = race.stages.map((stage, i) => ({ ...stage, prize_minor: String(prizes[i].prize) }));
  const balls = allBalls.slice(0, Math.max(...stages.map(({ call }) => call)));
  const last = stages.at(-1);
  const pot = hall.jackpot && potOf(hall, BigInt(record.jackpot?.before_minor ?? 0), sales, record.currency, last);

  // As the page shows them: with what each was played for, and the jackpot as one more.
  const races = stages.map((stage, i) => ({ ...stage, offered: offered[i].prize }));
  if (pot) {
    const call = Math.min(last.call, hall.jackpot.within);
    races.push({ name: "jackpot", call, winners: pot.paid ? last.winners : [], prize_minor: String(pot.paid), offered: pot.before + pot.added });
  }
  const won = new Map();
  for (const each of races) for (const number of each.winners) won.set(number, (won.get(number) ?? 0n) + shareOf(each, number));
  const amountOf = (ticket) => sum(numbersOn(ticket).map((number) => won.get(number) ?? 0n));
  const pay100Of = (ticket) => flooredPay100(amountOf(ticket), ticket);
  const outcomeOf = (ticket) => ({ balls, cards: deal(ticket).map(asRows) });
  const kept = [...(count <= MOST_CARDS_KEPT ? ticketOf : won).keys()].slice(0, MOST_CARDS_KEPT);
  const cards = new Map(kept.map((number) => [number, outcomeOf(ticketOf.get(number)).cards[number - ticketOf.get(number).number]]));
  const played = count > 1 ? `All ${whole(count)} cards were dealt again` : "The one card was dealt again";
  const guarantees = sum(prizes.map(({ part, prize }) => prize - part));
  return { hall, cards, balls, stages, races, pot, guarantees, paid: sum([...won.values()]), played, outcomeOf, pay100Of, amountOf };
}

/** Cards that tie share equally. Odd units go one each to those that were sold first. */
export function shareOf({ prize_minor: prize, winners }, number) {
  const [place, count] = [winners.indexOf(number), BigInt(winners.length)];
  return place < 0 ? 0n : BigInt(prize) / count + (place < BigInt(prize) % count ? 1n : 0n);
}
