// Hashes a message to a point of G1, by RFC 9380's suite BLS12381G1_XMD:SHA-256_SSWU_RO_.

import { sha256 } from "../sha256.js";
import { add, multiply } from "./curve.js";
import { U, inverse, mod, real, root } from "./field.js";
import { A, B, X_BOTTOM, X_TOP, Y_BOTTOM, Y_TOP, Z } from "./isogeny.js";

/** `message` is bytes, and `tag` is text of under 256 bytes that names what the hash is for. */
export function hashToG1(message, tag) {
  const bytes = expand(message, new TextEncoder().encode(tag));
  const numberOf = (half) => mod(half.reduce((number, byte) => 256n * number + BigInt(byte), 0n));
  const [a, b] = [bytes.slice(0, 64), bytes.slice(64)].map(numberOf).map(toNearbyCurve).map(toOurCurve);
  return multiply(add(a, b), U + 1n);
}

/** 128 bytes, by expand_message_xmd (section 5.3.1). */
function expand(message, tag) {
  const tagged = (...bytes) => sha256([...bytes, ...tag, tag.length]);
  const seed = tagged(...new Uint8Array(64), ...message, 0, 128, 0);
  const blocks = [tagged(...seed, 1)];
  while (blocks.length < 4) blocks.push(tagged(...blocks.at(-1).map((byte, i) => byte ^ seed[i]), blocks.length + 1));
  return blocks.flatMap((block) => [...block]);
}

/** The simplified SWU map (section 6.6.2). If the first x is not on the curve, the second is. */
function toNearbyCurve(u) {
  const yAt = (x) => root(x ** 3n + A * x + B);
  const ratio = mod(Z * u * u);
  const shift = inverse(ratio * ratio + ratio);
  const first = mod(shift ? -B * inverse(A) * (1n + shift) : B * inverse(Z * A));
  const x = yAt(first) === null ? mod(ratio * first) : first;
  const y = yAt(x);
  return [x, y % 2n === u % 2n ? y : mod(-y)];
}

function toOurCurve([x, y]) {
  const at = (coefficients) => coefficients.reduceRight((total, coefficient) => mod(total * x + coefficient));
  if (at(X_BOTTOM) === 0n) return null;
  return { x: real(at(X_TOP) * inverse(at(X_BOTTOM))), y: real(y * at(Y_TOP) * inverse(at(Y_BOTTOM))) };
}
