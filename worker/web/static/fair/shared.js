// Recomputes a shared draw from its public record, as `fairsettle verify --draw` does.

import { whole } from "../format.js";
import { deal, prizesOf, race, readHall } from "../games/hall.js";
import * as keno from "../games/keno.js";
import { commitment, draw } from "./draw.js";
import { amountDue, fail, pass, unknown } from "./verify.js";

// Each card takes six HMACs, and the page must not freeze.
const MOST_CARDS_DEALT = 3000;
const MOST_CARDS_A_TICKET = 100;
const MOST_PAY100 = 2 ** 31 - 1;
// The SHA-256 of its public key, genesis and period, with spaces between.
const QUICKNET = "b7233f87642a053d93de1626c1c6349ce15211159682dcd082fa5ff5888bf5b7";
const QUICKNET_TIMING = { genesis: 1692803367, period_seconds: 3 };
const FAR_OFF_MS = 3_600_000;

const sha256 = commitment;
const isQuicknet = (chain) => sha256(`${chain.public_key} ${chain.genesis} ${chain.period_seconds}`) === QUICKNET;
const dueAt = (chain, round) => 1000 * (chain.genesis + (round - 1) * chain.period_seconds);
const sum = (amounts) => amounts.reduce((total, amount) => total + amount, 0n);
const claim = (holds, text, otherwise) => (holds ? pass(text) : fail(otherwise));

export const numbersOn = ({ number, cards }) => Array.from({ length: cards }, (_, i) => number + i);

/**
 * Returns the `checks`. If all that the result follows from holds, it also returns the `record`, the
 * `balls`, the `stages`, the `tickets` by number, a hall's `cards` or keno's `game`, and three
 * functions of a ticket: `outcomeOf`, `pay100Of` and `amountOf`.
 */
export function recomputeDraw(record, games) {
  if (record.state === "cancelled" && record.tickets_digest) return { checks: [lateCancelCheck(record)] };
  if (record.state !== "settled") return { checks: [unknown(`The draw is ${record.state}, and only a settled one has a result`)] };
  const hall = readHall(record.rules);
  const game = games.get(record.game);
  if (!hall && (game?.kind !== "keno" || game.fingerprint !== record.fingerprint)) return { checks: [unknown("This page does not know the draw's game")] };

  const { tickets } = record;
  const listed = tickets.map((t) => `${[t.number, t.cards, t.key, t.stake_minor, ...(t.picks ?? [])].join(" ")}\n`).join("");
  const checks = [
    claim(sha256(record.rules) === record.fingerprint && (hall ?? game).id === record.game, "The rules are those that the draw opened with", "The rules do not match their fingerprint"),
    claim(commitment(record.server_seed) === record.commitment, "The seed matches the draw's commitment", "The seed is not the one that was committed to"),
    claim(sha256(listed) === record.tickets_digest, "The tickets match their digest", "The tickets do not match their digest"),
    claim(ticketsFit(record, hall, game), "The tickets fit the rules, and add up to the sales", "The tickets break the rules, or do not add up to the sales"),
    beaconCheck(record),
  ];
  if (checks.some(({ passed }) => passed === false)) return { checks };

  const pool = hall ? { first: 1, size: hall.balls, take: hall.balls } : game.pools[0];
  const [balls] = draw(record.server_seed, sha256(record.tickets_digest + (record.beacon?.signature ?? "")), 0, [pool], "stake");
  const result = hall ? playHall(record, hall, balls) : playKeno(game, balls);
  const paid = sum(tickets.map(result.amountOf));
  const own = [result.balls, result.stages, String(paid), String(BigInt(record.sales_minor) - paid)];
  const stages = record.stages.map(({ name, call, winners, prize_minor }) => ({ name, call, winners, prize_minor }));
  const isSame = JSON.stringify(own) === JSON.stringify([record.balls, stages, record.prizes_minor, record.house_minor]);
  checks.push(claim(isSame, "The balls, the winners and the prizes follow from these", "The seed and the tickets give other balls, winners or prizes"), ...result.unchecked);
  return isSame ? { ...result, checks, record, tickets: new Map(tickets.map((ticket) => [ticket.number, ticket])) } : { checks };
}

function ticketsFit({ tickets, price_minor: price, ticket_count: count, sales_minor: sales }, hall, game) {
  const fits = ({ number, cards, stake_minor: stake, picks }, i) =>
    number >= (i ? tickets[i - 1].number + tickets[i - 1].cards : 0) &&
    BigInt(stake) > 0n &&
    (!price || BigInt(stake) === BigInt(cards) * BigInt(price)) &&
    (hall ? cards >= 1 && cards <= MOST_CARDS_A_TICKET && !picks : cards === 1 && !keno.picksProblem(picks, game));
  return tickets.every(fits) && tickets.length === count && sum(tickets.map((t) => BigInt(t.stake_minor))) === BigInt(sales);
}

