// The optimal ate pairing of BLS12-381.
//
// Its values are polynomials in w, where w⁶ = 1 + i: six pairs, with the lowest power first. Those
// with only even powers of w form a smaller field, which the pairing's last step turns into 1. So a
// factor from that field is left out wherever it arises.

import { addAlong, slopeOf } from "./curve.js";
import { P, U, conjugate, equal, minus, mod, negated, real, repeat, times } from "./field.js";

const [ZERO, ONE] = [real(0n), real(1n)];
const UNIT = [ONE, ZERO, ZERO, ZERO, ZERO, ZERO];

// (wᵏ)ᴾ is wᵏ times the kth of these.
const W_FACTORS = [ONE, repeat(times, [1n, 1n], (P - 1n) / 6n)];
while (W_FACTORS.length < 6) W_FACTORS.push(times(W_FACTORS.at(-1), W_FACTORS[1]));

/** Long multiplication. It reduces modulo P only at the end, since that is the slow part. */
function product(f, g) {
  return f.map((_, power) => {
    let [re, im] = [0n, 0n];
    f.forEach(([a, b], k) => {
      const [c, d] = g[(power - k + 6) % 6];
      const [x, y] = [a * c - b * d, a * d + b * c];
      const isPastFifth = k > power;
      re += isPastFifth ? x - y : x;
      im += isPastFifth ? x + y : y;
    });
    return [mod(re), mod(im)];
  });
}

const productOf = (...values) => values.reduce(product);
const toTheP = (f) => f.map((pair, k) => times(conjugate(pair), W_FACTORS[k]));
const toTheU = (f) => repeat(product, f, U);
/** 1/f, but for a factor with only even powers. */
const reciprocal = (f) => f.map((pair, k) => (k % 2 ? negated(pair) : pair));

/** Miller's loop: multiplies `q` by U, and gathers the value at `p` of each line that this draws. */
function miller(p, q) {
  let [value, reached] = [UNIT, q];
  const step = (other) => {
    const slope = slopeOf(reached, other);
    const line = [minus(times(slope, reached.x), reached.y), ZERO, negated(times(slope, p.x)), p.y, ZERO, ZERO];
    value = product(value, line);
    reached = addAlong(slope, reached, other);
  };
  for (const bit of U.toString(2).slice(1)) {
    value = product(value, value);
    step(reached);
    if (bit === "1") step(q);
  }
  return value;
}

/**
 * Whether f to the power 3(P¹² - 1) / ORDER is 1. That power is the product of
 *
 *     P² + 1,    (U + 1)² (P - U) (U² + P² - 1) + 3,    and P⁶ - 1,
 *
 * and the last of these gives 1 exactly for the values that have only even powers of w.
 */
function endsAsOne(f) {
  const toUPlusOne = (g) => product(toTheU(g), g);
  const start = product(toTheP(toTheP(f)), f);
  const a = toUPlusOne(toUPlusOne(start));
  const b = product(toTheP(a), reciprocal(toTheU(a)));
  const c = productOf(toTheU(toTheU(b)), toTheP(toTheP(b)), reciprocal(b));
  return productOf(c, start, start, start).every((pair, k) => k % 2 === 0 || equal(pair, ZERO));
}

/** Whether e(p1, q1) = e(p2, q2). Each p must be in G1, each q in G2, and none at infinity. */
export const pairingsMatch = (p1, q1, p2, q2) => endsAsOne(product(miller(p1, q1), reciprocal(miller(p2, q2))));
