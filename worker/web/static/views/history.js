// A page of one player's bets, newest first.

import { html, note, pill, quoted, table } from "../dom.js";
import { corrected, credited, isVoid } from "../fair/verify.js";
import { moment, multiplier } from "../format.js";
import { money } from "../money.js";
import { refundText } from "./round.js";

/** Its buttons say in `data-bet` or `data-cursor` what they open. */
export function historyView({ wallet, player, bets, cursor, isFirst }) {
  const name = ["Player ", html("b", {}, quoted(player)), " of wallet ", html("b", {}, quoted(wallet))];
  const turn = (to, text) => html("button", { class: "link", "data-cursor": to }, text);
  return [
    html("p", { class: "name" }, name),
    bets.length ? table(["Bet", "Decided", "Game", "Result", "Staked", "Paid"], bets.map(row)) : note("This player has no bets in this wallet."),
    html("p", { class: "pages" }, !isFirst && turn("", "Newest"), cursor && turn(cursor, "Older")),
  ];
}

function row(bet) {
  const [result, paid] = bet.type === "rejection" ? [pill("wary", quoted(bet.reason)), `${refundText(bet)} back`] : settled(bet);
  return [
    html("button", { class: "link", "data-wallet": bet.wallet_id, "data-bet": bet.bet_id }, quoted(bet.bet_id)),
    moment(bet.settled_at ?? bet.rejected_at),
    quoted(bet.game ?? "–"),
    result,
    quoted(bet.stake_minor == null ? "–" : money(bet.stake_minor, bet.currency)),
    quoted(paid),
  ];
}

function settled(bet) {
  try {
    const mark = bet.adjustments && pill("wary", bet.adjustments.some(isVoid) ? "voided" : "adjusted");
    return [[multiplier(corrected(bet).pay100), " ", mark], money(credited(bet), bet.currency)];
  } catch {
    return [pill("bad", "damaged"), "–"];
  }
}
