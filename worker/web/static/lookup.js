// "Check a bet". It goes on reading the bet, so a verdict, a reveal or an adjustment shows by itself.

import { get } from "./api.js";
import { html, note, quoted, show } from "./dom.js";
import { callDraw } from "./draws.js";
import { unknown } from "./fair/verify.js";
import { findPasted } from "./pasted.js";
import { Poll } from "./poll.js";
import { roundView } from "./views/round.js";

// The search on Kafka is the costly part, so one that failed is repeated less often.
const SEARCH_AGAIN_MS = 10_000;

const poll = new Poll(draw);
let asked;

export function lookUp(wallet, id) {
  asked = { wallet, id };
  poll.start((last) => findPasted(last?.id ?? id, (each) => read(wallet, each, last)));
}

export function clearLookUp() {
  asked = undefined;
  poll.stop();
}

async function read(wallet, id, last) {
  const searchKafka = () => get(["announced", wallet, id]).catch((error) => ({ error }));
  let verdict;
  try {
    verdict = await get(["bets", wallet, id]);
  } catch (error) {
    if (error.status >= 500 && (await searchKafka()).error?.status === 409) return { wallet, id };
    throw error;
  }
  if (verdict.type === "accepted") return { wallet, id, verdict };
  const isSame = JSON.stringify(verdict) === JSON.stringify(last?.verdict);
  const isComplete = last?.announced?.search === "found";
  if (isSame && (isComplete || Date.now() - last.searchedAt < SEARCH_AGAIN_MS)) return last;
  // A refused or damaged bet has no values, and must still be shown.
  const [announced, { games }, values] = await Promise.all([searchKafka(), get(["games"]), get(["values", wallet, id]).catch(() => null)]);
  const isTicket = verdict.type === "payout" && verdict.draw_id;
  const called = isTicket && (await get(["draws", verdict.draw_id]).then(callDraw).catch(uncalled));
  return { wallet, id, verdict, announced, values, called, game: games.find((game) => game.id === verdict.game && !game.hall), searchedAt: Date.now() };
}

const uncalled = (error) => ({ checks: [unknown(`The draw was not recomputed: ${error.message}`)] });

function draw({ value, error }) {
  const warning = (...text) => html("p", { class: "verdict wary" }, text, `: ${error.message}.`);
  if (!asked) show("round", note("Give a bet's id to see its round. This browser checks it against its seeds and against Kafka."));
  else if (error) show("round", warning("Nothing to show for bet ", quoted(asked.id), " of wallet ", quoted(asked.wallet)));
  else show("round", value ? roundView(value) : note("Looking…"));
}
