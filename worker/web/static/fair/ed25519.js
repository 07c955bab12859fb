// Checks an Ed25519 signature (RFC 8032). It does not run in constant time, so it must never be given a secret.
//
// Where verifiers differ, this one does as the worker's does, which is OpenSSL's: S must be below the
// group's order, R must be in its one right spelling, and the equation is not multiplied by the
// cofactor. A key need only be on the curve.

import { repeat } from "./bls/field.js";
import { sha512 } from "./sha512.js";

const P = 2n ** 255n - 19n;
const ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;
const SIGN_BIT = 255n;

const mod = (n) => ((n % P) + P) % P;
const power = (base, exponent) => repeat((a, b) => (a * b) % P, mod(base), exponent);
const over = (top, bottom) => mod(top * power(bottom, P - 2n));
const littleEndian = (bytes) => bytes.reduceRight((n, byte) => (n << 8n) | BigInt(byte), 0n);

// The curve is y² - x² = 1 + Dx²y². A point [X, Y, Z, T] has x = X/Z, y = Y/Z and xy = T/Z.
const D = over(-121665n, 121666n);
const ROOT_OF_MINUS_ONE = power(2n, (P - 1n) / 4n);
const NEUTRAL = [0n, 1n, 1n, 0n];
const BASE = decode(over(4n, 5n));

export function isSigned(publicKey, message, signature) {
  if (publicKey.length !== 32 || signature.length !== 64) return false;
  const [r, s] = [signature.subarray(0, 32), littleEndian(signature.subarray(32))];
  const key = decode(littleEndian(publicKey));
  if (!key || s >= ORDER) return false;
  const challenge = littleEndian(sha512(Uint8Array.from([...r, ...publicKey, ...message]))) % ORDER;
  return encode(add(multiple(BASE, s), multiple(negated(key), challenge))) === littleEndian(r);
}

/** The point with this y, and whose x has the top bit as its lowest. Null if there is none. */
function decode(number) {
  const y = mod(BigInt.asUintN(Number(SIGN_BIT), number));
  const square = over(y * y - 1n, D * y * y + 1n);
  const candidate = power(square, (P + 3n) / 8n);
  const root = [candidate, mod(candidate * ROOT_OF_MINUS_ONE)].find((each) => mod(each * each) === square);
  if (root === undefined) return null;
  const x = (root & 1n) === number >> SIGN_BIT ? root : mod(-root);
  return [x, y, 1n, mod(x * y)];
}

const encode = ([x, y, z]) => over(y, z) | ((over(x, z) & 1n) << SIGN_BIT);
const negated = ([x, y, z, t]) => [-x, y, z, -t];
const multiple = (point, count) => (count ? repeat(add, point, count) : NEUTRAL);

/** Holds for any two points, equal ones included. */
function add([x1, y1, z1, t1], [x2, y2, z2, t2]) {
  const [xTop, yTop] = [(x1 * y2 + y1 * x2) % P, (y1 * y2 + x1 * x2) % P];
  const [scale, twist] = [(z1 * z2) % P, (D * t1 * t2) % P];
  const [xBottom, yBottom] = [scale + twist, scale - twist];
  return [(xTop * yBottom) % P, (yTop * xBottom) % P, (xBottom * yBottom) % P, (xTop * yTop) % P];
}
