// "Find a player": their bets, a page at a time.

import { get } from "./api.js";
import { Pages } from "./pages.js";
import { findPasted } from "./pasted.js";
import { historyView } from "./views/history.js";

const pages = new Pages("history", historyView);

export function showHistory(wallet, typed) {
  pages.start((query, last) => {
    const find = (player) => read(wallet, player, query, last);
    return last ? find(last.player) : findPasted(typed, find, ({ rows, erased }) => !rows.length && !erased);
  });
}

export const clearHistory = () => pages.stop();

/** An empty list is shown only with the answer to whether its player was erased. */
async function read(wallet, player, query, last) {
  const [{ waiting, bets, cursor }, { erased = last?.erased, error }] = await Promise.all([
    get(["players", wallet, player, "bets"], query),
    get(["erased", wallet, player]).catch((error) => ({ error })),
  ]);
  const rows = [...waiting, ...bets];
  if (error && !rows.length) throw error;
  return { wallet, player, rows, cursor, erased };
}
