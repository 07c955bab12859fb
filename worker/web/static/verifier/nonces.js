// Finds the nonces of each seed that no settled bet has, and draws what they would have paid.
// A wallet may skip a nonce, so a gap is a question for the house and never a failure.

import { note, quoted, table } from "../dom.js";
import { refusedMessage } from "../fair/refusal.js";
import { amountDue, numbersOf, unknown } from "../fair/verify.js";
import { multiplier, whole } from "../format.js";
import { kindOf } from "../games/kinds.js";
import { money } from "../money.js";
import { readCount, readHash, readPicks, readSeed, readStake, readText } from "./fields.js";
import { groupBy, playersOf } from "./sums.js";

const MOST_DRAWN = 250;
const MOST_NAMED = 8;
const MOST_TOLD = 3;
const ASK = "A wallet may skip a nonce, but a hidden win looks the same. Add any page or export that you left out. If you made such a bet, ask the house for it";
const REFUSED = "A refused bet is not played, but a win that is passed off as refused looks the same. Check that you were told of the refusal as you played";
const GUESSED = "A missing bet's game, client seed, picks and stake are not known, so these are taken from the nearest bets. In keno, other picks win other prizes.";

const hashOf = (row) => readHash(row.server_seed_hash) ?? readHash(row.commitment);

/**
 * A case for each seed. Its entry has `seed`: the `last` nonce, whether the house `isLastStated`,
 * and `prizes()`, which says what the missing rounds would have paid. Its checks are the gaps.
 */
export function nonceCases(rows, isHistory, known) {
  const solo = rows.filter((row) => hashOf(row) && !known.draws.idOf({ draw_id: row.draw_id || undefined, server_seed_hash: hashOf(row) }));
  const answers = rows.filter((row) => row.type === "payout" || row.type === "rejection");
  // One bet by itself makes no claim about any other.
  const isAlone = !isHistory && new Set(answers.map(({ bet_id }) => bet_id)).size <= 1;
  const seeds = groupBy(isAlone ? solo.filter(({ type }) => type === "rejection") : solo, hashOf);
  const isPlayed = ([hash, own]) => own.some(({ type }) => type === "payout") || own.some((row) => readCount(row.last_nonce) !== undefined) || (known.seeds.has(hash) && own.some(isRefusal));
  return [...seeds].filter(isPlayed).map(([hash, own]) => () => seedEntry(hash, own, known));
}

const isRefusal = (row) => row.type === "rejection" && readCount(row.nonce) !== undefined;

function seedEntry(hash, rows, { games, seeds }) {
  const payouts = rows.filter(({ type }) => type === "payout");
  const settled = payouts.map(readBet).filter(({ nonce }) => nonce !== undefined).sort((a, b) => a.nonce - b.nonce);
  const played = new Set(settled.map(({ nonce }) => nonce));
  const refused = rows.filter(isRefusal).map(readBet).filter(({ nonce }) => !played.has(nonce));
  const stated = rows.reduce((highest, row) => Math.max(highest, readCount(row.last_nonce) ?? -1), -1);
  const last = Math.max(stated, settled.at(-1)?.nonce ?? -1);
  const answered = [...played, ...refused.map(({ nonce }) => nonce).filter((nonce) => nonce <= last)];
  const gaps = gapsIn(answered, last, stated === 0 ? 0 : 1);

  const name = `Seed ${hash.slice(0, 8)}…`;
  const owners = playersOf(payouts);
  const checks = [
    gaps.length > 0 && `${name} has no bet with ${named(gaps)}. ${ASK}`,
    refused.length > 0 && `${name} has only a refusal for ${named([...new Set(refused.map(({ nonce }) => nonce))].sort((a, b) => a - b).map((nonce) => [nonce, nonce]))}. ${REFUSED}`,
    owners.size > 1 && `${name} belongs to one player, but its payouts name ${owners.size}. Check that your balance got each one`,
  ].filter(Boolean).map(unknown);

  // Those before the first bet come last, since an export that starts later explains them.
  const missing = [...refused, ...firstNonces(gaps.toReversed()).map((nonce) => ({ nonce }))];
  const secret = seeds.get(hash);
  let drawn;
  const rounds = () => (drawn ??= secret ? missing.slice(0, MOST_DRAWN).flatMap((bet) => roundsOf(bet, settled, secret, games)) : []);
  const count = gaps.reduce((sum, [from, to]) => sum + to - from + 1, refused.length);
  return {
    name,
    checks,
    seed: { last, isLastStated: stated >= 0, prizes: () => (count ? prizeLines(rounds(), secret, count) : []) },
    replay: () => (rounds().length ? roundsView(rounds(), count) : []),
  };
}

