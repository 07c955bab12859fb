// The draw, as docs/games.md gives it.

import { hmacWith, sha256 } from "./sha256.js";

const encoder = new TextEncoder();

/** Nearly every message is short and ASCII, and for those the encoder costs more than the hash. */
function utf8(text) {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) {
    if (text.charCodeAt(i) > 0x7f) return encoder.encode(text);
    bytes[i] = text.charCodeAt(i);
  }
  return bytes;
}

export const commitment = (serverSeed) =>
  Array.from(sha256(utf8(serverSeed)), (byte) => byte.toString(16).padStart(2, "0")).join("");

// Each scheme makes a function that takes the round's next number out of a pool.
const SCHEMES = new Map([["default", defaultTaker], ["stake", stakeTaker]]);

/** The numbers drawn from each pool. The hashes run on across pools. */
export const draw = (serverSeed, clientSeed, nonce, pools, scheme) => drawer(serverSeed, pools, scheme)(clientSeed, nonce);

/** The same for many rounds on one server seed: a function of the client seed and the nonce. */
export function drawer(serverSeed, pools, scheme = "default") {
  if (!SCHEMES.has(scheme)) throw new Error(`no draw scheme is called ${scheme}`);
  const hmac = hmacWith(utf8(serverSeed));
  const full = pools.map(({ first, size }) => Array.from({ length: size }, (_, i) => first + i));
  return (clientSeed, nonce) => {
    const takeOne = SCHEMES.get(scheme)((message) => hmac(utf8(message)), clientSeed, nonce);
    return pools.map(({ take }, i) => {
      const [remaining, taken] = [full[i].slice(), []];
      while (taken.length < take) taken.push(takeOne(remaining));
      return taken;
    });
  };
}

function defaultTaker(digestOf, clientSeed, nonce) {
  let cursor = 0;
  return (remaining) => hop(remaining, unitNumber(digestOf(`${clientSeed}-${nonce}-${cursor++}`)));
}

/** A digest gives eight words. A word times a pool's size is under 2^40, so doubles are exact. */
function stakeTaker(digestOf, clientSeed, nonce) {
  let taken = 0;
  let block;
  return (remaining) => {
    if (taken % 8 === 0) block = digestOf(`${clientSeed}:${nonce}:${taken / 8}`);
    const at = 4 * (taken++ % 8);
    const word = ((block[at] << 24) | (block[at + 1] << 16) | (block[at + 2] << 8) | block[at + 3]) >>> 0;
    return pull(remaining, Math.floor((word * remaining.length) / 2 ** 32));
  };
}

/** Removes one number and closes the gap, several times faster than `splice`. */
function pull(remaining, index) {
  const number = remaining[index];
  for (let i = index + 1; i < remaining.length; i++) remaining[i - 1] = remaining[i];
  remaining.pop();
  return number;
}

/** Rounded to a double once, which can give exactly 1. */
export const unitNumber = (digest) => Number(new DataView(digest.buffer).getBigUint64(0)) / 2 ** 64;

export function hop(remaining, unit) {
  const index = Math.min(Math.floor(unit * remaining.length), remaining.length - 1);
  const number = remaining[index];
  remaining[index] = remaining.at(-1);
  remaining.pop();
  return number;
}
