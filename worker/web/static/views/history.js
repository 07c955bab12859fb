// A page of one player's bets, newest first.

import { html, note, pill, quoted, table } from "../dom.js";
import { corrected, credited, isVoid } from "../fair/verify.js";
import { moment, multiplier } from "../format.js";
import { money } from "../money.js";
import { refundText } from "./round.js";

const ERASED = "This player was erased. Their bets remain under a pseudonym, and can be found by bet id. A later bet under this id is a new player's.";

/** Its buttons say in `data-bet` what they open. */
export function historyView({ wallet, player, rows, erased }) {
  return [
    html("p", { class: "name" }, "Player ", html("b", {}, quoted(player)), " of wallet ", html("b", {}, quoted(wallet))),
    erased && html("p", { class: "verdict wary" }, ERASED),
    rows.length > 0 && table(["Bet", "Decided", "Game", "Result", "Staked", "Paid"], rows.map(row)),
    !rows.length && !erased && note("This player has no bets in this wallet."),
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
