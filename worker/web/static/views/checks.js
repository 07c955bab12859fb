// What this browser makes of a bet, and what it takes on trust.

import { html } from "../dom.js";
import { compareWithAnnounced } from "../fair/announced.js";
import { verifyRefusal } from "../fair/refusal.js";
import { verifyTicket } from "../fair/ticket.js";
import { fail, verifyRound } from "../fair/verify.js";
import { box } from "./verdict.js";

const FAILED = "This bet fails verification";
const TRUSTED = "that this worker passes on its script, the paytable and Kafka's events unchanged";

/** A ticket's payout comes with `called`: its draw, recomputed. */
export function checksView(verdict, game, announced, called) {
  const isRefused = verdict.type === "rejection";
  const onKafka = compareWithAnnounced(verdict, announced);
  const checks = [...(isRefused ? refusalChecks(verdict) : called ? verifyTicket(verdict, called) : verifyRound(verdict, game)), ...onKafka];
  const has = (state, among = checks) => among.some(({ passed }) => passed === state);
  if (has(false)) return box("bad", FAILED, checks);
  const trusted = [
    has(null, onKafka) && "the stake, currency, player, picks and times, which come from the ledger alone",
    isRefused ? "that the reason was right" : "that the player saw this commitment before betting",
    !isRefused && "that no adjustment is missing from the ledger",
    TRUSTED,
  ];
  const trust = html("p", { class: "trust" }, `Taken on trust: ${trusted.filter(Boolean).join("; ")}.`);
  if (has(null)) return box("wary", has(true) ? "Only partly checked" : "Not checked", checks, trust);
  if (isRefused) return box("good", "This refusal was announced", checks, trust);
  return box("good", "Verified in this browser", checks, trust);
}

/** Where the refused message is gone, the event on Kafka vouches for the stake. */
const refusalChecks = (rejection) => verifyRefusal(rejection).filter(({ passed }) => passed !== null);

export const damagedView = () =>
  box("bad", FAILED, [fail("Its row in the ledger is damaged, and cannot be a real bet's. Run `fairsettle replay`")]);
