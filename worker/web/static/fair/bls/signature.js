// A drand round's BLS signature, in quicknet's scheme: the signature is on G1, and the key on G2.

import { sha256 } from "../sha256.js";
import { readG1, readG2 } from "./curve.js";
import { hashToG1 } from "./hash.js";
import { pairingsMatch } from "./pairing.js";

const HASH_TAG = "BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_";
const G2_GENERATOR =
  "93e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e" +
  "024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8";

/** Many draws share a key, and the console checks a draw again on every poll. */
function remembered(compute) {
  const answers = new Map();
  return (...values) => {
    const question = JSON.stringify(values);
    if (!answers.has(question)) answers.set(question, compute(...values));
    return answers.get(question);
  };
}

// Capitals and spaces leave it the same key. They are not allowed in a signature, whose text decides the balls.
const readKey = remembered((key) => readG2(String(key).replace(/\s/g, "").toLowerCase()));

/** Whether any signature could verify. Nearly every mistyped key fails this. */
export const isValidKey = (key) => readKey(key) !== null;

/** Whether this is the round's signature. Each round has exactly one, in one encoding. */
export const hasSigned = remembered((key, round, signature) => {
  const point = readG1(signature);
  if (!point || !isValidKey(key) || !Number.isSafeInteger(round) || round < 0) return false;
  const number = new DataView(new ArrayBuffer(8));
  number.setBigUint64(0, BigInt(round));
  const message = hashToG1(sha256(new Uint8Array(number.buffer)), HASH_TAG);
  return pairingsMatch(point, readKey(G2_GENERATOR), message, readKey(key));
});
