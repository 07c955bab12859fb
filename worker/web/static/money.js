// Amounts. They stay digits throughout, since one may have 34 of them.

import { isWhole, whole } from "./format.js";

let decimals = new Map();

export const setDecimals = (byCurrency) => (decimals = new Map(Object.entries(byCurrency)));

/** A currency whose decimals are not known is shown in minor units, and says so. */
export function money(minor, currency) {
  const places = decimals.get(currency);
  if (places === undefined || !isWhole(minor)) {
    return `${whole(minor)} minor units${currency ? ` of ${currency}` : ""}`;
  }
  const amount = BigInt(minor);
  const digits = String(amount < 0n ? -amount : amount).padStart(places + 1, "0");
  const point = digits.length - places;
  return `${amount < 0n ? "-" : ""}${whole(digits.slice(0, point))}${places ? "." : ""}${digits.slice(point)} ${currency}`;
}
