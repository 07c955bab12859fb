// The draw, as docs/games.md gives it.

import { hmac, sha256 } from "./sha256.js";

const utf8 = (text) => new TextEncoder().encode(text);

export const commitment = (serverSeed) =>
  Array.from(sha256(utf8(serverSeed)), (byte) => byte.toString(16).padStart(2, "0")).join("");

// Each scheme makes a function that takes the round's next number out of a pool.
const SCHEMES = new Map([["default", defaultTaker], ["stake", stakeTaker]]);

/** The numbers drawn from each pool. The hashes run on across pools. */
export function draw(serverSeed, clientSeed, nonce, pools, scheme = "default") {
  if (!SCHEMES.has(scheme)) throw new Error(`no draw scheme is called ${scheme}`);
  const key = utf8(serverSeed);
  const takeOne = SCHEMES.get(scheme)((message) => hmac(key, utf8(message)), clientSeed, nonce);
  return pools.map(({ first, size, take }) => {
    const remaining = Array.from({ length: size }, (_, i) => first + i);
    return Array.from({ length: take }, () => takeOne(remaining));
  });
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
    if (taken % 8 === 0) block = new DataView(digestOf(`${clientSeed}:${nonce}:${taken / 8}`).buffer);
    const word = block.getUint32(4 * (taken++ % 8));
    return remaining.splice(Math.floor((word * remaining.length) / 2 ** 32), 1)[0];
  };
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
