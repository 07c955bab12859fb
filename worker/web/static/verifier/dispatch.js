// Decides what each pasted row is, and hands it to the code that checks that kind of record.

import { unknown } from "../fair/verify.js";
import { soloGames } from "../games/kinds.js";
import { bets } from "./bets.js";
import { Draws, draws } from "./draws.js";
import { nonceCases } from "./nonces.js";
import { pageWarnings } from "./pages.js";
import { isSeedRow, revealedSeeds, seedRowCheck } from "./revealed.js";
import { readRows } from "./rows.js";
import { Sales, tickets } from "./tickets.js";

// A kind of record has:
//   takes(row)          whether this object is one of its rows
//   cases(rows, known)  a function for each thing to check, which returns its entry, if it needs one
// An entry has a `name` and its `checks`. It may have `about` (a line of text), `titles` by mood, `isRefused`,
// `isRecomputed` (though some check could not be made), and `replay()`, which gives its picture.
// A bet's entry has the `money` that it moved and any `doubts` about its rows, and a seed's has `seed`.
const KINDS = [bets, tickets, draws];
const LONGEST_SHOWN = 80;

const isObject = (row) => typeof row === "object" && row !== null;
const isPage = (row) => Array.isArray(row?.bets);
const isText = (row) => typeof row === "string";
const isReceipt = (row) => isObject(row?.event) && isText(row.proof);

function rowsIn(document) {
  if (isPage(document)) return document.bets.concat(document.waiting ?? []);
  // The reply to a rotation also has two seeds that are still secret.
  return [isSeedRow(document?.revealed) ? document.revealed : document];
}

/**
 * Each source is `{ text }`, or a file's `name` and `problem`. Returns the `cases` to check, which cover every
 * row, `warnings` about the whole, `notes` on repaired seeds, and the `draws` to recompute first.
 */
export function dispatch(sources, seedsText, games) {
  const inSeedsBox = readRows(seedsText);
  const documents = [...sources.flatMap(({ text = "" }) => readRows(text)), ...inSeedsBox.filter(isObject)];
  const revealed = revealedSeeds(documents.flatMap(rowsIn), inSeedsBox.filter(isText));
  const { rows, seeds, notes } = revealed;

  const known = { games: soloGames(games), seeds, draws: new Draws(rows, games), sales: new Sales(rows) };
  const kinds = rows.map((row) => (isObject(row) ? KINDS.find((kind) => kind.takes(row)) : undefined));
  const pages = documents.filter(isPage);
  const cases = [
    ...KINDS.flatMap((kind) => kind.cases(rows.filter((_, i) => kinds[i] === kind), known)),
    ...nonceCases(rows.filter(isObject), pages.length > 0, known),
    ...rows.flatMap((row, i) => (kinds[i] ? [] : otherCases(row, i + 1))),
    ...sources.filter(({ problem }) => problem).map(({ name, problem }) => () => ({ name: `File ${name}`, checks: [unknown(problem)] })),
  ];
  return { cases, draws: known.draws, warnings: [...revealed.warnings, ...pageWarnings(pages)], notes };
}

function otherCases(row, place) {
  const entry = (check) => () => {
    const text = typeof row === "string" ? row : JSON.stringify(row);
    return { name: `Row ${place}`, about: text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text, checks: [check] };
  };
  if (isReceipt(row)) return [entry(unknown("This is a receipt. Check it under “A receipt”, with the log's key"))];
  if (!isSeedRow(row)) return [entry(unknown("This row could not be read as a bet, an adjustment, a draw or a revealed seed"))];
  const check = seedRowCheck(row);
  return check ? [entry(check)] : [];
}
