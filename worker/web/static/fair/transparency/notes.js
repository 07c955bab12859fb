// Verifier keys and signed checkpoints: C2SP's signed-note, tlog-checkpoint and tlog-cosignature.

import { isSigned } from "../ed25519.js";
import { sha256 } from "../sha256.js";
import { bigEndian, fromBase64, hex, joined, Unproven, utf8 } from "./bytes.js";

/** The types of key: for a note's signature, and for a cosignature. */
export const LOG = 0x01;
export const WITNESS = 0x04;

export const HASH_BYTES = 32;
export const NUMBER = "0|[1-9][0-9]{0,18}";

const NAME = String.raw`[^\p{White_Space}+\x00-\x1f\x7f]{1,255}`;
const LINE = String.raw`[^\x00-\x1f]+`;
const KEY = new RegExp(String.raw`^(${NAME})\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})$`, "u");
const BODY = new RegExp(String.raw`^(${LINE})\n(${NUMBER})\n(\S+)\n(?:${LINE}\n)*$`, "u");
const SIGNATURE = new RegExp(String.raw`^— (${NAME}) (\S+)$`, "u");
const MOST_SIGNATURES = 100;
const ID_BYTES = 4;
const TIME_BYTES = 8;

const idOf = (name, kind, publicKey) => hex(sha256(joined(utf8(`${name}\n`), [kind], publicKey)).subarray(0, ID_BYTES));

/** Reads `name+id+key`. A witness's key is also taken in a log's spelling, in which some witnesses print it. */
export function readKey(text, kind) {
  const [, name, id, encoded] = KEY.exec(text) ?? [];
  if (name) {
    const data = fromBase64(encoded);
    const publicKey = data.subarray(1);
    if ([kind, LOG].includes(data[0]) && idOf(name, data[0], publicKey) === id) return { name, id: idOf(name, kind, publicKey), publicKey };
  }
  throw new Unproven(`that is not ${kind === LOG ? "a log's" : "a witness's"} Ed25519 verifier key, which looks like name+1a2b3c4d+BASE64`);
}

/** Reads a checkpoint, or throws unless this log has signed it. */
export function readCheckpoint(text, key) {
  const end = text.indexOf("\n\n");
  const [body, signed] = end < 0 ? [`${text}\n`, ""] : [text.slice(0, end + 1), text.slice(end + 2)];
  const [, origin, size, encoded] = BODY.exec(body) ?? [];
  const root = origin && fromBase64(encoded);
  if (root?.length !== HASH_BYTES) throw new Unproven("the checkpoint cannot be read");
  const checkpoint = { text, body, size: BigInt(size), root, signatures: readSignatures(signed) };
  const own = signaturesBy(key, checkpoint);
  if (origin !== key.name || !own.length || !own.every((each) => isSigned(key.publicKey, utf8(body), each))) {
    throw new Unproven(`the checkpoint is not signed by the key of ${key.name}`);
  }
  return checkpoint;
}

/** When the witness first cosigned it, in seconds since 1970, or undefined. Throws if that is forged. */
export function cosignedAt(checkpoint, witness) {
  const times = signaturesBy(witness, checkpoint).map((data) => {
    const time = bigEndian(data.subarray(0, TIME_BYTES));
    const text = `cosignature/v1\ntime ${time}\n${checkpoint.body}`;
    if (!isSigned(witness.publicKey, utf8(text), data.subarray(TIME_BYTES))) throw new Unproven(`the cosignature of ${witness.name} is false`);
    return time;
  });
  return times.find((time) => times.every((other) => time <= other));
}

function readSignatures(text) {
  const lines = text.split("\n");
  const rest = lines.pop();
  const found = lines.map((line) => SIGNATURE.exec(line));
  if (rest || !found.length || found.length > MOST_SIGNATURES || found.includes(null)) throw new Unproven("a checkpoint's signatures cannot be read");
  return found.map(([, name, encoded]) => ({ name, data: fromBase64(encoded) }));
}

const signaturesBy = (key, { signatures }) =>
  signatures.filter(({ name, data }) => name === key.name && hex(data.subarray(0, ID_BYTES)) === key.id).map(({ data }) => data.subarray(ID_BYTES));
