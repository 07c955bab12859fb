// The rule that most of a draw's witnesses cosign its list before its beacon round, as in worker/core/draws/witnessing.py.

import { sha256 } from "../sha256.js";
import { fail, pass } from "../verify.js";
import { hex, joined, Unproven, utf8 } from "./bytes.js";
import { KIND, makeEntry } from "./entries.js";
import { cosignedAt, LOG, readKey, WITNESS } from "./notes.js";
import { checkProof } from "./proofs.js";

const OWN_KEYS = "The witnesses' keys were taken from the record. Compare them with those that the witnesses publish";

/**
 * For a settled draw. It takes most of the witnesses, so that no two lists could each be shown to some.
 * Their keys are no cause for amber, since the draw proves all that one without witnesses does.
 */
export function witnessChecks(record) {
  if (!record.witnessing) return [];
  const { witnesses } = record.witnessing;
  const unwitnessed = (why) => [fail(`Nothing shows that most of its witnesses cosigned the list before the beacon's round: ${why}`)];
  try {
    const names = timelyWitnesses(record);
    const which = names.join(", ") || "none";
    if (2 * names.length <= witnesses.length) return unwitnessed(`of ${witnesses.length}, ${names.length ? "only " : ""}${which} did`);
    return [pass(`Most of its witnesses cosigned the list before the beacon's round: ${which}. ${OWN_KEYS}: \`${witnesses.join("`, `")}\``)];
  } catch (error) {
    if (!(error instanceof Unproven)) throw error;
    return unwitnessed(error.message);
  }
}

function timelyWitnesses(record) {
  const { beacon, witnessing } = record;
  if (!beacon || witnessing.proof == null) throw new Unproven(`the record has no ${beacon ? "proof" : "beacon"}`);
  const due = BigInt(beacon.chain.genesis) + BigInt(beacon.round - 1) * BigInt(beacon.chain.period_seconds);
  const { checkpoint } = checkProof(witnessing.proof, listEntry(record), readKey(witnessing.log_key, LOG));
  const keys = witnessing.witnesses.map((text) => readKey(text, WITNESS));
  const distinct = new Map(keys.map((key) => [hex(key.publicKey), key])); // a cosignature does not sign its name
  return [...distinct.values()].filter((key) => (cosignedAt(checkpoint, key) ?? due) < due).map(({ name }) => name);
}

/** It hashes the draw's terms and its list's digest, and is dated by when the sale was due to end. */
function listEntry(record) {
  const { chain, round } = record.beacon;
  const lines = [
    ...["draw_id", "game", "fingerprint", "currency", "price_minor", "prize_cap_minor", "commitment"].map((name) => record[name]),
    `${chain.public_key} ${chain.genesis} ${chain.period_seconds}`,
    round,
    record.witnessing.witnesses.join(" "),
    "listed",
    record.tickets_digest,
  ];
  const statement = lines.map((line) => `${line ?? ""}\n`).join("");
  return makeEntry(KIND.list, record.closes_at, joined(sha256(utf8(statement)), utf8(record.draw_id)));
}