/** A beacon's signature needs pairings, which this page does not have. */
function beaconCheck({ beacon, closes_at, closed_at }) {
  if (!beacon) return unknown("The draw had no beacon, so someone at the house could have foreseen the balls while tickets were on sale");
  const { chain, round, signature, latest_at_close: latest } = beacon;
  if (latest && !(latest.round + 1 < round)) return fail("The beacon's round may have been out at the close");
  if (!(dueAt(chain, round) > Math.max(Date.parse(closes_at), Date.parse(closed_at)))) return fail("The beacon's round was due before the close");
  if (!isQuicknet(chain)) {
    return unknown("The beacon is not drand's quicknet, and whoever has its key could foresee the balls. Its signature was not checked");
  }
  return unknown(`The beacon's signature was not checked. Round ${round} of drand's quicknet should have \`${signature}\``);
}

/** A draw that has closed may be cancelled only if it named a chain that would never give its round. */
function lateCancelCheck({ beacon, decided_at }) {
  const groundless = fail("The draw was cancelled after its close, and nothing shows that it could not have played");
  if (!beacon || beacon.signature || beacon.latest_at_close || isQuicknet(beacon.chain)) return groundless;
  const { chain, round, real_chain: real } = beacon;
  if (!real) return unknown("The draw was cancelled after its close, for a beacon key that is not valid. `fairsettle verify --draw` checks that");
  if (isQuicknet({ ...chain, ...QUICKNET_TIMING }) && !isQuicknet(real)) return groundless;
  const isSameTiming = chain.genesis === real.genesis && chain.period_seconds === real.period_seconds;
  const isFarOff = dueAt(real, round) > Date.parse(decided_at) + FAR_OFF_MS;
  if (!(chain.public_key === real.public_key ? !isSameTiming && isFarOff : isSameTiming)) return groundless;
  const source = isQuicknet(real) ? "drand's quicknet" : "one that a relay named. Compare `real_chain` with what its makers publish";
  return unknown(`The draw was cancelled after its close, for naming a wrong chain. The real chain is ${source}`);
}

function playKeno(game, balls) {
  const outcomeOf = (ticket) => keno.outcome([balls], ticket);
  const pay100Of = (ticket) => keno.pay100(outcomeOf(ticket), game, ticket);
  return { game, balls, stages: [], unchecked: [], outcomeOf, pay100Of, amountOf: (ticket) => amountDue(ticket.stake_minor, pay100Of(ticket)) };
}

/** In a large hall, only the winners that the record names are dealt and raced. */
function playHall(record, hall, allBalls) {
  const sold = record.tickets.flatMap((ticket) => numbersOn(ticket).map((number) => [number, ticket.key]));
  const named = new Set(record.stages.flatMap(({ winners }) => winners));
  const racing = sold.length > MOST_CARDS_DEALT ? sold.filter(([number]) => named.has(number)).slice(0, MOST_CARDS_DEALT) : sold;
  const cards = new Map(racing.map(([number, key]) => [number, deal(hall, record.server_seed, key, number)]));
  const prizes = prizesOf(hall, BigInt(record.sales_minor), record.currency);
  const stages = race(hall, cards, allBalls).map((stage, i) => ({ ...stage, prize_minor: String(prizes[i]) }));
  const balls = allBalls.slice(0, stages.at(-1).call);

  const won = new Map();
  for (const stage of stages) for (const number of stage.winners) won.set(number, (won.get(number) ?? 0n) + shareOf(stage, number));
  const amountOf = (ticket) => sum(numbersOn(ticket).map((number) => won.get(number) ?? 0n));
  const pay100Of = (ticket) => Math.min(Number((100n * amountOf(ticket)) / BigInt(ticket.stake_minor)), MOST_PAY100);
  const outcomeOf = (ticket) => ({ balls, cards: numbersOn(ticket).map((number) => deal(hall, record.server_seed, ticket.key, number)) });
  const tooMany = `Only the winners among ${whole(sold.length)} cards were dealt again. \`fairsettle verify --draw\` checks that no other card beat them`;
  return { cards, balls, stages, unchecked: racing === sold ? [] : [unknown(tooMany)], outcomeOf, pay100Of, amountOf };
}

/** Cards that tie share equally. Odd units go one each to those that were sold first. */
export function shareOf({ prize_minor: prize, winners }, number) {
  const [place, count] = [winners.indexOf(number), BigInt(winners.length)];
  return place < 0 ? 0n : BigInt(prize) / count + (place < BigInt(prize) % count ? 1n : 0n);
}
