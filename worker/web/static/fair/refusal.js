// Holds a rejection against its reason, its event id and the message that it refused.

import { money } from "../money.js";
import { eventId, fail, pass, unknown } from "./verify.js";

const REFUNDED = new Set([
  ...["invalid_field", "unknown_game", "game_disabled", "stake_out_of_range", "unknown_seed", "seed_not_owned"],
  ...["seed_revealed", "nonce_reused", "expired", "cancelled", "draw_closed", "draw_cancelled"],
]);
// The first names no bet, and the second one that was answered earlier.
const NOT_REFUNDED = new Set(["malformed", "bet_id_conflict"]);

export const isRefundDue = ({ reason }) => REFUNDED.has(reason);

/** `bet` is what else says what was staked: `{ where, stake_minor, currency }`. An export's row has an `amount_minor`. */
export function verifyRefusal(rejection, bet = refusedMessage(rejection)) {
  const { reason, refund, stake_minor: stake, amount_minor: credit, currency } = rejection;
  if (NOT_REFUNDED.has(reason)) return [verifyNoRefund(rejection)];
  if (!isRefundDue(rejection)) return [unknown("This page does not know that reason, so it cannot tell whether a refund is due. Ask the house")];
  if (refund === undefined) return [unknown("Missing or unreadable: refund")];
  if (!refund) return [fail("A bet that is refused for this reason gets its stake back, but this one has no refund")];
  if (!stake || !currency) return [unknown("The refund does not state both an amount and a currency. Check that your balance got the whole stake back")];
  if (credit !== undefined && credit !== stake) return [fail(`${money(stake, currency)} was staked, but ${money(credit, currency)} was refunded`)];
  return [verifyRefund(rejection, bet)];
}

function verifyNoRefund({ reason, refund, amount_minor: credit, event_id, wallet_id, bet_id }) {
  if (refund || (credit ?? "0") !== "0") return fail("A message that is refused for this reason moves no money, but this one has a refund");
  if (event_id === eventId("verdict", wallet_id, bet_id) || (reason === "malformed" && bet_id)) {
    return fail("This is a bet's own answer, so it must pay or refund. It gives a reason that does neither");
  }
  return pass(reason === "malformed" ? "The message named no bet, so no refund is due" : "The bet's id already had its answer, so no second refund is due");
}

function verifyRefund({ stake_minor: stake, currency, player_id }, bet) {
  const refunded = money(stake, currency);
  if (!bet.stake_minor || !bet.currency) return unknown(`${refunded} was refunded, and nothing else here shows the stake. Compare it with what you staked`);
  if (bet.stake_minor !== stake || bet.currency !== currency) {
    return fail(`${bet.where} has a stake of ${money(bet.stake_minor, bet.currency)}, but ${refunded} was refunded`);
  }
  if (bet.player_id && player_id && bet.player_id !== player_id) return unknown("The refund names another player than the bet did. Check that your balance got it");
  return pass(`${bet.where} has a stake of ${refunded}, and that was refunded`);
}

/** The fields of the message that a rejection carries. It has none if the message is gone, or is not plain JSON. */
export function refusedMessage({ raw_base64: raw }) {
  const fields = Object.entries(decoded(raw) ?? {});
  const field = (name) => {
    const spellings = fields.filter(([key]) => key.toLowerCase().replaceAll("_", "") === name);
    return spellings.length === 1 ? spellings[0][1] : undefined;
  };
  const text = (name) => (typeof field(name) === "string" || Number.isSafeInteger(field(name)) ? String(field(name)) : undefined);
  return {
    where: "The bet's own message",
    stake_minor: text("stakeminor")?.match(/^[1-9][0-9]*$/)?.[0],
    currency: text("currency")?.match(/^[a-z0-9]+$/i)?.[0].toUpperCase(),
    player_id: text("playerid"),
    client_seed: text("clientseed"),
    picks: field("picks"),
  };
}

function decoded(base64) {
  try {
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))));
  } catch {
    return undefined;
  }
}
