// What rows come to together: their stakes and credits, their groups and their players.

import { readAmount } from "./fields.js";

/** For an entry of a history's page: its payout with its adjustments, or its refund. */
export function creditOf(row) {
  const paid = [row, row.adjustments].flat().map((event) => event?.amount_minor);
  const amounts = row.type === "rejection" ? [row.refund && row.stake_minor] : paid;
  return amounts.reduce((sum, amount) => sum + BigInt(readAmount(amount) ?? 0), 0n);
}

/** From each bet's `{ currency, stake, credit }`, the same for each currency, with its number of `bets`. */
export function addUp(bets) {
  const sums = new Map();
  for (const { currency = null, stake, credit } of bets) {
    const sum = sums.get(currency) ?? { bets: 0, stake: 0n, credit: 0n };
    sums.set(currency, { currency, bets: sum.bets + 1, stake: sum.stake + BigInt(stake ?? 0), credit: sum.credit + BigInt(credit ?? 0) });
  }
  return [...sums.values()];
}

export function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

/** The players that these events name. An erased player's stand-in could be any of them. */
export const playersOf = (events) => new Set(events.map(({ player_id }) => String(player_id ?? "")).filter((id) => id && !id.startsWith("erased-")));
