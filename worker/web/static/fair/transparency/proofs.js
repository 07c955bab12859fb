// That a log has an entry: c2sp.org/tlog-proof text, over RFC 6962's Merkle tree.

import { sha256 } from "../sha256.js";
import { fromBase64, isSame, joined, Unproven } from "./bytes.js";
import { HASH_BYTES, NUMBER, readCheckpoint } from "./notes.js";

const PROOF = new RegExp(String.raw`^c2sp\.org/tlog-proof@v1\nindex (${NUMBER})\n((?:\S+\n){0,63})\n(.*)$`, "s");

/** Gives the entry's `index` and the `checkpoint`. Throws unless the text proves that the log with this key has the entry. */
export function checkProof(text, entry, key) {
  const [, number, lines, signed] = PROOF.exec(text) ?? [];
  if (!number) throw new Unproven("the proof cannot be read");
  const [index, hashes] = [BigInt(number), lines.split("\n").slice(0, -1).map(fromBase64)];
  const checkpoint = readCheckpoint(signed, key);
  if (hashes.some(({ length }) => length !== HASH_BYTES) || !isIncluded(entry, index, hashes, checkpoint)) {
    throw new Unproven("the proof does not lead from the entry to the checkpoint");
  }
  return { index, checkpoint };
}

function isIncluded(entry, index, hashes, { size, root }) {
  const onRight = sidesOf(index, size);
  if (index >= size || onRight.length !== hashes.length) return false;
  const climb = (node, other, level) => sha256(onRight[level] ? joined([1], other, node) : joined([1], node, other));
  return isSame(hashes.reduce(climb, sha256(joined([0], entry))), root);
}

/** From the leaf upwards, whether it is under the right child. The left one has the largest power of two of the leaves. */
function sidesOf(index, size) {
  if (size <= 1n) return [];
  const left = 1n << BigInt((size - 1n).toString(2).length - 1);
  return index < left ? [...sidesOf(index, left), false] : [...sidesOf(index - left, size - left), true];
}
