// What "One round" can vouch for. The commitment binds only the server seed: any client seed and nonce
// draw some round. So green needs a whole link, or the balls that the player saw, and never covers the prize.

import { html } from "../dom.js";
import { commitment } from "../fair/draw.js";
import { amountDue, fail, numbersOf, pass, unknown } from "../fair/verify.js";
import { multiplier } from "../format.js";
import { kindOf } from "../games/kinds.js";
import { money } from "../money.js";
import { bare } from "../pasted.js";
import { box } from "../views/verdict.js";
import { slipIn } from "./repair.js";
import { replayView } from "./round.js";

// Another round starts with the same five balls about once in 80 million, at worst.
export const FEWEST_BALLS = 5;
const EXACT = "The client seed and the nonce must be exact: one capital or one space draws another round";
const TICKET = "A ticket for a hall or a scheduled draw is not drawn this way. Check it under “A payout or a history”";
const UNCHECKED_LINK = "This link has no check digits, so it may have been cut short or changed. Compare its values with your bet";
const COMPARE = "Compare the balls and the prize with what you were shown, and the commitment with the one that you saw before you played.";

/** `shown` is the balls that the player entered, `repair` a note on the seed, and `link` the state of any link. */
export function roundView(bet, game, { shown, repair, link }) {
  const hash = bet.server_seed_hash;
  if (hash && commitment(bet.server_seed) !== hash) return [mismatchView(bet)];
  const seed = hash
    ? [pass("The seed matches the commitment"), ...(repair ? [pass(repair)] : [])]
    : [unknown("Enter the commitment to check that the seed was fixed before you played")];
  const exact = unknown(bare(bet.client_seed) === bet.client_seed ? EXACT : "The client seed has spaces or quotes around it, and they change the draw");

  const numbers = numbersOf(bet, game);
  if (shown.length && !areSame(shown, numbers.at(-1))) {
    const proof = unknown("If every value is right, you were shown a false round. Ask for the bet's payout, and check it there to prove that");
    return [box("wary", "These are not the balls that you were shown", [...seed, exact, unknown(TICKET), proof])];
  }
  const bound = [
    ...(link === "whole" ? [pass("The link is whole: nothing in it was cut or changed")] : []),
    ...(shown.length ? [pass("The seeds draw the balls that you were shown")] : []),
  ];
  const ask = unknown("Enter the balls that you were shown, to check that this round is yours");
  const doubts = link === "unchecked" ? [unknown(UNCHECKED_LINK), ask] : [ask, exact, unknown(TICKET)];
  const [mood, title] = conclusion(hash, bound.length > 0);
  return [
    box(mood, title, [...seed, ...(bound.length ? bound : doubts)], html("p", { class: "trust" }, COMPARE)),
    html("p", { class: "outcome" }, premise(bet, game, bound.length > 0), html("strong", {}, prize(bet, game, numbers))),
    ...replayView(bet, game),
  ];
}

function conclusion(hash, isBound) {
  if (!hash) return ["wary", "Drawn, but the seed was not checked"];
  return isBound ? ["good", "This round comes from the seed that was committed to"] : ["wary", "The seed matches. Now check that this round is yours"];
}

function mismatchView(bet) {
  const slip = slipIn(bet.server_seed, bet.server_seed_hash);
  if (slip) return box("wary", "Nothing was drawn", [unknown(slip)]);
  const advice = "Make sure that both are from the same bet, and copied exactly. If they are, the house did not keep to its seed.";
  const check = fail("The seed is not the one that was committed to, so no round was drawn from it");
  return box("bad", "This seed does not match the commitment", [check], html("p", { class: "trust" }, advice));
}

/** All of the balls in any order, or the first few in the order drawn. */
const areSame = (shown, balls) => shown.every((ball, i) => ball === balls[i]) || String(shown.toSorted()) === String(balls.toSorted());

function premise({ picks }, game, isBound) {
  const values = picks ? `${game.id}, with the picks ${picks.join(" ")}` : game.id;
  return isBound ? `In ${values}: ` : `If this is your round, in ${values}: `;
}

function prize(bet, game, numbers) {
  const kind = kindOf(game);
  const outcome = kind.outcome(numbers, bet, game);
  const pay100 = kind.pay100(outcome, game, bet);
  const amount = (minor) => money(minor, bet.currency);
  const winnings = bet.stake_minor && pay100 > 0 ? `: ${amount(amountDue(bet.stake_minor, pay100))} for a stake of ${amount(bet.stake_minor)}` : "";
  return `${kind.describe(outcome, bet)}, which pays ${pay100 ? multiplier(pay100) : "nothing"}${winnings}.`;
}
