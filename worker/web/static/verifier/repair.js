// Undoes what copying does to a server seed. A repair counts only if the commitment proves it.
// `worker/cli/seed_repair.py` does the same for `fairsettle verify`.

import { commitment } from "../fair/draw.js";
import { sha256 } from "../fair/sha256.js";
import { bare } from "../pasted.js";
import { readHash } from "./fields.js";

const squeezed = (text) => text.replace(/[\s\p{Cf}]/gu, "");
const unprefixed = (text) => text.replace(/^0x/i, "");
const REPAIRS = [
  [bare, "without the spaces or quotes around it"],
  [squeezed, "without its spaces and line breaks"],
  [unprefixed, "without its 0x"],
  [(text) => text.match(/\b[0-9a-f]{64}\b/i)?.[0] ?? text, "without the text around it"],
  [(text) => text.toLowerCase(), "in lower case"],
  [(text) => text.toUpperCase(), "in capitals"],
];
const ISSUED_CHARACTERS = 64;

const cleaned = (text) => unprefixed(squeezed(bare(text))).toLowerCase();

export const readCommitment = (text) => (typeof text === "string" ? readHash(cleaned(text)) : undefined);

/** Each `seed` that this text may stand for, itself first, with its `hash` and a `note` on any repair. */
export function readingsOf(text) {
  const readings = new Map([[text, []]]);
  for (const [repair, change] of REPAIRS) {
    for (const [seed, changes] of [...readings]) if (!readings.has(repair(seed))) readings.set(repair(seed), [...changes, change]);
  }
  const note = (changes) => (changes.length ? `The server seed was read ${changes.join(" and ")}, as its commitment proves` : undefined);
  return [...readings].map(([seed, changes]) => ({ seed, hash: commitment(seed), note: note(changes) }));
}

/** The reading that a seed and its commitment prove, whichever of the two is which. */
export function provenReading(seed, given) {
  const proven = (text, hash) => hash && readingsOf(text).find((reading) => reading.hash === hash);
  const straight = proven(seed, readCommitment(given));
  if (straight) return straight;
  const swapped = proven(given, readCommitment(seed));
  return swapped && { ...swapped, note: "The server seed and the commitment were swapped, so each was read as the other" };
}

/** The hash that a house would give out if it committed to the bytes that a hex seed spells. */
export function decodedHash(text) {
  if (!/^(?:[0-9a-f]{2})+$/.test(cleaned(text))) return undefined;
  const digest = sha256(cleaned(text).match(/../g).map((pair) => parseInt(pair, 16)));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Why a seed that does not match this hash is no sign of fraud, or undefined if it is one. */
export function slipIn(text, hash) {
  const seed = cleaned(text);
  if (seed === hash) return "The server seed and the commitment are the same. One of them was copied twice";
  if (decodedHash(seed) === hash) {
    return "The seed matches if it is decoded from hex, which is not this game's scheme. Use the verifier of the house that gave it";
  }
  if (/^[0-9a-f]+(?:…|\.\.\.)[0-9a-f]*$/.test(seed)) return "The server seed was shortened for display. Copy all of it";
  if (/^[0-9a-f]+$/.test(seed) && seed.length < ISSUED_CHARACTERS) {
    return `The server seed does not match, but it has only ${seed.length} characters of the usual ${ISSUED_CHARACTERS}. Copy all of it`;
  }
}
