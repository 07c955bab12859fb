// A page of one player's bets, newest first.

import { html, note, pill, quoted, table } from "../dom.js";
import { corrected, credited, isVoid } from "../fair/verify.js";
import { moment, multiplier } from "../format.js";
import { money } from "../money.js";
import { refundText } from "./round.js";

/** Its buttons say in `data-bet` or `data-cursor` what they open. */
export function historyView({ wallet, player, bets, waiting, cursor, isFirst }) {
  const rows = [...waiting, ...bets].map(row);
  const name = ["Player ", html("b", {}, quoted(player)), " of wallet ", html("b", {}, quoted(wallet))];
  const turn = (to, text) => html("button", { class: "link", "data-cursor": to }, text);
  return [
    html("p", { class: "name" }, name),
    rows.length ? table(["Bet", "Decided", "Game", "Result", "Staked", "Paid"], rows) : note("This player has no bets in this wallet."),
    html("p", { class: "pages" }, !isFirst && turn("", "Newest"), cursor && turn(cursor, "Older")),
  ];
}

function row(bet) {
  const [result, paid] = resultOf(bet);
  return [
    html("button", { class: "link", "data-wallet": bet.wallet_id, "data-bet": bet.bet_id }, quoted(bet.bet_id)),
    bet.type === "accepted" ? "–" : moment(bet.settled_at ?? bet.rejected_at),
    quoted(bet.game ?? "–"),
    result,
    quoted(bet.stake_minor == null ? "–" : money(bet.stake_minor, bet.currency)),
    quoted(paid),
  ];
}

function resultOf(bet) {
  if (bet.type === "accepted") return [pill("wary", "waiting"), "–"];
  if (bet.type === "rejection") return [pill("wary", quoted(bet.reason)), `${refundText(bet)} back`];
  try {
    const mark = bet.adjustments && pill("wary", bet.adjustments.some(isVoid) ? "voided" : "adjusted");
    return [[multiplier(corrected(bet).pay100), " ", mark], money(credited(bet), bet.currency)];
  } catch {
    return [pill("bad", "damaged"), "–"];
  }
}
