// Holds the ledger's rows against the events that the wallet was sent.

import { fail, pass, unknown } from "./verify.js";

const NOT_IN_EVENTS = new Set(["seed_imported", "server_seed", "last_nonce", "verify_url", "adjustments"]);
const UNCHECKED = "The row could not be checked against Kafka";
const LONGEST_SHOWN = 40;

/** `announced` is the answer of /v1/announced, or an error. */
export function compareWithAnnounced(verdict, announced) {
  if (announced.error) return [unknown(`${UNCHECKED}: ${announced.error.message}`)];
  if (announced.search === "kafka_unavailable") return [unknown(`${UNCHECKED}, which does not answer`)];
  const rows = [verdict, ...(verdict.adjustments ?? [])];
  // Only an adjustment has a sequence.
  const events = rows.map((row) => announced.events.find(({ sequence }) => sequence === row.sequence));
  const failures = rows.flatMap((row, i) => (events[i] ? differences(row, events[i]) : []));
  if (failures.length) return failures;
  if (events.includes(undefined)) {
    return [unknown(`${UNCHECKED}: an event has expired, was sent late, or was never sent. \`fairsettle replay\` can tell which`)];
  }
  return [pass("Stake, currency, player and every other field are as announced on Kafka")];
}

function differences(row, event) {
  const subject = row.sequence ? `Adjustment ${row.sequence}` : "The row";
  const names = row.type === event.type ? new Set([...Object.keys(row), ...Object.keys(event)]) : ["type"];
  return [...names]
    .filter((name) => !NOT_IN_EVENTS.has(name) && written(name, row) !== written(name, event))
    .map((name) => {
      const [stored, sent] = [written(name, row), written(name, event)];
      const values = Math.max(stored.length, sent.length) > LONGEST_SHOWN ? "" : `: ${stored} here, ${sent} there`;
      return fail(`${subject} differs from what was announced on Kafka in its ${name}${values}`);
    });
}

/** A time is the same in any zone. */
function written(name, fields) {
  const value = fields[name] ?? null;
  return JSON.stringify(value && name.endsWith("_at") ? new Date(value) : value);
}
