// Checks pasted records of shared draws, and keeps each for the tickets that name it.

import { html } from "../dom.js";
import { recomputeDraw } from "../fair/shared.js";
import { fail, unknown } from "../fair/verify.js";
import { drawFacts, drawReplay } from "../views/draw.js";
import { readText } from "./fields.js";

const isRecord = (row) => row?.type === undefined && Boolean(readText(row?.draw_id)) && "rules" in row;

export const draws = {
  takes: isRecord,
  cases: (rows, known) => [...new Set(rows.map(({ draw_id }) => draw_id))].map((id) => () => drawEntry(id, known.draws.get(id)())),
};

/** By id, a function that recomputes the draw when it is first called. */
export function drawsIn(rows, games) {
  const records = rows.filter(isRecord);
  const once = (id, called) => () => (called ??= recompute(records.filter(({ draw_id }) => draw_id === id), games));
  return new Map(records.map(({ draw_id: id }) => [id, once(id)]));
}

/** A record that was saved at an earlier step must have the same commitment and digest. */
function recompute(copies, games) {
  const differ = (name) => new Set(copies.map((copy) => copy[name]).filter(Boolean)).size > 1;
  const changed = ["fingerprint", "commitment", "tickets_digest"].filter(differ);
  const beacons = new Set(copies.map(({ beacon }) => JSON.stringify([beacon?.chain, beacon?.round])));
  if (beacons.size > 1) changed.push("beacon");
  const decided = copies.filter(({ state }) => state === "settled" || state === "cancelled");
  const closes = [...decided, ...copies.filter(({ state }) => state === "closed")];
  const closeOf = ({ tickets_digest, beacon }) => JSON.stringify([Boolean(tickets_digest), beacon?.latest_at_close]);
  if (new Set(closes.map(closeOf)).size > 1) changed.push("close");
  if (new Set(decided.map(({ state }) => state)).size > 1) changed.push("state");
  if (changed.length) return { checks: [fail(`Two records of this draw differ in their ${changed.join(", ")}`)] };
  try {
    const results = (decided.length ? decided : copies).map((copy) => recomputeDraw(copy, games));
    return results.find(({ record }) => !record) ?? results[0];
  } catch {
    return { checks: [unknown("The draw's record is too damaged to read")] };
  }
}

function drawEntry(id, called) {
  const { checks, record } = called;
  const details = () => html("details", {}, html("summary", {}, "The draw's record"), drawFacts(record));
  return { name: `Draw ${id}`, about: record?.game, checks, isRecomputed: Boolean(record), replay: record && (() => [drawReplay(called), details()]) };
}
