// Finds the revealed seeds in what was given, and the commitments that they open.

import { commitment } from "../fair/draw.js";
import { fail, unknown } from "../fair/verify.js";
import { readHash, readSeed } from "./fields.js";
import { decodedHash, provenReading, readCommitment, readingsOf, slipIn } from "./repair.js";

const claimOf = (row) => readSeed(row?.server_seed_hash || row?.commitment);

export const isSeedRow = (row) => Boolean(readSeed(row?.server_seed)) && row.type === undefined && row.bet_id === undefined;

/** What is wrong with a revealed seed's own row, if anything. */
export function seedRowCheck(row) {
  const hashes = [row.commitment, row.server_seed_hash].filter(Boolean);
  const other = hashes.find((given) => !readSeed(given) || !provenReading(row.server_seed, given));
  if (other === undefined) return undefined;
  const hash = readCommitment(other);
  const slip = hash ? slipIn(row.server_seed, hash) : "The commitment beside this seed cannot be read";
  return slip ? unknown(slip) : fail("This seed does not match the commitment beside it");
}

/**
 * Takes every row, and the seeds box's `lines` of plain text. Returns the `rows` with their seeds repaired,
 * the `seeds` by hash, `notes` on the repairs, and `warnings` about slips.
 */
export function revealedSeeds(given, lines) {
  const [notes, slips] = [new Set(), new Map()];
  const all = given.map((row) => (row?.type === "payout" ? repaired(row, notes, slips) : row));
  const named = new Set(all.map((row) => readHash(claimOf(row))).filter(Boolean));
  // A seed that was put among the bets is no unreadable row.
  const strays = new Set(named.size ? all.filter((row) => readSeed(row) && readingsOf(row).some(({ hash }) => named.has(hash))) : []);
  const rows = all.filter((row) => !strays.has(row));

  // A seed may stand after a label, or be broken over two lines.
  const fromLines = lines.flatMap((line, i) => [line, ...line.split(/[\s,;:=]+/), `${line}\n${lines[i + 1] ?? ""}`]);
  const seedRows = rows.filter(isSeedRow);
  const texts = new Set([...fromLines, ...strays, ...seedRows.map((row) => row.server_seed)].filter(readSeed));
  const paired = seedRows.filter(claimOf).map((row) => provenReading(row.server_seed, claimOf(row)));
  const own = [...new Set(rows.filter((row) => !isSeedRow(row)).map((row) => readSeed(row?.server_seed)))].filter(Boolean);
  const readings = [...own.map((seed) => ({ seed, hash: commitment(seed) })), ...paired.filter(Boolean), ...[...texts].flatMap(readingsOf)];

  // A seed is filed under its own hash, so it can only ever serve the bets that committed to it.
  const seeds = new Map();
  for (const { seed, hash, note } of readings.toSorted((a, b) => Boolean(a.note) - Boolean(b.note))) {
    if (seeds.has(hash)) continue;
    seeds.set(hash, seed);
    if (note && named.has(hash)) notes.add(note);
  }
  for (const text of texts) {
    slips.set(readCommitment(text), "What was given as a server seed is a commitment. Give the seed that was revealed for it");
    slips.set(decodedHash(text), slipIn(text, decodedHash(text)));
  }
  const warnings = new Set([...slips].filter(([hash]) => named.has(hash) && !seeds.has(hash)).map(([, slip]) => slip));
  return { rows, seeds, notes: [...notes], warnings: [...warnings] };
}

/** A payout whose own seed is a slip is left without one, so that it does not fail. */
function repaired(row, notes, slips) {
  const [text, given] = [readSeed(row.server_seed), claimOf(row)];
  if (!text || !given || commitment(text) === given) return row;
  const reading = provenReading(text, given);
  if (reading?.note) notes.add(reading.note);
  if (reading) return { ...row, server_seed: reading.seed, server_seed_hash: reading.hash };
  const slip = readHash(given) && slipIn(text, readHash(given));
  if (slip) slips.set(readHash(given), slip);
  return slip ? { ...row, server_seed: undefined } : row;
}
