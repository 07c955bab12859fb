// "Check a bet". It goes on reading the bet, so a verdict, a reveal or an adjustment shows by itself.

import { get } from "./api.js";
import { note, quoted, show } from "./dom.js";
import { callDraw } from "./draws.js";
import { unknown } from "./fair/verify.js";
import { findPasted } from "./pasted.js";
import { Poll } from "./poll.js";
import { Receipt } from "./receipt.js";
import { polledView } from "./views/polled.js";
import { receiptView } from "./views/receipt.js";
import { roundView } from "./views/round.js";

// The parts of a check are costly, so one that failed is repeated less often.
const SEARCH_AGAIN_MS = 10_000;

const receipt = new Receipt(draw);
const poll = new Poll(({ value }) => {
  if (keepsLog && value?.verdict) receipt.follow(value);
  else receipt.stop();
  draw();
});
let asked;
let keepsLog = false;

export const offerReceipts = (isLogKept) => (keepsLog = isLogKept);
export const downloadReceipt = () => receipt.download();

export function lookUp(wallet, id) {
  asked = { wallet, id };
  poll.start((last, pace) => findPasted(last?.id ?? id, (each) => read(wallet, each, last, pace)));
}

export function clearLookUp() {
  asked = undefined;
  poll.stop();
}

async function read(wallet, id, last, pace) {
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
  if (isSame && Date.now() - last.searchedAt < SEARCH_AGAIN_MS) return last;
  const known = isSame ? last : {};
  const isTicket = verdict.type === "payout" && verdict.draw_id;
  const [announced, game, values, called] = await Promise.all([
    known.announced?.search === "found" ? known.announced : searchKafka(),
    known.game ?? get(["games"]).then(({ games }) => games.find((each) => each.id === verdict.game && !each.hall)),
    known.values ?? get(["values", wallet, id]).catch(unvalued),
    isTicket && (known.called && !known.called.error ? known.called : get(["draws", verdict.draw_id]).then((record) => callDraw(record, pace)).catch(uncalled)),
  ]);
  return { wallet, id, verdict, announced, game, values, called, searchedAt: Date.now() };
}

/** A refused or damaged bet has no values. After any other failure they are asked for again. */
const unvalued = ({ status }) => (status === 404 || status === 409 ? false : undefined);

const uncalled = (error) => ({ error, checks: [unknown(`The draw was not recomputed: ${error.message}`)] });

function draw() {
  const view = (bet) => roundView({ ...bet, receipt: keepsLog && receiptView(receipt.poll) });
  if (asked) show("round", polledView(poll, view, ["bet ", quoted(asked.id), " of wallet ", quoted(asked.wallet)]));
  else show("round", note("Give a bet's id to see its round. This browser checks it against its seeds and against Kafka."));
}
