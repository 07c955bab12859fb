// One bet: its verdict, its money and its picture.

import { facts, html, pill, quoted } from "../dom.js";
import { corrected, credited, isVoid } from "../fair/verify.js";
import { moment, multiplier, whole } from "../format.js";
import * as hall from "../games/hall.js";
import { kindOf } from "../games/kinds.js";
import { money } from "../money.js";
import { checksView, damagedView } from "./checks.js";
import { valuesView } from "./values.js";
import { verifierAnchor } from "./verifier-link.js";

/** With no `verdict`, the worker found the bet's row too damaged to read. `receipt` is a view, if a log is kept. */
export function roundView({ wallet, id, verdict, ...more }) {
  const name = html("p", { class: "name" }, "Bet ", html("b", {}, quoted(id)), " of wallet ", html("b", {}, quoted(wallet)));
  if (!verdict) return [name, damagedView()];
  try {
    return [name, ({ rejection: rejectionView, accepted: waitingView }[verdict.type] ?? payoutView)(verdict, more)];
  } catch {
    return [name, damagedView(), factsView(verdict)]; // such as an amount that is no number, or no card
  }
}

export function refundText({ refund, stake_minor: stake, currency }) {
  if (!refund) return "nothing";
  return stake == null ? "whatever the wallet took" : money(stake, currency);
}

function waitingView(ticket, { receipt }) {
  return [
    html("h3", {}, "Waiting for its draw"),
    html("p", { class: "money" }, quoted(`Staked ${money(ticket.stake_minor, ticket.currency)}`)),
    drawButton(ticket),
    receipt,
    factsView(ticket),
  ];
}

function rejectionView(rejection, { game, announced, receipt }) {
  const { stake_minor: stake, currency, refund } = rejection;
  const staked = stake == null ? "No stake could be read" : `Staked ${money(stake, currency)}`;
  return [
    html("h3", {}, `Refused, ${refund ? "with" : "without"} a refund`),
    html("p", { class: "money" }, quoted(`${staked}, refunded ${refundText(rejection)}`)),
    checksView(rejection, game, announced),
    drawButton(rejection),
    receipt,
    factsView(rejection),
  ];
}

function payoutView(original, { game, announced, values, called, receipt }) {
  const payout = corrected(original);
  const kind = payout.outcome.cards ? hall : kindOf(game);
  const amount = (minor) => quoted(money(BigInt(minor), payout.currency));
  const result = [kind?.describe(payout.outcome, payout), payout.pay100 > 0 && multiplier(payout.pay100)];
  const adjustments = original.adjustments ?? [];
  const adjusted = adjustments.map((each) =>
    html("li", {}, isVoid(each) ? "Voided: " : ["Adjusted, ", quoted(each.reason), ": "], amount(each.amount_minor), ` at ${moment(each.adjusted_at)}`),
  );
  return [
    html("h3", {}, result.filter(Boolean).join(" · "), adjustments.some(isVoid) && pill("wary", "Voided")),
    html("p", { class: "money" }, "Staked ", amount(payout.stake_minor), ", paid ", amount(credited(original)), adjusted.length > 0 && " in all"),
    adjusted.length > 0 && html("ul", { class: "note" }, html("li", {}, "First paid: ", amount(original.amount_minor)), adjusted),
    checksView(original, game, announced, called),
    drawButton(original),
    original.verify_url && verifierLink(original.verify_url),
    receipt,
    kind?.board(payout.outcome, payout, game),
    values && valuesView(values),
    factsView(original),
  ];
}

const drawButton = ({ draw_id: id }) => id && html("p", { class: "note" }, html("button", { class: "link", "data-draw": id }, "Watch its draw"));

function verifierLink(url) {
  const link = verifierAnchor(url, "Open in the public verifier");
  return html("p", { class: "note" }, link, ". The link holds no token, so it can go to the player.");
}

function factsView(verdict) {
  const optional = (value, write) => (value == null ? null : write(value));
  return facts([
    ["Reason", verdict.reason],
    ["Detail", verdict.detail],
    ["Player", verdict.player_id],
    ["Game", verdict.game],
    ["Currency", verdict.currency],
    ["Stake", optional(verdict.stake_minor, (minor) => `${whole(minor)} minor units`)],
    ["Picks", verdict.picks?.join(" ")],
    ["Draw", verdict.draw_id],
    ["Round id", verdict.round_id],
    ["Funding", verdict.funding],
    ["Accepted", optional(verdict.accepted_at, moment)],
    ["Settled", optional(verdict.settled_at, moment)],
    ["Refused", optional(verdict.rejected_at, moment)],
    ["Commitment", verdict.server_seed_hash],
    ["Server seed", verdict.server_seed],
    ["Client seed", verdict.client_seed],
    ["Nonce", verdict.nonce],
  ]);
}
