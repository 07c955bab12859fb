// Draws in a list, and what an unfinished one is waiting for.

import { html, note, pill, quoted, table } from "../dom.js";
import { moment, whole } from "../format.js";
import { money } from "../money.js";

const OVERDUE_MS = 120_000; // as in the alert FairsettleDrawOverdue

export function drawListView({ draws }) {
  const row = (draw) => [
    html("button", { class: "link", "data-draw": draw.draw_id }, quoted(draw.draw_id)),
    quoted(draw.game),
    stateView(draw),
    moment(draw.closed_at ?? draw.closes_at),
    whole(draw.ticket_count),
    quoted(money(draw.sales_minor, draw.currency)),
  ];
  return draws.length > 0 && table(["Draw", "Game", "State", "Closes", "Tickets", "Sales"], draws.map(row));
}

function stateView(draw) {
  const next = nextStep(draw);
  if (next?.isOverdue) return [draw.state, " ", pill("bad", `${next.name} overdue`)];
  return next && draw.state !== "open" ? `${draw.state}, waiting for its ${next.name}` : draw.state;
}

export function waitView(draw) {
  const next = nextStep(draw);
  if (!next) return null;
  if (!next.isOverdue) return note(`Waiting for its ${next.name}, due at ${moment(next.dueAt)}.`);
  const advice = [html("code", {}, "fairsettle doctor"), " says what to do."];
  return html("p", { class: "verdict bad" }, `Its ${next.name} is overdue: it was due at ${moment(next.dueAt)}. `, advice);
}

function nextStep({ state, beacon, closes_at, closed_at, decided_at, finished_at }) {
  const step = (name, dueAt) => ({ name, dueAt, isOverdue: Date.now() - dueAt > OVERDUE_MS });
  if (finished_at) return null;
  if (decided_at) return step(state === "cancelled" ? "refund" : "payout", Date.parse(decided_at));
  if (!closed_at) return step("close", Date.parse(closes_at));
  if (!beacon) return step("result", Date.parse(closed_at));
  return step("beacon", 1000 * (beacon.chain.genesis + (beacon.round - 1) * beacon.chain.period_seconds));
}