function readBet(row) {
  const message = row.type === "rejection" ? refusedMessage(row) : {};
  return {
    nonce: readCount(row.nonce),
    game: readText(row.game),
    client_seed: readSeed(row.client_seed || message.client_seed),
    picks: readPicks(row.picks || message.picks),
    stake_minor: readStake(row.stake_minor),
    currency: readText(row.currency),
  };
}

/** The runs from `first` to `last` that have none of these nonces, each as its two ends. */
function gapsIn(nonces, last, first) {
  const gaps = [];
  let next = first;
  for (const nonce of [...nonces.toSorted((a, b) => a - b), last + 1]) {
    if (nonce > next) gaps.push([next, nonce - 1]);
    next = Math.max(next, nonce + 1);
  }
  return gaps;
}

function firstNonces(gaps) {
  const nonces = [];
  for (const [from, to] of gaps) for (let nonce = to; nonce >= from && nonces.length < MOST_DRAWN; nonce--) nonces.push(nonce);
  return nonces;
}

function named(runs) {
  const texts = runs.slice(0, MOST_NAMED).map(([from, to]) => (from === to ? `${from}` : `${from} to ${to}`));
  const more = runs.length > MOST_NAMED ? `, and ${whole(runs.length - MOST_NAMED)} more runs` : "";
  return `${runs.length === 1 && runs[0][0] === runs[0][1] ? "nonce" : "nonces"} ${texts.join(", ")}${more}`;
}

/** The round in each game that was played on the seed, with the client seed from before it and from after it. */
function roundsOf(own, settled, server_seed, games) {
  const [before, after] = [settled.findLast(({ nonce }) => nonce < own.nonce), settled.find(({ nonce }) => nonce > own.nonce)];
  const clientSeeds = new Set((own.client_seed ? [own] : [before, after]).map((bet) => bet?.client_seed).filter(Boolean));
  const nearest = new Map();
  const distance = (bet) => (bet ? Math.abs(bet.nonce - own.nonce) : Infinity);
  for (const bet of settled) if (distance(bet) < distance(nearest.get(bet.game))) nearest.set(bet.game, bet);
  const models = games.has(own.game) ? [{ ...own, picks: own.picks ?? nearest.get(own.game)?.picks }] : [...nearest.values()];
  return models.flatMap((model) => {
    const game = games.get(model.game);
    const kind = kindOf(game);
    if (!kind || kind.picksProblem(model.picks, game)) return [];
    return [...clientSeeds].map((client_seed) => {
      const bet = { ...model, nonce: own.nonce, client_seed, server_seed };
      const outcome = kind.outcome(numbersOf(bet, game), bet, game);
      return { ...bet, balls: outcome.balls, pay100: kind.pay100(outcome, game, bet), isSeedInDoubt: clientSeeds.size > 1 };
    });
  });
}

const playedAs = ({ game, picks, client_seed, isSeedInDoubt }) =>
  [game, picks && `with the picks ${picks.join(" ")}`, isSeedInDoubt && `on the client seed "${client_seed}"`].filter(Boolean).join(" ");

function prize({ pay100, stake_minor: stake, currency }) {
  if (!pay100) return "nothing";
  return multiplier(pay100) + (stake ? ` (${money(amountDue(stake, pay100), currency)} for ${money(stake, currency)})` : "");
}

const bestFirst = (rounds) => rounds.toSorted((a, b) => b.pay100 - a.pay100 || a.nonce - b.nonce);

function prizeLines(rounds, secret, count) {
  if (!secret) return ["Once this seed is revealed, add it to see what those rounds would have paid."];
  if (!rounds.length) return ["No bet here gives a game and a client seed to draw those rounds with."];
  const wins = bestFirst(rounds).filter(({ pay100 }) => pay100 > 0);
  const told = rounds.length === 1 ? rounds : wins.slice(0, MOST_TOLD);
  const lines = told.map((round) => `Nonce ${round.nonce} would have paid ${prize(round)} in ${playedAs(round)}.`);
  const caveats = [
    told.length ? "That is if it was played like the nearest bets." : "Played like the nearest bets, those rounds would have paid nothing.",
    count > MOST_DRAWN && `Only the prizes of ${MOST_DRAWN} rounds were worked out.`,
    rounds.some(({ picks }) => picks) && "A keno prize depends on the picks.",
    "Choose the seed below to see each round.",
  ];
  return [...lines, caveats.filter(Boolean).join(" ")];
}

function roundsView(rounds, count) {
  const row = (round) => [round.nonce, quoted(playedAs(round) + (round.picks ? `. Balls: ${round.balls.join(" ")}` : "")), quoted(prize(round))];
  const view = table(["Nonce", "Played as", "Would have paid"], bestFirst(rounds).map(row));
  view.classList.add("missing");
  return [note(GUESSED, count > MOST_DRAWN && ` Only ${MOST_DRAWN} of the ${whole(count)} rounds were drawn.`), view];
}
