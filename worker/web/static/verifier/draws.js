// Checks pasted records of shared draws, and keeps each for the tickets that name it.

import { html } from "../dom.js";
import { recomputeDraw } from "../fair/shared.js";
import { fail } from "../fair/verify.js";
import { drawFacts } from "../views/draw.js";
import { readHash, readText } from "./fields.js";
import { finderView } from "./finder.js";

const FIXED = ["game", "currency", "price_minor", "fingerprint", "commitment", "tickets_digest"];
const CANCELLED = "This draw was cancelled";

const isRecord = (row) => row?.type === undefined && Boolean(readText(row?.draw_id)) && "rules" in row;
const isDecided = ({ state }) => state === "settled" || state === "cancelled";

export const draws = { takes: isRecord, cases: (_, known) => known.draws.cases() };

/** The draws whose records are among the rows. Await `recompute` before any case is checked. */
export class Draws {
  #copies = new Map();
  #games;
  #called = new Map();
  #cited = new Set();

  constructor(rows, games) {
    this.#games = games;
    for (const record of rows.filter(isRecord)) this.#copies.set(record.draw_id, [...(this.#copies.get(record.draw_id) ?? []), record]);
  }

  async recompute(pace) {
    const settled = (id) => this.#copies.get(id)?.find(({ state }) => state === "settled");
    for (const [id, copies] of this.#copies) this.#called.set(id, await recompute(copies, this.#games, pace, settled));
  }

  /** The draw that a payout names, or whose seed it was played on. */
  idOf({ draw_id: id, server_seed_hash: hash }) {
    return id || [...this.#copies].find(([, [record]]) => readHash(hash) && record.commitment === readHash(hash))?.[0];
  }

  /**
   * What `recomputeDraw` gave, with the record as it was `given`. The caller must show its checks,
   * since a draw that is cited gets no entry of its own.
   */
  cite(id) {
    this.#cited.add(id);
    return this.#called.get(id);
  }

  /** These run after the tickets' cases. */
  cases() {
    return [...this.#copies.keys()].map((id) => () => !this.#cited.has(id) && drawEntry(id, this.#called.get(id)));
  }
}

/** A record that was saved at an earlier step must have the same terms, commitment and digest. */
async function recompute(copies, games, pace, settled) {
  const differ = (name) => new Set(copies.map((copy) => copy[name]).filter(Boolean)).size > 1;
  const changed = FIXED.filter(differ);
  if (new Set(copies.map(({ prize_cap_minor: cap }) => cap ?? null)).size > 1) changed.push("prize_cap_minor");
  const beacons = new Set(copies.map(({ beacon }) => JSON.stringify([beacon?.chain, beacon?.round])));
  if (beacons.size > 1) changed.push("beacon");
  const witnesses = new Set(copies.map(({ witnessing }) => JSON.stringify([witnessing?.log_key, witnessing?.witnesses])));
  if (witnesses.size > 1) changed.push("witnesses");
  const decided = copies.filter(isDecided);
  const closes = [...decided, ...copies.filter(({ state }) => state === "closed")];
  const closeOf = ({ tickets_digest, beacon }) => JSON.stringify([Boolean(tickets_digest), beacon?.latest_at_close]);
  if (new Set(closes.map(closeOf)).size > 1) changed.push("close");
  if (new Set(decided.map(({ state }) => state)).size > 1) changed.push("state");
  if (changed.length) return { checks: [fail(`Two records of this draw differ in their ${changed.join(", ")}`)] };

  const results = [];
  for (const given of decided.length ? decided : copies) results.push({ ...(await recomputeDraw(given, games, pace, settled(given.jackpot_follows))), given });
  const having = (state) => results.find(({ checks }) => checks.some(({ passed }) => passed === state));
  return having(false) ?? having(null) ?? results[0];
}

export const recordView = (record) => html("details", {}, html("summary", {}, "The draw's record"), drawFacts(record));

function drawEntry(id, called) {
  const { checks, record } = called;
  const isCalledOff = called.isCancelled && !called.given.tickets_digest;
  return {
    name: `Draw ${id}`,
    about: record?.game,
    checks,
    titles: isCalledOff ? { plain: CANCELLED, wary: CANCELLED } : { good: called.isCancelled ? "This draw was rightly cancelled" : "This draw is verified" },
    isRefused: isCalledOff,
    isRecomputed: Boolean(record),
    replay: record && (() => [finderView(called), recordView(record)]),
  };
}
