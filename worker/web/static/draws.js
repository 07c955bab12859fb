// "Watch a draw": the latest shared draws, and the chosen one. An installation with none shows nothing.

import { get } from "./api.js";
import { byId, html, note, quoted, show, table } from "./dom.js";
import { recomputeDraw } from "./fair/shared.js";
import { moment, whole } from "./format.js";
import { readHall } from "./games/hall.js";
import { money } from "./money.js";
import { findPasted } from "./pasted.js";
import { Poll } from "./poll.js";
import { drawFacts, drawReplay, MOST_CARDS_SHOWN } from "./views/draw.js";
import { box } from "./views/verdict.js";

const LISTED = 5;
const LIST_AGAIN_MS = 10_000;

const latest = new Poll(drawList, LIST_AGAIN_MS);
const chosen = new Poll(drawChosen);
let shown;

export const watchDraws = () => latest.start(() => get(["draws"], { limit: LISTED }));

export function openDraw(id) {
  chosen.start((last) => (last?.called ? Promise.resolve(last) : findPasted(id, read)));
  show("draw", note("Looking…"));
  byId("draws").hidden = false;
}

export function clearDraws() {
  for (const poll of [latest, chosen]) poll.stop();
  byId("draws").hidden = true;
}

/** A settled draw, recomputed in this browser. */
export async function callDraw(record) {
  const { games } = await get(["games"]);
  return recomputeDraw(record, new Map(games.map((game) => [game.id, game])));
}

async function read(id) {
  const record = await get(["draws", id]);
  if (record.state !== "settled") return { record };
  const hasValues = readHall(record.rules) && record.tickets.reduce((count, { cards }) => count + cards, 0) <= MOST_CARDS_SHOWN;
  return { record, called: await callDraw(hasValues ? await get(["draws", id], { values: "true" }) : record) };
}

function drawList({ value }) {
  const row = (draw) => [
    html("button", { class: "link", "data-draw": draw.draw_id }, quoted(draw.draw_id)),
    quoted(draw.game),
    draw.state,
    moment(draw.closed_at ?? draw.closes_at),
    whole(draw.ticket_count),
    quoted(money(draw.sales_minor, draw.currency)),
  ];
  const draws = value?.draws ?? [];
  show("latest-draws", draws.length > 0 && table(["Draw", "Game", "State", "Closes", "Tickets", "Sales"], draws.map(row)));
  if (draws.length) byId("draws").hidden = false;
}

/** A settled draw is put on the page once, so that a refresh does not restart its replay. */
function drawChosen({ value, error }) {
  if (value?.called && value === shown) return;
  shown = value;
  if (error) show("draw", html("p", { class: "verdict wary" }, `Nothing to show: ${error.message}.`));
  else if (value?.called) byId("draw").replaceChildren(...drawView(value));
  else show("draw", value && drawView(value));
}

function drawView({ record, called }) {
  const name = html("p", { class: "name" }, "Draw ", html("b", {}, quoted(record.draw_id)));
  return [name, called && verdictView(called), called?.record && drawReplay(called), drawFacts(record)].filter(Boolean);
}

function verdictView({ checks, record }) {
  if (checks.some(({ passed }) => passed === false)) return box("bad", "This draw fails verification", checks);
  return box("wary", record ? "Recomputed in this browser, but not all was checked" : "Not checked", checks);
}
