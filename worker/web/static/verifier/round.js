// One bet's round as its seeds draw it: the ball-by-ball player over the board and the paytable.

import { facts, html, table } from "../dom.js";
import { commitment } from "../fair/draw.js";
import { numbersOf } from "../fair/verify.js";
import { multiplier } from "../format.js";
import { kindOf } from "../games/kinds.js";
import { ballPlayer } from "../views/player.js";

export function replayView(bet, game) {
  const kind = kindOf(game);
  const numbers = numbersOf(bet, game);
  const balls = numbers.at(-1);
  const scene = (called) => {
    const outcome = kind.outcome(numbers.with(-1, balls.slice(0, called)), bet, game);
    const board = html("div", { class: "picture" }, kind.board(outcome, bet, game));
    const pays = paytableView(kind.counted, kind.paytable(game, bet), kind.count(outcome));
    return { title: kind.describe(outcome, bet), picture: html("div", { class: "scene" }, board, pays) };
  };
  return [ballPlayer(balls, scene), inputsView(bet, game)];
}

function paytableView(counted, pays, reached) {
  const view = table([counted, "Pays"], pays.map((pay100, count) => [count, pay100 ? multiplier(pay100) : "–"]));
  view.tBodies[0].rows[reached].classList.add("reached");
  return view;
}

function inputsView(bet, game) {
  const inputs = facts([
    ["Game", game.id],
    ["Rules' fingerprint", game.fingerprint],
    ["Draw scheme", game.scheme],
    ["Server seed", bet.server_seed],
    ["Its hash", commitment(bet.server_seed)],
    ["Commitment", bet.server_seed_hash],
    ["Client seed", bet.client_seed],
    ["Nonce", bet.nonce],
    ["Picks", bet.picks?.join(" ")],
  ]);
  return html("details", {}, html("summary", {}, "What this round was drawn from"), inputs);
}
