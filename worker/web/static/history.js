// "Find a player": their bets, a page at a time.

import { get } from "./api.js";
import { byId, html, note, show } from "./dom.js";
import { findPasted } from "./pasted.js";
import { Poll } from "./poll.js";
import { historyView } from "./views/history.js";

const PAGE_SIZE = 10;

const poll = new Poll(draw);

export function showHistory(wallet, typed, cursor) {
  const read = async (player) => {
    const page = await get(["players", wallet, player, "bets"], { limit: PAGE_SIZE, cursor });
    return { ...page, wallet, player, isFirst: !cursor };
  };
  poll.start(() => findPasted(typed, read, ({ bets, waiting }) => !bets.length && !waiting.length));
  show("history", note("Looking…"));
}

export const clearHistory = () => poll.stop();

function draw({ value, error }) {
  if (error) show("history", html("p", { class: "verdict wary" }, `Nothing to show: ${error.message}.`));
  else show("history", value && historyView(value));
}

byId("history").addEventListener("click", ({ target }) => {
  const cursor = target.closest("[data-cursor]")?.dataset.cursor;
  if (cursor !== undefined) showHistory(poll.value.wallet, poll.value.player, cursor);
});
