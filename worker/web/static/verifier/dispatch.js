// Decides what each pasted row is, and hands it to the code that checks that kind of record.

import { commitment } from "../fair/draw.js";
import { fail, unknown } from "../fair/verify.js";
import { soloGames } from "../games/kinds.js";
import { bare } from "../pasted.js";
import { bets } from "./bets.js";
import { Draws, draws } from "./draws.js";
import { readHash, readSeed } from "./fields.js";
import { nonceCases } from "./nonces.js";
import { pageWarnings } from "./pages.js";
import { readRows } from "./rows.js";
import { Sales, tickets } from "./tickets.js";

// A kind of record has:
//   takes(row)          whether this object is one of its rows
//   cases(rows, known)  a function for each thing to check, which returns its entry, if it needs one
// An entry has a `name` and its `checks`. It may have `about` (a line of text), `titles` by mood, `isRefused`,
// `isRecomputed` (though some check could not be made), and `replay()`, which gives its picture.
// A bet's entry has the `money` that it moved, and a seed's has `seed`.
const KINDS = [bets, tickets, draws];
const LONGEST_SHOWN = 80;

const isObject = (row) => typeof row === "object" && row !== null;
const isPage = (row) => Array.isArray(row?.bets);
const isSeed = (row) => isObject(row) && row.type === undefined && row.bet_id === undefined && Boolean(readSeed(row.server_seed));

/** Returns the `cases` to check, which cover every row, `warnings` about the whole, and the `draws` to recompute first. */
export function dispatch(texts, seedsText, games) {
  const revealed = readRows(seedsText);
  const documents = [...texts.flatMap(readRows), ...revealed.filter(isObject)];
  const rows = documents.flatMap((row) => (isPage(row) ? row.bets.concat(row.waiting ?? []) : [row]));
  const written = revealed.filter((row) => typeof row === "string").flatMap((line) => [line, bare(line)]);
  // A seed is filed under its own hash, so it can only ever serve the bets that committed to it.
  const secrets = new Set([...written, ...rows.map((row) => row?.server_seed)].filter(readSeed));
  const seeds = new Map([...secrets].map((seed) => [commitment(seed), seed]));

  const known = { games: soloGames(games), seeds, draws: new Draws(rows, games), sales: new Sales(rows) };
  const kinds = rows.map((row) => (isObject(row) ? KINDS.find((kind) => kind.takes(row)) : undefined));
  const pages = documents.filter(isPage);
  const cases = [
    ...KINDS.flatMap((kind) => kind.cases(rows.filter((_, i) => kinds[i] === kind), known)),
    ...nonceCases(rows.filter(isObject), pages.length > 0, known),
    ...rows.flatMap((row, i) => (kinds[i] ? [] : otherCases(row, i + 1))),
  ];
  return { cases, draws: known.draws, warnings: pageWarnings(pages) };
}

function otherCases(row, place) {
  const entry = (check) => () => {
    const text = typeof row === "string" ? row : JSON.stringify(row);
    return { name: `Row ${place}`, about: text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text, checks: [check] };
  };
  if (!isSeed(row)) return [entry(unknown("This row could not be read as a bet, an adjustment, a draw or a revealed seed"))];
  const claimed = row.commitment || row.server_seed_hash;
  const isFalse = claimed && readHash(claimed) !== commitment(row.server_seed);
  return isFalse ? [entry(fail("This seed does not match the commitment beside it"))] : [];
}
