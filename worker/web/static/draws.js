// "Watch a draw": the list of shared draws, and the chosen one. An installation with none shows nothing.

import { get } from "./api.js";
import { byId, html, note, quoted, show } from "./dom.js";
import { recomputeDraw } from "./fair/shared.js";
import { readHall } from "./games/hall.js";
import { Pages } from "./pages.js";
import { findPasted } from "./pasted.js";
import { Poll } from "./poll.js";
import { drawFacts, drawReplay, MOST_CARDS_SHOWN } from "./views/draw.js";
import { drawListView, waitView } from "./views/draw-list.js";
import { polledView } from "./views/polled.js";
import { box } from "./views/verdict.js";

const LIST_AGAIN_MS = 10_000;

const list = new Pages("latest-draws", drawListView, LIST_AGAIN_MS);
// Each of these three follows from the one before, and fails without taking that one away.
const chosen = new Poll(drawRecord);
const result = new Poll(drawResult);
const values = new Poll(drawValues);
let settled; // the record that `result` is of

export function watchDraws() {
  list.start(async (query) => {
    const page = await get(["draws"], query);
    if (page.draws.length) byId("draws").hidden = false;
    return page;
  });
}

export function openDraw(id) {
  chosen.start(async (last) => (last?.finished_at ? last : findPasted(id, (each) => get(["draws", each]))));
  byId("draws").hidden = byId("draw").hidden = false;
}

export function clearDraws() {
  for (const part of [list, chosen]) part.stop();
  byId("draws").hidden = byId("draw").hidden = true;
}

/** A settled draw, recomputed in this browser. */
export async function callDraw(record, pace) {
  const { games } = await get(["games"]);
  // A wallet may not read a draw that was for others. The check then says that it could not look.
  const earlier = record.jackpot_follows ? await get(["draws", record.jackpot_follows]).catch(() => undefined) : undefined;
  return recomputeDraw(record, new Map(games.map((game) => [game.id, game])), pace, earlier);
}

function drawRecord({ value: record }) {
  const heading = () => [html("p", { class: "name" }, "Draw ", html("b", {}, quoted(record.draw_id))), waitView(record)];
  show("draw-state", polledView(chosen, heading));
  show("draw-facts", record && drawFacts(record));
  if (record?.state !== "settled") {
    settled = undefined;
    result.stop();
  } else if (!settled) {
    settled = record;
    result.once((_, pace) => callDraw(record, pace));
  }
}

/** The result is put on the page once, so that a refresh does not restart its replay. */
function drawResult({ value: called }) {
  const view = () => [verdictView(called), called.record && drawReplay(called)];
  show("draw-result", settled && polledView(result, view, "its result"));
  const hasValues = called?.record && readHall(settled.rules) && settled.tickets.reduce((count, { cards }) => count + cards, 0) <= MOST_CARDS_SHOWN;
  if (hasValues) values.once(() => get(["draws", settled.draw_id], { values: "true" }));
  else values.stop();
}

function drawValues({ value, error }) {
  show("draw-values", error && note(`The cards' values could not be read: ${error.message}. The page keeps trying.`));
  if (!value) return;
  result.value.record.values = value.values;
  byId("draw-result").querySelector(".player").dispatchEvent(new Event("repaint"));
}

function verdictView({ checks, record }) {
  if (checks.some(({ passed }) => passed === false)) return box("bad", "This draw fails verification", checks);
  if (checks.every(({ passed }) => passed)) return box("good", "Verified in this browser", checks);
  return box("wary", record ? "Recomputed in this browser, but not all was checked" : "Not checked", checks);
}
