// Points on y² = x³ + 4, where signatures are, and on y² = x³ + 4 + 4i, where keys are.
//
// A point is { x, y }, or null for the point at infinity. Coordinates are pairs on both curves, so
// that one rule adds points on either.

import { ORDER, P, equal, minus, negated, over, pairRoot, plus, real, repeat, root, times } from "./field.js";

const DIGITS = 96;
const X_BITS = 381n;
// The three bits above x are: compressed, infinity, and whether y is the larger of the two roots.
const [SMALLER_Y, LARGER_Y] = [0b100n, 0b101n];

/** The slope of the line through two points, or of the tangent at one. It must not be vertical. */
export function slopeOf(a, b) {
  if (!equal(a.x, b.x)) return over(minus(b.y, a.y), minus(b.x, a.x));
  return over(times(real(3n), times(a.x, a.x)), plus(a.y, a.y));
}

export function addAlong(slope, a, b) {
  const x = minus(times(slope, slope), plus(a.x, b.x));
  return { x, y: minus(times(slope, minus(a.x, x)), a.y) };
}

export function add(a, b) {
  if (!a || !b) return a ?? b;
  if (equal(a.x, b.x) && equal(a.y, negated(b.y))) return null;
  return addAlong(slopeOf(a, b), a, b);
}

export const multiply = (point, count) => repeat(add, point, count);

/** The point of G1 that this hex is the compressed form of. Null for infinity, and for all else. */
export function readG1(hex) {
  const read = readX(hex, 1);
  const y = read && root(read.x[0] ** 3n + 4n);
  return y ? member(read, real(y)) : null;
}

/** The same for G2. */
export function readG2(hex) {
  const read = readX(hex, 2);
  const y = read && pairRoot(plus(times(read.x, times(read.x, read.x)), [4n, 4n]));
  return y ? member(read, y) : null;
}

/** ZCash's encoding: three flags, and then x, with its imaginary part first if it has two `parts`. */
function readX(hex, parts) {
  if (typeof hex !== "string" || hex.length !== parts * DIGITS || /[^0-9a-f]/.test(hex)) return null;
  const first = BigInt(`0x${hex.slice(0, DIGITS)}`);
  const [flags, rest] = [first >> X_BITS, first % (1n << X_BITS)];
  const x = parts === 1 ? [rest, 0n] : [BigInt(`0x${hex.slice(DIGITS)}`), rest];
  if (flags !== SMALLER_Y && flags !== LARGER_Y) return null;
  return x.every((part) => part < P) ? { x, flags } : null;
}

/**
 * The point, if it is in the group. The pairing ignores any part that is outside, so without this
 * check a round would have many signatures, and the house could choose among their balls.
 */
function member({ x, flags }, y) {
  const isLarger = 2n * (y[1] || y[0]) > P;
  const point = { x, y: isLarger === (flags === LARGER_Y) ? y : negated(y) };
  return multiply(point, ORDER) === null ? point : null;
}
