// Checks a bet's receipt with the log's key alone, as `fairsettle verify --receipt` does.

import { moment, whole } from "../../format.js";
import { fail, pass, unknown } from "../verify.js";
import { fromBase64, isSame, Unproven, utf8 } from "./bytes.js";
import { bodyOf, END_OF_TIME, KIND, kindOf, opens, SALT_DIGITS, secondOf, seedBody } from "./entries.js";
import { isEqual, readJson } from "./json.js";
import { cosignedAt } from "./notes.js";
import { checkProof } from "./proofs.js";

const LONGEST_NAME = 40;

const isText = (value) => typeof value === "string";
const isObject = (value) => value instanceof Map;
const nullOr = (fits) => (value) => value === null || fits(value);
const shaped = (shape) => (value) => isObject(value) && misfit(value, shape) === undefined;
const misfit = (object, shape) => [...Object.keys(shape), ...object.keys()].find((name) => !(Object.hasOwn(shape, name) && shape[name](object.get(name))));

const LOGGED = { entry: isText, proof: isText };
const LOGGED_EVENT = { ...LOGGED, event: isObject, public: isText, personal: nullOr(isText) };
const RECEIPT = {
  ...LOGGED_EVENT,
  commitment: nullOr(shaped(LOGGED)),
  begun: shaped(LOGGED),
  adjustments: (list) => Array.isArray(list) && list.every(shaped(LOGGED_EVENT)),
};

const timeOf = (second) => moment(1000 * Math.min(Number(second), END_OF_TIME));

/**
 * `receipt` is an object from `readJson`. The `checks` stop at the first that fails. If none does, they end with
 * what the receipt cannot rule out, and the proved `event` comes with them.
 */
export function checkReceipt(receipt, key, witnesses) {
  const checks = [];
  try {
    for (const check of checksOf(receipt, key, witnesses)) checks.push(check);
  } catch (error) {
    if (!(error instanceof Unproven)) throw error;
    return { checks: [...checks, fail(`The receipt does not hold: ${error.message}`)] };
  }
  return { checks, event: receipt.get("event") };
}

function* checksOf(receipt, key, witnesses) {
  const odd = misfit(receipt, RECEIPT);
  if (odd !== undefined) throw new Unproven(`its '${odd.slice(0, LONGEST_NAME)}' is missing, or is not as a receipt has it`);
  const entry = requireOpened(receipt, KIND.verdict);
  yield pass("The verdict is the one that its entry hashes");
  const { index, checkpoint } = checkProof(receipt.get("proof"), entry, key);
  yield pass(`The log ${key.name} has it as entry ${whole(index)} of ${whole(checkpoint.size)}, and signed that`);

  const requireLogged = (logged, kind) => {
    const other = fromBase64(logged.get("entry"));
    const proven = checkProof(logged.get("proof"), other, key);
    if (kindOf(other) !== kind || proven.checkpoint.text !== checkpoint.text) throw new Unproven("one of its parts is from another receipt");
    return { entry: other, index: proven.index };
  };
  const event = receipt.get("event");
  if (receipt.get("commitment")) {
    const committed = requireLogged(receipt.get("commitment"), KIND.commitment);
    if (!isSame(bodyOf(committed.entry), seedBody(event.get("server_seed_hash")))) throw new Unproven("its commitment is not the bet's");
    if (committed.index > index) throw new Unproven("its commitment was logged after the verdict");
    yield pass(`Its commitment was there before it, as entry ${whole(committed.index)}`);
  } else if (event.get("type") === "payout") {
    throw new Unproven("it lacks the commitment");
  }
  const listed = new Set();
  for (const adjustment of receipt.get("adjustments")) {
    requireOpened(adjustment, KIND.adjustment);
    const logged = requireLogged(adjustment, KIND.adjustment);
    const field = (name) => adjustment.get("event").get(name);
    if (field("corrects") !== event.get("event_id")) throw new Unproven("an adjustment is another bet's");
    if (listed.has(logged.index)) throw new Unproven("an adjustment is listed twice");
    listed.add(logged.index);
    yield pass(`It was adjusted by ${field("amount_minor")} minor units, as ${field("reason")}: entry ${whole(logged.index)}`);
  }
  const begun = secondOf(requireLogged(receipt.get("begun"), KIND.begun).entry);
  for (const witness of witnesses) {
    const second = cosignedAt(checkpoint, witness);
    if (second === undefined) throw new Unproven(`${witness.name} has not cosigned its checkpoint`);
    yield pass(`The witness ${witness.name} had seen all this by ${timeOf(second)}`);
  }

  if (secondOf(entry) < begun) yield unknown(`The bet is older than the log, which began at ${timeOf(begun)}. The receipt says nothing of what happened before then`);
  if (receipt.get("personal") === null) yield unknown("It names no player or client seed, as after an erasure");
  if (!witnesses.length) yield unknown("No witness's key was given, so the log's times are the house's word");
}

/** Returns the entry, once its hashes are found to bind every field of the event. */
function requireOpened(logged, kind) {
  const entry = fromBase64(logged.get("entry"));
  const [lasting, personal] = ["public", "personal"].map((name) => (logged.get(name) === null ? null : utf8(logged.get(name))));
  if (kindOf(entry) !== kind || !opens(entry, lasting, personal)) throw new Unproven("its entry does not hash its texts");
  // The personal text has the weaker hash, so it may not speak for the money.
  const [bound, event] = [new Map([...(personal ? fieldsIn(personal) : []), ...fieldsIn(lasting)]), logged.get("event")];
  const changed = [...bound.keys(), ...event.keys()].sort().find((name) => !isEqual(bound.get(name) ?? null, event.get(name) ?? null));
  if (changed !== undefined) throw new Unproven(`the event's '${changed.slice(0, LONGEST_NAME)}' is not what was logged`);
  return entry;
}

function fieldsIn(salted) {
  const fields = readJson(new TextDecoder("utf-8", { ignoreBOM: true }).decode(salted.subarray(SALT_DIGITS)));
  if (!isObject(fields)) throw new Unproven("what its entry hashes is not an event");
  return fields;
}
