// Closed games, limits and allowed currencies.

import { html, note, pill, quoted, table } from "../dom.js";
import { money } from "../money.js";

const LONGEST_IN_A_COLUMN = 18; // characters

const orAll = (name) => (name == null ? html("i", {}, "All") : quoted(name));
const walletsText = (wallet) => (wallet == null ? "every wallet" : ["wallet ", quoted(wallet)]);

/** With a wallet, only those that bind it. */
export function controlsView({ controls, wallet }) {
  const binding = (list) => list.filter(({ wallet_id: owner }) => !wallet || owner == null || owner === wallet);
  const [closed, limits, currencies] = [controls.closed, controls.limits, controls.currencies].map(binding);
  const lines = [
    ...closed.map((each) => [pill("wary", "Closed"), " ", quoted(each.game), " for ", walletsText(each.wallet_id), `, by a ${each.set_by}`]),
    ...currencies.map((each) => [pill("plain", "Currencies"), ` Only ${each.currencies.join(", ")} for `, walletsText(each.wallet_id)]),
  ];
  return [
    html("h2", {}, "Closed games and limits"),
    lines.map((line) => html("p", {}, line)),
    limits.length > 0 && limitsTable(limits),
    note(!closed.length && "Every game is open. ", limits.length ? "Every limit that applies to a bet binds it." : "No stake is limited."),
  ];
}

/** If an amount is too long for its column, the rows are stacked as on a phone. */
function limitsTable(limits) {
  const amounts = (limit) => [limit.min_stake_minor, limit.max_stake_minor, limit.max_win_minor].map((minor) => (minor == null ? "–" : money(minor, limit.currency)));
  const row = (limit) => [limit.currency, orAll(limit.wallet_id), orAll(limit.game), ...amounts(limit).map(quoted), limit.set_by];
  const isLong = limits.flatMap(amounts).some((text) => text.length > LONGEST_IN_A_COLUMN);
  const headings = ["Currency", "Wallet", "Game", "Least stake", "Greatest stake", "Greatest win", "Set by"];
  return html("div", isLong ? { class: "long" } : {}, table(headings, limits.map(row)));
}
