// The draw, as docs/games.md gives it.

import { hmac, sha256 } from "./sha256.js";

const utf8 = (text) => new TextEncoder().encode(text);

export const commitment = (serverSeed) =>
  Array.from(sha256(utf8(serverSeed)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** The numbers drawn from each pool. The cursor runs on across pools. */
export function draw(serverSeed, clientSeed, nonce, pools) {
  let cursor = 0;
  const nextDigest = () => hmac(utf8(serverSeed), utf8(`${clientSeed}-${nonce}-${cursor++}`));
  return pools.map(({ first, size, take }) => {
    const remaining = Array.from({ length: size }, (_, i) => first + i);
    return Array.from({ length: take }, () => hop(remaining, unitNumber(nextDigest())));
  });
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
