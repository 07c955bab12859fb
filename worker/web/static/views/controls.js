// Closed games, limits and allowed currencies.

import { html, note, pill, quoted, table } from "../dom.js";
import { money } from "../money.js";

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
    limits.length > 0 && table(["Currency", "Wallet", "Game", "Least stake", "Greatest stake", "Greatest win", "Set by"], limits.map(limitRow)),
    note(!closed.length && "Every game is open. ", limits.length ? "Every limit that applies to a bet binds it." : "No stake is limited."),
  ];
}

function limitRow(limit) {
  const bounds = [limit.min_stake_minor, limit.max_stake_minor, limit.max_win_minor];
  const amounts = bounds.map((minor) => (minor == null ? "–" : money(minor, limit.currency)));
  return [limit.currency, orAll(limit.wallet_id), orAll(limit.game), ...amounts, limit.set_by];
}
