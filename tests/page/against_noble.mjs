// Makes true and false signatures with @noble/curves, and prints what it and the page say of each.

import { createHash } from "node:crypto";

import { bls12_381 as noble } from "@noble/curves/bls12-381";

import { readG1, readG2 } from "./fair/bls/curve.js";
import { hashToG1 } from "./fair/bls/hash.js";
import { hasSigned } from "./fair/bls/signature.js";

const TAG = "BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_";
const { G1, G2, fields } = noble;
const [P, ORDER] = [fields.Fp.ORDER, fields.Fr.ORDER];
const asked = JSON.parse(process.argv[2]);

const sha256 = (bytes) => createHash("sha256").update(bytes).digest();
const hex = (number, digits = 96) => number.toString(16).padStart(digits, "0");
const edited = (text, change) => hex(change(BigInt(`0x${text}`)), text.length);
const flipped = (text, bit) => edited(text, (number) => number ^ (1n << BigInt(bit)));
const hashed = (round) => G1.hashToCurve(sha256(Buffer.from(hex(round, 16), "hex")), { DST: TAG });
const secretOf = (n) => BigInt(`0x${sha256(`secret ${n}`).toString("hex")}`) % ORDER;
const keyOf = (n) => G2.Point.BASE.multiplyUnsafe(secretOf(n));
const signed = (n, round) => hashed(round).multiplyUnsafe(secretOf(n));
const range = (count) => [...Array(count).keys()];

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

/** The library takes several spellings of a point, and a beacon must have one. */
function read(group, text) {
  const point = attempt(() => group.Point.fromHex(text));
  return point && !point.is0() && point.toHex() === text ? point : null;
}

function nobleVerifies(key, round, signature) {
  const [point, keyPoint] = [read(G1, signature), read(G2, key)];
  return Boolean(point && keyPoint) && noble.shortSignatures.verify(point, hashed(round), keyPoint);
}

/** The library refuses to write a point that is outside the group. */
function encode(point) {
  const partsOf = (value) => (typeof value === "bigint" ? [value] : [value.c1, value.c0]);
  const { x, y } = point.toAffine();
  const flags = 2n * partsOf(y).find(Boolean) > P ? 0b101n : 0b100n;
  return partsOf(x).map((part, i) => hex(i ? part : part | (flags << 381n))).join("");
}

/** A point on the curve with no part in the group. Adding it to a signature leaves the pairing as it was. */
function stray(group, field, b, x) {
  const point = group.Point.fromAffine({ x, y: field.sqrt(field.add(field.pow(x, 3n), b)) });
  return point.multiplyUnsafe(ORDER - 1n).add(point);
}

/** The first of these whose x still fits in its 381 bits after P is added. */
function withRoom(textOf) {
  return range(99).find((n) => (BigInt(`0x${textOf(n).slice(0, 96)}`) % 2n ** 381n) + P < 2n ** 381n);
}

const [key, signature] = [keyOf(0).toHex(), signed(0, 7).toHex()];
const [noSignature, noKey] = [96, 192].map((digits) => "c".padEnd(digits, "0"));
const roomyRound = withRoom((round) => signed(0, round).toHex());
const roomyKey = withRoom((n) => keyOf(n).toHex());
const g1Stray = stray(G1, fields.Fp, 4n, 4n);
const g2Stray = stray(G2, fields.Fp2, { c0: 4n, c1: 4n }, { c0: 2n, c1: 0n });

const rounds = [0, 1, 255, 256, 2 ** 31, 2 ** 32 + 1, 2 ** 53 - 1];
const genuine = [...rounds.map((round, n) => [keyOf(n).toHex(), round, encode(signed(n, round))]), [key, 7, signature], ...asked.rounds];
const forged = {
  "another round": [key, 8, signature],
  "a round that differs past 32 bits": [key, 7 + 2 ** 32, signature],
  "another key": [keyOf(1).toHex(), 7, signature],
  "the signature's other y": [key, 7, flipped(signature, 381)],
  "the key's other y": [flipped(key, 765), 7, signature],
  "a signature outside the group": [key, 7, encode(signed(0, 7).add(g1Stray))],
  "a signature plus a point of order 3": [key, 7, encode(signed(0, 7).add(G1.Point.fromAffine({ x: 0n, y: 2n })))],
  "a key outside the group": [encode(keyOf(0).add(g2Stray)), 7, signature],
  "a signature at infinity": [key, 7, noSignature],
  "a key at infinity": [noKey, 7, signature],
  "both at infinity": [noKey, 7, noSignature],
  "P added to the signature's x": [key, roomyRound, edited(signed(0, roomyRound).toHex(), (x) => x + P)],
  "P added to the key's real part": [edited(key, (x) => x + P), 7, signature],
  "P added to the key's imaginary part": [edited(keyOf(roomyKey).toHex(), (x) => x + (P << 384n)), 7, signed(roomyKey, 7).toHex()],
  "capitals": [key, 7, signature.toUpperCase()],
  "a line break": [key, 7, `${signature}\n`],
  "no compression": [key, 7, signed(0, 7).toHex(false)],
  "a short signature": [key, 7, signature.slice(0, -2)],
  "no signature": [key, 7, ""],
  "no hex": [key, 7, "z".repeat(96)],
};
for (const bit of [0, 1, 2, 100, 200, 380, 382, 383]) forged[`bit ${bit} of the signature`] = [key, 7, flipped(signature, bit)];
for (const bit of [0, 1, 383, 384, 766, 767]) forged[`bit ${bit} of the key`] = [flipped(key, bit), 7, signature];

const judged = (given) => ({ given, page: hasSigned(...given), noble: nobleVerifies(...given) });
const coordinates = ({ x, y }) => [x, y].flatMap((value) => (typeof value === "bigint" ? [value, 0n] : Object.values(value))).map((part) => hex(part));
const compared = (ours, theirs) => ({ page: ours && coordinates(ours), noble: theirs && coordinates(theirs.toAffine()) });
const hashes = (message, tag) => compared(hashToG1(message, tag), G1.hashToCurve(message, { DST: tag }));
// About half of these are off the curve, and the rest are outside the group.
const smallXs = (digits) => range(8).map((x) => `8${hex(x, digits - 1)}`);

console.log(
  JSON.stringify({
    genuine: genuine.map(judged),
    forged: Object.fromEntries(Object.entries(forged).map(([name, given]) => [name, judged(given)])),
    vectors: asked.messages.map((message) => hashes(Buffer.from(message), asked.tag)),
    hashes: range(40).map((n) => hashes(Buffer.alloc(3 * n, n), TAG)),
    points: [
      ...[...genuine.map((given) => given[2]), ...smallXs(96)].map((text) => compared(readG1(text), read(G1, text))),
      ...[...genuine.map((given) => given[0]), ...smallXs(192)].map((text) => compared(readG2(text), read(G2, text))),
    ],
  }),
);
