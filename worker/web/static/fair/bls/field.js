// The numbers of the curve BLS12-381: the integers modulo the prime P, and pairs of them.
//
// Everything in this folder checks public values. It does not run in constant time, so it must
// never be given a secret.

/** The curve's parameter is minus this. Both primes follow from it. */
export const U = 0xd201000000010000n;
/** How many points are in the group that a key or a signature must belong to. */
export const ORDER = U ** 4n - U ** 2n + 1n;
export const P = ((U + 1n) ** 2n * ORDER) / 3n - U;

export function mod(n) {
  const rest = n % P;
  return rest < 0n ? rest + P : rest;
}

/** `base` combined with itself `count` times, for a count of at least 1: a power, or a multiple. */
export function repeat(combine, base, count) {
  let result = base;
  for (const bit of count.toString(2).slice(1)) {
    result = combine(result, result);
    if (bit === "1") result = combine(result, base);
  }
  return result;
}

/** By Euclid's algorithm. Zero gives zero. */
export function inverse(n) {
  let [high, low, highFactor, lowFactor] = [P, mod(n), 0n, 1n];
  while (low) {
    const quotient = high / low;
    [high, low] = [low, high - quotient * low];
    [highFactor, lowFactor] = [lowFactor, highFactor - quotient * lowFactor];
  }
  return mod(highFactor);
}

/** A square root, or null if there is none. One power finds it, because P is 3 modulo 4. */
export function root(n) {
  const candidate = repeat((a, b) => (a * b) % P, mod(n), (P + 1n) / 4n);
  return mod(candidate * candidate - n) === 0n ? candidate : null;
}

// A pair [a, b] stands for a + bi, where i² = -1.

export const real = (n) => [mod(n), 0n];
export const equal = ([a, b], [c, d]) => a === c && b === d;
export const plus = ([a, b], [c, d]) => [mod(a + c), mod(b + d)];
export const minus = ([a, b], [c, d]) => [mod(a - c), mod(b - d)];
export const times = ([a, b], [c, d]) => [mod(a * c - b * d), mod(a * d + b * c)];
export const negated = ([a, b]) => [mod(-a), mod(-b)];
export const conjugate = ([a, b]) => [a, mod(-b)];

export const over = (top, [a, b]) => times(times(top, [a, -b]), real(inverse(a * a + b * b)));

/** A pair's square root, or null. If it is x + yi, then x² - y² = a, and x² + y² squares to a² + b². */
export function pairRoot([a, b]) {
  const size = root(a * a + b * b);
  if (size === null) return null;
  const half = inverse(2n);
  for (const sum of [size, -size]) {
    const [x, y] = [root((sum + a) * half), root((sum - a) * half)];
    if (x !== null && y !== null) return [x, mod(2n * x * y) === b ? y : mod(-y)];
  }
  return null;
}
