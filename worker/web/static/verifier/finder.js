// Plays a draw, and finds a ticket in it by its client seed or by the number of one of its cards.

import { html, note } from "../dom.js";
import { keyOf } from "../fair/ticket.js";
import { whole } from "../format.js";
import { money } from "../money.js";
import { drawReplay } from "../views/draw.js";

const MOST_LISTED = 20;

/** A client seed may look like a number, so both are tried. */
function search({ record: { tickets } }, text) {
  const keys = [text, text.trim()].map(keyOf);
  const seeded = tickets.filter(({ key }) => keys.includes(key));
  const card = Number(text.replaceAll(",", "").match(/^\s*#?\s*([0-9]+)\s*$/)?.[1]);
  const numbered = tickets.filter(({ number, cards }) => number <= card && card < number + cards);
  return [...new Set([...seeded, ...numbered])];
}

export function finderView(called) {
  const input = html("input", { placeholder: "Its number, or your client seed" });
  const form = html("form", { autocomplete: "off", autocapitalize: "off", spellcheck: "false" }, html("label", {}, "Find your ticket", input), html("button", {}, "Find"));
  const [found, stage] = [html("div", { role: "status" }), html("div", {}, drawReplay(called))];
  const watch = (ticket) => stage.replaceChildren(drawReplay(called, ticket));

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const tickets = search(called, input.value);
    const shown = tickets.slice(0, MOST_LISTED).map((ticket) => ticketView(called, ticket, watch));
    found.replaceChildren(html("ul", { class: "entries" }, shown), note(adviceFor(tickets.length)));
    watch(tickets[0]);
  });
  return html("div", { class: "finder" }, form, found, stage);
}

function ticketView(called, ticket, watch) {
  const amount = (minor) => money(minor, called.record.currency);
  const due = called.amountOf(ticket);
  const title = html("strong", {}, `Ticket ${ticket.number} was in the draw, and won ${due ? amount(due) : "nothing"}`);
  const button = html("button", {}, title, html("span", { class: "note" }, `Staked ${amount(ticket.stake_minor)}`));
  button.addEventListener("click", () => watch(ticket));
  return html("li", {}, button);
}

function adviceFor(count) {
  if (!count) return "No ticket in this draw has that number or client seed. A client seed must be exact, capitals included.";
  const more = count > MOST_LISTED ? `These are the first of ${whole(count)} tickets that match: give the number to find yours. ` : "";
  return `${more}A record does not say what was paid. Compare this with your balance, or add the ticket's payout.`;
}
