// What came of a receipt: its checks and, only if they hold, the verdict that it proves.

import { facts, html, quoted } from "../dom.js";
import { money } from "../money.js";
import { box } from "../views/verdict.js";

const LINKED = "The link filled in a key. Compare it with the one that its owner publishes.";
const SCOPE = "A receipt shows what the house logged, and not that the round was drawn rightly. To check that, give the payout and its revealed seed under “A payout or a history”.";

/** `checked` is what `checkReceipt` gave. */
export function receiptView({ checks, event }, hasLinkedKeys) {
  if (!event) return [box("bad", "This receipt fails verification", checks)];
  const advice = [hasLinkedKeys && LINKED, event.get("type") === "payout" && SCOPE].filter(Boolean).map((text) => html("p", { class: "trust" }, text));
  const conclusion = checks.every(({ passed }) => passed) ? ["good", "This verdict is in the log"] : ["wary", "This verdict is in the log, but something is open"];
  const field = (name) => event.get(name)?.toString();
  const amount = (name) => field(name) && money(field(name), field("currency"));
  return [
    html("h2", {}, "Bet ", quoted(field("bet_id"))),
    box(...conclusion, checks, advice),
    facts([
      ["Verdict", field("type")],
      ["Wallet", field("wallet_id")],
      ["Player", field("player_id")],
      ["Game", field("game")],
      ["Draw", field("draw_id")],
      ["Staked", amount("stake_minor")],
      ["Paid, before any adjustment", amount("amount_minor")],
      ["Reason", field("reason")],
      ["Refund", event.has("refund") ? (event.get("refund") ? "yes" : "no") : null],
      ["Commitment", field("server_seed_hash")],
      ["Client seed", field("client_seed")],
      ["Nonce", field("nonce")],
    ]),
  ];
}
