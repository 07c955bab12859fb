// One bet: its verdict, its picture, and what this browser makes of it.

import { facts, html, note, quoted } from "../dom.js";
import { corrected, verify } from "../fair/verify.js";
import { moment, multiplier, whole } from "../format.js";
import { kindOf } from "../games/kinds.js";
import { valuesView } from "./values.js";

export const roundView = (verdict, game, values) =>
  verdict.type === "rejection" ? rejectionView(verdict) : payoutView(verdict, game, values);

function rejectionView(rejection) {
  return [
    html("p", { class: "verdict wary" }, `Refused, ${rejection.refund ? "with" : "without"} a refund`),
    facts([
      ["Reason", rejection.reason],
      ["Detail", rejection.detail],
      ["Player", rejection.player_id],
      ["Refused", moment(rejection.rejected_at)],
    ]),
  ];
}

function payoutView(original, game, values) {
  const payout = corrected(original);
  const kind = kindOf(game);
  const result = [kind?.describe(payout.outcome, payout), payout.pay100 > 0 && multiplier(payout.pay100)];
  return [
    html("h3", {}, result.filter(Boolean).join(" · ")),
    note(`Staked ${whole(payout.stake_minor)}, paid ${whole(payout.amount_minor)}, in minor units of `, quoted(payout.currency)),
    original.adjustments?.map(({ amount_minor, reason }) =>
      note(`That includes an adjustment of ${whole(amount_minor)}: `, quoted(reason)),
    ),
    kind?.board(payout.outcome, payout, game),
    checksView(payout, game, kind),
    values && valuesView(values),
    facts([
      ["Player", payout.player_id],
      ["Game", payout.game],
      ["Picks", payout.picks?.join(" ")],
      ["Settled", moment(payout.settled_at)],
      ["Commitment", payout.server_seed_hash],
      ["Server seed", payout.server_seed],
      ["Client seed", payout.client_seed],
      ["Nonce", payout.nonce],
    ]),
  ];
}

function checksView(payout, game, kind) {
  const box = (mood, title, ...rest) => html("div", { class: `verdict ${mood}` }, html("strong", {}, title), rest);
  if (!kind) return box("wary", "Not checked: this page does not know the game's rules");
  if (!payout.server_seed) return box("wary", "Not checked: the seed has not been revealed yet");
  const checks = verify(payout, game, kind);
  const list = html("ul", {}, checks.map(({ passed, text }) => html("li", { class: passed ? "passed" : "failed" }, text)));
  return checks.every(({ passed }) => passed)
    ? box("good", "Verified in this browser", list)
    : box("bad", "This round fails verification", list);
}
